import { expect, test } from "vitest";
import { codes, tempProject } from "../../support/project.ts";

const KEY = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
const linking = (links, text) => `---\n${links}\n---\n${text}\n`;

function projectWith(files) {
  const project = tempProject();
  for (const [path, text] of Object.entries(files))
    project.write(path.startsWith("/") ? path.slice(1) : `.memory/${path}`, text);
  return project;
}

test("a sound store passes, also after a linked record is forgotten", async () => {
  const project = projectWith({ "/src/a.ts": "a();", "facts/emoji.md": "The team is 👩‍💻 and می‌خواهم" });
  project.run(["init", "--yes"]);
  const { memory } = project;
  const { id } = await memory.rule({ text: "Keep handlers thin", paths: ["src/**", "*.ts"], cites: "src/a.ts:1" });
  await memory.rule({ text: "Webhooks are exempt", amends: id });
  for (const n of [1, 2]) await memory.remember({ text: `Service ${n} has its own database and queue` });
  await memory.forget(id);
  expect(project.run(["check"])).toMatchObject({ status: 0, stdout: "No problems.\n" });
});

test("a secret in a linked file is reported at its import and by check, and the file is left alone", async () => {
  const text = `Staging\n\nThe token is ${KEY}\n`;
  const project = projectWith({ "/NOTES.md": text });
  const found = { code: "possible-secret", path: "NOTES.md", message: expect.stringContaining("Line 3") };
  expect((await project.memory.import({ paths: [project.path("NOTES.md")] })).problems).toMatchObject([found]);
  expect((await project.memory.check({ fix: true })).problems).toMatchObject([{ ...found, severity: "advice" }]);
  expect(project.read("NOTES.md")).toBe(text);
});

test.each([
  ["bad-front-matter", { "rules/a.md": "---\ntags: [open\n---\nText" }],
  ["conflict-markers", { "rules/a.md": "Text\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n" }],
  ["cycle", { "rules/a.md": linking("supersedes: b", "Tabs"), "rules/b.md": linking("supersedes: a", "Spaces") }],
  [
    "cycle",
    {
      "TASKS.md": "- [ ] A (AFTER: bbbbbbbbbb) <!-- aaaaaaaaaa -->\n- [ ] B (AFTER: aaaaaaaaaa) <!-- bbbbbbbbbb -->\n",
    },
  ],
  ["dangling-link", { "rules/a.md": linking("supersedes: [zzzzzzzzzz]", "Tabs") }],
  ["dangling-link", { "TASKS.md": "- [ ] A (AFTER: zzzzzzzzzz)\n" }],
  ["dangling-link", { "facts/a.md": "Setup\n\nSee [the guide](../../docs/gone.md)." }],
  ["duplicate-id", { "rules/a--abcdefghij.md": "Tabs", "facts/b--abcdefghij.md": "Spaces" }],
  ["dead-path", { "rules/a.md": linking("paths: [src/*.py]", "Tabs"), "/src/a.ts": "" }],
  [
    "near-duplicate",
    { "rules/a.md": "Run the tests before each commit", "rules/b.md": "Always run tests before a commit" },
  ],
  ["secret", { "knowledge/a.md": `Deploy\n\nUse ${KEY}` }],
  ["invisible-characters", { "rules/a.md": "Tabs\u{e0041}\u200b" }],
  ["rules-overflow", { "rules/a.md": `Style\n\n${"Write it this way. ".repeat(900)}` }],
])("%s fails a check", (code, files) => {
  const { status, stdout } = projectWith(files).run(["check", "--json"]);
  const { problems } = JSON.parse(stdout);
  expect([status, codes(problems).includes(code), stdout.includes(KEY)]).toEqual([1, true, false]);
  expect(problems.filter((problem) => problem.code !== code && !problem.code.startsWith("forked"))).toEqual([]);
});

test.each([
  ["passing-state", { "rules/a.md": "Skip the e2e tests this week" }],
  ["passing-state", { "/CLAUDE.md": "# Shop\n\nWe are currently migrating orders.\n" }],
  ["bulk-data", { "facts/a.md": `Customers\n\n${"1,Ann,Berlin\n".repeat(40)}` }],
])("%s is advice, and fails nothing", (code, files) => {
  const { status, stdout } = projectWith(files).run(["check"]);
  expect([status, stdout]).toEqual([0, expect.stringContaining(`advice ${code}:`)]);
});

