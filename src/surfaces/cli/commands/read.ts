import { type Command, Option } from "commander";
import { KINDS, SEARCH_KINDS } from "../../../core/records/record.ts";
import type { ListOptions } from "../../../features/search/api.ts";
import { defineCommand, output, run, terminalCaller } from "../command.ts";
import { hitsText, recordRow, shown, wholeText } from "../format.ts";

export function addReadCommands(program: Command): void {
  const brief = defineCommand(program, "brief", "Print what a new session is told", [
    "memslip brief",
    "memslip brief --budget 800 --json",
    "memslip brief --path src/db/pool.ts",
  ]);
  brief
    .option("--budget <tokens>", "the most tokens to use", Number)
    .option("--host <name>", "exactly what this host is sent, less what it loads by itself")
    .option("--path <file>", "instead, what the agent is told on touching this file")
    .action(({ budget, host, path }: { budget?: number; host?: string; path?: string }) =>
      run(
        brief,
        (memory) => memory.brief({ budgetTokens: budget, host, path }),
        ({ text }) => text || `No rule, decision or pitfall is bound to ${shown(path ?? "")}.`,
      ),
    );

  const search = defineCommand(program, "search <query...>", "Find records, past chats and commits by their words", [
    'memslip search "why did we drop mongodb"',
    "memslip search webhooks --tags-only --kind log --since 2026-01-01",
  ]);
  search
    .option("--tags-only", "match tags and nothing else")
    .addOption(new Option("--kind <kind>", "only this kind").choices(SEARCH_KINDS))
    .option("--since <date>", "only records created on or after this date")
    .option("--limit <n>", "the most hits to show (default: 10)", Number)
    .option("--all", "retired records too")
    .option("--explain", "show what each score is made of")
    .option("--everywhere", "all of your projects on this machine")
    .action(async (words: string[], { json, everywhere, ...options }) => {
      const query = words.join(" ");
      if (!everywhere) return run(search, (memory) => memory.search(query, options), hitsText);
      const { searchEverywhere } = await import("../../../features/search/everywhere.ts");
      output(search, await searchEverywhere(process.cwd(), terminalCaller(), query, options), hitsText);
    });

  const show = defineCommand(program, "show <id|path>", "Print a record or a commit whole", [
    "memslip show 7hq2",
    "memslip show .memory/PROJECT_CONTEXT.md",
  ]);
  show.action((ref: string) => run(show, (memory) => memory.show(ref), wholeText));

  const list = defineCommand(program, "list", "List the records that hold", [
    "memslip list",
    "memslip list --kind decision --all",
    "memslip list --path src/db --tag postgres --since 2026-01-01",
  ]);
  list
    .addOption(new Option("--kind <kind>", "only this kind").choices(KINDS))
    .option("--all", "retired and finished ones too")
    .option("--path <file>", "only records about this file or folder")
    .option("--tag <tag>", "only records with this tag")
    .option("--since <date>", "only records created on or after this date")
    .action(({ kind, all, path, tag, since }: ListOptions) =>
      run(
        list,
        (memory) => memory.list({ kind, all, path, tag, since }),
        (records) =>
          records.map(recordRow).join("\n") ||
          `No ${kind ? `${kind} ` : ""}records${path || tag || since ? " match" : ""}.`,
      ),
    );
}
