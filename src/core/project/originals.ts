import { markedId } from "../records/overrides.ts";
import { type MemoryRecord, STATEMENT_KINDS } from "../records/record.ts";
import type { CachedRecord } from "../store/cache/queries.ts";
import type { Reader } from "./project.ts";

/** The records of another origin that one overrides: those that it names, and their successors there. */
export function originalsOf({ select }: Reader, { id, basedOn = [] }: MemoryRecord): CachedRecord[] {
  const named = basedOn.length ? select({ ids: basedOn.map(markedId) }) : [];
  if (!named.some(({ path }) => path.startsWith("../"))) return named;
  const successors = select({ kinds: STATEMENT_KINDS }).filter(
    (each) => each.origin && each.supersededBy?.includes(id) && each.supersedes.length > 0,
  );
  return [...new Map([...named, ...successors].map((each) => [each.id, each])).values()];
}
