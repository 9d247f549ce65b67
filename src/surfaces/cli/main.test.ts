import { expect, test } from "vitest";
import { commandOf } from "../../core/records/action.ts";
import { INPUTS } from "../../features/inputs.ts";
import { createProgram } from "./main.ts";

/** Flags that choose how a result is printed. */
// Only the command line has these.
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
