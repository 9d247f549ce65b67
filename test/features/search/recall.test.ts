import { describe, expect, test } from "vitest";
import { tempProject } from "../../support/project.ts";

const ask = async (project, prompt, fields = {}) =>
  (await project.hook("UserPromptSubmit", { prompt, ...fields })).context;
const idsIn = (text = "") => [...text.matchAll(/^- \[(\w{10})\]/gm)].map(([, id]) => id);

async function storeOfFive() {
  const project = tempProject();
  const { memory } = project;
  const records = {
    decision: await memory.decide({ text: "Use PostgreSQL, not MongoDB", why: "Orders need transactions" }),
    rule: await memory.rule({ text: "Indent with tabs" }),
    fact: await memory.remember({ text: "Staging runs on Kubernetes in Frankfurt" }),
    log: await memory.log({
      title: "Fix duplicate Stripe webhooks",
      pitfalls: "Events arrive twice",
      tags: ["stripe"],
    }),
    other: await memory.log({ title: "Continue the thanks page", changed: "Yes, it looks good now" }),
  };
  return { project, ...records };
}

describe("in a store of five, a prompt", () => {
  test.each([
    ["add mongodb", "decision"],
    ["Could we keep the shopping carts in MongoDB instead?", "decision"],
    ["deploy to kubernetes", "fact"],
    ["the stripe webhooks are duplicated again", "log"],
  ])("%j brings back the %s", async (prompt, name) => {
    const store = await storeOfFive();
    expect(idsIn(await ask(store.project, prompt))).toEqual([store[name].id]);
  });

  test("of chatter, or on another subject, gets nothing", async () => {
    const { project } = await storeOfFive();
    const chatter = ["", "yes", "continue", "Thanks!", "ok, looks good", "继续", "?", "👍"];
    const others = ["write a haiku about autumn", "fix the typo in the readme", "how do I use a rice cooker?"];
    for (const prompt of [...chatter, ...others, "<task-notification>mongodb</task-notification>"])
      expect((await project.hook("UserPromptSubmit", { prompt })).reply, prompt).toEqual({});
  });

  test("gets nothing that is in the window, until a compaction empties it", async () => {
    const { project, log } = await storeOfFive();
    await project.hook("SessionStart.startup");
    expect(await ask(project, "add mongodb")).toBeUndefined();
    // The brief only lists a log.
    expect(await ask(project, "stripe webhooks")).toContain("Events arrive twice");
    expect(await ask(project, "stripe webhooks")).toBeUndefined();
    expect(idsIn(await ask(project, "stripe webhooks", { session_id: "s2" }))).toEqual([log.id]);
    await project.hook("SessionStart.resume");
    expect(await ask(project, "stripe webhooks")).toBeUndefined();
    await project.hook("SessionStart.compact");
    expect(idsIn(await ask(project, "stripe webhooks"))).toEqual([log.id]);
  });

  test("gets a record as its file now has it", async () => {
    const { project, log } = await storeOfFive();
    await project.hook("SessionStart.startup");
    project.write(log.path, project.read(log.path).replace("twice", "three times"));
    expect(await ask(project, "stripe webhooks")).toContain("Events arrive three times");
  });

  test("gets the successor of a retired record, and no hand-off or finished task", async () => {
    const { project, decision } = await storeOfFive();
    const next = await project.memory.decide({ text: "Use SQLite", why: "Small", supersedes: decision.id });
    await project.memory.handoff({ now: "Add MongoDB" });
    project.write(".memory/tasks/a.md", "- [x] Add MongoDB\n");
    const context = await ask(project, "add mongodb");
    expect(idsIn(context)).toEqual([next.id]);
    expect(context).toContain('replaces "Use PostgreSQL, not MongoDB"');
  });
});

test('"add mongodb" brings back a decision that the brief had no room for', async () => {
  const project = tempProject();
  project.write(
    ".memory/decisions/db.md",
    "---\ncreated: 2020-01-01\n---\n# Use PostgreSQL, not MongoDB\n\nWhy: orders",
  );
  for (let index = 0; index < 200; index++) {
    project.write(`.memory/decisions/${index}.md`, `---\ncreated: 2025-01-01\n---\n# Add screen ${index} to the menu`);
    if (index < 40) project.write(`.memory/logs/${index}.md`, `# Cleanup ${index}\n\nRemoved more MongoDB code.`);
  }
  expect((await project.hook("SessionStart.startup")).context).not.toContain("MongoDB");
  expect(await ask(project, "add mongodb")).toMatch(/Use PostgreSQL, not MongoDB.*\n {2}Why: orders/);
});

test("at most five records are sent, within the budget, and a cut one says so", async () => {
  const project = tempProject();
  for (let index = 0; index < 200; index++) {
    const text = index < 12 ? `Stripe webhooks ${index}\n\n${"It took a long time. ".repeat(60)}` : `Screen ${index}`;
    project.write(`.memory/logs/${index}.md`, `# ${text}`);
  }
  const context = await ask(project, "stripe webhooks");
  expect(idsIn(context)).toHaveLength(5);
  expect(context.length).toBeLessThan(500 * 4.5);
  expect(context.match(/fragment\)|title only\)/g).length).toBeGreaterThan(3);
});

