// Detects which hosts a person or a project uses.

import { delimiter } from "node:path";
import { userHome } from "../store/home.ts";
import type { Env, Wiring } from "./host.ts";
import { existingFiles } from "./wired.ts";

/** The folders on the PATH that hold a program. The program is never run. */
export function foldersWith(program: string, env: Env): string[] {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.filter((folder) => existingFiles(folder, [program, `${program}.cmd`, `${program}.exe`]).length);
}

/** Whether the project or the person shows signs of using a host. */
export function isInUse({ signs }: Wiring, root: string, env: Env): boolean {
  return [
    existingFiles(root, signs.project),
    existingFiles(userHome(env), signs.home),
    foldersWith(signs.program, env),
  ].some(({ length }) => length);
}
