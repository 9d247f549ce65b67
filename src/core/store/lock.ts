import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  openSync,
  statSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { MemoryError } from "../records/memory-error.ts";
import { inOneBatch, leftoversIn, removeFile, removeTree, writeFailure } from "./files/write-file.ts";
import { type Database, faultOf, openDatabase } from "./sqlite.ts";

/** How long a writer waits for any one holder. */
export const WRITER_WAIT_MS = 60_000;

const queues = new Map<string, Promise<unknown>>();

/** An open SQLite transaction is a lock that the system releases when its process dies. */
function tryLock(path: string): Database | undefined {
  const database = openDatabase(path, 0);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return database;
  } catch (error) {
    database.close();
    if (faultOf(error, path) === "corrupt") truncateSync(path);
    else if (faultOf(error, path) !== "busy") throw error;
    return undefined;
  }
}

/** Each holder touches the file, so that those who wait can tell a long queue from a stuck process. */
function touch(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // Only a file's owner may set its times.
  }
}

async function acquire(path: string, waitMs: number, waitsInQueue: boolean): Promise<Database> {
  let deadline = Date.now() + waitMs;
  try {
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) removeFile(path);
    // On a read-only file SQLite's lock succeeds and locks nothing, so prove that it can be written. A file that is
    // there is not opened for that, since closing it would end the lock of another thread.
    if (existsSync(path)) accessSync(path, constants.W_OK);
    else closeSync(openSync(path, "a"));
    for (let tries = 1; ; tries++) {
      const lock = tryLock(path);
      if (lock) return lock;
      if (waitsInQueue) deadline = Math.max(deadline, Math.min(statSync(path).mtimeMs, Date.now()) + waitMs);
      if (Date.now() > deadline) break;
      await new Promise((resolve) => setTimeout(resolve, 2 + Math.random() * Math.min(tries * 4, 60)));
    }
  } catch (error) {
    throw error instanceof MemoryError ? error : writeFailure(`${MEMORY_FOLDER}/`, error);
  }
  throw new MemoryError("locked", `Another memslip process has been writing for ${waitMs / 1000} seconds.`, {
    hint: "Try again. The lock ends with that process, so end it if it is stuck.",
  });
}

/** Runs `work` while no other process, and no other call in this one, writes the project's memory. */
export function withLock<Result>(root: string, waitMs: number, work: () => Promise<Result>): Promise<Result> {
  const path = join(root, MEMORY_FOLDER, ".lock");
  const result = (queues.get(path) ?? Promise.resolve()).then(async () => {
    const lock = await acquire(path, waitMs, waitMs >= WRITER_WAIT_MS);
    try {
      touch(path);
      // Whoever wrote these files held the lock. That process has ended, or this one could not have got the lock.
      for (const leftover of leftoversIn(join(root, MEMORY_FOLDER))) removeTree(leftover);
      return await inOneBatch(work);
    } finally {
      lock.exec("ROLLBACK");
      lock.close();
    }
  });
  queues.set(
    path,
    result.catch(() => undefined),
  );
  return result;
}
