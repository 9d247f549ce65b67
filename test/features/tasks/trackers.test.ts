import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { codes, filesUnder, tempProject, titles } from "../../support/project.ts";

const BEADS = ".beads/issues.jsonl";
const TASK_MASTER = ".taskmaster/tasks/tasks.json";

async function importing(files) {
  const project = tempProject();
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  const { problems } = await project.memory.import();
  expect(problems).toEqual([]);
  return project;
}

const card = (id, title, status = "To Do", more = "") =>
  `---\nid: ${id}\ntitle: ${title}\nstatus: ${status}\n${more}---\n`;
const lines = (...values) => `${values.map((value) => JSON.stringify(value)).join("\n")}\n`;
const bead = (id, title, fields = {}) => ({ id, title, status: "open", priority: 2, issue_type: "task", ...fields });
const needs = (type, id, fields = {}) => ({ dependencies: [{ depends_on_id: id, type, ...fields }] });
const ownFiles = (project) => Object.keys(filesUnder(project.root)).filter((path) => path.startsWith(".memory/tasks/"));
const statuses = async ({ memory }) =>
  Object.fromEntries((await memory.task.list({ all: true })).map(({ title, status }) => [title, status]));

/** Claims tasks until none is ready. */
async function allReady({ memory }) {
  const taken = [];
  for (let task = await memory.task.next({ claim: true }); task; task = await memory.task.next({ claim: true }))
    taken.push(task.title);
  return taken;
}

describe("a tracker's ids", () => {
  const board = () =>
    importing({
      "backlog/tasks/back-222 - Refunds.md": card("BACK-222", "Add refunds"),
      "backlog/tasks/back-22 - Ledger.md": card("BACK-22", "Keep a ledger"),
      "backlog/tasks/back-1000 - Mail.md": card("BACK-1000", "Mail receipts", "To Do", "dependencies: [BACK-222]\n"),
      "backlog/archive/tasks/back-222 - Old.md": card("BACK-222", "An older idea"),
      "backlog/completed/back-7 - Login.md": card("BACK-7", "Add a login", "Done"),
    });

  test("name a task in any spelling, and are what is shown", async () => {
    const project = await board();
    expect(project.run(["task", "start", "BACK-222"]).stdout).toContain("Started task BACK-222: Add refunds");
    for (const ref of ["back-222", "[BACK-222]", "222", "BACK-0222"])
      expect((await project.memory.show(ref)).title).toBe("Add refunds");
    await expect(project.memory.task.start("2")).rejects.toMatchObject({ code: "not-found" });
    expect(titles(await project.memory.search("BACK-222"))[0]).toBe("Add refunds");
    expect(project.run(["task", "list"]).stdout).toMatch(/^BACK-22 .*\nBACK-222 .*\nBACK-1000 .*\(after BACK-222\)\n$/);
    expect((await project.memory.brief()).text).toContain("- [BACK-1000] Mail receipts (after BACK-222; title only)");
  });

  test.each([
    ["fix BACK-222", "[BACK-222] Add refunds"],
    ["go on with task 22.", "[BACK-22] Keep a ledger"],
    ["what about back-7?", "[BACK-7] Add a login (task; done"],
  ])("bring a task back when a prompt says %j", async (prompt, entry) => {
    const { context } = await (await board()).hook("UserPromptSubmit", { prompt });
    expect(context).toContain(entry);
    expect(context).not.toContain("older idea");
  });

  test("are kept in a copy", async () => {
    const project = await importing({ [BEADS]: lines(bead("shop-a1b2", "Fix totals")) });
    expect(await project.memory.task.done("shop-a1b2")).toMatchObject({
      title: "Fix totals",
      trackerId: "shop-a1b2",
      hints: [{ message: expect.stringContaining("Change shop-a1b2 in Beads too") }],
    });
  });
});

