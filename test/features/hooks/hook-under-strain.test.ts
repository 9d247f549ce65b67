import { describe, expect, test } from "vitest";
import { openProject } from "../../../src/core/project/project.ts";
import { DAY_MS } from "../../../src/core/records/times.ts";
import { claudeSession } from "../../support/claude-session.ts";
import { otherConnection } from "../../support/database.ts";
import { payload, tempProject, titles } from "../../support/project.ts";

async function withInstruction() {
  const project = tempProject();
  await project.memory.rule({ text: "Use tabs" });
  const session = claudeSession(project);
  await session.start();
  await session.turn("Add a login page to the shop");
  await session.turn("Always use pnpm, never npm.");
  return project;
}

/** Runs the start hook in a process of its own, as a lock between processes needs. */
function startInProcess(project) {
  const input = JSON.stringify(payload("SessionStart.startup", { cwd: project.root, session_id: "s2" }));
  return JSON.parse(project.run(["hook", "claude"], { input }).stdout);
}

describe("with the state locked by another process", () => {
  test("a session gets its whole brief, and the person is told the cause", async () => {
    const project = await withInstruction();
    otherConnection(project.statePath("state.db")).exec("BEGIN IMMEDIATE");
    const reply = startInProcess(project);
    expect(reply.hookSpecificOutput.additionalContext).toMatch(/(?=.*Use tabs)(?=.*Always use pnpm)/s);
    expect(reply.systemMessage).toContain("is locked");
  });

  test("even against reading, a session gets its records", async () => {
    const project = await withInstruction();
    otherConnection(project.statePath("state.db")).exec("BEGIN EXCLUSIVE");
    expect(startInProcess(project).hookSpecificOutput.additionalContext).toContain("Use tabs");
  });
});

describe("a damaged value in the state", () => {
  test.each([
    ["cut short", "substr(value, 1, 20)"],
    ["of another shape", "replace(value, 'shownTo', 'shownTn')"],
    ["null", "'null'"],
  ])("that is %s is set aside, and the rest is kept", async (_, damaged) => {
    const project = await withInstruction();
    otherConnection(project.statePath("state.db")).run(
      `UPDATE entries SET value = ${damaged} WHERE topic = 'instructions'`,
    );
    const { context, notice } = await claudeSession(project, "s2").start();
    expect(context).toMatch(/(?=.*Use tabs)(?=.*Goal: Add a login page)/s);
    expect(notice).toContain("state.db.damaged");
    expect(notice).not.toContain("cache");
    expect((await claudeSession(project, "s3").start()).notice).toBeUndefined();
    expect(project.run(["check"]).status).toBe(0);
  });
});

test("an index that ran out of time never gives a retired rule", async () => {
  const project = tempProject();
  project.write(".memory/rules/frozen--bbbbbbbbbb.md", "# Deploys are frozen\n");
  project.write(".memory/rules/tabs.md", "# Use tabs\n");
  project.write(".memory/facts/open.md", "---\nsupersedes: [bbbbbbbbbb]\n---\n# Deploys are open again\n");
  for (let number = 0; number < 600; number++) project.write(`.memory/decisions/d${number}.md`, `# Choice ${number}\n`);
  const opened = await openProject(project.root, { env: project.env, by: "agent", onWarning: () => {} });
  const seen = [];
  for (let isComplete = false; !isComplete; ) {
    await opened.read({ depth: "files", deadlineMs: Date.now() + 20 }, (reader) => {
      isComplete = reader.isComplete;
      seen.push(titles(reader.select({ kinds: ["rule"], liveAtMs: reader.nowMs })));
    });
  }
  await opened.close();
  expect(seen.flat()).not.toContain("Deploys are frozen");
  expect(seen.at(-1)).toEqual(["Use tabs"]);
});

test("half a surrogate pair in a prompt is not passed on", async () => {
  const project = tempProject();
  await project.hook("UserPromptSubmit", { prompt: "From now on, always end with \ud83d and a full stop." });
  const { context } = await project.hook("SessionStart.compact");
  expect(context).toContain("always end with");
  expect(context.isWellFormed()).toBe(true);
});

test("a record dated in the future hides no later work, and check names it", async () => {
  const project = tempProject();
  const { memory, clock } = project;
  clock.aheadMs = 365 * DAY_MS;
  await memory.handoff({ now: "Old work" });
  await memory.log({ title: "Old" });
  clock.aheadMs = 0;
  await memory.handoff({ now: "New work" });
  const decision = await memory.decide({ text: "Use Redis", why: "It is there" });
  expect((await memory.brief()).text).toContain("Current work: New work");
  expect((await memory.log({ title: "New" })).decisions).toEqual([decision.id]);
  expect(JSON.stringify(await memory.check())).toContain("future-date");
});
