import { delimiter } from "node:path";
import { describe, expect, test } from "vitest";
import { foldersWith } from "../../src/core/hosts/detect.ts";
import { tempProject } from "../support/project.ts";
import { DIALECTS } from "./dialects.ts";
import { count, hasClient, session } from "./session.ts";

const RULE = "Queries go through the repository layer";
const PATH_RULE = "Migrations are never edited once merged";
const TYPED = "Never use default exports.";

function wired(...hosts) {
  const project = tempProject({ memory: false });
  expect(project.json(["init", "--yes", ...hosts.flatMap((host) => ["--host", host])]).problems).toEqual([]);
  project.run(["rule", RULE]);
  project.write("README.md", "A shop");
  return project;
}

describe.each(Object.entries(DIALECTS))("the real %s client", (host, { create, read, shell, mcp }) => {
  const it = test.runIf(hasClient(host));
  const home = (project) => ({ host, home: project.env.HOME });

  it("gets the brief whole, in Chinese at full budget, and the project context once", async () => {
    const project = wired(host);
    project.write(".memory/PROJECT_CONTEXT.md", "A shop for teapots");
    for (let n = 0; n < 90; n++)
      project.write(`.memory/decisions/d${n}.md`, `第${n}号服务使用独立的数据库，订单和支付必须在同一个事务里完成`);
    const { turns } = await session(project, home(project));
    const { sent } = project.json(["sessions", project.json(["sessions"])[0].id]);
    expect(sent[0].receipt.usedTokens).toBeGreaterThan(1800);
    const ids = sent[0].receipt.items.filter(({ outcome }) => outcome !== "dropped").map(({ id }) => `[${id}]`);
    expect(ids.filter((id) => count(turns[0], id) !== 1)).toEqual([]);
    expect(turns[0]).toMatch(/Left out: \d+ decisions. Use `memslip search`\./);
    expect(count(turns[0], "A shop for teapots")).toBe(1);
  });

  it("gets recall and path rules, writes through MCP and its shell, and leaves a chat that why can read", async () => {
    // Copilot also runs Claude Code's hooks, and nothing may come twice.
    const project = wired(host, "claude");
    project.run(["log", "Retry webhooks", "--pitfalls", "Stripe events arrive twice", "--tag", "webhooks"]);
    project.run(["rule", PATH_RULE, "--path", "db/**"]);
    project.run(["rule", "Handlers stay thin", "--path", "api/**"]);
    project.write("db/1.sql", "select 1");
    const script = [
      read(project.path("db/1.sql")),
      create(project.path("api/a.ts")),
      shell("memslip remember 'Staging is called marmot'"),
      mcp("remember", { kind: "decision", text: "Use PostgreSQL", why: "Transactions" }),
      { text: "Backoff is exponential now." },
    ];
    const { turns } = await session(project, { ...home(project), prompt: "retry webhooks", script });
    expect([RULE, "Stripe events arrive twice", PATH_RULE].map((text) => count(turns[0], text))).toEqual([1, 1, 0]);
    expect(turns[0]).toContain(`\`${mcp("remember").namespace ? "mcp__memslip__" : ""}${mcp("remember").tool}\``);
    expect(count(turns[1], PATH_RULE)).toBe(1);
    expect([turns[2].includes("Handlers stay thin"), project.has("api/a.ts")]).toEqual([true, false]);
    expect(turns[4]).not.toContain("has changed since your brief");
    expect(
      project
        .json(["list"])
        .filter(({ by }) => by === "agent")
        .map(({ title }) => title),
    ).toEqual(["Use PostgreSQL", "Staging is called marmot"]);

    await project.hook("SessionStart.startup", { session_id: "next", transcript_path: undefined });
    expect(project.json(["search", "exponential backoff"])).toMatchObject([{ kind: "chat", title: "retry webhooks" }]);
    const { id, hooked } = project.json(["sessions"]).find((each) => each.id !== "next");
    expect(hooked).toBe(true);
    for (const text of [RULE, "Stripe events arrive twice", PATH_RULE, "Handlers stay thin"])
      expect(project.json(["why", text, "--session", id]), text).toMatchObject({ verdict: "in-context" });
    expect(project.json(["status"]).hosts).toContainEqual(
      expect.objectContaining({ name: host, lastFired: expect.any(String) }),
    );
  });

  // Copilot compacts in the background while the turn goes on, so the request that first has the summary varies.
  const retry = host === "copilot" ? 2 : 0;

  it("gets the rules, and the user's own, again after a compaction", { retry }, async () => {
    const project = wired(host);
    const step = (name, more = {}) => ({ ...create(project.path(name)), ...more });
    const prompt = `Build the shop. ${TYPED}`;
    let run: Awaited<ReturnType<typeof session>>;
    if (host === "gemini") {
      // It compacts only when a prompt comes, and says nothing of it.
      const keys = [{ wait: "Type your message", type: prompt }, { wait: "FIRST", type: "Go on" }, { wait: "SECOND" }];
      project.write("big.txt", "A line of text\n".repeat(1500));
      const script = [read(project.path("big.txt")), { text: "FIRST", tokens: 990_000 }, step("b"), { text: "SECOND" }];
      run = await session(project, { ...home(project), script, keys });
    } else {
      const script = [step("a"), step("b"), step("c", { tokens: 990_000 }), step("d"), step("e")];
      run = await session(project, { ...home(project), script, prompt });
    }
    expect(run.turns.at(-1)).toContain("MOCK-SUMMARY");
    if (host === "gemini")
      expect(
        count(
          run.turns.find((turn) => turn.includes("MOCK-SUMMARY")),
          RULE,
        ),
      ).toBe(1);
    expect([count(run.turns.at(-1), RULE), count(run.turns.at(-1), `] "${TYPED}"`)]).toEqual([1, 1]);
    // Codex keeps the person's messages by itself.
    expect(count(run.turns.at(-1), '- "Build the shop."')).toBe(host === "codex" ? 0 : 1);
    const steered = JSON.stringify(run.requests.find(({ kind }) => kind === "summary"));
    expect(steered.includes("preferences word for word")).toBe(["claude", "opencode"].includes(host));
  });

  it("is not blocked where memslip is missing", async () => {
    const project = wired(host);
    const PATH = project.env.PATH.split(delimiter).slice(1).join(delimiter);
    const { turns, code } = await session(project, { host, env: { PATH }, script: [create(project.path("a"))] });
    expect([code, turns.length, project.has("a")]).toEqual([0, 2, true]);
  });

  it("is wired for all projects by init --user, in a subfolder too, and nothing comes twice", async () => {
    const project = tempProject({ memory: false });
    // The person has used the host before, so it has settings.
    await session(project, home(project));
    expect(project.json(["init", "--user", "--host", host, "--yes"]).problems).toEqual([]);
    project.run(["rule", RULE]);
    project.write("src/a.ts", "");
    const script = [mcp("remember", { kind: "fact", text: "Staging is called marmot" })];
    const first = await session(project, { ...home(project), cwd: "src", script });
    expect([count(first.turns[0], RULE), project.json(["list", "--kind", "fact"]).length]).toEqual([1, 1]);
    project.run(["init", "--host", host, "--yes"]);
    expect(count((await session(project, home(project))).turns[0], RULE)).toBe(1);
  });
});

