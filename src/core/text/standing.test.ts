import fc from "fast-check";
import { expect, test } from "vitest";
import { typedText } from "../hosts/typed.ts";
import { standingInstructions } from "./standing.ts";

test.each([
  "Always run the linter.",
  "never push to main",
  "From now on, answer in German.",
  "We use pnpm, not npm.",
  "Could you use tabs from now on?",
  "Never use npm. Use pnpm.",
  "I like table-driven tests. Do that from now on.",
  "Remember that staging is in Dublin.",
  "You should always rebase first.",
  "Make sure you never push to main",
  "Could you always run lint first?",
  "Secrets must never be logged",
  "Always embed the fonts",
  "总是使用中文回复",
  "以后都用中文回答",
  "永远不要直接修改生产数据库。",
])("%j is kept word for word", (prompt) => {
  expect(standingInstructions(prompt)).toEqual([prompt]);
});

test.each([
  ["Fix the login bug. And never log tokens. Then run the tests.", ["And never log tokens."]],
  [
    `## Task\nNever write a file.\n${"Only read. ".repeat(20)}\n## Also\nFrom now on use tabs.`,
    ["From now on use tabs."],
  ],
  ["Never do these:\n- force push", ["Never do these: force push"]],
])("only the instructions in %j are kept", (prompt, kept) => {
  expect(standingInstructions(prompt)).toEqual(kept);
});

test.each([
  "Why does it always crash?",
  "Should we always use UTC?",
  "never mind",
  "It builds but never finishes",
  "Never seen this error before, take a look",
  "I am not sure about going forward with this plan",
  "Fix the bug where we use name instead of id",
  "这个测试始终失败",
  "Forget that we always squash.",
  "can we use a map, not a list",
  "We never finished the migration",
  "It always fails on the second run",
  "Add a delete button to the orders page",
  "Don't touch the tests for now",
  "Fix this:\n```js\n// Always call close()\nNever skip this step\n```",
  "Error: never call render twice\n    at render (app.js:1:2)",
  "> Always use tabs",
  "为什么总是报错？",
])("%j is no instruction", (prompt) => {
  expect(standingInstructions(prompt)).toEqual([]);
});

test("no text crashes or stalls the reading of a prompt", () => {
  const piece = fc.constantFrom(
    "always ",
    "never ",
    ", ",
    "- ",
    "\n",
    "```",
    "<system-reminder>",
    "</",
    "[memslip]",
    "we ",
    "以后",
    ". ",
    '"',
    "a",
    " ",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), fc.constantFrom(1, 20_000), (pieces, times) => {
      expect(standingInstructions(typedText(pieces.join("").repeat(times))).length).toBeLessThanOrEqual(20);
    }),
    { numRuns: 60 },
  );
});
