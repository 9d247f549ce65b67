import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { hostNamed } from "../../../src/core/hosts/hosts.ts";
import { openProject } from "../../../src/core/project/project.ts";
import { respond } from "../../../src/features/hooks/respond.ts";
import { claudeSession } from "../../support/claude-session.ts";
import { codes, filesUnder, tempProject, titles } from "../../support/project.ts";

const DAY_MS = 86_400_000;
const RULES = ["Never use default exports.", "Always write dates as UTC.", "以后都用 pnpm，不要用 npm"];
const count = (text = "", part) => text.split(part).length - 1;
const briefOf = async (project, id) => (await claudeSession(project, id).start()).context;

async function started(project = tempProject()) {
  const session = claudeSession(project);
  await session.start();
  return { project, session };
}

function setSettings({ env }, text) {
  mkdirSync(env.MEMSLIP_HOME, { recursive: true });
  writeFileSync(join(env.MEMSLIP_HOME, "settings.json"), text);
}

describe("the user's own instructions", () => {
  test("return after every compaction, once each and in order and with the current task, unless they were taken back", async () => {
    const { project, session } = await started();
    const { context } = await session.turn(`Build the orders page. ${RULES.join("\n")}`);
    expect(context).toMatch(/standing instruction.*memslip rule TEXT/);
    await session.edit("src/orders.ts");
    await session.turn("Forget what I said about default exports.");
    for (let round = 0; round < 3; round++) {
      const brief = (await session.compact()).context;
      expect(RULES.map((rule) => count(brief, rule))).toEqual([0, 1, 1]);
      expect(brief).toMatch(/"Always write[\s\S]*"以后/);
      expect(brief).not.toContain('"Forget what');
      expect(brief).toContain("Goal: Build the orders page.\n  Files changed: src/orders.ts");
    }
    expect((await project.hook("SubagentStart")).context).toContain(RULES[1]);
    expect(JSON.stringify(filesUnder(project.root))).not.toContain("default exports");
  });

  test("are shown, dated, to the next three sessions only", async () => {
    const { project, session } = await started();
    await session.turn(RULES[0]);
    expect((await project.memory.brief()).text).toContain(RULES[0]);
    const briefs = [];
    for (const id of ["a", "b", "c", "d"]) briefs.push(await briefOf(project, id));
    expect(briefs.map((brief) => /"Never use default exports." \(said \d{4}-\d\d-\d\d\)/.test(brief))).toEqual([
      true,
      true,
      true,
      false,
    ]);
    expect((await claudeSession(project, "a").compact()).context).toContain(RULES[0]);
  });

  test("end when they are saved, in other words too, or forgotten; the transcript does not bring them back", async () => {
    const { project, session } = await started();
    await project.memory.rule({ text: "Always use default exports" });
    const ids = (await session.prompt(RULES.join("\n"))).context.match(/\b\w{10}(?=[,)])/g);
    const saved = await project.memory.rule({ text: "Dates are written in UTC" });
    expect(project.run(["forget", ids[2]]).stdout).toContain("Forgot");
    await project.memory.forget(saved.id);
    await session.answer();
    const brief = (await session.compact()).context;
    expect(RULES.map((rule) => count(brief, rule))).toEqual([1, 0, 0]);
  });

  test.each([
    ["From now on, use pnpm, not npm.", "Use npm, not pnpm"],
    ["Always take a backup before running migrations.", "Always take a backup after running migrations"],
  ])("%j is not ended by saving its opposite", async (instruction, opposite) => {
    const { project, session } = await started();
    await session.turn(instruction);
    await project.memory.rule({ text: opposite });
    expect((await session.compact()).context).toContain(`"${instruction}"`);
  });

  test("keep what they refer to, and outlast a record that says less", async () => {
    const { project, session } = await started();
    await session.turn("The legacy folder is frozen. Never touch it.");
    await session.turn("Always deploy the API service to the canary cluster first");
    await project.memory.rule({ text: "Always deploy the web service to the canary cluster first" });
    expect((await session.turn("oh forget about it")).context ?? "").not.toContain("forget ID");
    expect((await session.compact()).context).toMatch(
      /"The legacy folder is frozen. Never touch it."\n.*"Always deploy the API/,
    );
  });

  test("are found in the transcript when no prompt hook saw them", async () => {
    const project = tempProject();
    await claudeSession(project, "s1", { hooks: false }).turn(RULES[1]);
    expect((await claudeSession(project).compact()).context).toContain(RULES[1]);
  });

  test("are never learned from memslip's own text, even pasted back", async () => {
    const project = tempProject();
    const { id } = await project.memory.rule({ text: RULES[0] });
    const session = claudeSession(project);
    const { context } = await session.start();
    await session.turn(`Look at this:\n\n${context}\n\n${RULES[1]}`);
    await project.memory.forget(id);
    const brief = (await session.compact()).context;
    expect([count(brief, "default exports"), count(brief, RULES[1])]).toEqual([0, 1]);
    expect(await project.memory.search("default exports")).toEqual([]);
  });

  test('"remember that" and "forget that" point at the command and the matching records', async () => {
    const project = tempProject();
    const { id } = await project.memory.remember({ text: "Staging runs on port 8080" });
    const { session } = await started(project);
    expect((await session.turn("Remember that staging runs on port 9090")).context).toMatch(
      new RegExp(`memslip remember[^]*--supersedes[^]*${id}`),
    );
    expect((await session.turn("forget that staging port")).context).toMatch(new RegExp(`memslip forget ID[^]*${id}`));
  });

  test("and the rules are sent again each time they lie 40,000 tokens back", async () => {
    const project = tempProject();
    await project.memory.rule({ text: "Keep controllers thin" });
    const { session } = await started(project);
    await session.turn(RULES[0]);
    const sent = [];
    for (let step = 0; step < 8; step++) sent.push((await session.fill(15_000)).context);
    expect(sent.map(Boolean)).toEqual([false, false, false, true, false, false, true, false]);
    expect(sent[3]).toMatch(/reminder[\s\S]*Keep controllers thin[\s\S]*Never use default exports/);
  });
});

