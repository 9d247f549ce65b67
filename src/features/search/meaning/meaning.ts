// The entry point for search by meaning. Unless an endpoint is set, the code that calls one is never loaded.

import { type Endpoint, embeddingsEndpoint } from "../../../core/models/endpoint.ts";
import type { Project } from "../../../core/project/project.ts";
import { settingsOf } from "../../../core/project/settings.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";

/** The similarity of each text that is close to a query, by its digest, closest first. */
export type Similarities = ReadonlyMap<string, number>;

/** Finds the cached passages that are close to each query. A failure of the endpoint is a warning, never an error. */
export type Meaning = (queries: readonly string[]) => Promise<Similarities[]>;

export function warnOfFailure(project: Project, { code, message, hint }: MemoryError, outcome: string): void {
  project.warn({ code, path: "embeddings", message: `${message} ${outcome}`, fix: hint });
}

/** Prepares search by meaning for one call, which may spend `budgetMs` on fetching missing vectors. */
export async function meaningFor(project: Project, budgetMs: number): Promise<Meaning | undefined> {
  let endpoint: Endpoint | undefined;
  try {
    endpoint = embeddingsEndpoint(await settingsOf(project), project.caller.env);
  } catch (error) {
    if (!(error instanceof MemoryError)) throw error;
    warnOfFailure(project, error, "Only keywords were searched.");
  }
  if (!endpoint) return undefined;
  const { canWait } = project.caller;
  const onWait = (message: string): void =>
    project.warn({ code: "model-waiting", path: "embeddings", message, fix: "Ctrl-C stops the search." });
  const { nearestBy } = await import("./nearest.ts");
  return nearestBy(project, canWait ? { ...endpoint, canWait, onWait } : endpoint, budgetMs);
}
