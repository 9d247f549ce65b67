import { type Command, Option } from "commander";
import type { Project } from "../../../core/project/project.ts";
import { PRIORITIES } from "../../../core/records/record.ts";
import type { Written } from "../../../core/records/written.ts";
import { isTerminal } from "../../../core/store/stdio.ts";
import type { Memory } from "../../../features/api.ts";
import { collect, defineCommand, run, withStdin } from "../command.ts";
import { writtenText } from "../format/records.ts";
import { addFactFlags, addLabelFlags, addRuleFlags, addStatementFlags } from "./write.ts";

async function editByHand(memory: Memory, project: Project, ref: string): Promise<Written> {
  const [{ editRecord, fileToEdit }, { inEditor }] = await Promise.all([
    import("../../../features/save/edit-file.ts"),
    import("../programs.ts"),
  ]);
  const record = await memory.show(ref);
  const file = fileToEdit(project, record);
  return inEditor(file, async (text) => {
    const { id = record.id, hints } = await editRecord(project, { id: record.id, text, version: file.version });
    const { body, ...now } = await memory.show(id);
    return { ...now, changed: text !== file.text, hints };
  });
}

export function addEditCommand(program: Command): void {
  const edit = defineCommand(
    program,
    "edit <id>",
    "Change a record's text or keys. With no option, open it in your editor",
    [
      'memslip edit 7hq2 --when "price, discount"',
      'memslip edit 7hq2 --text "Named exports only" --path "src/**" --clear pin',
    ],
  )
    .option("--text <text>", "the new title; any further lines replace the body. A decision's text cannot change")
    .option("--clear <key>", "remove a key, such as paths, pin, forbid or body (repeatable)", collect)
    .addOption(new Option("--priority <priority>", "a task's priority").choices(PRIORITIES));
  addLabelFlags(addStatementFlags(addFactFlags(addRuleFlags(edit)), false))
    .addHelpText("after", "\nEach option replaces the old value, but --supersedes and --amends add to it.")
    .action((id: string, { json, tag, path, cite, ...flags }) => {
      const options = withStdin({ ...flags, tags: tag, paths: path, cites: cite });
      const isByHand =
        Object.values(options).every((value) => value === undefined) && isTerminal("stdout") && process.stdin.isTTY;
      return run(
        edit,
        (memory, project) => (isByHand ? editByHand(memory, project, id) : memory.edit(id, options)),
        (record) => writtenText("Saved", record),
      );
    });
}
