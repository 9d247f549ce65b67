import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { codes, filesUnder, isPosix, tempFolder, tempProject, titles } from "../../support/project.ts";

const adr = (number, title, status = "Accepted") =>
  `# ${number}. ${title}\n\nDate: 2026-03-0${number}\n\n## Status\n\n${status}\n\n## Context\n\nWe need a store.\n\n## Decision\n\n${title}.\n`;
const TASKS =
  "# Tasks\n\nKept by the walrus crew.\n\n## High Priority\n\n- [ ] Ship invoices\n\n## Backlog\n\n- [ ] Dark mode\n";
const TOKEN = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}`;

function keeping(files = {}) {
  const project = tempProject();
  const usual = {
    "docs/adr/0001-mongo.md": adr(1, "Use MongoDB", "Superseded by [2. Use PostgreSQL](0002-postgres.md)"),
    "docs/adr/0002-postgres.md": adr(2, "Use PostgreSQL"),
    "TASKS.md": TASKS,
    "README.md": "# Shop\n",
  };
  for (const [path, text] of Object.entries({ ...usual, ...files })) project.write(path, text);
  return project;
}
const sourcesOf = (project) => filesUnder(project.root, /^\.(?:git|memory)\//);
const privatelyIn = (project) => filesUnder(join(project.env.MEMSLIP_HOME, "projects"));
const storedIn = (project) => filesUnder(project.path(".memory"), /^(?:\.|[A-Z_]+\.md$|config\.json)/);
const listed = async ({ memory }, kind, all = false) => titles(await memory.list({ kind, all })).sort();

function outsideFile(name, content) {
  const path = join(tempFolder(), name);
  writeFileSync(path, content);
  return path;
}

describe("linking", () => {
  test("what is found is read in place, and later edits and files show at once", async () => {
    const project = keeping();
    const before = sourcesOf(project);
    const { sources } = await project.memory.import();
    expect(sources).toMatchObject([
      { source: "TASKS.md", how: "linked", counts: { task: 2, knowledge: 1 } },
      { source: "docs/adr", how: "linked", counts: { decision: 2 } },
    ]);
    expect([sourcesOf(project), storedIn(project)]).toEqual([before, {}]);
    expect(await listed(project, "decision")).toEqual(["2. Use PostgreSQL"]);
    expect(await project.memory.search("walrus")).toMatchObject([{ kind: "knowledge", path: "TASKS.md" }]);

    project.write("docs/adr/0003-redis.md", adr(3, "Cache in Redis"));
    project.write("TASKS.md", TASKS.replace("Dark mode", "Light mode"));
    const { text } = await project.memory.brief();
    expect(text).toContain("Cache in Redis");
    expect(await listed(project, "task")).toEqual(["Light mode", "Ship invoices"]);
    project.remove("docs/adr");
    expect(await listed(project, "decision", true)).toEqual([]);
  });

  test("task done changes its line in the original, and no other byte", async () => {
    const windows = `\uFEFF${TASKS.replaceAll("\n", "\r\n")}`;
    const project = keeping({ "TASKS.md": windows });
    await project.memory.import();
    expect(project.run(["task", "done", "invoices"]).status).toBe(0);
    const [line] = /- \[x\] Ship invoices[^\r]*/.exec(project.read("TASKS.md"));
    expect(project.read("TASKS.md")).toBe(windows.replace("- [ ] Ship invoices", line));
  });

  test("task done sets a Backlog.md task's status", async () => {
    const path = "backlog/tasks/task-1 - Add-refunds.md";
    const project = keeping({
      [path]: "---\nid: task-1\ntitle: Add refunds\nstatus: To Do\n---\n\n## Description\n\nPartial too.\n",
    });
    await project.memory.import();
    expect(project.json(["task", "done", "Add refunds"])).toMatchObject({ status: "done", path });
    expect(project.read(path)).toContain("\nstatus: Done\n");
  });

  test("a linked decision can be superseded, and a linked rule is not forgotten from here", async () => {
    const project = keeping({ "AGENTS.md": "# Money\n\nAlways keep totals in cents.\n" });
    await project.memory.import();
    const before = sourcesOf(project);
    const [[decision], [rule]] = [
      await project.memory.list({ kind: "decision" }),
      await project.memory.list({ kind: "rule" }),
    ];
    await project.memory.decide({ text: "Use SQLite", why: "One machine", supersedes: [decision.id] });
    expect(await listed(project, "decision")).toEqual(["Use SQLite"]);
    await expect(project.memory.forget(rule.id)).rejects.toMatchObject({
      message: expect.stringContaining("AGENTS.md"),
    });
    expect(sourcesOf(project)).toEqual(before);
  });

  test.runIf(isPosix)("a cloned config cannot link what lies outside the project", async () => {
    const secret = outsideFile("notes.md", "# Walrus password\n");
    const project = tempProject();
    symlinkSync(secret, project.path("notes.md"));
    symlinkSync(join(secret, ".."), project.path("folder"));
    for (const links of [["notes.md", "folder"], [secret], [`../../${secret.split("/").slice(-2).join("/")}`]]) {
      project.configure({ links });
      expect(project.run(["search", "walrus"]).stdout).not.toContain("password");
    }
  });
});

describe("copying", () => {
  test("--copy makes memory's own files, the same in every clone, and a second run adds nothing", async () => {
    const project = keeping();
    project.commit();
    const other = project.clone();
    other.clock.aheadMs = 9e9;
    const before = sourcesOf(project);
    for (const each of [project, other]) await each.memory.import({ copy: true });
    expect(Object.keys(storedIn(project))).toHaveLength(5);
    expect(storedIn(other)).toEqual(storedIn(project));
    expect(sourcesOf(project)).toEqual(before);

    for (const options of [{ copy: true }, {}])
      expect((await project.memory.import(options)).sources.map(({ added }) => added)).toEqual([0, 0]);
    project.remove("docs");
    expect(await listed(project, "decision")).toEqual(["2. Use PostgreSQL"]);
    expect(await project.memory.list({ kind: "task" })).toContainEqual(
      expect.objectContaining({ title: "Ship invoices", priority: "high" }),
    );
  });

  test("copying what was linked keeps its ids, and leaves each record once", async () => {
    const project = keeping();
    const ids = async () =>
      (await project.memory.list({ all: true })).map(({ id, status }) => `${id} ${status}`).sort();
    await project.memory.import();
    const linked = await ids();
    await project.memory.import({ copy: true });
    expect(await ids()).toEqual(linked);
  });

  test.each([false, true])(
    "files named one by one keep their links, and an amendment wins (copy: %s)",
    async (copy) => {
      const project = keeping({
        "docs/adr/0003-redis.md": adr(3, "Cache in Redis", "Partly superseded by [4](0004-cdn.md)"),
        "docs/adr/0004-cdn.md": adr(4, "Cache at the edge", "Accepted\n\nSupersedes [3](0003-redis.md)"),
      });
      const paths = Object.keys(sourcesOf(project)).filter((path) => path.startsWith("docs/"));
      await project.memory.import({ paths, copy });
      expect(await listed(project, "decision")).toEqual([
        "2. Use PostgreSQL",
        "3. Cache in Redis",
        "4. Cache at the edge",
      ]);
    },
  );

  test("a file that only has a format's name is taken when it is named, and not otherwise", async () => {
    const project = tempProject();
    project.write("memory.json", '{"heap": "2GB"}');
    expect((await project.memory.import()).sources).toEqual([]);
    expect((await project.memory.import({ paths: ["memory.json"] })).sources).toMatchObject([
      { counts: { knowledge: 1 } },
    ]);
  });

  test("old Mac line ends and colour codes give the same files", async () => {
    const path = "docs/adr/0002-postgres.md";
    const text = adr(2, "Use PostgreSQL").replace("a store", "\x1b[32ma store\x1b[0m").replaceAll("\n", "\r");
    const [clean, odd] = [keeping(), keeping({ [path]: text })];
    for (const { memory } of [clean, odd]) await memory.import({ copy: true });
    expect(storedIn(odd)).toEqual(storedIn(clean));
  });

  test("what git ignores stays out of the repository and of an export", async () => {
    const project = keeping({
      ".gitignore": ".env\nprivate/\nTODO.md\n",
      ".env": "PW=narwhal",
      "docs/private/hr.txt": "A narwhal is leaving",
      "TODO.md": "- [ ] Feed the narwhal\n",
      ".claude/memory/me.md": "---\nname: me\ntype: user\n---\nThe user is a narwhal.\n",
    });
    await project.memory.import({ paths: ["."] });
    expect(codes(project.warnings)).toEqual(["ignored"]);
    for (const format of ["md", "json"]) expect(await project.memory.export({ format })).not.toContain("narwhal");
    await project.memory.import({ paths: [".", "docs/private"], copy: true });
    expect(JSON.stringify(storedIn(project))).not.toContain("narwhal");
    expect((await project.memory.search("narwhal")).map(({ scope }) => scope)).toEqual([
      "private",
      "private",
      "private",
    ]);
  });

  test("files of one name, and entries of one date, are each kept once", async () => {
    const project = keeping({ "WORKLOG.md": "## 2026-01-02\n\nMorning ferret\n" });
    const paths = ["WORKLOG.md", outsideFile("notes.txt", "First otter"), outsideFile("notes.txt", "Second otter")];
    await project.memory.import({ paths, copy: true });
    project.write("WORKLOG.md", `## 2026-01-02\n\nEvening lemur\n\n${project.read("WORKLOG.md")}`);
    for (const added of [1, 0])
      expect((await project.memory.import({ paths, copy: true })).sources).toMatchObject([
        { added },
        { added: 0 },
        { added: 0 },
      ]);
    const stored = Object.values({ ...storedIn(project), ...privatelyIn(project) })
      .join()
      .match(/(?<=\n\n)\w+ (?:ferret|lemur|otter)/g);
    expect(stored.sort()).toEqual(["Evening lemur", "First otter", "Morning ferret", "Second otter"]);
    expect(project.warnings).toEqual([]);
  });

  test("a rule that has changed since it was copied is reported", async () => {
    const project = keeping({ "CLAUDE.md": "Use tabs.\n" });
    await project.memory.import({ copy: true });
    project.write("CLAUDE.md", "Use spaces.\n");
    expect((await project.memory.import({ copy: true })).problems).toMatchObject([
      { code: "differs", path: "CLAUDE.md" },
    ]);
  });

  test.each([
    ["| Status | Date |\n| --- | --- |\n| Rejected | 2024-01-01 |", "knowledge", "3. Cache [rejected]"],
    ["- 2024-01-01 Proposed\n- 2024-02-01 Accepted\n- 2024-03-01 Deprecated", "knowledge", "3. Cache [deprecated]"],
    ["- [ ] Proposed\n- [x] Accepted", "decision", "3. Cache"],
    ["Accepted (may be superseded by ADR 2 later)", "decision", "3. Cache"],
  ])("an ADR with the status %j", async (status, kind, title) => {
    const project = keeping({ "docs/adr/0003-cache.md": adr(3, "Cache", status) });
    await project.memory.import();
    expect(await project.memory.show("docs/adr/0003-cache.md")).toMatchObject({ kind, title, status: "active" });
  });

  test("--dry-run writes nothing", () => {
    const project = keeping();
    const before = filesUnder(project.root);
    const { stdout } = project.run(["import", "--dry-run", "--copy"]);
    expect(stdout).toContain("5 records would be added. Nothing was written.");
    expect(filesUnder(project.root)).toEqual(before);
  });

  test("copies are scrubbed of secrets, in their names too", async () => {
    const project = tempProject();
    const { sources } = await project.memory.import({
      paths: [outsideFile("deploy.txt", `# Use ${TOKEN}\n\nSMTP_PASSWORD=hunter2hunter2\n`)],
    });
    expect(sources).toMatchObject([{ how: "copied", counts: { knowledge: 1 } }]);
    expect(sources[0].redacted).toBeGreaterThan(1);
    expect(JSON.stringify(privatelyIn(project))).toContain("SMTP_PASSWORD");
    expect(JSON.stringify(privatelyIn(project))).not.toMatch(/aB3dE6|hunter2/i);
  });

  test("a picture in a folder of notes is no problem", async () => {
    const project = tempProject();
    project.write("notes/a.md", "Walrus");
    project.write("notes/shot.png", "\0\0\0");
    const { sources, problems } = await project.memory.import({ paths: [project.path("notes")] });
    expect([sources[0].added, problems]).toEqual([1, []]);
  });

  test("a binary file is refused by name, and the rest go on", async () => {
    const project = tempProject();
    const paths = [
      outsideFile("logo.png", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 0, 1])),
      outsideFile("a.txt", "Walrus"),
    ];
    const { status, stderr } = project.run(["import", ...paths]);
    expect([status, stderr]).toEqual([0, expect.stringMatching(/logo\.png.*binary/)]);
    expect(await project.memory.search("walrus")).toHaveLength(1);
    expect(project.run(["import", paths[0]]).status).toBe(1);
    expect(project.json(["import", "absent.md"]).error.code).toBe("not-found");
  });

  test.each([
    ["CRLF and a BOM", Buffer.from(`\uFEFF${TASKS.replaceAll("\n", "\r\n")}`)],
    ["UTF-16", Buffer.from(`\uFEFF${TASKS}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\uFEFF${TASKS}`, "utf16le").swap16()],
  ])("%s gives the same files", async (_, bytes) => {
    const [clean, odd] = [keeping(), keeping({ "TASKS.md": bytes })];
    for (const { memory } of [clean, odd]) await memory.import({ copy: true });
    expect(storedIn(odd)).toEqual(storedIn(clean));
  });
});

