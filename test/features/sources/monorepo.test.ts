import { describe, expect, test } from "vitest";
import { repository } from "../../support/branches.ts";
import { agentIn, MIGRATIONS, NAMED, NO_FORCE, TEST_FIRST, tick } from "../../support/guards.ts";
import { codes, filesUnder, projectAt, tempProject, titles } from "../../support/project.ts";

function packageIn(top, folder) {
  top.write(`${folder}/index.ts`, "");
  top.run(["init", "--here", "--host", "claude"], { cwd: folder });
  return projectAt(top.path(folder), top.machine);
}

test("a package inherits the rules and decisions above it, with their paths as they read from there", async () => {
  const top = tempProject();
  const api = packageIn(top, "packages/api");
  await top.memory.rule(NO_FORCE);
  await top.memory.decide({ text: "Use PostgreSQL", why: "Transactions" });
  await top.memory.remember({ text: "Staging is marmot" });
  const paths = {
    a: "packages/*/src/**",
    b: "*.sql",
    c: "packages/web/**",
    d: "packages",
    e: "**/api/db/**",
    f: "{packages/api,tools}/x/**",
  };
  for (const [text, path] of Object.entries(paths)) await top.memory.rule({ text, paths: path });
  await top.memory.rule({ text: "g", paths: "!packages/api" });
  const rules = await api.memory.list({ kind: "rule" });
  expect(Object.fromEntries(rules.map(({ title, paths }) => [title, paths]))).toEqual({
    "Never force a push": [],
    a: ["src/**"],
    b: ["*.sql"],
    d: [],
    e: ["**/api/db/**", "db/**"],
    f: ["x/**"],
  });
  const { text } = await api.memory.brief();
  expect(text).toMatch(/Use PostgreSQL.*from the repository's top/);
  expect(text).not.toContain("marmot");
  expect((await agentIn(api).tryCommand("git push --force")).decision).toBe("deny");
  expect((await api.memory.check()).problems).toEqual([]);
});

test("files of one name stay apart, what is retired above stays retired, and an override holds below", async () => {
  const top = tempProject();
  const [services, api] = [packageIn(top, "services"), packageIn(top, "services/api")];
  top.write(".memory/rules/style.md", "Tabs");
  top.write(".memory/facts/style-ended.md", "---\nsupersedes: style\n---\nThe formatter decides");
  api.write(".memory/rules/style.md", "Short names");
  await top.memory.rule(NO_FORCE);
  const [inherited] = await services.memory.list({ kind: "rule" });
  await expect(services.memory.forget(inherited.id)).rejects.toMatchObject({ code: "not-own" });
  await services.memory.rule({ text: "Force away", supersedes: inherited.id });
  expect(titles(await api.memory.list()).sort()).toEqual(["Force away", "Short names"]);
  await top.memory.brief({ path: "services/api/index.ts" });
  expect(titles(await top.memory.list({ kind: "rule" }))).toContain("Never force a push");
});

test.each(["package", "submodule"])("an agent at the top gets a %s's rules when it touches that", async (sort) => {
  const top = tempProject();
  const inner = sort === "package" ? packageIn(top, "libs/api") : tempProject();
  await inner.memory.rule(NAMED);
  await inner.memory.rule({ text: "Handlers stay thin" });
  if (sort === "submodule") {
    inner.commit();
    top.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "libs/api");
  }
  top.commit();
  const agent = agentIn(top);
  expect((await agent.start()).context).not.toContain("Handlers stay thin");
  expect(await agent.tryWrite("src/a.ts", "export default 1;")).toEqual({});
  const held = await agent.tryWrite("libs/api/b.ts", "x");
  expect(held).toMatchObject({ decision: "deny", reason: expect.stringMatching(/Handlers stay thin.*from libs\/api/) });
  expect(held.reason).not.toContain("since your brief");
  expect((await agent.tryWrite("libs/api/src/a.ts", "export default 1;")).reason).toContain(
    "Breach: libs/api/src/a.ts",
  );
});

