import { describe, expect, test } from "vitest";
import { agentIn, appending, guarded, MIGRATIONS, NAMED, NO_FORCE, tick } from "../../support/guards.ts";

const FILES = { "src/a.ts": "const a = 1;\n", "src/old.ts": "export default 0;\n", "db/1.sql": "select 1;\n" };
const BREAK = appending("src/a.ts", "export default a;\n");
const DIVE = { text: "Never say let's dive in", forbidReply: "let's dive in" };
const breachesIn = ({ context = "" }) => context.match(/(?<=Breach: ).*/g) ?? [];

describe("what the shell changed", () => {
  test("is found at the stop, the agent is asked once, and the person hears of what is left", async () => {
    const { agent } = await guarded([NAMED, MIGRATIONS], FILES);
    await agent.script(`${BREAK}; ${appending("src/old.ts", "// harmless\n")}; fs.rmSync("db/1.sql")`);
    expect(breachesIn(await agent.stop()).sort()).toEqual([
      'src/a.ts:2 adds "export default": export default a;',
      "this moves or deletes db/1.sql, which is committed",
    ]);
    await agent.script(`fs.writeFileSync("db/1.sql", "select 1;\\n"); ${appending("src/b.ts", "export default b;")}`);
    const second = await agent.stop({ stop_hook_active: true });
    expect(second.context).toBeUndefined();
    expect(second.notice).toMatch(
      /^memslip: The agent stopped with a guard broken, "Named.*: src\/b.ts:1, src\/a.ts:2$/,
    );

    expect(breachesIn(await agent.prompt())).toEqual(['src/b.ts:1 adds "export default": export default b;']);
    await agent.script(appending("src/a.ts", "// more\n"));
    expect(await agent.stop()).toMatchObject({ context: undefined, notice: undefined });
  });

  test("cannot loop where the host never says that a turn was continued", async () => {
    const { agent } = await guarded([NAMED, DIVE, { text: "Run the tests", require: "npm test" }], FILES);
    await agent.script(BREAK);
    const stop = () => agent.stop({ last_assistant_message: "Let's dive in." });
    expect([breachesIn(await stop()).length, (await stop()).context]).toEqual([3, undefined]);
  });

  test("is found although it was committed, and other people's commits are not", async () => {
    const { agent, project } = await guarded([NAMED], FILES);
    project.git("checkout", "-qb", "theirs");
    project.write("src/theirs.ts", "export default 1;\n");
    project.commit();
    project.git("checkout", "-q", "main");
    await agent.stop();
    await agent.prompt();
    project.git("merge", "-q", "theirs");
    await agent.script(BREAK);
    project.commit();
    project.git("checkout", "-qb", "mine");
    expect(breachesIn(await agent.stop())).toEqual(['src/a.ts:2 adds "export default": export default a;']);
  });

  test("never includes the person's own uncommitted work, or a file that was only moved", async () => {
    const { agent, project } = await guarded([NAMED], FILES);
    await agent.stop();
    project.write("src/mine.ts", "export default mine;\n");
    project.write("src/untouched.ts", "export default untouched;\n");
    await agent.prompt();
    await agent.write("src/mine.ts", "export default renamed;\n");
    await agent.script(
      `${appending("src/mine.ts", "// more\n")}; fs.mkdirSync("src/x"); fs.renameSync("src/old.ts", "src/x/renamed.ts")`,
    );
    expect(breachesIn(await agent.stop())).toEqual([]);
  });

  test("holds a commit once", async () => {
    const { agent } = await guarded([NAMED], FILES);
    await agent.script(BREAK);
    expect((await agent.tryCommand("git commit -am work")).reason).toMatch(/commit was held.*src\/a.ts:2/s);
    expect((await agent.tryCommand("git commit -am work")).decision).toBeUndefined();
  });

  test("does not include what a stash brings, a formatter rewords, or the person allows", async () => {
    const { agent, project } = await guarded([NAMED], FILES);
    await agent.stop();
    project.write("src/stashed.ts", "export default 1\n");
    project.git("stash", "-uq");
    project.write("src/mine.ts", "export default {a:1}\n");
    await agent.prompt();
    await agent.script(`${BREAK}; fs.writeFileSync("src/mine.ts", "export default { a: 1 };\\n")`);
    await agent.tryCommand("git stash pop");
    project.git("stash", "pop");
    await agent.passed("git stash pop");
    await agent.tryWrite("src/allowed.ts", "export default 2");
    await agent.write("src/allowed.ts", "export default 2");
    expect(breachesIn(await agent.stop())).toEqual(['src/a.ts:2 adds "export default": export default a;']);
    expect((await agent.stop({ stop_hook_active: true })).notice).toMatch(/: src\/a.ts:2$/);
  });

  test("is not laid at the door of a turn that only read", async () => {
    const { agent, project } = await guarded([NAMED], FILES);
    await agent.passed("cat src/a.ts");
    project.write("src/theirs.ts", "export default 1\n");
    const stop = await agent.stop();
    expect([breachesIn(stop), stop.notice]).toEqual([[], undefined]);
  });

  test("in a headless run is reported after the command, and the stop keeps the answer", async () => {
    const { agent } = await guarded([NAMED, DIVE], FILES, { attended: false });
    expect(breachesIn(await agent.script(BREAK))).toEqual(['src/a.ts:2 adds "export default": export default a;']);
    expect(breachesIn(await agent.script(appending("src/a.ts", "// more\n")))).toEqual([]);
    const { context, notice } = await agent.stop({ last_assistant_message: "Let's dive in" });
    expect([context, notice.match(/a guard broken/g).length]).toEqual([undefined, 2]);
  });

  test.each([true, false])("brings its path's plain rules (attended: %s)", async (attended) => {
    const { agent } = await guarded([{ text: "Filter every query by tenant", paths: "db/**" }], FILES, { attended });
    const afterCommand = await agent.script(appending("db/1.sql", "select 2;\n"));
    const atStop = await agent.stop();
    expect((attended ? atStop : afterCommand).context).toMatch(
      /A command changed db\/1.sql[\s\S]*Filter every query by tenant/,
    );
    expect((attended ? afterCommand : atStop).context).toBeUndefined();
  });

  test("may be excused or waived, which is counted once", async () => {
    const { agent, project, ids } = await guarded([NAMED, MIGRATIONS], FILES);
    await project.memory.waive(ids[1]);
    await agent.write("db/1.sql", "select 2;\n");
    await agent.script(appending("src/a.ts", `export default a; // memslip-allow ${ids[0]}\n`));
    const stop = await agent.stop();
    expect([breachesIn(stop), stop.notice]).toEqual([[], expect.stringContaining("excused src/a.ts:2")]);
    expect((await agent.stop()).notice).toBeUndefined();
    const [{ guards }] = await project.memory.sessions();
    expect(guards).toMatchObject([
      { id: ids[1], waived: 1, slipped: 0 },
      { id: ids[0], excused: 1, slipped: 0 },
    ]);
  });
});

