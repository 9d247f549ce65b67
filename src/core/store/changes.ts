import { existsSync, lstatSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { decode, encode, NOT_TEXT } from "../records/encoding.ts";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { MAX_RECORD_BYTES, megabytes } from "../records/limits.ts";
import { MemoryError } from "../records/memory-error.ts";
import { bytesIfPresent, statIfPresent } from "./files/read-file.ts";
import { flushFolder, moveFile, removeFile, writeFailure, writeWhole } from "./files/write-file.ts";
import { unshareable } from "./git.ts";
import { type Places, pathInside, realInside, realPath, scopeOf } from "./places.ts";

/** One change to one record file. Paths are written as records show them. */
export type Change =
  | { create: string; text: string }
  | { edit: string; apply: (text: string) => string }
  | { move: string; to: string }
  | { remove: string };

export function tooLarge(): MemoryError {
  return new MemoryError("too-large", `A record holds at most ${megabytes(MAX_RECORD_BYTES)}. Nothing was saved.`, {
    hint: "Put the text in a file under .memory/knowledge/, and remember where it is.",
  });
}

/**
 * The real place of a path. A link that came with a clone must not lead a write out of the project, or to a file that
 * git ignores and so could not restore.
 */
export function safePath(places: Places, path: string): string {
  const { root } = places;
  const { scope, inner, isLinked, relative } = scopeOf(places, path);
  if (relative)
    throw new MemoryError("not-own", `${path} is another project's. Nothing was saved.`, {
      hint: "Change it from there.",
    });
  const named = scope === "shared" || isLinked ? pathInside(root, resolve(root, path)) : undefined;
  if (scope !== "shared" && named === undefined) return realPath(path);
  const refusal = (where: string): MemoryError =>
    new MemoryError("outside-project", `${path} leads ${where} through a link. Nothing was saved.`, {
      hint: "Replace the link with a real file or folder.",
    });
  const real = realInside(root, path);
  if (!real) throw refusal("out of the project");
  const target = pathInside(root, real) ?? "";
  // The memory folder may itself be a link. The folders in it may not, since those are not read.
  const direct = isLinked ? resolve(root, path) : resolve(realPath(resolve(root, MEMORY_FOLDER)), inner);
  const isFile = statIfPresent(real)?.isFile();
  const folder = isFile ? dirname(direct) : direct;
  if (!isLinked && realPath(folder) !== folder) throw refusal("to another folder");
  const isThroughLink = real !== direct || (isLinked && scope === "shared");
  if (isThroughLink && isFile && unshareable(places, [target]).length)
    throw refusal(`to ${target}, which git ignores,`);
  return real;
}

/** Shared files are staged in one folder, where the next holder of the lock finds what a killed writer left. */
export function optionsFor(places: Places, path: string): { secret: boolean; stagingFolder: string | undefined } {
  const secret = scopeOf(places, path).scope !== "shared";
  return { secret, stagingFolder: secret ? undefined : resolve(places.root, MEMORY_FOLDER) };
}

function editFile(
  file: string,
  path: string,
  apply: (text: string) => string,
  options: ReturnType<typeof optionsFor>,
): void {
  // The lock keeps other memslip processes out, but not a person's editor. So the edit starts again if the file changes
  // meanwhile.
  for (let tries = 0; tries < 5; tries++) {
    const before = bytesIfPresent(file);
    if (!before) break;
    const decoded = decode(before);
    if (!decoded) {
      throw new MemoryError("not-unicode", `${path} is not UTF-8, so editing it could garble it.`, {
        hint: NOT_TEXT.fix,
      });
    }
    const after = encode({ ...decoded, text: apply(decoded.text) });
    if (after.length > Math.max(MAX_RECORD_BYTES, before.length)) throw tooLarge();
    if (after.equals(before)) return;
    const isUnchanged = (old: string): boolean => Boolean(bytesIfPresent(old)?.equals(before));
    if (writeWhole(file, after, { ...options, onlyIf: isUnchanged })) return;
  }
  throw new MemoryError("changed-meanwhile", `${path} changed while it was being edited.`, { hint: "Try again." });
}

export function applyChange(places: Places, change: Change): void {
  // Moving or removing a link acts on the link, so only its folder has to be inside.
  const entryAt = (path: string): string =>
    resolve(safePath(places, dirname(path)), path.slice(path.lastIndexOf("/") + 1));
  if ("create" in change) {
    if (Buffer.byteLength(change.text) > MAX_RECORD_BYTES) throw tooLarge();
    writeWhole(entryAt(change.create), change.text, optionsFor(places, change.create));
    return;
  }
  if ("edit" in change) {
    editFile(safePath(places, change.edit), change.edit, change.apply, optionsFor(places, change.edit));
    return;
  }
  const path = "move" in change ? change.move : change.remove;
  const from = entryAt(path);
  const to = "move" in change ? entryAt(change.to) : undefined;
  try {
    if (!to && !lstatSync(from, { throwIfNoEntry: false })) return;
    if (!to) removeFile(from);
    else if (!existsSync(to)) moveFile(from, to);
    for (const entry of to ? [to, from] : [from]) flushFolder(dirname(entry));
  } catch (error) {
    throw writeFailure(path, error);
  }
}
