import { mkdtempSync, readdirSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Places } from "../places.ts";
import { type Database, databaseBytes, IN_MEMORY, openDatabase, removeDatabaseFile } from "../sqlite.ts";
import { UNSETTLED } from "./stamps.ts";

/** Raise this whenever the tables, or what parsing puts in them, change. */
const VERSION = 16;

// The column `bindings.standing` is 1 for a rule or a decision, and 0 for a log.
const TABLES = `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
  CREATE TABLE folders (key INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp INTEGER);
  CREATE TABLE files (key INTEGER PRIMARY KEY, folder INTEGER, name TEXT, stamp INTEGER, digest TEXT, problems TEXT);
  CREATE UNIQUE INDEX files_by_name ON files (folder, name);
  CREATE INDEX files_with_stamps ON files (folder, name, stamp);
  CREATE INDEX files_with_problems ON files (key) WHERE problems IS NOT NULL;
  CREATE TABLE records (
    key INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER, id TEXT, kind TEXT, scope TEXT, status TEXT, live INTEGER,
    instant INTEGER, month TEXT, expiry INTEGER, precedence INTEGER, bound INTEGER, digest TEXT, sameness TEXT, lineage TEXT,
    directory_line TEXT, fields TEXT, future_instant INTEGER);
  CREATE TABLE bodies (key INTEGER PRIMARY KEY, body TEXT);
  CREATE INDEX records_by_file ON records (file);
  CREATE INDEX records_by_id ON records (id);
  CREATE INDEX records_by_time ON records (kind, live, instant, id, expiry, bound, precedence, scope, month, digest);
  CREATE INDEX records_by_title ON records (sameness);
  CREATE INDEX records_with_lineage ON records (key) WHERE lineage IS NOT NULL;
  CREATE INDEX records_of_the_future ON records (future_instant) WHERE future_instant IS NOT NULL;
  CREATE TABLE links (record INTEGER, relation TEXT, target TEXT, PRIMARY KEY (record, relation, target)) WITHOUT ROWID;
  CREATE INDEX links_by_target ON links (relation, target);
  CREATE TABLE bindings (base TEXT, standing INTEGER, instant INTEGER, record INTEGER, pattern TEXT);
  CREATE INDEX bindings_by_base ON bindings (base, standing, instant);
  CREATE INDEX bindings_by_record ON bindings (record);
  CREATE TABLE passages (key INTEGER PRIMARY KEY, record INTEGER, part TEXT, title TEXT, tags TEXT, cues TEXT, body TEXT, digest TEXT);
  CREATE INDEX passages_by_record ON passages (record);
  CREATE INDEX passages_by_digest ON passages (digest) WHERE digest IS NOT NULL;
  CREATE TABLE vectors (digest TEXT, model TEXT, vector BLOB, PRIMARY KEY (digest, model));
  CREATE VIRTUAL TABLE words USING fts5 (title, tags, cues, body, content = passages, content_rowid = key, tokenize = ascii);
  CREATE TABLE terms (term TEXT PRIMARY KEY, passages INTEGER) WITHOUT ROWID;
  CREATE TABLE commits (
    key INTEGER PRIMARY KEY, hash TEXT UNIQUE, instant INTEGER, date TEXT, author TEXT, message TEXT, title TEXT, body TEXT);
  CREATE VIRTUAL TABLE commit_words USING fts5 (title, body, content = commits, content_rowid = key, tokenize = ascii);
  CREATE VIRTUAL TABLE commit_terms USING fts5vocab (commit_words, row);
  CREATE TABLE lessons (hash TEXT PRIMARY KEY, instant INTEGER, date TEXT, undoes TEXT, change TEXT, text TEXT, subjects TEXT, files TEXT);
  CREATE INDEX lessons_by_change ON lessons (change);
  INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);`;

/** The cache opened, but must be made again: what it holds is damaged, or is for another version or timezone. */
export class CacheFault extends Error {
  readonly fault: "corrupt" | "outdated";