describe("a long document", () => {
  function withGuide(title = "Runbook") {
    const project = tempProject();
    const section = (name) => `## ${name}\n\n${`The ${name} cluster needs care. `.repeat(35)}\n\n`;
    const names = ["kafka", "zookeeper", "memcached", "rabbitmq"];
    project.write(".memory/knowledge/runbook.md", `# ${title}\n\n${names.map(section).join("")}`);
    return project;
  }

  test("is recalled by passage, each one once", async () => {
    const project = withGuide();
    expect(await ask(project, "runbook zookeeper")).toContain("fragment of .memory/knowledge/runbook.md, lines 7-9");
    expect(await ask(project, "runbook zookeeper")).toBeUndefined();
    expect(await ask(project, "runbook memcached")).toContain("lines 11-13");
    expect(await ask(project, "runbook zookeeper")).toBeUndefined();
  });

  test("still owes a passage that had no room", async () => {
    const project = withGuide(`Runbook ${"with a long title ".repeat(8)}`);
    expect(await ask(project, "runbook zookeeper")).toContain("lines 7-9");
    project.configure({ budgets: { recall: 100 } });
    project.write(".memory/facts/a.md", `# Memcached ${"is to be read with care ".repeat(4)}`);
    expect(await ask(project, "runbook memcached")).not.toContain("Runbook");
    project.configure({ budgets: {} });
    expect(await ask(project, "runbook memcached")).toContain("lines 11-13");
  });
});

describe("a running session", () => {
  const HOOKS = ["UserPromptSubmit", "PostToolUse.Read", "PreToolUse.Edit"];
  const reword = (project, { path }, from, to) => project.write(path, project.read(path).replace(from, to));
  const CHANGES = {
    "a new rule": [({ project }) => project.memory.rule({ text: "Sign commits" }), /Rules\n.*Sign commits$/],
    "a decision written by hand": [
      ({ project }) => project.write(".memory/decisions/new.md", "# Bill in euros"),
      /Decisions\n.*Bill in euros$/,
    ],
    "a superseded decision": [
      ({ project, decision }) => project.memory.decide({ text: "Use SQLite", why: "Small", supersedes: decision.id }),
      /Use SQLite.*No longer current.*not MongoDB \(superseded by \w{10}\)$/s,
    ],
    "a forgotten rule": [({ project, rule }) => project.memory.forget(rule.id), /was removed: disregard it$/],
    "a deleted decision": [({ project, decision }) => project.remove(decision.path), /was removed: disregard it$/],
    "a rule edited in place": [({ project, rule }) => reword(project, rule, "tabs", "spaces"), /Indent with spaces$/],
    "a decision edited in place": [
      ({ project, decision }) => reword(project, decision, "Orders", "Refunds"),
      /Refunds need transactions$/,
    ],
  };

  test.each(Object.keys(CHANGES).flatMap((change) => HOOKS.map((hook) => [change, hook])))(
    "hears of %s at the next %s, once",
    async (change, hook) => {
      const store = await storeOfFive();
      const next = async (name) => (await store.project.hook(name, { prompt: "yes" })).context;
      await store.project.hook("SessionStart.startup");
      expect(await next(hook)).toBeUndefined();
      await CHANGES[change][0](store);
      const context = await next(hook);
      expect(context).toMatch(CHANGES[change][1]);
      expect(context).not.toContain("Indent with tabs");
      for (const name of HOOKS) expect(await next(name)).toBeUndefined();
    },
  );

  test("hears of a teammate's rule after a pull, and so does each subagent", async () => {
    const { project: origin } = await storeOfFive();
    origin.commit();
    const project = origin.clone();
    await project.hook("SessionStart.startup");
    await project.hook("SubagentStart", { agent_id: "a1" });
    await origin.memory.rule({ text: "Sign commits" });
    origin.commit();
    project.git("pull", "-q");
    expect((await project.hook("PostToolUse.Read", { agent_id: "a1" })).context).toContain("Sign commits");
    expect(await ask(project, "yes")).toContain("Sign commits");
  });

  test("gets a new decision once when the prompt is about it too", async () => {
    const { project } = await storeOfFive();
    await project.hook("SessionStart.startup");
    const { id } = await project.memory.decide({ text: "Queue with RabbitMQ", why: "Known" });
    expect(idsIn(await ask(project, "add rabbitmq"))).toEqual([id]);
  });

  test.each([
    ["rule", () => ["rule", "Sign commits"]],
    ["rule --json", () => ["rule", "Sign commits", "--json"]],
    ["decide --supersedes", ({ decision }) => ["decide", "Use SQLite", "--why", "Small", "--supersedes", decision.id]],
    ["forget", ({ rule }) => ["forget", rule.id]],
    ["forget --json", ({ rule }) => ["forget", rule.id, "--json"]],
  ])("is not told of its own `%s`, only of another's write", async (_, argsFor) => {
    const store = await storeOfFive();
    const { project } = store;
    await project.hook("SessionStart.startup");
    await project.hook("SessionStart.startup", { session_id: "s2" });
    const theirs = await project.memory.rule({ text: "Review in pairs" });
    const args = argsFor(store);
    const { stdout } = project.run(args, { env: { CLAUDECODE: "1" } });
    const call = { tool_name: "Bash", tool_input: { command: `memslip ${args.join(" ")}` }, tool_response: { stdout } };
    expect(idsIn((await project.hook("PostToolUse.Read", call)).context)).toEqual([theirs.id]);
    expect(await ask(project, "yes")).toBeUndefined();
    expect(idsIn(await ask(project, "yes", { session_id: "s2" })).length).toBeGreaterThan(1);
  });

  test("is not told of a rule that it wrote with its own edit tool", async () => {
    const { project } = await storeOfFive();
    await project.hook("SessionStart.startup");
    project.write(".memory/rules/new.md", "Sign commits");
    const tool_input = { file_path: project.path(".memory/rules/new.md") };
    expect((await project.hook("PostToolUse.Write", { tool_input })).reply).toEqual({});
    expect(await ask(project, "yes")).toBeUndefined();
  });
});
