// Whether the notes on a branch's work have outlived it.

import type { Branch } from "../store/branches.ts";
import {
  type Branches,
  formerNames,
  isMainline,
  livingBranch,
  mainlineTips,
  movesOf,
  wasMergedAfter,
} from "../store/branches.ts";
import type { CachedRecord } from "../store/cache/queries.ts";
import { lossyTextIfPlain } from "../store/files/read-file.ts";
import { runGit } from "../store/git.ts";
import { placeOf } from "../store/places.ts";
import type { Project } from "./project.ts";

const MAX_RENAMED = 30;

export type BranchEnd = "merged" | "deleted";

/** How a branch has ended since a time, if it has. A mainline never does. */
export function branchEnd(project: Project, branches: Branches, name: string, sinceMs: number): BranchEnd | undefined {
  const { git } = project.places;
  const isCurrent = name === project.branch();
  if (!git || !name || name === "detached" || isMainline(branches, name)) return undefined;
  const isRenamed = (each: Branch): boolean => each.isLocal && formerNames(git, each.name).includes(name);
  const branch = livingBranch(branches, name, project.author()) ?? branches.all.slice(0, MAX_RENAMED).find(isRenamed);
  // A branch has no ref until its first commit, and CI's checkout of a pull request has none at all.
  if (!branch) return isCurrent || project.branch() === "detached" ? undefined : "deleted";
  return wasMergedAfter(branches, git, branch, sinceMs) ? "merged" : undefined;
}

/** Whether a branch was made after a time, so that older notes under its name are about another. */
export function isNewerBranch({ places: { git } }: Project, name: string, thanMs: number): boolean {
  const [first] = git ? movesOf(git, name) : [];
  return first !== undefined && /^branch: Created from (?!\S*\/)/.test(first.action) && first.atMs > thanMs;
}

/** Whether a mainline has a record's file as it is now. */
export function isOnMainline({ places }: Project, branches: Branches, { path, scope }: CachedRecord): boolean {
  const text = scope === "shared" ? lossyTextIfPlain(placeOf(places, path))?.replaceAll("\r", "") : undefined;
  const holds = (tip: string): boolean =>
    Boolean(branches.ask("--literal-pathspecs", "ls-tree", tip, "--", path)) &&
    runGit(places.root, ["cat-file", "blob", `${tip}:./${path}`])?.replaceAll("\r", "") === text;
  return text !== undefined && mainlineTips(branches).some(holds);
}

export function handoffEnd(project: Project, branches: Branches, handoff: CachedRecord): BranchEnd | undefined {
  const { branch = "", instantMs } = handoff;
  if (!branch || isMainline(branches, branch)) return undefined;
  const end = branchEnd(project, branches, branch, instantMs);
  return end ?? (isOnMainline(project, branches, handoff) ? "merged" : undefined);
}
