import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { BIN, filesUnder, isPosix, tempProject, titles } from "../support/project.ts";

const RECORD = ["id", "kind", "title", "path", "status", "created", "tags", "paths"];

test("JSON has the promised fields, from any subfolder", () => {
  const project = tempProject({ timezone: "Asia/Kathmandu" });
  project.write("src/deep/a.ts", "");
  const json = (...args) => project.json(args, { cwd: "src/deep" });
  const written = [
    json("rule", "Use", "tabs", "--tag", "a", "--tag", "b"),
    json("remember", "A fact", "--type", "reference"),
    json("decide", "Use PostgreSQL", "--why", "Transactions"),
    json("log", "Work", "--changed", "- a list"),
    json("handoff", "--now", "Orders"),
    json("task", "add", "Backfill"),
    json("task", "next"),
  ];
  for (const record of written) expect(Object.keys(record)).toEqual(expect.arrayContaining(RECORD));
  expect(written[0]).toMatchObject({
    title: "Use tabs",
    tags: ["a", "b"],
    by: "person",
    created: expect.stringMatching(/\+05:45$/),
  });
  expect(json("show", written[2].id.slice(0, 7))).toMatchObject({ body: "Why: Transactions" });
  expect(json("list")).toHaveLength(6);
  expect(json("task", "list")).toMatchObject([{ title: "Backfill", status: "open", parent: null }]);
  expect(json("brief", "--budget", "900").receipt).toMatchObject({
    budgetTokens: 900,
    items: { 0: { id: written[0].id, outcome: "whole" } },
  });
});

test("an agent's shell writes as the agent, in its session", () => {
  const project = tempProject();
  const env = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "abc" };
  const first = project.json(["handoff", "--now", "a"], { env });
  expect(first).toMatchObject({ by: "agent", session: "claude:abc" });
  expect(project.json(["handoff", "--next", "b"], { env }).id).toBe(first.id);
});

test("text can come from standard input", () => {
  const project = tempProject();
  const body = (args, input) => project.json(["show", project.json(args, { input }).id]).body;
  expect(body(["rule", "-"], "\uFEFFTitle\r\n\r\nMore `text`\r\n")).toBe("More `text`");
  expect(body(["decide", "X", "--why", "-"], "Because\n")).toBe("Why: Because");
  expect(body(["log", "-"], "Title\n## Pitfalls\nSharp\n")).toContain("## Pitfalls\nSharp");
});

test.each([
  [["rule"], 2, "usage"],
  [["rule", " "], 2, "usage"],
  [["decide", "x"], 2, "usage"],
  [["handoff"], 2, "usage"],
  [["nonsense"], 2, "usage"],
  [["remember", "x", "--type", "gossip"], 2, "usage"],
  [["remember", "x", "--expires", "03/04/2099"], 2, "usage"],
  [["brief", "--budget", "lots"], 2, "usage"],
  [["init", "--timezone", "Mars/Olympus"], 2, "usage"],
  [["init", "--host", "nobody"], 2, "usage"],
  [["show", "nothing"], 1, "not-found"],
  [["rule", "x", "--supersedes", "nothing"], 1, "not-found"],
  [["task", "done", "nothing"], 1, "not-found"],
])("%j exits with %i and a hint, and saves nothing", (args, status, code) => {
  const project = tempProject();
  const run = project.run([...args, "--json"]);
  expect(run.status).toBe(status);
  expect(JSON.parse(run.stdout)).toMatchObject({
    error: { code, message: expect.any(String), hint: expect.stringMatching(/\w/) },
  });
  expect(project.json(["list", "--all"])).toEqual([]);
});

test("a missing project, a bad config and a newer format are each named", () => {
  expect(tempProject({ memory: false }).run(["list"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("memslip init"),
  });
  const project = tempProject();
  project.configure({ budgets: { brief: "big" }, projectId: "../.." });
  expect(project.run(["list"]).stderr).toMatch(/"projectId" must be.*"budgets.brief" must be a whole number/);
  project.configure({ format: 2 });
  const before = filesUnder(project.root);
  for (const args of [
    ["rule", "x"],
    ["init", "--yes"],
  ])
    expect(project.json(args).error.code).toBe("newer-format");
  expect(filesUnder(project.root)).toEqual(before);
});

test("output is plain in a pipe, coloured on request, and never carries a record's escapes", () => {
  const project = tempProject();
  project.write(".memory/facts/a.md", "Fact \x1b]0;title\x07\x9b2J");
  project.write(".memory/facts/b.md", "\0");
  const { stdout, stderr } = project.run(["list"]);
  expect(stdout).toMatch(/^\w{10} +fact +Fact ]0;title2J\n$/);
  expect(stderr).toMatch(/^warning: .memory\/facts\/b.md: It is not text/);
  expect(project.run(["list"], { env: { FORCE_COLOR: "1" } }).stdout).toContain("\x1b[36m");
});

test.runIf(isPosix)("a write that the disk cuts short leaves no file", () => {
  const project = tempProject();
  project.run(["rule", "Kept"]);
  const script = `trap "" XFSZ; ulimit -f 900; exec "${process.execPath}" "${BIN}" rule -`;
  const input = `Long\n${"word ".repeat(200_000)}`;
  const run = spawnSync("sh", ["-c", script], { cwd: project.root, env: project.env, input, encoding: "utf8" });
  expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining("Could not write") });
  expect(Object.keys(filesUnder(project.path(".memory/rules")))).toHaveLength(1);
  expect(titles(project.json(["list"]))).toEqual(["Kept"]);
});
