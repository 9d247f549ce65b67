import type { Corpus, Fields } from "../search/rank.ts";
import type { IndexedTerm } from "../search/spelling.ts";
import { readMeta } from "./cache.ts";
import type { Totals } from "./index-words.ts";
import { conditionOf, type Filter } from "./queries.ts";
import type { Database } from "./sqlite.ts";

export interface PassageRow extends Fields {
  record: number;
  id: string;
  instant: number;
  /** A `Part` as JSON, for a part of a long document. */
  part: string | null;
}

/** Terms hold no quotes, so whatever was typed stays text. */
export function anyOf(terms: readonly string[]): string {
  return `(${terms.map((term) => `"${term}"`).join(" OR ")})`;
}

export function corpusFor(cache: Database, terms: readonly string[]): Corpus {
  const { passages, terms: length } = readMeta<Totals>(cache, "totals") ?? { passages: 0, terms: 0 };
  const sql =
    "SELECT json_group_array(json_array(term, passages)) counts FROM terms WHERE term IN (SELECT value FROM json_each(?))";
  const counts = new Map<string, number>(
    JSON.parse(cache.get<{ counts: string }>(sql, JSON.stringify(terms))?.counts ?? "[]"),
  );
  return { passages, averageLength: length / passages || 1, counts };
}

/** The passages that best match an FTS5 query. A filter costs a look-up for each match, so the common case has none. */
export function matchPassages(cache: Database, match: string, limit: number, filter?: Filter): PassageRow[] {
  const { sql, values } = filter ? conditionOf(filter) : { sql: "true", values: [] };
  const joins = filter
    ? "CROSS JOIN passages ON passages.key = words.rowid CROSS JOIN records ON records.key = record"
    : "";
  return cache.all<PassageRow>(
    `SELECT record, id, instant, part, title, tags, body FROM passages CROSS JOIN records ON records.key = record WHERE passages.key IN
     (SELECT words.rowid FROM words ${joins} WHERE words MATCH ? AND ${sql} ORDER BY bm25(words, 2, 4, 1), words.rowid DESC LIMIT ?)`,
    ...[match, ...values, limit],
  );
}

/** Passages that hold a text as it is, newest first. For what has no terms to look up, such as "to be" or "=>". */
export function scanPassages(cache: Database, text: string, limit: number, filter: Filter = {}): PassageRow[] {
  const { sql, values } = conditionOf(filter);
  return cache.all<PassageRow>(
    `SELECT record, id, instant, part, title, tags, passages.body FROM passages CROSS JOIN records ON records.key = record
     WHERE instr(lower((fields ->> 'title') || ' ' || coalesce(part ->> 'text', (SELECT body FROM bodies WHERE bodies.key = record))), lower(?))
     AND ${sql} ORDER BY instant DESC, id LIMIT ?`,
    ...[text, ...values, limit],
  );
}

/** The indexed terms that a glob matches, within a range of lengths. */
export function termsLike(cache: Database, globs: readonly string[], shortest: number, longest: number): IndexedTerm[] {
  const sql = `SELECT json_group_array(json_object('term', term, 'passages', passages)) terms FROM terms
    WHERE length(term) BETWEEN ? AND ? AND (${globs.map(() => "term GLOB ?").join(" OR ")})`;
  return JSON.parse(cache.get<{ terms: string }>(sql, shortest, longest, ...globs)?.terms ?? "[]");
}
