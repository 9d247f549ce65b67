import { describe, expect, test } from "vitest";
import { IMPORTERS } from "./importers.ts";
import { REST_KEY, readSource } from "./read-source.ts";

/** Also checks that Windows line ends change nothing. */
function read(path: string, text: string, codes: string[] = []) {
  const [clean, windows] = [text, text.replaceAll("\n", "\r\n")].map((each) =>
    readSource({ path, text: each, neighbours: () => [], zone: () => 0, report: (code) => codes.push(code) }),
  );
  expect(windows.records).toEqual(clean.records);
  return clean.records.filter(({ key }) => key !== REST_KEY);
}
const titles = (path: string, text: string) => read(path, text).map(({ title }) => title);

test.for([
  [".serena/memories/auth/login.md", ".serena/memories"],
  [".specify/memory/constitution.md", ".specify/memory/constitution.md"],
  [".context/LEARNINGS.md", ".context/LEARNINGS.md"],
  [".context/Conventions.md", ".context/Conventions.md"],
  [".context/steering/tech.md", ".context/steering"],
  [".mulch/expertise/db.jsonl", ".mulch/expertise"],
  ["tasks/lessons.md", "tasks/lessons.md"],
  ["docs/Lessons-Learned.md", "docs/Lessons-Learned.md"],
  [".devin/rules/a.md", ".devin/rules"],
  ["web/.Kiro/Steering/a.md", "web/.Kiro/Steering"],
  ["AGENTS.override.md", "AGENTS.override.md"],
  ...["course/week-1/lessons.md", ".mulch/archive/db.jsonl", ".context/AGENT_PLAYBOOK.md", ".serena/project.yml"].map(
    (path) => [path],
  ),
])("%s is found as %s", ([path, claim]) => {
  expect(IMPORTERS.map((each) => each.claims(path)).find(Boolean)).toBe(claim);
});

describe("a rule is sent when its host would send it", () => {
  test.for([
    [".windsurf/rules/a.md", "trigger: always_on\nglobs: '*.c'", []],
    [".windsurf/rules/a.md", "trigger: Glob\nglobs: *.c, src/**", ["*.c", "src/**"]],
    [".windsurf/rules/a.md", "trigger: model_decision\ndescription: On C"],
    [".devin/rules/a.md", "trigger: manual"],
    [".kiro/steering/a.md", "name: a", []],
    [".kiro/steering/a.md", 'inclusion: fileMatch\nfileMatchPattern: ["*.c", "*.h"]', ["*.c", "*.h"]],
    [".kiro/steering/a.md", "inclusion: auto"],
    [".kiro/steering/a.md", "inclusion: manual"],
    [".context/steering/a.md", "inclusion: always", []],
    [".cursor/rules/a.mdc", "description: On C"],
    [".claude/rules/a.md", "globs: '*.c'", []],
    [".clinerules/a.md", "paths: []"],
    [".github/instructions/a.instructions.md", "applyTo: '**'\nexcludeAgent: coding-agent"],
    [".github/instructions/a.instructions.md", "excludeAgent: [code-review, cloud-agent]"],
    [".github/instructions/a.instructions.md", "applyTo: '*.c'\nexcludeAgent: code-review", ["*.c"]],
    [".github/instructions/notes.md", "applyTo: '**'"],
  ])("%s with %j", ([path, fields, paths]) => {
    expect(read(path, `---\n${fields}\n---\nUse tabs.\n`)).toMatchObject([
      paths ? { kind: "rule", paths } : { kind: "knowledge" },
    ]);
  });

  test("fields below the title still count", () => {
    expect(read(".windsurf/rules/a.md", "# Tabs\n\n---\nTrigger: glob\nGlobs: '*.c'\n---\nUse tabs.\n")).toMatchObject([
      { title: "Tabs", body: "Use tabs.", paths: ["*.c"] },
    ]);
  });

  test("a mode that the host does not have is reported", () => {
    const codes = [];
    expect(read(".kiro/steering/a.md", "---\ninclusion: often\n---\nUse tabs.\n", codes)).toMatchObject([
      { kind: "knowledge" },
    ]);
    expect(codes).toContain("unknown-mode");
  });
});

describe("a constitution", () => {
  const PATH = ".specify/memory/constitution.md";

  test("gives a rule for each principle, and none for what it says of itself", () => {
    const text = `<!--\nReport: 1.0 to 1.1\n-->\n# Shop Constitution\n\n## Core Principles\n\n### I. Tests first\n\nWrite the test, and see it fail.\n\n### II. Docs\n\nDocument every command.\n\n## Governance\n\nAmend it by vote.\n\n**Version**: 1.1.0 | **Ratified**: 2026-03-04\n`;
    expect(read(PATH, text)).toMatchObject([
      { kind: "rule", title: "I. Tests first", body: "Write the test, and see it fail." },
      { kind: "rule", title: "II. Docs" },
    ]);
  });

  test("gives none before it is filled in", () => {
    expect(
      read(PATH, "# [PROJECT_NAME]\n\n### [PRINCIPLE_1_NAME]\n<!-- Such as: tests -->\n[PRINCIPLE_1_DESCRIPTION]\n"),
    ).toEqual([]);
  });

  test("of ctx has boxes that are no tasks, and holds for its own folder", () => {
    expect(
      read("api/.context/CONSTITUTION.md", "# Constitution\n\n## Security\n\n* [ ] Never commit keys\n"),
    ).toMatchObject([{ kind: "rule", title: "Security", paths: ["api/**"] }]);
  });
});

