import { type Command, Option } from "commander";
import { KINDS, SEARCH_KINDS } from "../../../core/records/record.ts";
import type { ListOptions } from "../../../features/search/api.ts";
import { defineCommand, output, run, terminalCaller } from "../command.ts";
import { hitsText, recordRow, shown, wholeText } from "../format/records.ts";

export function addReadCommands(program: Command): void {
  const brief = defineCommand(program, "brief", "Print what an agent is told at the start of each session", [
    "memslip brief",
    "memslip brief --budget 800 --json",
    "memslip brief --path src/db/pool.ts",
  ]);
  brief
    .option("--budget <tokens>", "the most tokens to use", Number)
    .option("--host <name>", "the brief for this agent, such as claude, without what that agent loads by itself")
    .option("--path <file>", "print instead what the agent is told when it reads or edits this file")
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
    .option("--all", "include records that were superseded or have expired")
    .option("--explain", "show what each score is made of")
    .option("--everywhere", "search all of your projects on this machine")
    .action(async (words: string[], { json, everywhere, ...options }) => {
      const query = words.join(" ");
      if (!everywhere) return run(search, (memory) => memory.search(query, options), hitsText);
      const { searchEverywhere } = await import("../../../features/search/everywhere.ts");
      output(search, await searchEverywhere(process.cwd(), terminalCaller(), query, options), hitsText);
    });

  const show = defineCommand(program, "show <id|path>", "Print a record or a commit in full", [
    "memslip show 7hq2",
    "memslip show .memory/PROJECT_CONTEXT.md",
  ]);
  show.action((ref: string) => run(show, (memory) => memory.show(ref), wholeText));

  const list = defineCommand(program, "list", "List the records that are in force", [
    "memslip list",
    "memslip list --kind decision --all",
    "memslip list --path src/db --tag postgres --since 2026-01-01",
  ]);
  list
    .addOption(new Option("--kind <kind>", "only this kind").choices(KINDS))
    .option("--all", "include superseded and expired records, and finished tasks")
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
