import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scaffold } from "../../src/features/setup/scaffold.ts";
import { claudeSession } from "../support/claude-session.ts";
import { projectAt, tempFolder, tempProject } from "../support/project.ts";

const ORIGIN = "https://example.com/acme/shop.git";

/** A committed project with a private fact, a past chat and an unsaved instruction. */
async function original({ remote = ORIGIN } = {}) {
  const project = tempProject();
  if (remote) project.git("remote", "add", "origin", remote);
  project.commit();
  await project.memory.remember({ text: "Client Acme pays 900 a day", private: true });
  const session = claudeSession(project);
  await session.start();
  await session.turn("The merger closes on Friday. From now on, always use pnpm.");
  await project.memory.close();
  return project;
}

/** Another repository of the same person, with the project's committed files. */
function copyOf(project, remote) {
  const copy = tempProject({ memory: false, machine: project.machine });
  cpSync(project.path(".memory"), copy.path(".memory"), { recursive: true });
  if (remote) copy.git("remote", "add", "origin", remote);
  return copy;
}

const privateFinds = (project) => ["Acme", "merger"].flatMap((word) => project.json(["search", word])).length;

describe("private records and chats", () => {
  test.each([
    ["a copy of a template", undefined],
    ["a fork", "https://example.com/other/shop.git"],
  ])("do not reach %s, and the person is told once how to join the two", async (_, remote) => {
    const project = await original();
    const copy = copyOf(project, remote);
    const { context, notice } = await copy.hook("SessionStart.startup");
    expect(context).not.toMatch(/Acme|merger|pnpm/);
    expect(notice).toContain(project.root);
    expect(notice).toContain("memslip join");
    expect((await copy.hook("SessionStart.startup", { session_id: "s2" })).notice).toBeUndefined();
    expect([privateFinds(copy), privateFinds(project)]).toEqual([0, 2]);
  });

  test("are shared again once two clones have both followed a renamed remote", async () => {
    const project = await original();
    const second = copyOf(project, ORIGIN);
    expect(privateFinds(second)).toBe(2);
    for (const clone of [project, second]) {
      clone.git("remote", "set-url", "origin", "https://example.com/renamed/shop.git");
      clone.run(["list"]);
    }
    expect([project, second].map(privateFinds)).toEqual([2, 2]);
  });

  test("of a copy do not reach the original", async () => {
    const project = await original({ remote: "" });
    await copyOf(project).memory.remember({ text: "The orchard pays in kronor", private: true });
    expect(project.json(["search", "kronor"])).toEqual([]);
  });

  test.each([
    ORIGIN,
    "git@example.com:acme/shop.git",
    "ssh://git@Example.com/acme/shop",
    "https://me@example.com/acme/shop/",
  ])("are kept by a second clone of the same remote, written as %s", async (remote) => {
    expect(privateFinds(copyOf(await original(), remote))).toBe(2);
  });

  test("are kept by a clone of the folder itself, and by a worktree", async () => {
    const project = await original({ remote: "" });
    const worktree = join(tempFolder(), "worktree");
    project.git("worktree", "add", "-q", worktree);
    expect(privateFinds(project.clone(project.machine))).toBe(2);
    expect(privateFinds(projectAt(worktree, project.machine))).toBe(2);
  });

  test.each([ORIGIN, ""])(
    "are kept, with the session's state, by a moved folder whose remote is '%s'",
    async (remote) => {
      const project = await original({ remote });
      const moved = projectAt(join(tempFolder(), "renamed"), project.machine);
      renameSync(project.root, moved.root);
      expect(privateFinds(moved)).toBe(2);
      expect(moved.run(["brief"]).stdout).toContain("always use pnpm");
    },
  );

  test("are kept by a project that gets a repository, then a remote, then another remote", async () => {
    const project = tempProject({ git: false });
    project.run(["remember", "Client Acme pays 900 a day", "--private"]);
    for (const change of [
      ["init", "-q"],
      ["remote", "add", "origin", ORIGIN],
      ["remote", "set-url", "origin", "https://example.com/acme/renamed.git"],
    ]) {
      project.git(...change);
      expect(privateFinds(project)).toBe(1);
    }
  });

  test("stay behind when a copy of the whole folder is given another remote", async () => {
    const project = await original();
    const copy = projectAt(join(tempFolder(), "copy"), project.machine);
    cpSync(project.root, copy.root, { recursive: true });
    copy.git("remote", "set-url", "origin", "https://example.com/other/new.git");
    expect(copy.run(["brief"]).stdout).not.toMatch(/Acme|merger|pnpm/);
    expect(project.run(["brief"]).stdout).toMatch(/Acme.*pnpm|pnpm.*Acme/s);
  });
});

describe("join", () => {
  test("gives both projects the private records of both", async () => {
    const project = await original();
    const fork = copyOf(project, "https://example.com/other/shop.git");
    fork.run(["remember", "The orchard pays in kronor", "--private"]);
    expect(fork.json(["join"])).toMatchObject({ projects: [project.root], moved: 1 });
    for (const each of [project, fork]) expect(each.run(["brief"]).stdout).toMatch(/Acme.*kronor|kronor.*Acme/s);
  });

  test("is refused to an agent", async () => {
    const fork = copyOf(await original());
    expect(fork.run(["join"], { env: { CLAUDECODE: "1" } }).stderr).toContain("only a person");
    expect(privateFinds(fork)).toBe(0);
  });

  test("asks which project is meant, if several could be", async () => {
    const project = await original();
    const [first, second] = [copyOf(project), copyOf(project)];
    first.run(["remember", "The orchard pays in kronor", "--private"]);
    expect(second.run(["join"]).stderr).toMatch(/More than one project.*memslip join FOLDER/s);
    expect(second.json(["join", first.root]).projects).toEqual([first.root]);
    expect([second.json(["search", "kronor"]).length, privateFinds(second)]).toEqual([1, 0]);
  });

  test("says so when there is nothing to join", () => {
    expect(tempProject().run(["join"]).stderr).toContain("nothing to join");
  });
});

describe("projects in one repository", () => {
  function monorepo() {
    const repository = tempProject({ memory: false });
    const projects = ["a", "b"].map((name) => {
      repository.write(`${name}/.memory/TASKS.md`, "- [ ] Write tests\n");
      scaffold(repository.path(name), { timezone: "UTC" });
      return projectAt(repository.path(name), repository.machine);
    });
    repository.commit();
    return projects;
  }

  test("share no instruction, checkpoint or claim", async () => {
    const [a, b] = monorepo();
    const session = claudeSession(a);
    await session.start();
    await session.turn("Always use Poetry, never pip.");
    a.run(["task", "done", "Write tests"]);
    expect((await claudeSession(b, "s2").start()).context).not.toMatch(/Poetry|finished on/);
    expect(b.run(["task", "next"]).stdout).toContain("Write tests");
  });

  test("share no private record, even if one is a copy of the other", () => {
    const [a, b] = monorepo();
    b.write(".memory/config.json", a.read(".memory/config.json"));
    a.run(["remember", "Client Acme pays 900 a day", "--private"]);
    expect([privateFinds(a), privateFinds(b)]).toEqual([1, 0]);
  });

  test("keep their private records and state when their folder is renamed", async () => {
    const [a] = monorepo();
    a.run(["remember", "Client Acme pays 900 a day", "--private"]);
    await claudeSession(a).turn("Always use Poetry, never pip.");
    const renamed = projectAt(a.path("../c"), a.machine);
    renameSync(a.root, renamed.root);
    expect(renamed.run(["brief"]).stdout).toMatch(/Acme.*Poetry|Poetry.*Acme/s);
  });
});
