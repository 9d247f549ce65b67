// Keeps the index's view of a branch's unreviewed changes current. This runs before every read, so it starts no process
// unless HEAD, a mainline, a stash or one of the files concerned has changed.

import { isUsualMainline, mainlinesMark } from "../store/branches.ts";
import { writeMeta } from "../store/cache/cache.ts";
import { stampOf } from "../store/cache/stamps.ts";
import { unreviewedIn } from "../store/cache/unreviewed.ts";
import { statIfPresent } from "../store/files/read-file.ts";
import { isRebasing } from "../store/git-changes.ts";
import { headMark } from "../store/git-log.ts";
import { CONFIG_PATH, placeOf } from "../store/places.ts";
import type { Database } from "../store/sqlite.ts";
import type { Project } from "./project.ts";
import type { StashedFile } from "./stashed-guards.ts";

const AS_WRITTEN = "as written";

/** With `isAsWritten`, the index holds the files as they are, whoever wrote them. Returns whether files must be read again. */
export async function followReview(
  project: Project,
  cache: Database,
  inStashes: readonly StashedFile[],
  isAsWritten: boolean,
): Promise<boolean> {
  const { places, zone } = project;
  const { git } = places;
  const known = unreviewedIn(cache);
  const branch = project.branch();
  const isMoot = isAsWritten || !git || (isUsualMainline(branch) && !isRebasing(git));
  const stashed = isAsWritten ? [] : inStashes.filter(({ path }) => !path.endsWith(CONFIG_PATH));
  if (isMoot && !stashed.length && !known?.paths.length) return false;
  const history = isMoot ? AS_WRITTEN : [branch, headMark(git).head, mainlinesMark(git), isRebasing(git)].join();
  const markFor = (watched: readonly string[] = []): string =>
    [
      history,
      project.writtenConfig.links,
      places.relatives.map(({ folder }) => folder),
      stashed.map(({ commit, path }) => commit + path),
      ...watched.map((path) => statIfPresent(placeOf(places, path))).map((stats) => stats && stampOf(stats)),
    ].join();
  if (known?.mark === markFor(known?.watched)) return false;

  const { ALL_REVIEWED, reviewBranch, withStashed } = await import("./review.ts");
  const review = isMoot ? ALL_REVIEWED : await reviewBranch(project);
  if (!review) return false;
  const { kept, ...found } = await withStashed(project, review, stashed);
  const paths = [...(known?.paths ?? []), ...found.paths];
  const indexer = paths.length ? await import("../store/cache/index-files.ts") : undefined;
  cache.transaction(() => {
    writeMeta(cache, "unreviewed", { ...found, mark: markFor(found.watched) });
    indexer?.indexReviewed(cache, zone, paths, kept);
  });
  return paths.length > 0;
}
