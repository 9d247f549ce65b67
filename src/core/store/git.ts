import type { SpawnSyncReturns } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Problem } from "../records/record.ts";
import { DAY_MS } from "../records/times.ts";
import { readMemo, writeMemo } from "./cache/memo.ts";
import { readIfPresent, statIfPresent } from "./files/read-file.ts";
import { userHome } from "./home.ts";

const GIT_WAIT_MS = 3000;
/** `check` and `diff` must give a whole answer, however large the repository is. */
export const LONG_GIT_WAIT_MS = 60_000;
const MAX_PATHSPECS = 50;

export interface Git {
  /** The top of the working tree. */
  top: string;
  /** This worktree's own git folder, and the one that all worktrees of the clone share. */
  ownDir: string;
  commonDir: string;
  isSubmodule: boolean;
}

/** Git itself passes over a `.git` that has no HEAD, such as the empty folder that some sandboxes leave. */
const isGitDir = (folder: string): boolean => statIfPresent(join(folder, "HEAD"))?.isFile() === true;

/** A submodule's git folder lies under `modules/` in its parent's, unlike one that `--separate-git-dir` made. */
function isModuleDir(gitDir: string): boolean {
  return [...gitDir.matchAll(/[\\/]modules(?=[\\/])/g)].some(({ index }) => isGitDir(gitDir.slice(0, index)));
}

/** The repository whose working tree starts at `folder`. Read from files, since a git process would slow each hook. */
export function gitAt(folder: string): Git | undefined {
  const entry = join(folder, ".git");
  const stats = statSync(entry, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory())
    return isGitDir(entry) ? { top: folder, ownDir: entry, commonDir: entry, isSubmodule: false } : undefined;
  const target = /^gitdir: (.+)$/m.exec(readFileSync(entry, "utf8"))?.[1]?.trim();
  if (!target || !isGitDir(resolve(folder, target))) return undefined;
  const ownDir = resolve(folder, target);
  const common = readIfPresent(join(ownDir, "commondir"))?.trim();
  const isSubmodule = !common && isModuleDir(ownDir);
  return { top: folder, ownDir, commonDir: resolve(ownDir, common ?? "."), isSubmodule };
}

export function findGit(folder: string): Git | undefined {
  return gitAt(folder) ?? (dirname(folder) === folder ? undefined : findGit(dirname(folder)));
}

/**
 * Git's own hooks run with variables that name their repository. With GIT_DIR set, git takes any folder for the top of
 * the working tree. The index that is being committed is kept, except for a submodule, which has its own.
 */
function gitEnv(folder: string): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...env } = process.env;
  const git = GIT_INDEX_FILE ? findGit(resolve(folder)) : undefined;
  const isOthers = git?.isSubmodule && !resolve(GIT_INDEX_FILE ?? "").startsWith(git.ownDir);
  return isOthers ? env : { ...env, GIT_INDEX_FILE };
}

function spawnGit(
  folder: string,
  args: readonly string[],
  timeoutMs: number,
  mayFetch = false,
): SpawnSyncReturns<Buffer> {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return spawnSync("git", ["-C", resolve(folder), "--no-optional-locks", ...args], {
    // Windows looks for a program in this folder first, and a clone could bring a git.exe.
    cwd: dirname(process.execPath),
    // A partial clone would otherwise fetch what it lacks.
    env: { ...gitEnv(folder), ...(!mayFetch && { GIT_NO_LAZY_FETCH: "1" }) },
    // Codex's sandbox refuses the default stdio.
    stdio: ["ignore", "pipe", "pipe"],
    timeout: timeoutMs,
    maxBuffer: 64 * 1024 * 1024,
    windowsHide: true,
  });
}

/** Returns what git prints, or `undefined` if it fails, times out or is not installed. */
export function gitBytes(folder: string, args: readonly string[], timeoutMs = GIT_WAIT_MS): Buffer | undefined {
  const { status, stdout } = spawnGit(folder, args, timeoutMs);
  return status === 0 ? stdout : undefined;
}

export function runGit(folder: string, args: readonly string[], timeoutMs?: number): string | undefined {
  return gitBytes(folder, args, timeoutMs)?.toString();
}