describe("checkpoints", () => {
  test("a session that died is caught up from its transcript", async () => {
    const { project, session } = await started();
    await session.turn("Move orders to PostgreSQL", "The schema is in.");
    await session.prompt("Now backfill the rows");
    await session.edit("src/backfill.ts");
    await session.tool("Edit", { file_path: project.path("src/denied.ts") }, { failed: true });
    await session.tool("Bash", { command: "npm test" }, { failed: true, output: "Exit code 1\n3 rows missing" });
    expect((await briefOf(project, "s2")).replace(/\[\w{10}\]|[\d-]{10} \d\d:\d\d/g, "_")).toContain(
      `- _ Checkpoint of a session in claude at _, which was cut off in mid-turn or is still running
  Goal: Move orders to PostgreSQL
  Files changed: src/backfill.ts
  Latest request: Now backfill the rows
  Last failure: \`npm test\`: Exit code 1 3 rows missing
  Last answer: The schema is in.`,
    );
  });

  test("keep the error of a long failure, and not its stack trace", async () => {
    const { project, session } = await started();
    await session.prompt("Move orders to PostgreSQL");
    const output = `Error: Cannot find module 'pg'\n${"    at load (node:internal/loader:10:5)\n".repeat(12)}Node.js v20`;
    await session.tool("Bash", { command: "npm start" }, { failed: true, output });
    expect(await briefOf(project, "s2")).toContain("Last failure: `npm start`: Error: Cannot find module 'pg'\n");
  });

  test.each([
    ["PreToolUse:Bash hook error: [memslip] Refused, and nothing was done", "`npm test`: Exit code 1"],
    ["Exit code 2\n[memslip] This error may have been met before.", "`git push`: Exit code 2"],
  ])("take a command for the last failure only if it ran: %j", async (output, failure) => {
    const { project, session } = await started();
    await session.prompt("Move orders to PostgreSQL");
    await session.tool("Bash", { command: "npm test" }, { failed: true, output: "Exit code 1" });
    await session.tool("Bash", { command: "git push" }, { failed: true, output });
    expect(await briefOf(project, "s2")).toContain(`Last failure: ${failure}\n`);
  });

  test("show only on their branch, and only if newer than the hand-off; a quick question does not hide them", async () => {
    const project = tempProject();
    project.commit();
    const { session } = await started(project);
    await session.prompt("Move orders to PostgreSQL");
    await session.tool("Bash", { command: "npm test" }, { failed: true });
    await session.edit("a.ts");
    await session.tool("Bash", { command: "npm test" });
    await session.answer();
    await claudeSession(project, "s2").turn("What does the build script do?");
    const brief = await briefOf(project, "s3");
    expect(brief).toMatch(/Goal: What does[\s\S]*Goal: Move orders/);
    expect(brief).not.toMatch(/Last failure|cut off/);
    project.git("checkout", "-qb", "other");
    expect(await briefOf(project, "s4")).not.toContain("Checkpoint");
    project.git("checkout", "-q", "main");
    project.clock.aheadMs = 2000;
    await project.memory.handoff({ now: "Orders are moved" });
    expect(await briefOf(project, "s5")).not.toContain("Checkpoint");
  });
});

