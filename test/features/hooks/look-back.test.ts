import { describe, expect, test } from "vitest";
import { tempProject } from "../../support/project.ts";

const RULE = "Queries go through the repository layer";
const DECISION = "Keep ten connections";
const PITFALL = "Closing twice hangs the process";
const POOL = "src/db/pool.ts";

async function bound(settings = {}) {
  const project = tempProject();
  project.write(POOL, "export {};\n");
  await project.memory.rule({ text: RULE, paths: ["src/db/**"] });
  await project.memory.log({ title: "Tidy up", changed: "Renamed things", pitfalls: PITFALL, paths: [POOL] });
  project.configure(settings);
  await project.hook("SessionStart.startup");
  return project;
}

const ask = async (project, prompt) => (await project.hook("UserPromptSubmit", { prompt })).context;
const use = (project, hook, file, fields = {}) =>
  project.hook(hook, { tool_input: { file_path: project.path(file) }, ...fields });
const read = async (project, file = POOL, fields = {}) =>
  (await use(project, "PostToolUse.Read", file, fields)).context;
const edit = async (project, file = POOL, fields = {}) =>
  (await use(project, "PreToolUse.Edit", file, fields)).reply.hookSpecificOutput;
const manyRules = (project, count) => {
  for (let index = 0; index < count; index++) {
    const text = `Rule ${index}: ${"take great care here, ".repeat(4)}`;
    project.write(`.memory/rules/${index}.md`, `---\npaths: [src/db]\n---\n${text}`);
  }
  return project.hook("SessionStart.startup");
};

describe("a prompt that names a path gets its rule", () => {
  test.each([
    "look at src/db/pool.ts.",
    "see `./src/db/pool.ts:10-14`, please",
    "@src/db/pool.ts#L3",
    "src\\db\\pool.ts",
    "ROOT/src/db/pool.ts",
    "at connect (ROOT/src/db/pool.ts:10:5)",
    "at file://ROOT/src/db/pool.ts:10:5",
    "src/db/pool.ts(10,5): error TS2304",
    "src/db/pool.ts:10:export const size",
    "src/db/pool.ts::closes",
    "see [this](src/db/pool.ts)",
    "**src/db/pool.ts**—it hangs",
    "‘src/db/pool.ts’",
    "请修改src/db/pool.ts文件",
    "src/db/pool.ts를 고쳐줘",
    "「src/db/pool.ts」を直して",
    'open "my docs/read me.md"',
    "open app/(shop)/[id]/page.tsx",
    "打开 文档/说明.md",
    "what does pool.ts do?",
    "(the Dockerfile)",
  ])("%s", async (prompt) => {
    const project = tempProject();
    const paths = [POOL, "my docs/read me.md", "app/(shop)/[id]/page.tsx", "文档/说明.md", "Dockerfile"];
    project.write(".memory/rules/a.md", `---\npaths: ${JSON.stringify(paths)}\n---\n${RULE}`);
    expect(await ask(project, prompt.replace("ROOT", project.root))).toMatch(new RegExp(`Memory for .*${RULE}`, "s"));
  });

  test.each(["what is in src/db/?", "create src/db/new.ts"])("for a folder: %s", async (prompt) => {
    expect(await ask(await bound(), prompt)).toContain(RULE);
  });

  test.each(["https://example.com/a.js", "../other/a.js", "upgrade Node.js, e.g. today", "see a.json"])(
    "but %j names none",
    async (prompt) => {
      const project = tempProject();
      await project.memory.rule({ text: RULE, paths: ["*.js", "*.g"] });
      await project.hook("SessionStart.startup");
      expect((await ask(project, prompt)) ?? "").not.toContain("Memory for");
    },
  );
});

