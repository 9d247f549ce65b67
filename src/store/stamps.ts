import type { Stats } from "node:fs";

/** Stands for "look again next time". */
export const UNSETTLED = 0;

/** 36 bits that change when the file does. Small enough that a folder's stamps add up exactly. */
export function stampOf(name: string, { mtimeMs, ctimeMs, size, ino }: Stats): number {
  let hash = size | 0;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  const mix = (value: number): void => {
    hash = Math.imul(hash ^ value, 0x85ebca6b);
    hash ^= hash >>> 15;
  };
  mix(mtimeMs * 1000);
  mix(mtimeMs / 1000);
  mix(ctimeMs * 1000);
  mix(ino);
  return (hash >>> 0) * 16 + (size & 15) + 1;
}

/** A second change within one tick of the file system's clock leaves the same times, so fresh ones prove nothing. */
export function isSettled({ ctimeMs }: Stats): boolean {
  return Math.abs(Date.now() - ctimeMs) > (ctimeMs % 1000 === 0 ? 2100 : 25);
}
