import fc from "fast-check";
import { expect, test } from "vitest";
import { splitLines } from "../lines.ts";
import { addStep, changeItem, readChecklist } from "./checklist.ts";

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

test.each([
  ["> - [ ] A\n>   - [ ] B\n> - [ ] C", ["A", "A/B", "C"]],
  ["1) [ ] A\n   - [ ]* B\n2) [ ]\\* C", ["A", "A/B", "C"]],
  ["- [ ] A\n - [ ] B", ["A", "B"]],
  ["- [ ] A\nwrapped\n  - [ ] B", ["A", "A/B"]],
  ["- Group\n\n    - [ ] A\n- - [ ] B", ["A", "B"]],
  ["- [ ] A\n        - [ ] B\n\n        - [ ] C", ["A", "A/B", "A/C"]],
  ["Write:\n\n    - [ ] code\n\n- [ ] A\n\n      - [ ] code", ["A"]],
  ["- ```\n  - [ ] code\n  ```\n- [ ] A\n  ~~~\n- [ ] B", ["A", "B"]],
  ["> ```\n> - [ ] code\n\n````\n```\n- [ ] code\n````\n- [ ] A", ["A"]],
  ["<!--\n- [ ] hidden\n\n-->\n<pre>\n- [ ] code\n</pre>\n\n- [ ] A", ["A"]],
  ["- [ ] A\n  > - [ ] quoted in its notes", ["A"]],
  ["-[ ] no space\n\n\\- [ ] escaped\n\n- \\[ ] escaped\n- [x](link)\n- [ ]", []],
])("%j is read as it is rendered", (text, expected) => {
  const items = itemsOf(text);
  expect(items.map(({ title, parent }) => (parent === undefined ? title : `${items[parent].title}/${title}`))).toEqual(
    expected,
  );
});

test("an underlined heading and struck-out words give a status", () => {
  expect(itemsOf("- [ ] ~~A~~\n\nIn Progress\n---\n- [ ] B").map(({ status }) => status)).toEqual([
    "dropped",
    "in-progress",
  ]);
});

test("the empty lines of a task's quote are not left over as prose", () => {
  expect(readChecklist(["- [ ] A", "  > one", "  >", "  > two"]).rest.join("")).toBe("");
});

test("a step of a quoted task stays in the quote", () => {
  const text = "> 1. [ ] A\n";
  expect(addStep(text, itemsOf(text)[0], undefined, { id: "abcdefghij", text: "B" })).toBe(
    "> 1. [ ] A\n>\n>    - [ ] B <!-- abcdefghij -->\n",
  );
});
