import { describe, expect, test } from "vitest";
import { codes, tempProject, titles } from "../../support/project.ts";

async function imported(files) {
  const project = tempProject();
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  await project.memory.import();
  const live = async (kind) => titles(await project.memory.list({ kind })).sort();
  const move = (from, to, edit = (text) => text) => {
    const text = project.read(from);
    project.remove(from);
    project.write(to, edit(text));
  };
  return { project, memory: project.memory, live, move };
}

describe("a superseded record stays retired", () => {
  const ADR = "docs/adr/0001-ftp.md";
  const OWN = ".memory/decisions/ftp.md";
  const TEXT = "# Use FTP\n\nStatus: Accepted\n\nPartners have it.\n";

  test.each([
    ["a rename", ADR, "docs/adr/0001-uploads.md", (text) => text],
    ["a rename and a new title", ADR, "docs/adr/0001-uploads.md", (text) => text.replace("Use FTP", "Upload by FTP")],
    ["a rename and an edit", ADR, "docs/adr/0001-uploads.md", (text) => `${text}More words.\n`],
    ["a rename in the memory folder", OWN, ".memory/decisions/superseded/uploads.md", (text) => text],
  ])("after %s", async (_, from, to, edit) => {
    const { memory, live, move } = await imported({ [from]: TEXT });
    const { id } = await memory.decide({ text: "Use SFTP", why: "It is encrypted", supersedes: [from] });
    const [old] = (await memory.list({ all: true })).filter(({ status }) => status === "superseded");
    move(old.path, to, edit);
    expect(await live("decision")).toEqual(["Use SFTP"]);
    expect((await memory.show(to)).supersededBy).toEqual([id]);
    expect((await memory.check()).problems).toEqual([]);
  });

  test("after it is retitled, even once its successor is forgotten", async () => {
    const lessons = "## Clock\n\nNever mock the clock.\n\n## Ports\n\nUse port 0 in tests.\n";
    const { project, memory, live } = await imported({ "lessons.md": lessons });
    const clock = (await memory.list()).find(({ title }) => title === "Clock");
    const { id } = await memory.remember({ text: "Fake the clock", supersedes: [clock.id] });
    project.write("lessons.md", lessons.replace("Clock", "Time"));
    expect(await live("fact")).toEqual(["Fake the clock", "Ports"]);
    await memory.forget(id);
    project.write("lessons.md", lessons.replace("Clock", "Dates"));
    expect(await live("fact")).toEqual(["Ports"]);
  });

  test("when it is a copy, and its original is moved and copied again", async () => {
    const { project, memory, live, move } = await imported({});
    project.write(ADR, TEXT);
    await memory.import({ copy: true });
    const [{ id }] = await memory.list({ kind: "decision" });
    await memory.decide({ text: "Use SFTP", why: "It is encrypted", supersedes: [id] });
    move(ADR, "docs/adr/0001-uploads.md");
    await memory.import({ copy: true });
    expect(await live("decision")).toEqual(["Use SFTP"]);
  });

  test("when another ADR names it by number, and its file is renamed", async () => {
    const newer = "# Use SFTP\n\nStatus: Accepted\n\nSupersedes ADR-0001.\n";
    const { live, move } = await imported({ [ADR]: TEXT, "docs/adr/0002-sftp.md": newer });
    expect(await live("decision")).toEqual(["Use SFTP"]);
    move(ADR, "docs/adr/0001-uploads.md");
    expect(await live("decision")).toEqual(["Use SFTP"]);
  });
});

describe("an ADR's status", () => {
  const adrs = {
    "docs/adr/0001-ftp.md": "# Use FTP\n\nPartners have it.\n",
    "docs/adr/0002-sftp.md": "# Use SFTP\n\nStatus: Accepted\n",
  };

  test.each([
    "| ADR | Status |\n| - | - |\n| [FTP](0001-ftp.md) | Superseded by [2](0002-sftp.md) |\n| [SFTP](0002-sftp.md) | Proposed |",
    "| # | Title | Status |\n| - | - | - |\n| 1 | FTP | Proposed |\n| 2 | Rejected | Accepted |",
    "- [FTP](./0001-ftp.md) (rejected)\n- [SFTP](./0002-sftp.md) - replaces the deprecated one",
    "## Active\n\n- [SFTP](0002-sftp.md)\n\n## Rejected\n\n- [FTP](0001-ftp.md)",
  ])("is read from its folder's index, as that changes: %j", async (index) => {
    const { project, live } = await imported(adrs);
    expect(await live("decision")).toEqual(["Use FTP", "Use SFTP"]);
    project.write("docs/adr/README.md", `# Decisions\n\n${index}\n`);
    expect(await live("decision")).toEqual(["Use SFTP"]);
  });

  test("is read from a code block, unless that is an example", async () => {
    const { live } = await imported({
      "docs/adr/0001-a.md": "# Use FTP\n\n```yaml\ndate: 2026-01-02\nstatus: rejected\n```\n\nPartners have it.\n",
      "docs/adr/0002-b.md": "# Use Ant\n\n## Status\n\n```\nDeprecated\n```\n\n## Context\n\nIt builds.\n",
      "docs/adr/0003-c.md": "# Give orders a status\n\n## Decision\n\n```yaml\nstatus: rejected\n```\n",
      ".memory/decisions/soap.md": "# Use SOAP\n\n```\nStatus: Proposed\n```\n",
    });
    expect(await live("decision")).toEqual(["Give orders a status"]);
  });
});

