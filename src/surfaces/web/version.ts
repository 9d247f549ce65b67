import { join } from "node:path";
import type { Project, Reader } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { contentsOf } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { CONFIG_PATH } from "../../core/store/places.ts";

/** Cited code, transcripts and the clock change answers too, and are not watched. */
const AT_LEAST_EVERY_MS = 30_000;

/** Changes when a record may have. */
export function recordsVersion({ cache, nowMs }: Reader): string {
  return derivedId(`${contentsOf(cache)} ${Math.floor(nowMs / AT_LEAST_EVERY_MS)}`);
}

/** Changes when an answer about this memory may have. File watchers miss too much on shared and mounted folders. */
export function versionOf(project: Project): Promise<string> {
  const { root, stateDir } = project.places;
  const times = [join(stateDir, "state.db"), join(root, CONFIG_PATH), project.places.summaryFile].map(
    (path) => statIfPresent(path)?.mtimeMs,
  );
  return project.read({ depth: "files" }, (reader) =>
    derivedId([recordsVersion(reader), project.branch(), ...times].join()),
  );
}
