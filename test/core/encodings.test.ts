import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempProject, titles } from "../support/project.ts";

const LATIN_1 = Buffer.from("Never deploy from the café\n", "latin1");

function expectNamed(output: string, name: string): void {
  expect(output).toContain(name);
  expect(output).toContain("is not text in UTF-8");
  expect(output).toContain("iconv -f");
}

test("a record in another encoding is named and not sent, until it is converted", () => {
  const project = tempProject();
  project.write(".memory/rules/cafe.md", LATIN_1);
  const { stdout, stderr } = project.run(["brief"]);
  expect(stdout).not.toContain("Never deploy");
  expectNamed(stderr, ".memory/rules/cafe.md");
  expect(project.run(["check"]).status).toBe(1);

  project.write(".memory/rules/cafe.md", LATIN_1.toString("latin1"));
  expect(project.run(["brief"]).stdout).toContain("Never deploy from the café");
});

test("piped text in another encoding is not saved, and UTF-16 with a mark is", () => {
  const project = tempProject();
  expectNamed(project.run(["rule", "-"], { input: LATIN_1 }).stderr, "Standard input");
  project.run(["rule", "-"], { input: Buffer.from("\uFEFFPay in €", "utf16le") });
  expect(titles(project.json(["list"]))).toEqual(["Pay in €"]);
});

test("a file in another encoding is not imported", () => {
  const project = tempProject();
  project.write("notes.md", LATIN_1);
  const { stdout, stderr } = project.run(["import", "notes.md", "--copy"]);
  expectNamed(stdout + stderr, "notes.md");
  expect(project.json(["list"])).toEqual([]);
});

test("a config or settings in another encoding are named", () => {
  const project = tempProject();
  project.run(["rule", "Use pnpm"]);
  writeFileSync(join(project.env.MEMSLIP_HOME, "settings.json"), LATIN_1);
  expectNamed(project.run(["synthesize"]).stderr, "settings.json");
  project.write(".memory/config.json", LATIN_1);
  expectNamed(project.run(["list"]).stderr, "config.json");
});

test("a view that was saved in another encoding is named, and not overwritten", () => {
  const project = tempProject();
  project.write(".memory/WORKING_NOTES.md", LATIN_1);
  expectNamed(project.run(["handoff", "--now", "Moving orders"]).stderr, "WORKING_NOTES.md");
  expect(readFileSync(project.path(".memory/WORKING_NOTES.md"))).toEqual(LATIN_1);
});

test("code in another encoding can still be cited, since none of it is kept", () => {
  const project = tempProject();
  project.write("deploy.sh", LATIN_1);
  project.run(["remember", "Deploys are guarded", "--cite", "deploy.sh"]);
  expect(project.json(["list"])).toMatchObject([{ status: "active" }]);
});
