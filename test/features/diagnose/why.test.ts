import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { CHECKOUT, inLongMessage, projectAt, tempProject, titles } from "../../support/project.ts";

const RULE = "Queries go through the repository layer";

async function started(options = {}, prepare = async (_) => {}) {
  const project = tempProject();
  await prepare(project);
  const session = claudeSession(project, "s1", options);
  await session.start();
  const why = async (text = RULE) => {
    const { verdict, evidence, fix, records } = await project.memory.why(text);
    return { verdict, evidence: evidence.join("\n"), fix, records };
  };
  return { project, session, why };
}
const withRule = (project) => project.memory.rule({ text: RULE });
const finding = (verdict, evidence, fix = /./) => ({
  verdict,
  evidence: expect.stringMatching(evidence),
  fix: expect.stringMatching(fix),
});

describe("was it stored?", () => {
  test("never-stored, and a question about it does not count as saying it", async () => {
    const { session, why } = await started();
    await session.turn("Why did you skip the repository layer for queries?");
    expect(await why()).toMatchObject({
      ...finding("never-stored", /2 messages/),
      fix: "memslip rule TEXT",
      records: [],
    });
  });

  test("the rule that is offered leaves out a reproach, and of several sessions the one that was read is named", async () => {
    const { project, why } = await started();
    const later = claudeSession(project, "s2");
    await later.start();
    await later.turn("No, I told you, never use console.log.");
    expect(await why("console.log")).toMatchObject({
      evidence: expect.stringContaining("This is about the latest session, in Claude Code."),
      fix: 'memslip rule "Never use console.log" --private',
    });
  });

  test("never-stored: said in an earlier chat only", async () => {
    const { project, session, why } = await started();
    await session.turn("The staging box is called marmot");
    await claudeSession(project, "s2").start();
    expect((await why("staging box marmot")).evidence).toMatch(/came up in chat \w{10}/);
  });

  test("other-branch, with a fix that works", async () => {
    const { project, why } = await started({}, async (project) => {
      project.commit();
      project.git("checkout", "-qb", "feature");
      await withRule(project);
      await project.memory.decide({ text: "Parse email addresses", why: "The RFC allows quotes" });
      project.commit();
      project.git("checkout", "-q", "main");
    });
    expect(await why("parse email for RFC quotes")).toMatchObject(finding("other-branch", /on feature/, /parse-email/));
    const found = await why();
    expect(found).toMatchObject(finding("other-branch", /on feature/, /^git checkout feature -- /));
    project.git(...found.fix.split(" ").slice(1));
    expect((await why()).records).toMatchObject([{ title: RULE }]);
  });

  test("retired: superseded, expired or forgotten", async () => {
    const { project, why } = await started();
    const { memory } = project;
    const old = await memory.decide({ text: "Use MongoDB", why: "Quick" });
    const { id } = await memory.decide({ text: "Use PostgreSQL, not MongoDB", why: "Orders", supersedes: old.id });
    await memory.remember({ text: "Staging is frozen", expires: "2020-01-01" });
    await memory.forget((await withRule(project)).id);
    expect(await why("use MongoDB")).toMatchObject(finding("retired", `superseded by ${id}`, `--supersedes ${id}`));
    expect(await why("staging frozen")).toMatchObject(finding("retired", /expired on 2020-01-01/));
    expect(await why()).toMatchObject(finding("retired", /was forgotten on/));
    expect((await why("use PostgreSQL")).verdict).not.toBe("retired");
  });
});

