// A guard that was in force when a stash took its file stays in force, until that file changes or the stash is gone.
// Stashes are shared by all worktrees and may be years old, so only the files that this worktree was seen to lose count.
// That cannot be worked out again, so it is kept in the state. The cache has a copy, which spares each read the state.

import { MEMORY_FOLDER } from "../records/layout.ts";
import { readMeta, writeMeta } from "../store/cache/cache.ts";
import { guardFiles, guardsInForce } from "../store/cache/guards.ts";
import { stampOf } from "../store/cache/stamps.ts";
import { statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import { stashes } from "../store/git-changes.ts";
import { isSameText, textsAt } from "../store/git-files.ts";
import { type ClonePlaces, CONFIG_PATH, placeOf } from "../store/places.ts";
import type { Database } from "../store/sqlite.ts";
import { type Stashed, stashedGuards } from "../store/topics.ts";
import type { Project } from "./project.ts";

export type StashedFile = Stashed["files"][number];

const NOTHING_STASHED: Stashed = { seen: [], files: [], watched: {} };

export function stashedIn(cache: Database): Stashed {
  return readMeta<Stashed>(cache, "stashed") ?? NOTHING_STASHED;
}

function stampAt(places: ClonePlaces, path: string): number | undefined {
  const stats = statIfPresent(placeOf(places, path));
  return stats && stampOf(stats);
}

/** Those of some files whose changes a stash has, and the working tree no longer. */
function takenBy(places: ClonePlaces, stash: string, paths: readonly string[]): StashedFile[] {
  const committed = textsAt(places.root, `${stash}^`, paths);
  // The third parent holds the files that were untracked.
  return [stash, `${stash}^3`].flatMap((commit) =>
    [...textsAt(places.root, commit, paths)]
      .filter(([path, text]) => !isSameText(text, committed.get(path)))
      .filter(([path, text]) => !isSameText(text, textIfPlain(placeOf(places, path))))
      .map(([path]) => ({ path, stash, commit, stamp: stampAt(places, path) })),
  );
}

/** Brings what is known up to date with the clone's stashes. Returns `known` itself if nothing has changed. */
export function afterStashes(places: ClonePlaces, known: Stashed): Stashed {
  const seen = places.git ? stashes(places.git) : [];
  const held = known.files.filter(({ path, stash, stamp }) => seen.includes(stash) && stamp === stampAt(places, path));
  if (`${seen}` === `${known.seen}` && held.length === known.files.length) return known;

  const changed = Object.keys(known.watched).filter((path) => known.watched[path] !== stampAt(places, path));
  // A config matters only if it is gone, since its project then goes with it.
  const suspects = [...new Set([...changed, ...known.files.map(({ path }) => path)])].filter(
    (path) => !path.endsWith(CONFIG_PATH) || !stampAt(places, path),
  );
  const taken = seen.filter((stash) => !known.seen.includes(stash)).flatMap((each) => takenBy(places, each, suspects));
  const files = [...new Map([...held, ...taken].map((file) => [file.path, file])).values()];
  return { ...known, seen, files };
}

function keep(project: Project, cache: Database, stashed: Stashed): void {
  project.withState((state) => stashedGuards.set(state, project.places.worktree, stashed, project.nowMs()));
  writeMeta(cache, "stashed", stashed);
}

/** Returns the files that stashes hold. It must run before a sync, which would forget the guards that a new one has taken. */
export function followStashes(project: Project, cache: Database): StashedFile[] {
  const { places } = project;
  if (!places.git) return [];
  const copy = readMeta<Stashed>(cache, "stashed");
  const known = copy ?? project.withState((state) => stashedGuards.get(state, places.worktree)) ?? NOTHING_STASHED;
  const now = afterStashes(places, known);
  if (now !== known) keep(project, cache, now);
  else if (!copy) writeMeta(cache, "stashed", now);
  return now.files;
}

/** Notes the files that the guards in force depend on, after a sync that has read any file. */
export function watchGuardFiles(project: Project, cache: Database): void {
  const { places } = project;
  if (!places.git) return;
  const files = guardFiles(cache);
  const configs = files.map((path) => path.slice(0, path.lastIndexOf(`${MEMORY_FOLDER}/`)) + CONFIG_PATH);
  const paths = guardsInForce(cache).length ? [...new Set([CONFIG_PATH, ...configs, ...files])] : [];
  const watched = Object.fromEntries(paths.map((path) => [path, stampAt(places, path) ?? 0]));
  const known = stashedIn(cache);
  if (JSON.stringify(watched) !== JSON.stringify(known.watched)) keep(project, cache, { ...known, watched });
}
