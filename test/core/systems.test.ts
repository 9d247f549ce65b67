// What differs on Windows and macOS. Each test holds on every system, though some can fail only there.
import { copyFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { filesUnder, isPosix, payload, tempProject, titles } from "../support/project.ts";

test.each([
  ["NFC", "NFD"],
  ["NFD", "NFC"],
])("a rule whose path is in %s is sent for a file named in %s", async (ruleForm, fileForm) => {
  const project = tempProject();
  await project.memory.rule({ text: "Prices are in cents", paths: "café/menü*.ts".normalize(ruleForm) });
  const file = "café/menü.ts".normalize(fileForm);
  project.write(file, "");
  const { context } = await project.hook("PostToolUse.Read", { tool_input: { file_path: project.path(file) } });
  expect(context).toContain("Prices are in cents");
});

test("a checkout with CRLF has the same records, none stale or edited, and can be unwired", async () => {
  const project = tempProject();
  project.write("src/a.ts", "const one = 1;\nconst two = 2;\n");
  project.run(["init", "--yes", "--host", "claude", "--host", "codex", "--host", "cline"]);
  await project.memory.decide({ text: "Count from one", why: "Habit", cites: "src/a.ts:1-2" });
  project.run(["task", "add", "Count to three"]);
  project.commit();
  const clone = project.clone();
  clone.git("config", "core.autocrlf", "true");
  clone.git("rm", "-rq", ".");
  clone.git("reset", "-q", "--hard");
  expect(clone.read("src/a.ts")).toContain("\r\n");
  expect(clone.json(["list"])).toEqual(project.json(["list"]));
  expect(clone.json(["check", "--base", "HEAD"]).problems).toEqual([]);
  clone.run(["uninstall"]);
  expect(Object.values(filesUnder(clone.root, /^\.(git|memory)\//)).join()).not.toContain("memslip");
});

test("a hook reads what PowerShell pipes: a byte order mark, and a line end", async () => {
  const project = tempProject();
  await project.memory.rule({ text: "Größen heißen 尺寸" });
  const input = `\uFEFF${JSON.stringify(payload("SessionStart.startup", { cwd: project.root }))}\r\n`;
  const { stdout } = project.run(["hook", "claude"], { input });
  expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toContain("Größen heißen 尺寸");
  expect(stdout.includes("尺寸")).toBe(isPosix);
});

test("a record whose file name is not ASCII can be forgotten", () => {
  const project = tempProject();
  const { id, path } = project.json(["remember", "测试环境叫土拨鼠"]);
  expect([path.includes("土拨鼠"), project.has(path)]).toEqual([true, true]);
  project.run(["forget", id]);
  expect(project.has(path)).toBe(false);
});

test("a purge reaches a cache that a server holds open", async () => {
  const project = tempProject();
  const { id } = project.json(["remember", "The vault is called marmot"]);
  project.run(["remember", "Staging is called otter"]);
  const { call } = await connect(project);
  expect(await call("search", { query: "marmot" })).toContain("marmot");
  expect(project.run(["forget", id, "--purge"])).toMatchObject({ status: 0, stderr: "" });
  expect(Object.values(filesUnder(project.statePath())).join()).not.toContain("marmot");
  expect(await call("search", { query: "otter" })).toContain("Staging is called otter");
});

test("a damaged cache that a server holds open is rebuilt", async () => {
  const project = tempProject();
  const { call } = await connect(project);
  await call("remember", { kind: "fact", text: "Staging is called otter" });
  const [cache] = Object.keys(filesUnder(project.statePath("cache")));
  const path = project.statePath(`cache/${cache}`);
  writeFileSync(project.path(path), "x".repeat(5000), { flag: "r+" });
  expect(titles(project.json(["list"]))).toEqual(["Staging is called otter"]);
  expect(project.read(path)).toMatch(/^SQLite format/);
});

test.skipIf(isPosix)("a git.exe that came with the clone is not run", () => {
  const project = tempProject();
  project.git("config", "user.name", "Ada");
  copyFileSync(process.execPath, project.path("git.exe"));
  const { path } = project.json(["handoff", "--now", "Paging works"], { env: { GIT_AUTHOR_NAME: undefined } });
  expect(project.read(path)).toContain("author: Ada");
});
