import { cpSync, existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { codes, filesUnder, tempProject, titles } from "../../support/project.ts";

const DAY_MS = 86_400_000;
const LAYOFF = "The night shift is on the layoff list";

/** The files of the private folder that hold a word. */
function holding(project, word) {
  const files = Object.entries(filesUnder(project.env.MEMSLIP_HOME));
  return files.filter(([, text]) => text.toLowerCase().includes(word)).map(([path]) => path);
}

async function talk(project, id, ...prompts) {
  const session = claudeSession(project, id);
  await session.start();
  for (const prompt of prompts) await session.turn(prompt);
  return session;
}

const briefOf = async (project, id = "next") => (await claudeSession(project, id).start()).context;
const chatsOf = (project) => project.json(["list", "--kind", "chat"]);
const chatText = (project) =>
  chatsOf(project)
    .map(({ path }) => readFileSync(path, "utf8"))
    .join("");
const count = (text, part) => text.split(part).length - 1;

const LOSSES = {
  "a deleted state": (project) => project.remove(project.statePath("state.db")),
  "a damaged state": (project) => truncateSync(project.statePath("state.db"), 6000),
  async "an expired state"(project) {
    for (const days of [31, 32, 33]) {
      project.clock.aheadMs = days * DAY_MS;
      await briefOf(project, `day${days}`);
    }
  },
};

describe.each(Object.entries(LOSSES))("a session that goes on after %s", (_, lose) => {
  test("does not bring back a purged record, or repeat its chat", async () => {
    const project = tempProject();
    const session = await talk(project, "s1", `Note that the${LAYOFF.slice(3)}.`, "Now rename the rota module");
    const { id } = project.json(["remember", LAYOFF, "--private"]);
    project.run(["forget", id, "--purge"]);
    await lose(project);
    await session.turn("And add a test", `Added. Recall: ${LAYOFF}`);
    expect((await session.compact()).context).not.toContain("layoff");
    expect(holding(project, "layoff")).toEqual([]);
    expect(["rename the rota", "And add a test", "**Agent:**"].map((part) => count(chatText(project), part))).toEqual([
      1, 1, 3,
    ]);
  });

  test("does not bring back a forgotten chat, and keeps what is said afterwards", async () => {
    const project = tempProject();
    const session = await talk(project, "s1", "Draft the layoff list", "Always put the layoff list in a vault.");
    project.run(["forget", chatsOf(project)[0].id]);
    await lose(project);
    await session.turn("Now rename the rota module");
    expect(await briefOf(project)).toContain("Goal: Now rename the rota module");
    expect(`${(await session.compact()).context}${chatText(project)}`).not.toContain("layoff");
    expect(titles(chatsOf(project))).toEqual(["Now rename the rota module"]);
  });

  test("does not bring back a forgotten instruction or rule, or a rejected draft", async () => {
    const project = tempProject();
    const session = await talk(project, "s1", "Never deploy on Fridays.", "Always indent Makefiles with tabs.");
    const [id] = (await session.turn("Never touch the legacy importer.")).context.match(/\b\w{10}(?=[,)])/g);
    project.run(["forget", id]);
    project.run(["forget", project.json(["rule", "Indent Makefiles with tabs"]).id]);
    const { drafts } = project.json(["synthesize"]);
    project.run(["drafts", "reject", drafts.find(({ title }) => title.includes("Fridays")).id]);
    await lose(project);
    await session.turn("Always squash commits before merging.");
    const { context } = await session.compact();
    expect(context).toContain("squash commits");
    expect(context).not.toMatch(/Fridays|Makefiles|legacy/);
    project.run(["synthesize"]);
    expect(titles(project.json(["drafts"]))).toEqual([expect.stringContaining("squash")]);
  });

  test("does not bring back a line that the person deleted from the chat", async () => {
    const project = tempProject();
    const session = await talk(project, "s1", "Rename the rota module", "Always hide the layoff list.");
    const [{ path }] = chatsOf(project);
    writeFileSync(path, readFileSync(path, "utf8").replace(/.*layoff.*\n/, ""));
    await lose(project);
    await session.turn("Thanks");
    expect(`${(await session.compact()).context}${chatText(project)}`).not.toContain("layoff");
  });
});