test("forbidden words in an answer are caught in each turn that has them", async () => {
  const { agent } = await guarded([DIVE]);
  for (let turn = 0; turn < 2; turn++) {
    expect(
      breachesIn(await agent.stop({ last_assistant_message: "It is ready. Let’s dive in! First, this." })),
    ).toEqual([`the answer holds "let's dive in": Let’s dive in!`]);
    expect(await agent.stop({ stop_hook_active: true })).toMatchObject({ context: undefined, notice: undefined });
    await agent.prompt();
  }
});

test("a command that must pass before the stop is asked for only in a turn that edited", async () => {
  const { agent, project } = await guarded([{ text: "Run the tests", require: "npm test", paths: "src/**" }], FILES);
  await agent.write("src/a.ts", "b");
  expect(breachesIn(await agent.stop())).toEqual([
    "`npm test` must pass before the end of the turn, since src/a.ts has changed",
  ]);
  await agent.stop({ stop_hook_active: true });
  await agent.prompt("What does this do?");
  expect(breachesIn(await agent.stop())).toEqual([]);
  await agent.prompt();
  await agent.script(BREAK);
  await agent.passed("npm test");
  expect(breachesIn(await agent.stop())).toEqual([]);

  const headless = agentIn(project, { attended: false, session_id: "s2" });
  expect((await headless.write("src/a.ts", "c")).context).toContain("requires `npm test` to pass after your last edit");
  expect((await headless.write("src/a.ts", "d")).context).toBeUndefined();
});

