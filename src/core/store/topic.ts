// Reading and writing one topic of the state. topics.ts declares them all.
import type { GenericSchema } from "valibot";
import { DAY_MS, SKEW_MS } from "../records/times.ts";
import { type Row, readValue, type State } from "./state.ts";

export interface TopicEntry<Value> {
  key: string;
  atMs: number;
  value: Value;
}

interface Retention {
  /** The settings that limit an entry's age. With none, it never expires. */
  keptFor: readonly ("receiptDays" | "chatDays")[];
  /** What becomes of an entry that quotes a purged record. `keep` is for topics that hold nobody's words. */
  onPurge: "blank" | "delete" | "keep";
}

/** A named collection of JSON values in the state. */
export interface Topic<Value> extends Retention {
  name: string;
  get(state: State, key: string): Value | undefined;
  /** Oldest first. */
  list(state: State, keyPrefix?: string): TopicEntry<Value>[];
  /** Newest first, except that entries dated in the future come last. */
  latest(state: State, count: number, nowMs: number): TopicEntry<Value>[];
  set(state: State, key: string, value: Value, atMs: number): void;
  /** Changes a value, and keeps its time and place. */
  update(state: State, key: string, value: Value): void;
  /** Keeps an entry from being pruned. Returns whether there is one. */
  renew(state: State, key: string, atMs: number): boolean;
  delete(state: State, key: string): void;
}

export function topic<Value>(name: string, shape: GenericSchema<Value>, retention: Retention): Topic<Value> {
  const entries = (state: State, sql: string, ...values: (string | number)[]): TopicEntry<Value>[] =>
    state.all<Row & { key: string; at: number }>(sql, ...values).flatMap((row) => {
      const value = readValue(state, "entries", row, shape);
      return value === undefined ? [] : [{ key: row.key, atMs: row.at, value }];
    });
  return {
    name,
    ...retention,
    get: (state, key) =>
      entries(state, "SELECT rowid id, key, at, value FROM entries WHERE topic = ? AND key = ?", name, key)[0]?.value,
    list(state, keyPrefix = "") {
      const sql =
        "SELECT rowid id, key, at, value FROM entries WHERE topic = ? AND key >= ? AND key < ? ORDER BY at, rowid";
      return entries(state, sql, name, keyPrefix, `${keyPrefix}\u{10ffff}`);
    },
    latest: (state, count, nowMs) =>
      entries(
        state,
        "SELECT rowid id, key, at, value FROM entries WHERE topic = ? ORDER BY at > ?, at DESC, rowid DESC LIMIT ?",
        name,
        nowMs + SKEW_MS,
        count,
      ),
    set: (state, key, value, atMs) =>
      void state.run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", name, key, atMs, JSON.stringify(value)),
    update: (state, key, value) =>
      void state.run("UPDATE entries SET value = ? WHERE topic = ? AND key = ?", JSON.stringify(value), name, key),
    renew(state, key, atMs) {
      const at = state.get<{ at: number }>("SELECT at FROM entries WHERE topic = ? AND key = ?", name, key)?.at;
      // An update rewrites the whole value, so once a day is enough.
      if (at !== undefined && atMs - at > DAY_MS)
        state.run("UPDATE entries SET at = ? WHERE topic = ? AND key = ?", atMs, name, key);
      return at !== undefined;
    },
    delete: (state, key) => void state.run("DELETE FROM entries WHERE topic = ? AND key = ?", name, key),
  };
}
