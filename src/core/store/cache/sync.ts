import { KIND_FOLDERS, mayBeStatements } from "../../records/layout.ts";
import type { Zone } from "../../records/times.ts";
import { textIfPlain } from "../files/read-file.ts";
import { folderOf, type Places, pathIn, placeOf, scopeOf } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { readMeta } from "./cache.ts";
import type { FileUpdate } from "./index-files.ts";
import { unsettleOutdated } from "./read-with.ts";
import { type ChangedFile, cachedTotal, changedFiles, type FolderChange, folderKey, scan } from "./scan.ts";
import { UNSETTLED } from "./stamps.ts";
import { compareCopies } from "./tracked-tasks.ts";

// A batch is one transaction: large enough to be cheap, short enough that other processes get a turn.
const BATCH_FILES = 2000;
const BATCH_BYTES = 8_000_000;
const HURRIED_BATCH_FILES = 250;
/** How long past its deadline a sync may go on looking for files that retire a record. */
const OVERTIME_MS = 400;

/** A deadline cannot stop the indexing of one file, so a hook skips larger files and has them indexed in the background. */
const HURRIED_FILE_BYTES = { tasks: 100_000, other: 2_000_000 };
const MAX_FREE_PAGES = 4000;

/** It holds the parsers, so it is loaded only when a file has changed. */
type Indexer = typeof import("./index-files.ts");

