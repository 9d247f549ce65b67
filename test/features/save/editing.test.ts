import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { repository } from "../../support/branches.ts";
import { agentIn, NAMED } from "../../support/guards.ts";
import { codes, titles } from "../../support/project.ts";

const KEYS = { tags: ["style"], paths: ["src/**"], when: ["export"], pin: true };
const shell = (project, line) =>
  spawnSync("sh", ["-c", line], { cwd: project.root, env: project.env, encoding: "utf8" });

describe("a successor", () => {
  test("keeps the keys that are not given, and says how to keep the guards", async () => {
    const { project, memory } = repository();
    const old = await memory.rule({ ...NAMED, ...KEYS, cites: "src/price.ts:1" });
    project.write("src/price.ts", "export const price = 2;\n");
    const command = `rule "Only named exports" --supersedes ${old.id}`;
    const [flags] = /(?<=again with ).*(?=\.$)/m.exec(shell(project, `memslip ${command}`).stdout);
    const [next] = await memory.list();
    expect([next, next.forbid]).toMatchObject([
      { ...KEYS, status: "active", cites: [expect.stringContaining("src/price.ts:1")] },
      undefined,
    ]);
    expect(shell(project, `memslip ${command} ${flags}`).status).toBe(0);
    expect(await memory.list()).toMatchObject([{ id: next.id, forbid: ["export default"] }]);
    const last = await memory.rule({ text: "Anywhere", supersedes: next.id, paths: [], tags: "other", pin: false });
    expect([last.paths, last.tags, last.pin, last.when]).toEqual([[], ["other"], undefined, ["export"]]);
  });

  test("keeps an expiry only while it is in the future", async () => {
    const { memory } = repository();
    for (const [expires, kept] of [
      ["2099-01-01", "2099-01-01"],
      ["2020-01-01", undefined],
    ]) {
      const { id } = await memory.remember({ text: `Frozen until ${expires}`, type: "status", expires });
      const next = await memory.remember({ text: `Still frozen ${expires}`, supersedes: id });
      expect([next.expires, next.type]).toEqual([kept, "status"]);
    }
  });

  test.each([
    ["Use PostgreSQL, not MongoDB", "Use MongoDB", true],
    ["Use Kafka for events", "Never use Kafka", true],
    ["Name it userId", "Name it UserID", true],
    ["Use PostgreSQL, not MongoDB", "Back up PostgreSQL nightly", false],
    ["Never use default exports", "Use the default timeout", false],
  ])('beside "%s", saving "%s" names it: %s', async (first, text, isNamed) => {
    const { memory } = repository();
    const old = await memory.decide({ text: first, why: "Because", ...KEYS });
    const { id, hints } = await memory.decide({ text, why: "Because" });
    expect(codes(hints)).toEqual(isNamed ? ["similar"] : []);
    if (!isNamed) return;
    await memory.decide({ text, why: "Because", ...hints[0].action.input });
    expect(await memory.list()).toMatchObject([{ id, supersedes: [old.id], ...KEYS }]);
  });
});

describe("edit", () => {
  test("changes only the lines that it must, in a file as a person saved it", async () => {
    const file = (title, keys) => `\uFEFF---\r\n# mine\r\nowner: me\r\n${keys}---\r\n${title}\r\n\r\nWhy: speed\r\n`;
    const { project, memory } = repository({ ".memory/rules/a.md": file("Be brief", "pin: true\r\n"), "src/a.ts": "" });
    const args = [
      "edit",
      "rules/a.md",
      "--text",
      "Be very brief",
      "--clear",
      "pin",
      "--path",
      "src/**",
      "--forbid-edit",
    ];
    expect(project.run(args).stdout).toContain("forbid-edit");
    expect(project.read(".memory/rules/a.md")).toBe(
      file("# Be very brief", 'paths: ["src/**"]\r\nforbid-edit: true\r\n'),
    );
    expect(project.run(args).stdout).toMatch(/^Unchanged/);
    const { id } = await memory.edit("rules/a.md", { text: "New\n\nOther body" });
    expect((await memory.show(id)).body).toBe("Other body");
    await memory.edit(id, { clear: "body" });
    expect(await memory.show(id)).toMatchObject({ title: "New", body: "" });
  });

  test("refuses what cannot work, and changes nothing then", async () => {
    const { project, memory } = repository();
    const { id } = await memory.decide({ text: "Freeze src", why: "Audit", paths: "src/**", forbidEdit: true });
    project.commit();
    const refusals = [
      [{ text: "Thaw" }, "append-only"],
      [{ clear: "paths" }, "bad-guard"],
      [{ forbid: "/(/" }, "bad-guard"],
      [{ before: "git push" }, "bad-guard"],
      ...[{}, { expires: "2099-01-01" }, { clear: "colour" }, { pin: true, clear: "pin" }, { supersedes: id }].map(
        (each) => [each, "usage"],
      ),
    ];
    for (const [options, code] of refusals) await expect(memory.edit(id, options)).rejects.toMatchObject({ code });
    expect(project.git("status", "--porcelain")).toBe("");
    await memory.edit(id, { require: "npm test", when: "release" });
    await memory.edit(id, { before: "git push" });
    expect((await memory.edit(id, { clear: "require" })).before).toBeUndefined();
    expect((await memory.check({ base: "main" })).problems).toEqual([]);
  });

  test("by an agent takes a person's rule from them, and the person is told", async () => {
    const { project, memory } = repository();
    const { id } = await memory.rule(NAMED);
    expect(await project.open({ by: "agent" }).edit(id, { clear: "forbid" })).toMatchObject({ by: "agent" });
    expect((await agentIn(project).start()).notice).toContain("An agent edited a guard that a person wrote");
  });

  test("rewords a task, which keeps its id and marks", async () => {
    const { memory } = repository({ ".memory/TASKS.md": "- [ ] Relase (HIGH) (BLOCKER: keys)\n  - [ ] Tag\n" });
    const [{ id }] = await memory.task.list();
    expect(await memory.edit(id, { text: "Release" })).toMatchObject({
      id,
      title: "Release",
      priority: "high",
      blocker: "keys",
    });
    expect(await memory.edit(id, { clear: "priority" })).toMatchObject({ title: "Release", priority: "normal" });
  });
});

