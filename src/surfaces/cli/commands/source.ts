import type { Command } from "commander";
import { plural } from "../../../core/records/lines.ts";
import { copyPath } from "../../../core/store/source-copies.ts";
import type { Source } from "../../../features/sources/api.ts";
import { collect, defineCommand, run } from "../command.ts";
import { changeLines } from "../format/diff.ts";
import { shown } from "../format/records.ts";

const NONE = "This project has no source. Add one with `memslip source add URL`.";

const pinText = ({ records, commit }: Source): string =>
  `${plural(records, "record")}${commit ? ` at ${commit.slice(0, 7)}` : ""}`;

function withDetails(lead: string, source: Source): string {
  const changes = source.changes.map(({ origin, ...change }) => change);
  return [shown(lead), ...[...changeLines({ changes }), ...source.notes.map(shown)].map((line) => `  ${line}`)].join(
    "\n",
  );
}

function stateText({ behind, error, changes }: Source): string {
  if (error) return `not read, so its copy is as it was. ${error}`;
  return behind ? `behind${changes.length ? `, by ${plural(changes.length, "change")}` : ""}` : "up to date";
}

function updateText(source: Source): string {
  const isUpdated = !source.behind && source.changes.length > 0;
  return withDetails(`${source.name}: ${isUpdated ? `updated to ${pinText(source)}` : stateText(source)}`, source);
}

function listText(source: Source): string {
  const { name, address, ref, tags } = source;
  const parts = [address, ref, tags && `tags ${tags.join(", ")}`, pinText(source)].filter(Boolean);
  return shown(`${name} (${parts.join("; ")}): ${stateText(source)}`);
}

export function addSourceCommands(program: Command): void {
  const source = program
    .command("source")
    .description("Use another repository's rules and decisions in this one")
    .addHelpText("after", "\nExamples:\n  memslip source add ../handbook\n  memslip source update");

  const add = defineCommand(
    source,
    "add <url|folder>",
    "Copy another project's rules, decisions, facts and knowledge here",
    [
      "memslip source add git@example.com:team/conventions.git --name team",
      "memslip source add ../handbook --tag backend",
    ],
  )
    .option("--name <name>", "what to call it (default: the address's last part)")
    .option("--ref <ref>", "a branch, a tag or a whole commit hash (default: its default branch)")
    .option("--tag <tag>", "take only records with this tag (repeatable)", collect);
  add.action((address: string, { name, ref, tag }) =>
    run(
      add,
      (memory) => memory.source.add(address, { name, ref, tags: tag }),
      (added) =>
        withDetails(`Added ${added.name}: ${pinText(added)}. Review ${copyPath(added.name)}/, and commit it.`, added),
    ),
  );

  const update = defineCommand(source, "update [name]", "Bring the copies up to date, and say what changed", [
    "memslip source update",
    "memslip source update --check",
  ]).option("--check", "change nothing, and exit with 1 if any is behind");
  update.action((name: string | undefined, { check }) =>
    run(
      update,
      async (memory) => {
        const sources = await memory.source.update({ name, check });
        if (sources.some(({ behind }) => behind !== false)) process.exitCode = 1;
        return sources;
      },
      (sources) => sources.map(updateText).join("\n") || NONE,
    ),
  );

  const list = defineCommand(source, "list", "List the sources, and say which are behind", ["memslip source list"]);
  list.action(() =>
    run(
      list,
      (memory) => memory.source.list(),
      (sources) => sources.map(listText).join("\n") || NONE,
    ),
  );

  const remove = defineCommand(source, "remove <name>", "Remove a source and its copy", ["memslip source remove team"]);
  remove.action((name: string) =>
    run(
      remove,
      (memory) => memory.source.remove(name),
      (removed) => withDetails(`Removed ${removed.name}.`, removed),
    ),
  );
}
