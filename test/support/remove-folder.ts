import { rmSync } from "node:fs";

/** Windows deletes no open file, and libsql keeps a closed database open until its statements are collected. */
export function removeFolder(folder) {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch (error) {
    if (process.platform !== "win32") throw error;
  }
}
