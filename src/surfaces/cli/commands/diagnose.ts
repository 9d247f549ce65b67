import { join, relative } from "node:path";
import { type Command, Option } from "commander";
import type { Project } from "../../../core/project/project.ts";
import { withSlashes } from "../../../core/store/places.ts";
import type { Memory } from "../../../features/api.ts";
import type { CheckOptions, CheckResult } from "../../../features/check/api.ts";
import type { WhyOptions } from "../../../features/diagnose/api.ts";
import { ask, defineCommand, isOutsideProject, run } from "../command.ts";
import { checkAnnotations, checkText } from "../format/check.ts";
import { diffMarkdown, diffText } from "../format/diff.ts";

const loadFormatters = () => import("../format/sessions.ts");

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
  defineCommand(program, "why <text...>", "Explain why the agent forgot something (works without `init`)", [
    'memslip why "queries go through the repository layer"',
    'memslip why "use pnpm" --transcript ~/.claude/projects/my-app/66844efa.jsonl',
  ])
    .option("--session <id>", "examine this session (default: the latest)")
    .option("--transcript <file>", "examine the session in this transcript file")
    .action(runWhy);

  defineCommand(
    program,
    "sessions [id]",
    "List the agents' sessions, or show what one was sent and what compaction dropped",
    ["memslip sessions", "memslip sessions 6684"],
  )
    .option("--limit <n>", "the most sessions to list (default: 20)", Number)
    .option("--transcript <file>", "show the session in this transcript file")
    .action(async (id: string | undefined, { limit, transcript }, command: Command) => {
      const { sessionsText, sessionText } = await loadFormatters();
      const { listSessions, showSession } = await import("../../../features/diagnose/sessions.ts");
      if (id || transcript) await ask(command, (place) => showSession(place, id, { transcript }), sessionText);
      else await ask(command, (place) => listSessions(place, { limit }), sessionsText);
    });

  defineCommand(program, "status", "Show the memory's health, the brief's size and how full the context window is", [
    "memslip status",
    "memslip status --line",
  ])
    .option("--line", "print one short line, for an agent's status bar")
    .action(runStatus);

  defineCommand(
    program,
    "check",
    "Find broken or stale records, and changes that break a guard. Exits with 1 on an error",
    ["memslip check --fix", "memslip check --base origin/main", "memslip check --staged --format github"],
  )
    .option("--fix", "make the safe repairs")
    .option(
      "--base <ref>",
      "also check the changes since this git ref: fail if they break a guard or edit or delete a decision, and list the rules that they remove",
    )
    .option("--staged", "also fail on staged changes that break a guard")
    .addOption(
      new Option("--format <format>", "github prints annotations for GitHub Actions").choices(["text", "github"]),
    )
    .action(runCheck);

  const diff = defineCommand(program, "diff", "List the records that this branch adds, rewords, retires or removes", [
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
