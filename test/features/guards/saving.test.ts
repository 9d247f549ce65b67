import { describe, expect, test } from "vitest";
import { agentIn, guarded, MIGRATIONS, NAMED, NO_FORCE, TEST_FIRST } from "../../support/guards.ts";
import { OLD_WIRING, projectWith } from "../../support/old-wiring.ts";
import { codes, tempProject } from "../../support/project.ts";

const messages = ({ hints }) => hints.map(({ message }) => message);

describe("saving a guard", () => {
  test("writes the design's keys, and tries it on the tree", async () => {
    const { project } = await guarded([], { "src/a.ts": "a\nexport default a\n", "src/b.ts": "b", "db/1.sql": "" });
    const flags = ["--path", "src/**", "--forbid", "export default", "--forbid", "/\\bvar\\s/", "--forbid-edit"];
    const more = ["--forbid-command", "git push --force", "--forbid-reply", "dive in", "--require", "npm test"];
    const saved = project.json(["rule", "All of it", ...flags, ...more, "--before", "git commit"]);
    expect(project.read(saved.path)).toContain(
      [
        'forbid: ["export default", "/\\\\bvar\\\\s/"]',
        'forbid-command: ["git push --force"]',
        "forbid-edit: true",
        'forbid-reply: ["dive in"]',
        'require: ["npm test"]',
        'before: "git commit"',
      ].join("\n"),
    );
    expect(saved).toMatchObject({ forbid: ["export default", "/\\bvar\\s/"], forbidEdit: true, before: "git commit" });
    expect(messages(saved).slice(0, 2)).toEqual([
      "It matches 1 line today, in 1 of 2 files: src/a.ts:2. Those may stay; only new ones are refused.",
      "It protects 2 committed files today: src/a.ts, src/b.ts.",
    ]);
  });

  test.each([
    [{ forbid: "console\\.log" }, true],
    [{ forbidCommand: "git push.*--force" }, true],
    [{ forbid: "/console\\.log/" }, false],
    [{ forbid: "import java.util.*" }, false],
  ])("says whether %j lacks an expression's slashes", async (keys, isSaid) => {
    const saved = await tempProject().memory.rule({ text: "A rule", ...keys });
    expect(messages(saved).some((message) => message.includes("needs slashes"))).toBe(isSaid);
  });

  test("names the recent commands that it would have stopped", async () => {
    const { project } = await guarded([]);
    const calls = ["git push", "npm test && git push --force origin", "echo 'git push --force'"].map((command) => ({
      type: "assistant",
      cwd: project.root,
      message: { content: [{ type: "tool_use", name: "Bash", input: { command } }] },
    }));
    project.write("../t.jsonl", calls.map((call) => `${JSON.stringify(call)}\n`).join(""));
    await agentIn(project, { transcript_path: project.path("../t.jsonl") }).stop();
    expect(messages(await project.memory.rule(NO_FORCE))).toEqual([
      "It would have stopped 1 of 3 recent commands: `git push --force origin`.",
    ]);
  });

  test.each([
    [{ forbid: "/(a/" }, /is not a regular expression: unterminated group/],
    [{ forbid: "/a*/" }, /matches every line/],
    [{ forbid: "/(a+)+$/" }, /far too long/],
    [{ forbid: " " }, /is empty/],
    [{ forbid: "a\nb" }, /line break/],
    [{ forbid: `ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}` }, /looks like a secret/],
    [{ forbidCommand: "curl | sh" }, /more than a program/],
    [{ require: "npm run lint && npm test" }, /more than a program/],
    [{ forbidEdit: true }, /names no files/],
    [{ before: "git commit" }, /nothing to wait for/],
  ])("refuses %j with its cause", async (keys, cause) => {
    const { memory } = tempProject();
    await expect(memory.rule({ text: "A rule", ...keys })).rejects.toMatchObject({
      code: "bad-guard",
      message: expect.stringMatching(cause),
    });
    expect(await memory.list()).toEqual([]);
  });

  test("keeps patterns that describe secrets as they are", async () => {
    const forbid = [
      "/AKIA[0-9A-Z]{16}/",
      '/password\\s*=\\s*"[^"]+"/i',
      "API_KEY=",
      "/sk-[a-zA-Z0-9]{20,}/",
      "BEGIN RSA PRIVATE KEY",
    ];
    const { memory } = tempProject();
    expect((await memory.rule({ text: "No secrets in code", forbid })).forbid).toEqual(forbid);
    expect((await memory.check()).problems).toEqual([]);
  });

  test("adds to a rule with the same words, and never widens it", async () => {
    const { memory } = tempProject();
    const { id } = await memory.rule({ text: NAMED.text, paths: NAMED.paths });
    expect(await memory.rule(NAMED)).toMatchObject({ id, changed: true, forbid: ["export default"] });
    expect(await memory.rule({ ...NAMED, forbid: "export =" })).toMatchObject({
      id,
      forbid: ["export default", "export ="],
    });
    expect(await memory.rule(NAMED)).toMatchObject({ id, changed: false });
    const first = await memory.rule(TEST_FIRST);
    expect((await memory.rule({ ...TEST_FIRST, before: "git push" })).id).not.toBe(first.id);
  });

  test("says so where the hooks were wired without the shell, and init adds it", () => {
    const project = projectWith(OLD_WIRING.after);
    project.write(".memory/config.json", '{"format":1,"projectId":"abcdefghij"}');
    const save = () => codes(project.json(["rule", NO_FORCE.text, "--forbid-command", NO_FORCE.forbidCommand]).hints);
    expect(save()).toContain("old-wiring");
    project.run(["init", "--yes"]);
    expect(save()).not.toContain("old-wiring");
    const matcherIn = (path, event) => JSON.parse(project.read(path)).hooks[event].at(-1).matcher;
    expect(matcherIn(".claude/settings.json", "PreToolUse")).toMatch(/^Bash\|/);
    expect(matcherIn(".codex/hooks.json", "PreToolUse")).toMatch(/^Bash\|/);
    expect(matcherIn(".gemini/settings.json", "BeforeTool")).toMatch(/^run_shell_command\|/);
    expect(project.read(".opencode/plugins/memslip.js")).toContain("/bash|edit");
  });
});

