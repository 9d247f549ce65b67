import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync, statSync, truncateSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { codeOf, MemoryError, messageOf } from "../records/memory-error.ts";
import { removeFile } from "./files/write-file.ts";
import { closeConnection, closeIdle, putAside, takeIdle } from "./idle-connections.ts";

export const IN_MEMORY = ":memory:";

export type SqlValue = string | number | Uint8Array | null;

interface Statement {
  run(...values: SqlValue[]): { lastInsertRowid: number | bigint };
  all(...values: SqlValue[]): unknown[];
}

interface Connection {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

export interface OpenConnection {
  connection: Connection;
  statements: Map<string, Statement>;
}

export interface Database {
  path: string;
  exec(sql: string): void;
  /** Returns the key of the row inserted last. */
  run(sql: string, ...values: SqlValue[]): number;
  all<Row>(sql: string, ...values: SqlValue[]): Row[];
  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined;
  /** Holds the write lock while `work` runs. `work` must not await. */
  transaction<Result>(work: () => Result): Result;
  close(): void;
}

type Driver = { Connection: new (path: string) => Connection; takesSpreadValues: boolean };
let driver: Driver | undefined;

function loadDriver(): Driver {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  // Node's own SQLite has FTS5 from 22.16 and 24.0.
  if (major >= 24 || (major === 22 && minor >= 16)) {
    const { emitWarning } = process;
    process.emitWarning = () => {};
    try {
      const builtIn = process.getBuiltinModule("node:sqlite") as { DatabaseSync: Driver["Connection"] } | undefined;
      if (builtIn) return { Connection: builtIn.DatabaseSync, takesSpreadValues: true };
    } finally {
      process.emitWarning = emitWarning;
    }
  }
  try {
    return { Connection: createRequire(import.meta.url)("libsql"), takesSpreadValues: false };
  } catch (cause) {
    const message = `This Node has no SQLite of its own, and libsql did not load (${messageOf(cause).split("\n")[0]}).`;
    const hint = "Use Node 24, or install memslip again with its optional dependencies.";
    throw new MemoryError("no-sqlite", message, { hint, cause });
  }
}

/** A server loads the driver at its start, since an upgrade may take the driver's files away. */
export function loadSqlite(): void {
  try {
    driver ??= loadDriver();
  } catch {
    // The first use reports it.
  }
}

const readers = new Map<string, number>();

/** The file is left open, because closing any handle of it ends the locks that this process's other threads hold. */
export function databaseBytes(path: string): Buffer {
  const { ino, size } = statSync(path);
  const known = readers.get(path);
  const isCurrent = known !== undefined && fstatSync(known).ino === ino;
  if (known !== undefined && !isCurrent) closeSync(known);
  if (!isCurrent) readers.delete(path);
  const descriptor = readers.get(path) ?? openSync(path, "r");
  readers.set(path, descriptor);
  const bytes = Buffer.allocUnsafe(size);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, size, 0));
}

export type Fault = "busy" | "corrupt" | "unusable";

const CORRUPT =
  /SQLITE_(?:CORRUPT|NOTADB)|malformed|not a database|no such table|fts5: (?:corrupt|missing)|invalid fts5|vtable constructor|unsupported file format/;
const UNUSABLE =
  /SQLITE_(?:READONLY|IOERR|FULL|CANTOPEN|PERM)|readonly database|disk I\/O|disk is full|unable to open/i;

/** The two drivers have different codes, and tell some faults only by their words. */
function faultIn(error: Error): Fault | undefined {
  const text = `${codeOf(error)} ${error.message}`;
  if (/SQLITE_BUSY|database is locked/.test(text)) return "busy";
  if (CORRUPT.test(text)) return "corrupt";
  return UNUSABLE.test(text) || "syscall" in error ? "unusable" : undefined;
}

/** Only errors that a driver threw are listed, so no other error can pass for one by its wording. */
const driverFaults = new WeakMap<Error, { path: string; fault: Fault | undefined }>();

/** What is wrong with the database at `path`, if that is what an error is about. */
export function faultOf(error: unknown, path: string): Fault | undefined {
  const known = error instanceof Error ? driverFaults.get(error) : undefined;
  return known?.path === path ? known.fault : undefined;
}

/** Windows deletes no file that any process has open. It is emptied instead, which SQLite takes for a new database. */
export function removeDatabaseFile(path: string): void {
  closeIdle(path);
  try {
    removeFile(path, false);
  } catch (error) {
    if (process.platform !== "win32") throw error;
    truncateSync(path);
  }
}

function wellFormed(value: SqlValue): SqlValue {
  return typeof value === "string" ? value.toWellFormed() : value;
}

/** Opens a database, making its folder if need be. `busyMs` is how long to wait for another process's lock. */
export function openDatabase(path: string, busyMs: number): Database {
  driver ??= loadDriver();
  const { Connection, takesSpreadValues } = driver;
  const guarded = <Result>(work: () => Result): Result => {
    try {
      return work();
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      driverFaults.set(error, { path, fault: faultIn(error) });
      throw error;
    }
  };
  const open =
    takeIdle(path) ??
    guarded(() => {
      if (path !== IN_MEMORY && !existsSync(path)) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      return { connection: new Connection(path), statements: new Map<string, Statement>() };
    });
  const { connection, statements } = open;
  const exec = (sql: string): void => guarded(() => connection.exec(sql));
  exec(`PRAGMA busy_timeout = ${busyMs}`);
  const prepare = (sql: string): Statement => {
    const statement = statements.get(sql) ?? connection.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  // libsql takes a lone null for a set of named values, and aborts on half a surrogate pair.
  const bind = (values: SqlValue[]): SqlValue[] => (takesSpreadValues ? values : [values.map(wellFormed) as never]);
  const all = <Row>(sql: string, ...values: SqlValue[]): Row[] =>
    guarded(() => prepare(sql).all(...bind(values)) as Row[]);
  return {
    path,
    exec,
    run: (sql, ...values) => guarded(() => Number(prepare(sql).run(...bind(values)).lastInsertRowid)),
    all,
    get: <Row>(sql: string, ...values: SqlValue[]) => all<Row>(sql, ...values)[0],
    transaction(work) {
      exec("BEGIN IMMEDIATE");
      try {
        const result = work();
        exec("COMMIT");
        return result;
      } catch (error) {
        try {
          exec("ROLLBACK");
        } catch {
          // SQLite has rolled back by itself, as it does on a full disk.
        }
        throw error;
      }
    },
    close: () => (path === IN_MEMORY ? closeConnection(open) : putAside(path, open)),
  };
}