describe("past chats", () => {
  const KEY = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
  async function chatted(project = tempProject()) {
    const { session } = await started(project);
    await session.turn(
      `How should we shard the ledger? Always use the key ${KEY}`,
      "By tenant id, with consistent hashing.",
    );
    await session.turn("Thanks");
    return project;
  }

  test("are kept without secrets, searched and shown, and can be forgotten", async () => {
    const project = await chatted();
    const [hit] = await project.memory.search("consistent hashing");
    expect(hit).toMatchObject({ kind: "chat", scope: "private", title: "How should we shard the ledger?" });
    const { body } = await project.memory.show(hit.id);
    expect([count(body, "**User:**"), count(body, "**Agent:**")]).toEqual([2, 2]);
    expect(await project.memory.list()).toEqual([]);
    expect(
      JSON.stringify([filesUnder(project.root, /^$/), filesUnder(project.env.MEMSLIP_HOME)]).toLowerCase(),
    ).not.toContain(KEY.slice(4).toLowerCase());
    await project.memory.forget(hit.id);
    expect(await project.memory.search("consistent hashing")).toEqual([]);
  });

  test("are recalled only by a prompt that refers to one", async () => {
    const project = await chatted();
    const ask = async (id, prompt) => (await claudeSession(project, id).prompt(prompt)).context;
    expect(await ask("a", "shard the ledger by tenant")).toBeUndefined();
    expect(await ask("b", "What did we say last time about sharding the ledger?")).toMatch(
      /\(chat;[\s\S]*consistent hashing/,
    );
    expect(await ask("c", "what did we discuss yesterday?")).toContain("consistent hashing");
    expect(await ask("d", "last time the kubernetes ingress broke")).toBeUndefined();
  });

  test.each([
    ['{"keepChats": false}', undefined],
    ['{"keepChats": "no"}', expect.stringContaining('"keepChats" must be true or false')],
  ])("are not kept with the settings %s", async (settings, notice) => {
    const project = tempProject();
    setSettings(project, settings);
    expect((await claudeSession(project, "s0").start()).notice).toEqual(notice);
    expect(await (await chatted(project)).memory.list({ kind: "chat" })).toEqual([]);
  });

  test("and receipts are deleted after their time", async () => {
    const project = await chatted();
    const after = async (days) => {
      // A date counts once the clock has gone on from it for two days.
      for (const day of [days, days + 1, days + 2]) {
        project.clock.aheadMs = day * DAY_MS;
        await briefOf(project, `day${day}`);
      }
      return [
        (await project.memory.list({ kind: "chat" })).length,
        (await project.memory.session("s1")).sent.length > 0,
      ];
    };
    expect([await after(28), await after(31), await after(91)]).toEqual([
      [1, true],
      [1, false],
      [0, false],
    ]);
  });

  test("go on in a new file when they grow long", async () => {
    const { project, session } = await started();
    await session.prompt("Write the manual");
    for (let page = 0; page < 14; page++) await session.answer(`Page ${page}. ${"words ".repeat(3000)}`);
    expect(titles(await project.memory.list({ kind: "chat" })).sort()).toEqual([
      "Write the manual",
      "Write the manual (part 2)",
    ]);
  });
});

describe("sessions and status", () => {
  test("a session shows what was sent, what was discarded, and memory's share", async () => {
    const { project, session } = await started();
    await session.turn("Build the orders page");
    await session.turn(RULES[0]);
    await session.compact();
    await session.turn("Go on");
    await claudeSession(project, "bare", { hooks: false }).turn("No hooks here");
    expect(project.json(["sessions"])).toMatchObject([
      { id: "bare", hooked: false, messages: 2, title: "No hooks here" },
      { id: "s1", host: "claude", messages: 6, compactions: 1, title: "Build the orders page" },
    ]);
    const { stdout } = project.run(["sessions", "s1"]);
    expect(stdout).toMatch(/Memory takes \d+ tokens, 2% of/);
    expect(stdout).toMatch(
      /0 {2}[\d:]+ brief[\s\S]*3 {2}[\d:]+ save-request[\s\S]*discarded 2 of your messages\s+1: "Build the orders page"\s+3: "Never use default exports." \(an instruction\)\s+4 {2}[\d:]+ brief/,
    );
  });

  test.each([
    ["past 50 messages", 26, (session) => session.turn("ok go on")],
    ["window is 70% full", 1, async (session) => (await session.fill(680_000)) && session.answer()],
    ["compacted 2 times", 2, (session) => session.compact()],
  ])("a fresh session is suggested once: %s", async (reason, at, step) => {
    const { project, session } = await started();
    const notices = [];
    for (let round = 0; round <= at; round++) notices.push((await step(session)).notice);
    expect(notices.flatMap((notice, index) => (notice ? [[index + 1, notice]] : []))).toEqual([
      [at, expect.stringContaining(reason)],
    ]);
    expect(project.run(["status", "--line"]).stdout).toMatch(/^memslip 0 records · .*start fresh\n$/);
  });

  test("status shows the store, the brief, the window, a change of topic and repeated corrections", async () => {
    const { project, session } = await started();
    await project.memory.rule({ text: "Keep controllers thin" });
    project.write(".memory/facts/empty.md", "");
    for (const prompt of ["Add the orders migration", "Index orders by customer", "Backfill the orders table"])
      await session.turn(prompt);
    expect((await project.memory.status()).session.notes).toEqual([]);
    for (const prompt of ["Restyle the navbar logo", "No, the navbar gradient is purple", "I said purple gradient"])
      await session.turn(prompt);
    const status = project.json(["status"]);
    expect(status).toMatchObject({
      records: { rule: 1, chat: 1 },
      session: { messages: 12, window: { windowTokens: 1_000_000 } },
    });
    expect([codes(status.problems), codes(status.session.notes)]).toEqual([
      ["empty-record"],
      ["topic-changed", "repeated-corrections"],
    ]);
    expect(project.run(["status"]).stdout).toMatch(
      /1 rule, 1 chat[\s\S]*of 2,000 tokens\n +\d+ {2}rules[\s\S]*2% full/,
    );
    expect(tempProject({ memory: false }).run(["status", "--line"])).toMatchObject({ status: 0, stdout: "" });
  });
});

test("rules that were held over count as sent when they arrive, and are not repeated beside themselves", async () => {
  const project = tempProject();
  await project.memory.rule({ text: "Use tabs" });
  const session = claudeSession(project, "s1", { hooks: false });
  const opened = await openProject(project.root, { env: project.env, by: "agent", onWarning() {} });
  onTestFinished(() => opened.close());
  const tell = (event) =>
    respond(opened, hostNamed("claude"), {
      name: "",
      session: "s1",
      folders: [project.root],
      transcript: session.path,
      ...event,
    });
  await session.turn("Start");
  expect((await tell({ type: "start", source: "new", isMute: true })).context).toBeUndefined();
  await session.fill(60_000);
  await session.answer();
  expect((await tell({ type: "prompt", text: "Go on" })).context.match(/Use tabs/g)).toHaveLength(1);
});

test("what the agent says after a request for a log is not its answer, however late the transcript is", async () => {
  const project = tempProject();
  const session = claudeSession(project);
  await session.start();
  await session.prompt("Add the orders table to the schema");
  await session.edit("schema.sql");
  await session.answer("The table is in.");
  await project.hook("Stop", {
    transcript_path: session.path,
    stop_hook_active: true,
    last_assistant_message: "Logged.",
  });
  session.write({ type: "assistant", message: { id: "late", content: [{ type: "text", text: "Logged." }] } });
  await project.hook("PreCompact.auto", { transcript_path: session.path });
  expect((await claudeSession(project, "s2").start()).context).toContain("Last answer: The table is in.");
});

test("saying a saved rule again asks for nothing, and turning it round does", async () => {
  const project = tempProject();
  await project.memory.rule({ text: "Always use pnpm, not yarn" });
  project.clock.aheadMs = 60_000;
  const session = claudeSession(project);
  await session.start();
  expect((await session.turn("From now on always use pnpm, not yarn.")).context).toBeUndefined();
  expect((await project.memory.brief()).text).not.toContain("not yet saved");
  expect((await session.turn("From now on always use yarn, not pnpm.")).context).toContain("standing instruction");
});