describe("Backlog.md", () => {
  test("steps are listed under their task, whenever they were made", async () => {
    const project = await importing({
      "backlog/tasks/task-1.md": card("task-1", "Cart"),
      "backlog/tasks/task-2.md": card("task-2", "Mail"),
      "backlog/tasks/task-3.md": card("task-3", "Cart model", "To Do", "parent_task_id: task-1\n"),
    });
    expect(titles(await project.memory.task.list())).toEqual(["Cart", "Cart model", "Mail"]);
  });

  test("a board's own columns are read and written, and a change to them shows at once", async () => {
    const project = await importing({
      "backlog/config.yml": 'project_name: shop\nstatuses: ["Idea", "Building", "Live"]\n',
      "backlog/tasks/task-1.md": card("task-1", "Print labels", "Live"),
      "backlog/tasks/task-2.md": card("task-2", "Ask buyers", "Idea"),
    });
    expect(await statuses(project)).toEqual({ "Print labels": "done", "Ask buyers": "open" });
    for (const [verb, column] of [
      ["start", "Building"],
      ["block", "Building"],
      ["release", "Idea"],
      ["done", "Live"],
    ]) {
      expect((await project.memory.task[verb]("task-2")).changed).toBe(true);
      expect(project.read("backlog/tasks/task-2.md")).toContain(`status: ${column}\n`);
    }
    project.write("backlog/config.yml", "statuses:\n  - Idea\n  - Building\n  - Live\n  - Paid for\n");
    expect((await statuses(project))["Print labels"]).toBe("in-progress");
  });

  test("a moved folder is found, and dropping archives a task where no column is for that", async () => {
    const project = await importing({
      "backlog.config.yml":
        'project_name: "shop"\nstatuses: ["Todo", "Doing", "Shipped"]\nbacklog_directory: "docs/pm"\n',
      "docs/pm/tasks/task-1 - A.md": card("TASK-1", "Print labels", "Todo"),
    });
    expect(await project.memory.task.drop("TASK-1")).toMatchObject({
      status: "dropped",
      path: "docs/pm/archive/tasks/task-1 - A.md",
    });
    expect(await project.memory.task.reopen("TASK-1")).toMatchObject({
      status: "open",
      path: "docs/pm/tasks/task-1 - A.md",
    });
  });

  test("drafts, filed tasks and tasks that wait are not offered", async () => {
    const project = await importing({
      "backlog/drafts/draft-1 - A.md": card("DRAFT-1", "A draft", "Draft"),
      "backlog/completed/task-1 - B.md": card("TASK-1", "Filed as completed"),
      "backlog/archive/tasks/task-2 - C.md": card("TASK-2", "Archived"),
      "backlog/milestones/m-1 - D.md": card("m-1", "A milestone"),
      "backlog/tasks/task-3 - E.md": card("TASK-3", "Needs a missing one", "To Do", "dependencies: [TASK-9]\n"),
      "backlog/tasks/task-4 - F.md": card("TASK-4", "Under way", "In Progress"),
      "backlog/tasks/task-5 - G.md": card("TASK-5", "Waits", "To Do", "dependencies: [TASK-4]\n"),
      "backlog/tasks/task-1.1 - H.md": card("TASK-1.1", "Left of a finished one"),
    });
    renameSync(project.path("backlog/tasks/task-4 - F.md"), project.path("backlog/tasks/task-4 - Renamed.md"));
    expect(await allReady(project)).toEqual(["Left of a finished one"]);
    await expect(project.memory.task.start("DRAFT-1")).rejects.toMatchObject({
      hint: expect.stringContaining("backlog draft promote"),
    });
  });
});