describe("a read", () => {
  test("gets the path's rules and decisions", async () => {
    const project = tempProject();
    project.write(POOL, "export {};\n");
    const rule = await project.memory.rule({ text: RULE, paths: ["src/db/**"] });
    const old = await project.memory.decide({ text: "Keep one connection", why: "Simple", paths: [POOL] });
    await project.memory.decide({ text: DECISION, why: "Load", cites: [`${POOL}:1`], supersedes: old.id });
    expect(await read(project, "src/dbx/pool.ts")).toBeUndefined();
    const context = await read(project);
    expect(context).toContain(`[memslip] Memory for ${POOL}.`);
    expect(context).toMatch(new RegExp(`\\[${rule.id}\\] ${RULE}.*${DECISION}.*Why: Load`, "s"));
    expect(context).not.toContain("Keep one connection");
  });

  test.each([`cat ${POOL}|head`, `wc $(ls ${POOL})&&ls`])("through the shell counts: %s", async (command) => {
    const { context } = await (await bound()).hook("PostToolUse.Read", { tool_name: "Bash", tool_input: { command } });
    expect(context).toContain(RULE);
  });

  test.each([
    [[], true],
    [["src/ui/**"], false],
    [["src/db/**"], true],
    [["*.ts"], true],
  ])("with the look-back paths %j gets pitfalls: %s", async (lookBack, isSent) => {
    const project = await bound({ lookBack });
    const context = await read(project);
    expect([RULE, PITFALL, "Renamed things"].map((text) => context.includes(text))).toEqual([true, isSent, false]);
    await project.hook("SessionStart.compact");
    expect((await ask(project, "open pool.ts"))?.includes(PITFALL) ?? false).toBe(isSent);
  });

  test("gets them once in each window, and a subagent has its own", async () => {
    const project = await bound({ lookBack: ["src"] });
    for (const fields of [{}, { agent_id: "a1" }, { agent_id: "a2" }, { session_id: "s2" }]) {
      expect(await read(project, POOL, fields)).toMatch(new RegExp(`${RULE}.*${PITFALL}`, "s"));
      for (const file of [POOL, "src/db/other.ts"]) expect(await read(project, file, fields)).toBeUndefined();
    }
    expect(await ask(project, `open ${POOL}`)).toBeUndefined();
    await project.hook("SessionStart.compact");
    expect(await read(project)).toContain(RULE);
  });

  test("gets the start of a rule that is too long to send whole", async () => {
    const project = tempProject();
    const body = `Never concatenate SQL.\n${"Then check it all again with care.\n".repeat(100)}`;
    project.write(".memory/rules/a.md", `---\npaths: [src/db]\n---\n# Database\n\n${body}`);
    expect(await read(project)).toMatch(/Database \(.*fragment.*memslip show.*\n {2}Never concatenate SQL/);
  });

  test("is told how many rules had no room", async () => {
    const project = tempProject();
    await manyRules(project, 60);
    const context = await read(project);
    expect(context).toContain(`Left out: ${60 - context.match(/^- \[/gm).length} rules`);
    expect(await read(project)).toBeUndefined();
  });
});

describe("an edit", () => {
  test.each([
    ["Edit", POOL],
    ["Write", "src/db/new/file.ts"],
  ])("by %s is refused once with its unsent rule, and the retry gets no answer", async (tool, file) => {
    const project = await bound();
    expect((await use(project, `PreToolUse.${tool}`, file)).reply).toEqual({
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: "deny",
        permissionDecisionReason: expect.stringMatching(new RegExp(`retry.*${RULE}`, "s")),
      },
    });
    expect((await use(project, `PreToolUse.${tool}`, file)).reply).toEqual({});
    expect(await edit(project, file, { agent_id: "a1" })).toMatchObject({ permissionDecision: "deny" });
  });

  describe("that is sent together with a held one", () => {
    const replace = async (project, file, old_string, fields = {}) => {
      const tool_input = { file_path: project.path(file), old_string, new_string: "new" };
      return (await edit(project, file, { tool_input, ...fields }))?.permissionDecisionReason;
    };

    test("is held too if the rule is for its file, until one of them is sent again", async () => {
      const project = await bound();
      const id = /\[(\w{10})\]/.exec(await replace(project, POOL, "one"))[1];
      expect(await replace(project, POOL, "two")).toContain(`held too. Check it against ${id}`);
      expect(await replace(project, "src/ui/a.ts", "one")).toBeUndefined();
      await use(project, "PostToolUse.Edit", "src/ui/a.ts");
      expect(await replace(project, "src/db/other.ts", "one")).toContain("held too");
      expect(await replace(project, POOL, "two")).toBeUndefined();
      expect(await replace(project, "src/db/third.ts", "one")).toBeUndefined();
    });

    test("is told from a later one by the transcript, even one that lags", async () => {
      const project = await bound();
      const lines = [];
      const append = (type, message) => {
        lines.push(`${JSON.stringify({ type, message })}\n`);
        project.write("../transcript.jsonl", lines.join(""));
      };
      const reply = (input_tokens) => append("assistant", { content: [], usage: { input_tokens } });
      const fields = { transcript_path: project.path("../transcript.jsonl") };
      reply(100);
      const content = await replace(project, POOL, "one", fields);
      reply(200);
      append("user", { content: [{ type: "tool_result", content, is_error: true }] });
      reply(200);
      expect(await replace(project, POOL, "two", fields)).toContain("held too");
      reply(300);
      expect(await replace(project, POOL, "three", fields)).toBeUndefined();
    });
  });

  test("gets no answer after a read, or on another path", async () => {
    const project = await bound();
    expect(await edit(project, "src/ui/a.ts")).toBeUndefined();
    await read(project);
    expect(await edit(project)).toBeUndefined();
  });

  test("is refused for a decision made since the brief", async () => {
    const project = await bound();
    await read(project);
    await project.memory.decide({ text: DECISION, why: "Load", paths: [POOL] });
    expect((await edit(project)).permissionDecisionReason.split(DECISION)).toHaveLength(2);
    expect(await edit(project)).toBeUndefined();
  });

  const refusals = async (project, file = POOL) => {
    const texts = [];
    for (let reply = await edit(project, file); reply && texts.length < 10; reply = await edit(project, file))
      texts.push(reply.permissionDecisionReason ?? reply.additionalContext);
    return texts;
  };
  const wholeRules = (texts) => texts.join("\n").match(/Rule \d+: (take great care here, ){4}\(for src\/db\)/g);

  test.each([
    [13, 1],
    [60, 1],
    [100, 2],
    [180, 3],
  ])("is held until all of %i rules have been sent whole, which takes %i rounds", async (count, rounds) => {
    const project = tempProject();
    await manyRules(project, count);
    const texts = await refusals(project);
    expect(texts).toHaveLength(rounds);
    expect([wholeRules(texts).length, new Set(wholeRules(texts)).size]).toEqual([count, count]);
    expect(Math.max(...texts.map((text) => Buffer.byteLength(text)))).toBeLessThanOrEqual(9000);
    expect(texts.map((text) => text.includes("retry to get the next"))).toEqual(texts.map((_, at) => at < rounds - 1));
    expect(await read(project)).toBeUndefined();
  });

  test("gets the rules that a read had no room for, even where edits are not refused", async () => {
    const project = tempProject();
    project.configure({ refuseEdits: false });
    await manyRules(project, 100);
    const texts = [await read(project), ...(await refusals(project))];
    expect(new Set(wholeRules(texts)).size).toBe(100);
  });

  test("gets all of a rule of which a read got the start, and its decisions after its rules", async () => {
    const project = tempProject();
    const body = `${"Check it all again with care.\n".repeat(100)}Filter by tenant.`;
    project.write(".memory/rules/long.md", `---\npaths: [src/db]\n---\n# Database\n\n${body}`);
    expect(await read(project)).not.toContain("Filter by tenant");
    expect(await refusals(project)).toEqual([expect.stringContaining("Filter by tenant")]);
    await manyRules(project, 100);
    await project.memory.decide({ text: DECISION, why: "Load ".repeat(40), paths: [POOL] });
    expect((await refusals(project)).at(-1)).toContain(DECISION);
  });

  test("is held only once for a rule that no message could carry", async () => {
    const project = tempProject();
    project.write(".memory/rules/a.md", `---\npaths: [src/db]\n---\n# Database\n\n${"Take care.\n".repeat(2000)}`);
    expect(await refusals(project)).toEqual([expect.stringMatching(/Database \(.*fragment/)]);
    expect(await refusals(project, "src/db/other.ts")).toEqual([]);
  });

  test.each([
    [60, []],
    [
      100,
      [expect.objectContaining({ path: POOL, message: expect.stringContaining("100 rules for it and 1 other file") })],
    ],
  ])("that would be held more than once is reported by check: %i rules", async (count, expected) => {
    const project = tempProject();
    for (const file of [POOL, "src/db/query.ts", "src/ui/a.ts"]) project.write(file, "export {};\n");
    await manyRules(project, count);
    const { problems } = await project.memory.check();
    expect(problems.filter(({ code }) => code === "path-rules-overflow")).toEqual(expected);
  });

  test("is neither refused nor allowed for a pitfall alone, or with refuseEdits off", async () => {
    const note = (text) => ({ hookEventName: "PreToolUse", additionalContext: expect.stringContaining(text) });
    const project = await bound({ lookBack: ["src"] });
    await read(project, "src/db/other.ts");
    expect(await edit(project)).toEqual(note(PITFALL));
    expect(await edit(await bound({ refuseEdits: false }))).toEqual(note(RULE));
  });
});

describe("a log with no --path", () => {
  test("takes the files changed since the last log, and its pitfall comes back for them", async () => {
    const project = tempProject();
    project.configure({ lookBack: ["src"] });
    project.write("src/same.ts", "a");
    project.write(POOL, "a");
    project.commit();
    project.write(POOL, "b");
    project.write("src/新 file.ts", "b");
    expect(project.json(["log", "Tidy up", "--pitfalls", PITFALL]).paths).toEqual([POOL, "src/新 file.ts"]);
    expect(project.json(["log", "Only talked"]).paths).toEqual([]);
    expect([await read(project, "src/same.ts"), await read(project)]).toEqual([
      undefined,
      expect.stringContaining(PITFALL),
    ]);
  });

  test.each([true, false])("takes what the agent edited, committed or not (git: %s)", async (git) => {
    const project = tempProject({ git });
    project.write(POOL, "a");
    await use(project, "PostToolUse.Edit", POOL);
    if (git) project.commit();
    expect(project.json(["log", "Tidy up"]).paths).toEqual([POOL]);
  });
});
