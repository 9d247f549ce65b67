import { statSync } from "node:fs";
import { join } from "node:path";
import type { Project, Reader } from "../../core/project/project.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { unshareable } from "../../core/store/git.ts";
import { changesSince } from "../../core/store/git-changes.ts";
import type { State } from "../../core/store/state.ts";
import { lastLogTimes, unloggedEdits } from "../../core/store/topics.ts";

export function noteEdits({ places }: Project, state: State, files: readonly string[], nowMs: number): string[] {
  const work = files.filter((file) => !file.startsWith(`${MEMORY_FOLDER}/`));
  for (const file of work) unloggedEdits.set(state, `${places.worktree}/${file}`, true, nowMs);
  return work;
}

export function noteLogged({ places }: Project, state: State, nowMs: number): void {
  lastLogTimes.set(state, places.worktree, nowMs, nowMs);
  for (const { key } of unloggedEdits.list(state, `${places.worktree}/`)) unloggedEdits.delete(state, key);
}

/**
 * The files changed since the last log and after `sinceMs`: by an edit tool, or in any way that git can see.
 * A log is shared, so the files that git ignores are not among them.
 */
export function unloggedFiles({ places }: Project, { select, nowMs }: Reader, state: State, sinceMs = 0): string[] {
  const { root, git, worktree } = places;
  // A log written by hand or from a sandbox is not noted in the state, so the newest log's own time counts too.
  const loggedMs = lastLogTimes.get(state, worktree);
  const newest = select({ kinds: ["log"], liveAtMs: nowMs, limit: 1, withoutBody: true })[0];
  const pastTimes = [sinceMs, loggedMs ?? 0].filter((atMs) => atMs <= nowMs);
  const fromMs = Math.max(...pastTimes, Math.min(newest?.instantMs ?? 0, nowMs));
  const edited = unloggedEdits
    .list(state, `${worktree}/`)
    .flatMap(({ key, atMs }) => (atMs >= fromMs ? key.slice(worktree.length + 1) : []));
  const ignored = new Set(unshareable(places, edited));
  const byTool = edited.filter((file) => !ignored.has(file));
  const uncommitted = (git && changesSince(git, root, "HEAD")) ?? [];
  const byGit = uncommitted.flatMap(({ path }) => {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.mtimeMs > fromMs ? path : [];
  });
  return [...new Set([...byTool, ...byGit])].sort();
}
