// Set SCREENSHOTS to a folder to keep a picture of each view.
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { accessibilityFaults, textOf, visit } from "./browser.ts";
import { guardedSession } from "./guarded-session.ts";
import { shop } from "./shop.ts";

const LOOKS = { light: ["light", 1280], dark: ["dark", 1280], narrow: ["light", 360] };

async function inspect(project, views) {
  const { page, open } = await visit(project);
  for (const [name, [hash, awaited]] of Object.entries(views)) {
    await page.setViewportSize({ width: 1280, height: 860 });
    await open(hash);
    await textOf(page.locator("main")).toContain(awaited);
    await textOf(page.locator("main")).not.toContain("Loading…");
    for (const [look, [colorScheme, width]] of Object.entries(LOOKS)) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 860 });
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${look}.png`), fullPage: true });
      expect.soft(await accessibilityFaults(page), `${name}, ${look}`).toEqual([]);
      expect
        .soft(await page.evaluate("document.documentElement.scrollWidth"), `${name}, ${look}`)
        .toBeLessThanOrEqual(width);
    }
  }
  return page;
}

test("every view is accessible in both themes, and fits a narrow window", async () => {
  const { project, postgres } = await shop();
  const [rule] = await project.memory.list({ kind: "rule" });
  await project.memory.edit(rule.id, { forbid: "export const", when: "export" });
  const row = "| internationalization | configuration | authentication | observability |";
  project.write(".memory/knowledge/guide.md", `# Guide\n\n- [x] Ticked\n\n${row}\n|-|-|-|-|\n${row}\n`);
  const [guide] = await project.memory.list({ kind: "knowledge" });
  const page = await inspect(project, {
    document: [`memory/${guide.id}`, "☑ Ticked"],
    now: ["now", "Needs attention"],
    sessions: ["sessions/66844efa?mark=compaction-1&why=marmot+bucket", "buried"],
    receipt: ["sessions/66844efa?mark=sent-1", "arrived whole"],
    memory: [`memory/${postgres.id}`, "Git history"],
    search: ["memory?q=carts", "hold prices"],
    edit: [`memory/${rule.id}?edit=1`, "Try an example"],
    file: [`memory/${guide.id}?edit=1`, "Markdown of"],
    supersede: [`memory/new?as=decision&supersedes=${postgres.id}`, "This will retire"],
    summary: ["memory/summary", "guest carts should expire"],
    learn: ["memory/learn", "What keeps coming up"],
    tasks: ["tasks", "Recently done"],
    task: [`memory/${(await project.memory.task.list())[0].id}`, "Add a step"],
  });
  await page.evaluate(`document.querySelector("main").append(document.createElement("input"))`);
  expect(await accessibilityFaults(page)).toEqual(["label: <input>"]);
}, 300_000);

test("so are refusals, failures and a record's use", async () => {
  const project = tempProject();
  const { guard } = await guardedSession(project);
  await project.memory.waive(guard.id);
  await inspect(project, {
    refusal: ["sessions/guarded?mark=breach-1", "Guard:"],
    failure: ["sessions/guarded?mark=failure-1", "Exit code 1"],
    guard: [`memory/${guard.id}?kind=guard&status=costly`, "End the waiver"],
  });
}, 120_000);

test("an empty project says what to do next", () =>
  inspect(tempProject(), {
    "empty-now": ["now", "memslip init"],
    "empty-context": ["memory/context", "Markdown of"],
    "empty-sessions": ["sessions", "Start your agent"],
    "empty-memory": ["memory", "memslip import"],
    "empty-learn": ["memory/learn", "Nothing recurs"],
    "empty-sources": ["memory/sources", "has none"],
    "empty-tasks": ["tasks", "No tasks yet"],
  }));
