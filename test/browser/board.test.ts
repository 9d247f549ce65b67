import { expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { accessibilityFaults, soon, textOf, visit } from "./browser.ts";

const CARD = "---\nid: BACK-1\ntitle: Add refunds\nstatus: To Do\n---\n";

async function board(files) {
  const project = tempProject();
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  await project.memory.import();
  const visited = await visit(project, "tasks");
  const { page } = visited;
  const box = (name) => page.getByRole("checkbox", { name, exact: true });
  const field = (name) => page.getByRole("textbox", { name, exact: true });
  return { ...visited, project, box, field, notice: () => textOf(page.getByRole("status")) };
}

test("a double click acts on one task once, and names it", async () => {
  const { project, page, box, button, notice, region } = await board({ "TASKS.md": "- [ ] A\n- [ ] B\n- [ ] C\n" });
  const twice = async (control) => {
    await control.click();
    await page.waitForTimeout(250);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  await twice(box("A"));
  await notice().toContain("Done: A");
  await textOf(region("Recently done")).toMatch(/^A$/m);
  await twice(button("Start: B"));
  await textOf(region(/^In progress/)).toContain("Held by");
  expect(project.read("TASKS.md")).toMatch(/^- \[x\] A ✅ \S+\n- \[ \] B \(IN PROGRESS\)\n- \[ \] C\n$/);
});

test("a step is started, blocked, unblocked, prioritised and dropped, and each is undone", async () => {
  const text = "- [ ] Launch (IN PROGRESS)\n  - [ ] Draft\n  - [ ] Review\n";
  const { project, page, button, field, notice, region } = await board({ "TASKS.md": text });
  const undoing = async (message, line) => {
    await notice().toContain(message);
    expect(project.read("TASKS.md")).toContain(line);
    await button("Undo").click();
    await notice().toContain("Undone: Review");
    expect(project.read("TASKS.md")).toBe(text);
  };
  await textOf(region(/^In progress/)).toMatch(/Draft\s+up next/);
  await button("More: Review").click();
  await button("Start: Review").press("Enter");
  await undoing("Started: Review", "Review (IN PROGRESS)");
  await button("Drop: Review").press("Enter");
  await undoing("Dropped: Review", "[-] Review");
  await page.getByLabel("Priority").selectOption("high");
  await undoing("Priority set to high: Review", "Review (HIGH)");

  await button("Block…").press("Enter");
  await page.keyboard.type("counsel is away");
  await page.reload();
  await button("More: Review").press("Enter");
  await button("Block…").press("Enter");
  expect(await accessibilityFaults(page)).toEqual([]);
  await field("What blocks Review").press("Enter");
  await textOf(region(/^Blocked/)).toMatch(/Review\s+A step of Launch\s+Blocked: counsel is away/);
  await region(/^Blocked/)
    .getByRole("button", { name: "Unblock: Review" })
    .click();
  await textOf(region(/^Blocked/)).toContain("Nothing is held up");
  expect(project.read("TASKS.md")).toBe(text);
});

test("a tick by keyboard keeps the focus in the lane, and neither Undo nor unticking loses a blocker", async () => {
  const text = "- [ ] Legal review (BLOCKER: waiting on counsel)\n- [ ] Audit (BLOCKER)\n";
  const { project, page, box, region } = await board({ "TASKS.md": text });
  for (const takeBack of [() => page.keyboard.press("Control+z"), () => box("Legal review").click()]) {
    await box("Legal review").press("Space");
    await textOf(region("Recently done")).toContain("Legal review");
    await textOf(page.locator(":focus")).toMatch(/^Audit/);
    await takeBack();
    await textOf(region(/^Blocked/)).toContain("waiting on counsel");
    expect(project.read("TASKS.md")).toBe(text);
  }
});

test("a task is added with every option, and is in view however long its lane is", async () => {
  const many = Array.from({ length: 40 }, (_, index) => `- [ ] Chore ${index} (BACKLOG)\n`).join("");
  const files = { ".memory/TASKS.md": `- [x] Launch\n- [ ] Plan\n${many}`, "src/a.ts": "export {};\n" };
  const { project, page, button, field, notice, region } = await board(files);
  await field("New task").fill("Archive carts");
  await button("Options").click();
  await page.getByLabel("Priority").selectOption("backlog");
  await field("Tags").fill("carts, orders");
  await field("Paths").fill("src/*.{ts,js} docs/**");
  await field("Cites").fill("src/gone.ts");
  await field("Notes").fill("Older than a year.");
  await button("Add").click();
  await textOf(page.getByRole("alert")).toContain("Cannot cite");
  await page.reload();
  await field("Cites").fill("src/a.ts:1");
  expect(await accessibilityFaults(page)).toEqual([]);
  await button("Add").click();
  await textOf(region(/^Backlog/)).toMatch(/Archive carts.*Show more \(10 left\)/s);
  const added = async (title) =>
    project.memory.show((await project.memory.task.list()).find((task) => task.title === title).id);
  expect(await added("Archive carts")).toMatchObject({
    tags: ["carts", "orders"],
    paths: ["src/*.{ts,js}", "docs/**"],
    body: "Older than a year.",
  });

  await field("New task").fill("Estimate");
  await page.getByLabel("Step of").selectOption({ label: "Plan" });
  await page.getByLabel(/^After/).selectOption({ label: "Chore 1" });
  await page.getByLabel(/^And after/).selectOption({ label: "Chore 2" });
  await button("Add").click();
  await textOf(region(/^Blocked/)).toMatch(/Plan.*Estimate\s+After Chore 1\s+After Chore 2/s);

  await field("New task").fill("Plan");
  await button("Add").click();
  await notice().toMatch(/^No change: Plan/);
  expect(await button("Undo").count()).toBe(0);

  await button("More: Launch").click();
  await button("Add a step…").click();
  await field("New step of Launch").fill("Announce");
  await page.keyboard.press("Enter");
  await textOf(region(/^Next/)).toMatch(/Launch.*Announce/s);
});

test("a tracker's refusal keeps what was typed, and offers memory's own files", async () => {
  const { project, page, button, field, region } = await board({ "backlog/tasks/back-1 - Add-refunds.md": CARD });
  await field("New task").fill("Renew the domain");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("alert")).toContain("keeps its tasks in Backlog.md");
  await button("Keep it in memory instead").click();
  await textOf(region(/^Next/)).toContain("Renew the domain");
  await button("More: Add refunds").click();
  await page.getByLabel("Priority").selectOption("high");
  await soon(() => project.read("backlog/tasks/back-1 - Add-refunds.md")).toContain("priority: high");
  await button("Add a step…").click();
  await field("New step of Add refunds").fill("Ask the bank");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("alert")).toContain("backlog task create");
  expect(await button("Keep it in memory instead").count()).toBe(0);
  expect(await field("New step of Add refunds").inputValue()).toBe("Ask the bank");
});