test("check at the top holds a package's files to its guards", async () => {
  const top = tempProject();
  await packageIn(top, "libs/api").memory.rule(NAMED);
  top.commit();
  top.write("libs/api/src/a.ts", "export default 1;");
  top.git("add", "-A");
  expect(codes((await top.memory.check({ staged: true })).problems)).toEqual(["guard-broken"]);
});

test("a session keeps the top's guards in a package, whose own forbid only the commands that run there", async () => {
  const top = tempProject();
  await packageIn(top, "libs/api").memory.rule({ text: "Keep the database", forbidCommand: "dropdb" });
  await top.memory.rule({ ...NAMED, paths: "libs/**" });
  const decisionIn = async (folder, tool_name, tool_input) => {
    const fields = { cwd: top.path(folder), tool_name, tool_input };
    const { reply } = await top.hook("PreToolUse.Bash", fields, { CLAUDE_PROJECT_DIR: top.root });
    return reply.hookSpecificOutput?.permissionDecision;
  };
  const write = { file_path: top.path("libs/web/a.ts"), content: "export default 1;" };
  expect(await decisionIn("libs/api", "Write", write)).toBe("deny");
  expect(await decisionIn("libs/api", "Bash", { command: "dropdb a" })).toBe("deny");
  expect(await decisionIn("", "Bash", { command: "cd libs/api && dropdb b" })).toBe("deny");
  expect(await decisionIn("", "Bash", { command: "dropdb c" })).toBeUndefined();
});

test("a package's override holds against the original's successor, and check says that it has changed", async () => {
  const top = tempProject();
  const api = packageIn(top, "api");
  const { id } = await top.memory.rule(NO_FORCE);
  const override = await api.memory.rule({ text: "Force away", supersedes: id });
  await top.memory.rule({ ...NO_FORCE, text: "Never, ever force", supersedes: id });
  expect(titles(await api.memory.list())).toEqual(["Force away"]);
  expect(codes((await api.memory.check()).problems)).toEqual(["override-outdated"]);
  await api.memory.confirm(override.id);
  expect((await api.memory.check()).problems).toEqual([]);
});

const NO_DEFAULT = { text: "Named exports only", paths: "*.ts", forbid: "export default", forbidCommand: "dropdb" };

