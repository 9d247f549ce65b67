// One suite for every host's adapter, on the inputs that the real clients send. Cursor's are from its documentation.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hookLine, inPowerShell } from "../../src/core/hosts/hook-command.ts";
import { HOSTS, hostNamed } from "../../src/core/hosts/hosts.ts";
import { CHECKOUT, filesUnder, isPosix, payload, projectAt, tempProject } from "../support/project.ts";

const RULE = "Queries go through the repository layer";
const PATH_RULE = "Exports in src are named";
const count = (text, part) => text.split(part).length - 1;

/** Each host's inputs for the same moments. A read and an edit are of src/a.ts. */
const INPUTS = {
  claude: {
    start: ["SessionStart.startup"],
    prompt: "UserPromptSubmit",
    read: "PostToolUse.Read",
    edit: "PreToolUse.Edit",
    edited: "PostToolUse.Edit",
    stop: "Stop",
    compact: ["PreCompact.auto", "SessionStart.compact"],
  },
  codex: {
    start: ["SessionStart.startup"],
    prompt: "UserPromptSubmit",
    read: "PostToolUse.Bash",
    edit: "PreToolUse.apply_patch",
    edited: "PostToolUse.apply_patch",
    stop: "Stop",
    compact: ["PreCompact.auto", "SessionStart.compact"],
  },
  gemini: {
    start: ["SessionStart.startup"],
    prompt: "BeforeAgent.typed",
    read: "AfterTool.read_file",
    edit: "BeforeTool.replace",
    edited: "AfterTool.replace",
    stop: "AfterAgent",
  },
  copilot: {
    start: ["sessionStart.new"],
    prompt: "userPromptSubmitted",
    read: "postToolUse.view",
    edit: "preToolUse.edit",
    edited: "postToolUse.edit",
    stop: "agentStop",
    compact: ["preCompact.auto"],
  },
  opencode: {
    start: ["experimental.chat.system.transform"],
    prompt: "chat.message",
    read: "tool.execute.after.read",
    edit: "tool.execute.before.edit",
    edited: "tool.execute.after.edit",
    stop: "session.idle",
  },
  cursor: {
    start: ["sessionStart"],
    prompt: "beforeSubmitPrompt",
    read: "postToolUse.Read",
    edit: "preToolUse.Write",
    edited: "postToolUse.Write",
    stop: "stop",
    compact: ["preCompact"],
  },
  cline: {
    start: ["TaskStart"],
    prompt: "UserPromptSubmit",
    read: "PostToolUse.read_files",
    edit: "PreToolUse.editor",
    edited: "PostToolUse.editor",
    stop: "TaskComplete",
  },
};

/** Runs the built hook on a real input that has been moved into this project and session. */
function fire(project, host, name, { prompt = "hello", as = host, env = {} } = {}) {
  const moved = JSON.stringify(payload(name, {}, host), (key, value) => {
    if (/^(?:session_?id|taskId|conversation_id)$/i.test(key)) return "s1";
    if (key === "prompt" || (key === "text" && name === "chat.message")) return prompt;
    return typeof value === "string"
      ? value.replaceAll("/home/user/project", project.root).replace("/home/user", project.env.HOME)
      : value;
  });
  const event = host === "opencode" ? name.replace(/(?<=before|after)\..*/, "") : name.split(".")[0];
  const { status, stdout, stderr } = project.run(["hook", as, ...(as === host ? [event] : [])], { input: moved, env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).not.toMatch(/"allow"|hook failed|was ignored/);
  return stdout;
}

async function stocked() {
  const project = tempProject();
  project.write("src/a.ts", "");
  await project.memory.rule({ text: RULE });
  await project.memory.rule({ text: PATH_RULE, paths: "src/**" });
  await project.memory.log({ title: "Retry webhooks", pitfalls: "Stripe events arrive twice" });
  return project;
}

describe.each(Object.entries(INPUTS))("%s", (host, { start, prompt, read, edit, edited, stop, compact }) => {
  const play = (project, names, options) => names.map((name) => fire(project, host, name, options)).join("\n");

  test("is sent the brief, recall and a path's rule, once each, and again after a compaction", async () => {
    const project = await stocked();
    const said = play(project, [...start, prompt, read, read, edit], {
      prompt: "retry webhooks. Never use default exports.",
    });
    expect([RULE, "Stripe events arrive twice", PATH_RULE].map((text) => count(said, text))).toEqual([1, 1, 1]);
    if (!compact) return;
    const again = play(project, [...compact, read, read]);
    expect([RULE, "Never use default exports.", PATH_RULE].map((text) => count(again, text))).toEqual([1, 1, 1]);
  });

  test("has an edit held once for its rule, is asked for a log, and leaves a checkpoint", async () => {
    const project = await stocked();
    play(project, [...start, prompt], { prompt: "Change the constant in the shop" });
    const held = fire(project, host, edit);
    expect(held).toContain(PATH_RULE);
    expect(/deny|refusal/.test(held)).toBe(host !== "cline");
    expect(fire(project, host, edit)).toBe("");
    expect(fire(project, host, edited)).toContain("memslip log");
    expect(fire(project, host, stop)).toBe("");
    expect((await project.memory.brief()).text).toMatch(
      /Goal: Change the constant in the shop\n {2}Files changed: .*src\/a.ts/,
    );
  });

  test("has an edit that breaks a guard refused each time", async () => {
    const project = tempProject();
    project.write("src/a.ts", "export const a = 1;\n");
    await project.memory.rule({ text: "No twos", forbid: "2" });
    for (let tries = 0; tries < 2; tries++)
      expect(fire(project, host, edit)).toMatch(/"(?:deny|ask|refusal|cancel":true).*src\/a.ts:1 adds/);
  });

  test("takes every recorded input without a fault", async () => {
    const project = await stocked();
    const names = readdirSync(join(CHECKOUT, "test/fixtures/payloads", host)).map((name) =>
      name.replace(/\.json$/, ""),
    );
    expect(play(project, names)).toContain("[memslip]");
  });
});

