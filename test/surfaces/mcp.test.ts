import { pathToFileURL } from "node:url";
import { Client as CurrentClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as CurrentTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { countTokens } from "gpt-tokenizer";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { BIN, tempFolder, tempProject, titles } from "../support/project.ts";

const idIn = (text) => /(\w{10}):/.exec(text)[1];

test("nine annotated tools cost under 1,200 tokens", async () => {
  const { client } = await connect(tempProject());
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "brief",
    "search",
    "show",
    "remember",
    "log",
    "handoff",
    "task",
    "confirm",
    "forget",
  ]);
  expect(tools.filter(({ annotations }) => annotations.readOnlyHint).length).toBe(3);
  expect(tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name)).toEqual(["forget"]);
  expect(countTokens(JSON.stringify({ tools }))).toBeLessThan(1200);
  expect(client.getInstructions().length).toBeLessThan(250);
});

test("every tool does its job, and a hand edit shows at once", async () => {
  const project = tempProject();
  const { call } = await connect(project);
  const old = idIn(await call("remember", { kind: "decision", text: "Use MongoDB", why: "Quick" }));
  await call("remember", {
    kind: "decision",
    text: "Use PostgreSQL",
    why: "Transactions",
    supersedes: [old],
    type: null,
    private: false,
  });
  const rule = idIn(await call("remember", { kind: "rule", text: "Keep handlers thin" }));
  await call("remember", { kind: "fact", text: "I like short answers", private: true });
  await call("log", { title: "Add orders", pitfalls: "Totals are in cents", tags: ["orders"] });
  await call("handoff", { now: "Backfilling" });
  await call("handoff", { next: "Switch reads" });
  await call("task", { action: "add", task: "Backfill rows" });
  expect(await call("task", { action: "claim" })).toContain("Backfill rows (in-progress; held by an agent on main)");
  expect(await call("brief")).toMatch(
    /Keep handlers thin[\s\S]*Backfilling\n.*Switch reads[\s\S]*Use PostgreSQL[\s\S]*short answers \(private\)/,
  );
  expect(await call("task", { action: "done", task: "backfill" })).toMatch(/^Finished task/);
  expect(await call("search", { query: "mongodb" })).toContain(`replaces ${old}`);
  project.write((await project.memory.show(rule)).path, "Keep handlers very thin");
  expect(await call("show", { id: rule })).toContain("very thin");
  expect(await call("forget", { id: rule })).toMatch(/^Forgot rule/);
  expect(new Set((await project.memory.list()).map(({ by }) => by))).toEqual(new Set(["agent"]));
});

test("it confirms a stale record, saves for every project, cites in a log and clears a hand-off's section", async () => {
  const project = tempProject();
  project.write("pool.ts", "export const size = 5;\n");
  const { call } = await connect(project);
  const fact = idIn(await call("remember", { kind: "fact", text: "The pool is small", cites: ["pool.ts"] }));
  project.write("pool.ts", "export const size = 6;\n");
  expect(await call("show", { id: fact })).toContain("STALE");
  expect(await call("confirm", { id: fact })).toMatch(/^Confirmed fact/);
  expect(await call("show", { id: fact })).not.toContain("STALE");

  expect(await call("remember", { kind: "rule", text: "Be brief", global: true })).toContain("(global)");
  const log = idIn(await call("log", { title: "Grow the pool", cites: ["pool.ts:1"] }));
  expect((await project.memory.show(log)).cites).toEqual([expect.stringContaining("pool.ts:1")]);

  const handoff = idIn(await call("handoff", { now: "Backfilling", problems: "Build is red", next: "Switch reads" }));
  expect(await call("handoff", { now: "Testing", problems: "", findings: "", next: null })).toMatch(
    /Cleared: Active problems\.$/,
  );
  expect((await project.memory.show(handoff)).body).toMatch(
    /^## Current work\nTesting\n\n## Next steps\nSwitch reads$/,
  );
});

