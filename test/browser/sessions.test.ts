import { expect, test } from "vitest";
import { claudeSession } from "../support/claude-session.ts";
import { tempProject, titles } from "../support/project.ts";
import { startUi } from "../support/ui.ts";
import { soon, textOf, visit } from "./browser.ts";
import { guardedSession } from "./guarded-session.ts";

const WHY = "Why did it forget…?";

test("a mark opens what a guard refused, or a failed command and what it recalled", async () => {
  const project = tempProject();
  const { guard } = await guardedSession(project);
  const { page, region, link } = await visit(project, "sessions/guarded");
  const chosen = region("The chosen mark");
  await textOf(page.locator(".lane > span")).toMatch(/Refusal 1\nFailure 2\nBrief 1/);
  await link(/^Failed command at message 2, with a recall/).click();
  await textOf(chosen).toMatch(/npm run migrate.*ECONNREFUSED.*What it recalled.*start the marmot container/s);
  await link("Failed command at message 2").click();
  await textOf(chosen).toMatch(/ls nowhere.*No such file.*No recall/s);
  await link(/^Refused by a guard/).click();
  await textOf(chosen).toMatch(/git push --force.*Guard: Never force-push/s);
  await link("Never force-push").click();
  expect(page.url()).toContain(guard.id);
});

test("a guard's page shows what it stopped, and waives it", async () => {
  const project = tempProject();
  const { guard, run } = await guardedSession(project);
  await project.memory.rule({ text: "Money is whole cents" });
  const { page, region, button, link } = await visit(project, "memory");
  await page.getByLabel("Kind").selectOption("Guard");
  await textOf(region("Records").locator(".rows")).toMatch(/^Never force-push\s+rule.*1 stopped\s*$/);
  await link(/^Never force-push/).click();
  await page.getByLabel("For how long").selectOption("for 15 minutes");
  await button("Waive it").press("Enter");
  await textOf(region("What it stopped")).toContain("Waived in this clone until");
  const [{ waivedUntil }] = (await project.memory.status()).guards;
  expect((Date.parse(waivedUntil) - Date.now()) / 60_000).toBeCloseTo(14, -1);
  expect(await run("git push --force")).toBe("ran");
  await textOf(region("What it stopped")).toContain("1 stopped, 1 waived");
  await button("End the waiver").press("Enter");
  await textOf(page.locator(".toast")).toContain("“Never force-push” holds again.");
  expect(await run("git push --force origin")).toBe("refused");
  await textOf(region("What it stopped")).toContain("2 stopped");
  await region("What it stopped").getByRole("link").first().click();
  await textOf(region("The chosen mark")).toContain("git push --force origin");

  const agents = await startUi({ ...project, env: { ...project.env, AI_AGENT: "1" } });
  expect(await agents.call("waive", { id: guard.id })).toMatchObject({ error: { code: "person-only" } });
});

test("Memory lists what costs most and what was never sent, and a record links to where it was sent", async () => {
  const project = tempProject();
  await project.memory.rule({
    text: "Round each invoice line to whole cents before the lines are added up, never after",
  });
  await project.memory.rule({ text: "Keep migrations small", paths: "db/**" });
  await guardedSession(project);
  await claudeSession(project, "later").start();
  await project.memory.rule({ text: "Indent with tabs" });
  const { page, region, link } = await visit(project, "memory");
  const rows = region("Records").locator(".rows");
  await page.getByLabel("Status").selectOption("Never sent");
  await textOf(rows).toMatch(
    /^Indent with tabs.*newer than the latest session.*Keep migrations small.*under its paths\s*$/s,
  );
  await page.getByLabel("Status").selectOption("Costs most");
  await textOf(region("Records")).toMatch(/Counted over 2 sessions.*in 2 of 2 sessions/s);
  const costs = [...(await rows.innerText()).matchAll(/(\d+) tokens/g)].map(([, tokens]) => Number(tokens));
  expect(costs.length).toBeGreaterThan(2);
  expect(costs).toEqual(costs.toSorted((a, b) => b - a));
  await link(/^Run the migrations/).click();
  await textOf(region("When it was sent")).toMatch(/in [12] of 2 sessions.*Recall for a failed command: 1/s);
  await region("When it was sent").getByRole("link", { name: "Ship the release" }).click();
  await textOf(region("The chosen mark")).toContain("npm run migrate");
});

test("hundreds of marks share dots, take one Tab stop, and can each be reached", async () => {
  const project = tempProject();
  const session = claudeSession(project);
  await session.start();
  await session.prompt("Get the build green");
  for (let count = 1; count <= 400; count++)
    await session.tool("Bash", { command: `make part-${count}.` }, { output: "Exit code 2", failed: true });
  const { page, region } = await visit(project, "sessions/s1");
  const chosen = region("The chosen mark");
  await page.locator(".mark[tabindex='0']").focus();
  expect(await page.locator(".mark").count()).toBeLessThan(45);
  for (const key of ["ArrowUp", "End", ...Array(15).fill("ArrowLeft")]) await page.keyboard.press(key);
  await textOf(chosen).toContain("make part-385.");
  await page.keyboard.press("Tab");
  expect(await page.evaluate("document.activeElement.ariaLabel")).toBe("Every mark");
  await page.getByLabel("Every mark").selectOption("failure-207");
  await textOf(chosen).toContain("make part-207.");
});

