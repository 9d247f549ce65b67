import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { repository } from "../support/branches.ts";
import { claudeSession } from "../support/claude-session.ts";
import { NO_FORCE } from "../support/guards.ts";
import { tempProject, titles } from "../support/project.ts";
import { soon, textOf, visit } from "./browser.ts";

const SAID = ["Never deploy on Fridays.", "Always squash commits before merging.", "Never touch the legacy importer."];

/** Three private drafts from a chat, and a shared one from a commit. */
async function withDrafts() {
  const project = tempProject();
  project.commit('Revert "Cache prices in Memcached"\n\nIt served stale prices for minutes.');
  const session = claudeSession(project);
  await session.start();
  for (const text of SAID) await session.turn(text);
  await project.memory.synthesize();
  const [{ source }] = (await project.memory.learn({ peek: true })).evidence.filter(({ sort }) => sort === "revert");
  const quote = "It served stale prices for minutes.";
  await project.memory.drafts.add({ text: "Read prices from the database", kind: "rule", source, quote });
  return project;
}

const scopesOf = async ({ memory }) => (await memory.list({ kind: "rule" })).map(({ scope }) => scope).sort();
const waiting = async ({ memory }) => titles(await memory.drafts()).sort();

test("many drafts are accepted at once, each for those it names, and shared or rejected only when asked", async () => {
  const project = await withDrafts();
  const { page, link, button, region } = await visit(project);
  await link("Review all 4 drafts").click();
  const row = (hasText) => region("Drafts").getByRole("listitem").filter({ hasText });
  await textOf(row("Fridays")).toContain("only you will see it");
  await textOf(row("Read prices")).toMatch(/the team will see it.*stale prices/s);
  const selectAll = () => page.getByLabel("Select all").press("Space");
  await selectAll();
  await button("Accept 3 for you alone and 1 for the team").click();
  await textOf(region("Drafts")).toContain("No drafts wait");
  expect(await scopesOf(project)).toEqual(["private", "private", "private", "shared"]);
  await button("Undo").click();
  await soon(() => row("draft rule").count()).toBe(4);
  await soon(() => scopesOf(project)).toEqual([]);

  await page.getByLabel(/^Select: Never deploy/).press("Space");
  await button("Share 1 with the team").press("Enter");
  await soon(() => row("draft rule").count()).toBe(3);
  expect(await scopesOf(project)).toEqual(["shared"]);
  await selectAll();
  await button("Reject 3").press("Enter");
  await textOf(page.locator(".toast")).toMatch(/^Rejected .*legacy importer/);
  expect(await waiting(project)).toEqual([]);
});

test.each(["Reject", "Accept"])("a double click on %s acts on one draft, names it, and can be undone", async (verb) => {
  const project = await withDrafts();
  const before = await waiting(project);
  const { page, button } = await visit(project, "memory/learn");
  const first = button(new RegExp(`^${verb}:`)).first();
  const title = (await first.getAttribute("aria-label")).slice(verb.length + 2);
  await first.click();
  await textOf(page.locator(".toast")).toContain(title);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await soon(() => button(/^Reject:/).count()).toBe(3);
  expect(await waiting(project)).toEqual(before.filter((each) => each !== title));
  await button("Undo").click();
  await soon(() => waiting(project)).toEqual(before);
  expect(await scopesOf(project)).toEqual([]);
});

test("the focus stays among the drafts after one is rejected by keyboard", async () => {
  const { page, button } = await visit(await withDrafts(), "memory/learn");
  await button(/^Reject: Never deploy/).press("Enter");
  await soon(() => button(/^Reject:/).count()).toBe(3);
  await soon(() => page.evaluate("document.activeElement.className")).toBe("draft");
});

test("the report shows what recurs, and leaves it for the agent to read", async () => {
  const project = tempProject();
  for (const name of ["a", "b", "c"]) {
    project.clock.aheadMs += 1000;
    await claudeSession(project, name, { hooks: false }).turn("please run the <b>linter</b> first");
  }
  const before = await project.memory.learn({ peek: true });
  const { region } = await visit(project, "memory/learn");
  await textOf(region("What keeps coming up")).toMatch(/to repeat 1\s+3 sessions\s+please run the <b>linter<\/b>/);
  expect(await project.memory.learn()).toEqual(before);
});

test("Now shows this branch's changes once there are any, and marks the unreviewed", async () => {
  const { project, memory, other, branch } = repository();
  const force = await memory.rule(NO_FORCE);
  project.commit();
  const { region, call } = await visit(project);
  const card = region(/^What this branch changes/);
  expect((await call("diff", { limit: 5 })).total).toBe(0);
  await region("The brief").waitFor();
  expect(await card.count()).toBe(0);
  branch("theirs");
  await other.memory.forget(force.id);
  other.commit();
  await memory.rule({ text: "Routes are plural" });
  await textOf(card).toMatch(
    /Since main. 1 is unreviewed.*removed rule Never force.*by Mallory\s+added rule Routes are plural$/s,
  );
  await textOf(region("The brief")).toContain("Never force a push");
});

test("a source is reached only on a click, and its records can be opened", async () => {
  const [team, app] = [tempProject(), tempProject()];
  await team.memory.rule(NO_FORCE);
  team.commit();
  await app.memory.source.add(pathToFileURL(team.root).href, { name: "team" });
  await team.memory.rule({ text: "Routes are plural" });
  team.commit();
  const { page, region, button, link } = await visit(app, "memory");
  await link("Sources").click();
  await textOf(region("Sources")).toContain("not checked");
  await button("Check: team").press("Enter");
  await textOf(region("Sources")).toMatch(/behind by 1 change.*added rule Routes are plural/s);
  expect(await app.memory.list({ kind: "rule" })).toHaveLength(1);
  await app.memory.source.update({ name: "team" });
  await textOf(region("Sources")).toContain("not checked");
  await button("Update: team").press("Enter");
  await textOf(region("Sources")).toContain("up to date");
  await page.getByText("2 records").last().click();
  await region("Sources").getByRole("link", { name: "Never force a push" }).click();
  await textOf(page.locator("#record")).toBe("Never force a push");

  team.remove(".git");
  await link("Sources").click();
  await button("Update: team").press("Enter");
  await textOf(region("Sources")).toMatch(/not readable.*2 records/s);
});
