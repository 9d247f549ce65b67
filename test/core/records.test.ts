import { renameSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  codes,
  filesUnder,
  isPosix,
  projectAt,
  tempFolder,
  tempMachine,
  tempProject,
  titles,
} from "../support/project.ts";

const DAY = 86_400_000;

describe("decisions", () => {
  test("a superseded one moves byte for byte, and only its successor is live", async () => {
    const project = tempProject();
    const old = await project.memory.decide({ text: "Use MongoDB", why: "Flexible" });
    const bytes = project.read(old.path);
    const next = await project.memory.decide({
      text: "Use PostgreSQL",
      why: "Transactions",
      supersedes: old.id.slice(0, 6),
    });

    expect(project.read(old.path.replace("decisions/", "decisions/superseded/"))).toBe(bytes);
    expect(titles(await project.memory.list())).toEqual(["Use PostgreSQL"]);
    expect(await project.memory.show(old.path)).toMatchObject({
      status: "superseded",
      supersededBy: [next.id],
      body: "Why: Flexible",
    });
    const again = project.memory.decide({ text: "Use SQLite", why: "Small", supersedes: old.id });
    await expect(again).rejects.toMatchObject({ code: "already-superseded", hint: `Name ${next.id} instead.` });
    await expect(project.memory.forget(next.id)).rejects.toMatchObject({ code: "append-only" });
  });

  test("an amendment is shown beside what it amends", async () => {
    const { memory } = tempProject();
    const base = await memory.decide({ text: "Use PostgreSQL", why: "Transactions" });
    await memory.decide({ text: "Deploy on Fridays", why: "Quiet" });
    const part = await memory.decide({ text: "Sessions live in Redis", why: "Speed", amends: base.id });
    expect((await memory.brief()).text).toMatch(
      new RegExp(`amended by ${part.id}\\)\\n  Why: Transactions\\n- .*Redis.*amends ${base.id}`),
    );
  });

  test("two branches that supersede one make a fork, until a record supersedes both", async () => {
    const project = tempProject();
    const old = await project.memory.decide({ text: "Use MongoDB", why: "a" });
    project.commit();
    const sides = [];
    for (const name of ["PostgreSQL", "SQLite"]) {
      project.git("checkout", "-qb", name, "main");
      sides.push((await project.memory.decide({ text: `Use ${name}`, why: "b", supersedes: old.id })).id);
      project.commit();
    }
    project.git("merge", "-q", "--no-edit", "PostgreSQL");
    expect((await project.memory.brief()).text.match(/CONFLICTS with/g)).toHaveLength(2);
    await project.memory.decide({ text: "Use both", why: "c", supersedes: sides });
    expect((await project.memory.brief()).text).not.toMatch(/CONFLICTS|SQLite/);
  });

  test("one written by hand may name its predecessor's file", async () => {
    const project = tempProject();
    project.write(".memory/decisions/mongo.md", "Use MongoDB");
    project.write(".memory/decisions/postgres.md", "---\nsupersedes: mongo.md\n---\nUse PostgreSQL");
    project.write(".memory/decisions/superseded/orphan--0123456789.md", "Use Redis");
    expect(titles(await project.memory.list()).sort()).toEqual(["Use PostgreSQL", "Use Redis"]);
    expect(codes(project.warnings)).toEqual(["misfiled"]);
  });
});

