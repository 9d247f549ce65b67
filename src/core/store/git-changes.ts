// Which files differ from a commit, and what they held there. Memory's own files do not count.

import { join } from "node:path";
import { decodeLossily } from "../records/encoding.ts";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { bytesIfPresent, readIfPresent, statIfPresent } from "./files/read-file.ts";
import { type Git, gitBytes, runGit } from "./git.ts";

/** Paths are relative to the project's root. */
export interface ChangedPath {
  path: string;
  /** Where the commit has this file. It is `undefined` for a new file, and another path for one that was moved. */
  from: string | undefined;
  isDeleted: boolean;
}

const HEAD_LOG = "logs/HEAD";
const PATHSPEC = ["--", ".", `:(exclude)${MEMORY_FOLDER}`];

/** Reads a listing of `git diff --name-status -z`. */
function parseNameStatus(listing: string): ChangedPath[] {
  const fields = listing.split("\0");
  const changes: ChangedPath[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const status = fields[at] ?? "";
    const from = fields[at + 1] ?? "";
    const path = status.startsWith("R") ? (fields[++at + 1] ?? "") : from;
    changes.push({ path, from: status === "A" ? undefined : from, isDeleted: status === "D" });
  }
  return changes;
}

/** The working tree's changes since HEAD, new files included, for the price of one process. */
function uncommittedChanges(git: Git, root: string, timeoutMs?: number): ChangedPath[] | undefined {
  const args = [
    "status",
    "--porcelain",
    "-z",
    "--untracked-files=all",
    "--ignore-submodules",
    "--renames",
    ...PATHSPEC,
  ];
  const fields = runGit(root, args, timeoutMs)?.split("\0");
  if (!fields) return undefined;
  // This listing's paths start at the top of the repository.
  const prefixLength = root.length - git.top.length;
  const changes: ChangedPath[] = [];
  for (let at = 0; at + 1 < fields.length; at++) {
    const status = fields[at]?.slice(0, 2) ?? "";
    const path = fields[at]?.slice(3 + prefixLength) ?? "";
    const source = /[RC]/.test(status) ? fields[++at]?.slice(prefixLength) : path;
    changes.push({ path, from: /[?AC]/.test(status) ? undefined : source, isDeleted: status.includes("D") });
  }
  return changes;
}

function diffNames(root: string, args: readonly string[], timeoutMs?: number): ChangedPath[] | undefined {
  const options = ["--name-status", "-z", "--relative", "--find-renames", "--ignore-submodules"];
  const listing = runGit(root, ["diff", ...options, ...args, ...PATHSPEC], timeoutMs);
  return listing === undefined ? undefined : parseNameStatus(listing);
}

/** How the working tree differs from a commit. Returns `undefined` if git fails. */
export function changesSince(git: Git, root: string, commit: string, timeoutMs?: number): ChangedPath[] | undefined {
  const uncommitted = uncommittedChanges(git, root, timeoutMs);
  if (commit === "HEAD" || !uncommitted) return uncommitted;
  const tracked = diffNames(root, [commit], timeoutMs);
  const listed = new Set(tracked?.map(({ path }) => path));
  return tracked?.concat(uncommitted.filter(({ path, from }) => !from && !listed.has(path)));
}

/** How the index differs from a commit. Returns `undefined` if git fails. */
export function stagedSince(root: string, commit: string, timeoutMs: number): ChangedPath[] | undefined {
  // Before the first commit there is no HEAD to name.
  return diffNames(root, commit === "HEAD" ? ["--cached"] : ["--cached", commit], timeoutMs);
}

/** A file's text in a commit, or in the index if `commit` is empty. It is `undefined` for a missing or binary file. */
export function textAt(root: string, commit: string, path: string): string | undefined {
  const bytes = gitBytes(root, ["cat-file", "blob", `${commit}:./${path}`]);
  const text = bytes && decodeLossily(bytes);
  return text?.includes("\0") ? undefined : text;
}

export function isCommitted(root: string, path: string): boolean {
  return runGit(root, ["cat-file", "-e", `HEAD:./${path}`]) !== undefined;
}

/** Whether the working tree holds other commits' changes, because a merge or the like is under way. */
export function isMerging(git: Git): boolean {
  const signs = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG"];
  return isRebasing(git) || signs.some((name) => statIfPresent(join(git.ownDir, name)));
}

/** Marks the present in git's log of where HEAD has been. */
export function historyMark({ ownDir }: Git): number {
  return statIfPresent(join(ownDir, HEAD_LOG))?.size ?? 0;
}

/** Each time that HEAD came to another commit since a mark, oldest first. `isNewCommit` is false for a pull or a checkout. */
function movesSince(git: Git, mark: number): { from: string; isNewCommit: boolean }[] {
  if (historyMark(git) <= mark) return [];
  const entries = bytesIfPresent(join(git.ownDir, HEAD_LOG))?.subarray(mark).toString() ?? "";
  return [...entries.matchAll(/^([0-9a-f]{40,}) (\w+) [^\t\n]*\t?(.*)/gm)].flatMap(([, from = "", to, action = ""]) =>
    from === to ? [] : { from, isNewCommit: /^commit(?: \(amend\))?:/.test(action) },
  );
}

export function hasCheckedOut(git: Git, mark: number): boolean {
  return movesSince(git, mark).some(({ isNewCommit }) => !isNewCommit);
}

/**
 * The commit on which the work done here since a mark was built. Commits made since then count as that work. A pull or
 * a checkout brings other people's, so the search ends there.
 */
export function startOfWork(git: Git, mark: number): string {
  const moves = movesSince(git, mark);
  return moves[moves.findLastIndex(({ isNewCommit }) => !isNewCommit) + 1]?.from ?? "HEAD";
}

/** Whether a rebase has stopped partway, so that the working tree lacks the commits still to come. */
export function isRebasing({ ownDir }: Git): boolean {
  return ["rebase-merge", "rebase-apply"].some((name) => statIfPresent(join(ownDir, name)));
}

/** The commit that a stopped rebase began at. */
export function rebasedCommit({ ownDir }: Git): string | undefined {
  const [commit] = ["rebase-merge", "rebase-apply"].flatMap(
    (name) => readIfPresent(join(ownDir, name, "orig-head")) ?? [],
  );
  return commit?.match(/^[0-9a-f]+/)?.[0];
}

/** The commits of the clone's stashes, oldest first. */
export function stashes({ commonDir }: Git): string[] {
  return readIfPresent(join(commonDir, "logs/refs/stash"))?.match(/(?<=^\w+ )\w+/gm) ?? [];
}

export function latestStash(git: Git): string | undefined {
  return stashes(git).at(-1);
}

/** The files of the memory whose changes a stash holds. */
export function stashedFiles(root: string, stash: string): string[] {
  const listings = [
    ["diff", "--name-only", "-z", "--relative", "--no-renames", `${stash}^`, stash],
    // The third parent holds the files that were untracked.
    ["ls-tree", "-r", "--name-only", "-z", `${stash}^3`],
  ];
  return listings.flatMap((args) => runGit(root, [...args, "--", MEMORY_FOLDER])?.split("\0") ?? []);
}
