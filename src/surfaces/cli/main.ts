import { Command, CommanderError } from "commander";
import packageJson from "../../../package.json" with { type: "json" };
import { codeOf, MemoryError, messageOf, usageError } from "../../core/records/memory-error.ts";
import { writeTo } from "../../core/store/stdio.ts";
import { addChatCommand } from "./commands/chat.ts";
import { addCompletionCommand } from "./commands/completion.ts";
import { addDiagnoseCommands } from "./commands/diagnose.ts";
import { addEditCommand } from "./commands/edit.ts";
import { addImportCommands } from "./commands/import.ts";
import { addJoinCommand } from "./commands/join.ts";
import { addLearnCommands } from "./commands/learn.ts";
import { addReadCommands } from "./commands/read.ts";
import { addSetupCommands } from "./commands/setup.ts";
import { addSourceCommands } from "./commands/source.ts";
import { addTaskCommands } from "./commands/task.ts";
import { addUiCommand } from "./commands/ui.ts";
import { addWriteCommands } from "./commands/write.ts";
import { programHelp } from "./help.ts";
import { printError, printJson } from "./terminal.ts";

export function createProgram(): Command {
  const program = new Command("memslip")
    .description("Memory for AI coding agents, kept as Markdown in your repository.")
    .version(packageJson.version)
    .option("--json", "print the result as JSON")
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace(/\[options\] ?/, "")}`.trim(),
    })
    .configureOutput({ outputError: () => {}, writeOut: (text) => writeTo("stdout", text) });
  addWriteCommands(program);
  addEditCommand(program);
  addTaskCommands(program);
  addLearnCommands(program);
  addReadCommands(program);
  addChatCommand(program);
  addUiCommand(program);
  addDiagnoseCommands(program);
  addSetupCommands(program);
  addImportCommands(program);
  addSourceCommands(program);
  addJoinCommand(program);
  // A command copies its parent's help settings when it is added, so this changes only the top level.
  return program.helpCommand(true).configureHelp({ formatHelp: programHelp });
}

/** The command that the arguments name, as far as they name one. */
function commandPath(command: Command, [name, ...rest]: readonly string[]): string {
  const next = command.commands.find((each) => each.name() === name);
  return next ? `${command.name()} ${commandPath(next, rest)}` : command.name();
}

function explain(error: unknown, help: string): MemoryError {
  if (error instanceof MemoryError) return error;
  if (!(error instanceof CommanderError)) {
    const hint = codeOf(error)
      ? "Check the file that it names, then try again."
      : "This is a fault in memslip. Please report it.";
    return new MemoryError("failed", messageOf(error), { hint });
  }
  if (error.code === "commander.help") return usageError("No command was given.", help);
  const message = error.message.replace(/^error: /, "").replace("\n", " ");
  const isText = error.code === "commander.unknownOption" && /'-\S* /.test(message);
  return usageError(message, isText ? 'Put text that starts with "-" last, after "--".' : help);
}

export async function main(args: readonly string[]): Promise<string> {
  const program = createProgram();
  try {
    await addCompletionCommand(program, args);
    await program.parseAsync(args.length ? args : ["--help"], { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return "help";
    const { code, message, hint, action, plain } = explain(error, `See \`${commandPath(program, args)} --help\`.`);
    if (args.includes("--json")) printJson({ error: { code, message, hint, action, plain } });
    else printError(message, hint);
    process.exitCode = code === "usage" ? 2 : 1;
    return "failed";
  }
  return commandPath(program, args);
}
