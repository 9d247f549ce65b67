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

const timeOf = (path: string): number | undefined => statIfPresent(path)?.mtimeMs;

/** Returns a value that changes with the records, the settings and the branch. */
function filesVersion(project: Project, depth: "files" | "folders" = "folders"): Promise<string> {
  const configTime = timeOf(join(project.places.root, CONFIG_PATH));
  return project.read({ depth }, (reader) => [recordsVersion(reader), project.branch(), configTime].join());
}

/**
 * Returns a value that changes whenever any of the page's data may have. The page polls it, because file watchers miss
 * too much on shared and mounted folders.
 */
export async function versionOf(project: Project): Promise<string> {
  const { stateDir, summaryFile } = project.places;
  const times = [join(stateDir, "state.db"), summaryFile].map(timeOf);
  return derivedId([await filesVersion(project, "files"), ...times].join());
}

/** Keeps the result of slow work until the files change, or until `forget` is called. */
export function keptUntilChange<Result>(
  project: Project,
  work: () => Promise<Result>,
): { get(): Promise<Result>; forget(): void } {
  let latest: { version: string; result: Promise<Result> } | undefined;
  return {
    async get() {
      const version = await filesVersion(project);
      if (latest?.version !== version) latest = { version, result: work() };
      return latest.result;
    },
    forget() {
      latest = undefined;
    },
  };
}
