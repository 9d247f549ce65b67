import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { removeDatabaseFile } from "../../src/core/store/sqlite.ts";

/** Windows deletes no open file, and libsql keeps a closed database open until its statements are collected. */
export function remove(path) {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (process.platform !== "win32") throw error;
    for (const name of readdirSync(path, { recursive: true }))
      if (name.endsWith(".db")) removeDatabaseFile(join(path, name));
  }
}