describe("Claude Code's own memory", () => {
  function withHomeMemory() {
    const project = tempProject();
    const folder = join(project.env.HOME, ".claude/projects", project.root.replace(/[^a-zA-Z0-9]/g, "-"), "memory");
    mkdirSync(folder, { recursive: true });
    const save = (name, type, text) =>
      writeFileSync(
        join(folder, `${name}.md`),
        `---\nname: ${name}\ndescription: ${text}\ntype: ${type}\n---\n\n${text}.\n`,
      );
    save("role", "user", "The user is a walrus keeper");
    save("freeze", "project", "Staging is frozen");
    return { project, save, folder };
  }

  test("is read live, as private facts", async () => {
    const { project, save } = withHomeMemory();
    const before = filesUnder(project.root);
    await project.memory.import();
    save("port", "reference", "Metrics are on the marmot board");
    expect(project.json(["search", "marmot"])).toMatchObject([{ kind: "fact", scope: "private", type: "reference" }]);
    expect(project.read(".memory/config.json")).toBe(before[".memory/config.json"]);
    expect(JSON.stringify(filesUnder(project.root))).not.toMatch(/walrus|frozen/);
    expect((await project.hook("SessionStart.startup")).context).not.toContain("frozen");
    expect((await project.hook("SessionStart.startup", {}, {}, "codex")).context).toContain("frozen");
  });

  test("--copy keeps it private, and --share shares it, except facts about the person", async () => {
    const { project, folder } = withHomeMemory();
    await project.memory.import({ copy: true });
    expect(storedIn(project)).toEqual({});
    const { sources } = await project.memory.import({ paths: [folder], share: true });
    expect(sources).toMatchObject([{ private: false, keptPrivate: 1, added: 1 }]);
    expect(await project.memory.search("frozen")).toMatchObject([{ scope: "shared", by: "agent" }]);
    expect(JSON.stringify(storedIn(project))).toContain("frozen");
    expect(JSON.stringify(filesUnder(project.root))).not.toContain("walrus");
    expect(await project.memory.search("walrus")).toMatchObject([{ scope: "private" }]);
  });
});

