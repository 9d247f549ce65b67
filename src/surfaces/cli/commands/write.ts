import { type Command, Option } from "commander";
import { clip } from "../../../core/records/lines.ts";
import { FACT_TYPES } from "../../../core/records/record.ts";
import { shortTime } from "../../../core/records/times.ts";
import type { Labels, Written } from "../../../core/records/written.ts";
import type { Memory } from "../../../features/api.ts";
import type { Waiver } from "../../../features/guards/api.ts";
import type { DecisionInput, FactInput, HandoffInput, LogInput, RuleInput } from "../../../features/save/api.ts";
import { collect, defineCommand, run, withStdin } from "../command.ts";
import { shown, writtenText } from "../format/records.ts";
import { style } from "../terminal.ts";

/** Adds the flags that every writing command takes, and runs it with its words as the input's `field`. */
export function addWriteAction<Input extends Labels>(
  command: Command,
  field: "text" | "title",
  operation: (memory: Memory, input: Input) => Promise<Written>,
): void {
  addLabelledAction(command, field, operation, (record) => writtenText("Saved", record));
}

export function addLabelFlags(command: Command): Command {
  return command
    .option("--tag <tag>", "a keyword to find it by (repeatable)", collect)
    .option("--path <glob>", "the files that it applies to; !GLOB excludes some (repeatable)", collect)
    .option(
      "--cite <file[:from-to]>",
      "code that it describes; the record is marked stale if that code changes (repeatable)",
      collect,
    )
    .addHelpText("after", '\nGive "-" in place of one text to read that text from standard input.');
}

export function addLabelledAction<Input extends Labels, Result>(
  command: Command,
  field: "text" | "title",
  operation: (memory: Memory, input: Input) => Promise<Result>,
  asText: (result: Result) => string,
): void {
  addLabelFlags(command).action(async (words: string[], { json, tag, path, cite, ...flags }) => {
    const input = withStdin({ ...flags, [field]: words.length ? words.join(" ") : undefined });
    await run(command, (memory) => operation(memory, { ...input, tags: tag, paths: path, cites: cite }), asText);
  });
}

const WHEN_HELP = "also send it when a prompt or an error has these words (repeatable, or with commas)";

const PATTERN_HELP = `
A guard's text ignores case unless it contains a capital letter. A guard's
command matches that program with those words among its arguments, in any order.
Either can be a regular expression, written as /…/.`;

/** Adds the flags that only rules and decisions have. */
export function addRuleFlags(command: Command): Command {
  return command
    .option("--pin", "send it in full, before any record that is not pinned")
    .optionsGroup("Guards, which memslip enforces:")
    .option("--forbid <text>", "refuse edits that add this text, under --path if given (repeatable)", collect)
    .option("--forbid-command <command>", "refuse to run this command (repeatable)", collect)
    .option("--forbid-edit", "refuse changes to committed files under --path")
    .option("--forbid-reply <text>", "have the agent rewrite a reply that contains this text (repeatable)", collect)
    .option(
      "--require <command>",
      "require this command to pass after the last edit, under --path if given (repeatable)",
      collect,
    )
    .option(
      "--before <command>",
      "the command to refuse until --require has passed (default: stop, the end of the agent's turn)",
    )
    .optionsGroup("Options:")
    .addHelpText("after", PATTERN_HELP);
}

function waiverText({ id, title, until }: Waiver): string {
  const guard = `guard ${style.cyan(id)}: ${clip(shown(title), 100)}`;
  if (!until) return `${style.green("Restored")} ${guard}`;
  return `${style.green("Waived")} ${guard}\n${style.dim(`  in this clone, until ${shortTime(until)}. To end that sooner: memslip waive ${id} --minutes 0`)}`;
}

/** Adds the flags that only facts have. */
export function addFactFlags(command: Command): Command {
  return command
    .addOption(new Option("--type <type>", "the type of the fact").choices(FACT_TYPES))
    .option("--expires <date>", "the last day on which it is true, as YYYY-MM-DD");
}

/** Adds the flags that rules, facts and decisions have in common. A draft has no scope yet. */
export function addStatementFlags(command: Command, hasScope = true): Command {
  command.option("--when <words>", WHEN_HELP, collect);
  if (hasScope)
    command
      .option("--private", "save it only for you in this project, outside the repository")
      .option("--global", "save it only for you in all your projects, outside the repository");
  return command
    .option("--supersedes <id>", "a record that this one replaces (repeatable)", collect)
    .option("--amends <id>", "a record that this one changes in part (repeatable)", collect);
}

