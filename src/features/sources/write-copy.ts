// Puts a source's copy in place whole, or not at all.

import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import { MEMORY_FOLDER, SOURCE_FILE } from "../../core/records/layout.ts";
import { safePath } from "../../core/store/changes.ts";
import { namesIfPresent } from "../../core/store/files/read-file.ts";
import {
  flushFolder,
  inOneBatch,
  moveFile,
  removeTree,
  writeFailure,
  writeWhole,
} from "../../core/store/files/write-file.ts";
import { WRITER_WAIT_MS, withLock } from "../../core/store/lock.ts";
import { copyPath, type Pin } from "../../core/store/source-copies.ts";

const SET_ASIDE = /^\.memslip-source-(.+)\.tmp$/;

/** A process that was killed between its two moves has left the old copy set aside. */
export function restoreInterrupted({ places }: Project): Promise<void> {
  const memory = join(places.root, MEMORY_FOLDER);
  return withLock(places.root, WRITER_WAIT_MS, async () => {
    for (const entry of namesIfPresent(memory)) {
      const name = SET_ASIDE.exec(entry)?.[1];
      if (!name) continue;
      const folder = safePath(places, copyPath(name));
      if (existsSync(folder)) removeTree(join(memory, entry));
      else moveFile(join(memory, entry), folder);
    }
  });
}

/** With no `copy`, the source is removed. */
export async function writeCopy(
  project: Project,
  name: string,
  copy?: { pin: Pin; files: ReadonlyMap<string, string> },
): Promise<void> {
  const { root } = project.places;
  // The next holder of the lock removes a folder of this name.
  const staged = join(root, MEMORY_FOLDER, `.memslip-locked-${name}.tmp`);
  const setAside = join(root, MEMORY_FOLDER, `.memslip-source-${name}.tmp`);
  await withLock(root, WRITER_WAIT_MS, async () => {
    const folder = safePath(project.places, copyPath(name));
    try {
      if (!copy) return moveFile(folder, staged);
      // The staged folders are flushed while they still have these names.
      await inOneBatch(() => {
        for (const [inner, text] of copy.files) writeWhole(join(staged, inner), text);
        writeWhole(join(staged, SOURCE_FILE), `${JSON.stringify(copy.pin, null, 2)}\n`);
      });
      if (existsSync(folder)) moveFile(folder, setAside);
      moveFile(staged, folder);
      flushFolder(dirname(folder));
    } catch (error) {
      if (existsSync(setAside) && !existsSync(folder)) renameSync(setAside, folder);
      throw writeFailure(copyPath(name), error);
    } finally {
      removeTree(staged);
      if (existsSync(folder)) removeTree(setAside);
    }
  });
  await checkAllFiles(project);
}
