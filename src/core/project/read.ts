import type { MemoryRecord, WholeRecord } from "../records/record.ts";
import { allProblems, type CachedRecord } from "../store/cache/queries.ts";
import type { Project, Reader } from "./project.ts";
import { areViewsDue } from "./views-due.ts";

/** Checks every file and brings the views up to date. */
export async function checkAllFiles(project: Project, deadlineMs?: number, touched?: readonly string[]): Promise<void> {
  const depth = project.caller.isWatching ? "folders" : "files";
  const isDue = await project.read(
    { depth, deadlineMs, touched },
    (reader) =>
      reader.isComplete && Date.now() < (deadlineMs ?? Number.POSITIVE_INFINITY) && areViewsDue(project, reader),
  );
  if (isDue) await (await import("./views.ts")).refreshViewsIfFree(project);
}

export function warnOfProblems(project: Project, { cache }: Reader): void {
  for (const problem of allProblems(cache)) project.warn(problem);
}

/** Runs a command that only reads, on the store as it is now. */
export async function readFresh<Result>(
  project: Project,
  work: (reader: Reader) => Result | Promise<Result>,
): Promise<Result> {
  await checkAllFiles(project);
  return project.read({ depth: "none" }, (reader) => {
    warnOfProblems(project, reader);
    return work(reader);
  });
}

export function asWhole({ key, digest, instantMs, bodyLine, fileOrder, ...record }: CachedRecord): WholeRecord {
  return record;
}

/** A record as commands return it: without its body or the cache's own fields. */
export function asRecord(cached: CachedRecord): MemoryRecord {
  const { body, ...record } = asWhole(cached);
  return record;
}
