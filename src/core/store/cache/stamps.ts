// A stamp is a number made from a file's stats, by which the cache notices a change without reading the file.

import type { Stats } from "node:fs";
import { statIfPresent } from "../files/read-file.ts";

/** This stamp matches no file, so the file or folder is looked at again next time. */
export const UNSETTLED = 0;

/** Returns 36 bits that change when the file does. That is few enough for a folder's stamps to add up exactly. */
export function stampOf({ mtimeMs, ctimeMs, size, ino }: Stats): number {
  const times = Math.imul(mtimeMs * 1000, 0x85ebca6b) ^ Math.imul(ctimeMs * 1000, 0xc2b2ae35) ^ (mtimeMs / 1000);
  const hash = Math.imul((times ^ (times >>> 15)) + size, 0x9e3779b1) ^ Math.imul(ino, 0x27d4eb2f);
  return (hash >>> 0) * 16 + (size & 15) + 1;
}

/** The stamp of the file or folder at a path, or 0 if there is none. */
export function stampAt(path: string): number {
  const stats = statIfPresent(path);
  return stats ? stampOf(stats) : 0;
}

/** A second change within one tick of the file system's clock leaves the same times, so fresh ones prove nothing. */
export function isSettled({ ctimeMs }: Stats): boolean {
  return Math.abs(Date.now() - ctimeMs) > (ctimeMs % 1000 === 0 ? 2100 : 25);
}
