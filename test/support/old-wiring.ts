import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, tempProject } from "./project.ts";

type Files = Record<string, string>;

/** A project's files around a real `init --yes` of version 0.1.0, for Claude Code, Codex, Gemini CLI and OpenCode. */
export const OLD_WIRING: { before: Files; after: Files } = JSON.parse(
  readFileSync(join(CHECKOUT, "test/fixtures/wired-by-0.1.0.json"), "utf8"),
);

export function projectWith(files: Files) {
  const project = tempProject({ memory: false });
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  return project;
}
