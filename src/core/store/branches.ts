// A clone's branches: which exist, which of them are reviewed, and which have been merged.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { DAY_MS } from "../records/times.ts";
import { cachePath } from "./cache/cache.ts";
import { readMemo, writeMemo } from "./cache/memo.ts";
import { stampAt } from "./cache/stamps.ts";
import { bytesIfPresent, readIfPresent, statIfPresent } from "./files/read-file.ts";
import { type Git, runGit } from "./git.ts";
import type { ClonePlaces } from "./places.ts";

/** Beside the remote's default branch, work reaches these only through review. */
const USUAL_MAINLINES = ["main", "master", "trunk", "develop"];
const RECENT_LOG_BYTES = 50_000;
const GIT_WAIT_MS = 1500;
const MAX_SEARCHED_COMMITS = 300;
const MAX_COMPARED_FILES = 200;

export interface Branch {
  /** Without the name of its remote. */
  name: string;
  /** As git takes it, such as `origin/main`. */
  ref: string;
  isLocal: boolean;
  tip: string;
  /** The author of its latest commit. */
  author: string;
}

export interface Branches {
  /** Those with the latest commits come first. */
  all: Branch[];
  /** The default branch and its like, here and on the remotes. */
  mainlines: Branch[];
  /** Runs git. The answer is kept until a branch moves, so the arguments must name commits by their hashes. */
  ask(...args: string[]): string | undefined;
}

function foldersUnder(folder: string): string[] {
  if (!statIfPresent(folder)?.isDirectory()) return [];
  const inner = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [folder, ...inner.flatMap(({ name }) => foldersUnder(join(folder, name)))];
}

/** Changes whenever a mainline may have moved. Git replaces a ref's file, which changes the time of its folder. */
export function mainlinesMark({ commonDir }: Git): string {
  const places = ["packed-refs", "reftable/tables.list", "refs/heads", "refs/remotes/origin"];
  return places.map((path) => stampAt(join(commonDir, path))).join();
}

function branchesMark(git: Git): string {
  const folders = ["refs/heads", "refs/remotes"].flatMap((path) => foldersUnder(join(git.commonDir, path)));
  return [mainlinesMark(git), ...folders.map(stampAt)].join();
}

