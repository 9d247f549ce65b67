// Finds the harm that `init` did in version 0.1.0. The files alone show it, so any clone can report it.
import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Env, FileWiring, Wiring } from "../../core/hosts/host.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import { isOnlyBlock } from "../../core/hosts/instruction-block.ts";
import { AGENTS_FILE, hiddenByAgentsFile } from "../../core/hosts/instruction-files.ts";
import type { Problem } from "../../core/records/record.ts";
import { lossyTextIfPlain } from "../../core/store/files/read-file.ts";
import { realPath } from "../../core/store/places.ts";

/** The project's own instructions that an AGENTS.md hides, if it holds nothing but memslip's block. */
export function hiddenByBlock(root: string, all: readonly Wiring[], env: Env): string[] {
  const file = join(root, AGENTS_FILE);
  const isOurs = lstatSync(file, { throwIfNoEntry: false })?.isFile() && isOnlyBlock(lossyTextIfPlain(file) ?? "");
  const hidden = isOurs ? hiddenByAgentsFile(all, root, env) : [];
  // AGENTS.md is needed if another instruction file links to it or imports it.
  const isNeeded = [...hidden, ".claude/CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"].some(
    (name) =>
      realPath(join(root, name)) === file || /(?:^|@)[./]*AGENTS\.md/.test(lossyTextIfPlain(join(root, name)) ?? ""),
  );
  return isNeeded ? [] : hidden;
}

function needsRepair(root: string, { path, repair }: FileWiring): boolean {
  const text = repair && lossyTextIfPlain(resolve(root, path));
  try {
    return Boolean(text?.includes("memslip hook ") && repair?.apply(text, undefined) !== text);
  } catch {
    // It cannot be parsed, so the host does not apply it either.
    return false;
  }
}

/** Returns the problems that running `init` again would repair, for `status` and `check` to report. */
export async function harmfulWiring(root: string, env: Env): Promise<Problem[]> {
  const all = await Promise.all(HOSTS.map((host) => host.wiring()));
  const found = {
    code: "old-wiring",
    fix: "Run `memslip init`, then commit the change.",
    plain: "Wire the agents again, and commit the change.",
    action: { operation: "init", input: {} },
  } as const;
  const problems = all
    .flatMap((wiring) => wiring.files("project", root, env))
    .filter((file) => needsRepair(root, file))
    .map(({ path, repair }) => ({ ...found, path, message: `An earlier \`init\` ${repair?.harm}.` }));
  const hidden = hiddenByBlock(root, all, env);
  const message = `It holds only memslip's block, and hides ${hidden.join(" and ")} from some agents.`;
  return hidden.length ? [...problems, { ...found, path: AGENTS_FILE, message }] : problems;
}
