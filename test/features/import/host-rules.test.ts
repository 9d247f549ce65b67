// Other hosts' instruction and rule files: who is sent them, and what `import`, `why` and `check` say of them.
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { codes, isPosix, tempFolder, tempProject } from "../../support/project.ts";

const CENTS = "Amounts are whole cents.\n";
const TABS = "Indent with tabs.\n";

function having(files, links = {}) {
  const project = tempProject();
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(project.path(path)), { recursive: true });
    symlinkSync(target, project.path(path));
  }
  return project;
}

async function imported(files, links = {}) {
  const project = having(files, links);
  return { project, ...(await project.memory.import()) };
}

const briefOf = async (project, host) => (await project.memory.brief({ host })).text;
const rulesOf = async ({ memory }) =>
  Object.fromEntries((await memory.list({ kind: "rule" })).map(({ title, paths }) => [title, paths]));

describe("a file written for one host", () => {
  test("goes only to hosts with no instructions of their own, and is found by search all the same", async () => {
    const { project } = await imported({ "CLAUDE.md": TABS, "GEMINI.md": CENTS });
    expect(await briefOf(project, "claude")).not.toMatch(/cents|tabs/);
    expect(await briefOf(project, "gemini")).not.toMatch(/cents|tabs/);
    expect(await briefOf(project, "codex")).toMatch(/tabs[\s\S]*cents/);
    expect(await project.memory.search("cents")).toMatchObject([{ source: "GEMINI.md" }]);
  });

  test("is held back from the brief that such a host's agent asks for itself", async () => {
    const { project } = await imported({ "CLAUDE.md": TABS, "GEMINI.md": `# **Money**\n\n${CENTS}` });
    expect(project.run(["brief"]).stdout).toMatch(/\] Money\s+Amounts/);
    expect(project.run(["brief"], { env: { CLAUDECODE: "1" } }).stdout).not.toMatch(/cents|tabs/);
  });

  test("is held back from a prompt and a file's rules too", async () => {
    const sql = "---\nglobs: '*.sql'\n---\nName every constraint.\n";
    const { project } = await imported({ "CLAUDE.md": TABS, "GEMINI.md": CENTS, ".cursor/rules/sql.mdc": sql });
    await project.hook("SessionStart.startup");
    expect((await project.hook("UserPromptSubmit", { prompt: "Are amounts whole cents?" })).text).not.toContain(
      "cents",
    );
    expect((await project.memory.brief({ host: "claude", path: "a.sql" })).text).toBe("");
    expect((await project.memory.brief({ host: "codex", path: "a.sql" })).text).toContain("constraint");
  });

  test.for([
    ["only memslip's block", { "CLAUDE.md": "<!-- memslip:start -->\nRead memory.\n<!-- memslip:end -->\n" }],
    ["only a pointer", { "CLAUDE.md": "# Shop\n\nSee GEMINI.md for everything.\n" }],
    ["only one person's", { "CLAUDE.local.md": TABS }],
    ["about another folder", { "web/CLAUDE.md": TABS }],
  ])("still goes to a host whose own file is %s", async ([, files]) => {
    const { project } = await imported({ "GEMINI.md": CENTS, ...files });
    expect(await briefOf(project, "claude")).toContain("cents");
  });

  test("is named by the summary and by why, whose fix sends it to every host", async () => {
    const project = having({ "CLAUDE.md": TABS, "GEMINI.md": CENTS });
    project.run(["init", "--host", "claude", "--yes"]);
    expect(project.run(["import"]).stdout).toMatch(/GEMINI.md.*\n.*1 rule \(shared; not sent to Claude Code\)/);
    await project.hook("SessionStart.startup");
    const { verdict, evidence, fix } = await project.memory.why("amounts are whole cents");
    expect([verdict, evidence[0], fix]).toEqual([
      "not-matched",
      "GEMINI.md says this, but it is written for another host, and this one has CLAUDE.md.",
      "memslip import GEMINI.md --all-hosts",
    ]);
    expect(project.run(fix.split(" ").slice(1)).stdout).not.toContain("not sent");
    expect(await briefOf(project, "claude")).toContain("cents");
    expect(await briefOf(project, "gemini")).not.toContain("cents");
  });

  test("is not repeated from a twin, or from the rule that the host's file was compiled from", async () => {
    const { project } = await imported({
      "CLAUDE.md": `# Shop\n\n## Money\n\n- ${CENTS}\n## Style\n\n${TABS}`,
      "AGENTS.md": CENTS,
      ".cursor/rules/money.mdc": `---\nalwaysApply: true\n---\n# Money\n\n${CENTS}`,
    });
    await project.memory.import({ paths: ["AGENTS.md", ".cursor/rules"], allHosts: true });
    expect(await briefOf(project, "claude")).not.toContain("cents");
  });

  test("gives way to AGENTS.md, and else to the first file on each line that they share or reverse", async () => {
    const old = "- Never squash commits.\n- Use pnpm.\n- Sign tags.\n";
    const main = "- Always squash commits.\n- Use pnpm.\n";
    const withAgents = await briefOf((await imported({ "AGENTS.md": main, ".cursorrules": old })).project, "gemini");
    expect(withAgents.match(/\w+ squash|pnpm|tags/g)).toEqual(["Always squash", "pnpm"]);
    const without = await briefOf((await imported({ "CLAUDE.md": main, ".cursorrules": old })).project, "gemini");
    expect(without.match(/\w+ squash|pnpm|tags/g).sort()).toEqual(["Always squash", "pnpm", "tags"]);
  });

  test("is judged by why for the one host in use, before any session", async () => {
    const project = having({ "CLAUDE.md": TABS, "GEMINI.md": CENTS });
    expect((await project.memory.why("amounts are whole cents")).evidence.join()).toContain("only for Gemini CLI, ");
    project.run(["init", "--host", "claude", "--yes"]);
    expect((await project.memory.why("amounts are whole cents")).verdict).toBe("not-matched");
  });

  test("is sent to all once it has been copied and deleted, and so is a namesake from elsewhere", async () => {
    const project = having({ "CLAUDE.md": TABS, "GEMINI.md": CENTS });
    await project.memory.import({ paths: ["GEMINI.md"], copy: true });
    project.remove("GEMINI.md");
    const outside = `${tempFolder()}/CLAUDE.md`;
    project.write(outside, "# Reviews\n\nTwo people read each migration.\n");
    await project.memory.import({ paths: [outside] });
    expect(await briefOf(project, "claude")).toMatch(/(?=[\s\S]*cents)[\s\S]*each migration/);
  });

  test("is not sent against the host's exclusions, or past its override", async () => {
    const { project } = await imported({
      ".claude/rules/money.md": CENTS,
      ".claude/settings.local.json": '{"claudeMdExcludes": ["**/rules/{money,other}.md"]}',
      "AGENTS.md": TABS,
      "AGENTS.override.md": "Indent with spaces.\n",
    });
    expect(await briefOf(project, "claude")).not.toContain("cents");
    expect(await briefOf(project, "codex")).not.toContain("Indent");
  });

  test("reaches Codex from a folder below the one that it started in", async () => {
    const { project } = await imported({ "AGENTS.md": TABS, "web/AGENTS.md": CENTS });
    const start = (cwd) =>
      project.hook("SessionStart.startup", { session_id: cwd, cwd: project.path(cwd) }, {}, "codex");
    expect((await project.memory.brief({ host: "codex", path: "web/a.ts" })).text).toContain("cents");
    expect([(await start(".")).text, (await start("web")).text].map((text) => text.includes("web/"))).toEqual([
      true,
      false,
    ]);
  });
});

