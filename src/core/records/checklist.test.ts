import fc from "fast-check";
import { expect, test } from "vitest";
import { addStep, changeItem, readChecklist } from "./checklist.ts";
import { splitLines } from "./lines.ts";

const itemsOf = (text) => readChecklist(splitLines(text)).items;

test("marks, headings and nesting", () => {
  const items = itemsOf(`# Tasks
## High Priority
- [ ] Ship (IN PROGRESS)
  A note.
\t* [x] Build ✅ 2026-03-04
\t\t1. [-] Sign <!-- abcdefghij -->
\`\`\`
- [ ] an example, not a task
\`\`\`
## Backlog
- [ ] Docs (BLOCKER: no writer (yet)) (AFTER: abcdefghij)
## Other
+ [ ] Eat (after: lunch) (HIGH)
- [link](https://example.com)`);
  expect(items).toMatchObject([
    { title: "Ship", status: "in-progress", priority: "high", notes: "A note.", parent: undefined },
    { title: "Build", status: "done", completed: "2026-03-04", parent: 0 },
    { title: "Sign", status: "dropped", writtenId: "abcdefghij", parent: 1 },
    { title: "Docs", status: "blocked", blocker: "no writer (yet)", priority: "backlog", after: ["abcdefghij"] },
    { title: "Eat (after: lunch)", status: "open", priority: "high" },
  ]);
});

test("a step goes last under its task, set off by blank lines", () => {
  const text = "* [ ] A\r\n    * [ ] B\r\n        * [ ] C\r\n* [ ] D";
  const [a, b] = itemsOf(text);
  expect(addStep(text, a, b, { id: "abcdefghij", text: "E" })).toBe(
    "* [ ] A\r\n    * [ ] B\r\n        * [ ] C\r\n\r\n    * [ ] E <!-- abcdefghij -->\r\n\r\n* [ ] D",
  );
});

test("a change sets the status, keeps the title and leaves every other line's bytes", () => {
  const line = fc.constantFrom(
    "- [ ] a (HIGH)",
    "  - [x] b ✅ 2026-01-01",
    "1. [ ] c (BLOCKER: x) <!-- abcdefghij -->",
    "## In Progress",
    "text  ",
    "",
  );
  const file = fc
    .array(fc.tuple(line, fc.constantFrom("\n", "\r\n")), { minLength: 1 })
    .map((lines) => `${lines.flat().join("")}- [ ] z`);
  const change = fc.oneof(
    fc.record({ status: fc.constantFrom("open", "in-progress", "dropped") }),
    fc.constant({ status: "done", date: "2026-03-04" }),
    fc.record({ status: fc.constant("blocked"), reason: fc.constantFrom("", "a (b", "c) d", "e (f) g") }),
  );
  fc.assert(
    fc.property(file, fc.nat(), change, (text, pick, wanted) => {
      const position = pick % itemsOf(text).length;
      const item = itemsOf(text)[position];
      const changed = changeItem(text, item, wanted);
      const others = (each) => each.split("\n").toSpliced(item.index, 1);
      expect(others(changed)).toEqual(others(text));
      expect(itemsOf(changed)[position]).toMatchObject({
        status: wanted.status,
        title: item.title,
        priority: item.priority,
        writtenId: item.writtenId,
      });
    }),
  );
});

test("a list with no-break spaces, as copied from a web page, is read alike", () => {
  const text = "- [ ] Fix the page\n  - [x] Find the cause";
  expect(itemsOf(text)).toHaveLength(2);
  expect(itemsOf(text.replaceAll(" ", "\xa0"))).toEqual(itemsOf(text));
});
