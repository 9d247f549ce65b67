import { embedStart, startOf } from "../../../core/models/embeddings.ts";
import type { Endpoint } from "../../../core/models/endpoint.ts";
import type { Project } from "../../../core/project/project.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import { allVectors, countEmbeddable, FIXED_SIGN } from "../../../core/store/cache/vectors.ts";
import type { Database } from "../../../core/store/sqlite.ts";
import { shortened } from "../../../core/text/query.ts";
import { fillVectors, MAX_CHARS, modelKey } from "./fill.ts";
import { type Meaning, type Near, warnOfFailure } from "./meaning.ts";
import { cosine, floorOf, packed } from "./vectors.ts";

const FIRST_REST_MS = 60_000;
const LONGEST_REST_MS = 15 * 60_000;

/** What a long-lived process knows of its endpoint. */
interface Contact {
  endpoint: string;
  /** How many calls in a row have failed. */
  failures: number;
  restsUntilMs: number;
  /** The last call's queries. An agent's steps within one turn all have the same. */
  queries: Map<string, Int8Array>;
  filling?: Promise<void> | undefined;
}

const contacts = new WeakMap<Project, Contact>();

function contactWith(project: Project, settings: Endpoint): Contact {
  const [known, endpoint] = [contacts.get(project), JSON.stringify(settings)];
  const contact = known?.endpoint === endpoint ? known : { endpoint, failures: 0, restsUntilMs: 0, queries: new Map() };
  contacts.set(project, contact);
  return contact;
}

function nearIn(cache: Database, model: string, queries: readonly Int8Array[]): Near[] {
  const digests: string[] = [];
  const lists = queries.map((query) => ({ query, similarities: [] as number[] }));
  for (const { digest, vector } of allVectors(cache, model)) {
    digests.push(digest);
    for (const { query, similarities } of lists) similarities.push(cosine(query, vector));
  }
  return lists.map(({ similarities }) => {
    const yardsticks = similarities.filter((_, index) => digests[index]?.startsWith(FIXED_SIGN));
    const floor = floorOf(similarities, yardsticks);
    const near = similarities.flatMap((each, index) => (each > floor ? [[digests[index] ?? "", each] as const] : []));
    return new Map(near.sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)));
  });
}

export function nearestBy(project: Project, endpoint: Endpoint, budgetMs: number): Meaning {
  const contact = contactWith(project, endpoint);
  let deadlineMs: number | undefined;
  const rest = (error: unknown, outcome: string): void => {
    if (!(error instanceof MemoryError && error.code.startsWith("model-"))) throw error;
    // Calls that fail side by side count once.
    if (project.nowMs() < contact.restsUntilMs) return;
    if (!contact.failures) warnOfFailure(project, error, outcome);
    contact.restsUntilMs = project.nowMs() + Math.min(FIRST_REST_MS * 2 ** contact.failures++, LONGEST_REST_MS);
    contact.queries.clear();
  };
  return async (queries) => {
    if (!queries.length || project.nowMs() < contact.restsUntilMs) return [];
    if (!(await project.read({ depth: "none" }, ({ cache }) => countEmbeddable(cache)))) return [];
    deadlineMs ??= Date.now() + budgetMs;
    const vectors: Int8Array[] = [];
    try {
      for (const query of queries) {
        const text = async (): Promise<string> => startOf(shortened(await scrubbed(query)), MAX_CHARS);
        vectors.push(contact.queries.get(query) ?? packed(await embedStart(endpoint, await text())));
      }
    } catch (error) {
      rest(error, "Only keywords were searched.");
      return [];
    }
    // A remembered vector has another length if the model was swapped since.
    const dimensions = vectors[0]?.length ?? 0;
    const usable = vectors.map((vector) => (vector.length === dimensions ? vector : new Int8Array(dimensions)));
    contact.queries = new Map(queries.map((query, index) => [query, usable[index] as Int8Array]));
    try {
      contact.filling ??= fillVectors(project, endpoint, dimensions, deadlineMs).finally(() => {
        contact.filling = undefined;
      });
      await contact.filling;
      contact.failures = 0;
    } catch (error) {
      rest(error, "Passages that have no vector yet were searched by keywords only.");
    }
    return project.read({ depth: "none" }, ({ cache }) => nearIn(cache, modelKey(endpoint, dimensions), usable));
  };
}