test("a path's rule that had no room beside a late brief is sent at a later edit", () => {
  const project = tempProject();
  project.write("src/a.ts", "");
  for (let index = 0; index < 100; index++)
    project.write(`.memory/rules/${index}.md`, `Rule ${index}: ${"take great care here, ".repeat(6)}`);
  const body = `${"Check it all again with care.\n".repeat(200)}Filter by tenant.`;
  project.write(".memory/rules/path.md", `---\npaths: [src]\n---\n# Database\n\n${body}`);
  const { edit, edited } = INPUTS.cline;
  const said = [edit, edited, edit, edited].map((name) => fire(project, "cline", name)).join("\n");
  expect(count(said, "Filter by tenant.")).toBe(1);
});

test("Cline's status gives no flag, since the page shows it, while init names its other scope", async () => {
  const project = tempProject();
  const { hosts } = project.json(["init", "--yes", "--host", "cline"]);
  expect(hosts[0].nextStep).toContain("memslip init --user --host cline");
  const { nextStep } = (await project.memory.status()).hosts.find(({ name }) => name === "cline");
  expect(nextStep).toBe("In the editor extension, switch each hook on.");
});

test("Gemini CLI is briefed at the prompt, never at its start", async () => {
  const project = await stocked();
  expect(fire(project, "gemini", "SessionStart.startup")).toBe("");
  expect(fire(project, "gemini", "BeforeAgent.typed")).toContain(RULE);
});

test("Cursor's workspace on Windows is read as a path", () => {
  const input = payload("sessionStart", { workspace_roots: ["/c:/shop"] }, "cursor");
  expect(hostNamed("cursor").readEvent(input, {}).folders).toEqual(["c:/shop"]);
});

test("Codex in a terminal is asked for a log at the stop, in the one form that it accepts", async () => {
  const project = await stocked();
  project.write("t.jsonl", '{"type":"session_meta","payload":{"id":"s1","source":"cli"}}\n');
  const hook = async (name) =>
    (await project.hook(name, { transcript_path: project.path("t.jsonl") }, {}, "codex")).reply;
  await hook("PostToolUse.apply_patch");
  expect(await hook("Stop")).toEqual({ decision: "block", reason: expect.stringContaining("memslip log") });
});

test.each([
  ["copilot", "claude-format.SessionStart.new", { COPILOT_CLI: "1" }, "additionalContext"],
  ["cursor", "sessionStart", {}, "additional_context"],
])("%s is answered through Claude Code's hook only while it has none of its own", async (host, name, env, key) => {
  const project = await stocked();
  expect(JSON.parse(fire(project, host, name, { as: "claude", env }))[key]).toContain(RULE);
  project.run(["init", "--host", host]);
  expect(fire(project, host, name, { as: "claude", env })).toBe("");
});

