// Where work stood on each branch, for the session that finds no hand-off, or an older one.

import { branchEnd, isNewerBranch } from "../../core/project/branch-ends.ts";
import type { Project } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { formatTime, shortTime, sortingMs } from "../../core/records/times.ts";
import { branchesOf, isMainline } from "../../core/store/branches.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { placeOf } from "../../core/store/places.ts";
import type { State } from "../../core/store/state.ts";
import type { Work } from "../../core/store/topics.ts";
import { checkpoints, type StoredCheckpoint, sessions } from "../../core/store/topics.ts";

const DETACHED = "detached";

/** Worktrees with no branch have nothing in common, so each has checkpoints of its own. */
function keyOf({ places }: Project, branch: string): string {
  return branch === DETACHED ? `${DETACHED} ${places.worktree}` : branch;
}

function checkpointsOn(project: Project, state: State, branch: string): StoredCheckpoint[] {
  const own = checkpoints.get(state, keyOf(project, branch));
  if (own || branch !== DETACHED) return own ?? [];
  // The first release kept those of all detached worktrees together.
  const isOwn = ({ session }: StoredCheckpoint): boolean =>
    sessions.get(state, session)?.worktree === project.places.worktree;
  return checkpoints.get(state, DETACHED)?.filter(isOwn) ?? [];
}

export function keepCheckpoint(project: Project, state: State, branch: string, kept: StoredCheckpoint): void {
  if (!kept.work.goal && !kept.work.files.length) return;
  const nowMs = project.nowMs();
  // A session that has moved to another branch has taken its work along.
  dropCheckpoints(state, kept.session);
  const others = checkpointsOn(project, state, branch);
  const all = [kept, ...others].sort((a, b) => sortingMs(b.atMs, nowMs) - sortingMs(a.atMs, nowMs));
  const worthKeeping = all.filter((each, index) => !index || each === all.find(({ work }) => work.files.length));
  checkpoints.set(state, keyOf(project, branch), worthKeeping, worthKeeping[0]?.atMs ?? kept.atMs);
}

/** Deletes a session's checkpoints, and returns how many it had. */
export function dropCheckpoints(state: State, session: string): number {
  const holding = checkpoints.list(state).filter(({ value }) => value.some((kept) => kept.session === session));
  for (const { key, value } of holding)
    checkpoints.update(
      state,
      key,
      value.filter((kept) => kept.session !== session),
    );
  return holding.length;
}

/** A hand-off is dated only to the second, so its file's time supplies the milliseconds. */
function writtenMs({ places }: Project, { path, instantMs }: CachedRecord): number {
  return Math.max(instantMs, Math.min(statIfPresent(placeOf(places, path))?.mtimeMs ?? 0, instantMs + 999));
}

/** This branch's checkpoints of work that came after its hand-off, and has not been merged. */
export function checkpointsAfter(project: Project, state: State, handoff: CachedRecord | undefined): Checkpoint[] {
  const afterMs = handoff ? writtenMs(project, handoff) : 0;
  const branch = project.branch();
  const later = checkpointsOn(project, state, branch).filter(({ atMs }) => sortingMs(atMs, project.nowMs()) > afterMs);
  const branches = later.length ? branchesOf(project.places) : undefined;
  const hasEnded = (atMs: number): boolean =>
    branches !== undefined &&
    !isMainline(branches, branch) &&
    (isNewerBranch(project, branch, atMs) || branchEnd(project, branches, branch, atMs) !== undefined);
  return later
    .filter(({ atMs }) => !hasEnded(atMs))
    .map(({ session, atMs, isCutOff, work }) => {
      const ending = isCutOff ? ", which was cut off in mid-turn or is still running" : "";
      const about = `Checkpoint of a session in ${session.split(":", 1)[0]} at ${shortTime(formatTime(atMs, project.zone))}${ending}`;
      return { ...work, id: derivedId(session), about };
    });
}

/** Returns a session's own checkpoint, for after a compaction. It omits the last answer, which the host's summary covers. */
export function ownCheckpoint(session: string, { answer, ...work }: Work): Checkpoint[] {
  return work.goal || work.files.length
    ? [{ ...work, id: derivedId(session), about: "Checkpoint of this session" }]
    : [];
}

export interface Checkpoint extends Work {
  id: string;
  /** Which session the checkpoint comes from, and how that session ended. */
  about: string;
}
