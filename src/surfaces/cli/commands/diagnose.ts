import { join, relative } from "node:path";
import { type Command, Option } from "commander";
import type { Project } from "../../../core/project/project.ts";
import { withSlashes } from "../../../core/store/places.ts";
import type { Memory } from "../../../features/api.ts";
import type { CheckOptions, CheckResult } from "../../../features/check/api.ts";
import type { WhyOptions } from "../../../features/diagnose/api.ts";
import { checkAnnotations, checkText } from "../check-format.ts";
import { ask, defineCommand, isOutsideProject, run } from "../command.ts";
import { diffMarkdown, diffText } from "../diff-format.ts";

const loadFormatters = () => import("../session-format.ts");

async function runWhy(words: string[], { session, transcript }: WhyOptions, command: Command): Promise<void> {
  const { why } = await import("../../../features/diagnose/why/why.ts");
  await ask(
    command,
    (place) => why(place, words.join(" "), { session, transcript }),
    (await loadFormatters()).diagnosisText,
  );
}

async function runStatus({ line }: { line?: boolean }, command: Command): Promise<void> {
  const { statusLine, statusText } = await loadFormatters();
  if (!line) return run(command, (memory) => memory.status(), statusText);
  const { quickStatus } = await import("../../../features/diagnose/status.ts");
  // A status line is set once for all projects, so it stays empty in those that have no memory.
  await run(command, (_, project) => quickStatus(project), statusLine).catch((error: unknown) =>
    isOutsideProject(error) ? undefined : Promise.reject(error),
  );
}

function runCheck({ fix, base, staged, format }: CheckOptions & { format?: string }, command: Command): Promise<void> {
  let folder = "";
  const check = async (memory: Memory, { places: { git, root } }: Project): Promise<CheckResult> => {
    folder = relative(git?.top ?? root, root);
    const result = await memory.check({ fix, base, staged });
    if (result.problems.some(({ severity }) => severity === "error")) process.exitCode = 1;
    return result;
  };
  const fromTop = (path: string): string => withSlashes(join(folder, path));
  return run(command, check, (result) => (format === "github" ? checkAnnotations(result, fromTop) : checkText(result)));
}

export function addDiagnoseCommands(program: Command): void {
  defineCommand(program, "why <text...>", "Say why the agent forgot something. It needs no `init`", [
    'memslip why "queries go through the repository layer"',
    'memslip why "use pnpm" --transcript ~/.claude/projects/my-app/66844efa.jsonl',
  ])
    .option("--session <id>", "a session other than the latest")
    .option("--transcript <file>", "a host's transcript")
    .action(runWhy);

  defineCommand(program, "sessions [id]", "List sessions, or show what one was sent and what it lost", [
    "memslip sessions",
    "memslip sessions 6684",
  ])
    .option("--limit <n>", "the most sessions to list (default: 20)", Number)
    .option("--transcript <file>", "show the session of a host's transcript")
    .action(async (id: string | undefined, { limit, transcript }, command: Command) => {
      const { sessionsText, sessionText } = await loadFormatters();
      const { listSessions, showSession } = await import("../../../features/diagnose/sessions.ts");
      if (id || transcript) await ask(command, (place) => showSession(place, id, { transcript }), sessionText);
      else await ask(command, (place) => listSessions(place, { limit }), sessionsText);
    });

  defineCommand(program, "status", "Show the store's health, the brief's size and how full the window is", [
    "memslip status",
    "memslip status --line",
  ])
    .option("--line", "one short line, for a host's status line")
    .action(runStatus);

  defineCommand(
    program,
    "check",
    "Find what is broken or stale in memory, and changes that break a guard. Fit for CI",
    ["memslip check --fix", "memslip check --base origin/main", "memslip check --staged --format github"],
  )
    .option("--fix", "make the safe repairs")
    .option(
      "--base <ref>",
      "also fail on changes since this git ref that break a guard, or edit or delete a decision; and name lost rules",
    )
    .option("--staged", "also fail on staged changes that break a guard")
    .addOption(
      new Option("--format <format>", "github prints annotations for GitHub Actions").choices(["text", "github"]),
    )
    .action(runCheck);

  const diff = defineCommand(program, "diff", "Say what this branch does to memory", [
    "memslip diff --base HEAD",
    "memslip diff --base HEAD --format md",
  ]);
  diff
    .option("--base <ref>", "the git ref to compare with (default: the default branch)")
    .addOption(new Option("--format <format>", "md prints Markdown for a pull request").choices(["text", "md"]))
    .action(({ base, format }) =>
      run(diff, (memory) => memory.diff({ base }), format === "md" ? diffMarkdown : diffText),
    );
}
