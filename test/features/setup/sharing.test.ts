// Whether the memory and its wiring reach the team through git.
import { appendFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OLD_WIRING, projectWith } from "../../support/old-wiring.ts";
import { codes, isPosix, projectAt, tempFolder, tempProject, titles } from "../../support/project.ts";

const VIEWS = /INDEX|DECISIONS|MEMORY|WORKING_NOTES|\.lock/;

async function saveOneOfEach({ memory }) {
  const record = await memory.decide({ text: "Use MongoDB", why: "Documents" });
  await memory.decide({ text: "Use PostgreSQL", why: "Transactions", supersedes: [record.id] });
  await memory.rule({ text: "Handlers stay thin" });
  await memory.remember({ text: "Staging is called marmot" });
  await memory.task.add({ text: "Move the orders" });
  await memory.log({ title: "Retry webhooks", why: "They arrive twice" });
  await memory.handoff({ now: "Moving orders" });
}

const problemsOf = async ({ memory }) => [
  codes((await memory.check()).problems),
  codes((await memory.status()).problems),
];

describe("the memory's own folders", () => {
  test.each([
    ["logs\n*.log\n", ".gitignore"],
    ["*.md\n", ".gitignore"],
    ["**/logs/**\n[Tt]asks/\nrules\nsuperseded\n20*\n*.json\n.gitignore\n", ".gitignore"],
    ["logs/\nfacts/\n", ".git/info/exclude"],
    ["logs\n*.md\n", "~/.config/git/ignore"],
  ])("are committed despite %j in %s, and the views are not", async (rules, file) => {
    const project = tempProject({ memory: false });
    (file.startsWith("~") ? projectAt(project.env.HOME, project.machine) : project).write(file.replace("~", ""), rules);
    project.run(["init", "--host", "claude"]);
    await saveOneOfEach(project);
    project.write(".memory/decisions/by-hand.md", "Prices are in cents");
    project.commit();
    expect(project.git("ls-files", ".memory")).not.toMatch(VIEWS);
    const [here, there] = await Promise.all([project, project.clone()].map(({ memory }) => memory.list({ all: true })));
    expect(here.length).toBeGreaterThanOrEqual(8);
    expect(titles(there).sort()).toEqual(titles(here).sort());
  });

  test("keep out a file that is ignored by its own name, and say so", async () => {
    const project = projectWith({ ".gitignore": "logs\n.env\n*.local.md\n" });
    project.run(["init"]);
    project.write(".memory/logs/.env", "KEY=1");
    project.write(".memory/rules/mine.local.md", "Answer in German");
    expect(project.git("status", "--short", "-uall")).not.toMatch(/\.env|mine/);
    expect((await project.memory.check()).problems).toMatchObject([
      { code: "ignored-record", path: ".memory/rules/mine.local.md", fix: expect.stringContaining("git add --force") },
    ]);
  });

  test("are not published against a rule that names the memory, or a line of the team's own", async () => {
    const project = projectWith({ ".gitignore": ".memory/handoffs/\n" });
    project.run(["init"]);
    appendFileSync(project.path(".memory/.gitignore"), "/tasks/\n");
    project.run(["init"]);
    await saveOneOfEach(project);
    expect(project.git("status", "--short", "-uall")).not.toMatch(/handoffs|tasks/);
    expect(await problemsOf(project)).toEqual([["ignored-record", "kept-local"], ["ignored-record"]]);
  });

  test("get the same lines from a teammate who does not ignore Markdown", () => {
    const project = projectWith({ ".git/info/exclude": "*.md\n" });
    project.run(["init"]);
    project.commit();
    const clone = project.clone();
    clone.run(["init"]);
    expect(clone.read(".memory/.gitignore")).toBe(project.read(".memory/.gitignore"));
  });

  test.runIf(isPosix)("get a real ignore file in place of a link, whose target is left alone", () => {
    const project = tempProject();
    project.write(".env", "KEY=1\n");
    project.remove(".memory/.gitignore");
    symlinkSync("../.env", project.path(".memory/.gitignore"));
    project.run(["init"]);
    expect([project.read(".env"), project.read(".memory/.gitignore")]).toEqual([
      "KEY=1\n",
      expect.stringContaining("!/logs/"),
    ]);
  });
});

describe("a store of version 0.1.0 under a rule for `logs`", () => {
  const LOG = ".memory/logs/2026-03/retry-webhooks--0123456789.md";
  const oldStore = () =>
    projectWith(
      Object.fromEntries(Object.entries(OLD_WIRING.after).filter(([path]) => /^\.(?:memory|gitignore)/.test(path))),
    );

  test("is told before it has a log", async () => {
    expect(await problemsOf(oldStore())).toEqual([["old-gitignore"], ["old-gitignore"]]);
  });

  test.each([[["init"]], [["check", "--fix"]], [["remember", "Staging is called marmot"]]])(
    "fails a check, and commits its logs after %j",
    async (command) => {
      const project = oldStore();
      project.write(LOG, "Retry webhooks");
      appendFileSync(project.path(".memory/.gitignore"), "/scratch/\n");
      expect(project.run(["check"])).toMatchObject({ status: 1, stdout: expect.stringContaining("`logs` on line 1") });
      project.run(command);
      project.commit();
      expect(project.git("ls-files")).toContain(LOG);
      expect(project.read(".memory/.gitignore")).toMatch(/\n\/scratch\/\n$/);
      expect(await problemsOf(project)).toEqual([[], []]);
    },
  );
});

