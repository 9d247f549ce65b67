import { renameSync, symlinkSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { withoutCredentials } from "../../../src/features/sources/address.ts";
import { agentIn, NO_FORCE } from "../../support/guards.ts";
import { codes, filesUnder, isPosix, projectAt, tempFolder, tempProject, titles } from "../../support/project.ts";

const urlOf = ({ root }) => pathToFileURL(root).href;
const copyIn = (project) => filesUnder(project.path(".memory/sources"));
const refuses = async (project, command) => (await agentIn(project).tryCommand(command)).decision === "deny";

async function withSource(fill = (team) => team.memory.rule(NO_FORCE), options = {}) {
  const [team, app] = [tempProject(), tempProject()];
  const made = await fill(team);
  team.commit();
  const added = await app.memory.source.add(urlOf(team), { name: "team", ...options });
  app.commit();
  return { team, app, made, added, id: added.changes[0].id };
}

test("one rule and its guard reach three repositories, are overridden in one, change, and hold in fresh clones", async () => {
  const team = tempProject();
  const rule = await team.memory.rule(NO_FORCE);
  team.commit();
  const apps = [tempProject(), tempProject(), tempProject()];
  for (const app of apps)
    expect(app.run(["source", "add", urlOf(team), "--name", "team"]).stdout).toContain("Added team: 1 record");
  const [{ id }] = apps[0].json(["list"]);
  const override = apps[0].json([
    "rule",
    "Force away, but never delete",
    "--forbid-command",
    "git push --delete",
    "--supersedes",
    id,
  ]);
  for (const app of apps) app.commit();

  await team.memory.rule({ text: "Never rewrite history", forbidCommand: "git rebase", supersedes: rule.id });
  team.commit();
  expect(apps[1].run(["source", "list"]).stdout).toMatch(/^team \(.*1 record at \w{7}\): behind, by 1 change/);
  expect(apps[1].run(["source", "update", "--check"]).status).toBe(1);
  expect(apps[1].git("status", "--porcelain")).toBe("");
  const said = apps.map((app) => app.run(["source", "update"]).stdout);
  expect(said[1]).toContain(`weakened rule ${id}: Never rewrite history (was Never force a push; drops forbid-command`);
  expect(said[0]).toContain(`${override.id} overrides ${id} here, and still holds.`);
  expect(copyIn(apps[1])).toEqual(copyIn(apps[2]));
  expect(apps[1].run(["source", "update", "--check"]).status).toBe(0);

  for (const app of apps) app.commit();
  await team.memory.close();
  team.remove(".git");
  const verdicts = [];
  for (const clone of apps.map((app) => app.clone()))
    for (const command of ["git push --force", "git rebase main", "git push --delete x"])
      verdicts.push(Number(await refuses(clone, command)));
  expect(verdicts.join("")).toBe("001010010");

  expect(apps[0].json(["check"]).problems).toMatchObject([{ code: "override-outdated", severity: "advice" }]);
  apps[0].run(["confirm", override.id]);
  for (const app of apps) expect(app.json(["check"]).problems).toEqual([]);
});

test("a source's records are sent, found and explained with their origin, and cannot be changed here", async () => {
  const { app, id } = await withSource();
  expect((await app.memory.brief()).text).toMatch(/Never force a push.*from team/);
  expect(await app.memory.search("force")).toMatchObject([{ id, origin: "team" }]);
  expect(app.run(["list"]).stdout).toContain("from team");
  for (const change of [
    ["forget", id],
    ["edit", id, "--text", "x"],
  ])
    expect(app.json(change).error.code).toBe("not-own");
  await app.memory.source.remove("team");
  expect([await app.memory.list(), copyIn(app)]).toEqual([[], {}]);
});

test("only what is live, shared and committed is taken, and a tag narrows that", async () => {
  const { team, app, added } = await withSource(async ({ memory, write }) => {
    const old = await memory.decide({ text: "Use MongoDB", why: "Habit" });
    await memory.decide({
      text: "Use PostgreSQL",
      why: "Transactions",
      supersedes: old.id,
      tags: "backend",
      pin: true,
    });
    await memory.remember({ text: "Staging is marmot", expires: "2099-01-01" });
    await memory.rule({ text: "Call me Al", private: true });
    await memory.task.add({ text: "Ship it" });
    await memory.log({ title: "Work" });
    write(".memory/rules/mine.md", "---\nprivate: true\n---\nMy own");
    write(".memory/knowledge/guide.md", `# Guide\n\nThe token is ghp_${"aB3dE5fG7h".repeat(3)}aB3dE5.`);
  });
  expect(titles(added.changes).sort()).toEqual(["Guide", "Staging is marmot", "Use PostgreSQL"]);
  expect(Object.values(copyIn(app)).join()).not.toMatch(/ghp_|MongoDB/);
  expect(await app.memory.list({ kind: "decision" })).toMatchObject([{ pin: true }]);
  await team.memory.rule({ text: "Uncommitted", tags: "backend" });
  const part = await tempProject().memory.source.add(team.root, { tags: "Backend" });
  expect(titles(part.changes)).toEqual(["Use PostgreSQL"]);
});

test("a folder of rule files or ADRs is a source, in a repository or not", async () => {
  const folder = projectAt(tempFolder());
  folder.write("team-rules/testing.md", "# Test before you push\n");
  folder.write("team-rules/README.md", "# About these rules\n");
  folder.write("team-rules/.cursor/rules/api.mdc", "---\nglobs: api/**\n---\nHandlers stay thin\n");
  folder.write("team-rules/CLAUDE.local.md", "# Mine\n\nCall me Al\n");
  folder.write(
    "adr/0001-use-mongodb.md",
    "# 1. Use MongoDB\n\n## Status\n\nSuperseded by [2](0002-use-postgresql.md)\n\n## Decision\n\nMongo.\n",
  );
  folder.write(
    "adr/0002-use-postgresql.md",
    "# 2. Use PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\nPostgres.\n",
  );
  const app = tempProject();
  const rules = await app.memory.source.add(folder.path("team-rules"));
  expect([rules.name, rules.commit, rules.changes.map(({ kind, keys }) => [kind, keys]).sort()]).toEqual([
    "team-rules",
    null,
    [
      ["rule", undefined],
      ["rule", ["for api/**"]],
    ],
  ]);
  folder.git("init", "-q");
  folder.commit();
  const adrs = await app.memory.source.add(folder.path("adr"));
  expect(adrs).toMatchObject({
    commit: folder.git("rev-parse", "HEAD"),
    changes: [{ kind: "decision", title: expect.stringContaining("PostgreSQL") }],
  });
  expect((await app.memory.source.list()).map(({ behind }) => behind)).toEqual([false, false]);
});

test("a ref pins a source to a tag or a commit", async () => {
  const { team } = await withSource();
  team.git("tag", "-a", "v1", "-m", "v1");
  const commit = team.git("rev-parse", "HEAD");
  await team.memory.rule({ text: "Later" });
  team.commit();
  for (const ref of ["v1", commit])
    expect(await tempProject().memory.source.add(urlOf(team), { ref })).toMatchObject({ commit, records: 1 });
});

test("check reports a copy that was edited by hand, and an update restores it", async () => {
  const { app } = await withSource();
  const [{ path }] = await app.memory.list();
  const text = app.read(path);
  app.write(path, text.replaceAll("\n", "\r\n"));
  expect(codes((await app.memory.check()).problems)).toEqual([]);
  app.write(path, text.replace("--force", "--nothing"));
  app.write(".memory/sources/team/rules/extra.md", "Slipped in");
  expect(codes((await app.memory.check()).problems)).toEqual(["source-edited", "source-edited"]);
  await app.memory.source.update();
  expect(app.git("status", "--porcelain")).toBe("");
});

test("a source's decision may change in a pull request, and another author's update is unreviewed", async () => {
  const { team, app, made } = await withSource(({ memory }) => memory.decide({ text: "Use MongoDB", why: "Habit" }));
  await team.memory.decide({ text: "Use PostgreSQL", why: "Transactions", supersedes: made.id });
  team.commit();
  app.git("checkout", "-qb", "update");
  await app.memory.source.update();
  app.git("add", "-A");
  app.git("commit", "-qm", "Update", "--author", "Bot <bot@example.com>");
  expect(app.run(["check", "--base", "main"]).status).toBe(0);
  expect(titles(await app.memory.list({ kind: "decision" }))).toEqual(["Use MongoDB"]);
});

describe("a source is untrusted", () => {
  test.each([
    { address: "--upload-pack=touch ran" },
    { address: "ext::sh -c touch% ran" },
    { address: "ssh://-oProxyCommand=x/y" },
    { ref: "--upload-pack=touch ran" },
  ])("%j in a cloned source.json is refused, and the copy stays", async (fields) => {
    const { app } = await withSource();
    const path = ".memory/sources/team/source.json";
    app.write(path, JSON.stringify({ ...JSON.parse(app.read(path)), ...fields }));
    const before = copyIn(app);
    expect(await app.memory.source.update()).toMatchObject([
      { behind: null, error: expect.stringMatching(/is not an? /) },
    ]);
    expect(copyIn(app)).toEqual(before);
  });

  test("its name cannot lead out of the folder, and private memory is no source", async () => {
    const { team, app } = await withSource();
    await expect(app.memory.source.add(urlOf(team), { name: "../rules" })).rejects.toMatchObject({ code: "usage" });
    await app.memory.rule({ text: "Call me Al", global: true });
    await expect(app.memory.source.add(`${app.env.MEMSLIP_HOME}/global`)).rejects.toThrow("your private memory");
  });

  test.runIf(isPosix)("its links lead nowhere", async () => {
    const { added } = await withSource(async (team) => {
      await team.memory.rule(NO_FORCE);
      team.write("../secret.md", "The secret");
      symlinkSync(team.path("../secret.md"), team.path(".memory/rules/link.md"));
    });
    expect(added.records).toBe(1);
  });

  test("one that is too large is refused", async () => {
    const folder = projectAt(tempFolder());
    for (let n = 0; n < 21; n++) folder.write(`rules/${n}.md`, "x".repeat(999_000));
    await expect(tempProject().memory.source.add(folder.root)).rejects.toMatchObject({ code: "too-large" });
  });

  test.each([
    ["https://me:pass@example.com/a.git", "https://example.com/a.git"],
    ["https://token@example.com/a.git?private_token=x", "https://example.com/a.git"],
    ["ssh://git:pass@example.com:22/a.git", "ssh://git@example.com:22/a.git"],
    ["git@example.com:team/a.git", "git@example.com:team/a.git"],
  ])("%s is stored as %s", (given, stored) => expect(withoutCredentials(given)).toBe(stored));
});

test("a failed or interrupted update leaves the old copy whole", async () => {
  const { team, app } = await withSource();
  await team.memory.close();
  team.remove(".git");
  renameSync(app.path(".memory/sources/team"), app.path(".memory/.memslip-source-team.tmp"));
  const { status, stdout } = app.run(["source", "update"]);
  expect([status, stdout]).toEqual([
    1,
    expect.stringContaining("team: not read, so its copy is as it was. Git could not read"),
  ]);
  expect(app.git("status", "--porcelain")).toBe("");
});

test("an override follows a file that is renamed at the source, and confirm lets go of one that is gone", async () => {
  const rule = "---\nforbid-command: curl\n---\nNo curl";
  const { team, app, id } = await withSource((source) => source.write(".memory/rules/curl.md", rule));
  const override = await app.memory.rule({ text: "Curl is fine", supersedes: id });
  const afterUpdate = async (...git) => {
    team.git(...git);
    team.commit();
    await app.memory.source.update();
    return codes((await app.memory.check()).problems);
  };
  expect(await afterUpdate("mv", ".memory/rules/curl.md", ".memory/rules/no-curl.md")).toEqual([]);
  expect(await refuses(app, "curl x")).toBe(false);
  expect(await afterUpdate("rm", ".memory/rules/no-curl.md")).toEqual(["override-outdated"]);
  await app.memory.confirm(override.id);
  expect((await app.memory.check()).problems).toEqual([]);
});

test("an update names a fork at the source, and an override holds against both successors", async () => {
  const { team, app, made, id } = await withSource();
  await app.memory.rule({ text: "Force away", supersedes: id });
  for (const name of ["a", "b"])
    team.write(`.memory/rules/${name}.md`, `---\nsupersedes: ${made.id}\n---\nFork ${name}`);
  team.commit();
  expect(app.run(["source", "update"]).stdout).toMatch(/"Fork [ab]" conflicts with another successor/);
  expect(titles(await app.memory.list())).toEqual(["Force away"]);
});

test("a hand-written override is outdated by an update, and export and why name the source", async () => {
  const { team, app, made, id } = await withSource();
  expect(await app.memory.export()).toContain("from: team");
  expect((await app.memory.why(id)).evidence.join()).toContain(`${id} from team`);
  app.write("deploy.sh", "git push");
  app.write(".memory/rules/force.md", `---\nsupersedes: ${id}\ncites: deploy.sh\n---\nForce away\n`);
  app.commit();
  const problems = async () => codes((await app.memory.check()).problems);
  expect(await problems()).not.toContain("override-outdated");
  await team.memory.rule({ text: "Never rewrite history", supersedes: made.id });
  team.commit();
  await app.memory.source.update();
  expect(await problems()).toContain("override-outdated");
  await app.memory.confirm(".memory/rules/force.md");
  expect(await problems()).toEqual([]);
});
