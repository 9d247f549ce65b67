import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { filesUnder, tempProject } from "../../support/project.ts";

const DAY_MS = 86_400_000;

async function talk(project, id, ...prompts) {
  const session = claudeSession(project, id);
  await session.start();
  for (const prompt of prompts) await session.turn(prompt);
  return session;
}

async function startOn(project, ...days) {
  let brief = "";
  for (const day of days) {
    project.clock.aheadMs = day * DAY_MS;
    brief = (await claudeSession(project, `day${day}`).start()).context;
  }
  return brief;
}

const chats = (project) => project.memory.list({ kind: "chat" });

describe("a wrong clock", () => {
  test.each([
    ["once", [365]],
    ["for two days", [365, 365.1, 365.5, 366, 366.1]],
    ["again and again", [365, 0.1, 366, 0.2, 367, 0.3, 368]],
  ])("that is ahead %s deletes nothing", async (_, days) => {
    const project = tempProject();
    const session = await talk(project, "s1", "Always use pnpm, never npm.");
    await startOn(project, ...days);
    await project.memory.synthesize();
    await startOn(project, 0.4);
    expect(await chats(project)).toHaveLength(1);
    expect((await session.compact()).context).toContain("pnpm");
    expect((await project.memory.session("s1")).sent.length).toBeGreaterThan(1);
  });

  test("deletes nothing where no earlier reading is kept", async () => {
    const project = tempProject();
    await talk(project, "s1", "Rename the rota module");
    project.remove(join(project.env.MEMSLIP_HOME, "clock.json"));
    await startOn(project, 365, 365.1);
    expect(await chats(project)).toHaveLength(1);
  });

  test("that is behind does not make what is said meanwhile expire", async () => {
    const project = tempProject();
    await startOn(project, 0, -3000);
    const session = await talk(project, "s1", "Always use pnpm, never npm.");
    const then = new Date(Date.now() + project.clock.aheadMs);
    utimesSync((await chats(project))[0].path, then, then);
    expect(await startOn(project, 0.1)).toContain("pnpm");
    await startOn(project, 1, 2, 3);
    expect((await session.compact()).context).toContain("pnpm");
    expect(await chats(project)).toHaveLength(1);
    await startOn(project, 95, 96, 97);
    expect(await chats(project)).toEqual([]);
  });
});

test("synthesis does not delete receipts by the chats' setting", async () => {
  const project = tempProject();
  project.write(join(project.env.MEMSLIP_HOME, "settings.json"), '{"chatDays": 1, "receiptDays": 30}');
  await talk(project, "s1", "Rename the rota module");
  await startOn(project, 2, 3, 4);
  await project.memory.synthesize();
  expect(await chats(project)).toEqual([]);
  expect((await project.memory.session("s1")).sent).not.toEqual([]);
});

describe("a future date", () => {
  async function afterFutureSession() {
    const project = tempProject();
    project.clock.aheadMs = 365 * DAY_MS;
    const session = await talk(project, "old", "Rewrite the login page", "Always use yarn for installs.");
    project.clock.aheadMs = 0;
    return { project, session };
  }

  test("hides no later checkpoint, instruction or session", async () => {
    const { project } = await afterFutureSession();
    await talk(project, "new", "Rename the rota module", "Never use yarn for installs.");
    expect((await project.memory.sessions())[0].id).toBe("new");
    const brief = await startOn(project, 0);
    expect(brief).toMatch(/Always use yarn[\s\S]*Never use yarn[\s\S]*Goal: Rename the rota/);
    expect(brief).not.toContain("login page");
  });

  test("does not outlast a hand-off, or the rule that saves an instruction", async () => {
    const { project } = await afterFutureSession();
    await project.memory.handoff({ now: "Rota" });
    await project.memory.rule({ text: "Installs are done with yarn" });
    expect(await startOn(project, 0)).not.toMatch(/login page|Always use yarn/);
  });

  test("does not keep later messages out of a chat, or repeat earlier ones", async () => {
    const { project, session } = await afterFutureSession();
    project.remove(project.statePath("state.db"));
    await session.turn("Rename the rota module", "Renamed.");
    const { body } = await project.memory.show((await chats(project))[0].id);
    expect(body.match(/(?<=User:\*\* )\w+/g)).toEqual(["Rewrite", "Always", "Rename"]);
  });
});

test("the state and caches of a deleted clone expire too, and those of an idle one wait for its next use", async () => {
  const project = tempProject();
  project.commit();
  const [deleted, idle] = [project.clone(project.machine), project.clone(project.machine)];
  for (const clone of [deleted, idle]) await talk(clone, "s1", "Draft the layoff list");
  const [deletedState, idleState] = [deleted, idle].map((clone) => clone.statePath(""));
  await deleted.memory.close();
  rmSync(deleted.root, { recursive: true });
  await startOn(project, 91, 92, 93);
  expect(JSON.stringify(filesUnder(deletedState))).not.toContain("layoff");
  expect(JSON.stringify(filesUnder(idleState))).toContain("layoff");
});
