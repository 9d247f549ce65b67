// `check`'s list, for the page.

import { parseInput, wholeNumber } from "../../../core/project/input.ts";
import type { Project } from "../../../core/project/project.ts";
import { asRecord } from "../../../core/project/read.ts";
import type { MemoryRecord } from "../../../core/records/record.ts";
import type { CheckResult } from "../../../features/check/api.ts";
import { problemForPage } from "../advice.ts";
import { type Program, runCommand } from "../program.ts";
import { keptUntilChange } from "../version.ts";

type Checked = CheckResult["problems"][number];

interface ProblemPage {
  /** Each with the records that it is about. */
  problems: (Checked & { records: MemoryRecord[] })[];
  errors: number;
  advice: number;
  repairable: number;
}

function withRecords(project: Project, problems: readonly Checked[]): Promise<ProblemPage["problems"]> {
  return project.read({ depth: "none" }, ({ select }) =>
    problems.map((problem) => {
      const named = [problem.action?.input.supersedes ?? []].flat().map(String);
      const records = select({
        ...(named.length ? { ids: named } : { path: problem.path, limit: 2 }),
        withoutBody: true,
      });
      // A file of several records does not show which is meant.
      const meant = named.length || records.length === 1 ? records : [];
      return { ...problem, ...problemForPage(problem), records: meant.map(asRecord) };
    }),
  );
}

export function problemCalls(project: Project, program: Program) {
  const checked = keptUntilChange(project, () => runCommand<CheckResult>(project, program, "check"));
  return {
    async problems(input: { limit?: number }): Promise<ProblemPage> {
      const { limit = 5 } = parseInput("ui", { limit: wholeNumber(1) }, input);
      const { problems } = await checked.get();
      const errors = problems.filter(({ severity }) => severity === "error").length;
      return {
        problems: await withRecords(project, problems.slice(0, limit)),
        errors,
        advice: problems.length - errors,
        repairable: problems.filter(({ action }) => action?.operation === "check").length,
      };
    },
    async repair(): Promise<{ paths: string[] }> {
      const { fixed } = await runCommand<CheckResult>(project, program, "check", ["--fix"]);
      checked.forget();
      return { paths: [...new Set(fixed.map(({ path }) => path))] };
    },
  };
}
