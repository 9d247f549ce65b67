import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { DAY_MS } from "../records/times.ts";
import { keepMemo, memoOf } from "./cache/memo.ts";
import { readIfPresent, statIfPresent } from "./files/read-file.ts";
import { userHome } from "./home.ts";

export interface Git {
  /** The top of the working tree. */
  top: string;
  /** This worktree's own git folder, and the one that all worktrees of the clone share. */
  ownDir: string;
  commonDir: string;
  isSubmodule: boolean;
}

/** The repository whose working tree starts at `folder`. Read from files, since a git process would slow each hook. */
export function gitAt(folder: string): Git | undefined {
  const entry = join(folder, ".git");
  const stats = statSync(entry, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) return { top: folder, ownDir: entry, commonDir: entry, isSubmodule: false };
  const target = /^gitdir: (.+)$/m.exec(readFileSync(entry, "utf8"))?.[1]?.trim();
  if (!target || !statSync(resolve(folder, target, "HEAD"), { throwIfNoEntry: false })) return undefined;
  const ownDir = resolve(folder, target);
  const common = readIfPresent(join(ownDir, "commondir"))?.trim();
  return { top: folder, ownDir, commonDir: resolve(ownDir, common ?? "."), isSubmodule: !common };
}

export function findGit(folder: string): Git | undefined {
  return gitAt(folder) ?? (dirname(folder) === folder ? undefined : findGit(dirname(folder)));
}

/** What git prints, or nothing if it fails or is not installed. */
export function runGit(folder: string, args: readonly string[], timeoutMs = 3000): string | undefined {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  // Codex's sandbox refuses the default stdio.
  const { status, stdout } = spawnSync("git", ["-C", resolve(folder), "--no-optional-locks", ...args], {
    // Windows looks for a program in this folder first, and a clone could bring a git.exe.
    cwd: dirname(process.execPath),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: timeoutMs,
    maxBuffer: 64 * 1024 * 1024,
    windowsHide: true,
  });
  return status === 0 ? stdout : undefined;
}

/** The branch's name, `detached` where there is none, and "" without git. */
export function currentBranch(git: Git | undefined): string {
  if (!git) return "";
  const named = (file: string): string | undefined =>
    /refs\/heads\/(.+)/.exec(readIfPresent(join(git.ownDir, file)) ?? "")?.[1]?.trim();
  const branch = named("HEAD") ?? named("rebase-merge/head-name") ?? named("rebase-apply/head-name");
  // A reftable repository keeps only a placeholder in HEAD.
  return (branch === ".invalid" ? runGit(git.top, ["branch", "--show-current"])?.trim() : branch) || "detached";
}

/** Asking git costs a process, so its answer is kept in `memo` until one of its usual config files changes, or for a day. */
export function userName(git: Git | undefined, cwd: string, env: NodeJS.ProcessEnv, memo: string): string {
  if (env.GIT_AUTHOR_NAME) return env.GIT_AUTHOR_NAME;
  const home = userHome(env);
  const configs = [
    env.GIT_CONFIG_GLOBAL ?? join(home, ".gitconfig"),
    join(env.XDG_CONFIG_HOME || join(home, ".config"), "git/config"),
    ...(git ? [join(git.commonDir, "config"), join(git.ownDir, "config.worktree")] : []),
  ];
  const times = configs.map((file) => statIfPresent(file)?.ctimeMs);
  const source = [...times, Math.floor(Date.now() / DAY_MS)].join();
  const name =
    memoOf<string>(memo, source) ?? keepMemo(memo, source, runGit(cwd, ["config", "user.name"])?.trim() ?? "");
  return name || env.USER || env.USERNAME || "unknown";
}

/** Files under `root` that differ from HEAD or are new, relative to `root`. Memory itself does not count. */
export function uncommittedFiles(git: Git, root: string): string[] {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"];
  const listing = runGit(root, [...args, "--", ".", `:(exclude)${MEMORY_FOLDER}`]) ?? "";
  const prefixLength = root === git.top ? 0 : root.length - git.top.length;
  return listing.split("\0").flatMap((entry) => (entry ? [entry.slice(3 + prefixLength)] : []));
}

/** The project's files that git does not ignore; without git, those outside hidden and dependency folders. */
export function projectFiles(root: string): string[] {
  const listed = runGit(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  if (listed !== undefined) return listed.split("\0").filter(Boolean);
  const below = (folder: string): string[] =>
    readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) =>
      !entry.isDirectory()
        ? [folder + entry.name]
        : /^(?:\.|node_modules$)/.test(entry.name)
          ? []
          : below(`${folder}${entry.name}/`),
    );
  return below("");
}

/** Tells the files that git holds or would add from those that it ignores. Without git, nothing is ignored. */
export function keptByGit({ root, git }: { root: string; git: unknown }): (path: string) => boolean {
  let kept: Set<string> | undefined;
  return (path) => {
    if (!git) return true;
    kept ??= new Set(projectFiles(root).map((each) => each.normalize("NFC")));
    // A submodule is listed as its folder.
    return path
      .normalize("NFC")
      .split("/")
      .some((_, index, parts) => kept?.has(parts.slice(0, index + 1).join("/")));
  };
}

export interface Commit {
  hash: string;
  date: string;
  author: string;
  subject: string;
}

/** The latest commits that touched a file, across its moves. */
export function commitsOf(root: string, path: string, count: number): Commit[] {
  const args = [
    "--literal-pathspecs",
    "log",
    "--no-show-signature",
    "--follow",
    `-${count}`,
    "-z",
    "--format=%h%n%aI%n%an%n%s",
  ];
  return (runGit(root, [...args, "--", path]) ?? "").split("\0").flatMap((entry) => {
    const [hash, date = "", author = "", subject = ""] = entry.split("\n");
    return hash ? [{ hash, date, author, subject }] : [];
  });
}
