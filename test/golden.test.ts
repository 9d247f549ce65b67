// Pins every text that a model is sent, and the advice that each surface gives. After a deliberate change, run with -u
// and read the difference.
import { expect, test } from "vitest";
import { claudeSession } from "./support/claude-session.ts";
import { connect } from "./support/mcp.ts";
import { isPosix, tempProject } from "./support/project.ts";

const RECORDS = {
  "PROJECT_CONTEXT.md": "# Project context\n\nA shop, in TypeScript, with a queue for webhooks.\n",
  "rules/thin--rule000001.md": "---\ncreated: 2026-03-01\n---\n# Handlers stay thin\n",
  "rules/migrations--rule000002.md":
    '---\ncreated: 2026-03-02\npaths: ["db/migrations/**"]\n---\n# Never edit a merged migration\n\nAdd a new one.\n',
  "decisions/superseded/mongo--decision01.md":
    "---\ncreated: 2026-02-01\n---\n# Keep orders in MongoDB\n\nWhy: documents\n",
  "decisions/postgres--decision02.md":
    "---\ncreated: 2026-03-03\nsupersedes: [decision01]\n---\n# Use PostgreSQL, not MongoDB\n\nWhy: orders and payments change in one transaction\n",
  "facts/staging--fact000001.md": "---\ncreated: 2026-03-04\ntype: status\n---\n# Staging is called marmot\n",
  "facts/freeze--fact000002.md": "---\ncreated: 2026-01-01\nexpires: 2026-01-31\n---\n# Deploys are frozen\n",
  "facts/port--fact000003.md": '---\ncreated: 2026-03-04\ncites: ["src/gone.ts"]\n---\n# The admin port is 8081\n',
  "tasks/orders--task000001.md":
    "- [ ] Move orders to PostgreSQL (HIGH) <!-- task000001 -->\n  - [ ] Backfill (IN PROGRESS) <!-- task000002 -->\n",
  "logs/2026-03/webhooks--log0000001.md":
    '---\ncreated: 2026-03-05\ntags: [webhooks]\npaths: ["src/webhooks.ts"]\n---\n# Retry failed Stripe webhooks\n\n## What changed\n\nFailed webhooks go to a retry queue with backoff.\n\n## Pitfalls\n\nStripe events can arrive twice, so handlers must be idempotent.\n',
  "handoffs/2026-03/orders--handoff001.md":
    "---\ncreated: 2026-03-06T10:00:00+00:00\nbranch: main\nauthor: Dev\n---\n# Hand-off on main\n\n## Current work\n\nMoving orders.\n\n## Next steps\n\nBackfill.\n",
  "knowledge/refunds--knowledge1.md": "# Refunds\n\nA refund takes five days.\n",
};

function shop() {
  const project = tempProject();
  for (const [path, text] of Object.entries(RECORDS)) project.write(`.memory/${path}`, text);
  project.write("src/webhooks.ts", "export {};\n");
  project.write("db/migrations/001.sql", "select 1;\n");
  project.configure({ lookBack: ["src/**"] });
  project.commit();
  return project;
}

/** Collects titled texts, and compares them with a file, less what differs from run to run. */
function golden(project, name) {
  const parts = [];
  return {
    add: (title, text) => parts.push(`=== ${title}\n${text ?? "(nothing)"}\n`),
    async compare() {
      const ids = project.json(["list", "--all"]).map(({ id }) => id);
      const newIds = ids.filter((id) => !JSON.stringify(RECORDS).includes(id) && !id.includes("000"));
      const text = newIds
        .reduce((rest, id) => rest.replaceAll(id, "NEW-ID"), parts.join("\n"))
        .replaceAll(project.root, "ROOT")
        .replaceAll(project.env.MEMSLIP_HOME, "HOME")
        .replace(/projects\/\w+/g, "projects/NAME")
        .replace(/\b(?!2026-0[123])\d{4}-\d\d(?:-\d\d(?:[ T]\d\d:\d\d)?)?/g, "TODAY");
      await expect(text).toMatchFileSnapshot(`fixtures/golden/${name}.txt`);
    },
  };
}