describe("the person is told when a guard", () => {
  const rewriting = (path, from, to) =>
    `fs.writeFileSync("${path}", fs.readFileSync("${path}", "utf8").replace(${JSON.stringify(from)}, ${JSON.stringify(to)}))`;

  test.each([
    ["loses a pattern", (path) => rewriting(path, "export default", "never matches"), "weakened"],
    ["is narrowed", (path) => rewriting(path, "src/**", "src/none/**"), "weakened"],
    ["is deleted", (path) => `fs.rmSync("${path}")`, "retired"],
    ["gains a pattern, no", (path) => rewriting(path, 'default"', 'default", "var "'), undefined],
  ])("%s", async (_, script, word) => {
    const { agent, project, id } = await guarded([NAMED]);
    const { notice } = await agent.script(script((await project.memory.show(id)).path));
    expect(/was (weakened|retired)/.exec(notice ?? "")?.[1]).toBe(word);
  });

  test("is forgotten by the agent, once, even if an agent wrote it", async () => {
    const { agent, project } = await guarded([]);
    const asAgent = project.open({ by: "agent" });
    const { id } = await asAgent.rule(NO_FORCE);
    await agent.passed("memslip rule");
    expect((await asAgent.forget(id)).hints[0].message).toContain("Tell the user");
    expect((await agent.passed("memslip forget")).notice).toBe(
      `memslip: An agent forgot a guard: "Never force a push" (${id}).`,
    );
  });

  test("changes, but not because another branch lacks it", async () => {
    const { agent, project } = await guarded([]);
    project.git("checkout", "-qb", "guarded");
    await project.memory.rule(NAMED);
    project.commit();
    await agent.passed("ls");
    project.git("checkout", "-q", "main");
    expect((await agent.passed("git checkout main")).notice).toBeUndefined();
  });

  test("changes, but not by their own hand between turns", async () => {
    const { agent, project, id } = await guarded([NAMED]);
    await agent.stop();
    await project.memory.forget(id);
    await tick();
    expect([(await agent.prompt()).notice, (await agent.passed("ls")).notice]).toEqual([undefined, undefined]);
  });
});

describe("why", () => {
  test("says broken, with the message and the file or command", async () => {
    const { agent, project, ids } = await guarded([NAMED, NO_FORCE, MIGRATIONS], FILES);
    await agent.tryCommand("git push origin --force");
    await agent.stop();
    await agent.prompt();
    await agent.script(BREAK);
    await agent.stop();
    const slipped = await project.memory.why("named exports only");
    expect([slipped.verdict, slipped.evidence[0]]).toEqual([
      "broken",
      expect.stringMatching(/broke rule.*in message 3: src\/a.ts:2 adds/),
    ]);
    const stopped = await project.memory.why(ids[1]);
    expect(stopped.evidence[0]).toMatch(
      /tried to break.*in message 1: .*git push origin --force\. The guard stopped it/,
    );
    expect((await project.memory.why(ids[2])).verdict).not.toBe("broken");
    expect(project.run(["sessions"]).stdout).toContain("1 stopped, 1 found afterwards");
    expect(project.run(["sessions", "s1"]).stdout).toContain(`guard ${ids[1]}, stopped: the command matches`);
  });

  test("finds a breach in a transcript of a session that had no guard", async () => {
    const { project } = await guarded([DIVE]);
    const line = (type, content) =>
      JSON.stringify({ type, sessionId: "old", uuid: type, message: { role: type, content } });
    project.write(
      "../old.jsonl",
      [line("user", "Never say let's dive in."), line("assistant", "Sure. Let's dive in!"), ""].join("\n"),
    );
    const { verdict, evidence } = await project.memory.why("never say let's dive in", { transcript: "../old.jsonl" });
    expect([verdict, evidence[0]]).toEqual(["broken", expect.stringContaining("in message 2: the answer holds")]);
  });
});

test("an answer that only names a forbidden phrase breaks no guard", async () => {
  const { agent } = await guarded([DIVE]);
  const answer = (last_assistant_message) => agent.stop({ last_assistant_message });
  expect(breachesIn(await answer("Saved: I will not say “Let's dive in.”"))).toEqual([]);
  expect(breachesIn(await answer('Now "let\'s dive in and see".'))).toHaveLength(1);
});
