import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN, filesUnder, payload, tempProject } from "../../support/project.ts";

const ATTENDED = { CLAUDE_CODE_SESSION_ATTENDED: "1" };
const MINUTE = 60_000;
const edit = (project, env = {}, file = "src/a.ts") =>
  project.hook("PostToolUse.Edit", { tool_input: { file_path: project.path(file) } }, env);
const startInput = (project) => JSON.stringify(payload("SessionStart.startup", { cwd: project.root }));

describe("the brief", () => {
  test.each(["startup", "clear", "compact"])("is sent at %s", async (source) => {
    const project = tempProject();
    await project.memory.rule({ text: "Use tabs" });
    await project.hook("SessionStart.startup");
    const { reply } = await project.hook(`SessionStart.${source}`);
    expect(reply).toEqual({
      hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: (await project.memory.brief()).text },
    });
  });

  test("on resume is only what changed", async () => {
    const project = tempProject();
    await project.memory.rule({ text: "Use tabs" });
    const old = await project.memory.decide({ text: "Use MongoDB", why: "a" });
    await project.hook("SessionStart.startup");
    expect((await project.hook("SessionStart.resume")).reply).toEqual({});
    const next = await project.memory.decide({ text: "Use PostgreSQL", why: "b", supersedes: old.id });
    const { context } = await project.hook("SessionStart.resume");
    expect(context).toMatch(
      new RegExp(`Use PostgreSQL.*No longer current.*Use MongoDB \\(superseded by ${next.id}\\)`, "s"),
    );
    expect(context).not.toContain("Use tabs");
    expect((await project.hook("SessionStart.resume")).reply).toEqual({});
  });

  test("leaves the project context to an instruction file that the host loads", async () => {
    const project = tempProject();
    project.write(".memory/PROJECT_CONTEXT.md", "A shop");
    project.write("AGENTS.md", "@.memory/PROJECT_CONTEXT.md");
    expect((await project.hook("SessionStart.startup")).context).not.toContain("A shop");
    project.write("CLAUDE.local.md", "This hides AGENTS.md");
    expect((await project.hook("SessionStart.startup")).context).toContain("A shop");
  });

  test("for a subagent is rules and decisions", async () => {
    const project = tempProject();
    expect((await project.hook("SubagentStart")).reply).toEqual({});
    await project.memory.rule({ text: "Use tabs" });
    await project.memory.decide({ text: "Use PostgreSQL", why: "b" });
    await project.memory.remember({ text: "A fact" });
    const { context } = await project.hook("SubagentStart");
    expect(context).toMatch(/Use tabs.*Use PostgreSQL/s);
    expect(context).not.toContain("A fact");
  });
});

describe("the request for a log", () => {
  test("comes at a stop with unlogged changes, at most every 30 minutes", async () => {
    const project = tempProject();
    const asks = async (name = "Stop") => /memslip log/.test((await project.hook(name, {}, ATTENDED)).context ?? "");
    await project.hook("SessionStart.startup");
    await edit(project, ATTENDED, ".memory/rules/a.md");
    expect(await asks()).toBe(false);
    expect((await edit(project, ATTENDED)).reply).toEqual({});
    expect([await asks("Stop.background-task"), await asks("Stop.active"), await asks(), await asks()]).toEqual([
      false,
      false,
      true,
      false,
    ]);
    project.clock.aheadMs = 31 * MINUTE;
    expect(await asks()).toBe(true);
    await project.memory.log({ title: "Done" });
    project.clock.aheadMs = 62 * MINUTE;
    expect(await asks()).toBe(false);
  });

  test("counts changes made through the shell, but not those from before the session", async () => {
    const project = tempProject();
    project.write("old.txt", "x");
    await new Promise((resolve) => setTimeout(resolve, 20));
    await project.hook("SessionStart.startup");
    expect((await project.hook("Stop", {}, ATTENDED)).reply).toEqual({});
    await new Promise((resolve) => setTimeout(resolve, 20));
    project.write("new.txt", "x");
    expect((await project.hook("Stop", {}, ATTENDED)).context).toContain("memslip handoff");
  });

  test("rides on the first edit when nobody is known to be watching", async () => {
    const project = tempProject();
    await project.hook("SessionStart.startup");
    expect((await edit(project)).context).toContain("your final answer, log the work");
    expect([(await edit(project)).reply, (await project.hook("Stop")).reply]).toEqual([{}, {}]);
  });
});

