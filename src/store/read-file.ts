import { readFileSync, type Stats, statSync } from "node:fs";
import { codeOf } from "../memory-error.ts";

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
