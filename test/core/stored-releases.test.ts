// Stores that earlier releases wrote, with their private state. Every later version must open each of them whole, so a
// fixture never changes. Each is opened at the time when it was written, since its state would otherwise have expired.

import { execSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/core/store/sqlite.ts";
import { allRows } from "../../src/core/store/state.ts";
import { ALL_TOPICS } from "../../src/core/store/topics.ts";
import { claudeSession } from "../support/claude-session.ts";
import { CHECKOUT, filesUnder, isPosix, tempProject } from "../support/project.ts";

/** `inGit` says where in `.git` the fixture's loose files were. `advice` is all that `check` may say of it. */
const RELEASES = {
  "format-1": { inGit: { "state.db": "memslip/state.db" }, remote: undefined, advice: ["old-wiring"] },
  "release-0.2.0": { inGit: { "memslip-clone": "memslip-clone" }, remote: "git@example.com:team/shop.git", advice: [] },
};
type Release = keyof typeof RELEASES;

/** Topics that an earlier release wrote and nothing needs now. `logged` held the time of the latest log. */
const UNUSED_TOPICS = ["logged"];

const fixtureOf = (release: Release, path: string) => join(CHECKOUT, "test/fixtures", release, path);
const expectedOf = (release: Release) => JSON.parse(readFileSync(fixtureOf(release, "expected.json"), "utf8"));

function restored(release: Release) {
  const { inGit, remote } = RELEASES[release];
  const project = tempProject({ memory: false });
  cpSync(fixtureOf(release, "project"), project.root, { recursive: true });
  cpSync(fixtureOf(release, "home"), project.env.MEMSLIP_HOME, { recursive: true });
  for (const [name, place] of Object.entries(inGit)) cpSync(fixtureOf(release, name), project.path(`.git/${place}`));
  if (remote) project.git("remote", "add", "origin", remote);
  project.commit();
  project.clock.aheadMs = Date.parse(expectedOf(release).writtenAt) - Date.now();
  return project;
}

// These open the project anew each time, because that is when it chooses its private folder.
const hitCount = async (project, word) => (await project.open().search(word)).length;
const chatCount = async (project) => (await project.open().list({ kind: "chat" })).length;

describe.each(Object.keys(RELEASES) as Release[])("the store %s", (release) => {
  const expected = expectedOf(release);

  test("opens with each record's id, links and text, and no file changes", async () => {
    const project = restored(release);
    // The state, and the lists of clones, follow the project to its new place.
    const ownFiles = () => filesUnder(project.env.MEMSLIP_HOME, /(?:^|\/)\.?clones\/|^clock\.json$/);
    const before = ownFiles();
    const { memory } = project;
    expect(await Promise.all(expected.records.map(({ id }) => memory.show(id)))).toMatchObject(expected.records);
    expect((await memory.search("sandbox")).map(({ scope }) => scope)).toEqual(["private"]);
    const advice = RELEASES[release].advice.map((code) => ({ code, severity: "advice" }));
    expect((await memory.check()).problems).toMatchObject(advice);
    expect(project.warnings).toEqual([]);
    expect(project.git("status", "--porcelain")).toBe("");
    expect(ownFiles()).toMatchObject(before);
  });

  test("has no row of state that today's topics cannot read", async () => {
    const project = restored(release);
    await project.memory.list();
    const state = openDatabase(project.statePath("state.db"), 1000);
    onTestFinished(() => state.close());
    const needed = allRows(state).entries.filter(({ topic }) => !UNUSED_TOPICS.includes(topic));
    const stored = needed.map(({ topic, key }) => `${topic} ${key}`);
    const read = ALL_TOPICS.flatMap((topic) => topic.list(state).map(({ key }) => `${topic.name} ${key}`));
    expect(stored.length).toBeGreaterThan(10);
    expect(read.sort()).toEqual(stored.sort());
  });

  test("still knows its sessions, receipts, drafts and what was forgotten", async () => {
    const { memory } = restored(release);
    expect(await memory.session("s1")).toMatchObject(expected.session);
    await memory.synthesize();
    expect(await memory.drafts()).toMatchObject(expected.drafts);
    expect((await memory.why("indent with spaces")).verdict).toBe("retired");
  });

  test("gives a new session the unsaved words, the checkpoint, the claim and the edited summary", async () => {
    const { context } = await claudeSession(restored(release), "s2").start();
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

  test("leaves no state in the repository's folder", async () => {
    const project = restored(release);
    await project.memory.brief();
    expect(project.has(".git/memslip")).toBe(false);
    expect(JSON.stringify(filesUnder(project.root, /^$/))).not.toContain("default exports");
  });

  test.runIf(isPosix)("has a hook command that still works, and uninstall gives back the host's settings", () => {
    const project = restored(release);
    const { command } = JSON.parse(project.read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
    const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", cwd: project.root });
    const options = { input, cwd: project.root, env: project.env, encoding: "utf8" } as const;
    expect(execSync(command, options)).toContain("[memslip] Project memory");
    expect(project.run(["uninstall"]).status).toBe(0);
    expect(project.read(".claude/settings.json")).toBe('{\n\t"model": "opus"\n}\n');
  });
});

describe("what 0.1.0 did not keep apart", () => {
  test("a new clone that is opened first gets the private records once the old one shows that they are one project", async () => {
    const project = restored("format-1");
    const clone = project.clone(project.machine);
    clone.clock.aheadMs = project.clock.aheadMs;
    await clone.memory.remember({ text: "The orchard pays in kronor", private: true });
    expect(await hitCount(clone, "sandbox")).toBe(0);
    for (const each of [project, clone])
      expect([await hitCount(each, "sandbox"), await hitCount(each, "kronor")]).toEqual([1, 1]);
  });

  test("a copy that was also in use, and is opened first, gives back the original's records and chats", async () => {
    const project = restored("format-1");
    const copy = tempProject({ memory: false, machine: project.machine });
    copy.clock.aheadMs = project.clock.aheadMs;
    cpSync(fixtureOf("format-1", "project"), copy.root, { recursive: true });
    copy.write(".git/memslip/cache/main-v4.db", "");
    const chatsBefore = await chatCount(copy);
    await copy.memory.remember({ text: "The orchard pays in kronor", private: true });
    const held = async (each) => [
      await hitCount(each, "sandbox"),
      await hitCount(each, "kronor"),
      await chatCount(each),
    ];
    expect(chatsBefore).toBeGreaterThan(0);
    expect(await held(project)).toEqual([1, 0, chatsBefore]);
    expect(await held(copy)).toEqual([0, 1, 0]);
  });

  test("an ignored file among the links stays readable, as a private one", async () => {
    const project = restored("format-1");
    project.write(".gitignore", "notes.md\n");
    project.write("notes.md", "# Notes\n\nThe lighthouse is for sale.\n");
    project.configure({ links: ["notes.md"] });
    expect(await project.memory.search("lighthouse")).toMatchObject([{ scope: "private" }]);
  });
});

describe("what 0.2.0 added", () => {
  const expected = expectedOf("release-0.2.0");

  test("guards keep their counts, and refuse a call unless they were waived", async () => {
    const project = restored("release-0.2.0");
    expect((await project.memory.status()).guards).toMatchObject(expected.guards);
    const answerTo = async (name, tool_input) => (await project.hook(name, { tool_input })).text;
    const write = (path, content) => answerTo("PreToolUse.Write", { file_path: project.path(path), content });
    expect(await answerTo("PreToolUse.Bash", { command: "git push --force" })).toContain("Breach");
    expect(await answerTo("PreToolUse.Bash", { command: "npm publish" })).toContain("Breach");
    expect(await write("src/run.ts", "new Function(text);\n")).toContain("Breach");
    expect(await write("packages/api/index.ts", "console.log(1);\n")).toContain("Breach");
    expect(await write("db/migrations/001.sql", "drop table orders;\n")).not.toContain("Breach");
  });

  test("a rejected draft and a task's last change can be taken back", async () => {
    const { memory } = restored("release-0.2.0");
    expect(await memory.drafts.restore(expected.rejected.id)).toMatchObject(expected.rejected);
    const dropped = expected.records.find(({ status }) => status === "dropped");
    expect((await memory.task.undo(dropped.id)).status).toBe("open");
  });

  test("a clone of the same remote shares the private records, and a fork does not", async () => {
    const project = restored("release-0.2.0");
    const found = [];
    for (const remote of ["https://example.com/team/shop", "https://example.com/other/shop"]) {
      const clone = project.clone(project.machine);
      clone.clock.aheadMs = project.clock.aheadMs;
      clone.git("remote", "set-url", "origin", remote);
      found.push(await hitCount(clone, "sandbox"));
    }
    expect(found).toEqual([1, 0]);
  });
});
