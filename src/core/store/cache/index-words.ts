import type { Passage } from "../../text/passages.ts";
import type { IndexedFields } from "../../text/rank.ts";
import { CHAT_SIGN } from "../../text/terms.ts";
import type { Database } from "../sqlite.ts";
import { writeMeta } from "./cache.ts";
import { totalsOf } from "./word-queries.ts";

/** Adds and removes records' passages within one transaction, and keeps the counts that ranking needs. */
export function wordIndexer(cache: Database) {
  // An object interns its keys, so a term that was seen before is found without comparing any text.
  const counts: Record<string, { change: number; seenIn: number }> = Object.create(null);
  const totals = totalsOf(cache);
  let serial = 0;
  const count = (columns: readonly string[][], change: 1 | -1): void => {
    serial++;
    const own = columns.some(([first]) => first?.startsWith(CHAT_SIGN)) ? totals.chats : totals.records;
    own.passages += change;
    for (const terms of columns) {
      own.terms += change * terms.length;
      for (const term of terms) {
        const entry = counts[term];
        if (!entry) counts[term] = { change, seenIn: serial };
        else if (entry.seenIn !== serial) {
          entry.change += change;
          entry.seenIn = serial;
        }
      }
    }
  };
  return {
    add(record: number, passages: readonly Passage[]): void {
      for (const { part, title, tags, cues, body, digest = null } of passages) {
        const texts = [title.join(" "), tags.join(" "), cues.join(" "), body.join(" ")];
        const key = cache.run(
          "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
          record,
          part ? JSON.stringify(part) : null,
          ...texts,
          digest,
        );
        cache.run("INSERT INTO words (rowid, title, tags, cues, body) VALUES (?, ?, ?, ?, ?)", key, ...texts);
        count([title, tags, cues, body], 1);
      }
    },
    remove(record: number): void {
      type Row = IndexedFields & { key: number };
      for (const { key, title, tags, cues, body } of cache.all<Row>(
        "SELECT * FROM passages WHERE record = ?",
        record,
      )) {
        const texts = [title, tags, cues, body];
        cache.run(
          "INSERT INTO words (words, rowid, title, tags, cues, body) VALUES ('delete', ?, ?, ?, ?, ?)",
          key,
          ...texts,
        );
        count(
          texts.map((text) => (text ? text.split(" ") : [])),
          -1,
        );
      }
      cache.run("DELETE FROM passages WHERE record = ?", record);
    },
    finish(): void {
      if (!serial) return;
      const changes = Object.entries(counts).flatMap(([term, { change }]) =>
        change ? [`${JSON.stringify(term)}:${change}`] : [],
      );
      const json = `{${changes.join()}}`;
      cache.run(
        `INSERT INTO terms SELECT key, value FROM json_each(?) WHERE true ORDER BY key
         ON CONFLICT DO UPDATE SET passages = passages + excluded.passages`,
        json,
      );
      cache.run(
        "DELETE FROM terms WHERE term IN (SELECT key FROM json_each(?) WHERE value < 0) AND passages <= 0",
        json,
      );
      writeMeta(cache, "totals", totals);
    },
  };
}
