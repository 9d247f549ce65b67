import { type Command, Option } from "commander";
import { plural, withThousands } from "../../../core/records/lines.ts";
import type { AcceptOptions, Draft, Synthesis } from "../../../features/learn/api.ts";
import { collect, defineCommand, run } from "../command.ts";
import { shown, writtenText } from "../format.ts";
import { style } from "../terminal.ts";

const SHOWN_DRAFTS = 20;

function draftText({
  id,
  kind,
  title,
  why,
  quote,
  saidBy,
  source,
  sourceKind,
  date,
  private: isPrivate,
}: Draft): string {
  const where = `${saidBy === "person" ? "a person" : "an agent"}, in ${sourceKind} ${source}${date ? ` of ${date}` : ""}`;
  const reason = why && !quote.includes(why) ? `  Why: ${shown(why)}\n` : "";
  return `${style.cyan(id)}  ${style.dim(kind.padEnd(8))}  ${shown(title)}${isPrivate ? style.yellow(" (private)") : ""}\n${reason}${style.dim(`  "${shown(quote)}"\n  ${where}`)}`;
}

function draftsText(drafts: readonly Draft[]): string {
  const more = drafts.length - SHOWN_DRAFTS;
  return [
    ...drafts.slice(0, SHOWN_DRAFTS).map(draftText),
    ...(more > 0 ? [`And ${more} older. --json lists all.`] : []),
    "\nSave one with `memslip drafts accept ID`, or dismiss it for good with `memslip drafts reject ID`.",
    ...(drafts.some((draft) => draft.private)
      ? ["A private one stays out of the repository unless you add --share."]
      : []),
  ].join("\n");
}

function synthesisText({ read, model, drafts, summary }: Synthesis): string {
  const how = model?.tokens ? `with ${shown(model.name)} (${withThousands(model.tokens)} tokens)` : "by plain cues";
  const lines = summary.lines.map(({ text, sources, edited, withheld }) => {
    const about = [edited && "yours", sources.length > 0 && `from ${sources.join(", ")}`].filter(Boolean).join("; ");
    return `- ${shown(text)} ${style.dim(`(${about})`)}${withheld ? style.yellow(` Not sent: ${withheld}.`) : ""}`;
  });
  return [
    read
      ? `Read ${read} ${read === 1 ? "chat or log" : "chats and logs"} ${how}.`
      : "Nothing is new since the last run.",
    model?.discarded && `Discarded ${plural(model.discarded, "claim")} that the sources do not bear out.`,
    model?.tokens && model.unread && `The model has ${model.unread} still to read. Run this again to go on.`,
    drafts.length
      ? `\n${style.bold(plural(drafts.length, "new draft"))}\n${draftsText(drafts)}`
      : read && "No new drafts.",
    `\n${style.bold("Summary")} ${style.dim(`(yours to edit: ${shown(summary.path)})`)}`,
    lines.join("\n") || "Empty so far.",
  ]
    .filter(Boolean)
    .join("\n");
}

export function addSynthesisCommands(program: Command): void {
  defineCommand(program, "synthesize", "Read new chats and logs for drafts and the project summary", [
    "memslip synthesize",
  ])
    .option("--no-model", "use plain cues, even if a model is set")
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

  const drafts = defineCommand(program, "drafts", "List what was said but never saved, to accept or reject", [
    "memslip drafts",
    "memslip drafts accept 7hq2",
  ]).action((_: unknown, command: Command) =>
    run(
      command,
      (memory) => memory.drafts(),
      (found) => (found.length ? draftsText(found) : "No drafts wait. `memslip synthesize` looks for new ones."),
    ),
  );

  defineCommand(drafts, "accept <id>", "Save a draft as a record", [
    'memslip drafts accept 7hq2 --text "Use pnpm, not npm"',
  ])
    .option("--text <text>", "save it in other words")
    .option("--share", "save it in the repository, although it comes from a private chat or log")
    .option("--private", "keep it out of the repository, although it comes from a shared log")
    .option("--supersedes <id>", "a record that it replaces (repeatable)", collect)
    .action((id: string, { json, ...options }: AcceptOptions & { json?: boolean }, command: Command) =>
      run(
        command,
        (memory) => memory.drafts.accept(id, options),
        (record) => writtenText("Saved", record),
      ),
    );

  defineCommand(drafts, "reject <id>", "Dismiss a draft for good", ["memslip drafts reject 7hq2"]).action(
    (id: string, _: unknown, command: Command) =>
      run(
        command,
        (memory) => memory.drafts.reject(id),
        ({ title }) => `Rejected: ${shown(title)}\n${style.dim("  It will not be drafted again.")}`,
      ),
  );
}