describe("rules and facts", () => {
  test("forgetting removes the words and never revives a predecessor, in any clone", async () => {
    const project = tempProject();
    const old = await project.memory.rule({ text: "Indent with tabs" });
    const next = await project.memory.rule({ text: "Two spaces everywhere", supersedes: old.id });
    await project.memory.forget(next.id);
    project.commit();
    expect(JSON.stringify(filesUnder(project.root))).not.toMatch(/two.spaces/i);
    expect(await project.clone().memory.list({ all: true })).toMatchObject([{ id: old.id, status: "superseded" }]);
  });

  test("a fact holds through its last day in the project's timezone", async () => {
    const project = tempProject({ timezone: "Asia/Tokyo" });
    project.clock.aheadMs = Date.parse("2031-03-04T14:59:00Z") - Date.now();
    const fact = await project.memory.remember({ text: "Staging is frozen", type: "status", expires: "2031-03-04" });
    expect(fact).toMatchObject({ status: "active", created: expect.stringMatching(/^2031-03-04T23:59:\d\d\+09:00$/) });
    project.clock.aheadMs += 120_000;
    expect(await project.memory.list()).toEqual([]);
    expect(await project.memory.list({ all: true })).toMatchObject([{ status: "expired" }]);
    expect(project.read(".memory/MEMORY.md")).not.toContain("frozen");
  });

  test("private facts follow the person and the project; global ones the person", async () => {
    const machine = tempMachine();
    const project = tempProject({ machine });
    await project.memory.remember({ text: "My port is 4001", private: true });
    await project.memory.remember({ text: "I like brevity", global: true });
    project.commit();
    expect(JSON.stringify(filesUnder(project.root))).not.toMatch(/4001|brevity/);
    expect(titles(await project.clone(machine).memory.list())).toEqual(["I like brevity", "My port is 4001"]);
    expect(titles(await tempProject({ machine }).memory.list())).toEqual(["I like brevity"]);
    expect(await project.clone().memory.list()).toEqual([]);
  });

  test("a repeat adds nothing; a near repeat gets a hint that works", async () => {
    const { memory } = tempProject();
    const old = await memory.rule({ text: "Run the tests with npm before each commit" });
    expect(await memory.rule({ text: "run the tests with npm  before each commit." })).toMatchObject({
      id: old.id,
      changed: false,
    });
    expect((await memory.rule({ text: "Write commit messages in English" })).hints).toEqual([]);
    const text = "Run the tests with pnpm before each commit";
    const near = await memory.rule({ text });
    expect(near.hints).toMatchObject([{ code: "similar", message: expect.stringContaining(`--supersedes ${old.id}`) }]);
    expect(await memory.rule({ text, supersedes: old.id })).toMatchObject({ id: near.id, supersedes: [old.id] });
    expect(await memory.list()).toHaveLength(2);
  });

  test("paths and citations are stored from the project's root", async () => {
    const project = tempProject();
    project.write("src/db/pool.ts", "a\nb\nc\n");
    const memory = project.open({}, "src");
    const rule = await memory.rule({
      text: "Pool it",
      paths: ["db/**", "docs/*.md", project.path("src/db/pool.ts")],
      cites: "db/pool.ts:2-3",
    });
    expect(rule.paths).toEqual(["src/db/**", "docs/*.md", "src/db/pool.ts"]);
    expect(rule.cites).toEqual([expect.stringMatching(/^src\/db\/pool.ts:2-3 [0-9a-z]{10}$/)]);
    await expect(memory.rule({ text: "x", cites: "db/pool.ts:2-9" })).rejects.toMatchObject({ code: "bad-citation" });
    await expect(memory.rule({ text: "x", paths: "../../x" })).rejects.toMatchObject({ code: "usage" });
  });
});

