import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { countTokens } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { HOSTS } from "../src/hosts/hosts.ts";
import {
  filesUnder,
  hasShared,
  isPosix,
  payload,
  projectAt,
  SHARED,
  tempFolder,
  tempProject,
} from "./support/project.ts";

const SETTINGS = ".claude/settings.json";
const outsideMemory = (project) => filesUnder(project.root, /^\.(git|memory)\//);
const hookOf = (project) => JSON.parse(project.read(SETTINGS)).hooks.SessionStart.at(-1).hooks[0].command;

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
    permissions: { allow: ["Bash(memslip:*)", "mcp__memslip"] },
  });
  expect(countTokens(project.read("AGENTS.md"))).toBeLessThanOrEqual(165);
  expect(project.json(["list", "--all"])).toEqual([]);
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

describe.runIf(isPosix)("with a POSIX shell", () => {
  test("links stay links, but a committed one is not followed out of the project", () => {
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

  test("the hook command never changes, finds a project's install, and is silent with none", () => {
    const project = tempProject({ memory: false });
    project.run(["init", "--yes"]);
    expect(hookOf(project)).toMatchInlineSnapshot(
      `"d="$PWD"; p=; while [ -n "$d" ]; do p="$p:$d/node_modules/.bin"; d=\${d%/*}; done; PATH="$PATH$p" memslip hook claude 2>/dev/null || true"`,
    );
    const PATH = project.env.PATH.split(delimiter)
      .slice(1)
      .filter((folder) => spawnSync("test", ["-e", join(folder, "memslip")]).status)
      .join(delimiter);
    project.write("src/a.ts", "");
    const input = JSON.stringify(payload("SessionStart.startup", { cwd: project.root }));
    const run = () =>
      spawnSync("/bin/sh", ["-c", hookOf(project)], {
        cwd: project.path("src"),
        env: { ...project.env, PATH },
        input,
        encoding: "utf8",
      });
    expect(run()).toMatchObject({ status: 0, stdout: "", stderr: "" });
    expect(project.run(["init"], { env: { PATH } })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("finds no memslip"),
    });
    project.write("node_modules/.bin/memslip", projectAt(project.machine.base).read("bin/memslip"));
    chmodSync(project.path("node_modules/.bin/memslip"), 0o755);
    expect(run().stdout).toContain("[memslip]");
  });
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
