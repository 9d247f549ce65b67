import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "./host.ts";

export function anyExists(folder: string, names: readonly string[]): boolean {
  return names.some((name) => existsSync(join(folder, name)));
}

/** Whether a program is installed. It is looked for, never run. */
export function isOnPath(program: string, env: Env): boolean {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.some((folder) => anyExists(folder, [program, `${program}.cmd`, `${program}.exe`]));
}
