import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { applyChange } from "../../src/core/store/changes.ts";
import { clonePlaces, placesOf } from "../../src/core/store/places.ts";
import { codes, projectAt, tempFolder, tempProject, titles } from "../support/project.ts";

const HOUR_MS = 3_600_000;

function worktreeOf(project, branch) {
  const path = join(tempFolder(), branch);
  project.git("worktree", "add", "-q", "-b", branch, path);
  return projectAt(path, project.machine);
}

test("a person's edit made while memslip edits the same file is kept", () => {
  const project = tempProject();
  project.write(".memory/TASKS.md", "- [ ] One\n");
  let edits = 0;
  const apply = (text) => {
    if (!edits++) writeFileSync(project.path(".memory/TASKS.md"), "- [ ] One\n- [ ] Theirs\n");
    return text.replace("[ ]", "[x]");
  };
  applyChange(placesOf(clonePlaces(project.root, project.env), "id"), { edit: ".memory/TASKS.md", apply });
  expect(project.read(".memory/TASKS.md")).toBe("- [x] One\n- [ ] Theirs\n");
});

describe("branches", () => {
  test("two that supersede one decision merge cleanly into a reported fork", async () => {
    const project = tempProject();
    const old = await project.memory.decide({ text: "Use MongoDB", why: "Quick" });
    project.commit();
    for (const [branch, text] of [
      ["a", "Use PostgreSQL"],
      ["b", "Keep data in SQLite"],
    ]) {
      project.git("checkout", "-qb", branch, "main");
      await project.memory.decide({ text, why: "Better", supersedes: old.id });
      project.commit();
    }
    project.git("merge", "-q", "--no-edit", "a");
    const { problems } = await project.memory.check();
    expect(codes(problems)).toEqual(["forked-decision"]);
    expect((await project.memory.brief()).text.match(/CONFLICTS/g)).toHaveLength(2);
    await project.memory.decide({
      text: "Use both",
      why: "Settled",
      supersedes: problems[0].fix.match(/(?<=--supersedes )\w+/g),
    });
    expect((await project.memory.check()).problems).toEqual([]);
  });

  test("each has its own memory and hand-off, at once, and reading leaves git clean", async () => {
    const project = tempProject();
    project.run(["handoff", "--now", "Work on main"]);
    project.commit();
    project.git("checkout", "-qb", "feature");
    project.run(["handoff", "--now", "Work on the feature"]);
    project.run(["rule", "Flags guard new code"]);
    project.commit();
    expect((await project.hook("SessionStart.startup")).context).toMatch(/Flags guard[\s\S]*Work on the feature/);
    project.git("checkout", "-q", "main");
    expect((await project.hook("UserPromptSubmit", { prompt: "ok" })).context).toContain("was removed");
    for (const args of [["list"], ["search", "work"], ["check"], ["status"], ["why", "flags"], ["task", "next"]])
      project.run(args);
    expect(project.run(["brief"]).stdout).toMatch(/^(?![\s\S]*(?:Flags|feature))[\s\S]*Work on main/);
    expect(project.git("status", "--porcelain")).toBe("");
  });
});

describe("worktrees", () => {
  async function pair() {
    const main = tempProject();
    await main.memory.task.add({ text: "Add orders", priority: "high" });
    await main.memory.task.add({ text: "Add search" });
    main.commit();
    const other = worktreeOf(main, "other");
    const agent = other.open({ by: "agent", session: "claude:s1" });
    await agent.task.next({ claim: true });
    return { main, other, agent, next: async () => (await main.memory.task.next())?.title };
  }

  test("see each other's leases, which can be released", async () => {
    const { main, next } = await pair();
    expect(await next()).toBe("Add search");
    await expect(main.memory.task.start("orders")).rejects.toMatchObject({ code: "already-claimed" });
    expect((await main.memory.brief()).text).toMatch(
      /## Claims\n- Task \w+, Add orders: held by claude session s1 on other\n\n/,
    );
    expect(main.run(["task", "list"]).stdout).toContain("held by claude session s1 on other");
    expect(await main.memory.task.release("orders")).toMatchObject({ changed: true });
    expect(await next()).toBe("Add orders");
  });

  test("a lease is renewed by its session's hooks and no other's, and then expires", async () => {
    const { main, other, next } = await pair();
    const at = async (hours, session_id) => {
      main.clock.aheadMs = other.clock.aheadMs = hours * HOUR_MS;
      await other.hook("PostToolUse.Read", { session_id });
      return next();
    };
    expect([await at(0.8, "s1"), await at(1.6, "s2"), await at(1.9, "s2")]).toEqual([
      "Add search",
      "Add search",
      "Add orders",
    ]);
    expect((await other.memory.task.next()).title).toBe("Add orders");
  });

  test.each([
    ["merged", (main) => main.git("merge", "-q", "other"), "Add search"],
    ["thrown away", () => {}, "Add orders"],
  ])("a finished task is not handed out again until its branch is %s", async (_, land, afterwards) => {
    const { main, other, agent } = await pair();
    const third = worktreeOf(main, "third");
    await agent.task.done("orders");
    other.commit();
    third.clock.aheadMs = 48 * HOUR_MS;
    expect((await third.memory.task.next()).title).toBe("Add search");
    expect((await third.memory.brief()).text).toContain("finished on other, not merged here yet");
    land(main);
    main.git("worktree", "remove", "--force", other.root);
    main.git("branch", "-D", "other");
    expect((await third.memory.task.next()).title).toBe(afterwards);
  });

  test("a live sibling's decisions of the last day are mentioned, and retire nothing here", async () => {
    const main = tempProject();
    const old = await main.memory.decide({ text: "Use MongoDB", why: "Quick" });
    main.commit();
    const other = worktreeOf(main, "other");
    await other.memory.decide({ text: "Use PostgreSQL", why: "Orders", supersedes: old.id });
    const brief = async () => (await main.memory.brief()).text;
    expect(await brief()).toMatch(/## Decisions\n.*Use MongoDB[\s\S]*Use PostgreSQL \(unmerged, on other\)/);
    expect((await other.memory.brief()).text).not.toContain("unmerged");
    expect(titles(await main.memory.list())).toEqual(["Use MongoDB"]);
    main.clock.aheadMs = 25 * HOUR_MS;
    expect(await brief()).not.toContain("PostgreSQL");
    main.clock.aheadMs = 0;
    main.git("worktree", "remove", "--force", other.root);
    expect(await brief()).not.toContain("PostgreSQL");
  });
});
