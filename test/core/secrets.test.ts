import { expect, test } from "vitest";
import { codes, filesUnder, tempProject } from "../support/project.ts";

const NOTES = ".memory/knowledge/auth.md";
const CODE = "# Auth\n\nconst password = await prompt();\nconnect(user=user, password=db_password)\n";

test("code that only names a secret passes a check", () => {
  const project = tempProject();
  project.write(NOTES, CODE);
  expect(project.run(["check", "--fix"])).toMatchObject({ status: 0, stdout: "No problems.\n" });
  expect(project.read(NOTES)).toBe(CODE);
});

test("a sure match fails a check and is fixed, and a doubtful one is advice and stays", async () => {
  const project = tempProject();
  project.write(NOTES, `${CODE}POSTGRES_PASSWORD=postgres\r\nSMTP_PASSWORD=xK9[mP2vL8qW\r\n`);
  expect((await project.memory.check()).problems).toMatchObject([
    { code: "secret", severity: "error", message: "Line 6 seems to hold a password." },
    { code: "possible-secret", severity: "advice", message: "Line 5 may hold a password." },
  ]);
  const { fixed, problems } = await project.memory.check({ fix: true });
  expect([codes(fixed), codes(problems)]).toEqual([["secret"], ["possible-secret"]]);
  expect(project.read(NOTES)).toBe(`${CODE}POSTGRES_PASSWORD=postgres\r\nSMTP_PASSWORD=[REDACTED]\r\n`);
  expect(project.run(["check"]).status).toBe(0);
});

test("taking a doubtful secret out of a decision by hand is no edit", async () => {
  const project = tempProject();
  const path = ".memory/decisions/db.md";
  project.write(path, "Use one database\n\nDB_PASSWORD=swordfish\n");
  project.commit();
  project.write(path, "Use one database\n\nDB_PASSWORD=[REDACTED]\n");
  expect((await project.memory.check({ base: "HEAD" })).problems).toEqual([]);
});

test("a rule keeps the value that it is about", async () => {
  const text = 'Always pass credentials: "same-origin" to fetch';
  expect(await tempProject().memory.rule({ text })).toMatchObject({ title: text, hints: [] });
});

test("code in a JSON string is imported whole", () => {
  const project = tempProject();
  const details = "const apiKey = process.env.SHOP_KEY;\n  this.token = token;\n  start();";
  project.write("plans/work.json", JSON.stringify({ details }));
  project.run(["import", "plans/work.json"]);
  const copies = Object.values(filesUnder(project.path(".memory/knowledge"))).join();
  expect(copies).toContain("this.token = token;");
  expect(copies).not.toContain("REDACTED");
});

test("the bundle holds secretlint's current rules, and runs them on this Node", () => {
  const project = tempProject();
  const { stdout, stderr } = project.run(["remember", `Log in with gsk_${"aB3dE6gH9jK2m".repeat(4)} today`]);
  expect(stdout).toContain("Log in with [REDACTED] today");
  expect(stderr).not.toMatch(/warning/i);
});

test("a secret in a hand-written or linked file is not sent unasked", async () => {
  const project = tempProject();
  project.write(".memory/rules/mail.md", "Send mail with SMTP_PASSWORD=xK9mP2vL8qW7");
  project.write("NOTES.md", `# Staging deploys\n\nStaging deploys use the token ghp_${"aB3dE6gH9jK2".repeat(3)}\n`);
  await project.memory.import({ paths: [project.path("NOTES.md")] });
  const prompt = "How do staging deploys get their token?";
  const byHooks = [await project.hook("SessionStart.startup"), await project.hook("UserPromptSubmit", { prompt })];
  const assembled = await project.memory.assemble({ message: prompt, budgetTokens: 20_000 });
  for (const sent of [byHooks.map(({ context }) => context).join(), assembled.system]) {
    expect(sent).toContain("SMTP_PASSWORD=[REDACTED]");
    expect(sent).toContain("use the token [REDACTED]");
  }
});
