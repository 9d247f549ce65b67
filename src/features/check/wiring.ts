// Finds what an earlier `init` wired wrongly or left out. The files alone show it, so any clone can report it.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { fewOf } from "../../core/budget/entries.ts";
import type { Env, Wiring } from "../../core/hosts/host.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import { isOnlyBlock } from "../../core/hosts/instructions/instruction-block.ts";
import { AGENTS_FILE, hiddenByAgentsFile } from "../../core/hosts/instructions/instruction-files.ts";
import { repairsDue } from "../../core/hosts/wired.ts";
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

/** One host can have six files with the same fault. Such files share one problem, which has the first one's path. */
export function onePerMessage(problems: readonly Problem[]): Problem[] {
  return problems.flatMap((problem) => {
    const [first, ...others] = problems.filter(({ message }) => message === problem.message);
    if (first !== problem) return [];
    const paths = others.map(({ path }) => path);
    return paths.length ? { ...problem, message: `${problem.message} The same goes for ${fewOf(paths, 3)}.` } : problem;
  });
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
    .flatMap((file) => {
      const harms = repairsDue(root, file).map(({ harm }) => harm);
      return harms.length
        ? { ...found, path: file.path, message: `An earlier \`init\` ${harms.join(". It also ")}.` }
        : [];
    });
  const hidden = hiddenByBlock(root, all, env);
  const message = `It holds only memslip's block, and hides ${hidden.join(" and ")} from some agents.`;
  return onePerMessage(hidden.length ? [...problems, { ...found, path: AGENTS_FILE, message }] : problems);
}
