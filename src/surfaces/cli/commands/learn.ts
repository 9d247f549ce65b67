import { type Command, Option } from "commander";
import { whoIsCalling } from "../../../core/hosts/hosts.ts";
import { usageError } from "../../../core/records/memory-error.ts";
import type { Written } from "../../../core/records/written.ts";
import { isTerminal } from "../../../core/store/stdio.ts";
import type { Memory } from "../../../features/api.ts";
import type { AcceptOptions, Draft, DraftInput, Learned } from "../../../features/learn/api.ts";
import { DRAFT_KINDS } from "../../../features/learn/claim.ts";
import type { ProjectOrFolder } from "../../../features/sessions/transcripts.ts";
import { ask, collect, defineCommand, run } from "../command.ts";
import { draftsText, draftText, reportText, synthesisText } from "../format/learn.ts";
import { shown, writtenText } from "../format/records.ts";
import { style } from "../terminal.ts";
import { addFactFlags, addLabelledAction, addRuleFlags, addStatementFlags } from "./write.ts";

/** Some hosts give the agent's shell a terminal too. */
const isPersonAtTerminal = (): boolean => isTerminal("stdout") && whoIsCalling(process.env).by === "person";

interface LearnFlags {
  budget?: number;
  all?: boolean;
  peek?: boolean;
}

/** A person's report is of all the evidence, and leaves it for the agent to read. */
export async function runLearn({ budget, all, peek }: LearnFlags, command: Command): Promise<void> {
  const { learn } = await import("../../../features/learn/learn.ts");
  const isReport = isPersonAtTerminal() && !command.optsWithGlobals().json;
  let hasProject = false;
  const gather = (place: ProjectOrFolder): Promise<Learned> => {
    hasProject = "places" in place;
    return learn(place, { budgetTokens: budget, all: all || isReport, peek: peek || isReport });
  };
  await ask(command, gather, (learned) => (isReport ? reportText(learned, hasProject) : learned.text));
}

/** Looks up all of several ids first, so that a mistyped one changes nothing. Returns each draft's whole id once. */
async function waitingIds(memory: Memory, refs: readonly string[], outcome: string): Promise<Set<string>> {
  const waiting = await memory.drafts();
  const idOf = (ref: string): string => {
    const [draft, second] = waiting.filter(({ id }) => id.startsWith(ref.toLowerCase()));
    if (draft && !second) return draft.id;
    throw usageError(
      `"${ref}" is the id of no waiting draft, or of several. Nothing was ${outcome}.`,
      "See `memslip drafts`.",
    );
  };
  return new Set(refs.map(idOf));
}

async function acceptAll(memory: Memory, ids: readonly string[], options: AcceptOptions): Promise<Written | Written[]> {
  const [only] = ids;
  if (only && ids.length === 1) return memory.drafts.accept(only, options);
  if (options.text || options.supersedes)
    throw usageError("--text and --supersedes are for one draft.", "Accept that one by itself.");
  const saved: Written[] = [];
  for (const id of await waitingIds(memory, ids, "saved")) saved.push(await memory.drafts.accept(id, options));
  return saved;
}

async function rejectAll(memory: Memory, ids: readonly string[]): Promise<Draft | Draft[]> {
  const [only] = ids;
  if (only && ids.length === 1) return memory.drafts.reject(only);
  const rejected: Draft[] = [];
  for (const id of await waitingIds(memory, ids, "rejected")) rejected.push(await memory.drafts.reject(id));
  return rejected;
}

function rejectedText({ id, title }: Draft): string {
  return `Rejected: ${shown(title)}\n${style.dim(`  It will not be drafted again. To undo that: memslip drafts restore ${id}`)}`;
}

