import { expect, test } from "vitest";
import { commandOf, placeholder } from "./action.ts";

const TEXT = placeholder("TEXT");

test.each([
  [
    "decide",
    { text: TEXT, why: TEXT, supersedes: ["a", "b"] },
    "memslip decide TEXT --why TEXT --supersedes a --supersedes b",
  ],
  ["rule", { text: "Keep $HOME out", private: true, global: false }, "memslip rule 'Keep $HOME out' --private"],
  ["rule", { text: "--force is banned", tags: ["git"] }, 'memslip rule --tag git -- "--force is banned"'],
  ["task.done", { task: "abc" }, "memslip task done abc"],
  ["import", { paths: ["a b", "c"], dryRun: true }, 'memslip import "a b" c --dry-run'],
  ["init", { host: undefined }, "memslip init"],
  ["again", { cites: [placeholder("FILE")] }, "--cite FILE"],
])("%s %j as a command", (operation, input, command) => {
  expect(commandOf({ operation, input })).toBe(command);
});