describe("Beads", () => {
  test("memory lines are facts, and what is no work is no task", async () => {
    const { memory } = await importing({
      [BEADS]: lines(
        { _type: "issue", ...bead("s-1", "Round the totals") },
        { _type: "memory", key: "staging", value: "Staging is reset on Mondays" },
        bead("s-2", "Use queues", { issue_type: "decision" }),
        bead("s-3", "Use cron", { issue_type: "decision", status: "closed", ...needs("supersedes", "s-2") }),
        bead("s-4", "Prices are in cents", { status: "pinned" }),
        bead("s-5", "Release steps", { issue_type: "epic", is_template: true }),
        bead("s-6", "Tag the release", needs("parent-child", "s-5")),
        bead("s-7", "Hello", { issue_type: "message" }),
        bead("s-8", "Heartbeat", { ephemeral: true }),
      ),
    });
    const listed = async (kind) => titles(await memory.list({ kind })).sort();
    expect(await listed("task")).toEqual(["Round the totals"]);
    expect(await listed("decision")).toEqual(["Use queues"]);
    expect(await listed("fact")).toEqual(["Prices are in cents", "Staging is reset on Mondays"]);
  });

  test("only what is ready there is offered", async () => {
    const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
    const project = await importing({
      ".beads/config.yaml": 'status.custom: "triaged:active,verified:done"\n',
      [BEADS]: lines(
        bead("s-1", "Under way", { status: "hooked" }),
        bead("s-2", "Blocked", needs("blocks", "s-1")),
        bead("s-3", "If it fails", needs("conditional-blocks", "s-1")),
        bead("s-4", "Gathers", needs("waits-for", "s-1")),
        bead("s-5", "Related", needs("related", "s-1")),
        bead("s-6", "Deferred", { status: "deferred" }),
        bead("s-7", "Under a deferred one", needs("parent-child", "s-6")),
        bead("s-8", "Snoozed", { status: "deferred", defer_until: tomorrow }),
        bead("s-9", "A gate", { issue_type: "gate" }),
        bead("s-10", "Behind the gate", needs("blocks", "s-9")),
        bead("s-11", "Triaged", { status: "triaged" }),
        bead("s-12", "Unknown status", { status: "needs_info" }),
        bead("s-13", "Spawner", { status: "closed" }),
        bead("s-14", "Spawned", { status: "in_progress", ...needs("parent-child", "s-13") }),
        bead("s-15", "Spawned too", { status: "verified", ...needs("parent-child", "s-13") }),
        bead("s-16", "After all", needs("waits-for", "s-13")),
        bead("s-17", "After any", needs("waits-for", "s-13", { metadata: '{"gate":"any-children"}' })),
      ),
    });
    expect(await allReady(project)).toEqual(["Related", "Triaged", "After any"]);
    project.clock.aheadMs = 2 * 86_400_000;
    for (const id of ["s-5", "s-11", "s-17"]) await project.memory.task.done(id);
    expect(await allReady(project)).toEqual(["Snoozed"]);
  });
});

describe("a copy whose original has changed", () => {
  const first = [
    bead("s-1", "Fix totals"),
    bead("s-2", "Mail totals", needs("blocks", "s-1")),
    bead("s-3", "Add search"),
  ];

  test("is reported, and does not mislead meanwhile", async () => {
    const project = await importing({ [BEADS]: lines(...first) });
    const copies = filesUnder(project.path(".memory/tasks"));
    project.write(BEADS, lines({ ...first[0], status: "closed" }, { ...first[1], title: "Mail the sums" }));
    const { context } = await project.hook("SessionStart.startup");
    expect(context).not.toMatch(/Fix totals|Add search/);
    expect(context).toContain("[s-2] Mail totals (OUTDATED copy: changed in .beads/issues.jsonl");
    expect((await project.memory.task.next()).trackerId).toBe("s-2");
    const report = {
      code: "task-changed",
      message: expect.stringMatching(/s-1 "Fix totals" \(now done\).*s-3.*removed/),
    };
    expect((await project.memory.import()).problems).toMatchObject([report]);
    expect((await project.memory.check()).problems).toMatchObject([{ ...report, severity: "advice" }]);
    expect(filesUnder(project.path(".memory/tasks"))).toEqual(copies);
  });

  test("is brought in line on request, and keeps what was changed only here", async () => {
    const project = await importing({ [BEADS]: lines(...first) });
    await project.memory.task.start("s-2");
    expect(codes((await project.memory.check()).problems)).toEqual([]);
    const step = bead("s-2.1", "Pick a font", needs("parent-child", "s-2"));
    project.write(BEADS, lines({ ...first[0], status: "closed" }, { ...first[1], title: "Mail the sums" }, step));
    expect(await project.memory.import({ update: true })).toMatchObject({ updated: 3, problems: [] });
    expect(await statuses(project)).toEqual({
      "Fix totals": "done",
      "Mail the sums": "in-progress",
      "Pick a font": "open",
      "Add search": "dropped",
    });
    expect((await project.memory.show("s-2.1")).parent).toBe((await project.memory.show("s-2")).id);
    expect(codes((await project.memory.check()).problems)).toEqual([]);
  });
});

test("Task Master's tasks keep their numbers, subtasks, dependencies and tags", async () => {
  const task = (id, title, fields = {}) => ({ id, title, status: "pending", ...fields });
  const subtasks = [
    task(1, "Model", { status: "done" }),
    task(2, "View", { dependencies: [1] }),
    task(3, "Docs", { dependencies: [2] }),
  ];
  const tasks = [
    task(1, "Cart", { status: "in-progress", subtasks }),
    task(2, "Checkout", { dependencies: [1] }),
    task(3, "Later", { status: "deferred" }),
    task(4, "Looked over", { status: "review" }),
    task(10, "Auth", { details: "Use passkeys" }),
    task(9, "Search"),
  ];
  const project = await importing({
    [TASK_MASTER]: JSON.stringify({ master: { tasks }, spike: { tasks: [task(1, "Try it")] } }),
  });
  expect((await project.memory.show("1.2")).title).toBe("View");
  expect((await project.memory.show("spike:1")).title).toBe("Try it");
  expect((await project.memory.show("10")).body).toContain("Use passkeys");
  expect(await allReady(project)).toEqual(["View", "Search", "Auth"]);
});