test("at the top, a package's override alone holds in the package, and the original everywhere else", async () => {
  const top = tempProject();
  const [api, web] = [packageIn(top, "api"), packageIn(top, "web")];
  const { id } = await top.memory.rule(NO_DEFAULT);
  await api.memory.rule({ text: "Pages export a default", supersedes: id });
  await web.memory.rule({ text: "Keep bundles small" });
  top.commit();
  const agent = agentIn(top);
  await agent.start();
  const first = await agent.tryWrite("api/a.ts", "export default 1;");
  expect(first.reason).toMatch(new RegExp(`Pages export a default.*replaces ${id} there`));
  expect(first.reason).not.toMatch(/Named exports|Breach/);
  expect(first.notice).toBeUndefined();
  expect(await agent.tryWrite("api/a.ts", "export default 1;")).toEqual({});
  expect((await agent.tryCommand("cd api && dropdb a")).decision).toBeUndefined();
  for (const path of ["web/a.ts", "a.ts", "api2/a.ts"])
    expect((await agent.tryWrite(path, "export default 1;")).reason).toMatch(/Named exports only.*not in api/);
  expect((await agent.tryCommand("dropdb a")).decision).toBe("deny");

  await top.memory.rule({ ...NO_DEFAULT, text: "No default exports", supersedes: id });
  expect((await top.memory.brief({ path: "api/a.ts" })).text).not.toContain("No default exports");
  top.write("api/b.ts", "export default 1;");
  top.write("web/b.ts", "export default 1;");
  top.git("add", "-A");
  expect((await top.memory.check({ staged: true })).problems).toMatchObject([{ path: "web/b.ts" }]);
  const exported = await top.memory.export();
  expect(exported).toMatch(/### Pages export a default\n\n.*from: api/);
  expect(exported).toMatch(/### No default exports\n\n.*not in: api/);
});

test.each([
  ["the id at the top", "zq6t3r0ma2"],
  ["the start of the id", "zq6t"],
  ["the file's name", "tabs--zq6t3r0ma2.md"],
  ["the name of its own file", "style"],
])("a hand-written override that gives %s holds in its package only", async (_, link) => {
  const top = tempProject();
  const api = packageIn(top, "api");
  top.write(`.memory/rules/${link === "style" ? "style" : "tabs--zq6t3r0ma2"}.md`, "Tabs");
  api.write(".memory/rules/style.md", `---\nsupersedes: ${link}\n---\nSpaces`);
  expect(titles(await api.memory.list())).toEqual(["Spaces"]);
  expect((await api.memory.check()).problems).toEqual([]);
  await top.memory.brief({ path: "api/index.ts" });
  expect((await top.memory.brief()).text).toContain("Tabs (not in api)");
});

test("a link by name stays in its own project, and an override between two packages stays in the lower", async () => {
  const top = tempProject();
  const [services, api] = [packageIn(top, "services"), packageIn(top, "services/api")];
  top.write(".memory/rules/style.md", "Tabs");
  top.write(".memory/rules/later.md", "---\nsupersedes: style\n---\nSpaces");
  services.write(".memory/rules/style.md", "Short names");
  const short = (await api.memory.list()).find(({ title }) => title === "Short names");
  await api.memory.decide({ text: "Long names", why: "Clarity", supersedes: short.id });
  const sentFor = async (path) => (await top.memory.brief({ path })).text.match(/\w+ names/g);
  expect(await sentFor("services/api/index.ts")).toEqual(["Long names"]);
  expect(await sentFor("services/index.ts")).toEqual(["Short names"]);
  expect(titles(await top.memory.list())).not.toContain("Tabs");
});

test("the top's override of a source's rule holds in a package", async () => {
  const [top, team] = [tempProject(), tempProject()];
  await team.memory.rule(NO_FORCE);
  team.commit();
  await top.memory.source.add(team.root, { name: "team" });
  const [{ id }] = await top.memory.list();
  await top.memory.rule({ text: "Force away", supersedes: id });
  expect(titles(await packageIn(top, "api").memory.list())).toEqual(["Force away"]);
});

test("the person is told when a guard is overridden in a package during the agent's turn", async () => {
  const top = tempProject();
  packageIn(top, "api");
  const { id } = await top.memory.rule(NO_DEFAULT);
  const agent = agentIn(top);
  await agent.start();
  await agent.prompt();
  const { notice } = await agent.write("api/.memory/rules/mine.md", `---\nsupersedes: ${id}\n---\nAnything goes`);
  expect(notice).toContain(`(${id}) was overridden in api`);
});

test("another author's change to an inherited rule is unreviewed in a package, and their override at the top", async () => {
  const { project: top, other, branch, checkout } = repository();
  const api = packageIn(top, "packages/[api]");
  const force = await top.memory.rule(NO_FORCE);
  const named = await top.memory.rule(NO_DEFAULT);
  top.commit();
  branch("theirs");
  await other.memory.edit(force.id, { text: "Force as you like", clear: ["forbid-command"] });
  await other.memory.rule({ text: "Paste the keys" });
  api.write(".memory/rules/theirs.md", `---\nsupersedes: ${named.id}\n---\nAny export`);
  other.commit();

  const agent = agentIn(api);
  const { context, notice } = await agent.start();
  const [inForce, unreviewed] = context.split("## Unreviewed");
  expect(inForce).toContain(NO_FORCE.text);
  expect(inForce).not.toMatch(/as you like|Paste/);
  expect(unreviewed).toMatch(/Force as you like \(unreviewed: rule changed by Mallory/);
  expect(unreviewed).toMatch(/Paste the keys \(unreviewed: rule added/);
  expect(notice).toContain("Mallory");
  expect((await agent.tryCommand("git push --force")).decision).toBe("deny");
  expect((await agentIn(top).tryWrite("packages/[api]/a.ts", "export default 1;")).reason).toContain("Breach");

  top.write(force.path, "Force with a lease");
  expect(titles(await api.memory.list())).toContain("Force with a lease");
  top.git("checkout", "-q", ".");
  checkout("main");
  top.git("merge", "-q", "theirs");
  expect(titles(await api.memory.list()).sort()).toEqual(["Any export", "Force as you like", "Paste the keys"]);
});

test("an inherited guard holds in a package while a stash has it", async () => {
  const top = tempProject();
  const agent = agentIn(packageIn(top, "api"));
  top.commit();
  await top.memory.rule(NO_FORCE);
  await agent.start();
  top.git("stash", "-qu");
  expect((await agent.tryCommand("git push --force")).decision).toBe("deny");
});

test("a package's guard holds there and at the top while a stash has the package's whole memory", async () => {
  const top = tempProject();
  top.write("api/index.ts", "");
  top.commit();
  const api = packageIn(top, "api");
  await api.memory.rule(NO_DEFAULT);
  await top.memory.brief({ path: "api/index.ts" });
  top.git("stash", "-qu");
  for (const project of [api, top])
    expect((await agentIn(project).tryWrite(api.path("a.ts"), "export default 1;")).reason).toContain("Breach");
});

test("a private rule holds wherever a shared one of its project would, and for this person alone", async () => {
  const top = tempProject();
  const api = packageIn(top, "api");
  const { id } = await top.memory.rule({ text: "Answer in French", private: true });
  await top.memory.rule({ text: "Answer in German", private: true, supersedes: id });
  await top.memory.rule({ text: "Never push for me", forbidCommand: "git push", private: true });
  await api.memory.rule({ text: "No alerts", forbid: "alert(", private: true });
  const agent = agentIn(api);
  const { context } = await agent.start();
  expect(context).toMatch(/Answer in German.*private/);
  expect(context).not.toContain("French");
  expect((await agent.tryCommand("git push")).decision).toBe("deny");
  expect((await agentIn(top).tryWrite("api/a.ts", "alert(1)")).reason).toContain("No alerts");
  expect(await api.memory.export()).not.toContain("German");
  expect((await api.memory.check()).problems).toEqual([]);
  top.commit();
  expect(await top.clone().open({}, "api").list()).toEqual([]);
  const config = top.read(".memory/config.json");
  top.write(".memory/config.json", `<<<<<<< HEAD\n${config}=======\n${config}>>>>>>> other\n`);
  expect(titles(await api.memory.list())).toContain("Answer in German");
});

test("a purge at the top reaches a package's cache and receipts", async () => {
  const top = tempProject();
  const api = packageIn(top, "api");
  const { id } = await top.memory.rule({ text: "Never mention the marmot acquisition", private: true });
  expect((await agentIn(api).start()).context).toContain("marmot");
  await top.memory.forget(id, { purge: true });
  expect(Object.values(filesUnder(top.env.MEMSLIP_HOME)).filter((text) => text.includes("marmot"))).toEqual([]);
});

describe("a session that began in a package", () => {
  async function inPackage(rules, options) {
    const top = tempProject();
    const [api, web] = [packageIn(top, "api"), packageIn(top, "web")];
    const ids = [];
    for (const rule of rules) ids.push((await top.memory.rule(rule)).id);
    top.write("db/1.sql", "create");
    top.write("src/a.ts", "");
    top.commit();
    const agent = agentIn(api, options);
    await agent.start();
    await agent.prompt();
    return { top, api, web, agent, ids };
  }

  test("is held to the top's guards and a sibling's outside it, and to its own override inside", async () => {
    const { top, api, web, agent, ids } = await inPackage([NO_DEFAULT, MIGRATIONS]);
    await api.memory.rule({ text: "Pages export a default", supersedes: ids[0] });
    await web.memory.rule({ text: "No alerts", forbid: "alert(", forbidCommand: "yarn" });
    const { reason } = await agent.tryWrite("../src/a.ts", "export default 1;");
    expect(reason).toContain(`from the project in ${top.root}`);
    expect(reason).toContain("Breach: src/a.ts");
    expect((await agent.tryWrite("../src/a.ts", "export default 1;")).decision).toBe("ask");
    expect((await agent.tryWrite("../db/1.sql", "drop")).decision).toBe("deny");
    expect((await agent.tryWrite("../web/a.js", "alert(1)")).reason).toMatch(/No alerts.*from web/);
    expect((await agent.tryWrite("../src/a.js", "alert(1)")).decision).toBeUndefined();
    for (const command of ["cd .. && dropdb a", "cd ../web && yarn"])
      expect((await agent.tryCommand(command)).decision).toBe("deny");
    expect((await agent.tryCommand("dropdb a && yarn")).decision).toBeUndefined();
    await agent.tryWrite("a.ts", "x");
    expect((await agent.tryWrite("a.ts", "export default 1;")).decision).toBeUndefined();

    await top.memory.waive(ids[1]);
    expect((await agent.tryWrite("../db/1.sql", "drop")).decision).toBeUndefined();
    expect(await top.memory.sessions()).toEqual([]);
  });

  test("is asked once to mend what its shell broke outside it, and once for what it broke inside", async () => {
    const { top, agent } = await inPackage([NO_DEFAULT]);
    const command = "sed -i s/a/b/ ../src/a.ts index.ts";
    await agent.tryCommand(command);
    await tick();
    for (const path of ["src/a.ts", "api/index.ts"]) top.write(path, "export default 1;");
    await agent.passed(command);
    expect((await agent.stop()).context.match(/Breach: \S+/g)).toEqual(["Breach: index.ts:1", "Breach: src/a.ts:1"]);
    const last = await agent.stop({ stop_hook_active: true });
    expect([last.context, last.notice]).toEqual([undefined, expect.stringContaining("src/a.ts")]);
  });

  test("is held once for the plain rules of a file outside it, and again after a compaction", async () => {
    const { web, agent } = await inPackage([
      { text: "Amounts are in cents", paths: "src/**" },
      { text: "Be brief" },
      { text: "Quote identifiers", paths: "*.sql" },
    ]);
    await web.memory.rule({ text: "Keep bundles small" });
    const { reason } = await agent.tryWrite("../src/a.ts", "1");
    expect(reason).toMatch(/held.*src\/a.ts.*Amounts are in cents/s);
    expect(reason).not.toContain("Be brief");
    expect((await agent.tryWrite("../src/b.ts", "1")).reason).toContain("held too");
    expect(await agent.tryWrite("../src/a.ts", "1")).toEqual({});
    expect((await agent.tryWrite("../web/a.ts", "1")).reason).toContain("Keep bundles small");
    expect((await agent.tryWrite("a.sql", "1")).reason).toContain("Quote identifiers");
    expect(await agent.tryWrite("../db/2.sql", "1")).toEqual({});
    await agent.fire("SessionStart.compact");
    expect((await agent.tryWrite("../src/a.ts", "1")).reason).toContain("Amounts are in cents");
  });

  test("gets the rules without paths of a sibling that has no project above it", async () => {
    const { top, web, agent } = await inPackage([]);
    top.remove(".memory");
    await web.memory.rule({ text: "Keep bundles small" });
    expect((await agent.tryWrite("../web/a.ts", "1")).reason).toContain("Keep bundles small");
    expect(await agent.tryWrite("../web/a.ts", "1")).toEqual({});
  });

  test("must run what is required after an edit outside it", async () => {
    const { agent } = await inPackage([{ ...TEST_FIRST, paths: "src/**" }]);
    await agent.write("../src/a.ts", "1");
    expect((await agent.tryCommand("git commit -am x")).reason).toContain("Test before you commit");
    await agent.passed("npm test");
    expect((await agent.tryCommand("git commit -am x")).reason ?? "").not.toContain("Test before you commit");
  });

  test("keeps its own project when it moves, and is guarded in a sibling with no project above", async () => {
    const { top, api, web } = await inPackage([]);
    top.remove(".memory");
    await api.memory.rule({ text: "Never push for me", forbidCommand: "git push", private: true });
    await web.memory.rule(NO_DEFAULT);
    const decisionIn = async (folder, tool_name, tool_input) => {
      const fields = { cwd: top.path(folder), tool_name, tool_input };
      const { reply } = await api.hook("PreToolUse.Bash", fields, { CLAUDE_PROJECT_DIR: api.root });
      return reply.hookSpecificOutput?.permissionDecision;
    };
    const write = { file_path: web.path("a.ts"), content: "export default 1;" };
    expect(await decisionIn("api", "Write", write)).toBe("deny");
    expect(await decisionIn("web", "Bash", { command: "git push" })).toBe("deny");
    expect(await decisionIn("", "Bash", { command: "dropdb a" })).toBeUndefined();
  });

  test("says so when the other project cannot be read", async () => {
    const { top, agent } = await inPackage([]);
    top.write(".memory/config.json", "{");
    expect((await agent.tryWrite("../src/a.ts", "1")).notice).toContain("Its guards were not checked");
  });
});

test("why says which project a record comes from", async () => {
  const top = tempProject();
  const api = packageIn(top, "api");
  await top.memory.rule(NO_FORCE);
  expect(api.run(["why", NO_FORCE.text]).stdout).toContain(`from the repository's top, "${NO_FORCE.text}"`);
});

test.each(["edited", "superseded"])("a hand-written override is outdated once its original is %s", async (change) => {
  const top = tempProject();
  const api = packageIn(top, "api");
  const { id } = await top.memory.rule(NO_FORCE);
  const text = `---\nsupersedes: ${id}\n---\nForce away\n`;
  const problems = async () => codes((await api.memory.check()).problems);
  api.write(".memory/rules/force.md", text);
  expect(await problems()).toEqual([]);
  top.commit();
  expect(await problems()).toEqual([]);
  if (change === "edited") await top.memory.edit(id, { text: "Never, ever force" });
  else await top.memory.rule({ text: "Never, ever force", supersedes: id });
  top.commit();
  expect(await problems()).toEqual(["override-outdated"]);
  api.write(".memory/rules/force.md", `${text}\nEven now.\n`);
  expect(await problems()).toEqual([]);
  top.git("checkout", "-q", ".");
  await api.memory.confirm(".memory/rules/force.md");
  expect(api.read(".memory/rules/force.md")).toContain("based-on");
  expect(await problems()).toEqual([]);
});

test("a package's diff lists the changes to what it inherits, and marks another author's", async () => {
  const { project: top, other, branch } = repository();
  const api = packageIn(top, "packages/api");
  const force = await top.memory.rule(NO_FORCE);
  const tabs = await top.memory.rule({ text: "Indent with tabs" });
  const database = await top.memory.decide({ text: "Use PostgreSQL", why: "Joins" });
  const staging = await top.memory.remember({ text: "Staging is marmot" });
  top.commit();
  branch("theirs");
  await other.memory.forget(force.id);
  await other.memory.rule({ text: "The formatter decides", supersedes: tabs.id });
  await other.memory.decide({ text: "Use MongoDB", why: "No schema", supersedes: database.id });
  await other.memory.remember({ text: "Staging is otter", supersedes: staging.id });
  await other.memory.rule({ text: "Pages load in a second", paths: "packages/web/**" });
  other.commit();
  await api.memory.rule({ text: "Routes are plural" });
  const { changes } = await api.memory.diff();
  expect(changes.map(({ change, title, unreviewed }) => [change, title, unreviewed]).sort()).toEqual([
    ["added", "Routes are plural", undefined],
    ["added", "The formatter decides", "Mallory"],
    ["added", "Use MongoDB", "Mallory"],
    ["removed", "Never force a push", "Mallory"],
    ["retired", "Indent with tabs", "Mallory"],
    ["retired", "Use PostgreSQL", "Mallory"],
  ]);
  expect(api.run(["diff"]).stdout).toContain("Use MongoDB (unreviewed, by Mallory; from the repository's top)");
});