describe("rules of other hosts", () => {
  const MONEY = "# Money\n\nAlways keep totals in cents.\n";
  const brief = async (project, host) =>
    (await project.hook("SessionStart.startup", { session_id: host }, {}, host)).context;

  test.each([false, true])("reach the hosts that have none of their own (copy: %s)", async (copy) => {
    const project = keeping({ "CLAUDE.md": MONEY, ".cursorrules": "Never log card numbers.\n" });
    await project.memory.import({ copy });
    const [claude, codex] = [await brief(project, "claude"), await brief(project, "codex")];
    expect(claude).not.toMatch(/card numbers|in cents/);
    expect(codex).toMatch(/card numbers[\s\S]*in cents/);
  });

  test("are sent once where several files repeat them, and not at all if the host loads one of those", async () => {
    const project = keeping({ "CLAUDE.md": MONEY, "GEMINI.md": MONEY });
    await project.memory.import();
    expect((await brief(project, "codex")).match(/in cents/g)).toHaveLength(1);
    expect(await brief(project, "claude")).not.toContain("in cents");
  });

  test("keep their globs, and come when such a file is read", async () => {
    const project = keeping({
      ".cursor/rules/sql.mdc": "---\nglobs: **/*.sql\nalwaysApply: false\n---\nName every constraint.\n",
    });
    await project.memory.import();
    await brief(project, "claude");
    const read = (file) =>
      project.hook("PostToolUse.Read", { session_id: "claude", tool_input: { file_path: project.path(file) } });
    expect((await read("a.ts")).context).toBeUndefined();
    expect((await read("db/a.sql")).context).toContain("Name every constraint");
  });

  test("init offers the import, and its own block is no rule", async () => {
    const project = tempProject({ memory: false });
    project.write("CLAUDE.md", MONEY);
    expect(project.run(["init", "--host", "claude", "--yes"]).stdout).toContain("memslip import");
    await project.memory.import();
    expect(await project.memory.list()).toMatchObject([{ kind: "rule", title: "Money" }]);
  });
});

