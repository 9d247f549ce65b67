// Which instruction files get memslip's block. Several hosts read only the first file of a list that they find, so
// creating a file can hide another.

import { join } from "node:path";
import { lossyTextIfPlain } from "../../store/files/read-file.ts";
import type { Env, InstructionFiles, Wiring } from "../host.ts";
import { existingFiles } from "../wired.ts";

export const AGENTS_FILE = "AGENTS.md";

/** The project's files that some host reads only while there is no AGENTS.md. A teammate may use any host. */
export function hiddenByAgentsFile(all: readonly Wiring[], root: string, env: Env): string[] {
  const names = all.flatMap((wiring) => wiring.instructions(root, env).fallbacks ?? []);
  return existingFiles(root, [...new Set(names)]);
}

/** The files to put the block in for some hosts. `all` is every host, wired or not. */
export function chooseInstructionFiles(
  wired: readonly Wiring[],
  all: readonly Wiring[],
  root: string,
  env: Env,
): string[] {
  const wouldHide = hiddenByAgentsFile(all, root, env).length > 0;
  const choose = ({ shared, personal = [] }: InstructionFiles): string[] => {
    const file = existingFiles(root, shared)[0] ?? shared.find((name) => name !== AGENTS_FILE || !wouldHide);
    // Codex passes over an empty file, so filling one would hide the shared one.
    const inUse = personal.filter((name) => lossyTextIfPlain(join(root, name))?.trim());
    return file ? [file, ...inUse] : inUse;
  };
  return [...wired.flatMap((wiring) => choose(wiring.instructions(root, env))), ...existingFiles(root, [AGENTS_FILE])];
}

/** Every file in which the block may be found. */
export function allInstructionFiles(
  all: readonly Wiring[],
  root: string,
  env: Env,
): { shared: string[]; personal: string[] } {
  const files = all.map((wiring) => wiring.instructions(root, env));
  // Which of these a host reads depends on the other files, and those may have changed since the block was written.
  const usual = [AGENTS_FILE, "CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/memslip.md", "GEMINI.md"];
  return {
    shared: [...new Set([...usual, ...files.flatMap(({ shared }) => shared)])],
    personal: ["CLAUDE.local.md", "AGENTS.override.md"],
  };
}