export function addWriteCommands(program: Command): void {
  const rule = defineCommand(
    program,
    "rule <text...>",
    "Save a rule for the agent, and optionally have memslip enforce it",
    [
      'memslip rule "Queries go through the repository layer"',
      'memslip rule "Never edit a merged migration" --path "db/migrations/**" --forbid-edit',
      'memslip rule "Named exports only" --path "src/**" --forbid "export default"',
      'memslip rule "Never force a push" --forbid-command "git push --force"',
      'memslip rule "Test before you commit" --require "npm test" --before "git commit"',
      'memslip rule "Answer me in German" --private',
    ],
  );
  addWriteAction(addStatementFlags(addRuleFlags(rule)), "text", (memory, input: RuleInput) => memory.rule(input));

  const remember = defineCommand(
    program,
    "remember <text...>",
    "Save a fact, such as a preference or the state of a system",
    [
      'memslip remember "Staging is frozen for the audit" --type status --expires 2099-03-31',
      'memslip remember "I prefer short answers" --type preference --global',
    ],
  );
  addWriteAction(addStatementFlags(addFactFlags(remember)), "text", (memory, input: FactInput) =>
    memory.remember(input),
  );

  const decide = defineCommand(program, "decide <text...>", "Save a decision and its reason", [
    'memslip decide "Use PostgreSQL, not MongoDB" --why "Orders and payments change in one transaction"',
    'memslip decide "Money is in cents" --why "Floats round" --when "price, discount, tax, total"',
  ]).requiredOption("--why <text>", "the reason");
  addWriteAction(addStatementFlags(addRuleFlags(decide)), "text", (memory, input: DecisionInput) =>
    memory.decide(input),
  );

  const log = defineCommand(program, "log <title...>", "Log a finished piece of work", [
    'memslip log "Retry failed webhooks" --changed "Added backoff" --pitfalls "Events can arrive twice" --tag webhooks',
  ])
    .option("--request <text>", "what was asked for")
    .option("--changed <text>", "what changed")
    .option("--why <text>", "why it was done this way")
    .option("--pitfalls <text>", "what could trip up the next person, and what was tried and dropped")
    .option("--unclear <text>", "what is still unclear")
    .option("--supersedes <id>", "a log that this one corrects and replaces (repeatable)", collect)
    .option("--when <words>", WHEN_HELP, collect);
  addWriteAction(log, "title", (memory, input: LogInput) => memory.log(input));

  const handoff = defineCommand(
    program,
    "handoff [text...]",
    "Note where work stands, for the next session on this branch",
    ['memslip handoff --now "Moving orders to PostgreSQL" --next "Backfill the old rows"'],
  )
    .option("--now <text>", "the current work")
    .option("--changed <text>", "recent changes")
    .option("--problems <text>", "active problems")
    .option("--findings <text>", "what was found out")
    .option("--next <text>", "the next steps");
  addWriteAction(handoff, "text", (memory, input: HandoffInput) => memory.handoff(input));

  const confirm = defineCommand(
    program,
    "confirm <id>",
    "Confirm that a record is still true after the code that it cites has changed",
    ["memslip confirm 7hq2", "memslip confirm 7hq2 --cite src/db/pool.ts:20-24"],
  );
  confirm
    .option("--cite <file[:from-to]>", "where the code is now (repeatable)", collect)
    .action((id: string, { cite }) =>
      run(
        confirm,
        (memory) => memory.confirm(id, { cites: cite }),
        (record) => writtenText("Confirmed", record),
      ),
    );

  const waive = defineCommand(
    program,
    "waive <id>",
    "Stop enforcing one rule in this clone for a while. Agents cannot run this",
    ["memslip waive 7hq2 --minutes 10"],
  );
  waive
    .option("--minutes <n>", "how long (default: 60); 0 ends a waiver", Number)
    .action((id: string, { minutes }) => run(waive, (memory) => memory.waive(id, { minutes }), waiverText));

  const forget = defineCommand(
    program,
    "forget <id>",
    "Remove a fact, a rule, a log, a past chat or an instruction noted from a chat",
    ["memslip forget 7hq2"],
  );
  forget
    .option("--purge", "remove any record, a decision too, and its traces in the cache and private state")
    .action((id: string, { purge }) =>
      run(
        forget,
        (memory) => memory.forget(id, { purge }),
        (record) => writtenText("Forgot", record),
      ),
    );
}