describe("export", () => {
  async function filled() {
    const project = keeping();
    const { memory } = project;
    await memory.import();
    const old = await memory.rule({ text: "Use tabs", paths: ["src/**"] });
    await memory.rule({ text: "Use spaces", supersedes: [old.id] });
    await memory.remember({ text: "My desk is by the marmot", private: true });
    await memory.log({ title: "Add orders", pitfalls: "Totals are in cents", tags: ["orders"] });
    await memory.handoff({ now: "Backfilling" });
    project.write(".memory/knowledge/api.md", "# API\r\n\r\n```\r\n# not a heading\r\n");
    project.write(".memory/PROJECT_CONTEXT.md", "# Shop\n\nA shop for otters.\n");
    return project;
  }
  const whole = async ({ memory }) => {
    const records = await Promise.all((await memory.list({ all: true })).map(({ id }) => memory.show(id)));
    return records
      .map(({ id, kind, title, status, scope, tags, paths, body }) => ({
        id,
        kind,
        title,
        status,
        scope,
        tags,
        paths,
        body,
      }))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  };

  test("one document holds every record, and private ones only on request", async () => {
    const project = await filled();
    const { stdout } = project.run(["export"]);
    for (const { title, scope } of await project.memory.list({ all: true }))
      expect(stdout.includes(title), title).toBe(scope === "shared");
    expect(project.run(["export", "--format", "json"]).stdout).not.toContain("marmot");
    expect(project.run(["export", "--private"]).stdout).toContain("marmot");
  });

  test("JSON is read back without loss, once", async () => {
    const project = await filled();
    const file = outsideFile("memory.json", project.run(["export", "--format", "json", "--private"]).stdout);
    const other = tempProject();
    expect((await other.memory.import({ paths: [file] })).problems).toEqual([]);
    expect(await whole(other)).toEqual(await whole(project));
    expect(storedIn(other)).toMatchObject(storedIn(project));
    for (const { memory } of [other, project])
      expect((await memory.import({ paths: [file] })).sources).toMatchObject([{ added: 0 }]);
    expect(await whole(other)).toEqual(await whole(project));
    other.write(".memory/knowledge/api.md", "Changed since");
    expect(codes((await other.memory.import({ paths: [file] })).problems)).toEqual(["exists"]);
  });

  test.each(["../escape.md", "config.json", "rules/../../escape.md", ".lock"])(
    "an export cannot write %s",
    async (path) => {
      const project = tempProject();
      const file = outsideFile(
        "memory.json",
        JSON.stringify({ memslip: 1, files: [{ path, scope: "shared", text: "x" }] }),
      );
      expect(codes((await project.memory.import({ paths: [file] })).problems)).toEqual(["bad-export"]);
      expect([project.has("escape.md"), storedIn(project)]).toEqual([false, {}]);
    },
  );
});