test("a discarded message is read whole, and saving it as a rule keeps it private", async () => {
  const project = tempProject();
  const session = claudeSession(project);
  await session.start();
  await session.turn(`Look at the log. ${"It goes on. ".repeat(150)}The last word is marmot.`);
  await session.turn("From now on, never use default exports.");
  await session.compact();
  const { region, link, button } = await visit(project, "sessions/s1?mark=compaction-1");
  await button("Read it whole").click();
  await textOf(region("Message 1")).toContain("The last word is marmot.");
  await link(/as a rule$/).click();
  await button("Save").click();
  await soon(() => project.memory.list({ kind: "rule" })).toMatchObject([{ scope: "private" }]);
});

test("the window drops at its compaction, even within one message or before the first", async () => {
  const project = tempProject();
  const session = claudeSession(project);
  await session.compact();
  await session.prompt("Read everything");
  for (const tokens of [30_000, 30_000, 100]) await session.fill(tokens);
  await session.compact();
  for (const tokens of [100, 100, 100]) await session.fill(tokens);
  const { page, link } = await visit(project, "sessions/s1");
  await link("Compaction at the start").waitFor();
  const cutX = Number(/M([\d.]+)/.exec(await page.locator("path.cut").last().getAttribute("d"))[1]);
  const points = (await page.locator("polyline").getAttribute("points"))
    .split(" ")
    .map((point) => point.split(",").map(Number));
  const drops = points.flatMap(([x, y], index) => (y > points[index - 1]?.[1] ? [[points[index - 1][0], x]] : []));
  expect(drops).toEqual([[cutX, cutX]]);
});

test("a receipt keeps the words that were sent, and Back brings a question with its answer", async () => {
  const project = tempProject();
  const path = ".memory/rules/indent--rule000001.md";
  project.write(path, "Indent with tabs");
  await project.memory.rule({ text: "Run the frontend unit tests before every commit" });
  await project.memory.rule({ text: "Run the backend unit tests before every commit", paths: "backend/**" });
  const session = claudeSession(project);
  await session.start();
  project.write(path, "Indent with two spaces");
  const { page, region, button } = await visit(project, "sessions/s1?mark=sent-1");
  await textOf(region("The chosen mark")).toContain("Indent with tabs");

  const box = page.getByRole("textbox", { name: WHY });
  await box.fill("Run the backend unit tests before every commit");
  await box.press("Enter");
  await textOf(region(WHY)).toContain("not-matched");
  await box.fill("default exports");
  await box.press("Enter");
  await textOf(region(WHY)).toContain("never-stored");
  expect(await region(WHY).getByRole("link").getAttribute("href")).not.toContain("text=");
  await page.goBack();
  await textOf(region(WHY)).toContain("not-matched");
  await soon(() => box.inputValue()).toBe("Run the backend unit tests before every commit");

  const paths = async () => (await project.memory.list({ kind: "rule" })).flatMap((rule) => rule.paths);
  await button("Remove its paths").press("Enter");
  await soon(paths).toEqual([]);
  await button("Undo").press("Enter");
  await soon(paths).toEqual(["backend/**"]);
});

test("each of why's other fixes does what it says", async () => {
  const project = tempProject();
  const { memory } = project;
  const task = await memory.task.add({ text: "Translate the receipts" });
  await memory.task.done(task.id);
  const wrong = await memory.log({ title: "Blame the cache for slow carts", changed: "Nothing." });
  await memory.log({ title: "The index was missing", changed: "Added it.", supersedes: wrong.id });
  const old = await memory.decide({ text: "Keep orders in MongoDB", why: "The schema moves." });
  await memory.decide({ text: "Use PostgreSQL", why: "Transactions.", supersedes: old.id });
  project.write("CLAUDE.md", "# Rules\n\n- Always indent with tabs\n");
  project.write("GEMINI.md", "# Rules\n\n- Never rename a marmot column\n");
  await memory.import({ paths: ["CLAUDE.md", "GEMINI.md"] });
  await claudeSession(project).start();
  const { page, open, region, button, link } = await visit(project);
  const ask = (text) => open(`sessions/s1?why=${encodeURIComponent(text)}`);

  await ask(task.id);
  await button("Reopen it").press("Enter");
  await soon(async () => (await memory.show(task.id)).status).toBe("open");
  await ask(wrong.id);
  await link("Open the correction").click();
  await textOf(page.locator("#record")).toBe("The index was missing");
  await ask("Never rename a marmot column");
  await button("Send to every host").press("Enter");
  await soon(() => JSON.parse(project.read(".memory/config.json")).allHosts).toEqual(["GEMINI.md"]);
  await ask(old.id);
  await link("Save as a decision").click();
  await button("Save").click();
  await textOf(page.locator(".toast")).toContain("Saved the shared decision");
  await textOf(region(WHY)).toContain("Keep orders in MongoDB");
  await soon(async () => titles(await memory.list({ kind: "decision" }))).toEqual(["Keep orders in MongoDB"]);
  const [restored] = await memory.list({ kind: "decision" });
  expect(project.read(restored.path)).toContain("The schema moves.");

  await claudeSession(project, "unhooked", { hooks: false }).turn("Hello");
  await open("sessions/unhooked?why=Keep+orders+in+MongoDB");
  await textOf(region(WHY)).toContain("In a terminal: memslip init");
});