test("--fix makes the safe repairs, changes nothing else, and is no edit to a decision", async () => {
  const project = projectWith({
    "decisions/old.md": `Use\u200b MongoDB\r\n\r\nKey: ${KEY}\r\n`,
    "decisions/new.md": linking("supersedes: old", "Use PostgreSQL"),
    "rules/a.md": linking("paths: [gone/**]", "Tabs"),
  });
  project.commit();
  const { fixed, problems } = await project.memory.check({ fix: true, base: "HEAD" });
  expect([codes(fixed).sort(), codes(problems)]).toEqual([
    ["invisible-characters", "secret", "unshelved"],
    ["dead-path"],
  ]);
  expect(project.read(".memory/decisions/superseded/old.md")).toBe("Use MongoDB\r\n\r\nKey: [REDACTED]\r\n");
});

test("--base finds decisions that were edited or deleted, and not those superseded or added on the base since", async () => {
  const project = tempProject();
  const decide = (text, supersedes) => project.memory.decide({ text, why: "Reasons", supersedes });
  const [edited, deleted, replaced] = [
    await decide("Use tabs"),
    await decide("Ship weekly"),
    await decide("Host in Paris"),
  ];
  project.commit();
  project.git("branch", "feature");
  await decide("Added on main");
  project.commit();
  project.git("checkout", "-q", "feature");
  project.write(edited.path, project.read(edited.path).replace("Reasons", "Whims"));
  project.remove(deleted.path);
  await decide("Rent in Rome", replaced.id);
  expect(codes((await project.memory.check({ base: "main" })).problems)).toEqual([
    "decision-deleted",
    "decision-edited",
  ]);
  expect(project.json(["check", "--base=--output=x"]).error.code).toBe("bad-ref");
});

test("one fault is one finding: a conflict is no duplicate id, and lost links are named together", async () => {
  const project = tempProject();
  project.write(
    ".memory/tasks/a.md",
    "<<<<<<< HEAD\n- [ ] Port <!-- 4k2m9xq7hc -->\n=======\n- [x] Port <!-- 4k2m9xq7hc -->\n>>>>>>> other\n",
  );
  project.write(".memory/logs/work.md", "---\ndecisions: [aaaaaaaaaa, bbbbbbbbbb]\n---\n# Work\n");
  expect((await project.memory.check()).problems).toMatchObject([
    { code: "dangling-link", message: "It names aaaaaaaaaa, bbbbbbbbbb, which are not here." },
    { code: "conflict-markers" },
  ]);
});

test("status does not say that all is well with a fork in force", async () => {
  const project = tempProject();
  const { id } = await project.memory.decide({ text: "Use MongoDB", why: "Habit" });
  for (const name of ["PostgreSQL", "SQLite"])
    project.write(`.memory/decisions/${name}.md`, `---\nsupersedes: [${id}]\n---\n# Use ${name}\n`);
  expect((await project.memory.status()).problems).toMatchObject([{ code: "forked-decision" }]);
});

test.each([
  ["## Status\n\nProposed", "## Status\n\nAccepted", []],
  ["## Status\n\nAccepted", "## Status\n\nAccepted\n\nAmended by [2. Retry](0002-retry.md)", []],
  ["## Status\n\nAccepted", "## Status\n\nSuperseded by ADR-2", ["decision-retired"]],
  ["Date: 2031-01-02\nStatus: Accepted", "Date: 2031-05-02\nStatus: Rejected", ["decision-retired"]],
  ["Status: Accepted", "Status: Accepted\n\n> **DEPRECATED**", ["decision-retired"]],
  ["Status: Accepted\n\nUse Redis.", "Status: Rejected\n\nUse Kafka.", ["decision-edited"]],
  ["## Status\n\nAccepted\n\nUse Redis.", "## Status\n\nAccepted\n\nUse Kafka.", ["decision-edited"]],
])("--base lets a hand-written decision's status change, and nothing else: %j to %j", async (from, to, expected) => {
  const project = tempProject();
  const write = (top) =>
    project.write(".memory/decisions/0001-queue.md", `# Queue\n\n${top}\n\n## Decision\n\nQueue jobs.\n`);
  write(from);
  project.commit();
  project.git("checkout", "-qb", "feature");
  write(to);
  const { problems, advice = [] } = await project.memory.check({ base: "main" });
  expect(codes([...problems, ...advice]).filter((code) => code.startsWith("decision-"))).toEqual(expected);
});