describe("wiring", () => {
  const ALL = HOSTS.flatMap(({ name }) => ["--host", name]);
  const outsideMemory = (project) => filesUnder(project.root, /^\.(git|memory)\//);

  test("every host passes its self-check, prints its next step, and is removed without a trace", () => {
    const project = tempProject({ memory: false });
    const { stdout, status } = project.run(["init", "--yes", ...ALL]);
    expect([status, HOSTS.filter(({ title }) => !stdout.includes(`  ${title}: `))]).toEqual([0, []]);
    expect(project.json(["init", ...ALL]).hosts.map(({ selfCheck }) => selfCheck)).toEqual(Array(8).fill("passed"));
    expect(project.run(["status"]).stdout).toMatch(/codex +hooks have not fired here; MCP wired\s+Start it once/);
    project.commit();
    for (const each of [project.clone(), project]) {
      each.run(["uninstall"]);
      expect(Object.keys(outsideMemory(each)).filter((path) => outsideMemory(each)[path].includes("memslip"))).toEqual(
        [],
      );
    }
    expect(readdirSync(project.root).sort()).toEqual([".git", ".memory"]);
  });

  test("--user changes the person's settings and no project's, and gives them back", () => {
    const project = tempProject({ memory: false });
    const settings = () => filesUnder(project.env.HOME, /^memslip\//);
    const before = settings();
    expect(project.json(["init", "--user", "--yes", ...ALL]).problems).toEqual([]);
    expect([outsideMemory(project), Object.keys(settings()).length]).toEqual([{}, 32]);
    project.run(["uninstall", "--user"]);
    expect(settings()).toEqual(before);
  });

  test("--user follows Cline's folder where it was moved, and wires an older Windsurf that is there", () => {
    const project = tempProject();
    const home = projectAt(project.env.HOME);
    home.write(".codeium/windsurf/mcp_config.json", "{}");
    project.run(["init", "--user", "--host", "cline", "--host", "windsurf"], {
      env: { CLINE_DIR: home.path("moved") },
    });
    expect(
      Object.keys(filesUnder(home.root)).filter((path) => /mcp/.test(path) && /memslip/.test(home.read(path))),
    ).toEqual([
      ".codeium/windsurf/mcp_config.json",
      `${isPosix ? ".config" : "AppData/Roaming"}/devin/mcp_config.json`,
      "moved/data/settings/cline_mcp_settings.json",
    ]);
  });

  test("Cline's hooks for Windows are written only there, and removed anywhere", () => {
    const project = tempProject();
    project.run(["init", "--host", "cline"]);
    expect(project.has(".clinerules/hooks/PreToolUse.ps1")).toBe(!isPosix);
    project.write(".clinerules/hooks/PreToolUse.ps1", `${inPowerShell(hookLine("cline"))}\r\n`);
    project.run(["uninstall"]);
    expect(project.has(".clinerules")).toBe(false);
  });

  test.each([
    ["codex", ".codex/config.toml", "model = [\n"],
    ["cline", ".clinerules/hooks/PostToolUse", "#!/bin/sh\nother-tool\n"],
    ["opencode", "opencode.json", "{ broken"],
  ])("%s: %s is left alone if it cannot be added to", (host, path, text) => {
    const project = tempProject();
    project.write(path, text);
    expect(project.run(["init", "--host", host])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`${path}: Left alone`),
    });
    expect(project.run(["uninstall"]).status).toBe(0);
    expect(project.read(path)).toBe(text);
  });

  test("OpenCode's block goes in CLAUDE.md rather than in an AGENTS.md that would hide it", () => {
    const project = tempProject();
    project.write("CLAUDE.md", "Ours\n");
    project.run(["init", "--host", "opencode"]);
    expect([project.has("AGENTS.md"), project.read("CLAUDE.md").includes("memslip:start")]).toEqual([false, true]);
  });
});

describe("hosts that are known from their documentation", () => {
  async function answering(...wired) {
    const project = tempProject({ memory: false });
    project.run(["init", "--yes", ...wired.flatMap((host) => ["--host", host])]);
    await project.memory.rule({ text: "Named exports only", forbid: "export default" });
    const answer = (args, input, env = {}) =>
      JSON.parse(
        project.run(["hook", ...args], { input: JSON.stringify({ cwd: project.root, ...input }), env }).stdout || "{}",
      );
    return { project, answer };
  }

  test("Cursor gets its brief with no start event, and with a prompt where its version takes that", async () => {
    const { answer } = await answering("cursor");
    const tool = { hook_event_name: "postToolUse", conversation_id: "a", tool_name: "Read", tool_input: {} };
    const prompt = { hook_event_name: "beforeSubmitPrompt", conversation_id: "b", cursor_version: "2026.10.01" };
    for (const input of [tool, prompt])
      expect(answer(["cursor"], input).additional_context).toContain("Named exports only");
  });

  test("VS Code is answered in its own shape, once, and its edits are held", async () => {
    const { project, answer } = await answering("claude", "copilot");
    const edit = {
      hook_event_name: "PreToolUse",
      timestamp: "2026-12-01T10:00:00Z",
      session_id: "v",
      tool_name: "create_file",
      tool_input: { filePath: project.path("a.ts"), content: "export default 1;" },
    };
    expect(answer(["claude"], edit)).toEqual({});
    expect(answer(["copilot", "preToolUse"], edit).hookSpecificOutput.permissionDecision).toBe("deny");
    expect(project.json(["sessions"])).toMatchObject([{ host: "vscode" }]);
  });

  test("Devin gets the brief, and a guard blocks its edit", async () => {
    const { project, answer } = await answering("windsurf");
    const start = { hook_event_name: "SessionStart", session_id: "d" };
    expect(answer(["windsurf"], start).hookSpecificOutput.additionalContext).toContain("Named exports only");
    const tool_input = { file_path: project.path("a.ts"), content: "export default 1;" };
    expect(
      answer(["windsurf"], { ...start, hook_event_name: "PreToolUse", tool_name: "write", tool_input }).decision,
    ).toBe("block");
  });
});

test("a request names the tools that the brief names", async () => {
  const project = tempProject({ memory: false });
  project.run(["init", "--yes", "--host", "claude"]);
  expect((await project.hook("SessionStart.startup")).context).toContain("`mcp__memslip__remember`");
  const { context } = await project.hook("UserPromptSubmit", { prompt: "From now on, use tabs." });
  expect(context).toContain("Or by MCP: `remember`, `forget`.");
});
