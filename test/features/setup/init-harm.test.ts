// What `init` must not do to a project, and what it mends of an earlier one's.
import { lstatSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { instructionBlock } from "../../../src/core/hosts/instructions/instruction-block.ts";
import { OLD_WIRING, projectWith } from "../../support/old-wiring.ts";
import { codes, filesUnder, isPosix, projectAt, tempFolder, tempMachine, tempProject } from "../../support/project.ts";

const CLAUDE = ".claude/settings.json";
const GEMINI = ".gemini/settings.json";
const hostFlags = (...hosts) => hosts.flatMap((host) => ["--host", host]);
const outsideMemory = (project) => filesUnder(project.root, /^\.(git|memory)\//);
const withBlock = (project) =>
  Object.entries(outsideMemory(project)).flatMap(([path, text]) => (text.includes("<!-- memslip:start") ? [path] : []));
const policies = (project) => Object.values(filesUnder(join(project.env.HOME, ".gemini/policies")));

describe("the permission", () => {
  test("names the commands and tools that read and add, and --no-allow takes it back", () => {
    const project = tempProject({ memory: false });
    project.run(["init", "--yes", ...hostFlags("claude", "gemini")]);
    const { allow } = JSON.parse(project.read(CLAUDE)).permissions;
    expect(allow).toEqual(expect.arrayContaining(["Bash(memslip search:*)", "Bash(memslip log:*)"]));
    expect(policies(project)).toHaveLength(1);
    for (const granted of [allow.join("\n"), ...policies(project)])
      expect(granted).not.toMatch(/memslip[ _]+(?:forget|import|export|join|uninstall|synthesize|ui|chat)|memslip:\*/);
    expect(project.read(GEMINI)).not.toMatch(/allowed|trust/);

    project.run(["init"]);
    expect(JSON.parse(project.read(CLAUDE)).permissions.allow).toEqual(allow);
    project.run(["init", "--no-allow"]);
    expect([Object.keys(JSON.parse(project.read(CLAUDE))), policies(project)]).toEqual([["hooks"], []]);
  });

  test("for Gemini CLI stays with one project when another is uninstalled", () => {
    const machine = tempMachine();
    const [one, other] = [0, 1].map(() => tempProject({ memory: false, machine }));
    for (const project of [one, other]) project.run(["init", "--yes", "--host", "gemini"]);
    one.run(["uninstall"]);
    expect(policies(other)).toHaveLength(1);
    other.run(["uninstall"]);
    expect(policies(other)).toEqual([]);
  });
});

describe("the instruction block", () => {
  test.each([
    [{ "CLAUDE.md": "Ours\n" }, ["codex", "opencode", "copilot"], ["CLAUDE.md"]],
    [{ "CLAUDE.md": "Ours\n" }, ["cursor", "cline"], [".clinerules/memslip.md", ".cursor/rules/memslip.mdc"]],
    [{ "CLAUDE.md": "Ours\n" }, ["windsurf"], [".windsurf/rules/memslip.md"]],
    [
      { "CONTEXT.md": "Ours\n", "opencode.json": "{}\n" },
      ["claude", "opencode"],
      [".claude/rules/memslip.md", "CONTEXT.md"],
    ],
    [
      { "TEAM.md": "Ours\n", ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n' },
      ["codex"],
      ["TEAM.md"],
    ],
    [{ "AGENTS.override.md": "Mine\n" }, ["codex"], ["AGENTS.md", "AGENTS.override.md"]],
    [{ "CLAUDE.local.md": "Mine\n" }, ["claude"], ["AGENTS.md", "CLAUDE.local.md"]],
  ])("beside %j, for %j, goes in %j", (files, hosts, expected) => {
    const project = projectWith(files);
    expect(project.json(["init", ...hostFlags(...hosts)])).toMatchObject({ problems: [], notes: [] });
    expect(withBlock(project)).toEqual(expected);
    const wired = outsideMemory(project);
    project.run(["init"]);
    expect(outsideMemory(project)).toEqual(wired);
    const offered = project.json(["import", "--dry-run"]).sources.filter(({ added }) => added);
    expect(offered.filter(({ source }) => source.includes("memslip."))).toEqual([]);
    project.run(["uninstall"]);
    expect(outsideMemory(project)).toEqual(files);
  });
});

describe("the wiring of version 0.1.0", () => {
  test("is reported, mended by a later init, and then undone whole", async () => {
    const project = projectWith(OLD_WIRING.after);
    const { problems } = await project.memory.check();
    const harmful = [CLAUDE, ".codex/hooks.json", GEMINI, ".opencode/plugins/memslip.js", "AGENTS.md"];
    const reported = problems.filter(({ code }) => code === "old-wiring");
    expect(reported.map(({ path }) => path)).toEqual([CLAUDE, ".codex/hooks.json", GEMINI, "AGENTS.md"]);
    expect(reported[1].message).toContain("The same goes for .opencode/plugins/memslip.js.");

    expect(project.json(["init"]).notes.map(({ path }) => path)).toEqual(harmful);
    expect(project.read(GEMINI)).not.toMatch(/allowed|trust/);
    const { allow } = JSON.parse(project.read(CLAUDE)).permissions;
    expect(allow).toEqual(expect.arrayContaining(["Read", "Bash(memslip log:*)"]));
    expect(allow.filter((rule) => /memslip(?::\*\))?$/.test(rule))).toEqual([]);
    expect(withBlock(project)).toEqual(["CLAUDE.md", "GEMINI.md"]);
    expect((await project.memory.check()).problems).toEqual([]);

    project.run(["uninstall"]);
    expect(outsideMemory(project)).toEqual(OLD_WIRING.before);
  });

  test("says after a later init all that a first one would have written", () => {
    const [upgraded, fresh] = [OLD_WIRING.after, OLD_WIRING.before].map(projectWith);
    upgraded.run(["init"]);
    fresh.run(["init", "--yes", ...["claude", "codex", "gemini", "opencode"].flatMap((host) => ["--host", host])]);
    const wiringOf = (project) => [
      ...["CLAUDE.md", "GEMINI.md", ".codex/config.toml"].map(project.read),
      ...[CLAUDE, GEMINI, ".codex/hooks.json"].map((path) => JSON.parse(project.read(path)).hooks),
    ];
    expect(wiringOf(upgraded)).toEqual(wiringOf(fresh));
  });

  test("is listed by status for a host that it gave only the MCP server", async () => {
    const project = tempProject();
    for (const path of [".mcp.json", ".devin/mcp_config.json"]) project.write(path, OLD_WIRING.after[".mcp.json"]);
    expect((await project.memory.status()).hosts).toMatchObject([{ name: "windsurf", hooks: false, mcp: true }]);
  });

  test("is undone whole without a later init", () => {
    const project = projectWith(OLD_WIRING.after);
    project.run(["uninstall"]);
    expect(outsideMemory(project)).toEqual(OLD_WIRING.before);
  });

  test("keeps the team's own entries and words when it is mended", () => {
    const project = projectWith(OLD_WIRING.after);
    project.write(GEMINI, project.read(GEMINI).replace('"allowed": [', '"allowed": ["run_shell_command(git)",'));
    project.write("AGENTS.md", `Ours\n\n${project.read("AGENTS.md")}`);
    project.run(["init"]);
    expect(JSON.parse(project.read(GEMINI)).tools.allowed).toEqual(["run_shell_command(git)"]);
    expect(project.read("AGENTS.md")).toContain("Ours");
  });

  test("is mended in the person's own settings too", () => {
    const project = tempProject({ memory: false });
    const home = projectAt(project.env.HOME, project.machine);
    home.write(GEMINI, OLD_WIRING.after[GEMINI]);
    expect(codes(project.json(["init", "--host", "claude"]).notes)).toEqual(["repaired"]);
    expect(home.read(GEMINI)).not.toMatch(/allowed|trust/);
  });
});

describe("the folder that is set up", () => {
  function initIn(top, inner) {
    mkdirSync(top.path(inner), { recursive: true });
    return top.json(["init", "--host", "claude"], { cwd: inner }).root;
  }

  test("is not one that has an empty .git", () => {
    const outer = tempProject({ memory: false, git: false });
    mkdirSync(outer.path(".git"));
    expect(initIn(outer, "notes/garden")).toBe(outer.path("notes/garden"));
  });

  test.each([
    ["with no memory", false],
    ["that has a memory", true],
  ])("is not a home folder of dotfiles %s", (_, hasMemory) => {
    const machine = tempMachine();
    const home = projectAt(machine.home, machine);
    home.git("init", "-q");
    if (hasMemory) home.run(["init", "--host", "codex"]);
    expect(initIn(home, "notes/a")).toBe(home.path("notes/a"));
    expect([home.has(".memory"), home.has(CLAUDE)]).toEqual([hasMemory, false]);
  });

  test("is not a repository that ignores the current folder", () => {
    const outer = projectWith({ ".gitignore": "scratch/\n" });
    expect(initIn(outer, "scratch/try")).toBe(outer.path("scratch/try"));
  });

  test("is a repository with a separate git folder, and not the project around it", () => {
    const outer = tempProject();
    outer.git("init", "-q", "--separate-git-dir", join(tempFolder(), "git"), "inner");
    expect(initIn(outer, "inner")).toBe(outer.path("inner"));
  });

  test("gets no new id while git tracks its config", () => {
    const project = tempProject();
    project.commit();
    project.remove(".memory");
    expect(project.run(["init"]).stderr).toContain("git checkout -- .memory/config.json");
    project.commit();
    expect(project.run(["init"]).status).toBe(0);
  });
});

describe.runIf(isPosix)("links", () => {
  function cloneWithoutLinks() {
    const project = projectWith({ "AGENTS.md": "Ours\n" });
    symlinkSync("AGENTS.md", project.path("CLAUDE.md"));
    project.commit();
    const root = join(tempFolder(), "windows");
    project.git("clone", "-q", "-c", "core.symlinks=false", ".", root);
    return projectAt(root);
  }

  test("a link's stand-in is followed, and not appended to", () => {
    const windows = cloneWithoutLinks();
    windows.run(["init", "--host", "claude"]);
    expect([windows.read("CLAUDE.md"), withBlock(windows)]).toEqual(["AGENTS.md", ["AGENTS.md"]]);
  });

  test("a link that version 0.1.0 broke through its stand-in is mended, on either system", () => {
    const windows = cloneWithoutLinks();
    windows.write("CLAUDE.md", instructionBlock("CLAUDE.md").wire("AGENTS.md"));
    windows.commit();
    const linux = windows.clone();
    for (const each of [windows, linux]) each.run(["init", "--host", "claude"]);
    expect([windows.read("CLAUDE.md"), readlinkSync(linux.path("CLAUDE.md"))]).toEqual(["AGENTS.md", "AGENTS.md"]);
    expect(linux.read("CLAUDE.md")).toContain("memslip:start");
  });

  const PRIVATE = { ".env": "KEY=1\n", "private/notes.md": "Mine\n", "private/settings.json": "{}\n" };

  test.each([
    [{ "AGENTS.md": ".env" }, "committed"],
    [{ "AGENTS.md": ".env.missing" }, "committed"],
    [{ "AGENTS.md": "private/notes.md" }, "committed"],
    [{ "AGENTS.md": "../outside.md" }, "committed"],
    [{ "AGENTS.md": ".git/config" }, "committed"],
    [{ ".claude": "private" }, "committed"],
    [{ "AGENTS.md": "docs.md", "docs.md": ".env" }, "committed"],
    [{ "AGENTS.md": "private/notes.md" }, "committed, and git fails"],
    [{ "AGENTS.md": ".env" }, "untracked"],
    [{ "AGENTS.md": ".env" }, "without git"],
    [{ "AGENTS.md": "docs.md", "docs.md": "AGENTS.md" }, "untracked"],
  ])("nothing is written through %j, %s", (links, state) => {
    const project = projectWith({ ...PRIVATE, ".gitignore": ".env*\nprivate/\n" });
    for (const [path, target] of Object.entries(links)) symlinkSync(target, project.path(path));
    if (state.startsWith("committed")) project.commit();
    if (state.endsWith("fails")) project.write(".git/config", "[broken");
    if (state === "without git") project.remove(".git");
    expect(project.run(["init", "--yes", "--host", "claude"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Left alone"),
    });
    for (const [path, text] of Object.entries(PRIVATE)) expect(project.read(path)).toBe(text);
    expect([".env.missing", "../outside.md"].filter(project.has)).toEqual([]);
    for (const path of Object.keys(links)) expect(lstatSync(project.path(path)).isSymbolicLink()).toBe(true);
  });

  test("a person's own link to their own file is followed, beside a link that is committed", () => {
    const project = projectWith({ ...PRIVATE, ".gitignore": "private/\n", ".claude/notes.md": "" });
    symlinkSync("notes.md", project.path(".claude/more.md"));
    project.commit();
    symlinkSync("../private/settings.json", project.path(CLAUDE));
    expect(project.json(["init", "--host", "claude"]).problems).toEqual([]);
    expect(project.read("private/settings.json")).toContain("memslip hook");
  });
});
