// Reads the files of a source that can hold records. Nothing is checked out, so nothing of it runs and no link is followed.

import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import type { Project } from "../../core/project/project.ts";
import { isMarkdown, MEMORY_FOLDER, nameOf } from "../../core/records/layout.ts";
import { MAX_RECORD_BYTES, megabytes } from "../../core/records/limits.ts";
import { clip, printable } from "../../core/records/lines.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import { plainFilesUnder, statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { findGit } from "../../core/store/git.ts";
import { textsAt } from "../../core/store/git-files.ts";
import { pathInside, realPath } from "../../core/store/places.ts";
import { checkedRef, isUrl, withoutCredentials } from "./address.ts";

const MAX_FILES = 5000;
const MAX_BYTES = 20_000_000;
const FETCH_MS = 300_000;

export interface Fetched {
  commit: string | null;
  /** By path in the source. */
  texts: Map<string, string>;
  /** The files that are too large, or not text. */
  unread: string[];
}

interface Listed {
  path: string;
  size: number;
}

/** A memslip project gives its records, and anything else its Markdown. */
function wantedOf(listed: readonly Listed[]): string[] {
  const isProject = listed.some(({ path }) => path.startsWith(`${MEMORY_FOLDER}/`));
  const isWanted = (path: string): boolean =>
    isProject
      ? /^\.memory\/(?:rules|decisions|facts|knowledge)\//i.test(path)
      : isMarkdown(path) && !/(?:^|\/)(?:\.memory|node_modules)\//.test(path);
  const wanted = listed.filter(({ path }) => isWanted(path) && !/\.local\.|\.override\./i.test(nameOf(path)));
  const bytes = wanted.reduce((sum, { size }) => sum + Math.min(size, MAX_RECORD_BYTES), 0);
  if (wanted.length <= MAX_FILES && bytes <= MAX_BYTES) return wanted.map(({ path }) => path);
  throw new MemoryError(
    "too-large",
    `A source holds at most ${MAX_FILES} files of records and ${megabytes(MAX_BYTES)}.`,
    {
      hint: "Keep what is to be shared in a smaller repository or folder.",
    },
  );
}

function fromFolder(folder: string): Fetched {
  const paths = plainFilesUnder(folder, (name) => name !== "node_modules" && name !== ".git");
  const wanted = wantedOf(paths.map((path) => ({ path, size: statIfPresent(join(folder, path))?.size ?? 0 })));
  const texts = new Map<string, string>();
  for (const path of wanted) {
    const text = textIfPlain(join(folder, path), MAX_RECORD_BYTES);
    if (text !== undefined) texts.set(path, text);
  }
  return { commit: null, texts, unread: wanted.filter((path) => !texts.has(path)) };
}

function fromRepository(project: Project, scratch: string, url: string, ref: string, subfolder = ""): Fetched {
  // Inside one of git's own hooks, these would lead every command to the project's repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...env } = project.caller.env;
  const git = (...args: string[]): string => {
    const { status, stdout, stderr, error } = spawnSync("git", args, {
      cwd: scratch,
      env: {
        ...env,
        GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
        ...(project.caller.by === "agent" && { GIT_TERMINAL_PROMPT: "0" }),
      },
      encoding: "utf8",
      timeout: FETCH_MS,
      maxBuffer: 256 * 1024 * 1024,
      windowsHide: true,
    });
    if (status === 0) return stdout;
    const reason =
      error?.message ??
      stderr
        .trim()
        .split("\n", 1)[0]
        ?.replace(/^fatal: /, "");
    throw new MemoryError(
      "source-unreadable",
      withoutCredentials(`Git could not read ${url}: ${clip(printable(reason ?? ""), 300)}`),
      {
        hint: "Check the address and the ref, and that `git ls-remote` can read it.",
      },
    );
  };
  git("init", "-q", "--template=");
  git("fetch", "-q", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, ref);
  const commit = git("rev-parse", "FETCH_HEAD^{commit}").trim();
  const prefix = subfolder && `${subfolder}/`;
  const listed = [...git("ls-tree", "-r", "-l", "-z", commit).matchAll(/(?<=^|\0)100\d+ blob \w+ +(\d+)\t([^\0]+)/g)]
    .filter(([, , path = ""]) => path.startsWith(prefix) && !/(?:^|\/)\.\.?\/|[\\:]/.test(path))
    .map(([, size, path = ""]) => ({ path: path.slice(prefix.length), size: Number(size) }));
  const wanted = wantedOf(listed);
  const read = textsAt(
    scratch,
    commit,
    wanted.map((path) => prefix + path),
  );
  const texts = new Map([...read].map(([path, text]) => [path.slice(prefix.length), text]));
  return { commit, texts, unread: wanted.filter((path) => !texts.has(path)) };
}

/** A folder in a repository is read at a commit, so that nothing ignored or unfinished is taken. `scratch` is an empty folder. */
export function fetchSource(project: Project, scratch: string, address: string, ref: string | undefined): Fetched {
  if (isUrl(address)) return fromRepository(project, scratch, address, checkedRef(ref));
  const { root, home } = project.places;
  const folder = realPath(resolve(root, address));
  if (!statIfPresent(folder)?.isDirectory())
    throw new MemoryError("source-unreadable", `There is no folder ${address}.`, {
      hint: "A folder's path starts at the project's root. A git URL works from every clone.",
    });
  if (folder === root || pathInside(realPath(home), folder) !== undefined)
    throw usageError(
      `${address} is ${folder === root ? "this project" : "your private memory"}.`,
      "Name another project or folder.",
    );
  const isBare = ["HEAD", "objects", "refs"].every((name) => statIfPresent(join(folder, name)));
  const top = isBare ? folder : findGit(folder)?.top;
  if (top) return fromRepository(project, scratch, top, checkedRef(ref), pathInside(top, folder));
  if (ref) throw usageError(`${address} is in no git repository, so it has no ref "${ref}".`, "Leave --ref out.");
  return fromFolder(folder);
}
