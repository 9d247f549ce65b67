import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withLock } from "../../src/core/store/lock.ts";
import { connect, servedHook } from "../support/mcp.ts";
import { CHECKOUT, isPosix, payload, tempFolder, tempProject } from "../support/project.ts";

const RULE = "Money is whole cents";
const FORCE = { tool_name: "Bash", tool_input: { command: "git push --force" } };

async function filled() {
  const project = tempProject();
  await project.memory.rule({ text: RULE });
  await project.memory.rule({ text: "Never force a push", forbidCommand: "git push --force" });
  await project.memory.rule({ text: "Handlers stay thin", paths: "api/**" });
  await project.memory.log({ title: "Retry webhooks", pitfalls: "Stripe events arrive twice", tags: "webhooks" });
  project.write("api/a.ts", "");
  project.commit();
  return project;
}

const inputOf = (project, name, fields = {}, host = "claude") =>
  payload(name, { cwd: project.root, session_id: "s1", transcript_path: project.path("none.jsonl"), ...fields }, host);

async function serving(project, options = {}) {
  const { client, call } = await connect(project, { args: ["--plugin"], ...options });
  return { client, call, hook: (name, fields = {}) => servedHook(client, "claude", inputOf(project, name, fields)) };
}

describe.each(["claude", "codex"])("%s's hooks", (host) => {
  const recorded = readdirSync(join(CHECKOUT, "test/fixtures/payloads", host))
    .map((file) => file.replace(".json", ""))
    .filter((name) => /^(?:Subagent|UserPrompt|P\w+ToolUse|PreCompact|Stop|SessionStart\.compact)/.test(name))
    .filter((name) => host === "claude" || !name.startsWith("SubagentStop"));

  test("get the same answers from the server as from the command", async () => {
    const original = await filled();
    const events = [
      ["UserPromptSubmit", { prompt: "retry webhooks.\u2028From now on, use tabs." }],
      ["PreToolUse.Bash", FORCE],
      [
        host === "claude" ? "PostToolUse.Edit" : "PostToolUse.Bash",
        { tool_name: "Bash", tool_input: { command: "cat api/a.ts" } },
      ],
      ...recorded.map((name) => [name, {}]),
    ];
    const answers = async (isServed) => {
      const project = original.clone();
      const { client } = await connect(project, { args: ["--plugin"] });
      const byCommand = (input) => project.run(["hook", host, "--plugin"], { input: JSON.stringify(input) }).stdout;
      const texts = [byCommand(inputOf(project, "SessionStart.startup", {}, host))];
      for (const [name, fields] of events) {
        const input = inputOf(project, name, fields, host);
        texts.push(isServed ? await servedHook(client, host, input) : byCommand(input));
      }
      // An instruction's id is new in each clone.
      return texts.map((text) => text.replace(/\b[0-9a-z]{10}\b/g, "ID"));
    };
    const [served, commanded] = [await answers(true), await answers(false)];
    expect(served).toEqual(commanded);
    for (const text of ["arrive twice", '"deny"', "Handlers stay thin"])
      expect(served.slice(1, 4).join()).toContain(text);
  });
});

test("the server shows hand edits, other processes and a cache that was deleted", async () => {
  const project = await filled();
  const { hook } = await serving(project);
  await hook("SessionStart.compact");
  const [{ id, path }] = await project.memory.search("force push");
  project.write(path, project.read(path).replace("git push --force", "git reset --hard"));
  expect(await hook("PreToolUse.Bash", FORCE)).not.toContain('"deny"');
  project.run(["forget", id]);
  project.run(["rule", "No pushing", "--forbid-command", "git push"]);
  expect(await hook("PreToolUse.Bash", FORCE)).toContain("No pushing");
  await project.memory.close();
  if (isPosix) project.remove(project.statePath());
  expect(await hook("SessionStart.compact", { session_id: "s2" })).toContain(RULE);
  expect(project.json(["sessions"]).map((session) => session.id)).toContain("s2");
});

test("no faulty hook ends the server, and the model is not shown the tool", async () => {
  const project = await filled();
  const { client, hook } = await serving(project);
  const faulty = [{}, { host: "gemini" }, { host: "claude" }, { host: "claude", hook_event_name: "Stop", cwd: "\0" }];
  for (const input of faulty) await client.callTool({ name: "hook", arguments: input });
  const config = project.read(".memory/config.json");
  project.write(".memory/config.json", "{");
  expect(await hook("UserPromptSubmit")).toContain("config.json");
  project.write(".memory/config.json", config);
  await hook("PostToolUse.Read", { tool_response: "x".repeat(30_000_000) });
  expect(await hook("PreToolUse.Bash", FORCE)).toContain('"deny"');
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("hook");
});

test("a hook is answered while a tool call waits", async () => {
  const project = await filled();
  const { call, hook } = await serving(project);
  let saving: Promise<string>;
  await withLock(project.root, 1000, async () => {
    saving = call("remember", { kind: "fact", text: "Staging is marmot" });
    expect(await Promise.race([saving, hook("PreToolUse.Bash", FORCE)])).toContain('"deny"');
  });
  expect(await saving).toContain("Saved");
});

test("a claim belongs to the session that is at work, whatever id the server was started with", async () => {
  const project = await filled();
  await project.memory.task.add({ text: "Ship it" });
  const env = { ...project.env, CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "before-clear" };
  const { call } = await connect({ ...project, env });
  await project.hook("UserPromptSubmit", { session_id: "after-clear" });
  await call("task", { action: "claim" });
  expect(project.run(["task", "list"]).stdout).toContain("claude session after-clear");
});

test("a plugin's server offers nothing outside a project", async () => {
  const { client } = await connect(tempProject(), { args: ["--plugin"], cwd: tempFolder() });
  expect([(await client.listTools()).tools, client.getInstructions()]).toEqual([[], undefined]);
});

test.runIf(isPosix)("an upgrade under the server breaks nothing", async () => {
  const project = await filled();
  const install = tempFolder();
  cpSync(join(CHECKOUT, "dist/bin"), join(install, "bin"), {
    recursive: true,
    filter: (path) => !path.includes(".bytecode"),
  });
  symlinkSync(join(CHECKOUT, "node_modules"), join(install, "node_modules"));
  const server = { command: process.execPath, args: [join(install, "bin/memslip.cjs"), "mcp", "--plugin"] };
  const { call, hook } = await serving(project, { server });
  for (const file of readdirSync(join(install, "bin/mcp"))) writeFileSync(join(install, "bin/mcp", file), "throw 1");
  project.remove(join(install, "node_modules"));
  expect(await call("task", { action: "add", task: "Ship it" })).toContain("Saved");
  expect(await hook("PreToolUse.Bash", FORCE)).toContain('"deny"');
});
