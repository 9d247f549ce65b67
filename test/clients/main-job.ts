import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { tempMachine } from "../support/project.ts";
import { session, shell } from "./session.ts";

/** What one Claude Code session learns, the next one knows: with whichever `memslip` is on the project's PATH. */
export async function expectMainJob(project) {
  const memslip = (...args) => execFileSync("memslip", args, { cwd: project.root, env: project.env, encoding: "utf8" });
  expect(memslip("init", "--host", "claude", "--yes")).toContain("Self-check passed");
  const script = [
    shell('memslip rule "Queries go through the repository layer"'),
    shell('memslip decide "Use PostgreSQL, not MongoDB" --why "Orders need transactions"'),
    shell('memslip task add "Add the orders table"'),
    shell('memslip handoff --now "The pool works" --next "Write the migration"'),
  ];
  await session(project, { script });
  project.commit();

  const elsewhere = tempMachine("Teammate");
  const clone = project.clone({ ...elsewhere, env: { ...elsewhere.env, PATH: project.env.PATH } });
  for (const place of [project, clone]) {
    const [request] = (await session(place)).turns;
    for (const text of [
      "repository layer",
      "Use PostgreSQL, not MongoDB",
      "Add the orders table",
      "Write the migration",
    ]) {
      expect(request).toContain(text);
    }
  }

  const [old] = JSON.parse(memslip("list", "--kind", "decision", "--json"));
  expect(old.by).toBe("agent");
  await session(project, {
    script: [shell(`memslip decide "Use CockroachDB" --why "Two regions" --supersedes ${old.id}`)],
  });
  const [request] = (await session(project)).turns;
  expect(request).toContain("Use CockroachDB");
  expect(request).not.toContain("PostgreSQL, not MongoDB");
}