describe("forgetting a chat", () => {
  test("takes its checkpoint, instructions, drafts and summary lines, says so, and leaves another chat's", async () => {
    const project = tempProject();
    await talk(project, "s0", "Always use pnpm, never npm.");
    await talk(
      project,
      "s1",
      "Draft the layoff list",
      "Never mention the layoff in Slack.",
      "Our goal is a layoff plan by March.",
    );
    project.run(["synthesize"]);
    const { id } = chatsOf(project).find(({ session }) => session === "claude:s1");
    expect(project.run(["forget", id]).stdout).toContain("1 unsaved instruction, 1 checkpoint, 1 draft");
    const brief = await briefOf(project);
    expect(brief).toContain("Always use pnpm");
    const shown = [["drafts"], ["sessions"], ["sessions", "s1"], ["synthesize"]].map(
      (args) => project.run(args).stdout,
    );
    expect([brief, ...shown].join()).not.toContain("layoff");
    expect(holding(project, "layoff").filter((path) => !path.includes("/cache/"))).toEqual([]);
  });

  test("names the records that were saved from it, and why does not offer to share its words", async () => {
    const project = tempProject();
    await talk(project, "s1", "From now on, close the night shift.");
    const { id } = project.json(["drafts", "accept", project.json(["synthesize"]).drafts[0].id]);
    expect(project.run(["forget", chatsOf(project)[0].id, "--purge"]).stdout).toContain(`were kept: rule ${id}.`);
    expect(project.json(["why", "my hearing is on Friday"]).fix).toBe("memslip rule TEXT");
  });

  test("takes all its parts, whichever is named", async () => {
    const project = tempProject();
    const pages = Array.from({ length: 14 }, (_, page) => `Merger plan ${page} ${"lorem ipsum ".repeat(1500)}`);
    await talk(project, "s1", ...pages);
    const second = chatsOf(project).find(({ title }) => title.endsWith("(part 2)"));
    expect(project.run(["forget", second.id, "--purge"]).stdout).toContain("1 more part");
    expect(holding(project, "merger")).toEqual([]);
    project.run(["import"]);
    expect(holding(project, "merger")).toEqual([]);
  });

  test("holds against an import, until its note is deleted", async () => {
    const project = tempProject();
    const { path } = await talk(project, "s1", "Draft the layoff list");
    project.run(["forget", chatsOf(project)[0].id]);
    expect(project.json(["import"]).problems).toEqual([]);
    const { problems } = project.json(["import", path]);
    expect([codes(problems), chatsOf(project)]).toEqual([["forgotten"], []]);
    project.remove(/delete (.*)\/\w+-\*/.exec(problems[0].fix)[1]);
    project.run(["import"]);
    expect(chatsOf(project)).toHaveLength(1);
  });

  test("holds in a fork of its session", async () => {
    const project = tempProject();
    const { path } = await talk(project, "s1", "Draft the layoff list for the night shift");
    project.run(["forget", chatsOf(project)[0].id]);
    const fork = claudeSession(project, "fork");
    cpSync(path, fork.path);
    await fork.turn("Rename the rota module");
    expect(`${chatText(project)}${await briefOf(project)}`).not.toContain("layoff");
  });

  test("of an export takes its parts and no chat of the same title, and holds against the next export", () => {
    const project = tempProject();
    const chat = (uuid, texts) => ({
      uuid,
      name: "Plans",
      chat_messages: texts.map((text) => ({ sender: "human", text })),
    });
    const long = Array.from({ length: 15 }, () => `Merger ${"lorem ipsum ".repeat(1500)}`);
    const file = join(project.machine.base, "conversations.json");
    writeFileSync(file, JSON.stringify([chat("a", long), chat("b", ["Holiday in Oslo"])]));
    project.run(["import", file]);
    project.run(["forget", chatsOf(project).find(({ title }) => title.endsWith("(part 2)")).id]);
    project.run(["import", file]);
    expect(titles(chatsOf(project))).toEqual(["Plans"]);
    expect(chatText(project)).toContain("Oslo");
  });
});

describe("a forgotten record", () => {
  test("is not sent through the summary or a draft", async () => {
    const project = tempProject();
    const { memory } = project;
    const sentence = "The vendor contract with Zanzibarco ends in May";
    await memory.log({ title: "Review suppliers, invoices and renewals", changed: `${sentence}.` });
    await memory.log({ title: "Cache avatars", changed: "Avatars are cached for a day." });
    await talk(
      project,
      "s1",
      "Rename the rota",
      "Remember that the staging database lives in Dublin.",
      "Go on with the tests",
    );
    expect((await memory.synthesize()).summary.lines).toHaveLength(2);
    for (const text of [sentence, "The staging database lives in Dublin"])
      await memory.forget((await memory.remember({ text })).id);
    expect(await memory.drafts()).toEqual([]);
    expect(JSON.stringify((await memory.synthesize()).summary)).not.toContain("Zanzibarco");
    await memory.close();
    project.remove(project.statePath("state.db"));
    const { summary, drafts } = project.json(["synthesize"]);
    expect([summary.lines.map(({ text }) => text), drafts]).toEqual([[expect.stringContaining("Avatars")], []]);
  });

  test("is not imported again, from its source, a moved source or an export", () => {
    const project = tempProject();
    const rules = join(project.machine.base, "a/.cursor/rules");
    project.write(join(rules, "tabs.mdc"), "---\nalwaysApply: true\n---\nIndent Makefiles with tabs\n");
    project.write(join(rules, "utc.mdc"), "---\nalwaysApply: true\n---\nWrite dates in UTC\n");
    project.run(["import", rules, "--copy"]);
    const exported = join(project.machine.base, "export.json");
    writeFileSync(exported, project.run(["export", "--format", "json", "--private"]).stdout);
    const bodies = () => project.json(["list"]).map(({ id }) => JSON.stringify(project.json(["show", id])));
    project.run(["forget", project.json(["search", "Makefiles"])[0].id]);
    const moved = join(project.machine.base, "b/.cursor/rules/nested/tabs.mdc");
    cpSync(join(rules, "tabs.mdc"), moved);
    expect(codes(project.json(["import", rules, "--copy"]).problems)).toEqual(["forgotten"]);
    for (const path of [moved, exported]) project.run(["import", path, "--copy"]);
    expect(bodies()).toEqual([expect.stringContaining("UTC")]);
  });

  test("is left out of an imported document that quotes it, once it is purged", () => {
    const project = tempProject();
    const notes = join(project.machine.base, "notes.txt");
    writeFileSync(notes, `Lunch is at noon.\n${LAYOFF}.\n`);
    project.run(["forget", project.json(["remember", LAYOFF]).id, "--purge"]);
    expect([1, 2].map(() => project.json(["import", notes]).sources[0].added)).toEqual([1, 0]);
    expect(holding(project, "lunch")).not.toEqual([]);
    expect(holding(project, "layoff")).toEqual([]);
  });

  test("can be said and saved again", async () => {
    const project = tempProject();
    const rule = "Always indent Makefiles with tabs";
    project.run(["forget", project.json(["rule", rule]).id, "--purge"]);
    await talk(project, "s1", `${rule}.`);
    expect(await briefOf(project)).toContain(rule);
    expect(chatText(project)).toContain(rule);
    expect(project.json(["rule", rule]).changed).toBe(true);
  });
});