test("each of Serena's memories is a fact, unless it has been put away", () => {
  expect(read(".serena/memories/auth/login_flow.md", "Sessions last a day.\n")).toMatchObject([
    { kind: "fact", title: "auth: login flow", body: "Sessions last a day.", tags: ["auth"] },
  ]);
  expect(read(".serena/memories/_archive/old.md", "Sessions last a week.\n")).toEqual([]);
});

test("Mulch's records keep their types, files, dates and links", () => {
  const lines = [
    { type: "Convention ", content: "Tables have plural names", classification: "foundational" },
    { type: "convention", content: "Freeze the schema", classification: "tactical" },
    { id: "mx-1", type: "decision", title: "Use MySQL", rationale: "It is there" },
    {
      id: "mx-2",
      type: "decision",
      title: "Use SQLite",
      rationale: "One file",
      supersedes: ["mx-1"],
      recorded_at: "2026-03-04T10:00:00.000Z",
    },
    { type: "failure", description: "VACUUM fails in a transaction", resolution: "Run it outside" },
    {
      type: "pattern",
      name: "Migrations",
      description: "Add, then drop",
      files: ["db/run.ts"],
      dir_anchors: ["db/sql"],
    },
    { type: "guide", name: "Old way", description: "By hand", status: "archived" },
  ];
  expect(read(".mulch/expertise/db.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"))).toMatchObject([
    { kind: "rule", title: "Tables have plural names", tags: ["db"] },
    { kind: "fact", title: "Freeze the schema" },
    { kind: "decision", key: "mx-1" },
    {
      kind: "decision",
      body: "One file",
      supersedes: [{ key: "mx-1" }],
      created: expect.stringMatching(/^2026-03-04T10:00/),
    },
    { kind: "fact", body: "resolution: Run it outside" },
    { kind: "fact", title: "Migrations", paths: ["db/run.ts", "db/sql"] },
    { kind: "knowledge" },
  ]);
});

describe("a lessons file", () => {
  const PATH = "tasks/lessons.md";
  const BOTH = ["Pin the image", "Quote the path"];

  test.for([
    "- Pin the image\n- Quote the path\n",
    "# Lessons\n\nRead these first.\n\n1. Pin the image\n   It moved.\n2. **Quote the path**\n",
    "# Lessons\n\n## Lessons log\n\n### Pin the image\n\nIt moved.\n\n- once\n\n### Quote the path\n\nIt split.\n",
    "## Pin the image\n\n- **Domain:** CI\n- **Root cause:** It moved\n- **Fix:** A digest\n\n---\n\n## Quote the path\n\nIt split.\n",
    "## Pin the image\n\n### Problem\n\nIt moved.\n\n### Fix\n\nA digest.\n\n## Quote the path\n\n### Problem\n\nIt split.\n",
    "# Lessons\n\n## Format\n\nOne line each.\n\n## Pin the image\n\nIt moved.\n\n## ~~Retry~~\n\nWrong.\n\n## Wait\n\n**Status**: Superseded\n\n## Quote the path\n\nIt split.\n",
  ])("%j", (text) => expect(titles(PATH, text)).toEqual(BOTH));

  test.for([
    "## [2026-03-04-051426] Pin the image\n\nIt moved.\n",
    "## 2026/3/4: Pin the image\n\nIt moved.\n",
    "## 4 March 2026 — Pin the image\n\nIt moved.\n",
    "## March 4, 2026\n\n- Pin the image\n",
    "- 2026-03-04 - Pin the image\n",
    "### Pin the image\n\n**Discovered**: 2026-03-04\n\nIt moved.\n",
  ])("%j has its date", (text) => {
    expect(read(".context/LEARNINGS.md", text)).toMatchObject([
      { kind: "fact", title: "Pin the image", created: "2026-03-04" },
    ]);
  });

  test("keeps the headings above an entry in its title, and leaves out what they retire", () => {
    const text =
      "# Lessons\n\n## Don't\n\n- Commit to main\n\n## Dead ends\n\n### Caching\n\nToo slow.\n\n## Outdated\n\n### Deploys\n\n- Use FTP\n\n## Use yarn (superseded)\n\nIt was fast.\n\n## Use npm [DEPRECATED]\n\nIt was there.\n";
    expect(titles(PATH, text)).toEqual(["Don't: Commit to main", "Dead ends: Caching"]);
  });

  test("that is a table has an entry in each row", () => {
    const text =
      "# Lessons\n\n| # | Date | Mistake | Rule |\n|---|---|---|---|\n| 1 | 2026-03-04 | No pin | Use a digest |\n| 2 | 2026-03-05 | No quotes | Quote |\n";
    expect(read(PATH, text)).toMatchObject([
      { title: "Mistake: No pin", body: expect.stringContaining("Rule: Use a digest"), created: "2026-03-04" },
      { title: "Mistake: No quotes" },
    ]);
  });

  test("with labelled items has an entry wherever the labels begin again", () => {
    const entry = (day, words) => `- **Date:** 2026-03-0${day}\n- **Mistake:** ${words}\n- **Rule:** Check first\n\n`;
    expect(read(PATH, `# Lessons\n\n${entry(4, "No pin")}${entry(5, "No quotes")}`)).toMatchObject([
      { title: "Mistake: No pin", created: "2026-03-04" },
      { title: "Mistake: No quotes", created: "2026-03-05" },
    ]);
  });

  test.for([
    "# Lessons\n\n(To be filled in)\n",
    "## Lessons\n\n_No lessons yet._\n",
    "- **Date:** YYYY-MM-DD\n- **Mistake:** …\n",
  ])("%j has no entry", (text) => expect(titles(PATH, text)).toEqual([]));
});
