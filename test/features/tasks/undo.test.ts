import { expect, test } from "vitest";
import { tempProject } from "../../support/project.ts";

const CARD = "---\nid: BACK-1\ntitle: Legal review\nstatus: To Do\nblocker: waiting on counsel\n---\n";
/** Each holds the blocked task "Legal review". */
const FILES = {
  "its own list": [
    ".memory/TASKS.md",
    "## High Priority\r\n- [ ] Legal review (BLOCKER: waiting on counsel)\r\n- [ ] Ship",
  ],
  "a linked list": ["TASKS.md", "- [ ] Ship\n- [ ] Legal review (BLOCKER: waiting on counsel) (HIGH)"],
  ctx: [".context/TASKS.md", "- [ ] Legal review #blocked-by:counsel #priority:high\n"],
  headings: [
    "TASKS.md",
    "# Tasks\n\n## Task 1: Ship\n**Status:** done\n\n## Legal review\n**Status:** blocked (waiting on counsel)\n",
  ],
  "Backlog.md": ["backlog/tasks/back-1 - Legal-review.md", CARD],
};

async function holding(path, text) {
  const project = tempProject();
  project.write(path, text);
  if (path.startsWith("backlog")) project.write("backlog/config.yml", "statuses: [To Do, In Progress, Done]\n");
  await project.memory.import();
  return { project, memory: project.memory, task: project.memory.task };
}

test.each(Object.entries(FILES))("a tick that is taken back leaves the blocker, in %s", async (_, [path, text]) => {
  const { task } = await holding(path, text);
  for (const verb of ["done", "drop"]) {
    expect((await task[verb]("Legal")).blocker).toBeUndefined();
    expect(await task.reopen("Legal")).toMatchObject({
      status: "blocked",
      blocker: expect.stringContaining("counsel"),
      hints: [{ code: "still-blocked" }],
    });
  }
  expect((await task.release("Legal")).status).toBe("open");
  await task.done("Legal");
  expect((await task.reopen("Legal")).status).toBe("open");
});

test.each(Object.entries(FILES))("every change is undone to the byte, in %s", async (_, [path, text]) => {
  const { project, memory, task } = await holding(path, text);
  const before = await task.list({ all: true });
  const { id } = before.find(({ title }) => title === "Legal review");
  const changes = [
    ...["start", "done", "drop", "release"].map((verb) => () => task[verb](id)),
    () => task.block(id, "no budget"),
    () => memory.edit(id, { priority: "backlog" }),
  ];
  for (const change of changes) {
    const changed = await change();
    expect(changed.changed).toBe(true);
    expect(await task.undo(changed.id)).toMatchObject({ id, status: "blocked" });
    expect([project.read(path), await task.list({ all: true })]).toEqual([text, before]);
  }
  await expect(task.undo(id)).rejects.toMatchObject({ code: "nothing-to-undo" });
});

test.each([...Object.entries(FILES), ["bullets", ["TODO.md", "- Legal review\n- Ship\n"]]])(
  "a task takes each priority and keeps its id, in %s",
  async (_, [path, text]) => {
    const { memory, task } = await holding(path, text);
    const { id, title, status } = (await task.list()).find((each) => each.title === "Legal review");
    for (const priority of ["backlog", "normal", "high", "normal"])
      expect(await memory.edit(id, { priority })).toMatchObject({ id, title, status, priority });
  },
);

test.each([
  ["task_plan.md", "# Plan\n\n### Phase 1: Build\n- **Status:** pending\n\n### Phase 2: Ship\n- **Status:** pending\n"],
  ["task_plan.md", "# Plan\n\n### Phase 1: Build\n- [x] Design\n- **Status:** pending\n"],
  ["TODO.md", "- Build\n- Ship\n"],
])("a task that is no checkbox takes steps, in %s", async (path, text) => {
  const { project, task } = await holding(path, text);
  const before = await task.list();
  for (const title of ["Compile", "Link"])
    expect(await task.add({ text: title, under: "Build" })).toMatchObject({ title, parent: before[0].id });
  expect(await task.list()).toHaveLength(before.length + 2);
  for (const title of ["Link", "Compile"]) await task.undo(title);
  expect(project.read(path)).toBe(text);
});

test("a date that a task was put off to outlasts a tick", async () => {
  const text = "- [ ] Renew (NOT BEFORE: 2099-01-01)\n";
  const { project, task } = await holding(".memory/TASKS.md", text);
  await task.done("Renew");
  await task.reopen("Renew");
  expect(project.read(".memory/TASKS.md")).toBe(text);
});

test("undo gives an agent its claim back, and keeps what changed elsewhere in the file", async () => {
  const { project, task } = await holding("TASKS.md", "- [ ] Ship\n- [ ] Test\n");
  const { claim } = await project.open({ by: "agent", session: "claude:66844efa" }).task.start("Ship");
  await task.done("Ship");
  project.write("TASKS.md", `- [ ] Plan\n${project.read("TASKS.md").replace("[ ] Test", "[x] Test")}`);
  expect(project.run(["task", "undo", "Ship"]).stdout).toMatch(/^Undid the last change to/);
  expect(project.read("TASKS.md")).toBe("- [ ] Plan\n- [ ] Ship (IN PROGRESS)\n- [x] Test\n");
  expect((await task.list())[1].claim).toEqual(claim);
});

test("undo changes nothing once another has changed the task", async () => {
  const { project, task } = await holding("TASKS.md", "- [ ] Ship\n");
  await task.block("Ship", "no budget");
  await project.open({ by: "agent" }).task.block("Ship", "no time");
  await expect(task.undo("Ship")).rejects.toMatchObject({ code: "changed-meanwhile" });
  expect(project.read("TASKS.md")).toBe("- [ ] Ship (BLOCKER: no time)\n");
});

test("a new task is undone, unless it has gained steps", async () => {
  const { project, task } = await holding("TASKS.md", "- [ ] Ship\n");
  await task.undo((await task.add({ text: "Own", own: true })).id);
  await task.add({ text: "Test" });
  await task.add({ text: "Unit", under: "Test" });
  await expect(task.undo("Test")).rejects.toMatchObject({ code: "changed-meanwhile" });
  for (const title of ["Unit", "Test"]) await task.undo(title);
  expect([project.read("TASKS.md"), (await task.list()).length]).toEqual(["- [ ] Ship\n", 1]);
});

test.each([
  ["reopening", (task) => task.reopen("Tag")],
  ["starting", (task) => task.start("Tag")],
  ["blocking", (task) => task.block("Tag")],
  ["adding", (task) => task.add({ text: "Sign", under: "Release" })],
])("%s a step opens its finished task, and undo finishes it again", async (_, change) => {
  const text = "- [x] Release ✅ 2026-01-01\n  - [ ] Tag\n";
  const { project, memory, task } = await holding(".memory/TASKS.md", text);
  const step = await change(task);
  expect(step.hints).toMatchObject([{ code: "reopened-above" }]);
  expect((await memory.brief()).text).toContain(step.title);
  await task.undo(step.id);
  expect(project.read(".memory/TASKS.md")).toBe(text);
});

test("a new task keeps its labels above a step in its notes, and is undone with that step", async () => {
  const { project, task } = await holding("TASKS.md", "- [ ] Ship\n");
  const { id } = await task.add({ text: "Launch\na note\n- [ ] Draft", tags: "beta" });
  expect((await project.memory.show(id)).body).toContain("tags: beta");
  await task.undo(id);
  expect(project.read("TASKS.md")).toBe("- [ ] Ship\n");
});
