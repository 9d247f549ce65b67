import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tempProject, titles } from "../../support/project.ts";

const file = (title, body = "", fields = {}) =>
  `---\n${Object.entries({ created: "2025-06-15", ...fields })
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join("")}---\n# ${title}\n\n${body}\n`;

/** A store of hand-written logs, each given as title, body and front matter. */
function storeOf(...logs) {
  const project = tempProject({ git: false });
  for (const [index, log] of logs.entries()) project.write(`.memory/logs/${index}.md`, file(...log));
  return { ...project, memory: project.memory, find: async (...args) => titles(await project.memory.search(...args)) };
}

const LOGS = [
  ["Retries", "The worker retried failing deliveries."],
  ["Identifier", "Calls getUserProfileById and reads MAX_POOL_SIZE."],
  ["Path", "Tidied.", { paths: ["src/billing/invoice-writer.ts"] }],
  ["In order", "We hit the rate limit twice."],
  ["Out of order", "We limit the frame rate."],
  ["Dated", "Shipped.", { created: "2026-03-04T09:30:00Z" }],
  ["Accents", "The café on Hauptstraße wants a resume."],
  ["Chinese", "我们决定用缓存来加速数据库查询。小猫很好。"],
  ["Japanese", "ログイン画面の認証エラーを修正しました。"],
  ["Korean", "데이터베이스에서 결제를 처리합니다."],
  ["Thai", "แก้ไขระบบชำระเงินเรียบร้อยแล้ว"],
  ["Hindi", "भुगतान प्रणाली"],
  ["Symbols", "First line.\nPrefer => in C++ glue, to be safe. 🚀"],
  ["Database", "Moved everything to postgres for authentication."],
];

describe("a query finds its record and no other", () => {
  test.each([
    ["a question", "why was the worker retrying a delivery?", "Retries"],
    ["a stem", "fails", "Retries"],
    ["part of an identifier", "UserProfile", "Identifier"],
    ["an identifier in lower case", "getuserprofilebyid", "Identifier"],
    ["an identifier in another style", "maxPoolSize", "Identifier"],
    ["a path", "src/billing/invoice-writer.ts", "Path"],
    ["a Windows path", "src\\billing", "Path"],
    ["a phrase", '"rate limit"', "In order"],
    ["a phrase in curly quotes", "“Rate-Limit”", "In order"],
    ["a phrase written as an identifier", '"rate_limit"', "In order"],
    ["a phrase of small words", '"to be"', "Symbols"],
    ...["2026-03-04", "4 March 2026", "March 4th, 2026", "March 2026", "March 4"].map((date) => [
      "a date",
      date,
      "Dated",
    ]),
    ["no accent", "cafe", "Accents"],
    ["an accent too many", "résumé", "Accents"],
    ["a combining accent", "CAFE\u0301", "Accents"],
    ["a spelt-out letter", "hauptstrasse", "Accents"],
    ["wide letters", "ｐｏｓｔｇｒｅｓ", "Database"],
    ["two Chinese characters", "缓存", "Chinese"],
    ["one Chinese character", "猫", "Chinese"],
    ["one Chinese character and a mark", "猫？", "Chinese"],
    ["lone Chinese characters", "狗 猫", "Chinese"],
    ["Japanese", "認証", "Japanese"],
    ["half-width kana", "ﾛｸﾞｲﾝ", "Japanese"],
    ["Korean without its particle", "결제", "Korean"],
    ["Thai", "ชำระเงิน", "Thai"],
    ["Hindi", "भुगतान", "Hindi"],
    ...["=>", "C++", "🚀"].map((text) => ["symbols", text, "Symbols"]),
    ...[
      '"postgres',
      "postgres*",
      "-postgres",
      "NOT postgres",
      "title:postgres",
      "NEAR(postgres)",
      "^postgres');--",
    ].map((text) => ["query syntax as text", text, "Database"]),
  ])("by %s: %s", async (_, query, title) => {
    expect(await storeOf(...LOGS).find(query)).toEqual([title]);
  });
});