describe("was it sent?", () => {
  test("hook-not-run", async () => {
    const { session, why } = await started({ hooks: false }, withRule);
    await session.turn("Add the orders table");
    expect(await why()).toMatchObject(
      finding("hook-not-run", /no memslip hook has run in this session/, /init --host claude/),
    );
  });

  test("not-matched: a log that no prompt was about, and a rule for a path that was not touched", async () => {
    const { session, why } = await started({}, async ({ memory }) => {
      await memory.log({ title: "Retry work", pitfalls: "Webhook events can arrive twice" });
      await memory.rule({ text: RULE, paths: "src/db/**" });
    });
    await session.turn("Make the header blue");
    expect(await why("webhook events arrive twice")).toMatchObject(finding("not-matched", /no prompt was \(1 tried\)/));
    expect(await why()).toMatchObject(finding("not-matched", /holds for src\/db\/\*\*/, /--clear paths/));
  });

  test("over-budget names what took the room", async () => {
    const { why } = await started({}, async (project) => {
      project.write(".memory/decisions/old.md", `---\ncreated: 2020-01-01\n---\n${RULE}`);
      for (let n = 0; n < 200; n++)
        project.write(
          `.memory/decisions/d${n}.md`,
          `---\ncreated: 2021-01-01\n---\nService ${n} has its own database and its own queue`,
        );
    });
    expect(await why()).toMatchObject(
      finding("over-budget", /room went to decisions \([\d,]+ tokens\)/, /budgets\.brief/),
    );
  });

  test.each([
    ["cut short", (text) => `<persisted-output>${text.slice(0, 100)}`, /cut that text short/],
    ["lost", () => "", /no trace/],
  ])("cut-by-host: emitted, and %s", async (_, deliver, evidence) => {
    const { session, why } = await started({ deliver }, withRule);
    await session.turn("Hello there");
    expect(await why()).toMatchObject(finding("cut-by-host", evidence));
  });

  test("compacted, with no init at all, in the folder's latest transcript or a named one", async () => {
    const project = tempProject({ memory: false });
    const session = claudeSession(project, "s1", { hooks: false });
    for (const prompt of ["One", "Two", "Three", `Thanks. ${RULE}.`, "Five"]) await session.turn(prompt);
    await session.compact();
    await session.turn("Six");
    const expected = `compacted: you said this in message 7 (your prompt no. 4). The compaction after message 10 dropped it, and the summary does not mention it.\nfix: memslip init && memslip rule "${RULE}" --private\n`;
    expect(project.run(["why", "repository layer"])).toMatchObject({ status: 0, stdout: expected });
    expect(
      project.run(["why", "repository", "layer", "--transcript", session.path], { env: { HOME: project.root } }).stdout,
    ).toBe(expected);
    expect(project.has(".memory") || project.has(project.env.MEMSLIP_HOME)).toBe(false);
  });

  test("compacted, although the person has since complained, or taken it back", async () => {
    const project = tempProject({ memory: false });
    const session = claudeSession(project, "s1", { hooks: false });
    await session.turn("Never use default exports.");
    await session.compact("The page has a default export.");
    for (const prompt of ["you used a default export again", "Actually default exports are fine now"])
      await session.turn(prompt);
    expect(project.run(["why", "default exports"]).stdout).toMatch(
      /^compacted: you said this in message 1.*\n {2}Later, in message 5/,
    );
    expect(project.run(["why", "it keeps adding a default export to each component"]).stdout).toMatch(
      /nearest is message 1[\s\S]*rule TEXT --private\n$/,
    );
    await new Promise((resolve) => setTimeout(resolve, 20));
    await claudeSession(project, "s2", { hooks: false }).turn("hi");
    expect(project.run(["why", "default exports"]).stdout).toMatch(/^never-stored[\s\S]*earlier session s1/);
  });

  test("compacted: a recalled log; but not what the summary keeps", async () => {
    const { session, why } = await started({}, ({ memory }) =>
      memory.log({ title: "Retry webhooks", pitfalls: "Stripe events arrive twice" }),
    );
    await session.turn("retry webhooks");
    await session.turn("The staging box is called marmot");
    await session.compact("The staging box is called marmot.");
    expect(await why("stripe events arrive twice")).toMatchObject(
      finding("compacted", /memslip sent log \w+, "Retry webhooks", at message 1, and it arrived/),
    );
    expect(await why("staging box marmot")).toMatchObject(
      finding("in-context", /summary of the compaction after message 4/),
    );
  });
});

describe("did it carry weight?", () => {
  test("in-context, by text or by id; unchecked once the transcript is gone", async () => {
    const { session, why } = await started({}, withRule);
    await session.turn("Hello there");
    const found = await why("why did it forget the repository layer rule?");
    expect(found).toMatchObject(finding("in-context", /sent rule \w+, "Queries .*", at the start, and it arrived/));
    expect((await why(found.records[0].id)).verdict).toBe("in-context");
    rmSync(session.path);
    expect(await why()).toMatchObject(finding("in-context", /emitted[\s\S]*No transcript was found/));
  });

  test("buried names the distance and what fills it", async () => {
    const { session, why } = await started({}, ({ memory }) => memory.decide({ text: RULE, why: "Testing" }));
    await session.prompt("Read it all");
    await session.fill(60_000);
    expect(await why()).toMatchObject(finding("buried", /about 60,\d+ tokens back[\s\S]*tool output/, /^memslip rule/));
  });

  test("an instruction file counts only if the host loads it", async () => {
    const { project, session, why } = await started();
    await session.turn("Hello there");
    project.write("AGENTS.md", `# Notes\n\n- ${RULE}\n`);
    expect(await why()).toMatchObject(finding("in-context", /AGENTS.md says this[\s\S]*could not be checked/));
    project.write("CLAUDE.md", "Other things");
    expect(await why()).toMatchObject(finding("not-matched", /did not load that file/));
  });

  test("Codex keeps the person's prompts through a compaction, and reads only the start of AGENTS.md", () => {
    const project = tempProject({ memory: false });
    project.write("AGENTS.md", `${"Filler line.\n".repeat(3000)}${RULE}\n`);
    const why = (text) =>
      project.json([
        "why",
        text,
        "--transcript",
        `${CHECKOUT}/test/fixtures/transcripts/codex/auto-compact-resume.jsonl`,
      ]).verdict;
    expect([why("look at a.txt"), why(RULE)]).toEqual(["in-context", "cut-by-host"]);
  });
});

