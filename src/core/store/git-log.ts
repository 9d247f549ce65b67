// Reads a branch's commits.

import { join } from "node:path";
import { baseOf, branchesOf } from "./branches.ts";
import { readIfPresent, statIfPresent } from "./files/read-file.ts";
import { currentBranch, type Git, runGit } from "./git.ts";
import type { ClonePlaces } from "./places.ts";

export interface LoggedCommit {
  hash: string;
  /** In a comparison of two commits: set if only the first one's history has it. */
  isGone: boolean;
  /** The author's date, in ISO form. */
  date: string;
  author: string;
  email: string;
  message: string;
}

/** How far back history is read. */
export const MAX_COMMITS = 5000;

const FIELDS = ["%H", "%m", "%aI", "%an", "%ae", "%B"];
const LOG = ["log", "-z", "--no-show-signature", "--no-merges", "--encoding=UTF-8"];

/** Changes whenever HEAD's history may have. It is read from files, so that a hook can ask. */
export function headMark({ ownDir, commonDir }: Git): { head: string; depth: string } {
  const head = readIfPresent(join(ownDir, "HEAD"))?.trim() ?? "";
  const stampOf = (path: string): string => {
    const stats = statIfPresent(join(commonDir, path));
    return stats ? `${stats.size} ${stats.mtimeMs}` : "";
  };
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1];
  const loose = ref && statIfPresent(join(commonDir, ref))?.isFile() && readIfPresent(join(commonDir, ref));
  const target = ref ? loose || `${head} ${stampOf("packed-refs")} ${stampOf("reftable/tables.list")}` : head;
  return { head: target.trim(), depth: stampOf("shallow") };
}

/**
 * The latest commits of a range, without merges. For a project in a folder of its repository, only those that touch it.
 * Returns `undefined` if git fails or runs out of time.
 */
export function logCommits(
  { git, root }: { git: Git; root: string },
  range: string,
  count: number,
  timeoutMs: number,
): LoggedCommit[] | undefined {
  const args = [...LOG, "--left-right", `-${count}`, `--format=${FIELDS.join("%x00")}`, range, "--"];
  const fields = runGit(root, root === git.top ? args : [...args, "."], timeoutMs)?.split("\0");
  if (!fields) return undefined;
  return Array.from({ length: Math.floor(fields.length / FIELDS.length) }, (_, index) => {
    const start = index * FIELDS.length;
    const [hash = "", side, date = "", author = "", email = "", message = ""] = fields.slice(
      start,
      start + FIELDS.length,
    );
    return { hash, isGone: side === "<", date, author, email, message };
  });
}

/** By hash: the files that some commits changed, from the project's root. */
export function filesOfCommits(
  root: string,
  hashes: readonly string[],
  timeoutMs?: number,
): Map<string, string[]> | undefined {
  if (!hashes.length) return new Map();
  const args = [...LOG, "--no-walk", "--name-only", "--no-renames", "--relative", "--format=%x01%H", ...hashes, "--"];
  const parts = runGit(root, args, timeoutMs)?.split("\x01").slice(1);
  const entries = parts?.map((part): [string, string[]] => {
    const [hash = "", ...files] = part.replace("\0\n", "\0").split("\0");
    return [hash, files.filter(Boolean)];
  });
  return entries && new Map(entries);
}

/** The files that differ from where this branch left the default one, uncommitted changes included. */
export function filesOfBranch(places: ClonePlaces, timeoutMs: number): string[] {
  const { root, git } = places;
  const branches = branchesOf(places);
  const head = branches?.all.find(({ isLocal, name }) => isLocal && name === currentBranch(git))?.tip;
  const base = (branches && head && baseOf(branches, head)?.tip) || "HEAD";
  const args = ["diff", "--name-only", "-z", "--relative", "--no-renames", "--merge-base", base, "--"];
  return runGit(root, args, timeoutMs)?.split("\0").filter(Boolean) ?? [];
}
