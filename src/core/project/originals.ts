import { markedId } from "../records/overrides.ts";
import { type MemoryRecord, STATEMENT_KINDS } from "../records/record.ts";
import { targetFinder } from "../store/cache/link-targets.ts";
import type { CachedRecord } from "../store/cache/queries.ts";
import type { Reader } from "./project.ts";

/** The records of another origin that one names. A hand-written override has only its links to say which they are. */
export function namedOriginals({ select, cache }: Reader, record: MemoryRecord): CachedRecord[] {
  const { id, basedOn, supersedes, amends } = record;
  const find = targetFinder(cache);
  const ids =
    basedOn?.map(markedId) ?? [...supersedes, ...amends].flatMap((link) => find(link, { id, folder: "" })?.id ?? []);
  return ids.length ? select({ ids }).filter(({ origin }) => origin) : [];
}

/** The records of another origin that one overrides: those that it names, and their successors there. */
export function originalsOf(reader: Reader, record: MemoryRecord): CachedRecord[] {
  const named = namedOriginals(reader, record);
  if (!named.some(({ projectFolder }) => projectFolder)) return named;
  const successors = reader
    .select({ kinds: STATEMENT_KINDS })
    .filter((each) => each.origin && each.supersededBy?.includes(record.id) && each.supersedes.length > 0);
  return [...new Map([...named, ...successors].map((each) => [each.id, each])).values()];
}
