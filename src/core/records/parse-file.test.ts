import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { setField } from "./front-matter.ts";
import { fileNameFor } from "./layout.ts";
import { parseFile } from "./parse-file.ts";
import { renderFrontMatter } from "./render-fields.ts";
import { parseTime } from "./times.ts";

const berlinWinter = () => 60;
const parse = (text, inner = "rules/a.md") =>
  parseFile(text, { path: `.memory/${inner}`, inner, scope: "shared" }, berlinWinter);
const first = (text, inner) => parse(text, inner).records[0];

describe("a record file", () => {
  test("with front matter", () => {
    const text = `---\ncreated: 2026-03-04T08:30:00Z\nby: agent\ntags: [database, 12345e6789]\npaths: ["src/db/**"]\nsupersedes: [7hq2m9xk4c]\n---\n# Use PostgreSQL\n\nWhy: transactions.\n`;
    expect(first(text, "decisions/use--abcdefghij.md")).toMatchObject({
      id: "abcdefghij",
      kind: "decision",
      title: "Use PostgreSQL",
      body: "Why: transactions.",
      bodyLine: 10,
      by: "agent",
      created: "2026-03-04T09:30:00+01:00",
      tags: ["database", "12345e6789"],
      paths: ["src/db/**"],
      supersedes: ["7hq2m9xk4c"],
    });
  });

  test("may be one plain line, and keeps its derived id when it is superseded", () => {
    const plain = first("Use tabs\n", "decisions/tabs.md");
    expect(plain).toMatchObject({ title: "Use tabs", body: "", by: "person", created: null });
    expect(plain.id).toMatchInlineSnapshot(`"8rwhy9u0un"`);
    expect(first("Use tabs\n", "decisions/superseded/tabs.md").id).toBe(plain.id);
  });

  test.each([
    ["paths: **/*.ts", { paths: ["**/*.ts"] }],
    ["paths: [*.md, src/*.{js,ts}]", { paths: ["*.md", "src/*.{js,ts}"] }],
    ["paths:\n  - *.md\n  - src\\db", { paths: ["*.md", "src/db"] }],
    ["Tags: auth, tokens", { tags: ["auth", "tokens"] }],
    ["title: Fix: the build", { title: "Fix: the build" }],
  ])("is read from loose front matter: %j", (fields, expected) => {
    expect(parse(`---\n${fields}\n---\nText\n`)).toMatchObject({ records: [expected], problems: [] });
  });

  test.each([
    ["---\ntags: [open\nby: agent\n---\nText", "bad-front-matter"],
    ["---\ntags: [a]\nText", "bad-front-matter"],
    ["---\ncreated: 03/04/2026\n---\nText", "bad-field"],
    ["---\ntags: {a: b}\n---\nText", "bad-field"],
    ["Text\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "conflict-markers"],
  ])("keeps its text and names the fault in %j", (text, code) => {
    const { records, problems } = parse(text);
    expect(problems).toMatchObject([{ code, path: ".memory/rules/a.md" }]);
    expect(records[0].title + records[0].body).toContain("Text");
  });

  test("never crashes the parser", () => {
    const piece = fc.constantFrom(
      "---",
      "\n",
      "\r\n",
      "# ",
      "- [ ] ",
      "  ",
      "tags: ",
      "[",
      "&a ",
      "*a",
      "```",
      "<!--",
      "-->",
      "x",
      "(BLOCKER: ",
      ")",
    );
    fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 60 }),
        fc.constantFrom("rules/a.md", "tasks/a.md", "logs/a.md"),
        (pieces, inner) => {
          for (const { id, title } of parse(pieces.join(""), inner).records)
            expect(`${id} ${title}`).toMatch(/^[0-9a-z]{10} ./);
        },
      ),
    );
  });
});

describe("front matter", () => {
  test("gives back whatever was written", () => {
    const value = fc
      .string({ unit: "grapheme", minLength: 1 })
      .map((text) => text.replace(/\s+/g, " ").trim())
      .filter(Boolean);
    fc.assert(
      fc.property(fc.array(fc.oneof(value, fc.constantFrom("null", "1e5", "no", "a: b", "*x"))), (tags) => {
        expect(first(`${renderFrontMatter({ by: "agent", tags })}Text`).tags).toEqual(tags);
      }),
    );
  });

  test("is edited one key at a time", () => {
    const text = "---\r\n# mine\r\ntags:\r\n  - a\r\nowner: me\r\n---\r\nText";
    expect(setField(text, "tags", ["b"])).toBe("---\r\n# mine\r\ntags: [b]\r\nowner: me\r\n---\r\nText");
    expect(setField("Text\n", "tags", ["b"])).toBe("---\ntags: [b]\n---\nText\n");
  });
});

test.each([
  ["2026-03-04", "2026-03-04"],
  ["2026/3/4", "2026-03-04"],
  ["March 4, 2026", "2026-03-04"],
  ["4 Mar 2026", "2026-03-04"],
  ["25.03.2026", "2026-03-25"],
  ["2026年3月4日", "2026-03-04"],
  ["2026-03-04 9:30 pm", "2026-03-04T21:30:00+01:00"],
  ["2026-03-04T23:30:00-05:00", "2026-03-05T05:30:00+01:00"],
  ["03/04/2026", undefined],
  ["2026-02-30", undefined],
  ["soon", undefined],
])("the time %s is %s", (written, text) => {
  expect(parseTime(written, berlinWinter)?.text).toBe(text);
});

test.each([
  ["Use PostgreSQL, not MongoDB", "use-postgresql-not-mongodb"],
  ['a<b>:"c"/d\\e|f?*.', "a-b-c-d-e-f"],
  ["使用 PostgreSQL 数据库", "使用-postgresql-数据库"],
  ["../..", "record"],
  ["数".repeat(300), "数".repeat(48)],
])("the file name for %s is legal everywhere", (title, slug) => {
  expect(fileNameFor(title, "abcdefghij")).toBe(`${slug}--abcdefghij.md`);
});
