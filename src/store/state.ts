import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../records/times.ts";
import { type Database, faultOf, IN_MEMORY, openDatabase, removeDatabaseFile } from "./sqlite.ts";

/** Each entry brings the tables from its index to the next version. Only ever add to the end. */
const MIGRATIONS = [
  `CREATE TABLE entries (topic TEXT, key TEXT, at INTEGER, value TEXT, PRIMARY KEY (topic, key));
   CREATE TABLE receipts (key INTEGER PRIMARY KEY, session TEXT, at INTEGER, value TEXT);
   CREATE INDEX receipts_by_session ON receipts (session);`,
];

/** What this clone remembers about its sessions. Unlike the cache, it cannot be made again. */
export type State = Database;

function connect(path: string, busyMs: number): State {
  const state = openDatabase(path, busyMs);
  try {
    state.exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
    const pending = (): string[] =>
      MIGRATIONS.slice(state.get<{ user_version: number }>("PRAGMA user_version")?.user_version);
    if (pending().length)
      state.transaction(() => state.exec(`${pending().join("")} PRAGMA user_version = ${MIGRATIONS.length}`));
    return state;
  } catch (error) {
    state.close();
    throw error;
  }
}

/** Opens the state on first use, and runs each piece of work on it in one transaction. */
export function stateKeeper(stateDir: string, onDamage: (keptAt: string) => void, busyMs = 2000) {
  const path = join(stateDir, "state.db");
  let state: State | undefined;
  const close = (): void => {
    state?.close();
    state = undefined;
  };
  /** Where the real state cannot be written, `work` gets an empty one that keeps nothing, and is told so. */
  function use<Result>(work: (state: State, isKept: boolean) => Result, attempt = 0): Result {
    if (attempt > 1) {
      const scratch = connect(IN_MEMORY, 0);
      try {
        return work(scratch, false);
      } finally {
        scratch.close();
      }
    }
    try {
      const open = state ?? connect(path, busyMs);
      state = open;
      return open.transaction(() => work(open, true));
    } catch (error) {
      const fault = faultOf(error, path);
      if (!fault) throw error;
      close();
      if (fault === "corrupt" && setAside(path)) onDamage(`${path}.damaged`);
      return use(work, fault === "busy" ? 2 : attempt + 1);
    }
  }
  return { use: <Result>(work: (state: State, isKept: boolean) => Result): Result => use(work), close };
}

/** Moves a damaged state out of the way, where it can still be salvaged. */
function setAside(path: string): boolean {
  try {
    try {
      renameSync(path, `${path}.damaged`);
    } catch {
      // Windows moves no file that is open.
      copyFileSync(path, `${path}.damaged`);
      removeDatabaseFile(path);
    }
    removeDatabaseFile(`${path}-journal`);
    return true;
  } catch {
    return false;
  }
}

export interface Entry<Value> {
  key: string;
  atMs: number;
  value: Value;
}

/** A named collection of JSON values in the state. */
export interface Topic<Value> {
  get(state: State, key: string): Value | undefined;
  /** Oldest first. */
  list(state: State, keyPrefix?: string): Entry<Value>[];
  /** Newest first. */
  latest(state: State, count: number): Entry<Value>[];
  set(state: State, key: string, value: Value, atMs: number): void;
  /** Changes a value, and keeps its time and place. */
  update(state: State, key: string, value: Value): void;
  /** Keeps an entry from being pruned. Returns whether there is one. */
  renew(state: State, key: string, atMs: number): boolean;
  delete(state: State, key: string): void;
}

export function topic<Value>(name: string): Topic<Value> {
  const entries = (state: State, sql: string, ...values: (string | number)[]): Entry<Value>[] =>
    state
      .all<{ key: string; at: number; value: string }>(sql, ...values)
      .map(({ key, at, value }) => ({ key, atMs: at, value: JSON.parse(value) }));
  return {
    get(state, key) {
      const row = state.get<{ value: string }>("SELECT value FROM entries WHERE topic = ? AND key = ?", name, key);
      return row && JSON.parse(row.value);
    },
    list(state, keyPrefix = "") {
      const sql = "SELECT key, at, value FROM entries WHERE topic = ? AND key >= ? AND key < ? ORDER BY at, rowid";
      return entries(state, sql, name, keyPrefix, `${keyPrefix}\u{10ffff}`);
    },
    latest: (state, count) =>
      entries(
        state,
        "SELECT key, at, value FROM entries WHERE topic = ? ORDER BY at DESC, rowid DESC LIMIT ?",
        name,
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

export function addReceipt(state: State, session: string, atMs: number, receipt: unknown): void {
  state.run("INSERT INTO receipts VALUES (NULL, ?, ?, ?)", session, atMs, JSON.stringify(receipt));
}

/** Oldest first. */
export function receiptsOf<Receipt>(state: State, session: string): (Receipt & { atMs: number })[] {
  return state
    .all<{ at: number; value: string }>("SELECT at, value FROM receipts WHERE session = ? ORDER BY key", session)
    .map(({ at, value }) => ({ ...JSON.parse(value), atMs: at }));
}

/** Drops the receipts, and the entries of the named topics, that are older than an instant. */
export function pruneState(state: State, topics: readonly string[], beforeMs: number): void {
  state.run(
    "DELETE FROM entries WHERE topic IN (SELECT value FROM json_each(?)) AND at < ?",
    JSON.stringify(topics),
    beforeMs,
  );
  // Keys rise with time, so this stops at the first receipt that is young enough.
  const firstKept = "coalesce((SELECT key FROM receipts WHERE at >= ? ORDER BY key LIMIT 1), 1e18)";
  state.run(`DELETE FROM receipts WHERE key < ${firstKept}`, beforeMs);
}

/** Blanks some texts wherever the state has them, and drops the receipts and entries that are about a record. */
export function purgeState(state: State, id: string, texts: readonly string[]): void {
  state.run("DELETE FROM receipts WHERE instr(value, ?)", id);
  state.run(
    "DELETE FROM entries WHERE instr(key, ?1) OR (topic IN ('windows', 'notices', 'drafts') AND instr(value, ?1))",
    id,
  );
  for (const text of texts.map((each) => JSON.stringify(each).slice(1, -1))) {
    state.run(
      "DELETE FROM entries WHERE instr(key, ?1) OR (topic IN ('instructions', 'drafts') AND instr(value, ?1))",
      text,
    );
    // Only where the JSON stays whole: the text could also be a name in it.
    const blanked = "replace(value, ?1, '[purged]')";
    state.run(
      `UPDATE entries SET value = ${blanked} WHERE topic != 'wiring' AND instr(value, ?1) AND json_valid(${blanked})`,
      text,
    );
  }
}
