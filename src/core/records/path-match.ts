import type { CompiledGlob } from "./globs.ts";

/** The bases under which a glob that matches this path could be filed: the path, each folder above it, and "". */
export function basesOf(path: string): string[] {
  // A name made on macOS can have its accents apart, and git hands it to the rest of the team composed.
  const parts = path.normalize("NFC").split("/");
  return ["", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
}

export function matchesPath({ base, pattern }: CompiledGlob, path: string): boolean {
  return basesOf(path).includes(base) && (!pattern || new RegExp(pattern).test(path.normalize("NFC")));
}

export function isInAny(folders: readonly string[] | undefined, path: string): boolean {
  return folders?.some((folder) => matchesPath({ base: folder.normalize("NFC") }, path)) ?? false;
}
