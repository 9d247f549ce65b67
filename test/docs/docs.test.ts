// Follows each page of the manual from top to bottom in a project of its own, as a reader would.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, isPosix, tempProject } from "../support/project.ts";
import { pageIds } from "./shown-output.ts";

const pages = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(CHECKOUT, "docs")).map((name) => `docs/${name}`),
].filter((page) => page.endsWith(".md"));
const read = (page) => readFileSync(join(CHECKOUT, page), "utf8");

const STEP = /^<!-- scene: (\w+) -->\n(?:\n?```text\n([\s\S]*?)^```)?|^```(sh|js|console)\n([\s\S]*?)^```/gm;
/** A command, which may go on after a backslash, and the output under it. */
const PROMPTED = /^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm;

const stepsOf = (page) =>
  [...read(page).matchAll(STEP)]
    .map(([, scene, shown, language, code]) => ({ scene, shown, language, code }))
    .filter(({ code }) => !code?.startsWith("npm "));

test.runIf(isPosix).each(pages.filter((page) => stepsOf(page).length > 0))("the examples in %s hold", async (page) => {
  const project = tempProject({ memory: !/^\$? ?memslip init/m.test(read(page)) });
  mkdirSync(project.path("node_modules"));
  symlinkSync(CHECKOUT, project.path("node_modules/memslip"));
  project.write(".git/info/exclude", "node_modules\n");
  const { withRealIds, isShownAs } = pageIds();
  const run = (program, ...args) => spawnSync(program, args, { cwd: project.root, env: project.env, encoding: "utf8" });
  const expectShown = (output, shown, step) => {
    if (!isShownAs(output, shown)) expect.soft(output, step).toBe(withRealIds(shown));
  };
  const kept = {};

  for (const { scene, shown, language, code } of stepsOf(page)) {
    if (scene) {
      const { default: scenes } = await import(`./scenes/${basename(page, ".md").toLowerCase()}.ts`);
      const output = await scenes[scene](project, kept);
      if (shown) expectShown(output ?? "", shown, scene);
    } else if (language === "console") {
      for (const [, command, output] of code.matchAll(PROMPTED))
        expectShown(run("sh", "-c", `exec 2>&1\n${withRealIds(command)}`).stdout, output, command);
    } else {
      const result =
        language === "sh"
          ? run("sh", "-ec", withRealIds(code))
          : run(process.execPath, "--input-type=module", "-e", code);
      expect(result, code).toMatchObject({ status: 0, stderr: "" });
      // A scene can return this, so that the page shows what the block printed.
      kept.printed = result.stdout;
    }
  }
});

test("output that differs from the page's is noticed, and an id keeps its meaning", () => {
  const { isShownAs, withRealIds } = pageIds();
  expect(isShownAs("Saved abcdefghij on 2030-01-02\nmore\n", "Saved 7hq2m9xk4c on 2026-03-04\n…\n")).toBe(true);
  expect(withRealIds("show 7hq2m9xk4c")).toBe("show abcdefghij");
  expect(isShownAs("Saved klmnopqrst\n", "Saved 7hq2m9xk4c\n")).toBe(false);
  expect(isShownAs("Saved\nA warning\n", "Sav…\n")).toBe(false);
});

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("the links in %s lead somewhere", (page) => {
  const broken = [...read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(CHECKOUT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the source files that the docs name exist", () => {
  const named = pages.flatMap((page) => read(page).match(/(?<=`)[\w-]+\/[\w/.-]+\.(?:ts|mjs)(?=`)/g) ?? []);
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((path) => !["", "src"].some((base) => existsSync(join(CHECKOUT, base, path))))).toEqual([]);
});
