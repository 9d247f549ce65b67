import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { HOSTS } from "../../../src/core/hosts/hosts.ts";
import {
  filesUnder,
  hasShared,
  isPosix,
  projectAt,
  SHARED,
  tempFolder,
  tempProject,
  withoutMemslip,
} from "../../support/project.ts";

const SETTINGS = ".claude/settings.json";
const outsideMemory = (project) => filesUnder(project.root, /^\.(git|memory)\//);

function wireAndUnwire(project, flags = []) {
  const original = outsideMemory(project);
  expect(project.json(["init", "--yes", ...flags])).toMatchObject({ problems: [] });
  const wired = filesUnder(project.root);
  project.run(["init", "--yes", ...flags]);
  expect(filesUnder(project.root)).toEqual(wired);
  expect(project.run(["uninstall"]).status).toBe(0);
  expect(outsideMemory(project)).toEqual(original);
  return wired;
}

test("init takes its answers from flags, at the top of the repository, and passes its self-check", () => {
  const project = tempProject({ memory: false });
  project.write("src/a.ts", "");
  const flags = [
    "--host",
    "claude",
    "--timezone",
    "europe/berlin",
    "--look-back",
    "src/db/**",
    "--builtin-memory",
    "off",
    "--yes",
  ];
  expect(project.json(["init", ...flags], { cwd: "src" })).toMatchObject({
    hosts: [{ name: "claude", selfCheck: "passed" }],
  });
  expect(JSON.parse(project.read(".memory/config.json"))).toMatchObject({
    format: 1,
    timezone: "Europe/Berlin",
    lookBack: ["src/db/**"],
  });
  expect(JSON.parse(project.read(SETTINGS))).toMatchObject({
    autoMemoryEnabled: false,
    permissions: { allow: expect.arrayContaining(["Bash(memslip log:*)", "mcp__memslip__search"]) },
  });
  expect(countTokens(project.read("AGENTS.md"))).toBeLessThanOrEqual(165);
  expect(project.json(["list", "--all"])).toEqual([]);
});

test("init fails its self-check where the hook would find no memslip", () => {
  const project = tempProject({ memory: false });
  expect(project.run(["init"], { env: { PATH: withoutMemslip(project.env.PATH) } })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("finds no memslip"),
  });
});

test("without consent it grants nothing and leaves the built-in memory alone", () => {
  const project = tempProject({ memory: false });
  project.run(["init"]);
  expect(Object.keys(JSON.parse(project.read(SETTINGS)))).toEqual(["hooks"]);
});

test.each([
  [{ "AGENTS.md": "Ours\n" }, ["AGENTS.md"]],
  [{ "CLAUDE.md": "Ours" }, ["CLAUDE.md"]],
  [{ "CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "\uFEFFOurs\r\n" }, ["AGENTS.md"]],
  [{ "CLAUDE.md": "", "AGENTS.md": "Ours\n\n\n" }, ["AGENTS.md", "CLAUDE.md"]],
])("beside %j the block goes in %j", (files, expected) => {
  const project = tempProject({ memory: false });
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  const wired = wireAndUnwire(project);
  expect(Object.keys(wired).filter((path) => wired[path].includes("memslip:start"))).toEqual(expected);
});

const THEIRS = `{\r\n\t// Ours\r\n\t"autoMemoryEnabled": true,\r\n\t"permissions": { "allow": ["Read"] },\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{ "hooks": [{ "type": "command", "command": "echo done" }] } // keep\r\n\t\t]\r\n\t}\r\n}`;

test.each([THEIRS, "{}", "", '{ "hooks": { } }'])("uninstall gives back the settings %j", (text) => {
  const project = tempProject({ memory: false });
  project.write(SETTINGS, text);
  wireAndUnwire(project, ["--builtin-memory", "off"]);
});

test("uninstall keeps later changes, and works in a clone that did not run init", () => {
  const project = tempProject({ memory: false });
  project.write(SETTINGS, THEIRS);
  project.write("AGENTS.md", "Ours\n");
  project.run(["init", "--yes"]);
  project.run(["rule", "Kept"]);
  project.write(SETTINGS, project.read(SETTINGS).replace("// Ours", "// Changed"));
  project.write("AGENTS.md", `${project.read("AGENTS.md")}\nMore\n`);
  project.commit();
  for (const each of [project.clone(), project]) {
    each.run(["uninstall"]);
    expect(outsideMemory(each)).toEqual({
      [SETTINGS]: THEIRS.replace("Ours", "Changed"),
      "AGENTS.md": "Ours\n\nMore\n",
    });
    expect(each.json(["list"])).toHaveLength(1);
  }
});

test.each(["{ broken", '{"hooks": []}', "[]"])("the settings %j are left alone, with a message", (text) => {
  const project = tempProject({ memory: false });
  project.write(SETTINGS, text);
  expect(project.run(["init", "--yes"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${SETTINGS}: Left alone`),
  });
  expect(project.read(SETTINGS)).toBe(text);
});

test.runIf(isPosix)("links stay links, but a committed one is not followed out of the project", () => {
  const project = tempProject({ memory: false });
  const dotfiles = projectAt(tempFolder());
  dotfiles.write("settings.json", "{}\n");
  project.write("AGENTS.md", "Ours\n");
  symlinkSync("AGENTS.md", project.path("CLAUDE.md"));
  symlinkSync(dotfiles.root, project.path(".claude"));
  project.run(["init", "--yes"]);
  expect(lstatSync(project.path("CLAUDE.md")).isSymbolicLink()).toBe(true);
  expect(project.read("AGENTS.md").match(/memslip:start/g)).toHaveLength(1);
  expect(dotfiles.read("settings.json")).toContain("memslip hook");
  project.run(["uninstall"]);
  project.commit();
  expect(project.clone().run(["init", "--yes"]).stderr).toContain("committed link");
  expect(dotfiles.read("settings.json")).toBe("{}\n");
});

describe.runIf(hasShared)("with the real configs of shared/wild", () => {
  const samples = join(SHARED, "wild/samples/h-configs");
  test.each(hasShared ? readdirSync(samples) : [])("%s comes back byte for byte", (sample) => {
    const root = tempFolder();
    execFileSync(process.execPath, [join(SHARED, "wild/unpack.mjs"), join(samples, sample), root]);
    wireAndUnwire(
      projectAt(root),
      HOSTS.flatMap(({ name }) => ["--host", name]),
    );
  });
});

test("a later init keeps to the hosts that were chosen, and names the others", () => {
  const project = tempProject({ memory: false });
  project.write(".cursor/rules/style.mdc", "Use tabs");
  project.run(["init", "--host", "codex"]);
  expect(project.run(["init", "--allow"]).stdout).toContain("To add: memslip init --host cursor");
  expect([project.has(".codex/hooks.json"), project.has(".cursor/hooks.json")]).toEqual([true, false]);
});