describe("a purge", () => {
  test("leaves what merely shares a command or a line of code with the record", async () => {
    const project = tempProject();
    const code = 'import { useState } from "react";';
    await talk(
      project,
      "s1",
      "Always run npm run test:unit before you commit.",
      `Why this?\n\`\`\`typescript\n${code}\n\`\`\``,
    );
    const before = chatText(project);
    const changed = `- npm run test:unit\n\n\`\`\`typescript\n${code}\n\`\`\``;
    project.run(["forget", project.json(["log", "Set up staging", "--changed", changed]).id, "--purge"]);
    expect(chatText(project)).toBe(before);
    expect(await briefOf(project)).toContain("npm run test:unit before you commit");
  });

  test("keeps the receipts of other records, and tells a running session", async () => {
    const project = tempProject();
    const kept = project.json(["rule", "Write dates in UTC"]);
    const { id } = project.json(["rule", "Bill Zanzibarco at 900 a day"]);
    const session = await talk(project, "s1", "Hello");
    project.run(["forget", id, "--purge"]);
    expect(project.json(["sessions", "s1"]).sent[0].receipt.items.map((item) => item.id)).toEqual([kept.id]);
    expect((await session.prompt("Go on")).context).toMatch(new RegExp(`${id}.*removed`));
    expect(holding(project, "zanzibarco")).toEqual([]);
  });

  test("says what it changed and what it left, and reaches a title that was cut short", async () => {
    const project = tempProject();
    const text = `Zanzibarco will ${"soon, quietly and without a word to the press, ".repeat(7)}close the night shift`;
    await talk(project, "s1", text);
    const log = project.json(["log", "Talks", "--changed", text]);
    const { stdout } = project.run(["forget", project.json(["remember", text, "--private"]).id, "--purge"]);
    expect(stdout).toContain(`1 past chat (${chatsOf(project)[0].id})`);
    expect(stdout).toContain(`not changed: log ${log.id}`);
    expect(holding(project, "zanzibarco").filter((path) => !path.includes("/cache/"))).toEqual([]);
  });

  test("reaches every clone's state, caches and damaged state", async () => {
    const project = tempProject();
    project.commit();
    const { id } = project.json(["remember", LAYOFF, "--private"]);
    const clone = project.clone(project.machine);
    await talk(clone, "s1", LAYOFF);
    cpSync(clone.statePath("state.db"), clone.statePath("state.db.damaged"));
    expect(readdirSync(clone.statePath("cache")).length).toBeGreaterThan(0);
    expect(project.run(["forget", id, "--purge"]).stdout).toContain("state.db.damaged");
    expect(holding(project, "layoff")).toEqual([]);
    expect(existsSync(clone.statePath("state.db"))).toBe(true);
  });

  test("of a global fact reaches every project, and holds there", async () => {
    const project = tempProject();
    const other = tempProject({ machine: project.machine });
    const { id } = project.json(["remember", LAYOFF, "--global"]);
    const session = await talk(other, "s1", LAYOFF);
    project.run(["forget", id, "--purge"]);
    expect(holding(project, "layoff")).toEqual([]);
    other.remove(other.statePath("state.db"));
    other.remove(chatsOf(other)[0].path);
    await session.turn("Go on");
    expect(holding(project, "layoff")).toEqual([]);
  });
});
