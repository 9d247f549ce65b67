import {
  chmodSync,
  closeSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, MemoryError, messageOf } from "../../records/memory-error.ts";
import { isMissing } from "./read-file.ts";

const HINTS: Readonly<Record<string, string>> = {
  ENOSPC: "Free some disk space, then try again.",
  EDQUOT: "Free some disk space, then try again.",
  EROFS: "The disk is read-only here. In an agent's sandbox, use memslip's MCP tool instead.",
};

export function writeFailure(path: string, cause: unknown): MemoryError {
  const hint = HINTS[codeOf(cause) ?? ""] ?? "Check that you may write to that folder, then try again.";
  const reason = messageOf(cause).replace(/, \w+(?: '.*')?$/, "");
  return new MemoryError("write-failed", `Could not write ${path} (${reason}).`, { hint, cause });
}

/** Where a write to `path` lands, also through a link whose target does not exist yet. */
export function linkTarget(path: string, hops = 10): string {
  const isLink = hops > 0 && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? linkTarget(resolve(dirname(path), readlinkSync(path)), hops - 1) : path;
}

/** Windows refuses to move or delete a file while a virus scanner or an indexer has it open. */
function retryWhileBusy(change: () => void): void {
  for (let tries = 1; ; tries++) {
    try {
      change();
      return;
    } catch (error) {
      const isTemporary = process.platform === "win32" && ["EPERM", "EBUSY", "EACCES"].includes(codeOf(error) ?? "");
      if (!isTemporary || tries === 20) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, tries * 10);
    }
  }
}

export function moveFile(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  retryWhileBusy(() => renameSync(from, to));
}

/**
 * A missing file is no error. `rmSync` is avoided: on Windows, many releases of Node 24 skip a path that is not all
 * ASCII.
 */
export function removeFile(path: string, retries = true): void {
  try {
    if (retries) retryWhileBusy(() => unlinkSync(path));
    else unlinkSync(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** A file, or a folder and all in it. Links are not followed. */
export function removeTree(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of readdirSync(path)) removeTree(join(path, name));
    retryWhileBusy(() => rmdirSync(path));
  } else removeFile(path);
}

/**
 * Puts a folder's entries on disk, without which a power cut can undo a rename. Node cannot do this on Windows, and some
 * file systems refuse. The change has been made by then, so that is no failure.
 */
function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(folder, "r");
    fsyncSync(descriptor);
  } catch (error) {
    if (codeOf(error) === "EIO") throw writeFailure(folder, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

const unflushed = new Set<string>();
let openBatches = 0;

/** Flushes a folder now, or at the end of the batch that is open. */
export function flushFolder(folder: string): void {
  if (openBatches) unflushed.add(folder);
  else syncFolder(folder);
}

/** A flush waits for the disk, so a batch of writes flushes each of its folders once, before it returns. */
export async function inOneBatch<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  openBatches++;
  try {
    return await work();
  } finally {
    openBatches--;
    for (const folder of unflushed) {
      unflushed.delete(folder);
      syncFolder(folder);
    }
  }
}

/** `firstMade` is the outermost of the folders that were made for the file. Each is a new entry of the one above it. */
function flushFoldersOf(path: string, firstMade: string | undefined): void {
  const last = dirname(resolve(firstMade ?? path));
  for (let folder = dirname(resolve(path)); ; folder = dirname(folder)) {
    flushFolder(folder);
    if (folder.length <= last.length) return;
  }
}

/** Only a plain file is linked, since some systems would follow a symbolic link. Some file systems have no hard links. */
function linkIfPossible(path: string, to: string): boolean {
  try {
    if (!lstatSync(path).isFile()) return false;
    linkSync(path, to);
    return true;
  } catch {
    return false;
  }
}

/**
 * An editor may write to the file between the last look and the rename. So the old file keeps a second name, under which
 * it is looked at once more, and is put back if it has changed.
 */
function replaceIfUnchanged(path: string, temporary: string, isUnchanged: (file: string) => boolean): boolean {
  const old = temporary.replace(/\.tmp$/, "-old.tmp");
  const isKept = linkIfPossible(path, old);
  try {
    if (!isUnchanged(path)) return false;
    retryWhileBusy(() => renameSync(temporary, path));
    if (!isKept || isUnchanged(old)) return true;
    moveFile(old, path);
    return false;
  } finally {
    removeFile(old);
  }
}

interface WriteOptions {
  /** False for files that can be made again, which need not survive a power cut. */
  durable?: boolean;
  /** Makes the file readable by its owner alone. */
  secret?: boolean;
  /** Where the file is written before it takes its place. The default is beside it. */
  stagingFolder?: string | undefined;
  /**
   * Whether the old file, at the path given, is still as the caller read it. If not, it stays and the result is false.
   * This is asked before the file is replaced, and again afterwards.
   */
  onlyIf?: (file: string) => boolean;
}

/** The half-written files in a staging folder. */
export function leftoversIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (/^\.memslip-locked-.*\.tmp$/.test(name) ? [join(folder, name)] : []));
}

/** Replaces a file whole or not at all, and keeps its mode. A link at `path` is replaced, not followed. */
export function writeWhole(path: string, content: string | Buffer, options: WriteOptions = {}): boolean {
  const temporary = join(
    options.stagingFolder ?? dirname(path),
    `.memslip-${options.stagingFolder ? "locked-" : ""}${process.pid}-${Math.random().toString(36).slice(2)}.tmp`,
  );
  const { durable = true, onlyIf } = options;
  try {
    const firstMade = mkdirSync(dirname(path), { recursive: true, mode: options.secret ? 0o700 : 0o777 });
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    try {
      writeFileSync(temporary, content, {
        flag: "wx",
        flush: durable,
        mode: options.secret ? 0o600 : 0o666,
      });
      if (mode !== undefined) chmodSync(temporary, mode);
      if (!onlyIf) moveFile(temporary, path);
      else if (!replaceIfUnchanged(path, temporary, onlyIf)) return false;
      if (durable) flushFoldersOf(path, firstMade);
      return true;
    } finally {
      removeFile(temporary);
    }
  } catch (error) {
    throw writeFailure(path, error);
  }
}

/**
 * Writes a file that can be worked out again, and ignores a failure such as a read-only disk. Returns whether it was
 * written.
 */
export function writeIfPossible(path: string, content: string, options: WriteOptions = {}): boolean {
  try {
    return writeWhole(path, content, options);
  } catch {
    return false;
  }
}
