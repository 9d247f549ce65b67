import { lstatSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { decode, decodeLossily, requireText } from "../../records/encoding.ts";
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

/** Returns `undefined` for a file that is missing or out of reach. An attempt to read it will report the cause. */
export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function bytesIfPlain(path: string | undefined, maxBytes: number): Buffer | undefined {
  const stats = path ? statIfPresent(path) : undefined;
  try {
    return path && stats?.isFile() && stats.size <= maxBytes ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The text of a regular file. It is `undefined` if the file is missing, unreadable, too large or not a regular file, or
 * if `decode` refuses it.
 */
export function textIfPlain(path: string | undefined, maxBytes = MAX_KNOWLEDGE_BYTES): string | undefined {
  const bytes = bytesIfPlain(path, maxBytes);
  return bytes && decode(bytes)?.text;
}

/** Like `textIfPlain`, but a file that `decode` refuses is an error, so that it is not taken for a missing one. */
export function requireTextIfPlain(path: string, maxBytes = MAX_KNOWLEDGE_BYTES): string | undefined {
  const bytes = bytesIfPlain(path, maxBytes);
  return bytes && requireText(bytes, path);
}

/** For looking something up in another program's file, such as git's config, which may be in any encoding. */
export function lossyTextIfPlain(path: string | undefined, maxBytes = MAX_KNOWLEDGE_BYTES): string | undefined {
  const bytes = bytesIfPlain(path, maxBytes);
  const text = bytes && decodeLossily(bytes);
  return text?.includes("\0") ? undefined : text;
}

/** A folder's entries in order, and none if it is missing or out of reach. */
export function namesIfPresent(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** The paths of the regular files under a folder, in order. No link is followed. */
export function plainFilesUnder(folder: string, isWanted: (name: string) => boolean): string[] {
  if (!statIfPresent(folder)?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => isWanted(name))
    .flatMap((entry) => {
      if (!entry.isDirectory()) return entry.isFile() ? entry.name : [];
      return plainFilesUnder(`${folder}/${entry.name}`, isWanted).map((path) => `${entry.name}/${path}`);
    })
    .sort();
}

export function isSymbolicLink(file: string): boolean {
  try {
    return lstatSync(file).isSymbolicLink();
  } catch {
    return false;
  }
}
