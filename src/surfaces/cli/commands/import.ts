import { type Command, Option } from "commander";
import { plural, printable } from "../../../core/records/lines.ts";
import { kindName } from "../../../core/records/record.ts";
import type { Memory } from "../../../features/api.ts";
import type { ImportOptions, ImportResult } from "../../../features/import/api.ts";
import { defineCommand, run } from "../command.ts";
import { shown } from "../format/records.ts";
import { printWarning, style } from "../terminal.ts";

const MAX_WARNINGS = 20;

type Source = ImportResult["sources"][number];

function countsText(counts: Source["counts"]): string {
  return Object.entries(counts)
    .map(([kind, count]) =>
      kind === "knowledge"
        ? `${count} kept as knowledge`
        : plural(count, kind === "context" ? "context file" : kindName(kind)),
    )
    .join(", ");
}

function audienceText({ private: isPrivate, keptPrivate }: Source): string {
  if (isPrivate) return "private";
  return keptPrivate ? `shared, but ${keptPrivate} private` : "shared";
}

function sourceText(found: Source): string {
  const { source, format, how, counts, added, redacted } = found;
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const notes = [
    audienceText(found),
    found.retired && `${found.retired} no longer in force`,
    found.heldBackFrom && `not sent to ${found.heldBackFrom.join(", ")}`,
    redacted > 0 && `${plural(redacted, "secret")} redacted`,
    added < total && `${added || "nothing"} new`,
  ].filter(Boolean);
  return `${(added ? style.green : style.dim)(how)}  ${shown(source)} ${style.dim(`(${format})`)}\n        ${countsText(counts)} (${notes.join("; ")})`;
}

function importText({ sources, dryRun, updated }: ImportResult): string {
  if (!sources.length) return "Nothing was found to import. Name a file or folder: memslip import PATH";
  const news = sources.filter(({ added }) => added);
  const added = news.reduce((sum, each) => sum + each.added, 0);
  const notes = [
    news.some(({ counts }) => counts.knowledge) &&
      "Text that fits no other kind is kept as knowledge, which `memslip search` finds.",
    news.some(({ how }) => how === "linked") && "Linked files are read in place: go on editing them there.",
    sources.some(({ heldBackFrom }) => heldBackFrom) &&
      "A host that has its own instructions is not sent another's. To send them: memslip import PATH --all-hosts",
    news.some((each) => !each.private) && "Shared: once you commit, everyone who can read the repository sees it.",
    news.some((each) => each.private || each.keptPrivate) &&
      "Private: it stays out of the repository, and only you and your agents see it.",
    news.some(({ canBeShared }) => canBeShared) && "To give a private source to the team: memslip import PATH --share",
    updated !== undefined && `${plural(updated, "copied task")} ${dryRun ? "would be " : ""}updated.`,
    dryRun ? `${plural(added, "record")} would be added. Nothing was written.` : `${plural(added, "record")} added.`,
  ];
  return [...sources.map(sourceText), "", ...notes.filter(Boolean)].join("\n");
}

export function runImport(options: ImportOptions, command: Command): Promise<void> {
  const operation = async (memory: Memory): Promise<ImportResult> => {
    const result = await memory.import(options);
    const { problems } = result;
    for (const problem of problems.slice(0, MAX_WARNINGS)) printWarning(problem);
    if (problems.length > MAX_WARNINGS)
      printWarning({
        code: "more",
        path: "import",
        message: `${problems.length - MAX_WARNINGS} more problems.`,
        fix: "--json lists them all.",
      });
    if (problems.length && !result.sources.length) process.exitCode = 1;
    return result;
  };
  return run(command, operation, importText);
}

export function addImportCommands(program: Command): void {
  defineCommand(
    program,
    "import [path...]",
    "Bring in the notes, rules, decisions, tasks and chats that you already keep",
    [
      "memslip import --dry-run",
      "memslip import docs/adr ~/Downloads/chatgpt-export.zip",
      "memslip import ~/notes/onboarding.md --share",
    ],
  )
    .option("--copy", "copy the project's Markdown too, rather than read it in place")
    .option("--share", "copy the named paths into the repository, even if they are outside it or git ignores them")
    .option("--all-hosts", "send the named rules to every agent, even one that has its own instruction files")
    .option("--update", "update copied tasks from their originals")
    .option("--dry-run", "say what would be imported, and write nothing")
    .action((paths: string[], { copy, share, allHosts, update, dryRun }, command: Command) =>
      runImport({ paths, copy, share, allHosts, update, dryRun }, command),
    );

  defineCommand(program, "export", "Print the whole memory as one document", [
    "memslip export > memory.md",
    "memslip export --format json > memory.json",
  ])
    .addOption(new Option("--format <format>", "JSON can be imported again (default: md)").choices(["md", "json"]))
    .option("--private", "include your private records and past chats")
    .action(({ format, private: withPrivate }, command: Command) => {
      const isJson = format === "json" || command.optsWithGlobals().json;
      command.setOptionValue("json", isJson);
      const operation = async (memory: Memory): Promise<unknown> => {
        const text = await memory.export({ format: isJson ? "json" : "md", private: withPrivate });
        return isJson ? JSON.parse(text) : text;
      };
      return run(command, operation, (text) => printable(String(text)));
    });
}
