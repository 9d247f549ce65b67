import { existsSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../store/read-file.ts";

const AGENTS = "AGENTS.md";
export const OWN_FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];

function importsAgents(root: string, file: string): boolean {
  return /(?:^|\s)@(?:\.{1,2}\/)?AGENTS\.md\b/.test(readIfPresent(join(root, file)) ?? "");
}

/** Claude Code reads AGENTS.md only if there is no CLAUDE.md, so memslip never creates one. */
export function instructionFile(root: string): string {
  const own = OWN_FILES.filter((file) => existsSync(join(root, file)));
  return own.some((file) => importsAgents(root, file)) ? AGENTS : (own[0] ?? AGENTS);
}

export function loadedFiles(root: string): string[] {
  const own = [...OWN_FILES, "CLAUDE.local.md"].filter((file) => existsSync(join(root, file)));
  return !own.length || own.some((file) => importsAgents(root, file)) ? [...own, AGENTS] : own;
}

/** The instruction file that Claude Code loads here and that imports `path`, if any. An import starts at its file's folder. */
export function importerOf(root: string, path: string): string | undefined {
  return loadedFiles(root).find(
    (file) => !file.includes("/") && readIfPresent(join(root, file))?.split(/\s/).includes(`@${path}`),
  );
}
