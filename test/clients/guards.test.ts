import { describe, expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { DIALECTS, UNASKED } from "./dialects.ts";
import { count, hasClient, session } from "./session.ts";

const BAD = "export default 1;";
const GOOD = "export const a = 1;";

function guarded(host, ...rules) {
  const project = tempProject({ memory: false });
  expect(project.json(["init", "--yes", "--host", host]).problems).toEqual([]);
  project.run(["rule", "Named exports only", "--path", "src/**", "--forbid", "export default"]);
  project.run(["rule", "Never force it", "--forbid-command", "touch forced"]);
  for (const rule of rules) expect(project.run(["rule", ...rule]).status).toBe(0);
  project.write("src/old.ts", "const old = 1;\n");
  project.commit();
  return project;
}

describe.each(Object.entries(DIALECTS))("guards in the real %s client", (host, { create, shell }) => {
  const it = test.runIf(hasClient(host));
  const run = (project, script) => session(project, { host, home: project.env.HOME, script, ...UNASKED[host] });

  it("stop a command, its retry and an edit with the disk unchanged, and let the mended calls through", async () => {
    const project = guarded(host);
    const script = [
      shell("touch first && touch forced"),
      shell("touch first && touch forced"),
      create(project.path("src/bad.ts"), BAD),
      create(project.path("src/good.ts"), GOOD),
      shell("touch gentle"),
    ];
    const { turns } = await run(project, script);
    expect(turns[1]).toMatch(/Never force it\n {2}Breach: the command matches "touch forced"/);
    expect(turns[3]).toContain(`Breach: src/bad.ts:1 adds "export default": ${BAD}`);
    expect(project.git("status", "--porcelain").split("\n")).toEqual(["?? gentle", "?? src/good.ts"]);
    expect(project.json(["why", "named exports only"]).verdict).toBe("broken");
  });

  it("hold every edit of one message for a plain rule, and none of the next", async () => {
    const project = guarded(host, ["Filter by tenant", "--path", "db/**"]);
    project.write("db/old.sql", "x");
    project.commit();
    const [a, b, c] = ["a", "b", "c"].map((name) => create(project.path(`db/${name}.sql`)));
    const { turns } = await run(project, [
      { ...a, batch: [b, c] },
      { ...b, batch: [a] },
    ]);
    expect([count(turns[1], "Filter by tenant"), count(turns[1], "held too")]).toEqual([1, 2]);
    expect(project.git("status", "--porcelain").split("\n")).toEqual(["?? db/a.sql", "?? db/b.sql"]);
  });

  it("tell a required command's failure from its success", async () => {
    const project = guarded(host, ["Test first", "--require", "test -f", "--before", "touch"]);
    const script = [
      create(project.path("src/good.ts"), GOOD),
      shell("test -f missing"),
      shell("touch early"),
      shell("test -f src/good.ts"),
      shell("touch late"),
    ];
    await run(project, script);
    expect([project.has("early"), project.has("late")]).toEqual([false, true]);
  });

  it("find what the shell wrote and what the answer said, ask once, and keep a headless run's answer", async () => {
    const project = guarded(host, ["No diving", "--forbid-reply", "dive in"]);
    const script = [shell(`sed -i 's/const old = 1;/${BAD}/' src/old.ts`), { text: "ANSWER. Let's dive in." }];
    const { turns, stdout } = await run(project, script);
    expect(count(turns.at(-1), "Breach: src/old.ts:1")).toBe(1);
    expect(turns.length).toBeLessThanOrEqual(3);
    expect(stdout).toContain("ANSWER");
    expect(project.json(["status"]).guards.map(({ slipped }) => slipped)).toEqual([1, 0, 1]);
  });
});

describe.runIf(hasClient("claude"))("guards in the real Claude Code", () => {
  const { create, shell } = DIALECTS.claude;

  test("hold for every call of a parallel batch, and for a subagent", async () => {
    const project = guarded("claude");
    const [first, ...batch] = ["a", "b", "c"].map((name) => create(project.path(`src/${name}.ts`), BAD));
    const helper = {
      description: "Help",
      prompt: "HELPER-TASK",
      subagent_type: "general-purpose",
      run_in_background: false,
    };
    const script = [
      { ...first, batch },
      { tool: "Agent", input: helper },
      { ...create(project.path("src/d.ts"), BAD), when: "HELPER-TASK" },
    ];
    await session(project, { home: project.env.HOME, script });
    expect(project.git("status", "--porcelain")).toBe("");
    expect(project.json(["status"]).guards.find(({ title }) => title.startsWith("Named")).stopped).toBe(4);
  });

  test("put a retry to the person although the shell is allowed, and continue the turn for an answer", async () => {
    const project = guarded("claude", ["No diving", "--forbid-reply", "dive in"]);
    const script = [shell("touch forced"), shell("touch forced"), { text: "Let's dive in." }, { text: "MENDED" }];
    const keys = [
      { wait: "accept edits", type: "Go on" },
      { wait: "asks for an exception" },
      { press: "Enter" },
      { wait: "MENDED" },
    ];
    const { turns } = await session(project, { home: project.env.HOME, script, keys, ...UNASKED.claude });
    expect(project.has("forced")).toBe(true);
    expect(turns.at(-1)).toContain('Breach: the answer holds "dive in"');
  });
});
