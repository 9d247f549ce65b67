// Now and Memory's list say what the core says, with nothing cut.
import { expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { soon, textOf, visit } from "./browser.ts";

const TOKEN = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}`;

function withFacts(count, textOf) {
  const project = tempProject();
  for (let index = 0; index < count; index++) project.write(`.memory/facts/${index}.md`, textOf(index));
  return project;
}

test("Needs attention has all that check finds, and makes its repairs", async () => {
  const project = tempProject();
  project.write("src/pool.ts", "export const size = 5;\n");
  await project.memory.log({ title: "Size the pool", cites: "src/pool.ts:1" });
  await project.memory.remember({ text: "My pool is small", cites: "src/pool.ts:1", private: true });
  project.write("src/pool.ts", "export const size = 50;\n");
  project.write(".memory/facts/key.md", `# The key\n\nIt is ${TOKEN}\n`);
  project.write(".memory/rules/lost.md", "---\nsupersedes: [0123456789]\n---\n# Sign tags\n");
  for (const name of ["a", "b", "c"])
    project.write(`.memory/rules/${name}.md`, `---\npaths: [gone-${name}/**]\n---\n# Keep ${name} thin\n`);
  const { problems } = await project.memory.check();
  expect(problems.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["stale-citation", "secret", "dangling-link", "dead-path"]),
  );

  const { region, button } = await visit(project);
  const attention = region(/Needs attention/);
  await attention.getByRole("button", { name: /^Show more/ }).click();
  await textOf(attention).toContain("My pool is small");
  const shown = await attention.innerText();
  for (const { code } of problems) expect(shown).toContain(code.replaceAll("-", " "));
  expect(shown).toContain(`finds ${problems.filter(({ severity }) => severity === "error").length} errors`);

  await button(/^Repair/).click();
  await textOf(attention).not.toContain("The key");
  expect(project.read(".memory/facts/key.md")).not.toContain(TOKEN);
});

test("every record that the brief leaves out can be reached, and the limit shown is the real one", async () => {
  const project = withFacts(
    400,
    (index) => `# Shelf ${index} of the north store holds the spare parts for line ${index}\n`,
  );
  project.configure({ budgets: { brief: 20_000 } });
  const { receipt } = await project.memory.brief();
  const missing = receipt.items.filter(({ cause }) => cause !== "chosen").length;
  const { page, region } = await visit(project);
  await textOf(region("The brief")).toMatch(/of 9,000 bytes/);
  const gaps = region("What did not fit");
  await gaps.getByText(`${missing} not sent`).click();
  for (let shown = 20; shown < missing; shown += 100) {
    await soon(() => gaps.getByRole("link").count()).toBe(shown);
    await gaps.getByRole("button", { name: /^Show more/ }).click();
  }
  await soon(() => gaps.getByRole("link").count()).toBe(missing);
  expect(await page.getByRole("button", { name: /^Show more/ }).count()).toBe(0);
});

test("the brief can be seen as one host gets it", async () => {
  const project = tempProject();
  project.write("CLAUDE.md", "Indent with tabs.\n");
  project.run(["init", "--yes", "--host", "claude"]);
  await project.memory.import();
  const { page, region } = await visit(project);
  await textOf(page.locator(".brief")).toContain("Indent with tabs");
  await page.getByLabel("For which host").selectOption("claude");
  await textOf(page.locator(".brief")).not.toContain("Indent with tabs");
  await region("What did not fit").getByText("1 not sent").click();
  await textOf(region("What did not fit")).toMatch(/held back\s+CLAUDE.md\s+The host loads it/);
});

test("a search's count and tags are of the whole result", async () => {
  const project = withFacts(
    300,
    (index) => `---\ntags: [tag-${index}]\n---\n# Walrus ${index}\n\nThe walrus sleeps.\n`,
  );
  project.write(
    ".memory/facts/rare.md",
    `---\ntags: [rare]\n---\n# Seals\n\n${"They swim far. ".repeat(40)}One met a walrus.\n`,
  );
  project.write(".memory/facts/other.md", "---\ntags: [other]\n---\n# Gulls\n");
  const { page, region } = await visit(project, "memory?q=walrus");
  await textOf(region("Records")).toContain("301 records");
  expect(await page.getByLabel("Tag").locator("option").count()).toBe(302);
  await page.getByLabel("Tag").selectOption("rare");
  await textOf(region("Records")).toMatch(/1 record\s+Seals/);
  await page.getByLabel("Tag").selectOption("");
  await page.getByRole("searchbox").fill('"walrus sleeps"');
  await textOf(region("Records")).toContain("300 records");
});

test("a person's summary lines reach the brief in their order, and a wrapped one as one", async () => {
  const project = tempProject();
  const { page, button } = await visit(project, "memory/summary?edit=1");
  await page.getByLabel("Markdown of").fill("- First the shop\n  and its carts\n- Then the mail\n");
  await button("Save").click();
  await textOf(page.getByRole("status")).toContain("Saved");
  expect((await project.memory.brief()).text).toMatch(/- First the shop and its carts .*\n- Then the mail/);
});

test("a list stands still while the pointer moves in it, and changes once it has left", async () => {
  const project = withFacts(3, (index) => `---\ncreated: 2026-03-0${index + 1}\n---\n# Shelf ${index}\n`);
  const { page, region } = await visit(project, "memory");
  await textOf(region("Records")).toContain("3 records");
  const row = await region("Records").getByRole("link").first().boundingBox();
  // The pointer is moved from inside the page, so that a busy machine cannot make it seem to rest.
  await page.evaluate(`{
    let x = ${row.x};
    window.moving = setInterval(() => document.querySelector(".rows a").dispatchEvent(
      new PointerEvent("pointermove", { bubbles: true, clientX: (x += 1), clientY: ${row.y} })), 20);
  }`);
  await project.memory.remember({ text: "A new shelf" });
  await page.waitForTimeout(2500);
  expect(await region("Records").innerText()).toContain("3 records");
  await page.evaluate("clearInterval(window.moving)");
  await textOf(region("Records")).toMatch(/4 records\s+A new shelf/);
});