export interface SyncOptions {
  /**
   * How much to check. "files" checks every file. "folders" checks each folder's stamp, the rules, and the paths in
   * `files`. "none" trusts a recent sync.
   */
  depth: "files" | "folders" | "none";
  files?: readonly string[] | undefined;
  /** Paths that the caller is about to ask about. The rules of a project below that holds one are read too. */
  touched?: readonly string[] | undefined;
  /** Takes another author's unreviewed rules and decisions as they are written, in place of the mainline's. */
  isAsWritten?: boolean | undefined;
  /** When to give up, on the clock of `Date.now`. */
  deadlineMs?: number | undefined;
  /** Told the path of each file that is too large to index before a deadline. Its rows are out of date. */
  onDeferred?: (path: string) => void;
  /** Told when a sync that had files to read is complete. */
  onIndexed?: () => void;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** A folder counts as read only while its rows add up to what was seen: another process may have written between. */
function closeFolder(cache: Database, { path, stamp, total }: FolderChange): void {
  const key = folderKey(cache, path);
  const cached = cachedTotal(cache, key);
  if (stamp === undefined && !cached.count) cache.run("DELETE FROM folders WHERE key = ?", key);
  else
    cache.run(
      "UPDATE folders SET stamp = ? WHERE key = ?",
      cached.total === total ? (stamp ?? UNSETTLED) : UNSETTLED,
      key,
    );
}

/**
 * How far a sync got. `incomplete`: the deadline came, but no file that is left retires a rule, decision or fact.
 * `unsure`: even that is not known, so none of those may be sent.
 */
export type SyncResult = "complete" | "incomplete" | "unsure";

/** Whether a folder's files can be rules, decisions or facts. */
function mayHoldStatements(places: Places, folder: string): boolean {
  const { inner, isLinked } = scopeOf(places, folder);
  return isLinked || mayBeStatements(inner);
}

/** Whether a changed file could end a record. Looking for the key's name takes a fraction of the time that indexing does. */
function mayRetire(places: Places, folder: string, { name, isKnown, refusal }: ChangedFile): boolean {
  if (isKnown || refusal || scopeOf(places, folder).isLinked) return true;
  return /supersede/i.test(textIfPlain(placeOf(places, pathIn(folder, name))) ?? "");
}

function tooLargeToHurry(places: Places, { path, changed }: FolderChange, indexer: Indexer | undefined): ChangedFile[] {
  return changed.filter(({ name, size, refusal }) => {
    if (refusal || size <= HURRIED_FILE_BYTES.tasks) return false;
    return size > HURRIED_FILE_BYTES.other || indexer?.holdsTasks(places, pathIn(path, name));
  });
}

/** Gives back the room that large files took in the cache. */
function shrinkIfSparse(cache: Database): void {
  const free = cache.get<{ freelist_count: number }>("PRAGMA freelist_count")?.freelist_count ?? 0;
  if (free > MAX_FREE_PAGES) cache.exec("VACUUM");
}

/** Brings the cache in line with the files. It returns `undefined` if it trusted an earlier sync. */
export async function sync(
  cache: Database,
  places: Places,
  zone: Zone,
  options: SyncOptions,
): Promise<SyncResult | undefined> {
  const { depth, files = [], deadlineMs = Number.POSITIVE_INFINITY, onProgress } = options;
  // A cache that was just rebuilt has had no sync to trust.
  if (depth === "none" && cache.get("SELECT 1 FROM folders LIMIT 1")) return undefined;
  unsettleOutdated(cache);
  const edited = changedFiles(cache, places, files).map(folderOf);
  // Linked rules are few. They stand alone, as AGENTS.md does, or in a folder that is named for them.
  const isLinkedRules = (folder: string): boolean =>
    scopeOf(places, folder).isLinked &&
    (/rules|instructions/.test(folder) || places.links.some((link) => folderOf(link) === folder));
  const isSuspect = (folder: string): boolean =>
    depth === "files" ||
    edited.includes(folder) ||
    isLinkedRules(folder) ||
    `${scopeOf(places, folder).inner}/`.startsWith(`${KIND_FOLDERS.rule}/`);
  let result = "complete" as SyncResult;
  const isSkipped = (folder: string): boolean => result !== "complete" && !mayHoldStatements(places, folder);

  // Only a progress bar needs the total beforehand.
  const scanning = scan(cache, places, isSuspect, isSkipped);
  const changes = onProgress ? [...scanning] : scanning;
  const total = Array.isArray(changes) ? changes.reduce((sum, { changed }) => sum + changed.length, 0) : 0;
  const batchFiles = options.deadlineMs ? HURRIED_BATCH_FILES : BATCH_FILES;
  let indexer: Indexer | undefined;
  let batch = { updates: [] as FileUpdate[], folders: [] as FolderChange[], bytes: 0 };
  let done = 0;
  const commit = (isLast: boolean): void => {
    const { updates, folders } = batch;
    batch = { updates: [], folders: [], bytes: 0 };
    cache.transaction(() => {
      indexer?.applyUpdates(cache, updates);
      for (const folder of folders) closeFolder(cache, folder);
      if (isLast) indexer?.deriveIfDue(cache, places);
    });
  };

  reading: for (const change of changes) {
    if (change.changed.length || change.removed.length) indexer ??= await import("./index-files.ts");
    for (const name of change.removed) batch.updates.push({ folder: change.path, name });
    const deferred = options.deadlineMs ? tooLargeToHurry(places, change, indexer) : [];
    for (const { name } of deferred) options.onDeferred?.(pathIn(change.path, name));
    for (const file of change.changed.filter((each) => !deferred.includes(each))) {
      if (result !== "complete") {
        if (!mayHoldStatements(places, change.path)) break;
        if (Date.now() > deadlineMs + OVERTIME_MS) {
          result = "unsure";
          break reading;
        }
        if (!mayRetire(places, change.path, file)) continue;
      }
      if (indexer) batch.updates.push(indexer.readUpdate(cache, places, zone, change.path, file));
      batch.bytes += file.size;
      onProgress?.(++done, total);
      if (batch.updates.length < batchFiles && batch.bytes < BATCH_BYTES) continue;
      commit(false);
      if (Date.now() > deadlineMs) result = "incomplete";
    }
    if (result === "complete" && !deferred.length) batch.folders.push(change);
  }
  // A process that was killed between batches leaves the rest of its work to the next one.
  if (readMeta(cache, "derive")) indexer ??= await import("./index-files.ts");
  if (indexer || batch.folders.length) commit(true);
  if (indexer && result === "complete") options.onIndexed?.();
  await compareCopies(cache, places, zone, (path, bytes) => {
    const isDeferred = Boolean(options.deadlineMs) && (bytes > HURRIED_FILE_BYTES.other || Date.now() > deadlineMs);
    if (isDeferred) options.onDeferred?.(path);
    return isDeferred;
  });
  if (depth === "files" && !options.deadlineMs) shrinkIfSparse(cache);
  return result;
}
