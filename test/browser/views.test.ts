import { expect, test } from "vitest";
import { claudeSession } from "../support/claude-session.ts";
import { tempProject, titles } from "../support/project.ts";
import { soon, textOf, visit } from "./browser.ts";
import { shop } from "./shop.ts";

const titlesOf = async (project, kind) => titles(await project.memory.list({ kind }));

test("Now shows the brief, and each thing that needs attention can be dealt with", async () => {
  const { project } = await shop();
  const { page, region, button, link } = await visit(project);
  const [brief, attention] = [page.locator(".brief"), region(/Needs attention/)];
  await soon(() => brief.textContent()).toBe((await project.memory.brief()).text);
  await region("What did not fit").getByText("Path rules").click();
  await textOf(region("What did not fit")).toMatch(/held back\s+Never edit a merged migration/);
  await textOf(attention).toMatch(/codex\s+Its hooks have never fired/);

  await button("Accept: Never use default exports").click();
  await textOf(brief).toMatch(/## Rules[^#]*Never use default exports/);
  await button(/^Reject: The payment sandbox/).click();
  await button(/^Still holds/).click();
  await textOf(attention).not.toMatch(/sandbox|pool/);
  expect(await project.memory.drafts()).toEqual([]);

  await link("Say which holds").click();
  await page.getByRole("radio", { name: "Start from this: Queue mail in an outbox table" }).check();
  await page.getByLabel("Why").fill("No new service");
  await button("Save").click();
  await textOf(brief).toContain("Queue mail in an outbox table");
  await textOf(brief).not.toContain("SQS");
  await textOf(attention).toMatch(/^Needs attention 1/);
});

test("a draft can be reworded and kept private, or take the place of what it contradicts", async () => {
  const project = tempProject();
  await project.memory.decide({ text: "Use PostgreSQL, not MongoDB", why: "Transactions" });
  const session = claudeSession(project);
  await session.start();
  await session.turn("Remember that the sandbox is reset every Monday. From now on, use MongoDB, not PostgreSQL.");
  await project.memory.synthesize();
  const { page, button, link } = await visit(project);
  await button(/^Share with the team: Use MongoDB/).click();
  await textOf(page.locator(".toast")).toContain('It resembles the decision "Use PostgreSQL, not MongoDB".');
  await button("Supersede that").click();
  await soon(() => titlesOf(project, "decision")).toEqual([]);
  expect(await titlesOf(project, "rule")).toEqual(["Use MongoDB, not PostgreSQL"]);

  await link(/^Edit: The sandbox/).click();
  await page.getByLabel(/^Text/).fill("Test payments vanish weekly");
  expect(await page.getByRole("radio", { name: "Private" }).isChecked()).toBe(true);
  await button("Save").click();
  await textOf(page.locator(".toast")).toContain("Saved the private fact: Test payments vanish weekly");
  expect(await project.memory.drafts()).toEqual([]);
});

test("an unsaved instruction in the brief says what it is, and can be saved", async () => {
  const project = tempProject();
  await project.hook("UserPromptSubmit", { prompt: "From now on, never use default exports." });
  const { page, button, link } = await visit(project);
  await page.locator(".brief a").click();
  await textOf(page.getByRole("article")).toMatch(/^Unsaved instruction/);
  await link("Save as a rule").click();
  await button("Save").click();
  await soon(() => titlesOf(project, "rule")).toEqual(["From now on, never use default exports."]);
});

test.each(["empty", "missing"])("a project context that is %s is started from Now", async (state) => {
  const project = tempProject();
  if (state === "missing") project.remove(".memory/PROJECT_CONTEXT.md");
  const { page, button, link, region } = await visit(project);
  await link("Write the project context").click();
  const source = page.getByRole("textbox", { name: /^Markdown/ });
  const text = (await source.inputValue()).replace("## Stack\n", "## Stack\n\nElixir and Phoenix.\n");
  await source.fill(text);
  await button("Save").click();
  await textOf(page.locator(".brief")).toContain("Elixir");
  expect(project.read(".memory/PROJECT_CONTEXT.md")).toBe(text);
  await textOf(region(/Needs attention/)).not.toContain("context");
});

test("a hand-written task is followed through a rewording, and said to be gone when it is", async () => {
  const project = tempProject();
  project.write(".memory/tasks/launch.md", "- [ ] Book a room\n- [ ] Write `docs`\n");
  const { page, button } = await visit(project, `memory/${(await project.memory.task.list())[1].id}?edit=1`);
  await page.getByRole("textbox", { name: /^Markdown/ }).fill("- [ ] Book a room\n- [ ] Draft `docs`\n");
  await button("Save").click();
  await textOf(page.locator("#record")).toBe("Draft docs");
  project.remove(".memory/tasks/launch.md");
  await textOf(page.locator(".detail")).toContain("This record is not here");
});

test("Sessions opens a mark's receipt and a compaction's discards, and why offers its fix", async () => {
  const { project } = await shop();
  const { page, region, link, button } = await visit(project, "sessions");
  await link(/^Look-back at message/).click();
  await textOf(region("The chosen mark")).toMatch(/arrived whole.*Never edit a merged migration/s);
  await link("Compaction after message 14").press("Enter");
  await page.reload();
  await textOf(region("The chosen mark")).toMatch(/discarded 7 of your messages.*marmot bucket/s);

  await page.getByRole("textbox", { name: "Why did it forget…?" }).fill("marmot bucket");
  await button("Ask").click();
  await textOf(region("Why did it forget…?")).toMatch(/buried.*you said this in message 5/s);
  await link("Save as a private rule").click();
  await button("Save").click();
  await soon(() => titlesOf(project, "rule")).toContain("The fixtures for the load test are in the marmot bucket");
});

test("Memory searches as you type, filters, and shows a decision's chain, log and history", async () => {
  const { project } = await shop();
  const { page, link } = await visit(project, "memory");
  const rows = page.locator(".rows .name");
  await textOf(rows).toContain("Money is whole cents");
  await page.getByLabel("Kind").selectOption("decision");
  await page.getByLabel("Tag").selectOption("database");
  await page.getByLabel("Status").selectOption("retired");
  await textOf(rows).toBe("Keep orders in MongoDB");
  await page.getByLabel("Status").selectOption("");
  await page.getByLabel("Tag").selectOption("");
  await page.getByRole("heading", { name: "Memory" }).click();
  await page.keyboard.type("/pos");
  await textOf(rows).toBe("Use PostgreSQL, not MongoDB");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await textOf(page.locator(".prose strong")).toBe("one transaction");
  await textOf(page.getByRole("article")).toMatch(
    /Chain\s+Keep orders in MongoDB.*replica.*Its log\s+Move the cart.*Git history\s+Move the cart.*Dev/s,
  );
  await link("Keep orders in MongoDB").click();
  await textOf(page.getByRole("article")).toMatch(/Git history.*Start the order service/s);
});

test("a record is created, edited, changed by hand, superseded and forgotten", async () => {
  const project = tempProject();
  const { page, link, button } = await visit(project, "memory");
  const title = page.getByRole("article").getByRole("heading", { level: 2 });
  await link("New record").click();
  await page.getByLabel(/^Text/).fill("Indent with tabs");
  await page.getByLabel(/^Paths/).fill("src/*.{ts,js}, Makefile");
  await page.keyboard.press("Control+Enter");
  await textOf(title).toBe("Indent with tabs");
  const [{ path, ...rule }] = await project.memory.list();
  expect(rule).toMatchObject({ by: "person", paths: ["src/*.{ts,js}", "Makefile"] });

  const old = project.read(path);
  await link("Edit").click();
  await page.getByLabel(/^Text/).fill("Indent with spaces");
  await button("Save").click();
  await soon(() => project.read(path)).toBe(old.replace("tabs", "spaces"));
  project.write(path, old.replace("tabs", "care"));
  await textOf(title).toBe("Indent with care");
  await textOf(page.locator(".rows .name")).toBe("Indent with care");

  await link("Supersede").click();
  await page.getByLabel(/^Text/).fill("Let the formatter indent");
  await button("Save").click();
  await textOf(title).toBe("Let the formatter indent");
  expect(await titlesOf(project, "rule")).toEqual(["Let the formatter indent"]);
  await button("Forget").click();
  await button("Forget it").click();
  await soon(() => titlesOf(project, "rule")).toEqual([]);
});

test("an edit to the summary is in the brief", async () => {
  const project = tempProject();
  const { page, link, button } = await visit(project, "memory/summary");
  await link("Edit").click();
  await page.getByRole("textbox", { name: /^Markdown/ }).fill("- The beta opens in April\n");
  await button("Save").click();
  await textOf(page.getByRole("article")).toMatch(/opens in April\s+yours/);
  expect((await project.memory.brief()).text).toContain("The beta opens in April");
});

test("Tasks shows the lanes and who holds a claim, and a tick lands in the file", async () => {
  const { project } = await shop();
  const { page, region, button } = await visit(project, "tasks");
  await textOf(region(/^In progress/)).toMatch(/Move orders.*Backfill.*Held by claude session 66844efa on main/s);
  await textOf(region(/^Blocked/)).toMatch(/Shut down.*After Move orders.*waiting for the licence/s);
  await textOf(region(/^Backlog/)).toContain("Translate the receipts");
  const { path } = (await project.memory.task.list()).find(({ title }) => title === "Compare the totals");
  await page.getByRole("checkbox", { name: "Compare the totals" }).check();
  await soon(() => project.read(path)).toContain("    - [x] Compare the totals ✅");
  await page.getByRole("checkbox", { name: "Rate-limit the login form" }).click();
  await textOf(region(/^Next/)).toContain("Rate-limit the login form");
  await page.getByLabel("New task").fill("Archive old carts");
  await page.keyboard.press("Enter");
  await button("Start: Archive old carts").click();
  await textOf(region(/^In progress/)).toMatch(/Archive old carts\s+Held by Dev/);
  await button("Release: Archive old carts").click();
  await button("Unblock: Accept payments in Brazil").click();
  await textOf(region(/^Next/)).toMatch(/Accept payments in Brazil.*Archive old carts/s);
  await textOf(region(/^Next/)).not.toMatch(/Held by|licence/);
});

test("a record's text is never HTML or script, and loads no image", async () => {
  const project = tempProject();
  const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
  const body = `${markup}\n\n![chart](http://127.0.0.1:1/a.png) [run](javascript:window.ran=1) [up](/api/forget)`;
  const { id } = await project.memory.rule({ text: `${markup}\n${body}` });
  await project.memory.task.add({ text: markup });
  const { page, open } = await visit(project);
  for (const view of ["now", "tasks", `memory/${id}`]) {
    await open(view);
    await textOf(page.locator("main")).toContain(markup);
    expect(await page.locator("main :is(img, script, a:not([href^='#/']))").count()).toBe(0);
  }
  await textOf(page.locator(".prose")).toContain("[image: chart]");
  expect(await page.evaluate("window.ran")).toBeUndefined();
});

test("the page says when its server has stopped", async () => {
  const { page, child, region } = await visit(tempProject());
  await region("The brief").waitFor();
  child.kill("SIGINT");
  await textOf(page.getByRole("alert")).toContain("memslip ui has stopped");
});