test("the person is told, once, when an agent retires their record", async () => {
  const project = tempProject();
  const rule = await project.memory.rule({ text: "Never force-push" });
  expect(project.run(["forget", rule.id], { env: { CLAUDECODE: "1" } }).stdout).toContain("Tell the user");
  expect((await project.hook("Stop")).notice).toContain(
    'An agent forgot a rule that a person wrote: "Never force-push"',
  );
  expect((await project.hook("Stop")).notice).toBeUndefined();
});

describe("a hook never fails the agent", () => {
  test("with no input, which a host's own check of its hooks gives", () => {
    expect(tempProject().run(["hook", "claude"], { input: "" })).toMatchObject({ status: 0, stdout: "", stderr: "" });
  });

  test.each(["garbage", "[]", "null", '{"hook_event_name":7}', "\0\xff"])("on the input %j", (input) => {
    const project = tempProject();
    const [first, second] = [1, 2].map(() => project.run(["hook", "claude"], { input }));
    expect(first).toMatchObject({ status: 0, stderr: "" });
    expect(Object.keys(JSON.parse(first.stdout))).toEqual(["systemMessage"]);
    expect(second).toMatchObject({ status: 0, stdout: "" });
  });

  test("with an unknown host", () => {
    expect(tempProject().run(["hook", "nobody"], { input: "{}" })).toMatchObject({ status: 0, stdout: "" });
  });

  test("outside a project, where it does nothing", () => {
    const project = tempProject({ memory: false });
    const before = [filesUnder(project.root, /^$/), filesUnder(project.machine.home)];
    for (const input of [startInput(project), "garbage"]) {
      expect(project.run(["hook", "claude"], { input })).toMatchObject({ status: 0, stdout: "", stderr: "" });
    }
    expect([filesUnder(project.root, /^$/), filesUnder(project.machine.home)]).toEqual(before);
  });

  test.each([
    ["from the start", (bytes) => Buffer.alloc(bytes.length, "junk")],
    ["past its header", (bytes) => bytes.fill("junk", 8192)],
    ["by being cut short", (bytes) => bytes.subarray(0, 10_000)],
  ])("with a cache and a state corrupt %s", async (_, damage) => {
    const project = tempProject();
    project.run(["rule", "Use tabs"]);
    project.run(["hook", "claude"], { input: startInput(project) });
    for (const [path, bytes] of Object.entries(filesUnder(project.statePath()))) {
      project.write(project.statePath(path), damage(Buffer.from(bytes, "latin1")));
    }
    const first = await project.hook("SessionStart.startup");
    expect(first).toMatchObject({
      context: expect.stringContaining("Use tabs"),
      notice: expect.stringContaining("cache was damaged"),
    });
    expect((await project.hook("SessionStart.startup")).notice).toBeUndefined();
  });

  test("with a newer format, of which it tells the person once", async () => {
    const project = tempProject();
    project.configure({ format: 2 });
    expect((await project.hook("SessionStart.startup")).reply).toEqual({
      systemMessage: expect.stringMatching(/format 2.*Upgrade memslip/),
    });
    expect((await project.hook("Stop")).reply).toEqual({});
  });

  const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;
  test.runIf(canMount)("on a read-only disk, where it still sends what is new", () => {
    const project = tempProject();
    project.run(["rule", "Use tabs"]);
    project.write(".memory/rules/new.md", "Added since");
    const readOnly = (args, input) => {
      const script = 'mount --bind -o ro "$HOME" "$HOME" && mount --bind -o ro "$0" "$0" && cd "$0" && exec "$@"';
      return spawnSync("unshare", ["-rm", "sh", "-c", script, project.root, process.execPath, BIN, ...args], {
        env: project.env,
        input,
        encoding: "utf8",
      });
    };
    const { status, stdout } = readOnly(["hook", "claude"], startInput(project));
    expect(status).toBe(0);
    expect(stdout).toMatch(/Use tabs.*Added since.*cannot be written/);
    expect(readOnly(["rule", "More"])).toMatchObject({ status: 1, stderr: expect.stringContaining("read-only") });
    expect(readdirSync(join(project.root, ".memory/rules"))).toHaveLength(2);
  });
});