describe("a file that another takes in with @", () => {
  const FILES = {
    "CLAUDE.md": "# Shop\n\n@docs/style.md\n",
    "docs/style.md": `# Style\n\n${CENTS}\n@more.md\n`,
    "docs/more.md": TABS,
  };

  test("is known to why before any import", async () => {
    expect((await having(FILES).memory.why("indent with tabs")).evidence[0]).toContain("docs/more.md says this");
  });

  test("is read as its rules, for as long as it is taken in", async () => {
    const project = having(FILES);
    await project.memory.import({ paths: ["docs/style.md"] });
    expect(await rulesOf(project)).toEqual({});
    await project.memory.import();
    expect(await briefOf(project, "claude")).not.toMatch(/cents|tabs/);
    expect(await briefOf(project, "codex")).toMatch(/(?=[\s\S]*cents)[\s\S]*tabs/);
    project.write("CLAUDE.md", "# Shop\n");
    expect(await briefOf(project, "codex")).not.toMatch(/cents|tabs/);
  });

  test("is sent to a host whose own file names it in a way that it does not follow", async () => {
    const project = having({
      "AGENTS.md": `${TABS}@docs/style.md\n`,
      "docs/style.md": CENTS,
      "GEMINI.md": "Sign tags.\n",
    });
    project.run(["init", "--host", "codex", "--host", "gemini", "--yes"]);
    const planned = await project.memory.import({ dryRun: true });
    expect((await project.memory.import()).sources).toEqual(planned.sources);
    expect(await briefOf(project, "codex")).toContain("cents");
  });

  test("is sent to Claude Code in a subfolder, where it loads such a file only after an approval", async () => {
    const { project } = await imported({
      "CLAUDE.md": `${TABS}@docs/style.md\n@.memory/PROJECT_CONTEXT.md\n`,
      "docs/style.md": CENTS,
      ".memory/PROJECT_CONTEXT.md": "# Shop\n\nWe sell tea.\n",
      "web/a.ts": "",
    });
    const start = async (cwd) =>
      (await project.hook("SessionStart.startup", { session_id: cwd, cwd: project.path(cwd) })).text;
    expect((await start(".")).match(/tabs|cents|We sell tea/g)).toBeNull();
    expect((await start("web")).match(/tabs|cents|We sell tea/g).sort()).toEqual(["We sell tea", "cents"]);
  });

  test("holds for the folder of the file that names it, and keeps a meaning of its own", async () => {
    const { project } = await imported({
      "web/CLAUDE.md": "@../docs/style.md @../README.md @../TODO.md @../package.json\n",
      "docs/style.md": `# Style\n\n${CENTS}`,
      "README.md": "# Shop\n\nWe sell tea.\n",
      "TODO.md": "- [ ] Ship\n",
      "package.json": "{}",
    });
    const records = await project.memory.list({ all: true });
    expect(Object.fromEntries(records.map(({ source, kind, paths }) => [source, [kind, ...paths]]))).toMatchObject({
      "docs/style.md": ["rule", "web/**"],
      "README.md": ["knowledge"],
      "TODO.md": ["task"],
    });
    expect(records.map(({ source }) => source)).not.toContain("package.json");
  });

  test("stays private if git ignores it, as CLAUDE.local.md does in any case", async () => {
    const { project } = await imported({
      ".gitignore": "mine.md\n",
      "CLAUDE.md": `${TABS}@mine.md\n`,
      "mine.md": CENTS,
      "CLAUDE.local.md": "Call me Captain.\n",
    });
    expect(project.read(".memory/config.json")).not.toMatch(/mine|local/);
    expect(await project.memory.search("cents Captain")).toMatchObject([{ scope: "private" }, { scope: "private" }]);
  });
});