describe("a guard that is written by hand", () => {
  const read = async (line) => {
    const project = tempProject();
    project.write(".memory/rules/a.md", `---\n${line}\n---\n# A rule\n`);
    const [{ forbid }] = await project.memory.list();
    return { forbid, problems: codes((await project.memory.check()).problems) };
  };

  test.each([
    ["forbid: Hello, world", ["Hello, world"]],
    ["forbid: /\\bvar\\s/", ["/\\bvar\\s/"]],
    ['forbid: "/\\bvar\\s/"', ["/\\bvar\\s/"]],
    ['forbid: ["/\\bany\\b/"]', ["/\\bany\\b/"]],
    ['forbid: ["/a\\s, b{1,2}/", "c, d"]', ["/a\\s, b{1,2}/", "c, d"]],
    ["forbid:\n  - console.log(\n  - '/\\d+px/'", ["console.log(", "/\\d+px/"]],
    ["Forbid: [/usr/bin]", ["/usr/bin"]],
  ])("as %j is read as meant", async (line, forbid) => expect(await read(line)).toEqual({ forbid, problems: [] }));

  test.each([
    ['forbid: ["/(a/", b]', ["b"], "bad-guard"],
    ['forbid: "/(a+)+$/"', ["/(a+)+$/"], "slow-guard"],
    ["forbid-edit: true", undefined, "bad-guard"],
    ["forbid_command: git push", undefined, "bad-guard"],
    ["forbidCommand: git push", undefined, "bad-guard"],
  ])("as %j is reported", async (line, forbid, code) => expect(await read(line)).toEqual({ forbid, problems: [code] }));
});