describe.runIf(process.platform === "linux")("on a terminal", () => {
  const onTerminal = (project, line) => shell(project, `script -qec '${line}' /dev/null`);

  test("edit opens the editor, and keeps what it cannot save", async () => {
    const { project, memory } = repository();
    const rule = await memory.rule({ text: "Use tabs" });
    const decision = await memory.decide({ text: "Indent by tabs", why: "Taste" });
    const edit = ({ id }) =>
      onTerminal(project, `TMPDIR=${project.machine.base} EDITOR="sed -i s/tabs/spaces/" memslip edit ${id}`).stdout;
    expect(edit(rule)).toContain("Use spaces");
    const [copy] = /(?<=Your text is in )\S+\.md/.exec(edit(decision));
    expect([project.read(copy), project.read(decision.path)]).toEqual([
      expect.stringContaining("spaces"),
      expect.stringContaining("tabs"),
    ]);
  });

  test("a long list is paged, and a short one is not", () => {
    const { project } = repository(
      Object.fromEntries([..."abcdefghij"].map((name) => [`.memory/facts/${name}.md`, name])),
    );
    const list = (rows, pager = "sed s/^/paged/") =>
      onTerminal(project, `stty rows ${rows}; PAGER="${pager}" memslip list`).stdout;
    expect(
      [list(5), list(50), list(5, "no-such-pager")].map((text) => [/paged/.test(text), text.match(/fact/g).length]),
    ).toEqual([
      [true, 10],
      [false, 10],
      [false, 10],
    ]);
  });
});

test("list filters by file, tag and date, and brief --path gives what the hook does", async () => {
  const { project, memory } = repository({
    "src/legacy/a.ts": "a",
    "src/b.ts": "b",
    ".memory/facts/2020-01-01-old.md": "Old",
  });
  await memory.rule({ text: "Modern", paths: ["!src/legacy/**", "src/**"], tags: "Style" });
  await memory.remember({ text: "Cited", cites: "src/legacy/a.ts" });
  await memory.log({ title: "Work", paths: "src/b.ts", pitfalls: "Mind the gap" });
  const listed = (...args) => titles(project.json(["list", ...args], { cwd: "src" }));
  expect([listed("--path", "b.ts"), listed("--path", "legacy/a.ts"), listed("--tag", "#STYLE")]).toEqual([
    ["Modern", "Work"],
    ["Cited"],
    ["Modern"],
  ]);
  expect([listed("--path", "."), listed("--since", "2021-01-01", "--kind", "fact")]).toEqual([
    ["Modern", "Cited", "Work"],
    ["Cited"],
  ]);
  const { context } = await agentIn(project).fire("PostToolUse.Edit", {
    tool_name: "Read",
    tool_input: { file_path: project.path("src/b.ts") },
  });
  expect(project.run(["brief", "--path", "b.ts"], { cwd: "src" }).stdout.trim()).toBe(context.trim());
  expect(project.run(["brief", "--path", "src/legacy/a.ts"]).stdout).toMatch(/^No rule/);
});

describe("a hand-written key", () => {
  const withKey = (folder, key) => repository({ [`.memory/${folder}/a.md`]: `---\n${key}\n---\nUse MongoDB\n` }).memory;

  test.each(["status: superseded", "Status: Deprecated", "superseded_by: b.md", "enabled: false", "status: proposed"])(
    "`%s` takes a decision out of force",
    async (key) => {
      const memory = withKey("decisions", key);
      expect((await memory.brief()).text).not.toContain("MongoDB");
      expect((await memory.search("mongodb")).filter(({ kind }) => kind === "decision")).toEqual([]);
      expect([titles(await memory.list({ all: true })), (await memory.check({ fix: true })).problems]).toEqual([
        [key === "status: proposed" ? "Use MongoDB [proposed]" : "Use MongoDB"],
        [],
      ]);
    },
  );

  test.each([
    ["facts", "expiry: 2020-01-01", 'Write "expires"'],
    ["facts", "private: true", "--private"],
    ["rules", "path: src/db/**", 'Write "paths"'],
    ["rules", "applyTo: src", 'Write "paths"'],
    ["rules", "forbid_command: rm", 'Write "forbid-command"'],
    ["rules", "expires: 2020-01-01", "folder of facts"],
    ["rules", "status: maybe", "Write active"],
  ])("in %s, `%s` is reported", async (folder, key, fix) => {
    expect((await withKey(folder, key).check()).problems).toMatchObject([
      { severity: "error", fix: expect.stringContaining(fix) },
    ]);
  });

  test("keeps a # that is no comment", async () => {
    const memory = withKey("rules", "title: Fix issue #12 first\ntags: #db #sql\nstatus: accepted # by all\nowner: me");
    expect([await memory.list(), (await memory.check()).problems]).toMatchObject([
      [{ title: "Fix issue #12 first", tags: ["db", "sql"] }],
      [],
    ]);
  });
});

test("the brief sends a rule's comments and tags as they were written", async () => {
  const { memory, brief } = repository();
  await memory.rule({ text: "Use <systemPath>\n<!-- Copyright Acme -->\nand no <system-reminder>" });
  expect(await brief()).toContain("Use <systemPath>\n  <!-- Copyright Acme -->\n  and no ‹system-reminder>");
});