describe("rule folders", () => {
  test("a package's own rules hold for that package", async () => {
    const { project } = await imported({
      "apps/web/.claude/rules/styles.md": "# Styles\n\nUse CSS modules.\n",
      "apps/web/.claude/rules/sources.md": '---\npaths: ["src/**", "!src/old/**"]\n---\n# Sources\n\nDo not fetch.\n',
      "apps/api/.claude/CLAUDE.md": "# Replies\n\nKeys are snake_case.\n",
    });
    expect(await rulesOf(project)).toEqual({
      Styles: ["apps/web/**"],
      Sources: ["apps/web/src/**", "!apps/web/src/old/**"],
      Replies: ["apps/api/**"],
    });
  });

  test("Windsurf's and Kiro's are found, with their globs", async () => {
    const { project } = await imported({
      ".windsurf/rules/models.md": '---\ntrigger: glob\nglobs:\n  - "**/models.py"\n---\n# Models\n\nAdd a tenant.\n',
      ".kiro/steering/money.md": `---\ninclusion: always\n---\n# Money\n\n${CENTS}`,
    });
    expect(await rulesOf(project)).toEqual({ Models: ["**/models.py"], Money: [] });
  });

  test("a hidden rule file that the summary counts is there", async () => {
    const { project, sources } = await imported({ ".claude/rules/style.md": TABS, ".claude/rules/.money.md": CENTS });
    expect(sources.map(({ counts }) => counts.rule).reduce((sum, count) => sum + count)).toBe(2);
    expect(Object.keys(await rulesOf(project)).sort()).toEqual([".money.md", "style.md"]);
    expect((await project.memory.import()).sources.map(({ added }) => added)).not.toContain(1);
    await project.memory.import({ copy: true });
    expect(Object.keys(await rulesOf(project)).sort()).toEqual([".money.md", "style.md"]);
  });

  test("what the store cannot read back is reported, and not counted", async () => {
    const project = having({ "notes/plan.txt": "A plan\n" });
    await project.memory.import({ paths: ["notes/plan.txt"] });
    const [{ path }] = await project.memory.list({ kind: "knowledge" });
    project.remove(path);
    project.write(`${path}/in-the-way/.keep`, "");
    const { sources, problems } = await project.memory.import({ paths: ["notes/plan.txt"] });
    expect([sources, codes(problems)]).toEqual([[], ["exists", "not-stored"]]);
  });

  describe.runIf(isPosix)("behind links", () => {
    const COMMON = { "common/style.md": `# Style\n\n${TABS}`, "common/team/money.md": `# Money\n\n${CENTS}` };

    test.for([
      [{ ".claude/rules/style.md": "../../common/style.md", ".claude/rules/team": "../../common/team" }],
      [{ ".claude/rules": "../common" }],
    ])("%j gives each rule once, and follows later edits", async ([links]) => {
      const { project, sources } = await imported(COMMON, links);
      expect(sources).toMatchObject([{ source: ".claude/rules", private: false, counts: { rule: 2 } }]);
      project.write("common/team/more.md", "# More\n\nSign tags.\n");
      expect((await project.memory.list({ all: true })).map(({ kind, title }) => `${kind} ${title}`).sort()).toEqual([
        "rule Money",
        "rule More",
        "rule Style",
      ]);
      expect(await briefOf(project, "claude")).not.toMatch(/cents|tabs/);
      expect(await briefOf(project, "codex")).toContain("cents");
      expect((await project.memory.check()).problems.filter(({ severity }) => severity === "error")).toEqual([]);
    });

    test("a link out of the project or into a loop is named, and one to ignored files shares none", async () => {
      const outside = tempFolder();
      const project = having(
        {
          ".claude/rules/style.md": TABS,
          [`${outside}/money.md`]: CENTS,
          ".gitignore": "mine\n",
          "mine/a.md": "Captain.\n",
        },
        { ".claude/rules/out": outside, ".claude/rules/up": "..", ".claude/rules/own": "../../mine" },
      );
      await project.memory.import();
      expect(project.warnings.filter(({ code }) => code === "link-not-followed").map(({ path }) => path)).toEqual([
        ".claude/rules/out",
        ".claude/rules/up",
      ]);
      expect(await project.memory.export()).not.toMatch(/cents|Captain/);
    });

    test("an instruction file is read as one, wherever its text is kept", async () => {
      const { project } = await imported(COMMON, { "CLAUDE.md": "common/style.md", "GEMINI.md": "CLAUDE.md" });
      expect((await briefOf(project, "codex")).match(/tabs/g)).toHaveLength(1);
      expect(await briefOf(project, "gemini")).not.toContain("tabs");
    });
  });
});

