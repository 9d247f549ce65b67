// Whatever comes from a private, ignored or outside source stays out of the repository until a person shares it.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { codes, filesUnder, isPosix, tempFolder, tempProject, titles } from "../../support/project.ts";

const message = { author: { role: "user" }, content: { content_type: "text", parts: ["I have epilepsy"] } };
const CHATS = JSON.stringify([
  { title: "Health", create_time: 1772600000, id: "c1", current_node: "m", mapping: { m: { id: "m", message } } },
]);
const EXPORT = {
  "conversations.json": CHATS,
  "chat.html": `<html><script>var jsonData = ${CHATS}</script></html>`,
  "user.json": '{"phone_number":"+15550100"}',
  "uploads/letter.md": "# Letter\n\nDear doctor\n",
};
const NOTES = "# Notes\n\nI plan to quit in May\n";

function folderWith(files, folder = tempFolder()) {
  for (const [path, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

function committed(files = {}) {
  const project = tempProject();
  folderWith(files, project.root);
  project.commit();
  return project;
}

const changesIn = (project) => project.git("status", "--porcelain", "-uall");
const memoryOf = (project) => JSON.stringify(filesUnder(project.path(".memory")));
const scopesOf = async (project, words) => (await project.memory.search(words)).map(({ scope }) => scope);
const linksOf = (project) => JSON.parse(project.read(".memory/config.json")).links ?? [];

describe("chats and what lies beside them", () => {
  test.each([false, true])("an unzipped export puts nothing in the repository (share: %s)", async (share) => {
    const project = committed();
    const { sources } = await project.memory.import({ paths: [folderWith(EXPORT)], share });
    expect(sources.every((source) => source.private && !source.canBeShared)).toBe(true);
    expect(changesIn(project)).toBe("");
    expect(await project.memory.search("epilepsy")).toMatchObject([{ kind: "chat", scope: "private" }]);
    expect(await project.memory.search("15550100")).toEqual([]);
    expect(project.warnings).toMatchObject([{ message: expect.stringContaining("chat.html, user.json") }]);
  });

  test("nor does one that was unzipped in the project, or whose files are named one by one", async () => {
    const project = committed();
    folderWith(EXPORT, project.path("export"));
    await project.memory.import({ paths: ["export"] });
    await project.memory.import({ paths: ["export/conversations.json", "export/user.json"], share: true });
    expect(memoryOf(project)).not.toMatch(/epilepsy|15550100/);
    expect(await scopesOf(project, "epilepsy")).toEqual(["private"]);
  });

  test("nor does an export that is too damaged to be recognised", async () => {
    const project = committed();
    await project.memory.import({ paths: [folderWith({ ...EXPORT, "conversations.json": `// mine\n${CHATS}` })] });
    expect(changesIn(project)).toBe("");
    expect(await project.memory.export()).not.toMatch(/epilepsy|15550100/);
  });

  test("a host's transcript folder gives private chats and private facts", async () => {
    const [old, project] = [tempProject(), committed()];
    const session = claudeSession(old, "s1", { hooks: false });
    await session.turn("The merger closes on Friday");
    const folder = folderWith(
      {
        "s1/tool-results/a.txt": "payroll",
        "memory/role.md": "---\nname: role\ndescription: Keeps walruses\ntype: project\n---\nSince May.\n",
      },
      dirname(session.path),
    );
    await project.memory.import({ paths: [folder], share: true });
    expect(changesIn(project)).toBe("");
    expect([await scopesOf(project, "merger"), await scopesOf(project, "walruses")]).toEqual([
      ["private"],
      ["private"],
    ]);
  });
});

describe("outside and ignored sources", () => {
  test("an outside file is private, the summary says so, and --share moves its copy to the team", async () => {
    const project = committed();
    const folder = folderWith({ "TODO.md": "- [ ] Feed the otter\n", "plan.txt": "Otter budget" });
    expect(project.run(["import", folder]).stdout).toMatch(/\(private\)[\s\S]*only you[\s\S]*--share/);
    await project.memory.task.done("Feed the otter");
    expect(changesIn(project)).toBe("");

    expect(project.run(["import", folder, "--share", "--dry-run"]).stdout).toContain("2 records would be added");
    expect(changesIn(project)).toBe("");
    expect(project.run(["import", folder, "--share"]).stdout).toMatch(/\(shared\)[\s\S]*everyone who can read/);
    expect(await project.memory.list({ kind: "task", all: true })).toMatchObject([{ scope: "shared", status: "done" }]);
    expect(await scopesOf(project, "budget")).toEqual(["shared"]);
    expect((await project.memory.import({ paths: [folder] })).sources).toMatchObject([{ private: false, added: 0 }]);
  });

  test("sharing a file leaves another of the same name private", async () => {
    const project = committed();
    const [own, team] = ["My otter", "Our lemur"].map((text) => join(folderWith({ "notes.txt": text }), "notes.txt"));
    await project.memory.import({ paths: [own, team] });
    await project.memory.import({ paths: [team], share: true });
    expect([await scopesOf(project, "otter"), await scopesOf(project, "lemur")]).toEqual([["private"], ["shared"]]);
  });

  test("sharing takes a person, and a path", async () => {
    const project = committed();
    const paths = [folderWith({ "a.txt": "Otter" })];
    await expect(project.open({ by: "agent" }).import({ paths, share: true })).rejects.toMatchObject({
      code: "needs-person",
    });
    await expect(project.memory.import({ share: true })).rejects.toThrow("what to share");
  });

  test("an ignored file is the person's own link, and reaches no view", async () => {
    const project = committed({ ".gitignore": "/WORKING_NOTES.md\n", "WORKING_NOTES.md": NOTES });
    expect((await project.memory.import()).sources).toMatchObject([{ how: "linked", private: true }]);
    project.write("WORKING_NOTES.md", NOTES.replace("May", "June"));
    expect((await project.memory.brief()).text).toContain("quit in June");
    expect(await scopesOf(project, "quit")).toEqual(["private"]);
    expect(changesIn(project)).toBe("");
    expect(memoryOf(project)).not.toContain("quit");
    for (const format of ["md", "json"]) expect(await project.memory.export({ format })).not.toContain("quit");
  });

  test("in a folder of both sorts, only the team's files are the team's, even with --share", async () => {
    const project = committed({
      ".gitignore": "mine.md\n",
      ".claude/rules/money.md": "Keep totals in cents.\n",
      ".claude/rules/mine.md": "Call me Captain.\n",
    });
    for (const options of [{}, { share: true }, { share: true, copy: true }]) {
      await project.memory.import({ paths: [".claude/rules"], ...options });
      expect([await scopesOf(project, "cents"), await scopesOf(project, "Captain")]).toEqual([["shared"], ["private"]]);
      expect(memoryOf(project)).not.toMatch(/Captain|mine/);
    }
  });

  test.each(["docs/adr", "0001-use-otters.md"])("a link changes hands when git's rule for %s does", async (rule) => {
    const project = committed();
    project.write("docs/adr/0001-use-otters.md", "# 1. Use otters\n\n## Status\n\nAccepted\n");
    for (const isIgnored of [false, true, false]) {
      project.write(".gitignore", isIgnored ? rule : "");
      await project.memory.import({ paths: ["docs/adr"] });
      expect(linksOf(project)).toEqual(isIgnored ? [] : ["docs/adr"]);
      expect(await project.memory.list()).toMatchObject([{ scope: isIgnored ? "private" : "shared" }]);
    }
  });

  test("an ignored file that is named with --share is copied, and no longer linked", async () => {
    const project = committed({ ".gitignore": "TODO.md\n", "TODO.md": "- [ ] Feed the otter\n" });
    await project.memory.import();
    await project.memory.import({ paths: ["TODO.md"], share: true });
    expect(await project.memory.list({ kind: "task" })).toMatchObject([{ scope: "shared" }]);
    expect(linksOf(project)).toEqual([]);
  });

  test("when git fails, nothing of the project is taken, and the import says why", async () => {
    const project = committed({ ".gitignore": "secret/\n", "secret/TODO.md": "- [ ] Quit\n" });
    project.write(".git/index", "damaged");
    for (const paths of [[], ["secret/TODO.md"]]) {
      const { sources, problems } = await project.memory.import({ paths });
      expect([sources, codes(problems)]).toEqual([[], ["git-failed"]]);
    }
    expect(memoryOf(project)).not.toMatch(/secret\/|Quit/);
  });

  test.runIf(isPosix)("a link to an ignored file gives it to neither import nor export", async () => {
    const project = committed({ ".gitignore": ".env\nnotes.md\n", ".env": "PW=narwhal", "notes.md": "narwhal" });
    mkdirSync(project.path(".memory/rules"), { recursive: true });
    symlinkSync("../../.env", project.path(".memory/rules/setup.md"));
    symlinkSync("notes.md", project.path("AGENTS.md"));
    await project.memory.import({ paths: ["AGENTS.md"], copy: true });
    await project.memory.import({ copy: true });
    for (const format of ["md", "json"]) expect(await project.memory.export({ format })).not.toContain("narwhal");
  });
});

describe("drafts", () => {
  async function drafted() {
    const project = committed();
    const session = claudeSession(project);
    await session.start();
    await session.turn("From now on, close the Leeds office.");
    const [draft] = (await project.memory.synthesize()).drafts;
    return { project, draft };
  }

  test("one from a chat is saved privately, until a person shares it", async () => {
    const { project, draft } = await drafted();
    expect(draft.private).toBe(true);
    expect(await project.memory.drafts.accept(draft.id)).toMatchObject({ kind: "rule", scope: "private" });
    expect((await project.memory.brief()).text).toMatch(/Leeds office.*private/);
    expect(memoryOf(project)).not.toContain("Leeds");
    await expect(project.open({ by: "agent" }).drafts.accept(draft.id, { share: true })).rejects.toMatchObject({
      code: "needs-person",
    });
    await project.memory.drafts.accept(draft.id, { share: true });
    expect(await project.memory.list({ kind: "rule" })).toMatchObject([{ scope: "shared" }]);
  });

  test("one from a log has the log's scope", async () => {
    const project = committed();
    await project.memory.log({ title: "Mail", request: "From now on, queue mail." });
    const log = "## 2026-01-02\n\n### Request\n\nFrom now on, close the Leeds office.\n";
    await project.memory.import({ paths: [join(folderWith({ "WORKLOG.md": log }), "WORKLOG.md")] });
    for (const { id } of (await project.memory.synthesize()).drafts) await project.memory.drafts.accept(id);
    const decisions = await project.memory.list({ kind: "rule" });
    expect(decisions.map(({ title, scope }) => `${scope}: ${title}`).sort()).toEqual([
      "private: Close the Leeds office",
      "shared: Queue mail",
    ]);
  });
});

describe("the fix of why", () => {
  const LEAVE = "I am on medical leave, keep replies short";
  async function scopeOfFix(project, words) {
    const { input } = (await project.memory.why(words)).action;
    return ["global", "private"].find((scope) => input[scope]) ?? "shared";
  }

  test.each(["shared", "private", "global"])("keeps a %s record's scope", async (scope) => {
    const project = committed();
    const flags = scope === "shared" ? {} : { [scope]: true };
    await project.memory.remember({ text: LEAVE, expires: "2020-06-01", ...flags });
    expect(await scopeOfFix(project, "medical leave")).toBe(scope);
    const old = await project.memory.rule({ text: "Address me as Captain", ...flags });
    await project.memory.rule({ text: "Use no titles", supersedes: old.id, ...flags });
    expect(await scopeOfFix(project, old.id)).toBe(scope);
  });

  test("keeps a forgotten private fact private", async () => {
    const project = committed();
    await project.memory.forget((await project.memory.remember({ text: LEAVE, private: true })).id);
    expect(await scopeOfFix(project, LEAVE)).toBe("private");
  });

  test("keeps the words of a conversation private", async () => {
    const project = committed();
    const session = claudeSession(project, "s1", { hooks: false });
    await session.turn(LEAVE);
    await session.compact();
    expect(await scopeOfFix(project, "medical leave")).toBe("private");
  });
});

test("a private rule is in the brief, and in no file of the project", async () => {
  const project = committed();
  project.run(["rule", "Answer me in German", "--private"]);
  expect((await project.hook("SessionStart.startup")).context).toMatch(/Answer me in German.*private/);
  expect(titles(await project.memory.list({ kind: "rule" }))).toEqual(["Answer me in German"]);
  expect(JSON.stringify(filesUnder(project.root))).not.toContain("German");
});

test("only a private record can cite a file that git ignores", () => {
  const project = tempProject();
  project.write(".gitignore", "private/\n");
  project.write("private/dismissal.md", "A plan\n");
  const args = ["remember", "See the plan", "--cite", "private/dismissal.md"];
  expect(project.json(args).error.code).toBe("bad-citation");
  expect(project.json([...args, "--private"]).cites).toHaveLength(1);
});

test("the rule file that init made is not offered for import", () => {
  const project = tempProject();
  project.write("CLAUDE.md", "Use tabs.\n");
  project.run(["init", "--host", "cursor"]);
  expect(project.has(".cursor/rules/memslip.mdc")).toBe(true);
  expect(project.json(["import"]).sources.map(({ source }) => source)).toEqual(["CLAUDE.md"]);
});
