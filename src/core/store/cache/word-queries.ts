import type { Corpus, IndexedFields } from "../../text/rank.ts";
import type { IndexedTerm } from "../../text/spelling.ts";
import { CHAT_SIGN } from "../../text/terms.ts";
import type { Database } from "../sqlite.ts";
import { parseCached, readMeta } from "./cache.ts";
import { conditionOf, type Filter } from "./queries.ts";

export interface PassageRow extends IndexedFields {
  record: number;
  id: string;
  instant: number;
  /** A `Part` as JSON, for a part of a long document. */
  part: string | null;
}

export type Pool = "records" | "chats";
type Totals = Record<Pool, { passages: number; terms: number }>;

export function totalsOf(cache: Database): Totals {
  return readMeta<Totals>(cache, "totals") ?? { records: { passages: 0, terms: 0 }, chats: { passages: 0, terms: 0 } };
}

const signsOf = (pools: readonly Pool[]): string[] => pools.map((pool) => (pool === "chats" ? CHAT_SIGN : ""));

/** Terms hold no quotes, so whatever was typed stays text. */
export function anyOf(terms: readonly string[], pools: readonly Pool[] = ["records"]): string {
  return `(${signsOf(pools)
    .flatMap((sign) => terms.map((term) => `"${sign}${term}"`))
    .join(" OR ")})`;
}

export function corpusFor(cache: Database, terms: readonly string[], pools: readonly Pool[] = ["records"]): Corpus {
  const totals = totalsOf(cache);
  const sum = (key: "passages" | "terms"): number => pools.reduce((total, pool) => total + totals[pool][key], 0);
  const sql = `SELECT json_group_array(json_array(term, passages)) counts FROM (SELECT ltrim(term, '${CHAT_SIGN}') term,
    sum(passages) passages FROM terms WHERE terms.term IN (SELECT value FROM json_each(?)) GROUP BY 1)`;
  const wanted = JSON.stringify(signsOf(pools).flatMap((sign) => terms.map((term) => sign + term)));
  const counts = new Map<string, number>(parseCached(cache.get<{ counts: string }>(sql, wanted)?.counts ?? "[]"));
  return { passages: sum("passages"), averageLength: sum("terms") / sum("passages") || 1, counts };
}

/** The passages that best match an FTS5 query. A filter costs a look-up for each match, so the common case has none. */
export function matchPassages(cache: Database, match: string, limit: number, filter?: Filter): PassageRow[] {
  const { sql, values } = filter ? conditionOf(filter) : { sql: "true", values: [] };
  const joins = "CROSS JOIN passages ON passages.key = words.rowid CROSS JOIN records ON records.key = record";
  const best = (from: string, ties: string, count: number): (PassageRow & { points: number })[] =>
    cache.all(
      `SELECT record, id, instant, part, title, tags, cues, body, points FROM
       (SELECT words.rowid found, bm25(words, 2, 4, 3, 1) points FROM words ${from} WHERE words MATCH ? AND ${sql} ORDER BY points ${ties} LIMIT ?)
       CROSS JOIN passages ON passages.key = found CROSS JOIN records ON records.key = record ORDER BY points`,
      match,
      ...values,
      count,
    );
  const rows = best(filter ? joins : "", "", limit + 1);
  // A tie at the cut would be settled by the order of indexing, which a rebuild does not repeat.
  const isTied = rows.length > limit && rows[limit]?.points === rows[limit - 1]?.points;
  return isTied ? best(joins, ", instant DESC, id, part ->> 'from'", limit) : rows.slice(0, limit);
}

/**
 * Finds the passages that hold a text literally, newest first. It is for a query with no terms to look up, such as "to
 * be" or "=>".
 */
export function scanPassages(cache: Database, text: string, limit: number, filter: Filter = {}): PassageRow[] {
  const { sql, values } = conditionOf(filter);
  return cache.all<PassageRow>(
    `SELECT record, id, instant, part, title, tags, cues, passages.body FROM passages CROSS JOIN records ON records.key = record
     WHERE instr(lower((fields ->> 'title') || ' ' || coalesce(part ->> 'text', (SELECT body FROM bodies WHERE bodies.key = record))), lower(?))
     AND ${sql} ORDER BY instant DESC, id LIMIT ?`,
    text,
    ...values,
    limit,
  );
}

/** The indexed terms that a glob matches, within a range of lengths. */
export function termsLike(cache: Database, globs: readonly string[], shortest: number, longest: number): IndexedTerm[] {
  const sql = `SELECT json_group_array(json_object('term', term, 'passages', passages)) terms FROM terms
    WHERE length(term) BETWEEN ? AND ? AND (${globs.map(() => "term GLOB ?").join(" OR ")})`;
  return parseCached(cache.get<{ terms: string }>(sql, shortest, longest, ...globs)?.terms ?? "[]");
}

/** The pools that have anything in them, and always the records. */
export function allPools(cache: Database): Pool[] {
  return totalsOf(cache).chats.passages ? ["records", "chats"] : ["records"];
}

/** The ids of all the records that match an FTS5 query, newest first. */
export function matchingIds(cache: Database, match: string): string[] {
  const sql = `SELECT json_group_array(id) ids FROM (SELECT id FROM records WHERE key IN
    (SELECT record FROM words CROSS JOIN passages ON passages.key = words.rowid WHERE words MATCH ?) ORDER BY instant DESC, id)`;
  return parseCached(cache.get<{ ids: string }>(sql, match)?.ids ?? "[]");
}