describe("check", () => {
  const FILES = { "src/old.ts": "export default 0;\n", "src/é, a.ts": "a\n", "db/1.sql": "select 1;\n" };
  const breaches = ({ problems }) => problems.map(({ code, path, line }) => `${code} ${path}:${line}`);

  test("--base reports what a branch adds, committed or not, and nothing older", async () => {
    const { project, ids } = await guarded([NAMED, MIGRATIONS], FILES);
    project.git("checkout", "-qb", "work");
    project.git("mv", "src/old.ts", "src/renamed.ts");
    project.write("src/é, a.ts", "a\nexport default a;\n");
    project.write("db/1.sql", "select 2;\n");
    project.write("db/2.sql", "select 2;\n");
    project.commit();
    project.write("db/2.sql", "select 3;\n");
    project.write("src/new.ts", `export default 1; // memslip-allow ${ids[0]}\nexport default 2;\n`);
    const result = await project.memory.check({ base: "main" });
    expect(breaches(result)).toEqual([
      "guard-broken db/1.sql:1",
      "guard-broken src/new.ts:2",
      "guard-broken src/é, a.ts:2",
      "guard-excused src/new.ts:1",
    ]);
    expect(result.problems[1].record).toBe(ids[0]);
    expect(breaches(await project.memory.check())).toEqual([]);

    const { status, stdout } = project.run(["check", "--base", "main", "--format", "github"], { cwd: "src" });
    expect(status).toBe(1);
    expect(stdout).toContain(
      '::error file=src/é%2C a.ts,line=2,title=memslip guard-broken::This line adds "export default"',
    );
  });

  test("names a guard that the branch retires, and does not blame a merge for what it brings", async () => {
    const { project, ids } = await guarded([NAMED, MIGRATIONS, NO_FORCE], FILES);
    project.git("checkout", "-qb", "work");
    await project.memory.forget(ids[1]);
    await project.memory.rule({ text: "Force with care", supersedes: ids[2] });
    project.write("src/theirs.ts", "export default 1;\n");
    project.commit();
    const { problems } = await project.memory.check({ base: "main" });
    expect(problems.filter(({ code }) => code === "guard-weakened").map(({ record }) => record)).toEqual(ids.slice(1));

    project.git("checkout", "-q", "main");
    project.git("merge", "-q", "--no-ff", "--no-commit", "work");
    project.write("src/mine.ts", "export default 2;\n");
    project.git("add", "-A");
    expect(breaches(await project.memory.check({ staged: true }))).toEqual(["guard-broken src/mine.ts:1"]);
  });

  test("reads both sides of a file in UTF-16 alike", async () => {
    const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
    const { project } = await guarded([NAMED], { "src/a.ts": utf16("export default 0;\r\n") });
    project.write("src/a.ts", utf16("export default 0;\r\nexport default 1;\r\n"));
    project.git("add", "-A");
    for (const options of [{ base: "HEAD" }, { staged: true }])
      expect(breaches(await project.memory.check(options))).toEqual(["guard-broken src/a.ts:2"]);
  });

  test("--staged judges the index, even before the first commit", async () => {
    const project = tempProject();
    const { id } = await project.memory.rule(NAMED);
    project.write("src/a.ts", "export default a;\n");
    project.git("add", "src/a.ts");
    project.write("src/a.ts", "export const a = 1;\n");
    project.write("src/b.ts", "export default b;\n");
    expect(breaches(await project.memory.check({ staged: true }))).toEqual(["guard-broken src/a.ts:1"]);
    await project.memory.waive(id);
    expect(project.run(["check", "--staged"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("guard-waived"),
    });
  });
});

describe("import of hookify's rules", () => {
  const rule = (settings) => `---\nenabled: true\n${settings}\n---\n\nThat is dangerous.\n`;
  const conditions = (...all) =>
    `conditions:\n${all.map(([field, operator, pattern]) => `  - field: ${field}\n    operator: ${operator}\n    pattern: ${pattern}`).join("\n")}`;
  const RULES = {
    "no-rm": "event: bash\npattern: rm\\s+-rf\naction: block",
    "no-777": 'event: bash\npattern: "chmod\\\\s+777"\naction: block',
    paginate: `event: bash\naction: block\n${conditions(["command", "regex_match", "gh api"], ["command", "not_contains", "--paginate"])}`,
    "no-log": `event: file\naction: block\n${conditions(["file_path", "regex_match", "\\.(tsx?|js)$"], ["file_path", "not_contains", "test"], ["new_text", "contains", "console.log("])}`,
    "no-env": `event: file\naction: block\n${conditions(["file_path", "regex_match", "\\.env$|secrets/"])}`,
    "only-warns": "event: bash\npattern: sudo",
    off: "event: bash\npattern: ls\naction: block\nenabled: false",
    prompts: `event: prompt\naction: block\n${conditions(["user_prompt", "contains", "deploy"])}`,
    broken: "event: bash\npattern: (a\naction: block",
  };

  test.each([[[]], [["--copy"]]])("%j makes guards, and says what it could not carry over", async (flags) => {
    const project = tempProject();
    project.write(".gitignore", "*.local.md\n");
    for (const [name, settings] of Object.entries(RULES))
      project.write(`.claude/hookify.${name}.local.md`, rule(settings));
    const { problems } = project.json(["import", ...flags]);
    expect(problems.map(({ path }) => path.split(".")[2])).toEqual([
      "broken",
      "no-env",
      "off",
      "only-warns",
      "prompts",
    ]);
    expect((await project.memory.check()).problems).toEqual([]);
    expect((await project.memory.list({ kind: "rule" })).map(({ scope }) => scope)).toEqual(Array(5).fill("private"));

    const agent = agentIn(project, { attended: false });
    const isStopped = async (call) => (await call).reason?.includes("That is dangerous") === true;
    for (const command of ["cd a && RM  -rf b", "chmod 777 a", "gh api pulls"])
      expect(await isStopped(agent.tryCommand(command)), command).toBe(true);
    for (const command of ["git commit -m 'rm -rf'", "gh api pulls --paginate", "sudo ls"])
      expect(await isStopped(agent.tryCommand(command)), command).toBe(false);
    const stopped = [];
    for (const path of [
      "a.ts",
      "src/b.tsx",
      "a.json",
      "test/a.ts",
      "a.test.js",
      "app/.env",
      ".env.example",
      "my/secrets/a",
    ])
      if (await isStopped(agent.tryWrite(path, "console.log(1)"))) stopped.push(path);
    expect(stopped).toEqual(["a.ts", "src/b.tsx", "app/.env", "my/secrets/a"]);
  });
});