describe("it goes by the record's id and the receipt", () => {
  const FRONTEND = "Run the frontend unit tests before every commit";
  const BACKEND = FRONTEND.replace("frontend", "backend");

  test("so a similar rule that arrived is not taken for one that was never sent", async () => {
    const { session, why } = await started({}, async ({ memory }) => {
      await memory.rule({ text: FRONTEND });
      await memory.rule({ text: BACKEND, paths: "backend/**" });
    });
    await session.turn("Make the header blue");
    const found = await why(BACKEND);
    expect(found).toMatchObject(finding("not-matched", /holds for backend/));
    expect((await why(found.records[0].id)).verdict).toBe("not-matched");
    expect((await why("backend unit tests")).verdict).toBe("not-matched");
    expect((await why(FRONTEND)).verdict).toBe("in-context");
    expect((await why("unit tests")).evidence).toMatch(/This answer is about \w+\. Your words fit rule/);
  });

  test.each([
    [FRONTEND, BACKEND],
    ["Use pnpm, not npm", "Use npm, not pnpm"],
    ["Take a backup before a migration", "Take a backup after a migration"],
  ])("so %j is not taken for %j, which was never stored", async (stored, asked) => {
    const { session, why } = await started({}, ({ memory }) => memory.rule({ text: stored }));
    await session.turn("Make the header blue");
    expect(await why(asked)).toMatchObject(finding("never-stored", /nearest record is rule/, /^memslip rule TEXT$/));
  });

  test("in a store where every record is worded alike", async () => {
    const { project, why } = await started({}, async (project) => {
      for (let number = 0; number < 150; number++)
        project.write(`.memory/rules/r${number}.md`, `Service ${number} keeps its own database and its own queue`);
    });
    const [{ receipt }] = (await project.memory.session("s1")).sent;
    const sent = new Set(receipt.items.filter(({ outcome }) => outcome !== "dropped").map(({ id }) => id));
    const rules = (await project.memory.list()).filter((_, index) => index % 10 === 0);
    expect(new Set(rules.map(({ id }) => sent.has(id))).size).toBe(2);
    for (const { id, title } of rules)
      for (const asked of [id, title])
        expect((await why(asked)).verdict).toBe(sent.has(id) ? "in-context" : "over-budget");
  });

  test("keeps the words that were sent, until the record is forgotten", async () => {
    const path = ".memory/rules/indent--rule000001.md";
    const { project, session, why } = await started({}, async (project) => project.write(path, "Indent with tabs"));
    project.write(path, "Indent with two spaces");
    const firstItem = async () => (await project.memory.session("s1")).sent[0].receipt.items[0];
    expect(await firstItem()).toMatchObject({ cause: "chosen", text: "- [rule000001] Indent with tabs\n" });
    expect(await why("rule000001")).toMatchObject(finding("hook-not-run", /edited since.*\n.*Indent with tabs/));
    await session.turn("Go on");
    expect((await why("rule000001")).verdict).toBe("in-context");
    expect(await why("Indent with tabs")).toMatchObject(finding("retired", /reworded to "Indent with two spaces"/));
    await project.memory.forget("rule000001");
    expect(await firstItem()).not.toHaveProperty("text");
  });

  test("says when it cannot tell", async () => {
    const { project, session, why } = await started({}, ({ memory }) => memory.rule({ text: RULE, paths: "db/**" }));
    await session.turn("Make the header blue");
    await project.memory.close();
    project.remove(project.statePath("state.db"));
    expect(await why()).toMatchObject(finding("unknown", /receipts have expired or were lost/));
  });

  test("cannot tell whether an instruction file was loaded before or after a change in mid-session", async () => {
    const { project, session, why } = await started();
    project.clock.aheadMs = -60_000;
    rmSync(session.path);
    await session.turn("Hello there");
    project.write("CLAUDE.md", `${RULE}\n`);
    project.clock.aheadMs = 60_000;
    await session.turn("Go on");
    expect(await why()).toMatchObject(finding("unknown", /has changed since this window began/));
  });

  test.each([
    [
      ["Use port 3000 for the dev server.", "Actually no, use port 4000 for the dev server."],
      "dev server port",
      /4000/,
    ],
    [["Someone said we should delete the audit table nightly. Do not do that."], "delete audit table", /rule TEXT/],
    [["Can you keep all file names in kebab-case?"], "file names in kebab-case", /rule TEXT/],
    [["Is the marmot bucket in Frankfurt?"], "Is the marmot bucket in Frankfurt?", /rule TEXT/],
  ])("finds %j, and offers only words that still stand as a rule", async (prompts, asked, fix) => {
    const { session, why } = await started();
    for (const prompt of prompts) await session.turn(prompt);
    await session.compact();
    expect(await why(asked)).toMatchObject({
      verdict: expect.not.stringMatching(/never/),
      fix: expect.stringMatching(fix),
    });
  });

  test("gives the same verdict after its fix is applied", async () => {
    const { project, session, why } = await started();
    await session.turn(inLongMessage("The staging box is called marmot."));
    await session.compact();
    const { verdict, action } = await project.memory.why("staging marmot");
    expect([verdict, action]).toEqual([
      "compacted",
      { operation: "rule", input: { text: "The staging box is called marmot", private: true } },
    ]);
    await project.memory.rule(action.input);
    expect(await why("staging marmot")).toMatchObject(finding("compacted", /since been saved/, /^Nothing more/));
  });
});

