// Stores embedding vectors by model and by the digest of a passage's text, so that they survive a rename or an edit to
// another passage.

import { type Part, textToEmbed } from "../../text/passages.ts";
import type { Database } from "../sqlite.ts";
import { parseCached } from "./cache.ts";
import { conditionOf, type Filter } from "./queries.ts";
import type { PassageRow } from "./word-queries.ts";

/**
 * Starts the digest of a text that is in no passage, and whose vector is never dropped. It sorts after all other
 * digests.
 */
export const FIXED_SIGN = "~";
const PASSAGES_BEFORE = 12;

export function countEmbeddable(cache: Database): number {
  const sql = "SELECT count(DISTINCT digest) count FROM passages WHERE digest IS NOT NULL";
  return cache.get<{ count: number }>(sql)?.count ?? 0;
}

/** The digests that have no vector: the `fixed` ones, then passages in the order of indexing. */
export function digestsDue(cache: Database, model: string, fixed: readonly string[]): string[] {
  const sql = `SELECT json_group_array(wanted) digests FROM (SELECT wanted FROM
    (SELECT value wanted, 0 place FROM json_each(?2)
     UNION ALL SELECT digest, min(key) FROM passages WHERE digest IS NOT NULL GROUP BY digest)
    WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE digest = wanted AND model = ?1) ORDER BY place)`;
  return parseCached(cache.get<{ digests: string }>(sql, model, JSON.stringify(fixed))?.digests ?? "[]");
}

/** A passage's text, with some of what stands before it in its document. */
export function passageText(
  cache: Database,
  digest: string,
): { path: string; text: string; before: string } | undefined {
  const row = cache.get<{ path: string; title: string; body: string; part: string | null; earlier: string | null }>(
    `SELECT fields ->> 'path' path, fields ->> 'title' title, part,
       iif(part IS NULL, (SELECT body FROM bodies WHERE bodies.key = record), '') body,
       (SELECT group_concat(text, ' ') FROM (SELECT part ->> 'text' text FROM passages
        WHERE record = own.record AND key BETWEEN own.key - ${PASSAGES_BEFORE} AND own.key - 1 ORDER BY key)) earlier
     FROM passages own CROSS JOIN records ON records.key = record WHERE own.digest = ? LIMIT 1`,
    digest,
  );
  const part: Part | undefined = row?.part ? parseCached(row.part) : undefined;
  return row && { path: row.path, text: textToEmbed(row, part), before: row.earlier ?? "" };
}

/**
 * Stores vectors. `undefined` records that the model refused the text. A text that was removed while its vector was
 * being made gets no row.
 */
export function keepVectors(cache: Database, model: string, vectors: ReadonlyMap<string, Int8Array | undefined>): void {
  const sql = `INSERT OR REPLACE INTO vectors SELECT ?1, ?2, ?3
    WHERE ?1 >= '${FIXED_SIGN}' OR EXISTS (SELECT 1 FROM passages WHERE digest = ?1)`;
  cache.transaction(() => {
    for (const [digest, vector] of vectors) cache.run(sql, digest, model, vector ? new Uint8Array(vector) : null);
  });
}

/** libsql gives a buffer, and Node's SQLite a view of one. */
function asVector(stored: ArrayBuffer | Uint8Array): Int8Array {
  return ArrayBuffer.isView(stored)
    ? new Int8Array(stored.buffer, stored.byteOffset, stored.length)
    : new Int8Array(stored);
}

export function vectorOf(cache: Database, model: string, digest: string): Int8Array | undefined {
  const sql = "SELECT vector FROM vectors WHERE digest = ? AND model = ? AND vector IS NOT NULL";
  const row = cache.get<{ vector: ArrayBuffer | Uint8Array }>(sql, digest, model);
  return row && asVector(row.vector);
}

export function dropVectorsOf(cache: Database, model: string): void {
  cache.run("DELETE FROM vectors WHERE model = ?", model);
}

export function dropUnusedVectors(cache: Database): void {
  cache.run(
    `DELETE FROM vectors WHERE digest < '${FIXED_SIGN}' AND NOT EXISTS (SELECT 1 FROM passages WHERE digest = vectors.digest)`,
  );
}

/** Reads the vectors a page at a time, so that they are never all in memory. */
export function* allVectors(cache: Database, model: string): Generator<{ digest: string; vector: Int8Array }> {
  type Row = { key: number; digest: string; vector: ArrayBuffer | Uint8Array };
  const sql =
    "SELECT rowid key, digest, vector FROM vectors WHERE rowid > ? AND model = ? AND vector IS NOT NULL ORDER BY rowid LIMIT 1000";
  for (let rows = cache.all<Row>(sql, 0, model); rows.length; rows = cache.all(sql, rows.at(-1)?.key ?? null, model)) {
    for (const { digest, vector } of rows) yield { digest, vector: asVector(vector) };
  }
}

/** The passages that have some digests, in their order. Ties go to the newer. */
export function passagesWith(
  cache: Database,
  digests: readonly string[],
  limit: number,
  filter: Filter = {},
): (PassageRow & { digest: string })[] {
  const { sql, values } = conditionOf(filter);
  return cache.all(
    `SELECT record, id, instant, part, title, tags, cues, body, wanted digest
     FROM (SELECT key place, value wanted FROM json_each(?)) CROSS JOIN passages ON passages.digest = wanted
     CROSS JOIN records ON records.key = record WHERE ${sql} ORDER BY place, instant DESC, id, passages.key LIMIT ?`,
    JSON.stringify(digests),
    ...values,
    limit,
  );
}
