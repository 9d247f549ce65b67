// Makes one private folder of two that turn out to be one project's.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { derivedId } from "../records/hash.ts";
import { lineEndOf, splitLines } from "../records/lines.ts";
import { MemoryError } from "../records/memory-error.ts";
import { bytesIfPresent, namesIfPresent, requireTextIfPlain } from "./files/read-file.ts";
import { moveFile, removeFile, removeTree, writeFailure, writeWhole } from "./files/write-file.ts";
import { PERSONAL_LINKS_FILE } from "./personal-links.ts";
import { privateFolderOf, summaryFileOf } from "./places.ts";
import { MEMBERS_FOLDER } from "./private-folder.ts";

/** Merges a file that is a list: the lines that only `from` has are added to `to`, and `from` is removed. */
function mergeLines(from: string, to: string): void {
  const added = requireTextIfPlain(from);
  if (added === undefined) return;
  const old = requireTextIfPlain(to) ?? "";
  const known = new Set(splitLines(old));
  const lines = [...(old ? [old.trimEnd()] : []), ...splitLines(added).filter((line) => !known.has(line))];
  writeWhole(to, `${lines.join(lineEndOf(old)).trimEnd()}${lineEndOf(old)}`, { secret: true });
  removeFile(from);
}

/** Returns how many of the files are records. Of two different files with one name, the moved one gets a new id. */
function moveFiles(from: string, to: string, names: readonly string[]): number {
  let moved = 0;
  for (const name of names) {
    const source = join(from, name);
    const isRecord = !name.startsWith(".");
    if (lstatSync(source).isDirectory()) {
      const count = moveFiles(source, join(to, name), namesIfPresent(source));
      if (isRecord) moved += count;
      continue;
    }
    const there = bytesIfPresent(join(to, name));
    if (there?.equals(readFileSync(source))) continue;
    const freeName = name.replace(/(?:--\w{10})?(\.\w+)?$/, `--${derivedId(source)}$1`);
    moveFile(source, join(to, there ? freeName : name));
    if (isRecord) moved++;
  }
  return moved;
}

/** Moves all that one private folder holds to another, its clones too. Returns how many records were moved. */
export function mergePrivateFolders(home: string, fromName: string, toName: string): number {
  const from = privateFolderOf(home, fromName);
  const to = privateFolderOf(home, toName);
  try {
    mergeLines(summaryFileOf(home, fromName), summaryFileOf(home, toName));
    mergeLines(join(from, PERSONAL_LINKS_FILE), join(to, PERSONAL_LINKS_FILE));
    // The list of clones goes last, so that a merge that was cut short can be run again.
    const names = namesIfPresent(from).filter((each) => each !== MEMBERS_FOLDER);
    const moved = moveFiles(from, to, [...names, MEMBERS_FOLDER]);
    removeTree(from);
    return moved;
  } catch (error) {
    throw error instanceof MemoryError ? error : writeFailure(to, error);
  }
}
