// Every host's instruction files in a project, for the commands that look through them all.

import { join } from "node:path";
import { instructionPlaceOf } from "../../formats/instruction-paths.ts";
import { isOwnFile, MEMORY_FOLDER } from "../../records/layout.ts";
import { blankOwnBlock } from "../../records/own-block.ts";
import { projectFiles } from "../../store/git.ts";
import { isUnder, pathInside, realInside } from "../../store/places.ts";
import type { Env } from "../host.ts";
import { HOSTS } from "../hosts.ts";
import { filesFoundIn, instructionText, type LoadedFile, withIncluded } from "./loading.ts";

export interface InstructionFile {
  /** From the project's root: as a host finds it, and behind any link. */
  path: string;
  real: string;
  /** With memslip's own block blanked. */
  text: string;
  /** Set if no host looks for it, but this instruction file takes it in. */
  includedBy?: string | undefined;
}

/** Each file comes once, under whichever of its names is met first. */
export function allInstructions(root: string, env: Env): InstructionFile[] {
  const listed = projectFiles(root).filter((path) => instructionPlaceOf(path) && isOwnFile(path));
  const folders = [...new Set(["", ...listed.map((path) => instructionPlaceOf(path)?.folder ?? "")])];
  const loaded = HOSTS.map((host) => host.loads(root, env)).flatMap((loading) =>
    folders.flatMap((folder) => withIncluded(loading, root, filesFoundIn(loading, root, join(root, folder)))),
  );
  const others = listed.map((path): LoadedFile => ({ path: join(root, path), real: realInside(root, path) ?? "" }));
  const isDirect = ({ includedBy }: LoadedFile): boolean => includedBy === undefined;
  const files = new Map<string, InstructionFile>();
  for (const file of [...loaded.filter(isDirect), ...others, ...loaded]) {
    const [path, real, includedBy] = [file.path, file.real, file.includedBy].map(
      (each) => each && pathInside(root, each),
    );
    if (!path || !real || files.has(real) || isUnder(MEMORY_FOLDER, real)) continue;
    files.set(real, { path, real, includedBy, text: blankOwnBlock(instructionText(file.real)) });
  }
  return [...files.values()].filter(({ text }) => text.trim());
}
