// The record form, the file editor and a record's own page.
import { expect, test } from "vitest";
import { claudeSession } from "../support/claude-session.ts";
import { tempProject, titles } from "../support/project.ts";
import { startUi } from "../support/ui.ts";
import { accessibilityFaults, soon, textOf, visit } from "./browser.ts";

const field = (page, name) => page.getByRole("textbox", { name });
const toast = (page) => textOf(page.locator(".toast"));

test("a new record keeps its scope through a change of kind, and Save returns to where the person was", async () => {
  const project = tempProject();
  const { page, button, open } = await visit(project, "tasks");
  await open("memory/new?as=fact");
  await field(page, /^Text/).fill("Answer me in German");
  await page.getByRole("radio", { name: "Private" }).check();
  await page.getByRole("radio", { name: "Rule" }).check();
  expect(await page.getByRole("radio", { name: "Log" }).isDisabled()).toBe(true);
  await field(page, /^Paths/).fill('src/db/** src/*.{ts,js}, "my docs/**"');
  await page.reload();
  await button("Save").click();
  await toast(page).toContain("Saved the private rule: Answer me in German");
  expect(await project.memory.list()).toMatchObject([
    { kind: "rule", scope: "private", paths: ["src/db/**", "src/*.{ts,js}", "my docs/**"] },
  ]);
  await soon(() => page.url()).toMatch(/#\/tasks$/);
});

test("a successor carries over every key, and none that was emptied", async () => {
  const project = tempProject();
  project.write("pool.ts", "const SIZE = 10;\n");
  const keys = { expires: "2099-03-31", tags: ["db"], when: ["pool size"] };
  const old = await project.memory.remember({ text: "Ten\nIn all.", cites: "pool.ts:1", type: "status", ...keys });
  const { page, button, link } = await visit(project, `memory/${old.id}`);
  await link("Supersede").click();
  await field(page, /^Text/).fill("The pool has ten");
  await page.getByLabel("Type").selectOption("");
  await button("Save").click();
  await textOf(page.locator("#record")).toBe("The pool has ten");
  const [fact] = await project.memory.list();
  expect(fact).toMatchObject({ ...keys, cites: old.cites, supersedes: [old.id] });
  expect(fact.type).toBeUndefined();
});

test("a fork is settled with all of the side that was chosen, and nothing of the other", async () => {
  const project = tempProject();
  const { id } = await project.memory.decide({ text: "Write docs", why: "Users" });
  const side = (name, keys, body) =>
    project.write(`.memory/decisions/x--${name}.md`, `---\nsupersedes: [${id}]\n${keys}---\n${body}`);
  side("aaaaaaaaaa", "paths: [docs/**]\ntags: [docs]\npin: true\n", "# Short docs\n\nWhy: Speed\n");
  side("bbbbbbbbbb", "forbid: [TBD]\n", "# Full docs\n\nWith examples.\n\nWhy: Depth\n");
  const { page, button } = await visit(project, "memory/new?supersedes=aaaaaaaaaa,bbbbbbbbbb");
  await page.getByRole("radio", { name: "Start from this: Full docs" }).check();
  await button("Save").click();
  await toast(page).toContain("Saved the shared decision");
  const [held, ...others] = await project.memory.list({ kind: "decision" });
  const { pin, ...record } = await project.memory.show(held.id);
  expect(record).toMatchObject({ body: "With examples.\n\nWhy: Depth", paths: [], tags: [], forbid: ["TBD"] });
  expect([pin, others]).toEqual([undefined, []]);
});

test("a reworded draft keeps its guard, and counts as accepted", async () => {
  const project = tempProject();
  const session = claudeSession(project, "66844efa");
  await session.start();
  await session.turn("Stop force pushing to main, it broke the build.");
  const { id } = await project.memory.drafts.add({
    kind: "rule",
    text: "Never force push",
    source: "66844efa",
    quote: "Stop force pushing to main",
    forbidCommand: "git push --force",
  });
  const { page, button, link } = await visit(project, "memory/learn");
  await link("Edit: Never force push").click();
  await field(page, /^Text/).fill("History is not rewritten");
  await button("Save").click();
  await soon(() => project.memory.list({ kind: "rule" })).toMatchObject([
    { title: "History is not rewritten", scope: "private", forbidCommand: ["git push --force"] },
  ]);
  await toast(page).toContain("Saved");
  await soon(() => page.url()).toMatch(/#\/memory\/learn$/);
  expect(await project.memory.drafts()).toEqual([]);
  await expect(project.memory.drafts.reject(id)).rejects.toMatchObject({ code: "already-accepted" });
});

test("a guard is tried as it is typed, and can be added to a decision, whose words stay", async () => {
  const project = tempProject();
  project.write("src/a.ts", "export default 1;\n");
  const { id } = await project.memory.decide({ text: "Named exports only", why: "They rename well" });
  const { page, button, link, region } = await visit(project, `memory/${id}`);
  const trial = region("What it would match");
  await link("Edit").click();
  expect(await field(page, /^Text/).isEditable()).toBe(false);
  await page.locator("summary", { hasText: "Guard" }).press("Enter");
  await field(page, "Forbidden text in edits").fill("/(/");
  await textOf(trial).toContain("is not a regular expression");
  await field(page, "Forbidden text in edits").fill("export default");
  await field(page, "Forbidden commands").fill("git push --force");
  await textOf(trial).toMatch(/matches 1 line today.*src\/a.ts:1/);
  await field(page, /^Try an example/).fill("git push origin --force");
  await textOf(trial).toContain("Refused as a command");
  await field(page, /^Try an example/).fill("git push");
  await textOf(trial).toContain("This example is allowed.");
  await button("Save").click();
  await toast(page).toContain("Saved");
  expect(await project.memory.show(id)).toMatchObject({ body: "Why: They rename well", forbid: ["export default"] });
});

test("a log is written and edited by its sections", async () => {
  const project = tempProject();
  const { page, button, link } = await visit(project, "memory/new?as=log");
  await field(page, /^Text/).fill("Move carts");
  await field(page, "What changed").fill("Tables");
  await page.getByText("More sections").click();
  await field(page, "Pitfalls").fill("Floats");
  await button("Save").click();
  await link("Edit").click();
  await field(page, "Pitfalls").fill("Old floats");
  await button("Save").click();
  await textOf(page.locator(".prose")).toMatch(/^What changed\s+Tables\s+Pitfalls\s+Old floats$/);
});

test("edits to separate lines merge, and a clash is saved once it is merged by hand", async () => {
  const project = tempProject();
  const { id } = await project.memory.remember({ text: "Staging\nIn Dublin\nOn Mondays" });
  const { page, button, link } = await visit(project, `memory/${id}?edit=1`);
  const text = field(page, /^Text/);
  await text.fill("Staging\n\nIn Oslo\nOn Mondays");
  await project.memory.edit(id, { text: "Staging\nIn Dublin\nOn Fridays", tags: "ops" });
  await button("Save").click();
  await soon(() => project.memory.show(id)).toMatchObject({ body: "In Oslo\nOn Fridays", tags: ["ops"] });

  await link("Edit").click();
  await text.fill("Staging\n\nIn Rome\nOn Fridays");
  await project.memory.edit(id, { text: "Test site\nIn Paris\nOn Fridays" });
  await button("Save").click();
  await textOf(page.getByRole("alert")).toMatch(/same lines.*In Paris/s);
  expect(await accessibilityFaults(page)).toEqual([]);
  await text.fill((await text.inputValue()).replace("Rome", "Rome and Paris"));
  await button("Save").click();
  await soon(() => project.memory.show(id)).toMatchObject({
    title: "Test site",
    body: "In Rome and Paris\nOn Fridays",
  });
});

test("the file editor merges too, and says that an untouched template is empty", async () => {
  const project = tempProject();
  const { page, button, open } = await visit(project, "memory/context");
  await button("Save").click();
  await textOf(page.getByRole("alert")).toContain("Write something in it");
  const path = ".memory/knowledge/guide.md";
  project.write(path, "# Guide\n\nOne\n\nTwo\n");
  await open(`memory/${(await project.memory.show(path)).id}?edit=1`);
  await field(page, /guide.md$/).fill("# Guide\n\nFirst\n\nTwo\n");
  project.write(path, "# Guide\n\nOne\n\nSecond\n");
  await button("Save").click();
  await soon(() => project.read(path)).toBe("# Guide\n\nFirst\n\nSecond\n");
});

test("typed text outlives Cancel, the server, and the forgetting of its record", async () => {
  const project = tempProject();
  const { id } = await project.memory.remember({ text: "Staging is in Dublin", private: true });
  const { page, button, link, child, ended, url } = await visit(project, `memory/${id}`);
  const text = field(page, /^Text/);
  await link("Edit").click();
  await text.fill("Staging is in Oslo");
  await link("Cancel").click();
  await link("Edit").click();
  await button("Discard it").click();
  await soon(() => text.inputValue()).toBe("Staging is in Dublin");
  await button("Undo").click();
  await soon(() => text.inputValue()).toBe("Staging is in Oslo");

  await project.memory.forget(id);
  await textOf(page.locator("form")).toContain("no longer here");
  await Promise.all([child.kill("SIGINT"), ended]);
  const again = await startUi(project, ["--port", url.port]);
  await page.goto(`${again.url}#/memory/${id}?edit=1`);
  await textOf(page.locator("form")).toContain("no longer here");
  await button("Save").click();
  await soon(() => project.memory.list()).toMatchObject([{ title: "Staging is in Oslo", scope: "private" }]);
});

test("forgetting is undone whole, and a purge says that it cannot be", async () => {
  const project = tempProject();
  const old = await project.memory.rule({ text: "Indent with tabs", private: true });
  const { id } = await project.memory.rule({ text: "Indent with spaces", private: true, supersedes: old.id });
  const before = await project.memory.list({ all: true });
  const { page, button, open } = await visit(project, `memory/${id}`);
  await button("Forget").click();
  await button("Forget it").click();
  await toast(page).toContain("Forgot: Indent with spaces");
  expect(await project.memory.list()).toEqual([]);
  await button("Undo").click();
  await toast(page).toContain("Brought back: Indent with spaces");
  expect(await project.memory.list({ all: true })).toEqual(before);
  await textOf(page.locator(".rows")).toContain("Indent with spaces");

  await open(`memory/${id}`);
  await button("Purge").click();
  await textOf(page.getByRole("article")).toContain("A purge cannot be undone");
  await button("Purge it for good").click();
  await toast(page).toContain("Purged: Indent with spaces");
  expect(await button("Undo").count()).toBe(0);
  await project.memory.rule({ text: "Still served" });
  await textOf(page.locator(".rows .name")).toBe("Still served");
});

test("Still holds leads to the citation when its code is gone", async () => {
  const project = tempProject();
  project.write("pool.ts", "const SIZE = 10;\n");
  const { id } = await project.memory.remember({ text: "The pool holds ten", cites: "pool.ts:1" });
  project.remove("pool.ts");
  project.write("db.ts", "const POOL = 5 + 5;\n");
  const { page, button } = await visit(project, `memory/${id}`);
  await button(/^Still holds/).click();
  await toast(page).toMatch(/is gone.*Cite its new place/s);
  await field(page, /^Cites/).fill("db.ts:1");
  await button("Save").click();
  await soon(() => project.memory.list()).toMatchObject([{ status: "active" }]);
  expect(titles(await project.memory.list())).toEqual(["The pool holds ten"]);
});

test("globs keep their marks, titles show no raw Markdown, and ADRs link to each other", async () => {
  const project = tempProject();
  const literal = "Skip src/**/*.ts and lib/**, *_test.go and a/*/b*, __init__.py and 2*3*4";
  project.write("docs/adr/0001-queue.md", "# 1. Use a **durable** [queue](q.md)\n\n## Status\n\nAccepted\n");
  const body = `## Status\n\nAccepted\n\n## Context\n\n${literal}. See [the queue](./0001-queue.md#status).\n`;
  project.write("docs/adr/0002-retry.md", `# 2. Retry\n\n${body}`);
  project.run(["import", "docs/adr"]);
  const retry = (await project.memory.list({ kind: "decision" })).find(({ title }) => title.includes("Retry"));
  const { page, link } = await visit(project, `memory/${retry.id}?q=skip`);
  await textOf(page.locator(".snippet")).toContain(literal);
  await textOf(page.locator(".prose")).toContain(literal);
  await textOf(page.locator("dl")).toContain("docs/adr/0002-retry.md");
  await link("the queue").click();
  await textOf(page.locator("#record")).toMatch(/Use a durable queue$/);
});

test("a record's page leads to all its commits, also once it is superseded", async () => {
  const project = tempProject();
  const { id, path } = await project.memory.decide({ text: "Use Go", why: "Fast" });
  project.commit("First of all");
  for (let count = 0; count < 20; count++) {
    project.write(path, `${project.read(path)}Note ${count}\n`);
    project.commit("Add a note");
  }
  await project.memory.decide({ text: "Use Rust", why: "Faster", supersedes: id });
  const { page, button } = await visit(project, `memory/${id}`);
  await button("Show earlier commits").click();
  await textOf(page.getByRole("article")).toContain("First of all");
});

test("what was typed in one project is not offered in another of the same name at the same port", async () => {
  const first = await visit(tempProject(), "memory/new");
  const text = first.page.getByRole("textbox").first();
  await text.fill("Only for the first");
  first.child.kill();
  await first.ended;
  const { url } = await startUi(tempProject(), ["--port", first.url.port]);
  await first.page.goto(`${url}#/memory/new`);
  expect(await text.inputValue()).toBe("");
});

test("kept text: a successor's untouched fields follow the record, closed or open", async () => {
  const project = tempProject();
  const { id } = await project.memory.rule({ text: "No console calls" });
  const { page, button, link } = await visit(project, `memory/${id}`);
  await link("Supersede").click();
  await field(page, /^Text/).fill("Use the logger");
  await link("Cancel").click();
  await project.memory.edit(id, { forbid: "console.log", paths: "src/**" });
  await link("Supersede").click();
  await soon(() => field(page, /^Paths/).inputValue()).toBe("src/**");
  await project.memory.edit(id, { tags: "logging" });
  await button("Save").click();
  await soon(() => project.memory.list()).toMatchObject([
    { title: "Use the logger", forbid: ["console.log"], paths: ["src/**"], tags: ["logging"] },
  ]);
});

test("kept text: each tab has its own, and Undo reaches a form that was opened again", async () => {
  const { page, button, open } = await visit(tempProject(), "memory/new");
  const text = field(page, /^Text/);
  await text.fill("From the first tab");
  const [second] = await Promise.all([
    page.context().waitForEvent("page"),
    page.evaluate("window.open(location.href, '_blank', 'noopener')"),
  ]);
  await field(second, /^Text/).fill("From the second tab");
  await second.getByRole("button", { name: "Save", exact: true }).click();
  await toast(second).toContain("Saved");
  await soon(() => second.evaluate("Object.values(localStorage).join()")).toContain("From the first tab");
  await second.close();
  await page.reload();
  await soon(() => text.inputValue()).toBe("From the first tab");

  await button("Discard it").click();
  await open("tasks");
  await text.waitFor({ state: "detached" });
  await open("memory/new");
  await soon(() => text.inputValue()).toBe("");
  await button("Undo").click();
  await soon(() => text.inputValue()).toBe("From the first tab");
});

test.each(["Edit", "Supersede"])("kept text: %s offers to supersede what replaced its record", async (action) => {
  const project = tempProject();
  const { id } = await project.memory.rule({ text: "Indent with tabs" });
  const { page, button, link } = await visit(project, `memory/${id}`);
  await link(action).click();
  await field(page, /^Text/).fill("Indent with two spaces");
  const other = await project.memory.rule({ text: "Indent with four spaces", supersedes: id, tags: "style" });
  await button("Save").click();
  await textOf(page.locator("form")).toMatch(/Nothing was saved.*Indent with four spaces/);
  await button("Supersede that with what you typed").click();
  await button("Save").click();
  await soon(() => project.memory.list()).toMatchObject([
    { title: "Indent with two spaces", supersedes: [other.id], tags: ["style"] },
  ]);
  expect(await project.memory.show(id)).toMatchObject({ title: "Indent with tabs" });
});

test.each(["Edit", "Supersede"])("kept text: %s of a forgotten record is found again and saved", async (action) => {
  const project = tempProject();
  const old = await project.memory.rule({ text: "Indent at will" });
  const { id } = await project.memory.rule({ text: "Indent with tabs", supersedes: old.id });
  const { page, button, link } = await visit(project, `memory/${id}`);
  await link(action).click();
  await field(page, /^Text/).fill("Indent with spaces");
  await project.memory.forget(id);
  await link("Cancel").click();
  await link("Open what you typed").click();
  await textOf(page.locator("form")).toContain("Saving makes a new record");
  await button("Save").click();
  await soon(() => project.memory.list()).toMatchObject([{ title: "Indent with spaces", supersedes: [] }]);
});

test("kept text: a purge from the command line reaches it, and spares other forms", async () => {
  const project = tempProject();
  const secret = "The night shift is on the layoff list";
  const { id } = await project.memory.remember({ text: secret, private: true });
  const { page, link, open } = await visit(project, `memory/${id}`);
  const stored = () => page.evaluate("JSON.stringify([localStorage, sessionStorage])");
  await link("Edit").click();
  await field(page, /^Text/).fill("Something else");
  for (const [kind, text] of [
    ["rule", `${secret}. Tell nobody.`],
    ["decision", "Indent with tabs"],
  ]) {
    await open("tasks");
    await field(page, /^Text/).waitFor({ state: "detached" });
    await open(`memory/new?as=${kind}`);
    await field(page, /^Text/).fill(text);
  }
  expect(await stored()).toContain("layoff");
  project.run(["forget", id, "--purge"]);
  await soon(stored).not.toMatch(/layoff|Something else/);
  expect(await stored()).toContain("Indent with tabs");
});
