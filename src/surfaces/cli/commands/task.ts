import { type Command, Option } from "commander";
import { PRIORITIES } from "../../../core/records/record.ts";
import type { TaskInput } from "../../../features/tasks/api.ts";
import { collect, defineCommand, run, withStdin } from "../command.ts";
import { taskRows, writtenText } from "../format/records.ts";
import { addWriteAction } from "./write.ts";

const VERBS = [
  ["start", "Mark a task as in progress, so that other worktrees do not take it", "Started"],
  ["done", "Mark a task as finished today", "Finished"],
  ["drop", "Mark a task as no longer wanted", "Dropped"],
  ["release", "Put a started or blocked task back among the open ones", "Released"],
  ["reopen", "Open a finished or dropped task again", "Reopened"],
  ["undo", "Take back your last change to a task", "Undid the last change to"],
] as const;

export function addTaskCommands(program: Command): void {
  const task = program
    .command("task")
    .description("Add, start, finish and list tasks")
    .addHelpText(
      "after",
      '\nName a task by its id, its id in your tracker, or text that matches only it.\n\nExamples:\n  memslip task add "Move orders to PostgreSQL"\n  memslip task start orders',
    );

  const add = defineCommand(task, "add <text...>", "Add a task, or a step of one", [
    'memslip task add "Move orders to PostgreSQL" --priority high',
    'memslip task add "Backfill the old rows" --under "Move orders"',
  ])
    .option("--under <task>", "make it a step of this task")
    .addOption(new Option("--priority <priority>", "the task's priority").choices(PRIORITIES))
    .option("--after <task>", "a task that must finish first (repeatable)", collect)
    .option("--own", "keep it in .memory/tasks, even if the project has a tracker or a task list");
  addWriteAction(add, "text", (memory, input: TaskInput) => memory.task.add(input));

  for (const [verb, summary, past] of VERBS) {
    const command = defineCommand(task, `${verb} <task...>`, summary, [`memslip task ${verb} "Move orders"`]);
    command.action((words: string[]) =>
      run(
        command,
        (memory) => memory.task[verb](words.join(" ")),
        (record) => writtenText(past, record),
      ),
    );
  }

  const block = defineCommand(task, "block <task> [reason...]", "Mark a task as blocked", [
    'memslip task block "Move orders" "Waiting for the new cluster"',
  ]);
  block
    .option("--reason <text>", "what blocks it")
    .action(async (ref: string, words: string[], flags: { reason?: string }) => {
      const { reason } = withStdin({ reason: [flags.reason ?? [], words].flat().join(" ") });
      await run(
        block,
        (memory) => memory.task.block(ref, reason),
        (record) => writtenText("Blocked", record),
      );
    });

  const next = defineCommand(task, "next", "Show which task to work on next", [
    "memslip task next",
    "memslip task next --claim",
  ]);
  next
    .option("--claim", "also start it, so that other agents do not take it")
    .action(({ claim }: { claim?: boolean }) =>
      run(
        next,
        (memory) => memory.task.next({ claim }),
        (found) => (found ? taskRows([found]) : "No task is ready."),
      ),
    );

  const list = defineCommand(task, "list", "List the unfinished tasks", ["memslip task list --all"]);
  list.option("--all", "include finished tasks").action(({ all }: { all?: boolean }) =>
    run(
      list,
      (memory) => memory.task.list({ all }),
      (tasks) =>
        taskRows(tasks) ||
        `No ${all ? "" : "unfinished "}tasks. Add one with \`memslip task add TEXT\`, or \`memslip import\` those of a tracker.`,
    ),
  );
}