describe("checklists", () => {
  test("Kiro's optional, started and numbered tasks", async () => {
    const path = ".kiro/specs/cart/tasks.md";
    const text = "# Plan\n\n- [ ] 1. Cart\n- [-] 1.1 Model\n- [ ]* 1.2 Browser tests\n- [ ] 2. Checkout\n";
    const project = await importing({ [path]: text });
    const [cart, ...others] = await project.memory.task.list();
    expect(others).toMatchObject([
      { status: "in-progress", parent: cart.id },
      { title: "1.2 Browser tests", priority: "backlog", parent: cart.id },
      { parent: null },
    ]);
    await project.memory.task.start("1.2");
    await project.memory.task.done("1.1");
    expect(project.read(path)).toBe(text.replace("[-]", "[x]").replace("[ ]*", "[-]*"));
  });

  test("Kiro's waves and spec-kit's dependencies hold tasks back", async () => {
    const waves = JSON.stringify({ waves: [{ tasks: ["2"] }, { tasks: ["1"] }] });
    const project = await importing({
      ".kiro/specs/cart/tasks.md": `- [ ] 1. View\n- [ ] 2. Model\n\n\`\`\`json\n${waves}\n\`\`\`\n`,
      "specs/001-mail/tasks.md": "- [ ] T001 [US1] Send (depends on T002)\n- [ ] T002 [P] Queue\n",
    });
    expect((await project.hook("UserPromptSubmit", { prompt: "do T002" })).context).toContain("T002 [P] Queue");
    expect(await allReady(project)).toEqual(["2. Model", "T002 [P] Queue"]);
  });

  test("ctx's labels give priority and status, and are written back", async () => {
    const path = ".context/TASKS.md";
    const project = await importing({
      [path]: [
        "### Phase 1 `#priority:high`",
        "- [ ] Rename it #priority:medium #added:2031-01-02-101500",
        "- [ ] Close issue #12",
        "- [ ] Move the images and",
        "      their thumbnails #in-progress",
        "- [ ] Ask legal #blocked",
      ].join("\n"),
    });
    const tasks = (await project.memory.task.list()).sort((a, b) => a.line - b.line);
    expect(tasks).toMatchObject([
      { title: "Rename it", status: "open", priority: "normal", created: "2031-01-02" },
      { title: "Close issue #12", priority: "high" },
      { status: "in-progress" },
      { title: "Ask legal", status: "blocked" },
    ]);
    expect((await project.memory.task.release("images")).status).toBe("open");
    expect((await project.memory.task.start("legal")).id).toBe(tasks[3].id);
    expect(project.read(path)).toContain("thumbnails\n- [ ] Ask legal #in-progress");
  });

  // The ids are those that version 0.1.0 gave to each list's last line.
  test.each([
    ["a label", "- [ ] Write the refund page #priority:high\n", "6p5j3cwtax"],
    ["a twin", "# Web\n\n- [x] Test it\n\n# App\n\n- [ ] Test it\n", "m7e3q65g0i"],
  ])("a task still waits for a line with %s, by its earlier id", async (_, list, id) => {
    const project = await importing({ "TODO.md": list });
    const { memory } = project;
    const [awaited] = await memory.task.list();
    project.write(".memory/tasks/pay.md", `- [ ] Pay (AFTER: ${id})\n`);
    await memory.task.start(awaited.id);
    expect(await memory.task.next()).toBeNull();
    await memory.task.done(awaited.id);
    expect((await memory.task.next()).title).toBe("Pay");
    expect((await memory.check()).problems).toEqual([]);
  });

  test("a task still waits for a line that was in progress under 0.1.0, by the id that it had then", async () => {
    const project = await importing({ "TODO.md": "- [ ] Write the refund page #in-progress\n" });
    const { memory } = project;
    const [awaited] = await memory.task.list();
    project.write(".memory/tasks/pay.md", "- [ ] Pay (AFTER: fc41txdz72)\n");
    expect((await memory.task.next())?.title).not.toBe("Pay");
    expect((await memory.check()).problems).toEqual([]);
    await memory.task.done(awaited.id);
    expect((await memory.task.next()).title).toBe("Pay");
  });

  test("an unfilled template supplies no task", async () => {
    const project = await importing({
      "TASKS.md": "# Tasks\n\n- [ ] Keep the orders\n- [ ] [WIP] Task 2 of the audit\n- [ ] [Describe the task]\n",
      "internal/assets/context/TASKS.md":
        "# Tasks\n\n### Stage 1: [Title] `#priority:high`\n- [ ] Item 1\n- [ ] Item 2\n",
      "kit/tasks.md": "# Tasks: [FEATURE NAME]\n\n- [ ] T001 Set up\n- [ ] T002 Add the [entity name] model\n",
      "zh/task_plan.md": "# 计划：[简述]\n\n[一句话]\n\n- [ ] 了解需求\n",
      "starters/web/TODO.md": "- [ ] Choose a licence\n",
      "task_plan.md":
        "# Task Plan: [Brief Description]\n\n## Goal\n[One sentence]\n\n### Phase 1\n- [ ] Ask\n- **Status:** pending\n",
    });
    expect(titles(await project.memory.task.list())).toEqual(["Keep the orders", "[WIP] Task 2 of the audit"]);
  });

  test("a plan's phases are tasks, and its findings and progress come with it, even if git ignores them", async () => {
    const project = await importing({
      ".gitignore": "task_plan.md\nfindings.md\n/progress.md\n",
      "task_plan.md": "# Task Plan: Cart\n\n### Phase 1: Model\n- [ ] Add the table\n- **Status:** in_progress\n",
      "findings.md": "# Findings\n\nThe walrus API pages by cursor.\n",
      "progress.md": "# Progress Log\n\n## Session: 2031-01-02\n\n- Drew the schema\n",
      "docs/progress.md": "# Progress\n\nNot of a plan.\n",
    });
    expect((await project.memory.task.next()).title).toBe("Add the table");
    expect(await project.memory.search("walrus")).toMatchObject([{ kind: "knowledge", scope: "private" }]);
    expect(await project.memory.list({ kind: "log" })).toMatchObject([{ created: "2031-01-02" }]);
    await project.memory.task.done("Phase 1");
    expect(project.read("task_plan.md")).toContain("**Status:** complete\n");
  });
});

