// The door to search by meaning. With no endpoint set, nothing behind it is loaded.

import { type Endpoint, embeddingsEndpoint } from "../../../core/models/endpoint.ts";
import type { Project } from "../../../core/project/project.ts";
import { settingsOf } from "../../../core/project/settings.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";

/** The similarity of each text that is close to a query, by its digest, closest first. */
export type Near = ReadonlyMap<string, number>;

/** Gives what is close to each query, as the cache stands. It never fails for the endpoint's sake. */
export type Meaning = (queries: readonly string[]) => Promise<Near[]>;

export function warnOfFailure(project: Project, { code, message, hint }: MemoryError, outcome: string): void {
  project.warn({ code, path: "embeddings", message: `${message} ${outcome}`, fix: hint });
}

/** For one call, which may spend `budgetMs` on vectors that are missing. */
export async function meaningFor(project: Project, budgetMs: number): Promise<Meaning | undefined> {
  let endpoint: Endpoint | undefined;
  try {
    endpoint = embeddingsEndpoint(await settingsOf(project), project.caller.env);
  } catch (error) {
    if (!(error instanceof MemoryError)) throw error;
    warnOfFailure(project, error, "Only keywords were searched.");
  }
  return endpoint && (await import("./nearest.ts")).nearestBy(project, endpoint, budgetMs);
}
