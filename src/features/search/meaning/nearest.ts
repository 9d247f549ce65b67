import { embedStart, textStart } from "../../../core/models/embeddings.ts";
import type { Endpoint } from "../../../core/models/endpoint.ts";
import { askedWaitMs } from "../../../core/models/failure.ts";
import type { Project } from "../../../core/project/project.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import { allVectors, countEmbeddable, FIXED_SIGN } from "../../../core/store/cache/vectors.ts";
import type { Database } from "../../../core/store/sqlite.ts";
import { shortened } from "../../../core/text/query.ts";
import { dropVectorsIfSwapped, fillVectors, MAX_CHARS, modelKey } from "./fill.ts";
import { type Meaning, type Similarities, warnOfFailure } from "./meaning.ts";
import { cosine, floorOf, packed } from "./vectors.ts";

const FIRST_BACKOFF_MS = 60_000;
const CHECK_MODEL_MS = 60_000;
const LONGEST_BACKOFF_MS = 15 * 60_000;

/** What a long-lived process knows of its endpoint. */
interface EndpointState {
  endpoint: string;
  /** How many calls in a row have failed. */
  failures: number;
  retryAtMs: number;
  /** The vectors of the last call's queries. An agent's steps within one turn all repeat the same queries. */
  queries: Map<string, Int8Array>;
  /** When the cached vectors were last found to be this model's. */
  checkedMs?: number;
  filling?: Promise<void> | undefined;
}

const endpointStates = new WeakMap<Project, EndpointState>();

function endpointStateFor(project: Project, settings: Endpoint): EndpointState {
  const known = endpointStates.get(project);
  const endpoint = JSON.stringify(settings);
  const endpointState =
    known?.endpoint === endpoint ? known : { endpoint, failures: 0, retryAtMs: 0, queries: new Map() };
  endpointStates.set(project, endpointState);
  return endpointState;
}

function nearIn(cache: Database, model: string, queries: readonly Int8Array[]): Similarities[] {
  const digests: string[] = [];
  const lists = queries.map((query) => ({ query, similarities: [] as number[] }));
  for (const { digest, vector } of allVectors(cache, model)) {
    digests.push(digest);
    for (const { query, similarities } of lists) similarities.push(cosine(query, vector));
  }
  return lists.map(({ similarities }) => {
    const baselines = similarities.filter((_, index) => digests[index]?.startsWith(FIXED_SIGN));
    const floor = floorOf(similarities, baselines);
    const near = similarities.flatMap((each, index) => (each > floor ? [[digests[index] ?? "", each] as const] : []));
    return new Map(near.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)));
  });
}

export function nearestBy(project: Project, endpoint: Endpoint, budgetMs: number): Meaning {
  const endpointState = endpointStateFor(project, endpoint);
  let deadlineMs: number | undefined;
  const backOff = (error: unknown, outcome: string): void => {
    if (!(error instanceof MemoryError && error.code.startsWith("model-"))) throw error;
    // Calls that fail side by side count once.
    if (project.nowMs() < endpointState.retryAtMs) return;
    if (!endpointState.failures) warnOfFailure(project, error, outcome);
    const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** endpointState.failures++, LONGEST_BACKOFF_MS);
    endpointState.retryAtMs = project.nowMs() + Math.max(backoffMs, askedWaitMs(error) ?? 0);
    endpointState.queries.clear();
  };
  return async (queries) => {
    if (!queries.length || project.nowMs() < endpointState.retryAtMs) return [];
    if (!(await project.read({ depth: "none" }, ({ cache }) => countEmbeddable(cache)))) return [];
    const vectors: Int8Array[] = [];
    try {
      for (const query of queries) {
        const text = async (): Promise<string> => textStart(shortened(await scrubbed(query)), MAX_CHARS);
        vectors.push(endpointState.queries.get(query) ?? packed(await embedStart(endpoint, await text())));
      }
    } catch (error) {
      backOff(error, "Only keywords were searched.");
      return [];
    }
    deadlineMs ??= Date.now() + budgetMs;
    // A remembered vector has another length if the model was swapped since.
    const dimensions = vectors[0]?.length ?? 0;
    const usable = vectors.map((vector) => (vector.length === dimensions ? vector : new Int8Array(dimensions)));
    endpointState.queries = new Map(queries.map((query, index) => [query, usable[index] as Int8Array]));
    try {
      if (project.nowMs() - (endpointState.checkedMs ?? 0) >= CHECK_MODEL_MS) {
        await dropVectorsIfSwapped(project, endpoint, dimensions);
        endpointState.checkedMs = project.nowMs();
      }
      endpointState.filling ??= fillVectors(project, endpoint, dimensions, deadlineMs).finally(() => {
        endpointState.filling = undefined;
      });
      await endpointState.filling;
      endpointState.failures = 0;
    } catch (error) {
      backOff(error, "Passages that have no vector yet were searched by keywords only.");
    }
    return project.read({ depth: "none" }, ({ cache }) => nearIn(cache, modelKey(endpoint, dimensions), usable));
  };
}
