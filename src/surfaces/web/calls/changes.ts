// What comes into memory from elsewhere: this branch's changes, and the sources.

import { flag, parseInput, text, wholeNumber } from "../../../core/project/input.ts";
import type { Project } from "../../../core/project/project.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import type { MemoryDiff } from "../../../features/branches/api.ts";
import type { Source } from "../../../features/sources/api.ts";
import { copiedRecords, copiedSources } from "../../../features/sources/copies.ts";
import { type Program, runCommand } from "../program.ts";
import { keptUntilChange } from "../version.ts";

/** Outside a repository, or with no default branch, there is nothing to compare with. */
function noDiff(error: unknown): MemoryDiff {
  if (error instanceof MemoryError && error.code === "bad-ref") return { base: "", changes: [] };
  throw error;
}

export function changeCalls(project: Project, program: Program) {
  const compared = keptUntilChange(project, () => runCommand<MemoryDiff>(project, program, "diff").catch(noDiff));
  return {
    async diff(input: { limit: number }) {
      const { limit } = parseInput("ui", { limit: wholeNumber(1) }, input);
      const { base, changes } = await compared.get();
      const unreviewed = changes.filter((change) => change.unreviewed).length;
      return { base, changes: changes.slice(0, limit), total: changes.length, unreviewed };
    },
    sources: async () => copiedSources(project),
    sourceRecords(input: { name: string; limit: number }) {
      const { name, limit } = parseInput("ui", { name: text, limit: wholeNumber(1) }, input);
      return copiedRecords(project, name, limit);
    },
    /** The only call of the page's that reaches a source. */
    async updateSource(input: { name: string; check: boolean }): Promise<Source> {
      const { name, check } = parseInput("ui", { name: text, check: flag }, input);
      const args = [...(check ? ["--check"] : []), "--", name];
      const [source] = await runCommand<[Source]>(project, program, "source update", args);
      return source;
    },
  };
}
