// A store that format 1 wrote, with its private state. Every later version must open it whole, so the fixture never changes.

import { execSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeSession } from "../support/claude-session.ts";
import { CHECKOUT, filesUnder, isPosix, tempProject } from "../support/project.ts";

const FIXTURE = join(CHECKOUT, "test/fixtures/format-1");
const expected = JSON.parse(readFileSync(join(FIXTURE, "expected.json"), "utf8"));

function restored() {
  const project = tempProject({ memory: false });
  cpSync(join(FIXTURE, "project"), project.root, { recursive: true });
  cpSync(join(FIXTURE, "home"), project.env.MEMSLIP_HOME, { recursive: true });
  cpSync(join(FIXTURE, "state.db"), project.path(".git/memslip/state.db"));
  project.commit();
  project.clock.aheadMs = Date.parse(expected.writtenAt) - Date.now();
  return project;
}

test("every record opens with its id, its links and its text, and no file changes", async () => {
  const project = restored();
  const home = filesUnder(project.env.MEMSLIP_HOME);
  const { memory } = project;
  expect(await Promise.all(expected.records.map(({ id }) => memory.show(id)))).toMatchObject(expected.records);
  expect((await memory.search("sandbox")).map(({ scope }) => scope)).toEqual(["private"]);
  expect((await memory.check()).problems).toMatchObject([{ code: "old-wiring", severity: "advice" }]);
  expect(project.warnings).toEqual([]);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(filesUnder(project.env.MEMSLIP_HOME)).toMatchObject(home);
});

test("sessions, receipts, drafts and what was forgotten are still known", async () => {
  const { memory } = restored();
  expect(await memory.session("s1")).toMatchObject(expected.session);
  await memory.synthesize();
  expect(await memory.drafts()).toMatchObject(expected.drafts);
  expect((await memory.why("indent with spaces")).verdict).toBe("retired");
});

test("a new session gets the unsaved words, the checkpoint, the claim and the edited summary", async () => {
  const { context } = await claudeSession(restored(), "s2").start();
  for (const text of [
    "never use default exports",
    "Goal: Backfill last year's orders",
    "held by claude session s1",
    "Launch is planned for spring",
    "Switch reads over",
  ])
    expect(context).toContain(text);
  expect(context).not.toMatch(/Use MongoDB|Indent with/);
});

test("its state leaves the repository's folder", async () => {
  const project = restored();
  await project.memory.brief();
  expect(project.has(".git/memslip")).toBe(false);
  expect(JSON.stringify(filesUnder(project.root, /^$/))).not.toContain("default exports");
});

test("a new clone that is opened first gets its private records once the old one shows that they are one project", () => {
  const project = restored();
  const clone = project.clone(project.machine);
  const finds = (each, word) => each.json(["search", word]).length;
  expect(clone.run(["remember", "The orchard pays in kronor", "--private"]).status).toBe(0);
  expect(finds(clone, "sandbox")).toBe(0);
  expect([project, clone].flatMap((each) => [finds(each, "sandbox"), finds(each, "kronor")])).toEqual([1, 1, 1, 1]);
});

test("a copy of it that was also in use, and is opened first, gives back the original's records and chats", () => {
  const project = restored();
  const copy = tempProject({ memory: false, machine: project.machine });
  cpSync(join(FIXTURE, "project"), copy.root, { recursive: true });
  copy.write(".git/memslip/cache/main-v4.db", "");
  const chatsBefore = copy.json(["list", "--kind", "chat"]).length;
  copy.run(["remember", "The orchard pays in kronor", "--private"]);
  const held = (each) =>
    [
      ["search", "sandbox"],
      ["search", "kronor"],
      ["list", "--kind", "chat"],
    ].map((args) => each.json(args).length);
  expect(chatsBefore).toBeGreaterThan(0);
  expect([project, copy].map(held)).toEqual([
    [1, 0, chatsBefore],
    [0, 1, 0],
  ]);
});

test("an ignored file among its links stays readable, as a private one", async () => {
  const project = restored();
  project.write(".gitignore", "notes.md\n");
  project.write("notes.md", "# Notes\n\nThe lighthouse is for sale.\n");
  project.configure({ links: ["notes.md"] });
  expect(await project.memory.search("lighthouse")).toMatchObject([{ scope: "private" }]);
});

test.runIf(isPosix)("its hook command still brings the brief, and uninstall gives back the host's settings", () => {
  const project = restored();
  const { command } = JSON.parse(project.read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", cwd: project.root });
  const options = { input, cwd: project.root, env: project.env, encoding: "utf8" } as const;
  expect(execSync(command, options)).toContain("[memslip] Project memory");
  expect(project.run(["uninstall"]).status).toBe(0);
  expect(project.read(".claude/settings.json")).toBe('{\n\t"model": "opus"\n}\n');
});
