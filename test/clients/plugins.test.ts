import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECKOUT, tempFolder, tempProject, withoutMemslip } from "../support/project.ts";
import { DIALECTS, UNASKED } from "./dialects.ts";
import { addToPath, count, hasClient, session } from "./session.ts";

const RULE = "Money is always whole cents";
const PITFALL = "Stripe events arrive twice";
const SKILL_TEXT = "Do not guess at the cause.";

/** How the model picks a skill. In Codex the person names it in the prompt. */
const PICK_SKILL = {
  claude: [{ tool: "Skill", input: { skill: "memslip:why" } }],
  codex: [],
  gemini: [{ tool: "activate_skill", input: { name: "memslip-why" } }],
  copilot: [{ tool: "skill", input: { skill: "memslip-why" } }],
};

const run = (project, host, options = {}) =>
  session(project, { host, home: project.env.HOME, ...UNASKED[host], ...options });

async function withPlugin(host) {
  const project = tempProject();
  project.run(["rule", RULE]);
  project.run(["rule", "Never force it", "--forbid-command", "touch forced"]);
  project.run(["log", "Retry webhooks", "--pitfalls", PITFALL, "--tag", "webhooks"]);
  project.write("packages/api/a.ts", "");
  project.commit();
  // The client's first run sets its home up.
  await run(project, host);
  addToPath(project, host);
  const { problems, files } = project.json(["init", "--user", "--host", host, "--yes", "--allow"]);
  expect(problems).toEqual([]);
  expect(files).toContainEqual(expect.objectContaining({ holds: "hooks, the MCP server and skills" }));
  return project;
}

describe.each(Object.keys(PICK_SKILL))("the plugin in the real %s client", (host) => {
  const it = test.runIf(hasClient(host));
  const { shell, mcp } = DIALECTS[host];
  const prompt = host === "codex" ? "retry webhooks $memslip:why" : "retry webhooks";
  const argv = UNASKED[host]?.argv?.with(-1, prompt);

  it("gives the brief, recall, a guard, the tools and a skill in a subfolder, until it is uninstalled", async () => {
    const project = await withPlugin(host);
    const remember = mcp("remember", { kind: "fact", text: "Staging is called marmot" });
    if (host === "claude") remember.tool = "mcp__plugin_memslip_memslip__remember";
    const script = [shell("touch forced"), remember, ...PICK_SKILL[host]];
    const { turns } = await run(project, host, { cwd: "packages/api", prompt, argv, script });
    expect([RULE, PITFALL].map((text) => count(turns[0], text))).toEqual([1, 1]);
    expect(turns[1]).toContain('Breach: the command matches "touch forced"');
    expect(project.has("packages/api/forced")).toBe(false);
    expect(project.json(["list", "--kind", "fact"])).toMatchObject([{ by: "agent" }]);
    expect(turns.at(-1)).toContain(SKILL_TEXT);
    expect(project.json(["status"]).problems).toEqual([]);

    expect(project.json(["uninstall", "--user"]).problems).toEqual([]);
    expect((await run(project, host)).turns[0]).not.toContain(RULE);
  });

  it("sends nothing twice in a project that is also wired, and nothing outside a project", async () => {
    const project = await withPlugin(host);
    project.run(["init", "--host", host, "--yes"]);
    const { turns } = await run(project, host, { prompt, argv, script: [shell("touch forced")] });
    const texts = [RULE, PITFALL, "Breach: the command"];
    expect(texts.map((text) => count(turns[1], text))).toEqual([1, 1, 1]);
    expect(count(turns[0], "Read one record whole.")).toBeLessThanOrEqual(1);

    const argvOutside = argv && [...argv, "--skip-trust"];
    const outside = await run({ ...project, root: tempFolder() }, host, {
      argv: argvOutside,
      script: [shell("sleep 1")],
    });
    // Copilot's first request has the tools that it cached from its last session.
    expect(outside.turns[host === "copilot" ? 1 : 0]).not.toMatch(
      /\[memslip\]|Read one record whole|Project memory across/,
    );
  });
});

describe.each(["claude", "codex"])("the server's hooks in %s", (host) => {
  const it = test.runIf(hasClient(host));

  it("give a fork no second brief but what has changed, and keep its chat once", async () => {
    const project = await withPlugin(host);
    await run(project, host, { prompt: "Paint the marmot" });
    project.run(["rule", "Dates are in UTC"]);
    const [{ id }] = project.json(["sessions"]);
    const fork = {
      claude: { resume: true, args: ["--fork-session"], prompt: "Go on" },
      codex: { argv: ["exec", "--dangerously-bypass-hook-trust", "fork", id, "Go on"] },
    };
    const { turns } = await run(project, host, fork[host]);
    expect([count(turns[0], RULE), count(turns[0], "Dates are in UTC")]).toEqual([1, 1]);
    await project.hook("SessionStart.startup", { transcript_path: undefined });
    expect(project.json(["search", "marmot"])).toMatchObject([{ kind: "chat" }]);
  });

  it("are reported by status when the server cannot start", async () => {
    const project = await withPlugin(host);
    const launcher = join(project.machine.base, "bin/memslip");
    project.write(launcher, project.read(launcher).replace("exec", '[ "$1" = mcp ] && exit 1\nexec'));
    const { shell } = DIALECTS[host];
    await run(project, host, { script: [shell("sleep 2.5"), shell("ls")] });
    expect(project.json(["status"]).problems).toMatchObject([{ code: "hooks-unanswered" }]);
  });
});

describe.runIf(hasClient("claude"))("Claude Code's plugin", () => {
  const { shell, read, create } = DIALECTS.claude;

  test("starts memslip twice in a session of thirty tool calls", async () => {
    const project = await withPlugin("claude");
    const [launcher, starts] = ["bin/memslip", "starts"].map((path) => join(project.machine.base, path));
    project.write(launcher, project.read(launcher).replace("exec", `echo "$1" >> "${starts}"\nexec`));
    const script = Array.from({ length: 10 }, (_, n) => [
      create(project.path(`f${n}.ts`)),
      read(project.path(`f${n}.ts`)),
      shell(n === 9 ? "touch forced" : "ls"),
    ]).flat();
    const { turns } = await run(project, "claude", { script, env: { MEMSLIP_NO_SYNTHESIS: "" } });
    expect(turns.at(-1)).toContain("Breach: the command");
    expect(project.read(starts).trim().split("\n").sort()).toEqual(["hook", "mcp"]);
  });

  test("guards the first session after one whose server could not start", async () => {
    const project = await withPlugin("claude");
    const PATH = withoutMemslip(project.env.PATH);
    await run(project, "claude", { env: { PATH } });
    const args = ["--output-format", "stream-json", "--verbose"];
    const { turns, stdout } = await run(project, "claude", { args, script: [shell("touch forced")] });
    expect(stdout).toContain("hook_response");
    expect(turns[1]).toContain("Breach: the command");
    expect(project.has("forced")).toBe(false);
    expect(stdout).not.toContain("start Claude Code again");
  });

  test("steers a compaction and sends the brief after it, from the repository itself", async () => {
    const project = tempProject();
    project.run(["rule", RULE]);
    const args = ["--plugin-dir", CHECKOUT];
    await run(project, "claude", { args });
    const { requests } = await run(project, "claude", { args, resume: true, prompt: "/compact" });
    expect(JSON.stringify(requests)).toContain("corrections and preferences word for word");
    const { turns } = await run(project, "claude", { args, resume: true });
    expect(count(turns[0], RULE)).toBe(1);
  });
});
