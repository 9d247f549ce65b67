// A guard that was in force when a stash took its file stays in force, until that file changes or the stash is gone.
// Stashes are shared by all worktrees and may be years old, so only what this index has seen being taken counts.

import { readMeta, writeMeta } from "../store/cache/cache.ts";
import { guardFiles } from "../store/cache/guards.ts";
import { changedFiles } from "../store/cache/scan.ts";
import { stampOf } from "../store/cache/stamps.ts";
import { statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import { stashes } from "../store/git-changes.ts";
import { isSameText, textsAt } from "../store/git-files.ts";
import { type Places, placeOf } from "../store/places.ts";
import type { Database } from "../store/sqlite.ts";

export interface StashedFile {
  path: string;
  stash: string;
  /** The commit of the stash that has the file. */
  commit: string;
  /** The stamp of what the stash left in the file's place, if it left anything. */
  stamp: number | undefined;
}

interface Stashed {
  seen: string[];
  files: StashedFile[];
}

export function stashedIn(cache: Database): Stashed {
  return readMeta<Stashed>(cache, "stashed") ?? { seen: [], files: [] };
}

function stampAt(places: Places, path: string): number | undefined {
  const stats = statIfPresent(placeOf(places, path));
  return stats && stampOf(stats);
}

/** Those of some files whose changes a stash has, and the working tree no longer. */
function takenBy(places: Places, stash: string, paths: readonly string[]): StashedFile[] {
  const committed = textsAt(places.root, `${stash}^`, paths);
  // The third parent holds the files that were untracked.
  return [stash, `${stash}^3`].flatMap((commit) =>
    [...textsAt(places.root, commit, paths)]
      .filter(([path, text]) => !isSameText(text, committed.get(path)))
      .filter(([path, text]) => !isSameText(text, textIfPlain(placeOf(places, path))))
      .map(([path]) => ({ path, stash, commit, stamp: stampAt(places, path) })),
  );
}

/** Must run before a sync, while the index still has the guards that a new stash has taken. */
export function followStashes(places: Places, cache: Database): StashedFile[] {
  const known = stashedIn(cache);
  const seen = places.git ? stashes(places.git) : [];
  const held = known.files.filter(({ path, stash, stamp }) => seen.includes(stash) && stamp === stampAt(places, path));
  if (`${seen}` === `${known.seen}` && held.length === known.files.length) return held;

  const suspects = [...changedFiles(cache, places, guardFiles(cache)), ...known.files.map(({ path }) => path)];
  const taken = seen.filter((stash) => !known.seen.includes(stash)).flatMap((each) => takenBy(places, each, suspects));
  const files = [...new Map([...held, ...taken].map((file) => [file.path, file])).values()];
  writeMeta(cache, "stashed", { seen, files } satisfies Stashed);
  return files;
}