const [pwshFolder] = foldersWith("pwsh", process.env);

test.runIf(hasClient("claude") && pwshFolder)("Claude Code gets the brief through PowerShell too", async () => {
  const project = wired("claude");
  const path = ".claude/settings.json";
  project.write(path, project.read(path).replaceAll('"type": "command"', '"shell": "powershell", $&'));
  const env = { PATH: project.env.PATH + delimiter + pwshFolder };
  expect(count((await session(project, { home: project.env.HOME, env })).turns[0], RULE)).toBe(1);
});

describe.runIf(hasClient("claude") && hasClient("codex"))("the real Codex client", () => {
  const { claude, codex } = DIALECTS;

  test("starts with the goal and the files of a Claude Code session that was killed", async () => {
    const project = wired("claude", "codex");
    const script = [
      claude.create(project.path("src/orders.ts")),
      claude.create(project.path("src/pool.ts")),
      { hang: true },
    ];
    await session(project, { home: project.env.HOME, prompt: "Move orders to PostgreSQL", script, timeoutMs: 12_000 });
    const { turns } = await session(project, { host: "codex" });
    expect(turns[0]).toMatch(
      /cut off.*\n {2}Goal: Move orders to PostgreSQL\n {2}Files changed: src\/pool.ts, src\/orders.ts/,
    );
  });

  test("writes and searches from inside its sandbox", async () => {
    const project = wired("codex");
    const commands = [
      "touch .git/probe",
      "memslip decide 'Use PostgreSQL' --why Transactions",
      "memslip search transactions",
    ];
    const { turns } = await session(project, { host: "codex", script: commands.map(codex.shell) });
    expect(project.has(".git/probe")).toBe(false);
    expect(turns[3]).toMatch(/Saved decision (\w{10})[\s\S]*\1 {2}decision/);
  });
});