test("results are bounded, and say what they left out", async () => {
  const project = tempProject();
  project.write(".memory/knowledge/long.md", `# Long\n\n${"A line about zebras.\n".repeat(1000)}THE END`);
  project.write(".memory/TASKS.md", Array.from({ length: 50 }, (_, n) => `- [ ] Feed zebra ${n}\n`).join(""));
  const { call } = await connect(project);
  expect(await call("show", { id: "knowledge/long.md" })).toMatch(
    /more characters were left out. Call again with offset 8000.$/,
  );
  expect(await call("show", { id: "knowledge/long.md", offset: 16_000 })).toMatch(/THE END$/);
  expect(await call("task", { action: "list" })).toMatch(/10 more were left out/);
  const hits = await call("search", { query: "zebra", limit: 1000 });
  expect([hits.match(/^- \[/gm).length, hits.includes("More matches were left out")]).toEqual([20, true]);
});

test.each([
  ["remember", { kind: "decision", text: "Use tabs" }, /"why" is missing. Correct the arguments/],
  ["remember", { kind: "wish", text: "x" }, /Give fact, rule or decision/],
  ["log", { title: "x", summary: "y" }, /"summary" is not one of title/],
  ["show", { id: "nothing" }, /call search with/],
  ["task", { action: "done", task: "nothing" }, /call task with/],
  ["task", { action: "toString" }, /not an action/],
  ["search", { query: "x", limit: "many" }, /"limit" must be/],
])("%s %j is an error that says what to do", async (name, input, advice) => {
  const text = await (await connect(tempProject())).call(name, input);
  expect(text).toMatch(/^ERROR /);
  expect(text).toMatch(advice);
});

test("an unknown tool and a cursor that the server never gave are errors of the protocol", async () => {
  const { client, call } = await connect(tempProject());
  await expect(call("recall")).rejects.toThrow(/-32602.*Use one of: brief/);
  for (const cursor of ["bogus", "-1"]) await expect(client.listResources({ cursor })).rejects.toThrow(/-32602/);
});

test("a list that comes as JSON text is a list, and a limit of 0 is no limit", async () => {
  const project = tempProject();
  const { call } = await connect(project);
  await call("remember", { kind: "rule", text: "Thin handlers", tags: '["api", "style"]', paths: "[id]/page.tsx" });
  expect(project.json(["list"])).toMatchObject([{ tags: ["api", "style"], paths: ["[id]/page.tsx"] }]);
  expect(await call("search", { query: "handlers", limit: 0 })).toContain("Thin handlers");
});

test("a client that speaks only the revision of 2026-07-28 is served", async () => {
  const { root, env } = tempProject();
  const client = new CurrentClient(
    { name: "test", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  await client.connect(new CurrentTransport({ command: process.execPath, args: [BIN, "mcp"], cwd: root, env }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools).toHaveLength(9);
  expect((await client.callTool({ name: "brief", arguments: {} })).content[0].text).toContain("[memslip]");
});

test("parallel calls lose nothing", async () => {
  const project = tempProject();
  const { call } = await connect(project);
  const texts = Array.from({ length: 40 }, (_, n) => `Service ${n} listens on port ${8000 + n}`);
  await Promise.all(
    texts.flatMap((text) => [call("remember", { kind: "fact", text }), call("search", { query: "port" })]),
  );
  expect(titles(await project.memory.list()).sort()).toEqual(texts.sort());
});

test("records are resources, and there are prompts to hand off and to resume", async () => {
  const project = tempProject();
  for (let n = 0; n < 120; n++) project.write(`.memory/facts/f${n}.md`, `# Fact ${n}\n\nIts body`);
  const { client } = await connect(project);
  const { resources, nextCursor: cursor } = await client.listResources();
  expect(resources.length + (await client.listResources({ cursor })).resources.length).toBe(120);
  expect((await client.readResource(resources[0])).contents[0].text).toBe(`# ${resources[0].name}\n\nIts body`);
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["handoff", "resume"]);
  expect((await client.getPrompt({ name: "resume" })).messages[0].content.text).toMatch(
    /## Facts[\s\S]*Resume the work/,
  );
});

test("it answers what was asked, then ends with its client", () => {
  const project = tempProject();
  const request = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "remember", arguments: { text: "Kept" } },
  };
  const { status, stdout } = project.run(["mcp"], { input: `${JSON.stringify(request)}\n`, timeout: 20_000 });
  expect([status, JSON.parse(stdout).result.content[0].text]).toEqual([0, expect.stringContaining("Saved fact")]);
});

test("the entry that init writes starts the server", async () => {
  const project = tempProject();
  project.run(["init", "--host", "claude"]);
  const server = JSON.parse(project.read(".mcp.json")).mcpServers.memslip;
  expect(await (await connect(project, { server })).call("brief")).toContain("[memslip]");
});

test("a desktop client can use a folder that is no repository", async () => {
  const notes = tempProject({ git: false, memory: false });
  const { call } = await connect(notes, { cwd: tempFolder(), args: [notes.root, "--create"] });
  await call("remember", { kind: "fact", text: "The trip is in May" });
  expect(titles(notes.json(["list"]))).toEqual(["The trip is in May"]);
});

test("started outside a project, it takes the client's workspace, or the folder that the model names", async () => {
  const project = tempProject();
  await project.memory.rule({ text: "Keep handlers thin" });
  const { call } = await connect(project, { cwd: tempFolder() });
  expect(await call("brief")).toMatch(/^ERROR There is no memslip project/);
  await call("brief", { folder: project.root });
  expect(await call("search", { query: "handlers" })).toContain("thin");

  const client = new Client({ name: "test", version: "1" }, { capabilities: { roots: {} } });
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(project.root).href }] }));
  expect(await (await connect(project, { cwd: tempFolder(), client })).call("brief")).toContain("thin");

  const env = { ...project.env, CLAUDE_PROJECT_DIR: project.root };
  expect(await (await connect({ env }, { cwd: tempFolder() })).call("brief")).toContain("thin");
});

test("a call that names its session writes as that session", async () => {
  const project = tempProject();
  const { client } = await connect(project);
  for (const sessionId of ["one", "two", "two"])
    await client.callTool({ name: "handoff", arguments: { now: `Work of ${sessionId}` }, _meta: { sessionId } });
  expect(project.json(["list", "--kind", "handoff"])).toHaveLength(2);
});

test("a secret in a hand-written file reaches no model through a tool, a resource or a prompt", async () => {
  const project = tempProject();
  project.write(".memory/rules/mail.md", "Send mail with SMTP_PASSWORD=xK9mP2vL8qW7");
  const [{ id }] = await project.memory.list();
  const { client, call } = await connect(project);
  const answers = [
    await call("brief"),
    await call("search", { query: "send mail" }),
    await call("show", { id }),
    JSON.stringify(await client.readResource({ uri: `memslip://record/${id}` })),
    JSON.stringify(await client.getPrompt({ name: "resume" })),
  ];
  for (const answer of answers) {
    expect(answer).toContain("SMTP_PASSWORD=[REDACTED]");
    expect(answer).not.toContain("xK9mP2vL8qW7");
  }
});
