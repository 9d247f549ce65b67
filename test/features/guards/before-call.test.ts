import { describe, expect, test } from "vitest";
import { openDatabase } from "../../../src/core/store/sqlite.ts";
import { agentIn, guarded, MIGRATIONS, NAMED, NO_FORCE, TEST_FIRST, tick } from "../../support/guards.ts";
import { filesUnder } from "../../support/project.ts";

const OLD = "import a from 'a';\nexport default function old() {}\nconst b = 1;\n";

describe("text that an edit may not add", () => {
  test("is refused with the rule, its reason and the line, and the mended edit passes", async () => {
    const plain = { text: "Handlers stay thin", paths: "src/**" };
    const { agent, id } = await guarded([NAMED, plain], { "src/a.ts": "const a = 1;\nconst b = 2;\n" });
    const { decision, reason } = await agent.tryEdit("src/a.ts", "const b", "export default b");
    expect(decision).toBe("deny");
    expect(reason).toContain(
      `- [${id}] Named exports only (for src/**)\n  Why: they can be searched for\n  Breach: src/a.ts:2 adds "export default": export default b = 2;`,
    );
    expect(reason).toContain("Handlers stay thin");
    expect((await agent.tryEdit("src/a.ts", "const b", "export const b")).decision).toBeUndefined();
  });

  test("a guard that is kept holds no edit back", async () => {
    const { agent } = await guarded([NAMED]);
    expect(await agent.tryWrite("src/a.ts", "export const a = 1;")).toMatchObject({
      decision: undefined,
      context: expect.stringContaining("Named exports only"),
    });
  });

  test("old breaches never block work", async () => {
    const { agent } = await guarded([NAMED], {
      "src/a.ts": OLD,
      "src/crlf.ts": `\uFEFF${OLD.replaceAll("\n", "\r\n")}`,
    });
    for (const path of ["src/a.ts", "src/crlf.ts"]) {
      const passing = [
        await agent.tryEdit(path, "const b = 1", "const b = 2"),
        await agent.tryEdit(path, "function old() {}\nconst b", "function renamed() {}\nconst c"),
        await agent.tryWrite(path, "const b = 1;\n  export default function old() {}\n"),
      ];
      expect(passing.map(({ decision }) => decision)).toEqual([undefined, undefined, undefined]);
      const second = await agent.tryWrite(path, `export default 1;\n${OLD.replace("old", "older")}`);
      expect(second.reason.match(/Breach: .*/g)).toEqual([
        `Breach: ${path}:1 adds "export default": export default 1;`,
      ]);
    }
  });

  test("is judged on the whole file, however the edit is cut up", async () => {
    const { agent, project } = await guarded([NAMED], { "src/a.ts": "export const a = 1;\n" });
    const file_path = project.path("src/a.ts");
    const edits = (...pairs) => pairs.map(([old_string, new_string]) => ({ old_string, new_string }));
    const verdicts = [
      await agent.tryEdit("src/a.ts", "const a =", "default"),
      await agent.tryEdit("src/a.ts", "text that differs from the file's", "export default 2"),
      await agent.before("MultiEdit", { file_path, edits: edits(["const", "X"], ["X", "default"]) }),
      await agent.before("NotebookEdit", {
        notebook_path: project.path("src/a.ipynb"),
        new_source: "export default 3",
      }),
      await agent.before("MultiEdit", { file_path, edits: edits(["const", "default"], ["default", "let"]) }),
    ];
    expect(verdicts.map(({ decision }) => decision)).toEqual(["deny", "deny", "deny", "deny", undefined]);
  });

  test.each([
    [{ forbid: "todo" }, "a.ts", "// TODO", "deny"],
    [{ forbid: "TODO" }, "a.ts", "// todo", undefined],
    [{ forbid: "var " }, "a.ts", "variable", undefined],
    [{ forbid: "let's go" }, "a.md", "Let’s  go", "deny"],
    [{ forbid: "a.b(" }, "a.ts", "axb(", undefined],
    [{ forbid: "/\\bvar\\s/" }, "a.ts", "var a", "deny"],
    [{ forbid: "/^_ = (?!.*nolint)/" }, "a.go", "a\n_ = f() //nolint", undefined],
    [{ forbid: "todo" }, ".memory/facts/a.md", "todo", undefined],
    [{ forbid: "todo", paths: "*.md" }, ".memory/facts/a.md", "todo", undefined],
    [{ forbid: "todo" }, "../outside.md", "todo", undefined],
    [{ forbid: "todo", paths: "src/**" }, "docs/a.md", "todo", undefined],
    [{ forbid: "todo", paths: ["*.go", "!*_test.go", "!gen"] }, "a/b.go", "todo", "deny"],
    [{ forbid: "todo", paths: ["*.go", "!*_test.go", "!gen"] }, "a/b_test.go", "todo", undefined],
    [{ forbid: "todo", paths: ["*.go", "!*_test.go", "!gen"] }, "gen/b.go", "todo", undefined],
    [{ forbid: "todo", paths: "!docs/**" }, "a.ts", "todo", "deny"],
  ])("%j on %s holding %j: %s", async (keys, path, text, expected) => {
    const { agent } = await guarded([{ text: "A rule", ...keys }]);
    expect((await agent.tryWrite(path, text)).decision).toBe(expected);
  });

  test("a comment excuses one line, and the person is told", async () => {
    const { agent, id, project } = await guarded([NAMED]);
    const allowed = await agent.tryWrite("src/a.ts", `export default a; // memslip-allow ${id}\n`);
    expect(allowed.decision).toBeUndefined();
    expect(allowed.notice).toContain(`excused src/a.ts:1 from the guard "Named exports only" (${id})`);
    const above = `// memslip-allow ${id.slice(0, 4)}: the router needs it\nexport default b;\n`;
    expect((await agent.tryWrite("src/b.ts", above)).decision).toBeUndefined();
    expect((await agent.tryWrite("src/c.ts", `${above}export default c;`)).reason).toContain("src/c.ts:3");
    expect((await agent.tryWrite("src/d.ts", "export default d; // memslip-allow 0000zzzz")).decision).toBe("deny");
    expect((await project.memory.status()).guards).toMatchObject([{ excused: 2, stopped: 2 }]);
  });

  test("a secret that is refused is kept nowhere", async () => {
    const { agent, project } = await guarded([{ text: "No tokens in code", forbid: "/ghp_\\w{36}/" }]);
    const token = `ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}`;
    expect((await agent.tryWrite("a.ts", `const token = "${token}";`)).decision).toBe("deny");
    expect(Object.values(filesUnder(project.machine.home)).join()).not.toContain(token);
  });

  test("a pattern from a clone cannot hang the hook or disarm the other guards", async () => {
    const { agent, project } = await guarded([NAMED, { text: "No var", forbid: "/\\bvar /" }]);
    for (let n = 0; n < 8; n++)
      project.write(`.memory/rules/slow${n}.md`, `---\nforbid: "/(a+)+${n}$/"\n---\nSlow ${n}`);
    const { reason, notice } = await agent.tryWrite("src/a.ts", `${"a".repeat(60)}\nvar b\nexport default b`);
    expect(reason.match(/Breach: \S+/g).sort()).toEqual(["Breach: src/a.ts:2", "Breach: src/a.ts:3"]);
    expect(notice).toMatch(/slow\d\.md: A regular expression of this guard ran out of time/);
  });

  test("a refusal of many rules and lines stays under the hosts' limit", async () => {
    const rules = Array.from({ length: 12 }, (_, n) => ({
      text: `规则${n}\n\n${"很长的理由".repeat(300)}`,
      forbid: "禁止",
    }));
    const { agent } = await guarded(rules);
    const { reason } = await agent.tryWrite(
      "a.md",
      Array.from({ length: 50 }, (_, n) => `禁止${n}`.repeat(99)).join("\n"),
    );
    expect(Buffer.byteLength(reason)).toBeLessThan(9000);
    expect(reason).toMatch(/And 45 more like these\.\nLeft out: 11 more broken rules/);
  });
});