export function addLearnCommands(program: Command): void {
  defineCommand(program, "learn", "Find what you keep repeating to the agent, and what keeps failing", [
    "memslip learn",
    "memslip learn --budget 4000 --json",
  ])
    .option("--budget <tokens>", "the most tokens of evidence to print for an agent (default: 8000)", Number)
    .option("--all", "include evidence that earlier runs have already printed")
    .option("--peek", "do not mark the evidence as read, so that the next run prints it again")
    .addHelpText("after", "\nIt reads past sessions and git history, and works without `init`.")
    .action(runLearn);

  defineCommand(program, "synthesize", "Draft records from new chats and logs, and update the project summary", [
    "memslip synthesize",
  ])
    .option("--no-model", "look only for set phrases, even if a model is configured")
    .addOption(new Option("--unasked").hideHelp())
    .action(async ({ model, unasked }: { model: boolean; unasked?: boolean }, command: Command) => {
      if (!unasked) return run(command, (memory) => memory.synthesize({ model }), synthesisText);
      const { synthesizeUnasked } = await import("../../../features/learn/unasked.ts");
      await run(
        command,
        (_, project) => synthesizeUnasked(project),
        () => "",
      );
    });

  const drafts = defineCommand(
    program,
    "drafts",
    "List the proposed records that wait for you to accept or reject them",
    ["memslip drafts", "memslip drafts accept 7hq2"],
  ).action((_: unknown, command: Command) =>
    run(
      command,
      (memory) => memory.drafts(),
      (found) =>
        found.length ? draftsText(found) : "No drafts wait. Have your agent run `memslip learn` for new ones.",
    ),
  );

  const add = defineCommand(drafts, "add <text...>", "Propose a record, with the evidence for it", [
    'memslip drafts add "Add packages with pnpm" --kind rule --source 7hq2m9xk4c --quote "no, use pnpm" --forbid-command "npm install"',
  ])
    .addOption(new Option("--kind <kind>", "the kind of record to propose").choices(DRAFT_KINDS).makeOptionMandatory())
    .requiredOption("--source <id>", "the session, log or commit that the quote is from")
    .requiredOption("--quote <text>", "the exact words of the evidence")
    .option("--why <text>", "the reason; a decision needs one");
  addLabelledAction(
    addStatementFlags(addFactFlags(addRuleFlags(add)), false),
    "text",
    (memory, input: DraftInput) => memory.drafts.add(input),
    (draft) => `Drafted ${draftText(draft)}\n  It waits for the user to accept it.`,
  );

  defineCommand(drafts, "review", "Accept or reject the drafts interactively", ["memslip drafts review"]).action(
    async (_: unknown, command: Command) => {
      if (!isPersonAtTerminal() || !process.stdin.isTTY)
        throw usageError("A review needs a person at a terminal.", "Use `memslip drafts accept ID...` instead.");
      await run(command, (await import("../review-drafts.ts")).reviewDrafts, (line) => line);
    },
  );

  defineCommand(drafts, "accept <id...>", "Save drafts as records", [
    "memslip drafts accept 7hq2 m9xk --share",
    'memslip drafts accept 7hq2 --text "Use pnpm, not npm"',
  ])
    .option("--text <text>", "save it with this text instead")
    .option("--share", "save it in the repository, even if it comes from a private chat or log")
    .option("--private", "keep it out of the repository, even if it comes from a shared log")
    .option("--global", "save it as your own, for all your projects")
    .option("--supersedes <id>", "a record that it replaces (repeatable)", collect)
    .action((ids: string[], { json, ...options }: AcceptOptions & { json?: boolean }, command: Command) =>
      run(
        command,
        (memory) => acceptAll(memory, ids, options),
        (saved) =>
          [saved]
            .flat()
            .map((record) => writtenText("Saved", record))
            .join("\n"),
      ),
    );

  defineCommand(drafts, "reject <id...>", "Dismiss drafts", ["memslip drafts reject 7hq2 m9xk"]).action(
    (ids: string[], _: unknown, command: Command) =>
      run(
        command,
        (memory) => rejectAll(memory, ids),
        (rejected) => [rejected].flat().map(rejectedText).join("\n"),
      ),
  );

  defineCommand(drafts, "restore <id>", "Undo the rejection or the acceptance of a draft", [
    "memslip drafts restore 7hq2",
  ]).action((id: string, _: unknown, command: Command) =>
    run(
      command,
      (memory) => memory.drafts.restore(id),
      (draft) => `Waiting again: ${draftText(draft)}`,
    ),
  );
}
