import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, isPosix, tempProject } from "../support/project.ts";

const pages = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(CHECKOUT, "docs")).map((name) => `docs/${name}`),
].filter((page) => page.endsWith(".md"));
const read = (page) => readFileSync(join(CHECKOUT, page), "utf8");
const examples = pages.flatMap((page) =>
  [...read(page).matchAll(/^```(sh|js)\n([\s\S]*?)^```/gm)]
    .filter(([, , code]) => !code.startsWith("npm "))
    .map(([, language, code]) => ({ page, language, code })),
);

test.runIf(isPosix).each(examples)("the $language example in $page runs", ({ language, code }) => {
  const project = tempProject();
  mkdirSync(project.path("node_modules"));
  symlinkSync(CHECKOUT, project.path("node_modules/memslip"));
  const [program, ...args] =
    language === "sh" ? ["sh", "-ec", code] : [process.execPath, "--input-type=module", "-e", code];
  expect(spawnSync(program, args, { cwd: project.root, env: project.env, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
  });
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!http|#)([^)#]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(CHECKOUT, dirname(page), target)))).toEqual([]);
});

test("the source files that the docs name exist", () => {
  const named = pages.flatMap((page) => read(page).match(/(?<=`)[\w-]+\/[\w/.-]+\.(?:ts|mjs)(?=`)/g) ?? []);
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((path) => !["", "src"].some((base) => existsSync(join(CHECKOUT, base, path))))).toEqual([]);
});