test.each([
  [["x", "--transcript", "missing.jsonl"], 1, "not-found"],
  [["x", "--transcript", ".memory/README.md"], 1, "not-a-transcript"],
  [["x", "--session", "nobody"], 1, "not-found"],
  [["x", "--session", "a", "--transcript", "b"], 2, "usage"],
  [["the"], 2, "usage"],
])("why %j is refused clearly", (args, status, code) => {
  const result = tempProject().run(["why", ...args, "--json"]);
  expect([result.status, JSON.parse(result.stdout).error.code]).toEqual([status, code]);
});

test("sessions are listed and shown before init", async () => {
  const project = tempProject({ memory: false });
  await claudeSession(project, "s9", { hooks: false }).turn("Add the orders table");
  expect(project.json(["sessions"])).toMatchObject([{ id: "s9", title: "Add the orders table", hooked: false }]);
  expect(project.json(["sessions", "s9"]).counts).toEqual({ person: 1, agent: 1 });
});

test("both texts of a resumed session's one hook count as arrived", async () => {
  const adr = (status) => `# 1. Use queues\n\n## Status\n\n${status}\n\n## Decision\n\nMail goes through a queue.\n`;
  const { project, session } = await started({}, async (each) => {
    each.write("docs/adr/0001-use-queues.md", adr("Accepted"));
    await each.memory.import({});
  });
  await withRule(project);
  project.write("docs/adr/0001-use-queues.md", adr("Proposed"));
  const { context } = await session.hook("SessionStart.resume");
  expect(context).toMatch(/No longer current\n.*Use queues.* \(not in force\)/);
  const { sent } = await project.memory.session("s1");
  expect(sent.map(({ receipt, arrived }) => `${receipt.moment} ${arrived}`)).toEqual([
    "brief whole",
    "resume whole",
    "changes whole",
  ]);
});

test("of two records that fit alike, the answer is about the project's own", async () => {
  const { why } = await started({}, async (project) => {
    project.write("packages/api/index.ts", "");
    project.run(["init", "--here", "--host", "claude"], { cwd: "packages/api" });
    await projectAt(project.path("packages/api"), project.machine).memory.rule({
      text: "Keep PostgreSQL small",
      tags: ["postgresql"],
    });
    await project.memory.rule({ text: "Use PostgreSQL for the orders of the shop" });
    project.commit();
    await project.memory.check();
  });
  expect(titles((await why("PostgreSQL")).records)).toEqual([
    "Use PostgreSQL for the orders of the shop",
    "Keep PostgreSQL small",
  ]);
});
