import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { decode } from "../../records/encoding.ts";
import { MAX_KNOWLEDGE_BYTES } from "../../records/limits.ts";
import { codeOf } from "../../records/memory-error.ts";

export function isMissing(error: unknown): boolean {
  return codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";
}

export function bytesIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): string | undefined {
  return bytesIfPresent(path)?.toString();
}

/** Nothing for a file that is missing or out of reach: reading it names its own failure. */
export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The text of a regular file of a sane size, however it was saved. Nothing for a device, a folder or a binary file. */
export function textIfPlain(path: string | undefined, maxBytes = MAX_KNOWLEDGE_BYTES): string | undefined {
  const stats = path ? statIfPresent(path) : undefined;
  try {
    return path && stats?.isFile() && stats.size <= maxBytes ? decode(readFileSync(path))?.text : undefined;
  } catch {
    return undefined;
  }
}

/** A folder's entries in order, and none if it is missing or out of reach. */
export function namesIfPresent(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