/** Has a partial clone fetch the old texts of the files that differ from a commit, as `git diff` would. */
export function fetchChangedTexts(root: string, commit: string, timeoutMs: number): void {
  if (!runGit(root, ["config", "--get-regexp", String.raw`^remote\..*\.promisor$`])) return;
  for (const side of [["--cached"], []])
    spawnGit(root, ["diff", "--shortstat", ...side, commit, "--", "."], timeoutMs, true);
}

/** A project's folder, and its repository if it has one. */
interface Checkout {
  root: string;
  git: Git | undefined;
}

/** Returns a problem if there is a repository and git cannot read it. */
export function gitFailure({ root, git }: Checkout): Problem | undefined {
  if (!git) return undefined;
  const { status, stderr, error } = spawnGit(root, ["ls-files", "--", ".gitignore"], GIT_WAIT_MS);
  if (status === 0) return undefined;
  const reason =
    error?.message ??
    String(stderr)
      .split("\n", 1)[0]
      ?.replace(/^\w+: /, "");
  return {
    code: "git-failed",
    path: ".git",
    message: `Git cannot read this repository (${reason}), so memslip cannot tell which files are private, and shares none.`,
    fix: error ? "Install git, or put it on the PATH." : "Run `git status` here, and follow its advice.",
  };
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
    readMemo<string>(memo, source) ?? writeMemo(memo, source, runGit(cwd, ["config", "user.name"])?.trim() ?? "");
  return name || env.USER || env.USERNAME || "unknown";
}

const LIST_FILES = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];

/** The project's files that git does not ignore; without git, those outside hidden and dependency folders. */
export function projectFiles(root: string): string[] {
  const listed = runGit(root, LIST_FILES);
  if (listed !== undefined) return listed.split("\0").filter(Boolean);
  const below = (folder: string): string[] =>
    readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      if (!entry.isDirectory()) return [folder + entry.name];
      return /^(?:\.|node_modules$)/.test(entry.name) ? [] : below(`${folder}${entry.name}/`);
    });
  return below("");
}

/**
 * Git lists a submodule, or any other repository inside this one, only as its folder. So that repository is asked about
 * the rest of the path.
 */
function isListed(root: string, listed: ReadonlySet<string>, path: string): boolean {
  if (listed.has(path.normalize("NFC"))) return true;
  const parts = path.split("/");
  for (let depth = 1; depth < parts.length; depth++) {
    const folder = parts.slice(0, depth).join("/");
    if (!listed.has(folder.normalize("NFC"))) continue;
    const inner = { root: join(root, folder), git: gitAt(join(root, folder)) };
    return inner.git !== undefined && !unshareable(inner, [parts.slice(depth).join("/")]).length;
  }
  return false;
}

/**
 * Tells the files that git holds or would add from those that it ignores, under the paths `within` or else everywhere.
 * With no repository nothing is ignored. When git fails, everything is.
 */
export function keptByGit({ root, git }: Checkout, within: readonly string[] = []): (path: string) => boolean {
  let listed: Set<string> | undefined;
  return (path) => {
    if (!git) return true;
    listed ??= new Set(
      runGit(root, ["--literal-pathspecs", ...LIST_FILES, "--", ...within])
        ?.split("\0")
        .map((each) => each.replace(/\/$/, "").normalize("NFC")),
    );
    return isListed(root, listed, path);
  };
}

/** Whether git ignores none of some deleted files. It lists only files that exist, so these are checked by name. */
function isNoneIgnored(root: string, gone: readonly string[]): boolean {
  if (gone.length > MAX_PATHSPECS) return false;
  return spawnGit(root, ["check-ignore", "--", ...gone.map((path) => `./${path}`)], GIT_WAIT_MS).status === 1;
}

/** Returns the paths that git ignores, or all of the paths when git fails. */
export function unshareable(checkout: Checkout, paths: readonly string[]): string[] {
  // Asking by top folder keeps the command short, and reaches into submodules.
  const tops = [...new Set(paths.map((path) => path.split("/", 1)[0] ?? path))];
  const isKept = keptByGit(checkout, tops.length > MAX_PATHSPECS ? [] : tops);
  const unlisted = paths.filter((path) => !isKept(path));
  const gone = unlisted.filter((path) => !statIfPresent(join(checkout.root, path)));
  return gone.length && isNoneIgnored(checkout.root, gone) ? unlisted.filter((path) => !gone.includes(path)) : unlisted;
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