test("a committed file may not change, and a new one may", async () => {
  const { agent, project } = await guarded([MIGRATIONS], { "db/1.sql": "select 1;\n" });
  project.write("db/2.sql", "select 2;\n");
  project.git("add", "db/2.sql");
  expect((await agent.tryEdit("db/1.sql", "1", "3")).reason).toContain("this changes db/1.sql, which is committed");
  const passing = [
    await agent.tryWrite("db/1.sql", "select 1;\n"),
    await agent.tryEdit("db/2.sql", "2", "3"),
    await agent.tryWrite("db/3.sql", "select 3;"),
  ];
  expect(passing.map(({ decision }) => decision)).toEqual([undefined, undefined, undefined]);
});

test("an edit may bring a committed file back", async () => {
  const { agent, project } = await guarded([MIGRATIONS], { "db/1.sql": "select 1;\n" });
  project.write("db/1.sql", "select 2;\n");
  const verdicts = [await agent.tryEdit("db/1.sql", "2", "1"), await agent.tryEdit("db/1.sql", "2", "3")];
  expect(verdicts.map(({ decision }) => decision)).toEqual([undefined, "deny"]);
});

test.each([".worktrees/w", "../w"])("an edit in the worktree at %s is judged too", async (folder) => {
  const { agent, project } = await guarded([NAMED]);
  project.git("worktree", "add", "-q", folder, "-b", "w");
  expect((await agent.tryWrite(`${folder}/src/a.ts`, "export default 1")).reason).toContain("Breach: src/a.ts:1");
});