describe("check", () => {
  const SAME = "- Run the linter before you commit.\n- Keep handlers thin.\n- Name every constraint.\n";
  const drift = async (files) =>
    (await having(files).memory.check()).problems.filter(({ code }) => code === "instructions-drifted");

  test("says where two files disagree, and what only one of two copies has", async () => {
    expect(
      await drift({
        "AGENTS.md": `# Shop\n\n${SAME}- Install packages with pnpm.\n- Sign every tag.\n`,
        "GEMINI.md": `# Gemini\n\n${SAME}- Install packages with yarn.\n`,
      }),
    ).toMatchObject([
      {
        path: "GEMINI.md",
        severity: "advice",
        message: expect.stringContaining(
          'AGENTS.md:6 says "Install packages with pnpm.", but GEMINI.md:6 says "Install packages with yarn."; only AGENTS.md:7 says "Sign every tag."',
        ),
      },
    ]);
  });

  test("finds a rule file that contradicts the main one", async () => {
    const rule = "---\nalwaysApply: true\n---\nNever use default exports.\n";
    expect(await drift({ "AGENTS.md": `${SAME}- Use default exports.\n`, ".cursor/rules/a.mdc": rule })).toHaveLength(
      1,
    );
  });

  test.for([
    [
      "copies that name their hosts",
      { "CLAUDE.md": `Guidance for Claude.\n${SAME}`, "GEMINI.md": `Guidance for Gemini.\r\n${SAME}` },
    ],
    [
      "a file that takes in the other",
      { "AGENTS.md": SAME, "CLAUDE.md": "@AGENTS.md\n\nPlan before large changes.\n" },
    ],
    [
      "lines that share one word",
      { "AGENTS.md": "If you can simplify the code, do it.\n", "GEMINI.md": "Review: code reviewed.\n" },
    ],
    [
      "other commands",
      { "AGENTS.md": "Build:\n```\nnpm run build\n```\n", "GEMINI.md": "Lint:\n```\nnpm run lint\n```\n" },
    ],
    ["files on other subjects", { "AGENTS.md": SAME, "GEMINI.md": CENTS }],
    [
      "files for other folders",
      { "AGENTS.md": "Install packages with pnpm.\n", "web/CLAUDE.md": "Install packages with yarn.\n" },
    ],
  ])("finds no drift in %s", async ([, files]) => expect(await drift(files)).toEqual([]));
});

test("a memory that Serena's settings hide is not sent, for as long as they hide it", async () => {
  const settings = (patterns) => `project_name: shop\nignored_memory_patterns: [${patterns}]\n`;
  const { project } = await imported({
    ".serena/project.yml": settings('"old/.*"'),
    ".serena/memories/old/money.md": CENTS,
    ".serena/memories/style.md": TABS,
  });
  const sent = async () => (await briefOf(project, "claude")).match(/cents|tabs/g)?.sort();
  expect(await sent()).toEqual(["tabs"]);
  project.write(".serena/project.yml", settings(""));
  expect(await sent()).toEqual(["cents", "tabs"]);
  project.write(".serena/project.yml", settings('"(a+)+"'));
  expect(await sent()).toBeUndefined();
});
