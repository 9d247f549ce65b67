import { describe, expect, test } from "vitest";
import { codes, tempProject, titles } from "../../support/project.ts";

const adr = (title, status, label = "Status") =>
  `# ${title}\n\nDate: 2026-02-01\n\n## ${label}\n\n${status}\n\n## Context\n\nThe shop needs it.\n\n## Decision\n\n${title}.\n`;

function projectWith(files, options = {}) {
  const project = tempProject(options);
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  project.commit();
  return project;
}

const inForce = async ({ memory }) => titles(await memory.list({ kind: "decision" })).sort();

describe.each([false, true])("with copy: %s", (copy) => {
  async function imported(files) {
    const project = projectWith(files);
    const { problems } = await project.memory.import({ copy });
    expect((await project.memory.check()).problems.filter(({ severity }) => severity === "error")).toEqual([]);
    return { project, problems, decisions: await inForce(project) };
  }

  test("adr-tools' Superceded retires a decision, with or without a successor", async () => {
    const { decisions } = await imported({
      "doc/adr/0001-cron.md": adr("1. Use cron", "Superceded by [2. Use timers](0002-timers.md)"),
      "doc/adr/0002-timers.md": adr("2. Use timers", "Accepted"),
      "doc/adr/0003-ftp.md": adr("3. Use FTP", "Superceded"),
    });
    expect(decisions).toEqual(["2. Use timers"]);
  });

  test("a proposed or rejected decision is not in the brief, and search says what it is", async () => {
    const { project, decisions } = await imported({
      "docs/adr/0001-queue.md": adr("1. Очередь", "Предложено", "Статус"),
      "docs/adr/0002-ftp.md": adr("2. FTP", "Отклонено", "Статус"),
    });
    expect(decisions).toEqual([]);
    expect((await project.memory.brief()).text).not.toMatch(/Очередь|FTP/);
    const prompt = "Should the shop upload by FTP?";
    expect((await project.hook("UserPromptSubmit", { prompt })).text).not.toContain("FTP");
    expect(await project.memory.search("ftp")).toMatchObject([{ kind: "knowledge", title: "2. FTP [rejected]" }]);
  });

  test("a status that cannot be read is reported", async () => {
    const { problems, decisions } = await imported({ "docs/adr/0001-a.md": adr("Use FTP", "Simmering") });
    expect([decisions, codes(problems)]).toEqual([[], ["unknown-status"]]);
  });

  test("a decision does not come back when its successor is out of force too", async () => {
    const { decisions } = await imported({
      "adr/0001-a.md": adr("Use cron", "Superseded by ADR-2"),
      "adr/0002-b.md": adr("Use timers", "Deprecated"),
      "adr/0003-c.md": adr("Use FTP", "Accepted"),
      "adr/0004-d.md": adr("Use SFTP", "Deprecated\n\nSupersedes ADR-3"),
      "adr/0005-e.md": adr("Use cookies", "Accepted"),
      "adr/drafts/0006-f.md": adr("Use tokens", "Supersedes [5](../0005-e.md)"),
    });
    expect(decisions).toEqual(["Use cookies"]);
  });

  test("a file of several decisions in a folder is a book, and a workflow holds none", async () => {
    const { decisions } = await imported({
      ".context/decisions/backend.md":
        "# backend\n\n## [2026-02-03] Use a queue\n\n**Status**: Accepted\n\n## [2026-01-09] Use cookies\n\n**Status**: Accepted\n",
      ".windsurf/workflows/adr.md":
        "# Writing one\n\n## Step 1: Pick a number\n\nLook.\n\n## Step 2: List it\n\nAdd a row.\n",
    });
    expect(decisions).toEqual(["Use a queue", "Use cookies"]);
  });
});

test("an ADR that is dropped into the memory folder keeps its standing", async () => {
  const guard = "---\npaths: [src]\nforbid: [sftp]\n---\n";
  const project = projectWith({
    "src/a.ts": "",
    ".memory/decisions/0001-timers.md": adr("Use **timers**", "Accepted"),
    ".memory/decisions/0002-ftp.md": guard + adr("Use FTP", "Rejected"),
    ".memory/decisions/0003-cron.md": guard + adr("Use cron", "Superceded by [1](0001-timers.md)"),
    ".memory/decisions/0004-mail.md": adr("Use mail", "Simmering"),
    ".memory/decisions/archive/0005-fax.md": adr("Use fax", "Accepted"),
    ".memory/decisions/superseded/0006-post.md": adr("Use post", "Accepted"),
    ".memory/decisions/template.md": adr("Name it", "Proposed | Accepted | Rejected"),
  });
  expect(await inForce(project)).toEqual(["Use timers"]);
  expect(codes((await project.memory.check()).problems)).toEqual(["unknown-status"]);
  expect(project.run(["brief", "--path", "src/a.ts"]).stdout).toMatch(/^No rule/);
});

test("a saved decision is in force whatever its words, until someone gives it a status", async () => {
  const project = tempProject();
  await project.memory.decide({ text: "New orders (draft)", why: "Status: pending, until they are paid" });
  const [{ path }] = await project.memory.list();
  expect(await inForce(project)).toEqual(["New orders (draft)"]);
  project.write(path, `${project.read(path)}\n## Status\n\nRejected\n`);
  expect(await inForce(project)).toEqual([]);
});

test("a source gives only the decisions that are in force, and names a status that it cannot read", async () => {
  const source = projectWith(
    {
      "docs/decisions/0001-timers.md": adr("Use timers", "Accepted"),
      "docs/decisions/0002-ftp.md": adr("Use FTP", "Proposed"),
      "docs/decisions/0003-mail.md": adr("Use mail", "Simmering"),
      "docs/decisions/adr-template.md": adr("{short title}", "{proposed | accepted}"),
      "docs/decisions/index.md": "# Decisions\n\nThese are ours.\n",
    },
    { memory: false },
  );
  const project = tempProject();
  const added = project.json(["source", "add", source.root, "--name", "team"]);
  expect(titles(await project.memory.list({ all: true }))).toEqual(["Use timers"]);
  expect(added.notes).toContainEqual(expect.stringMatching(/0003-mail.md.*Simmering/));
});
