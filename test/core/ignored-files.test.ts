import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { claudeSession } from "../support/claude-session.ts";
import { filesUnder, isPosix, tempProject } from "../support/project.ts";

const ENV_FILE = "DB_PASSWORD=Tr0ub4dor3x\nHOSTNAME=lighthouse\n";

function withIgnoredFiles() {
  const project = tempProject();
  project.write(".gitignore", ".env\nprivate/\n");
  project.write(".env", ENV_FILE);
  project.write("private/plans.md", "# Plans\n\nThe lighthouse is for sale.\n");
  return project;
}

function link(project, path, target) {
  mkdirSync(dirname(project.path(path)), { recursive: true });
  symlinkSync(target, project.path(path));
}

async function everythingShown(project) {
  const printed = [["brief"], ["export"], ["export", "--private"], ["search", "lighthouse", "--json"], ["list"]];
  const hooks = [
    await project.hook("SessionStart.startup"),
    await project.hook("UserPromptSubmit", { prompt: "What is the hostname, and what are the plans?" }),
  ];
  return JSON.stringify([printed.map((args) => project.run(args).stdout), hooks]);
}

test("no private text lies anywhere under the project's folder", async () => {
  const project = tempProject();
  await project.memory.remember({ text: "My home address is 12 Elm Street", global: true });
  await project.memory.remember({ text: "Client Acme pays 900 a day", private: true });
  const session = claudeSession(project);
  await session.start();
  await session.turn("My hearing is on Friday. Never mention the hearing.");
  expect((await project.memory.brief()).text).toMatch(/(?=.*Elm Street)(?=.*Acme)(?=.*hearing)/s);
  expect(JSON.stringify(filesUnder(project.root, /^$/))).not.toMatch(/Elm Street|Acme|hearing/);
});

describe("a link to a file that git ignores", () => {
  const ways = [
    ["among the links", (project) => project.configure({ links: [".env", "private"] })],
    ...(isPosix
      ? [
          ["as a rule", (project) => link(project, ".memory/rules/setup.md", "../../.env")],
          ["as a folder", (project) => link(project, ".memory/knowledge", "../private")],
          [
            "inside a linked folder",
            (project) => {
              link(project, "docs/setup.md", "../.env");
              project.configure({ links: ["docs"] });
            },
          ],
        ]
      : []),
  ];

  test.each(ways)("%s is not read or written through, and is reported", async (_, addLink) => {
    const project = withIgnoredFiles();
    addLink(project);
    project.commit();
    expect(await everythingShown(project)).not.toMatch(/lighthouse|Tr0ub/);
    expect(project.run(["check", "--fix"]).stdout).toMatch(/git ignores|not followed/i);
    expect(project.read(".env")).toBe(ENV_FILE);
  });

  test.runIf(isPosix)("takes no new task, view or record", async () => {
    const project = withIgnoredFiles();
    project.write("private/todo.md", "- [ ] Sell the lighthouse\n");
    link(project, ".memory/TASKS.md", "../private/todo.md");
    link(project, ".memory/MEMORY.md", "../.env");
    project.run(["task", "add", "Paint the fence"]);
    project.run(["remember", "The fence is green"]);
    link(project, ".memory/rules", "../private");
    expect(project.run(["rule", "Use tabs"]).stderr).toContain("link");
    expect(readdirSync(project.path("private"))).toEqual(["plans.md", "todo.md"]);
    expect([project.read("private/todo.md"), project.read(".env")]).toEqual(["- [ ] Sell the lighthouse\n", ENV_FILE]);
  });

  test("stops being read once git ignores the file", async () => {
    const project = tempProject();
    project.write("notes/plans.md", "# Plans\n\nThe lighthouse is for sale.\n");
    project.configure({ links: ["notes"] });
    expect(await project.memory.search("lighthouse")).toHaveLength(1);
    project.write(".gitignore", "notes/\n");
    expect(await project.memory.search("lighthouse")).toEqual([]);
  });
});

test("when git fails, no linked file is taken for shared, and memory's own records still are", async () => {
  const project = withIgnoredFiles();
  project.configure({ links: ["private"] });
  await project.memory.rule({ text: "Use tabs" });
  project.write(".git/index", "not an index");
  const shown = await everythingShown(project);
  expect(shown).toContain("Use tabs");
  expect(shown).not.toContain("lighthouse");
  expect(project.run(["check"]).stdout).toContain("Git cannot read this repository");
});

test("a log names no file that git ignores, whether or not it still exists", async () => {
  const project = withIgnoredFiles();
  project.commit();
  project.write("src/a.ts", "");
  const session = claudeSession(project);
  for (const file of ["private/plans.md", "private/deleted.md", "src/a.ts"]) await session.edit(file);
  expect((await project.memory.log({ title: "Fix a typo" })).paths).toEqual(["src/a.ts"]);
});

test("notes typed on one branch do not become another branch's hand-off", async () => {
  const project = tempProject();
  project.commit();
  project.git("checkout", "-qb", "feature");
  await project.memory.handoff({ now: "Feature work" });
  project.commit();
  project.write(".memory/WORKING_NOTES.md", `${project.read(".memory/WORKING_NOTES.md")}\nNext: fix the login\n`);
  project.git("checkout", "-q", "main");
  await project.memory.brief();
  expect(await project.memory.list({ kind: "handoff" })).toMatchObject([{ branch: "feature" }]);
});
