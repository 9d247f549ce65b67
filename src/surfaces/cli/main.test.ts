import { expect, test } from "vitest";
import { commandOf } from "../../core/records/action.ts";
import { INPUTS } from "../../features/inputs.ts";
import { addCompletionCommand } from "./commands/completion.ts";
import { createProgram } from "./main.ts";

/** Flags that only the command line has. */
const OWN_FLAGS = ["--json", "--line", "--format", "--everywhere"];

const wordsFor = (operation, input) => commandOf({ operation, input }).split(" ").slice(1);

/** Each command, with all the fields of the operations that it runs. `sessions` runs two. */
const commands = new Map();
for (const [operation, shape] of Object.entries(INPUTS)) {
  const name = wordsFor(operation, {}).join(" ");
  const fields = Object.keys(shape).map((field) => wordsFor(operation, { [field]: "VALUE" }));
  commands.set(name, [...(commands.get(name) ?? []), ...fields]);
}

test.each([...commands])("`%s` takes the fields of its schema, and no others", (name, fields) => {
  const command = name
    .split(" ")
    .reduce((parent, word) => parent.commands.find((each) => each.name() === word), createProgram());
  const declared = command.options.filter(({ hidden }) => !hidden).map(({ long }) => long.replace("--no-", "--"));
  const flags = fields.flat().filter((word) => word.startsWith("--"));
  expect(flags.sort()).toEqual(declared.filter((flag) => flags.includes(flag) || !OWN_FLAGS.includes(flag)).sort());
  expect(command.registeredArguments.length > 0).toBe(fields.length > flags.length);
});

async function wholeProgram() {
  const program = createProgram();
  await addCompletionCommand(program, []);
  return program;
}

function helpOf(command) {
  let text = "";
  command.configureOutput({ writeOut: (part) => (text += part) }).outputHelp();
  return text;
}

test("the main help names every command once, in lines that fit a terminal", async () => {
  const program = await wholeProgram();
  const help = helpOf(program);
  const main = [...help.matchAll(/^ {2}([a-z]+) {2,}\S/gm)].map((match) => match[1]);
  const others = [...help.matchAll(/^ {2}[A-Z][a-z ]+: +(.*)/gm)].flatMap((match) => match[1].split(", "));
  expect([...main, ...others].sort()).toEqual(program.commands.map((command) => command.name()).sort());
  expect(help.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

test("every command's help has examples", async () => {
  const withSubcommands = (command) => [command, ...command.commands.flatMap(withSubcommands)];
  for (const command of withSubcommands(await wholeProgram()))
    expect(helpOf(command), command.name()).toMatch(/Examples:\n.*memslip /);
});