  constructor(fault: CacheFault["fault"], options?: ErrorOptions) {
    super(`The cache is ${fault}.`, options);
    this.fault = fault;
  }
}

/** Parses JSON that came out of the cache. SQLite does not notice damage inside a text, so this is where it shows. */
export function parseCached<Value>(json: string): Value {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new CacheFault("corrupt", { cause });
  }
}

export function readMeta<Value>(cache: Database, key: string): Value | undefined {
  const row = cache.get<{ value: string }>("SELECT value FROM meta WHERE key = ?", key);
  return row && parseCached<Value>(row.value);
}

export function writeMeta(cache: Database, key: string, value: unknown): void {
  cache.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, JSON.stringify(value));
}

/** Each version has a file of its own, so a global and a project install do not keep rebuilding each other's. */
export function cachePath(stateDir: string, worktree: string): string {
  return join(stateDir, "cache", `${worktree}-v${VERSION}.db`);
}

/** An index of the files. It can always be made again from them, so it is never synced to disk. */
export function openCache(path: string, busyMs: number): Database {
  const cache = openDatabase(path, busyMs);
  try {
    // Not WAL: in a sandbox that makes its folder read-only, it could then not even be read.
    cache.exec("PRAGMA synchronous = OFF; PRAGMA cache_size = -32000; PRAGMA secure_delete = FAST");
    const version = (): number | undefined => cache.get<{ user_version: number }>("PRAGMA user_version")?.user_version;
    if (version() !== VERSION) {
      cache.transaction(() => {
        if (version() === VERSION) return;
        if (cache.get("SELECT 1 FROM sqlite_master")) throw new CacheFault("outdated");
        cache.exec(`${TABLES} PRAGMA user_version = ${VERSION}`);
      });
    }
    return cache;
  } catch (error) {
    cache.close();
    throw error;
  }
}

export function deleteCache(path: string): void {
  try {
    for (const suffix of ["", "-journal", "-wal", "-shm"]) removeDatabaseFile(path + suffix);
  } catch {
    // It will fail to open again, and a scratch cache takes its place.
  }
}

/** Opens a temporary copy of the cache, or else an empty one in memory, for use when the real one cannot be written. */
export function openScratchCache(path: string): Database {
  let folder: string | undefined;
  const discard = (): void => {
    if (!folder) return;
    deleteCache(join(folder, "cache.db"));
    if (!readdirSync(folder).length) rmdirSync(folder);
  };
  try {
    folder = mkdtempSync(join(process.getBuiltinModule("node:os").tmpdir(), "memslip-"));
    writeFileSync(join(folder, "cache.db"), databaseBytes(path));
    const copy = openCache(join(folder, "cache.db"), 0);
    const close = (): void => {
      copy.close();
      discard();
    };
    return { ...copy, close };
  } catch {
    discard();
    return openCache(IN_MEMORY, 0);
  }
}

/** Marks the cache as outdated if the timezone has changed, since it holds instants that depend on the timezone. */
export function matchTimezone(cache: Database, timezone: string): void {
  const cached = readMeta<string>(cache, "timezone");
  if (cached === undefined) writeMeta(cache, "timezone", timezone);
  else if (cached !== timezone) throw new CacheFault("outdated");
}

/**
 * Makes the next sync look again if the links have changed. They decide which files count, and whether an included one
 * is read as rules.
 */
export function noteLinkChanges(cache: Database, { links, included }: Places): void {
  const now = [...links, ...Object.entries(included).flat()].join("\n");
  if ((readMeta<string>(cache, "links") ?? "") === now) return;
  cache.run("UPDATE folders SET stamp = ?", UNSETTLED);
  const imported = "SELECT file FROM records WHERE kind IN ('rule', 'knowledge') AND fields ->> 'source' IS NOT NULL";
  cache.run(`UPDATE files SET stamp = ? WHERE key IN (${imported})`, UNSETTLED);
  writeMeta(cache, "links", now);
}