describe("task add", () => {
  test.each([
    ["backlog/config.yml", "backlog task create"],
    [BEADS, "bd create"],
    [TASK_MASTER, "task-master add-task"],
  ])("starts no second tracker beside %s unless asked", async (path, command) => {
    const project = tempProject();
    project.write(path, "");
    const { status, stderr } = project.run(["task", "add", "Mail receipts"]);
    expect([status, stderr]).toEqual([1, expect.stringContaining(command)]);
    expect(ownFiles(project)).toEqual([]);
    const { text } = await project.memory.brief();
    expect(text).toContain(command);
    expect(text).not.toContain("task add TEXT");

    await project.memory.task.add({ text: "Mail receipts", own: true });
    project.configure({ ownTasks: true });
    await project.memory.task.add({ text: "Print labels" });
    expect(ownFiles(project)).toHaveLength(2);
  });

  test.each([
    ["## Now\n\n* [ ] Ship\n\n## Backlog\n\n- [ ] Dark mode\n", /Ship\n\* \[ \] Mail/],
    ["## Done\n\n- [x] Ship\n\n## Blocked\n", /Blocked\n\n## Tasks\n\n- \[ \] Mail/],
    ["# Tasks\n\n- Ship\n", /Ship\n\n## Tasks\n\n- \[ \] Mail/],
  ])("writes to the project's linked list: %j", async (text, written) => {
    const project = await importing({ "TASKS.md": text, "specs/cart/tasks.md": "- [ ] Cart\n" });
    const { id } = await project.memory.show("specs/cart/tasks.md");
    const added = await project.memory.task.add({ text: "Mail receipts", after: id });
    expect(added).toMatchObject({ path: "TASKS.md", status: "open", priority: "normal", after: [id] });
    expect(project.read("TASKS.md")).toMatch(written);
    expect(await statuses(project)).toHaveProperty("Ship");
    expect(ownFiles(project)).toEqual([]);
  });
});

test("a task that is added to an unfilled list is its only one", async () => {
  const project = await importing({
    "TASKS.md": "# Tasks: [Project name]\n\n- [ ] Add the [feature name]\n- [ ] Review\n",
  });
  await project.memory.task.add({ text: "Mail receipts" });
  expect(await statuses(project)).toEqual({ "Mail receipts": "open" });
});

test("a setting leaves tasks out of the brief", async () => {
  const project = tempProject();
  const { id } = await project.memory.task.add({ text: "Mail receipts" });
  await project.memory.task.start(id);
  project.configure({ tasksInBrief: false });
  const { text, receipt } = await project.memory.brief();
  expect(text).not.toMatch(/Mail receipts|1 task/);
  expect(receipt.items).toMatchObject([{ id, cause: "switched-off" }]);
});

describe("headings that set tasks aside", () => {
  test("drop them or hold them back, with their steps, unless the heading names a feature", async () => {
    const dropped = ["Won't do", "❌ Won’t Fix", "Cancelled", "Rejected ideas", "Not planned", "Out of scope (v1)"];
    const held = ["Deferred", "On Hold", "Postponed / Later"];
    const features = ["Cancelled orders", "Deferred loading"];
    const section = (name, at) => `## ${name}\n\n- [ ] Task ${at}\n  - [ ] Step ${at}\n`;
    const project = await importing({ "TODO.md": [...dropped, ...held, ...features].map(section).join("\n") });
    expect(Object.values(await statuses(project))).toEqual([...Array(12).fill("dropped"), ...Array(10).fill("open")]);
    expect(project.run(["task", "list"]).stdout).toMatch(/Step 7.*not ready: on hold/);
    expect(await allReady(project)).toEqual(["Step 9", "Step 10"]);
    await project.memory.task.reopen("Step 0");
    expect(await allReady(project)).toEqual(["Step 0"]);
  });

  test.each(["## Won't do", "## On hold", "# Deferred", "# Cancelled"])(
    "a new task does not go under %s",
    async (heading) => {
      const project = await importing({ "TODO.md": `# TODO\n\n${heading}\n\n- [ ] Port to Rust\n` });
      await project.memory.task.add({ text: "Ship invoices" });
      expect(project.read("TODO.md")).toContain("Ship invoices");
      expect(await allReady(project)).toEqual(["Ship invoices"]);
    },
  );
});

test("a plain number is the task of Task Master's current tag, which is followed when it is switched", async () => {
  const task = (id, title, fields = {}) => ({ id, title, status: "pending", ...fields });
  const master = [
    task(1, "Setup", { status: "done" }),
    task(2, "Auth", { subtasks: [task(1, "Hash")] }),
    task(3, "Mail"),
  ];
  const project = await importing({
    [TASK_MASTER]: JSON.stringify({
      master: { tasks: master },
      "feat-x": { tasks: [task(1, "Sketch"), task(2, "Paint")] },
    }),
  });
  const { memory } = project;
  // Only a file that has not changed for a while is taken from the cache.
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect((await memory.task.next()).title).toBe("Hash");
  expect((await memory.show("master:1")).title).toBe("Setup");
  project.write(".taskmaster/state.json", '{"currentTag":"feat-x"}');
  expect((await memory.task.next()).title).toBe("Sketch");
  expect(project.run(["task", "list"]).stdout).toMatch(/master:2\.1 .*Hash.*not ready: the current tag is feat-x/);
  const { context } = await project.hook("UserPromptSubmit", { prompt: "work on task 2" });
  expect([context.includes("Paint"), context.includes("Auth")]).toEqual([true, false]);
  await memory.import({ update: true });
  expect((await memory.task.start("1")).title).toBe("Sketch");
  expect((await memory.show("master:1")).status).toBe("done");
  await expect(memory.task.start("3")).rejects.toMatchObject({ code: "not-found" });
});

test.each(["**T004** Config", "`T004` Config", "**T004: Config**", "[T004] Config"])(
  "%s has a plan's number",
  async (title) => {
    const project = await importing({
      "specs/001-pay/tasks.md": `- [x] T002 Model\n- [ ] T003 Service (depends on T002, T004)\n- [ ] ${title}\n`,
      ".kiro/specs/cart/tasks.md": "- [x] **1.** Cart\n- [x] `1.1` View\n",
    });
    expect((await project.memory.show("1.1")).parent).toBe((await project.memory.show("1")).id);
    expect(await allReady(project)).toEqual([title]);
  },
);