test.runIf(isPosix)("each moment of a session", async () => {
  const project = shop();
  const { add, compare } = golden(project, "session");
  const session = claudeSession(project);
  const migration = { file_path: project.path("db/migrations/001.sql") };
  const start = await session.start();
  add("start", start.context);
  add("start, to the person", start.notice);
  add("chatter", (await session.turn("thanks")).context);
  add("recall", (await session.turn("Why do Stripe webhooks arrive twice after a retry?")).context);
  add("standing instruction", (await session.turn("From now on, never use default exports.")).context);
  add("remember that", (await session.turn("Remember that staging is called beaver now")).context);
  add("forget that", (await session.turn("Forget that staging is called marmot")).context);
  const held = await project.hook("PreToolUse.Write", { tool_input: migration });
  add("held edit", held.reply.hookSpecificOutput.permissionDecisionReason);
  add("subagent", (await project.hook("SubagentStart")).context);
  project.write(".memory/rules/tabs--rule000003.md", "---\ncreated: 2026-03-07\n---\n# Indent with tabs\n");
  project.remove(".memory/rules/thin--rule000001.md");
  add("changed rules", (await session.prompt("go on")).context);
  add("edit, headless", (await session.edit("src/webhooks.ts")).context);
  await session.fill(45_000);
  add("reminder", (await session.fill(10)).context ?? (await session.fill(10)).context);
  await session.answer("The queue retries now.");
  add("after a compaction", (await session.compact()).context);
  add("look-back", (await session.tool("Read", { file_path: project.path("src/webhooks.ts") })).context);
  project.write(".memory/facts/region--fact000004.md", "---\ncreated: 2026-03-08\n---\n# We deploy to Frankfurt\n");
  add("resume", (await project.hook("SessionStart.resume", { transcript_path: session.path })).context);
  add("next session", (await claudeSession(project, "s2").start()).context);
  const attended = { CLAUDE_CODE_ENTRYPOINT: "cli", CLAUDE_CODE_SESSION_ATTENDED: "1" };
  const edit = { session_id: "s2", tool_input: { file_path: project.path("src/new.ts") } };
  project.write("src/new.ts", "export {};\n");
  await project.hook("PostToolUse.Write", edit, attended);
  add("stop, attended", JSON.stringify((await project.hook("Stop", { session_id: "s2" }, attended)).reply));
  for (const words of ["default exports", "Stripe webhooks", "deploys are frozen", "refund", "kubernetes ingress"])
    add(`why "${words}"`, project.run(["why", words, "--session", "s1"]).stdout);
  await compare();
});

test.runIf(isPosix)("a brief that is short of room, and an assembled prompt", async () => {
  const project = shop();
  const { add, compare } = golden(project, "budgets");
  for (const budgetTokens of [100, 250, 500])
    add(`brief ${budgetTokens}`, (await project.memory.brief({ budgetTokens })).text);
  const chatter = Array.from({ length: 40 }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: index === 2 ? "Always answer in French." : `Message ${index} ${"lorem ipsum ".repeat(40)}`,
  }));
  const message = "Why do Stripe webhooks arrive twice in src/webhooks.ts?";
  const { receipt, ...prompt } = await project.memory.assemble({
    history: chatter,
    message,
    budgetTokens: 4000,
    replyTokens: 500,
  });
  add("assemble", JSON.stringify(prompt, null, 1).replaceAll("lorem ipsum ", "").replaceAll("\\n", "\n"));
  await compare();
});

test.runIf(isPosix)("the command line's answers and advice", async () => {
  const project = shop();
  const { add, compare } = golden(project, "commands");
  for (const args of [
    ["rule", "Handlers must stay thin"],
    ["decide", "Use SQLite", "--why", "Small", "--supersedes", "decision01"],
    ["remember", "The key is ghp_aB3dE6gH9jK2maB3dE6gH9jK2maB3dE6gH9j"],
    ["remember", "See the file", "--cite", "src/missing.ts"],
    ["remember", "Staging is mine", "--private", "--supersedes", "fact000001"],
    ["log", "Tidy the queue"],
    ["handoff", "--now", "Backfilling"],
    ["forget", "decision02"],
    ["forget", "task000001"],
    ["task", "done", "orders"],
    ["show", "nothing"],
    ["search", "webhooks"],
    ["list"],
    ["check"],
  ]) {
    const { stdout, stderr } = project.run(args);
    add(args.join(" "), stdout + stderr);
  }
  await compare();
});

test.runIf(isPosix)("the MCP server's answers and advice", async () => {
  const project = shop();
  const { add, compare } = golden(project, "mcp");
  const { call, client } = await connect(project);
  add("tools", JSON.stringify((await client.listTools()).tools, null, 1));
  for (const [name, input] of [
    ["brief", {}],
    ["remember", { kind: "rule", text: "Handlers must stay thin" }],
    ["remember", { kind: "decision", text: "Use SQLite", why: "Small", supersedes: ["decision01"] }],
    ["remember", { kind: "fact", text: "See the file", cites: ["src/missing.ts"] }],
    ["remember", { kind: "fact", text: "Staging is mine", private: true, supersedes: ["fact000001"] }],
    ["log", { title: "Tidy the queue" }],
    ["handoff", { now: "Backfilling" }],
    ["forget", { id: "decision02" }],
    ["forget", { id: "task000001" }],
    ["task", { action: "done", task: "orders" }],
    ["show", { id: "nothing" }],
    ["show", { id: "fact000003" }],
    ["search", { query: "webhooks" }],
  ])
    add(`${name} ${JSON.stringify(input)}`, await call(name, input));
  await compare();
});