describe("init, status and check", () => {
  test.each([".memory/\n", ".*\n!.gitignore\n!.claude\n!.mcp.json\n"])(
    "say that %j ignores the memory, with a fix that works",
    async (rules) => {
      const project = projectWith({ ".gitignore": rules });
      expect(project.run(["init"]).stdout).toContain("Add the line `!/.memory/`");
      expect(await problemsOf(project)).toEqual([["ignored-memory"], ["ignored-memory"]]);
      appendFileSync(project.path(".gitignore"), "!/.memory/\n");
      expect(await problemsOf(project)).toEqual([[], []]);
    },
  );

  test("say that the wiring is ignored, with a fix that works", async () => {
    const project = projectWith({ ".gitignore": ".claude/\n" });
    expect(project.run(["init"]).stdout).toContain("git add --force .claude/settings.json");
    expect(await problemsOf(project)).toEqual([["ignored-wiring"], ["ignored-wiring"]]);
    project.git("add", "--force", ".claude/settings.json");
    expect(await problemsOf(project)).toEqual([[], []]);
  });

  test("say when git cannot read the repository", async () => {
    const project = tempProject();
    project.write(".git/config", "[broken");
    expect(codes(project.json(["init"]).notes)).toEqual(["git-failed"]);
    expect(await problemsOf(project)).toEqual([["git-failed"], ["git-failed"]]);
  });

  test("tell a copy of a template how to join the original, without counting that as a problem", async () => {
    const original = tempProject();
    original.git("remote", "add", "origin", "https://example.com/team/template.git");
    await original.memory.remember({ text: "Client A pays 900", private: true });
    const copy = tempProject({ memory: false, machine: original.machine });
    copy.write(".memory/config.json", original.read(".memory/config.json"));
    for (const command of ["init", "status"]) {
      expect(copy.run([command]).stdout).toContain("memslip join");
      expect(original.run([command]).stdout).not.toContain("memslip join");
    }
    expect(await problemsOf(copy)).toEqual([[], []]);
  });
});

describe("the views", () => {
  test("stay ignored on a commit from before init, in a teammate's clone too", () => {
    const project = tempProject({ memory: false });
    project.commit();
    project.run(["init"]);
    project.run(["rule", "Handlers stay thin"]);
    project.commit();
    for (const each of [project, project.clone()]) {
      each.run(["brief"]);
      each.git("checkout", "-q", "HEAD~");
      expect([each.has(".memory/INDEX.md"), each.git("status", "--short", "-uall")]).toEqual([true, ""]);
    }
  });

  test("are reported once git tracks them", async () => {
    const project = tempProject();
    await project.memory.rule({ text: "Handlers stay thin" });
    project.git("add", "--force", ".memory/INDEX.md");
    expect((await project.memory.check()).problems).toMatchObject([
      { code: "tracked-view", fix: expect.stringContaining("git rm --cached .memory/INDEX.md") },
    ]);
  });
});

describe("a sparse clone", () => {
  function sparseClone(...cone) {
    const project = projectWith({ "src/a.ts": "", "db/schema.sql": "create table orders (id bigint primary key)\n" });
    project.run(["init", "--host", "claude"]);
    project.run(["rule", "Order ids are big", "--cite", "db/schema.sql:1-1", "--path", "db/**"]);
    project.commit();
    const root = join(tempFolder(), "sparse");
    project.git("clone", "-q", "--sparse", ".", root);
    const clone = projectAt(root);
    clone.git("sparse-checkout", "set", ...cone);
    return clone;
  }

  test("without the memory is told how to add it, and gets no new id", () => {
    const clone = sparseClone("src");
    for (const command of [["init"], ["brief"], ["mcp", "--create"]])
      expect(clone.run(command, { cwd: "src" }).stderr).toContain("git sparse-checkout add .memory");
    expect([clone.has(".memory"), clone.git("status", "--short")]).toEqual([false, ""]);
  });

  test("does not take a file outside its cone for gone, or replace the team's settings", async () => {
    const clone = sparseClone("src", ".memory");
    expect(await problemsOf(clone)).toEqual([[], []]);
    expect(await clone.memory.list()).toMatchObject([{ status: "active" }]);
    expect(clone.run(["init", "--host", "claude"]).stderr).toContain("git sparse-checkout add .claude");
    expect(clone.git("status", "--short")).toBe("");
  });
});
