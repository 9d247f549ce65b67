import { appendFileSync, cpSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { scaffold } from "../../../src/features/setup/scaffold.ts";
import { claudeSession } from "../../support/claude-session.ts";
import { projectAt, tempFolder, tempMachine, tempProject } from "../../support/project.ts";

function projectIn(root, machine) {
  mkdirSync(root, { recursive: true });
  const project = projectAt(root, machine);
  project.git("init", "-q");
  scaffold(root, { timezone: "UTC" });
  return project;
}

/** One turn of the session "s1" in a folder, whose hooks run in `project`. */
async function turnIn(project, cwd, path, prompt) {
  const line = (fields) => `${JSON.stringify({ ...fields, sessionId: "s1", cwd, timestamp: new Date() })}\n`;
  appendFileSync(path, line({ type: "user", message: { content: prompt } }));
  await project.hook("UserPromptSubmit", { cwd, transcript_path: path, prompt });
  appendFileSync(path, line({ type: "assistant", message: { content: "OK." } }));
  await project.hook("Stop", { cwd, transcript_path: path });
}

/** All that a project shows of its past sessions. */
async function shownIn(project) {
  const chats = project.json(["list", "--kind", "chat"]).map(({ id }) => project.json(["show", id]).body);
  const { context } = await claudeSession(project, "next").start();
  return [...chats, context, project.run(["sessions"]).stdout, project.run(["sessions", "s1"]).stdout].join("\n");
}

describe("a session that spends a turn in another project", () => {
  test.each([
    ["beside it", (app) => tempProject({ machine: app.machine })],
    ["inside it", (app) => projectIn(app.path("vendor/oss"), app.machine)],
  ])("%s leaves each project its own turns", async (_, makeOther) => {
    const app = tempProject();
    const oss = makeOther(app);
    const path = join(tempFolder(), "s1.jsonl");
    await turnIn(app, app.root, path, "Always bill Acme at 900 a day.");
    await turnIn(oss, oss.root, path, "Fix the typo in the readme");
    await turnIn(app, app.path("src"), path, "Send the invoice");
    const [inApp, inOss] = [await shownIn(app), await shownIn(oss)];
    expect(inApp).toMatch(/Acme[\s\S]*invoice/);
    expect(inApp).not.toContain("typo");
    expect(inOss).toContain("Goal: Fix the typo");
    expect(inOss).not.toMatch(/Acme|invoice/);
  });

  test("brings nothing from a folder with no memory, but keeps an errand in one and a turn in a worktree", async () => {
    const app = tempProject();
    app.commit();
    const worktree = projectAt(join(tempFolder(), "w"), app.machine);
    app.git("worktree", "add", "-q", worktree.root);
    const path = join(tempFolder(), "s1.jsonl");
    await turnIn(app, tempFolder(), path, "Always bill Acme at 900 a day.");
    await turnIn(app, app.root, path, "Fix the typo in the readme");
    await turnIn(app, tempFolder(), path, "Unpack the archive");
    await turnIn(app, tempProject({ memory: false }).root, path, "Read the Globex contract");
    await turnIn(worktree, worktree.root, path, "Try the redesign");
    await turnIn(app, app.root, path, "Merge it");
    const shown = await shownIn(app);
    expect(shown.match(/(?<=User:\*\* )\w+/g)).toEqual(["Fix", "Unpack", "Try", "Merge"]);
    expect(shown).not.toMatch(/Acme|Globex/);
  });

  const asLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  const TRANSCRIPTS = {
    Codex: (turns) =>
      asLines([
        { type: "session_meta", payload: { id: "s1", cwd: turns[0].cwd } },
        ...turns.flatMap(({ cwd, text }) => [
          { type: "turn_context", payload: { cwd } },
          { type: "event_msg", payload: { type: "user_message", message: text } },
        ]),
      ]),
    Copilot: (turns) =>
      asLines([
        { type: "session.start", data: { sessionId: "s1", context: { cwd: turns[0].cwd } } },
        ...turns.flatMap(({ cwd, text }) => [
          { type: "session.context_changed", data: { cwd } },
          { type: "user.message", data: { content: text } },
        ]),
      ]),
    OpenCode: (turns) =>
      JSON.stringify({
        info: { id: "s1" },
        messages: turns.flatMap(({ cwd, text }) => [
          { info: { role: "user", sessionID: "s1" }, parts: [{ type: "text", text }] },
          { info: { role: "assistant", sessionID: "s1", path: { cwd } }, parts: [{ type: "text", text: "OK." }] },
        ]),
      }),
  };

  test.each(Object.entries(TRANSCRIPTS))("is imported from %s with this project's turns only", (_, transcriptOf) => {
    const [app, oss] = [tempProject(), tempProject()];
    const path = join(tempFolder(), "session.json");
    const turns = [
      { cwd: app.root, text: "Bill Acme" },
      { cwd: oss.root, text: "Fix the typo" },
      { cwd: app.root, text: "Send the invoice" },
    ];
    app.write(path, transcriptOf(turns));
    const said = [app, oss].map((project) => {
      project.run(["import", path]);
      const [{ id }] = project.json(["list", "--kind", "chat"]);
      return project.json(["show", id]).body.match(/(?<=User:\*\* )\w+/g);
    });
    expect(said).toEqual([["Bill", "Send"], ["Fix"]]);
  });
});

describe("a host's folder of transcripts", () => {
  test.each([
    ["has the same name", "shop/api"],
    ["lies inside", "shop-api/vendor"],
  ])("gives nothing of a project that %s", async (_, otherPath) => {
    const [base, machine] = [tempFolder(), tempMachine()];
    const project = projectIn(join(base, "shop-api"), machine);
    const other = projectIn(join(base, otherPath), machine);
    await claudeSession(other, "theirs", { hooks: false }).turn("Never show wholesale prices to visitors");
    await claudeSession(project, "ours", { hooks: false }).turn("Rename the rota module");
    expect(project.json(["sessions"]).map(({ id }) => id)).toEqual(["ours"]);
    project.run(["import"]);
    expect(project.json(["list", "--kind", "chat"]).map(({ session }) => session)).toEqual(["claude:ours"]);
  });

  test("gives the transcripts that were moved along with the project", async () => {
    const old = tempProject();
    const { path, turn } = claudeSession(old, "s1", { hooks: false });
    await turn("Rename the rota module");
    const project = tempProject({ machine: old.machine });
    cpSync(path, join(dirname(claudeSession(project).path), "s1.jsonl"));
    old.remove(old.root);
    project.run(["import"]);
    expect(project.json(["list", "--kind", "chat"])).toHaveLength(1);
  });
});

test("detached worktrees do not share a checkpoint", async () => {
  const project = tempProject();
  project.commit();
  const [first, second] = ["w1", "w2"].map((name) => {
    const root = join(tempFolder(), name);
    project.git("worktree", "add", "-q", "--detach", root);
    return projectAt(root, project.machine);
  });
  await claudeSession(first, "s1").turn("Rewrite the login page in Svelte");
  expect((await claudeSession(second, "s2").start()).context).not.toContain("Svelte");
  expect((await claudeSession(first, "s3").start()).context).toContain("Goal: Rewrite the login page");
});
