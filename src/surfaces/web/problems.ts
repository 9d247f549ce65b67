// `check`'s list, for the page. A check of a large memory takes seconds, so it runs as the command itself, in a process of
// its own, and the server goes on answering.

import { execFile } from "node:child_process";
import { parseInput, wholeNumber } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { asRecord } from "../../core/project/read.ts";
import { objectIn, objectOf, stringOf } from "../../core/records/loose-json.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import type { CheckResult } from "../../features/check/api.ts";
import { problemForPage } from "./advice.ts";
import { filesVersion } from "./version.ts";

/** How to run memslip's command. `signal` ends a run that is still going when the server stops. */
export interface Program {
  path: string;
  signal: AbortSignal;
}

type Checked = CheckResult["problems"][number];

interface ProblemPage {
  /** Each with the records that it is about. */
  problems: (Checked & { records: MemoryRecord[] })[];
  errors: number;
  advice: number;
  repairable: number;
}

function runCheck(
  { places, caller }: Project,
  { path, signal }: Program,
  flags: readonly string[],
): Promise<CheckResult> {
  const options = { cwd: places.root, env: caller.env, signal, maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true };
  return new Promise((resolve, reject) => {
    // The command exits with 1 when it finds an error, so only its output tells whether it ran.
    execFile(process.execPath, [path, "check", "--json", ...flags], options, (_, output) => {
      const result = objectIn(output);
      if (result?.problems) return resolve(result as unknown as CheckResult);
      const message = stringOf(objectOf(result?.error).message) ?? "The memory could not be checked.";
      reject(new MemoryError("check-failed", message, { hint: "Run `memslip check` in a terminal." }));
    });
  });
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
  let latest: { version: string; result: Promise<CheckResult> } | undefined;
  return {
    async problems(input: { limit?: number }): Promise<ProblemPage> {
      const { limit = 5 } = parseInput("ui", { limit: wholeNumber(1) }, input);
      const version = await filesVersion(project);
      if (latest?.version !== version) latest = { version, result: runCheck(project, program, []) };
      const { problems } = await latest.result;
      const errors = problems.filter(({ severity }) => severity === "error").length;
      return {
        problems: await withRecords(project, problems.slice(0, limit)),
        errors,
        advice: problems.length - errors,
        repairable: problems.filter(({ action }) => action?.operation === "check").length,
      };
    },
    async repair(): Promise<{ paths: string[] }> {
      const { fixed } = await runCheck(project, program, ["--fix"]);
      latest = undefined;
      return { paths: [...new Set(fixed.map(({ path }) => path))] };
    },
  };
}
