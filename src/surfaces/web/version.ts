import { join } from "node:path";
import type { Project, Reader } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { contentsOf } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { CONFIG_PATH } from "../../core/store/places.ts";

/**
 * Cited code, transcripts and the clock are not watched but change answers too, so the version changes at least this
 * often.
 */
const AT_LEAST_EVERY_MS = 30_000;

/** Returns a value that changes whenever a record may have changed. */
export function recordsVersion({ cache, nowMs }: Reader): string {
  return derivedId(`${contentsOf(cache)} ${Math.floor(nowMs / AT_LEAST_EVERY_MS)}`);
}

/**
 * Returns a value that changes whenever any of the page's data may have. The page polls it, because file watchers miss
 * too much on shared and mounted folders.
 */
export function versionOf(project: Project): Promise<string> {
  const { root, stateDir } = project.places;
  const times = [join(stateDir, "state.db"), join(root, CONFIG_PATH), project.places.summaryFile].map(
    (path) => statIfPresent(path)?.mtimeMs,
  );
  return project.read({ depth: "files" }, (reader) =>
    derivedId([recordsVersion(reader), project.branch(), ...times].join()),
  );
}