/** Returns `undefined` without git, and when git fails. */
export function branchesOf({ root, git, stateDir, worktree }: ClonePlaces): Branches | undefined {
  if (!git) return undefined;
  const memo = `${cachePath(stateDir, worktree)}.branches`;
  const mark = branchesMark(git);
  const answers = readMemo<Record<string, string>>(memo, mark) ?? {};
  const ask: Branches["ask"] = (...args) => {
    const key = args.join(" ");
    const answer = answers[key] ?? runGit(root, args, GIT_WAIT_MS);
    if (answer !== undefined && !(key in answers)) writeMemo(memo, mark, Object.assign(answers, { [key]: answer }));
    return answer;
  };
  const format = "--format=%(refname)%00%(symref)%00%(objectname)%00%(authorname)";
  const rows = ask("for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes")?.match(/.+/g) ?? [];
  if (!Object.keys(answers).length) return undefined;

  const nameOf = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
  const mainlineNames = [...USUAL_MAINLINES];
  const all = rows.flatMap((row) => {
    const [full = "", target = "", tip = "", author = ""] = row.split("\0");
    if (full === "refs/remotes/origin/HEAD") mainlineNames.push(nameOf(target));
    const ref = full.replace(/^refs\/\w+\//, "");
    return target ? [] : { name: nameOf(full), ref, isLocal: full.startsWith("refs/heads/"), tip, author };
  });
  // Any other remote may be a contributor's fork, whose `main` nobody here has reviewed.
  const isOurs = ({ isLocal, ref }: Branch): boolean => isLocal || /^(?:origin|upstream)\//.test(ref);
  return { all, mainlines: all.filter((each) => isOurs(each) && mainlineNames.includes(each.name)), ask };
}

export const isUsualMainline = (name: string): boolean => USUAL_MAINLINES.includes(name);

export function isMainline({ mainlines }: Branches, name: string): boolean {
  return isUsualMainline(name) || mainlines.some((each) => each.name === name);
}

export const mainlineTips = ({ mainlines }: Branches): string[] => [...new Set(mainlines.map(({ tip }) => tip))];

/** The mainline that a commit has the fewest commits beyond. */
export function baseOf(branches: Branches, commit: string, among = branches.mainlines): Branch | undefined {
  if (new Set(among.map(({ tip }) => tip)).size < 2) return among[0];
  const distance = ({ tip }: Branch): number => Number(branches.ask("rev-list", "--count", `${tip}..${commit}`));
  return among.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** A branch that only someone else still has on a remote lives on. One's own copy there is merely left over. */
export function livingBranch({ all }: Branches, name: string, me: string): Branch | undefined {
  const named = all.filter((each) => each.name === name);
  return named.find(({ isLocal }) => isLocal) ?? named.find(({ author }) => author !== me);
}

/** The entries of a local branch's log in git, oldest first. */
export function movesOf({ commonDir }: Git, name: string): { atMs: number; action: string }[] {
  const log = statIfPresent(join(commonDir, "logs/refs/heads", name))?.isFile();
  const text = (log && readIfPresent(join(commonDir, "logs/refs/heads", name))) || "";
  return [...text.matchAll(/> (\d+) [+-]\d+\t?(.*)/g)].map(([, seconds, action = ""]) => ({
    atMs: Number(seconds) * 1000,
    action,
  }));
}

/** The names that a local branch had before. */
export function formerNames(git: Git, name: string): string[] {
  return movesOf(git, name).flatMap(({ action }) => /^Branch: renamed refs\/heads\/(\S+)/i.exec(action)?.[1] ?? []);
}

/** Where each branch stood when this worktree last left it, for those left in the past month. */
export function leftBranches({ ownDir }: Git, nowMs: number): Pick<Branch, "name" | "tip">[] {
  const log = bytesIfPresent(join(ownDir, "logs/HEAD"))?.subarray(-RECENT_LOG_BYTES).toString() ?? "";
  const moves = [...log.matchAll(/^(\w{40,}) \w+ [^\t\n]*> (\d+) \S+\tcheckout: moving from (\S+)/gm)];
  const tips = moves
    .filter(([, , seconds, name = ""]) => nowMs - Number(seconds) * 1000 < 30 * DAY_MS && !/^[0-9a-f]{40,}$/.test(name))
    .map(([, tip = "", , name = ""]) => [name, tip] as const);
  return [...new Map(tips)].map(([name, tip]) => ({ name, tip }));
}

/** Reads a listing of `git diff --raw -z` as each file's path and what it holds afterwards. */
function resultsIn(raw = ""): { path: string; blob: string }[] {
  return [...raw.matchAll(/:\d+ \d+ \w+ (\w+) \w+\0([^\0]+)/g)].map(([, blob = "", path = ""]) => ({ path, blob }));
}

/**
 * Whether a commit has a branch's work, by a merge, a rebase or a squash. A squash leaves no link, but every file then
 * has the text that the branch gave it, or a record that the branch added is there.
 */
function holdsWork({ ask }: Branches, commit: string, tip: string): boolean {
  const raw = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative"];
  const start = ask("merge-base", commit, tip)?.trim();
  if (!start || start === tip) return start === tip;
  const own = resultsIn(ask("diff", ...raw, start, tip, "--")).slice(0, MAX_COMPARED_FILES);
  if (!own.length || start === commit) return false;
  const range = [`-${MAX_SEARCHED_COMMITS}`, `${start}..${commit}`, "--", ...own.map(({ path }) => path)];
  const theirs = resultsIn(ask("--literal-pathspecs", "log", "--format=", ...raw, ...range));
  const arrived = own.filter(({ path, blob }) => theirs.some((each) => each.path === path && each.blob === blob));
  // Where the mainline changed the same file meanwhile, its text is new to both.
  const isTouched = own.every(({ path }) => theirs.some((each) => each.path === path));
  const isRecord = (path: string): boolean => path.startsWith(`${MEMORY_FOLDER}/`);
  return arrived.length === own.length || (isTouched && arrived.some(({ path }) => isRecord(path)));
}

/** Whether a mainline took all of a branch's commits, and did so after a time. */
export function wasMergedAfter(branches: Branches, git: Git, branch: Branch, atMs: number): boolean {
  // A branch that has no commits yet is part of the mainline without having been merged.
  const hasCommits = movesOf(git, branch.name).some(({ action }) => /^(?:commit|cherry-pick|am)\b/.test(action));
  if (!hasCommits && branch.isLocal) return false;
  const justBefore = new Date(atMs - 1000).toISOString().replace(/\.\d+/, "");
  return branches.mainlines.some(({ ref, tip }) => {
    if (!holdsWork(branches, tip, branch.tip)) return false;
    const earlier = branches.ask("rev-parse", "--verify", "-q", `${ref}@{${justBefore}}`)?.trim();
    return !earlier || !holdsWork(branches, earlier, branch.tip);
  });
}