test("a tracker's open step of a closed task is not hidden among the done", async () => {
  const { region } = await board({
    "backlog/tasks/back-1 - Add-refunds.md": CARD.replace("To Do", "Done"),
    "backlog/tasks/back-1.1 - Ask.md": CARD.replace("BACK-1", "BACK-1.1").replace("Add refunds", "Ask the bank"),
  });
  await textOf(region(/^Next/)).toMatch(/Ask the bank\s+up next\s+A step of Add refunds/);
});

test("a linked task's own page has its actions and its steps", async () => {
  const { project, page, link, box, button, notice } = await board({ "TASKS.md": "- [ ] Launch\n  - [ ] Draft\n" });
  await link("Launch").click();
  await textOf(page.locator("article")).toMatch(/Steps\s+Draft\s+up next/);
  await button("Start: Launch").press("Enter");
  await textOf(page.locator("article")).toContain("Held by");
  await box("Draft").press("Space");
  await button("Finish the whole task").click();
  await notice().toContain("Done: Launch");
  await button("Undo").click();
  await soon(() => project.read("TASKS.md")).toMatch(/^- \[ \] Launch \(IN PROGRESS\)\n {2}- \[x\] Draft/);
  await textOf(page.locator("article")).toContain("Held by");
});

test("a task's page follows it when its tracker moves its file", async () => {
  const path = "backlog/tasks/back-1 - Add-refunds.md";
  const { project, page, link, button } = await board({
    [path]: CARD,
    "backlog/config.yml": "statuses: [To Do, Done]\n",
  });
  await link("Add refunds").click();
  await button("Drop: Add refunds").click();
  await textOf(page.locator("article")).toMatch(/Reopen.*archive\/tasks/s);
  await button("Undo").click();
  await textOf(page.locator("article")).toMatch(/Start.*backlog\/tasks/s);
  expect(project.read(path)).toBe(CARD);
});

test("the keyboard keeps its place when a new priority moves the row", async () => {
  const { page, button, region } = await board({ "TASKS.md": "- [ ] A\n- [ ] B\n- [ ] C (HIGH)\n" });
  await button("More: A").press("Enter");
  await page.getByLabel("Priority").press("ArrowUp");
  await textOf(region(/^Next/)).toMatch(/^A .*^C .*^B/ms);
  await page.keyboard.press("ArrowDown");
  await textOf(region(/^Next/)).toMatch(/^C .*^A.*^B/ms);
  await page.keyboard.press("Escape");
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("More: A");
});

test("Undo refuses once the task has been changed from elsewhere", async () => {
  const { project, button, notice } = await board({ "TASKS.md": "- [ ] Beta\n" });
  await button("Start: Beta").click();
  await notice().toContain("Started: Beta");
  await project.memory.task.block("Beta", "API down");
  await button("Undo").click();
  await notice().toContain("has changed since");
  expect(project.read("TASKS.md")).toContain("API down");
});
