import { copyFileSync, existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type GenericSchema, is } from "valibot";
import { type Database, databaseBytes, faultOf, IN_MEMORY, openDatabase, removeDatabaseFile } from "./sqlite.ts";

export const STATE_FILE = "state.db";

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

export interface StateRows {
  entries: { topic: string; key: string; at: number; value: string }[];
  receipts: { session: string; at: number; value: string }[];
}

const allEntries = (state: State): StateRows["entries"] =>
  state.all("SELECT topic, key, at, value FROM entries ORDER BY rowid");

export function allRows(state: State): StateRows {
  return { entries: allEntries(state), receipts: state.all("SELECT session, at, value FROM receipts ORDER BY key") };
}

/** Adding the same rows again changes nothing. Of two entries with one key, the later stays. */
export function addRows(state: State, { entries, receipts }: StateRows): void {
  const addEntry = `INSERT INTO entries VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET at = excluded.at, value = excluded.value WHERE excluded.at > at`;
  for (const { topic, key, at, value } of entries) state.run(addEntry, topic, key, at, value);
  const addReceipt = `INSERT INTO receipts SELECT NULL, ?1, ?2, ?3
    WHERE NOT EXISTS (SELECT 1 FROM receipts WHERE key <= ?4 AND session = ?1 AND at = ?2 AND value = ?3)`;
  const lastKey = state.get<{ last: number | null }>("SELECT max(key) last FROM receipts")?.last ?? 0;
  for (const { session, at, value } of receipts) state.run(addReceipt, session, at, value, lastKey);
}

/** A state in memory, with the entries of the real one if those can be read at once. */
function scratchCopy(path: string): State {
  const scratch = connect(IN_MEMORY, 0);
  if (!existsSync(path)) return scratch;
  let real: State | undefined;
  try {
    real = openDatabase(path, 0);
    const entries = allEntries(real);
    scratch.transaction(() => addRows(scratch, { entries, receipts: [] }));
  } catch (error) {
    if (!faultOf(error, path)) throw error;
  } finally {
    real?.close();
  }
  return scratch;
}

interface WaitLimit {
  /** How long to wait for another process's lock. */
  waitMs: number;
  /** Whether that is the sum of all waits, as it is for a hook, rather than the limit of each. */
  isTotal?: boolean;
}

type StateWork<Result> = (state: State, isKept: boolean) => Result;

/**
 * Opens the state on first use, and runs each piece of work on it in one transaction. Where the state is locked or
 * cannot be written, the work gets a copy that keeps nothing, and is told so.
 */
export function stateKeeper(
  stateDir: string,
  onDamage: (keptAt: string) => void,
  { waitMs, isTotal }: WaitLimit = { waitMs: 2000 },
) {
  const path = join(stateDir, STATE_FILE);
  let state: State | undefined;
  let scratch: State | undefined;
  let waitedMs = 0;
  const close = (): void => {
    state?.close();
    scratch?.close();
    state = undefined;
    scratch = undefined;
  };

  function runOnRealState<Result>(work: StateWork<Result>): Result {
    const askedMs = performance.now();
    const leftMs = Math.max(0, Math.round(waitMs - waitedMs));
    const open = state ?? connect(path, leftMs);
    state = open;
    if (waitedMs > 1) open.exec(`PRAGMA busy_timeout = ${leftMs}`);
    const result = open.transaction(() => {
      if (isTotal) waitedMs += performance.now() - askedMs;
      return work(open, true);
    });
    if (damagedRows.has(open)) dropDamagedRows(open, onDamage);
    return result;
  }

  function use<Result>(work: StateWork<Result>): Result {
    // A second try follows a fault other than a lock, since a damaged file has been set aside by then.
    for (let tries = 0; tries < 2 && !scratch; tries++) {
      try {
        return runOnRealState(work);
      } catch (error) {
        const fault = faultOf(error, path);
        if (!fault) throw error;
        close();
        if (fault === "busy") break;
        if (fault === "corrupt" && setAside(path)) onDamage(`${path}.damaged`);
      }
    }
    scratch ??= scratchCopy(path);
    try {
      return work(scratch, false);
    } finally {
      // A hook does not wait for the lock a second time. A longer-running program tries again for its next piece of
      // work.
      if (!isTotal) close();
    }
  }
  return { use, close };
}

type Table = "entries" | "receipts";

export interface Row {
  id: number;
  value: string;
}

/** For each open state, the rows whose values could not be read. Readers skip them. */
const damagedRows = new WeakMap<State, (Row & { table: Table })[]>();

/** A row's value, or `undefined` if it is not JSON of its shape. */
export function readValue<Value>(state: State, table: Table, row: Row, shape: GenericSchema<Value>): Value | undefined {
  try {
    const value: unknown = JSON.parse(row.value);
    if (is(shape, value)) return value;
  } catch {
    // The row is recorded as damaged below.
  }
  damagedRows.set(state, [...(damagedRows.get(state) ?? []), { ...row, table }]);
  return undefined;
}

/**
 * Deletes only the damaged rows, since the rest is sound. It first copies the whole state, so that they can be
 * salvaged.
 */
function dropDamagedRows(state: State, onDamage: (keptAt: string) => void): void {
  const keptAt = `${state.path}.damaged`;
  try {
    writeFileSync(keptAt, databaseBytes(state.path), { mode: 0o600 });
    state.transaction(() => {
      for (const { table, id, value } of damagedRows.get(state) ?? [])
        state.run(`DELETE FROM ${table} WHERE rowid = ? AND value = ?`, id, value);
    });
    onDamage(keptAt);
  } catch {
    // The work has been done, and must not be done again. The next reader of these rows tries anew.
  }
  damagedRows.delete(state);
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