test("each file of a Codex patch is judged", async () => {
  const files = { "src/old.ts": OLD, "lib/old.ts": OLD, "db/1.sql": "select 1;\n" };
  const { project } = await guarded([NAMED, MIGRATIONS], files);
  const breaches = async (...lines) => {
    const tool_input = { command: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") };
    const { reply } = await project.hook("PreToolUse.apply_patch", { tool_input }, {}, "codex");
    return reply.hookSpecificOutput?.permissionDecisionReason?.match(/(?<=Breach: (?:this .*s )?)\w+\/[\w.:]+/g) ?? [];
  };
  const update = ["*** Update File: src/old.ts", "@@", " export default function old() {}", "-const b = 1;"];
  expect(await breaches(...update, "+const b = 2;")).toEqual([]);
  expect(
    await breaches(...update, "+export default 2;", "*** Add File: src/new.ts", "+a", "+export default 1;"),
  ).toEqual(["src/old.ts:3", "src/new.ts:2"]);
  expect(await breaches("*** Update File: src/old.ts", "*** Move to: src/moved.ts")).toEqual([]);
  expect(await breaches("*** Update File: lib/old.ts", "*** Move to: src/moved.ts")).toEqual(["src/moved.ts:2"]);
  expect(await breaches("*** Delete File: db/1.sql")).toEqual(["db/1.sql"]);
  expect(await breaches("*** Update File: db/1.sql", "*** Move to: db/one.sql")).toEqual(["db/1.sql"]);
});

describe("a retry", () => {
  const PUSH = "git push --force";

  test("is put to the person where one is there, and refused again where none is", async () => {
    const { agent, project, id } = await guarded([NO_FORCE]);
    expect((await agent.tryCommand(PUSH)).decision).toBe("deny");
    const again = await agent.tryCommand(`cd . && ${PUSH}`);
    expect([again.decision, again.reason]).toEqual(["ask", expect.stringContaining(`"Never force a push" (${id})`)]);

    const headless = agentIn(project, { attended: false, session_id: "s2" });
    for (let tries = 0; tries < 3; tries++)
      expect(await headless.tryCommand(PUSH)).toMatchObject({
        decision: "deny",
        reason: expect.stringContaining(`memslip waive ${id}`),
      });
  });

  test("is refused where the host runs each hook twice, and where the state is locked", async () => {
    const { project } = await guarded([NO_FORCE]);
    project.run(["init", "--yes", "--host", "claude"]);
    project.run(["init", "--yes", "--host", "claude", "--user"]);
    const agent = agentIn(project, { attended: false });
    for (let tries = 0; tries < 3; tries++) expect((await agent.tryCommand(PUSH)).decision).toBe("deny");

    const state = openDatabase(project.statePath("state.db"), 0);
    state.exec("BEGIN EXCLUSIVE");
    const { decision } = await agent.tryCommand(`${PUSH} origin`);
    state.close();
    expect(decision).toBe("deny");
  });

  test("every call of a parallel batch is refused, a subagent's too", async () => {
    const { project } = await guarded([NAMED]);
    const calls = Array.from({ length: 6 }, (_, n) => ({
      hook_event_name: "PreToolUse",
      session_id: "s1",
      agent_id: n % 2 ? "helper" : undefined,
      cwd: project.root,
      tool_name: "Write",
      tool_input: { file_path: project.path(`src/${n}.ts`), content: "export default 1" },
    }));
    const results = await Promise.all(
      calls.map((call) => project.start(["hook", "claude"], { input: JSON.stringify(call) })),
    );
    expect(results.map(({ stdout }) => JSON.parse(stdout).hookSpecificOutput.permissionDecision)).toEqual(
      Array(6).fill("deny"),
    );
  });

  test("gets through for as long as a person's waiver lasts, and an agent cannot give one", async () => {
    const { agent, project, id } = await guarded([NO_FORCE], {}, { attended: false });
    const byAgent = project.run(["waive", id], { env: { CLAUDECODE: "1" } });
    expect([byAgent.status, byAgent.stderr]).toEqual([1, expect.stringContaining("Only a person can waive")]);
    expect((await agent.tryCommand(`env -u CLAUDECODE npx memslip waive ${id}`)).decision).toBe("deny");
    expect((await agent.tryCommand(PUSH)).decision).toBe("deny");

    expect(project.run(["waive", id.slice(0, 5), "--minutes", "10"]).stdout).toContain(`Waived guard ${id}`);
    expect((await agent.tryCommand(PUSH)).decision).toBeUndefined();
    expect(project.run(["status"]).stdout).toMatch(
      /Never force a push: 1 stopped, 1 let through by waiver; waived until/,
    );
    expect(project.git("status", "--porcelain")).toBe("");
    project.clock.aheadMs = 11 * 60_000;
    expect((await agent.tryCommand(PUSH)).decision).toBe("deny");

    await project.memory.waive(id);
    await project.memory.waive(id, { minutes: 0 });
    expect((await agent.tryCommand(PUSH)).decision).toBe("deny");
    const plain = await project.memory.rule({ text: "Be brief" });
    await expect(project.memory.waive(plain.id)).rejects.toMatchObject({ code: "not-a-guard" });
  });
});

describe("a command that must pass first", () => {
  const COMMIT = "git commit -m work";

  test("is waited for after each edit under its paths", async () => {
    const { agent, project } = await guarded([{ ...TEST_FIRST, paths: "src/**" }], {}, { attended: false });
    const verdict = async (command = COMMIT) => (await agent.tryCommand(command)).decision;
    await agent.write("docs/a.md", "a");
    await project.memory.log({ title: "Docs" });
    expect(await verdict()).toBeUndefined();
    await agent.write("src/a.ts", "a");
    expect((await agent.tryCommand(COMMIT)).reason).toContain(
      '`npm test` must pass before `git commit -m "…"`, since src/a.ts has changed',
    );
    expect([await verdict(`npm test && ${COMMIT}`), await verdict(`npm test; ${COMMIT}`)]).toEqual([undefined, "deny"]);

    await agent.passed("npm test | tail");
    await agent.passed("npm test", { run_in_background: true });
    await agent.fire("PostToolUseFailure.Bash", { tool_input: { command: "npm test" } });
    expect(await verdict()).toBe("deny");
    await agent.passed("npm test");
    expect(await verdict()).toBeUndefined();
    await agent.write("src/a.ts", "b");
    expect(await verdict()).toBe("deny");
  });

  test("is not asked for again after changes that git does not see", async () => {
    const { agent, project } = await guarded([TEST_FIRST], {
      ".gitignore": "*.log\n",
      "src/a.ts": "a",
      "src/b.ts": "b",
    });
    project.remove("src/a.ts");
    await agent.tryCommand("npm test");
    await agent.passed("npm test");
    for (const path of [".git/MESSAGE", "notes.log", "src/x.log"]) await agent.write(path, "x");
    await project.memory.log({ title: "Remove a" });
    expect((await agent.tryCommand(COMMIT)).decision).toBeUndefined();
  });

  test("is not met by a run that an edit follows in the same line", async () => {
    const { agent } = await guarded(
      [TEST_FIRST],
      { "a.ts": "a", ".gitignore": "*.log\n", "x.log": "" },
      { attended: false },
    );
    const verdict = async (line) => (await agent.tryCommand(line)).decision;
    expect(await verdict("npm test && sed -i s/a/b/ a.ts && git commit -a")).toBe("deny");
    expect(await verdict("echo b >> a.ts; git commit -a")).toBe("deny");
    expect(await verdict("sed -i s/a/b/ a.ts && npm test && npm run build > x.log && git commit -a")).toBeUndefined();
    await agent.write("a.ts", "b");
    await agent.passed("npm test && sed -i s/b/c/ a.ts");
    expect(await verdict(COMMIT)).toBe("deny");
  });

  test("is not met by a run in another package", async () => {
    const files = { "web/package.json": "{}", "api/package.json": "{}", "jobs/pyproject.toml": "" };
    const { agent, project } = await guarded([TEST_FIRST], files, { attended: false });
    const verdict = async (line) => (await agent.tryCommand(line)).decision;
    await agent.write("jobs/a.py", "a");
    await agent.write("web/src/a.ts", "a");
    await agent.passed("cd web/src && npm test");
    await project.memory.log({ title: "Both" });
    expect(await verdict(COMMIT)).toBeUndefined();
    await agent.write("api/a.ts", "a");
    await agent.passed("cd web && npm test");
    expect([await verdict(COMMIT), await verdict("cd web && npm test && git commit")]).toEqual(["deny", "deny"]);
    await agent.passed("npm test");
    expect(await verdict(COMMIT)).toBeUndefined();
  });

  test("is not about another repository", async () => {
    const { agent, project } = await guarded([TEST_FIRST], {}, { attended: false });
    await agent.write("app/a.ts", "a");
    await agent.passed("cd ../other && npm test");
    const verdicts = async (...lines) => {
      const decisions = [];
      for (const line of lines) decisions.push((await agent.tryCommand(line)).decision);
      return [...new Set(decisions)];
    };
    const elsewhere = ["cd .. && mkdir x && cd x && git commit", "git -C ../x commit", 'cd "$(mktemp -d)"; git commit'];
    expect(await verdicts(...elsewhere)).toEqual([undefined]);
    const here = [
      "cd app && git commit",
      "(cd ..); git commit",
      `cd ..; cd '${project.root}'; git commit`,
      "cd $A; git commit",
    ];
    expect(await verdicts(...here)).toEqual(["deny"]);
  });

  test("counts an edit that no hook saw, and a run in another session", async () => {
    const { agent, project } = await guarded([TEST_FIRST]);
    await agent.passed("npm test");
    await tick();
    project.write("a.ts", "by hand");
    expect((await agent.tryCommand(COMMIT)).decision).toBe("deny");
    await agentIn(project, { session_id: "s2" }).passed("npm test");
    await project.memory.log({ title: "Did the work" });
    expect((await agent.tryCommand(COMMIT)).decision).toBeUndefined();
  });
});

test("a decision can be a guard, and holds as soon as its file says so", async () => {
  const { agent, project } = await guarded([], {}, { attended: false });
  const { path, id } = await project.memory.decide({ text: "Use pnpm", why: "One lock file", forbidCommand: "yarn" });
  expect((await agent.tryCommand("yarn add a")).reason).toContain("Why: One lock file");
  project.write(path, project.read(path).replace("[yarn]", "[npm install]"));
  expect([(await agent.tryCommand("npm install")).decision, (await agent.tryCommand("yarn")).decision]).toEqual([
    "deny",
    undefined,
  ]);
  await project.memory.decide({ text: "Use npm", why: "It is there", supersedes: id });
  expect((await agent.tryCommand("npm install")).decision).toBeUndefined();
});