test("a plan's task waits for a whole range, and for an id that the plan lacks", async () => {
  const plan = [
    "- [ ] T001 Deploy (depends on T099)",
    "- [ ] T002 Announce (depends on T003-T005)",
    "- [x] T003 Model",
    "- [ ] T004 Service",
    "- [x] T005 Route",
  ];
  const { memory } = await imported({ "specs/shop/tasks.md": plan.join("\n") });
  expect((await memory.task.next()).title).toBe("T004 Service");
  expect((await memory.task.list())[0].notReady).toContain("T099");
});

test("Backlog.md's tasks come in the order of its board", async () => {
  const task = (number, rest) => [
    `backlog/tasks/task-${number} - Work.md`,
    `---\nid: task-${number}\ntitle: Work ${number}\nstatus: To Do\ncreated_date: 2026-01-0${number}\n${rest}\n---\n`,
  ];
  const { memory } = await imported(
    Object.fromEntries([task(1, ""), task(2, "ordinal: 2000"), task(3, "ordinal: 500")]),
  );
  expect(titles(await memory.task.list())).toEqual(["Work 3", "Work 2", "Work 1"]);
  expect((await memory.task.next()).title).toBe("Work 3");
});

test("saving an imported record again keeps the new keys, and leaves a linked file alone", async () => {
  const lessons = "- Never mock the clock\n";
  const { project, memory } = await imported({ "lessons.md": lessons });
  project.write("old/LEARNINGS.md", "- Use port 0 in tests\n");
  await memory.import({ paths: ["old/LEARNINGS.md"], copy: true });
  for (const text of ["Never mock the clock", "Use port 0 in tests"]) {
    expect(codes((await memory.remember({ text })).hints)).toEqual(["repeat"]);
    expect(await memory.remember({ text, tags: ["testing"] })).toMatchObject({ changed: true, tags: ["testing"] });
    expect(await memory.remember({ text, tags: ["testing"] })).toMatchObject({ changed: false });
  }
  expect(project.read("lessons.md")).toBe(lessons);
  expect((await memory.import({ paths: ["old/LEARNINGS.md"] })).problems).toEqual([]);
});

test("a task that is added again takes the new priority and tags", async () => {
  const { memory } = await imported({});
  const { id } = await memory.task.add({ text: "Ship" });
  const again = { text: "Ship", priority: "high", tags: ["release"] };
  expect(await memory.task.add(again)).toMatchObject({ id, priority: "high", tags: ["release"] });
  expect(await memory.task.add(again)).toMatchObject({ id, changed: false });
});

test("a retired record cannot be edited, unless the edit brings it back", async () => {
  const { memory } = await imported({});
  const old = await memory.rule({ text: "Use tabs" });
  const { id } = await memory.rule({ text: "Use spaces", supersedes: [old.id] });
  await expect(memory.edit(old.id, { text: "Use two spaces" })).rejects.toMatchObject({
    code: "retired",
    hint: expect.stringContaining(id),
  });
  const fact = await memory.remember({ text: "Staging is down", expires: "2020-01-01" });
  await expect(memory.edit(fact.id, { text: "Staging is slow" })).rejects.toMatchObject({ code: "retired" });
  expect(await memory.edit(fact.id, { clear: ["expires"] })).toMatchObject({ status: "active" });
});

test("a list's headings give no record, and a dry run counts as a real one does", async () => {
  const project = tempProject();
  project.write("TASKS.md", "# Tasks\n\n## High Priority\n\n- [ ] Ship\n");
  project.write("lessons.md", "# Lessons\n\n- Never mock the clock\n");
  project.write("docs/adr/0001-a.md", "# Use FTP\n\nStatus: Rejected\n");
  project.write("docs/adr/0002-b.md", "# Use SFTP\n\nStatus: Accepted\n");
  for (const dryRun of [true, false]) {
    const { sources } = await project.memory.import({ dryRun });
    expect(sources.map(({ counts }) => Object.keys(counts))).toEqual([["task"], ["decision", "knowledge"], ["fact"]]);
  }
});