describe("logs and hand-offs", () => {
  test("a log has only the sections that were given, and lists the decisions since the previous one", async () => {
    const { memory } = tempProject();
    await memory.decide({ text: "Earlier", why: "a" });
    expect(codes((await memory.log({ title: "First", tags: ["Fix", "misc"] })).hints)).toEqual(["vague-tags"]);
    const decision = await memory.decide({ text: "Later", why: "b" });
    const log = await memory.log({ title: "Second", changed: "x\n## Why\n```", pitfalls: "p", tags: "#Web Hooks" });
    expect(log).toMatchObject({
      decisions: [decision.id],
      tags: ["web-hooks"],
      hints: [],
      path: expect.stringMatching(/logs\/\d{4}-\d\d\/second--/),
    });
    expect((await memory.show(log.id)).body).toBe("## What changed\nx\n\\## Why\n```\n```\n\n## Pitfalls\np");
  });

  test("one session keeps updating one hand-off", async () => {
    const project = tempProject();
    const session = project.open({ session: "a" });
    const first = await session.handoff({ now: "Orders", problems: "Flaky", next: "Backfill" });
    await project.open({ session: "b" }).handoff({ now: "Another session" });
    project.write(first.path, project.read(first.path).replace("---\n#", "mine: kept\n---\n#"));
    expect(await session.handoff({ next: "Cut over", problems: "" })).toMatchObject({
      id: first.id,
      branch: "main",
      author: "Dev",
    });
    expect(project.read(first.path)).toContain("mine: kept");
    expect((await session.brief()).text).toContain("  Current work: Orders\n  Next steps: Cut over\n");
  });

  test("the brief takes mine on this branch, else the branch's, else names mine elsewhere", async () => {
    const project = tempProject();
    const teammate = projectAt(project.root, tempMachine("Teammate"));
    const chosen = async () => /(?<=## Hand-off\n).*\n.*/.exec((await project.memory.brief()).text)?.[0];
    await project.memory.handoff({ now: "on main" });
    project.git("checkout", "-qb", "feature");
    expect(await chosen()).toMatch(/None for this branch. This user has one on main/);
    await teammate.memory.handoff({ now: "theirs" });
    expect(await chosen()).toMatch(/the latest on this branch, by Teammate.*\n.*theirs/);
    await project.memory.handoff({ now: "mine" });
    await teammate.memory.handoff({ now: "theirs again" });
    expect(await chosen()).toMatch(/this user's latest on this branch.*\n.*mine/);
  });

  test("a hand-off whose tasks are finished is flagged", async () => {
    const { memory } = tempProject();
    await memory.task.start((await memory.task.add({ text: "Orders" })).id);
    await memory.handoff({ now: "Halfway" });
    expect((await memory.brief()).text).not.toContain("tasks are finished");
    await memory.task.done("orders");
    expect((await memory.brief()).text).toContain("its tasks are finished");
  });
});

describe("tasks", () => {
  test("come in order of priority, dependency and nesting", async () => {
    const { task } = tempProject().memory;
    await task.add({ text: "Someday", priority: "backlog" });
    await task.add({ text: "Design" });
    await task.add({ text: "Ship", priority: "high", after: "Design" });
    await task.add({ text: "Sign", under: "Ship" });
    await task.add({ text: "Docs" });
    await task.block((await task.add({ text: "Stuck", priority: "high" })).id, "no access");
    const order = [];
    for (let next = await task.next({ claim: true }); next; next = await task.next({ claim: true })) {
      order.push(next.title);
      expect(await task.done(next.id)).toMatchObject({ status: "done", completed: expect.stringMatching(/^\d{4}-/) });
    }
    expect(order).toEqual(["Design", "Sign", "Ship", "Docs", "Someday"]);
    expect(await task.list()).toMatchObject([
      { title: "Stuck", status: "blocked", blocker: "no access", parent: null },
    ]);
  });

  test("a hand-written list is ticked in place, and keeps its ids and its prose", async () => {
    const project = tempProject();
    project.write(".memory/TASKS.md", "\uFEFF# Tasks\r\nAsk ops first.\r\n\r\n* [ ] Fix login\r\n* [ ] Fix logout");
    const [login] = await project.memory.task.list();
    await expect(project.memory.task.done("fix")).rejects.toMatchObject({
      code: "ambiguous",
      message: expect.stringContaining(login.id),
    });
    const done = await project.memory.task.done("login");
    expect(done.id).toBe(login.id);
    expect(project.read(".memory/TASKS.md")).toBe(
      `\uFEFF# Tasks\r\nAsk ops first.\r\n\r\n* [x] Fix login ✅ ${done.completed}\r\n* [ ] Fix logout`,
    );
    expect(await project.memory.list({ kind: "knowledge" })).toHaveLength(1);
  });

  test("a plain file in tasks/ is one task", async () => {
    const project = tempProject();
    project.write(".memory/tasks/audit.md", "Audit the licences\n");
    const [task] = await project.memory.task.list();
    expect(await project.memory.task.done("audit")).toMatchObject({ id: task.id, status: "done" });
  });
});

describe("views", () => {
  test("the directory keeps 140,000 characters and archives the oldest lines", async () => {
    const project = tempProject();
    const count = 900;
    for (let index = 0; index < count; index++) {
      const created = new Date(Date.UTC(2020, 0, 1) + index * DAY).toISOString();
      project.write(
        `.memory/logs/${index}.md`,
        `---\ncreated: ${created}\ntags: [t]\n---\n# Log [${index}]\n${"word ".repeat(40)}`,
      );
    }
    await project.memory.list();
    const index = project.read(".memory/INDEX.md");
    const archive = Object.values(filesUnder(project.path(".memory/archive"))).join("");
    expect(index.length).toBeGreaterThan(139_000);
    expect(index.length).toBeLessThanOrEqual(140_000);
    expect(index).toMatch(/directory\n\n- 2022-06-18 00:00 \[Log \\\[899\\\]\]\(logs\/899.md\): word .* #t\n/);
    expect(archive).toContain("(../logs/0.md)");
    expect(new Set((index + archive).match(/logs\/\d+\.md/g)).size).toBe(count);
    expect((index + archive).match(/logs\/\d+\.md/g)).toHaveLength(count);

    for (let each = 0; each < 500; each++) project.remove(`.memory/logs/${each}.md`);
    await project.memory.list();
    expect(filesUnder(project.path(".memory/archive"))).toEqual({});
  });

  test("edited working notes become a hand-off, and another edited view is saved aside", async () => {
    const project = tempProject();
    await project.memory.handoff({ now: "Orders" });
    project.commit();
    project.write(
      ".memory/WORKING_NOTES.md",
      project.read(".memory/WORKING_NOTES.md").replace("Orders", "Payments, DB_PASSWORD=hunter2"),
    );
    project.write(".memory/DECISIONS.md", `${project.read(".memory/DECISIONS.md")}My own line\n`);
    project.remove(project.statePath());

    expect(project.run(["brief"]).stdout).toContain("Current work: Payments, DB_PASSWORD=[REDACTED]");
    expect(await project.open().list({ kind: "handoff" })).toHaveLength(2);
    const [{ code, path }] = project.warnings;
    expect([code, project.read(path)]).toEqual(["edited-view", expect.stringContaining("My own line")]);
    expect(project.read(".memory/DECISIONS.md")).not.toContain("My own line");
    expect(project.git("status", "--short", "-uall")).toMatch(/^\?\? .memory\/handoffs\/\S+$/);
  });
});

describe("files changed by hand", () => {
  test("are records on the next command, even after an edit in place of the same size", async () => {
    const project = tempProject();
    for (const word of ["one", "two", "six"]) {
      project.write(".memory/facts/a.md", `Fact ${word}`);
      expect(titles(await project.memory.list())).toEqual([`Fact ${word}`]);
    }
    renameSync(project.path(".memory/facts"), project.path(".memory/knowledge"));
    expect(await project.memory.list()).toMatchObject([{ kind: "knowledge" }]);
  });

  test("a broken one is named and the rest load", async () => {
    const project = tempProject();
    project.write(".memory/rules/binary.md", Buffer.from([1, 0, 0]));
    project.write(".memory/rules/empty.md", "");
    project.write(".memory/rules/good.md", "Good");
    project.write(".memory/rules/good.md~", "Backup");
    project.write(".memory/rules/huge.md", "x".repeat(1_100_000));
    expect(titles(await project.memory.list())).toEqual(["Good"]);
    expect(codes(project.warnings)).toEqual(["not-text", "empty-record", "too-large"]);
  });

  test.runIf(isPosix)("a link leads neither a read nor a write out of the project", async () => {
    const project = tempProject();
    const outside = projectAt(tempFolder());
    outside.write("secret.md", "Outside");
    project.write(".memory/facts/.gitkeep", "");
    symlinkSync(outside.path("secret.md"), project.path(".memory/facts/link.md"));
    symlinkSync(outside.root, project.path(".memory/rules"));
    expect(await project.memory.list()).toEqual([]);
    await expect(project.memory.rule({ text: "x" })).rejects.toMatchObject({ code: "outside-project" });
    expect(Object.keys(filesUnder(outside.root))).toEqual(["secret.md"]);
  });
});

test("every write redacts secrets, and says so", async () => {
  const project = tempProject();
  const { memory } = project;
  const text = "Log in with SMTP_PASSWORD=hunter2x";
  const writes = [
    await memory.rule({ text }),
    await memory.remember({ text, private: true }),
    await memory.decide({ text: "a", why: text }),
    await memory.log({ title: "b", pitfalls: text, tags: "token=hunter2xhunter2x" }),
    await memory.handoff({ findings: text }),
    await memory.task.add({ text }),
    await memory.task.block("log in", text),
  ];
  for (const { hints } of writes) expect(codes(hints)).toContain("redacted");
  expect(JSON.stringify([filesUnder(project.root, /^$/), filesUnder(project.machine.home)])).not.toContain("hunter2x");
});

test("a project needs no git, and then keeps its state in the person's home", async () => {
  const project = tempProject({ git: false });
  await project.memory.handoff({ now: "Orders" });
  expect((await project.memory.brief()).text).toContain("Current work: Orders");
  expect(Object.keys(filesUnder(project.machine.home))).toContainEqual(
    expect.stringMatching(/^memslip\/clones\/.*\.db$/),
  );
});