test("any text is a query, and its hits are distinct and best first", async () => {
  const { memory } = storeOf(...LOGS);
  const piece = fc.oneof(
    fc.constantFrom(
      ...`" ' * ( ) [ { : ^ - % \\ § 「 」 AND OR rate limit postgers 缓 存 2026-13-45 __proto__`.split(" "),
      " ",
    ),
    fc.string({ unit: "grapheme", maxLength: 5 }),
  );
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 8 }), fc.boolean(), async (pieces, tagsOnly) => {
    const hits = await memory.search(`${pieces.join("")}?`, { tagsOnly });
    expect(new Set(hits.map(({ id }) => id)).size).toBe(hits.length);
    expect(hits).toEqual(hits.toSorted((a, b) => b.score - a.score));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("every kind is searched, and --kind picks one", async () => {
  const { memory, write } = storeOf(["Zebra log"]);
  await memory.rule({ text: "Zebra rule" });
  await memory.decide({ text: "Zebra decision", why: "Stripes" });
  await memory.remember({ text: "Zebra fact" });
  await memory.handoff({ now: "Zebra hand-off" });
  write(".memory/tasks/a.md", "- [ ] Zebra task\n");
  write(".memory/knowledge/a.txt", "Zebra notes");
  write(".memory/PROJECT_CONTEXT.md", "Zebra shop");
  const kinds = ["context", "decision", "fact", "handoff", "knowledge", "log", "rule", "task"];
  expect((await memory.search("zebra")).map(({ kind }) => kind).sort()).toEqual(kinds);
  for (const kind of kinds) expect(await memory.search("zebra", { kind })).toMatchObject([{ kind }]);
});

test("--since includes its day, and --limit keeps the best, the newer first among equals", async () => {
  const days = Array.from({ length: 12 }, (_, index) => `2026-01-${index + 10}`);
  const { find } = storeOf(...days.map((created) => [`Day ${created.slice(8)}`, "Zebra", { created }]));
  expect(await find("zebra")).toHaveLength(10);
  expect(await find("zebra", { limit: 99 })).toHaveLength(12);
  expect(await find("zebra", { limit: 1 })).toEqual(["Day 21"]);
  expect(await find("zebra", { since: "2026-01-20" })).toEqual(["Day 21", "Day 20"]);
});

test("a phrase is found among many records that only have its words", async () => {
  const others = Array.from({ length: 120 }, (_, index) => [`Limit rate ${index}`]);
  const { find } = storeOf(["Wanted", `${"Padding words. ".repeat(30)}A rate limit.`], ...others);
  expect(await find('"rate limit"')).toEqual(["Wanted"]);
});

test("a phrase is found in a long document whose best passage only has its words", async () => {
  const padding = "Padding words.\n\n".repeat(300);
  const { find } = storeOf([
    "Wanted",
    `${"Limit the rate. ".repeat(9)}\n\n${padding}A rate limit.`.replaceAll("rate. Limit", "rate so limit"),
  ]);
  expect(await find('"rate limit"')).toEqual(["Wanted"]);
});

describe("a word with no hits", () => {
  test.each([
    ["postgers", "postgers", "postgres"],
    ["Ostgres", "Ostgres", "postgres"],
    ["bostgres", "bostgres", "postgres"],
    ["autentication", "autentication", "authentication"],
    ["authent1 authen", "authen", "authentication"],
    ["换成postgers吧", "postgers", "postgres"],
  ])("in %s is retried as its nearest", async (query, from, to) => {
    expect(await storeOf(...LOGS).memory.search(query)).toMatchObject([
      { title: "Database", corrected: { [from]: to } },
    ]);
  });

  test("is left alone if it is quoted or near nothing", async () => {
    const { find } = storeOf(...LOGS);
    expect([await find('"postgers"'), await find("xylophone")]).toEqual([[], []]);
  });

  test("is named in the output, and a word with hits is not", () => {
    const { run } = storeOf(...LOGS);
    expect(run(["search", "postgers"]).stdout).toMatch(/^Nothing has "postgers", so "postgres" was searched for\.\n/);
    expect(run(["search", "postgres"]).stdout).not.toContain("Nothing has");
  });
});

describe("tags", () => {
  const tagged = () =>
    storeOf(
      ["In the body", "A webhook arrived late from the gateway."],
      ["Webhook title", "Something arrived late from the gateway."],
      ["In the tags", "Something arrived late from the gateway.", { tags: ["webhooks", "token-refresh"] }],
    );

  test("weigh more than a title, and a title more than a body", async () => {
    expect(await tagged().find("webhook")).toEqual(["In the tags", "Webhook title", "In the body"]);
  });

  test.each([
    ["webhook", ["In the tags"]],
    ['"token refresh"', ["In the tags"]],
    ...["gateway", "title", "2025-06-15", "the", '"refresh token"'].map((query) => [query, []]),
  ])("are all that --tags-only matches: %s", async (query, found) => {
    expect(await tagged().find(query, { tagsOnly: true })).toEqual(found);
  });
});

describe("a retired record", () => {
  test("gives way to its latest successor, unless --all is given", async () => {
    const { memory, run } = storeOf();
    const first = await memory.decide({ text: "Use MongoDB", why: "Loose documents" });
    const second = await memory.decide({ text: "Use SQLite", why: "Small", supersedes: first.id });
    const third = await memory.decide({ text: "Use PostgreSQL", why: "Transactions", supersedes: second.id });
    for (const query of ["mongodb", '"loose documents"'])
      expect(await memory.search(query)).toMatchObject([{ id: third.id, status: "active", replaces: first.id }]);
    expect(await memory.search("use")).toMatchObject([{ id: third.id }]);
    expect(await memory.search("mongodb", { all: true })).toMatchObject([{ id: first.id, status: "superseded" }]);
    expect(run(["search", "mongodb"]).stdout).toContain(`replaces ${first.id}, which matched`);
    expect(run(["search", "mongodb", "--all"]).stdout).toContain("(superseded by ");
  });

  test("does not bring a successor of another kind past --kind", async () => {
    const { memory, find } = storeOf();
    const old = await memory.decide({ text: "Use MongoDB", why: "Loose documents" });
    await memory.rule({ text: "Use SQLite", supersedes: old.id });
    expect([await find("mongodb"), await find("mongodb", { kind: "decision" })]).toEqual([["Use SQLite"], []]);
  });

  test("is not found if it expired or was forgotten, nor revived when its successor is forgotten", async () => {
    const { memory, find, write } = storeOf();
    write(".memory/facts/a.md", file("Zebra freeze", "", { expires: "2020-01-01" }));
    const old = await memory.rule({ text: "Zebra stripes" });
    const next = await memory.rule({ text: "Zebra spots", supersedes: old.id });
    await memory.forget(next.id);
    expect(await find("zebra")).toEqual([]);
    expect((await find("zebra", { all: true })).sort()).toEqual(["Zebra freeze", "Zebra stripes"]);
  });
});

describe("a hit", () => {
  const padding = "Nothing of note happened on that day. ".repeat(20);

  test.each([
    ["zebras", `First.\n${padding}A zebra came. ${padding}`, "A zebra came."],
    ["缓存", `${"这里没有什么。".repeat(60)}缓存坏了。`, "缓存坏了"],
    ["zebra", `${"Ｗｅｌｌ… … … ".repeat(60)}A zebra came. ${padding}`, "A zebra came."],
    ["log", `The catalog. ${padding}A log came. ${padding}`, "A log came."],
    ["zebra", "First.\n\n## Zebra crossing\n\nLast.", "Zebra crossing"],
    ["=>", `First.\n${padding}Prefer => here.`, "Prefer => here."],
    ["猫", "第一行。\n小猫很好。", "小猫很好"],
    ['"to be"', "First.\nIt has to be so.", "has to be so"],
  ])("for %s has a short snippet that shows the match", async (query, body, shown) => {
    const [{ snippet }] = await storeOf(["Note", body]).memory.search(query);
    expect(snippet).toContain(shown);
    expect(snippet.length).toBeLessThan(205);
  });

  test("is a record with its cost in tokens, the same in the library and as JSON", async () => {
    const project = storeOf(["Short", "Zebra"], ["Long", `Zebra. ${padding}`]);
    const hits = project.json(["search", "zebra"]);
    expect(hits).toEqual(await project.memory.search("zebra"));
    const listed = await project.memory.list();
    for (const hit of hits) expect(hit).toMatchObject(listed.find(({ id }) => id === hit.id));
    expect(hits[0].tokens).toBeLessThan(6);
    expect(hits[1].tokens).toSatisfy((tokens) => tokens > 140 && tokens < 240);
    expect(project.run(["search", "a", "zebra", "--limit", "1"]).stdout).toBe(
      `${hits[0].id}  log        2025-06-15  Short\n  Zebra\n  .memory/logs/0.md · ${hits[0].tokens} tokens\n`,
    );
  });

  test("explains its score, in words that were typed", async () => {
    const project = storeOf(["Zebra", "A zebra crossing", { tags: ["zebra"] }], ["Other", "Crossing"]);
    const query = "zebras crossing 2025-06-15";
    const [{ score, explanation }] = await project.memory.search(query, { explain: true });
    const { terms, closeness, wordOrder } = explanation;
    expect(terms[0]).toMatchObject({ word: "zebras", in: ["tags", "title", "body"], passages: 1 });
    expect(terms.reduce((sum, { points }) => sum + points, closeness + wordOrder)).toBeCloseTo(score, 1);
    const { stdout } = project.run(["search", query, "--explain"]);
    expect(stdout).toMatch(/score \d.*"zebras" in tags, title, body; found in 1 place.*words close together/s);
    expect(stdout).toContain('"2025-06-15" in date');
    expect(stdout).not.toContain("§");
  });
});

describe("a long knowledge file", () => {
  const prose = "The quick brown fox jumps over the lazy dog. ";

  test("is found once, by a passage whose lines hold the word", async () => {
    const project = storeOf();
    const block = fc.constantFrom(
      "",
      "",
      " ",
      "## Part",
      "```",
      "<!-- note -->",
      prose,
      prose.repeat(9),
      prose.repeat(70),
    );
    const blocks = fc.array(block, { maxLength: 30, size: "max" });
    const heads = fc.constantFrom(
      [],
      ["# Guide"],
      ["", "Guide", "=====", ""],
      ["---", "tags: [a]", "---", "", "# Guide", ""],
    );
    const property = fc.asyncProperty(heads, blocks, blocks, fc.constantFrom("\n", "\r\n"), async (head, a, b, end) => {
      const lines = [...head, prose, ...a, "A zebra came.", ...b, prose.repeat(70)];
      project.write(".memory/knowledge/guide.md", lines.join(end));
      const [hit, ...others] = await project.memory.search("zebra");
      expect(others).toEqual([]);
      const { from, to } = hit.lines;
      expect(lines.slice(from - 1, to)).toContain("A zebra came.");
      expect([lines[from - 1].trim(), lines[to - 1].trim()]).not.toContain("");
      expect(hit.tokens).toBeLessThan(900);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("is shown with its line numbers", () => {
    const project = storeOf();
    const sections = ["One", "Two", "Three"].map((name) => `## ${name}\n\n${prose.repeat(25)}\nEnd of ${name}.\n`);
    project.write(".memory/knowledge/guide.md", `# Guide\n\n${sections.join("\n")}`);
    expect(project.run(["search", "two"]).stdout).toContain(".memory/knowledge/guide.md:8-11 · ");
  });
});

test("no hits is an answer, not a failure", () => {
  const project = storeOf();
  expect(project.run(["search", "zebra"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Nothing matches/),
  });
  expect(project.json(["search", "zebra"])).toEqual([]);
});

test.each([
  [[], "query"],
  [[" "], "is empty"],
  ...["0", "1.5", "many"].map((limit) => [["a", "--limit", limit], "whole number"]),
  [["a", "--kind", "note"], "decision"],
  [["a", "--since", "01/02/2026"], "YYYY-MM-DD"],
])("search %j is wrong usage", (args, message) => {
  const { status, stdout, stderr } = storeOf().run(["search", ...args]);
  expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("a commit is shown by a whole sentence, and not for one common word beside a record that has them all", async () => {
  const project = tempProject();
  await project.memory.decide({ text: "Use PostgreSQL as the database for orders", why: "Transactions" });
  project.commit("Use the shared scanner");
  project.write("a.ts", "");
  project.commit("Add an index\n\nListing orders made the database\nread every row.");
  expect(await project.memory.search("which database do we use for orders")).toMatchObject([
    { kind: "decision" },
    { title: "Add an index", snippet: "Listing orders made the database read every row." },
  ]);
});
