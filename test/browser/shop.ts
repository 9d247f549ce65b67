// A project as it might stand after a few weeks, with something of everything that the page shows.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { claudeSession } from "../support/claude-session.ts";
import { projectAt, tempProject } from "../support/project.ts";

const DAY_MS = 86_400_000;

async function standing(project, agent) {
  const { memory, clock } = project;
  project.write("src/db/pool.ts", "export const POOL_SIZE = 10;\n");
  project.write("db/migrations/001.sql", "create table orders ();\n");
  project.write(
    ".memory/PROJECT_CONTEXT.md",
    "# Harbour, an online shop\n\nTypeScript on Node, PostgreSQL and Stripe. `src/api` serves the storefront and `src/workers` runs the jobs.\n",
  );
  await memory.rule({ text: "Queries go through the repository layer", tags: "database" });
  await memory.rule({ text: "Money is whole cents, never a float", tags: "payments" });
  await memory.rule({ text: "Never edit a merged migration", paths: "db/migrations/**", tags: "database" });
  const mongo = await memory.decide({
    text: "Keep orders in MongoDB",
    why: "The schema is still moving.",
    tags: "database",
  });
  const mail = await memory.decide({ text: "Send mail from the request handler", why: "It is the simplest." });
  await memory.remember({ text: "The pool holds 10 connections", cites: "src/db/pool.ts:1", tags: "database" });
  await memory.remember({ text: "Staging is frozen for the audit", type: "status", expires: "2099-03-31" });
  await memory.remember({ text: "I review small diffs faster", type: "preference", private: true });
  await agent.log({ title: "Set up the order service", changed: "Added the order schema and its first routes." });
  project.commit("Start the order service");
  clock.aheadMs += 6 * DAY_MS;
  const postgres = await memory.decide({
    text: "Use PostgreSQL, not MongoDB",
    supersedes: mongo.id,
    tags: ["database", "orders"],
    why: "An order and its payment must change in **one transaction**.\n\n- Reports need joins across `orders` and `refunds`.\n- The team already runs it.",
  });
  await agent.log({
    title: "Move the cart to PostgreSQL",
    changed: "Carts are read from the new tables.",
    pitfalls: "Old carts hold prices as floats.",
    unclear: "Whether guest carts should expire",
    paths: "src/db/**",
    tags: "database",
  });
  project.commit("Move the cart to PostgreSQL");
  clock.aheadMs += 3 * DAY_MS;
  await memory.decide({ text: "Reports read from a replica", why: "They slowed checkout.", amends: postgres.id });
  for (const [branch, text] of [
    ["sqs", "Queue mail in SQS"],
    ["outbox", "Queue mail in an outbox table"],
  ]) {
    project.commit("Add a read replica");
    project.git("checkout", "-qb", branch, "main");
    await memory.decide({ text, why: "A slow mail server held up checkout.", supersedes: mail.id });
    project.commit(text);
  }
  project.git("checkout", "-q", "main");
  for (const branch of ["sqs", "outbox"]) project.git("merge", "-q", "--no-edit", branch);
  project.write("src/db/pool.ts", "export const POOL_SIZE = 25;\n");
  return { postgres };
}

async function tasks({ memory: { task } }, agent) {
  const { id: under } = await task.add({ text: "Move orders to PostgreSQL", priority: "high" });
  for (const text of ["Create the tables", "Backfill the old rows", "Switch reads over"])
    await task.add({ text, under });
  await task.add({ text: "Compare the totals", under: "Backfill" });
  await task.done("Create the tables");
  await agent.task.start("Backfill");
  await task.add({ text: "Shut down the MongoDB cluster", after: under });
  await task.block((await task.add({ text: "Accept payments in Brazil" })).id, "waiting for the licence");
  await task.add({ text: "Retry failed webhooks", priority: "high" });
  await task.add({ text: "Show the refund status to customers" });
  await task.add({ text: "Translate the receipts", priority: "backlog" });
  await task.done((await task.add({ text: "Rate-limit the login form" })).id);
}

const WORK = [
  ["Backfill the old orders into PostgreSQL, in batches.", 9000],
  ["From now on, never use default exports.", 2000],
  ["The fixtures for the load test are in the marmot bucket.", 21_000],
  ["Run it against a copy of staging.", 34_000],
  ["Why are some totals off by a cent?", 26_000],
  ["Round them as the invoices do, and run it again.", 41_000],
  ["Good. Add a progress line to the script.", 30_000],
  ["Now compare the totals month by month.", 18_000],
  ["Do old carts hold prices as floats?", 27_000],
  ["Write that up for the team.", 12_000],
];

async function sessions(project) {
  const short = claudeSession(project, "0b7c51de");
  await short.start();
  await short.turn("Remember that the payment sandbox is reset every Monday. Why do webhooks arrive twice?");
  await short.turn("We are preparing the public beta for March.");
  project.clock.aheadMs = 0;
  const long = claudeSession(project, "66844efa");
  await long.start();
  for (const [index, [prompt, tokens]] of WORK.entries()) {
    await long.prompt(prompt);
    await long.fill(tokens * 0.7);
    if (index === 0 || index === 7) await long.edit(index ? "db/migrations/004.sql" : "src/db/backfill.ts");
    await long.fill(tokens * 0.3);
    await long.answer();
    if (index === 6) await long.compact();
  }
}

export async function shop() {
  const made = tempProject();
  renameSync(made.root, join(made.root, "../harbour"));
  const project = projectAt(join(made.root, "../harbour"), made.machine);
  project.clock.aheadMs = -12 * DAY_MS;
  project.run(["init", "--yes", "--host", "claude", "--host", "codex", "--look-back", "src/db/**"]);
  project.configure({ budgets: { brief: 1100 } });
  const agent = project.open({ by: "agent", session: "claude:66844efa" });
  const ids = await standing(project, agent);
  await agent.handoff({ now: "Backfilling the orders of 2024.", next: "Compare the totals, then switch reads over." });
  await sessions(project);
  await tasks(project, agent);
  await project.memory.synthesize();
  return { project, ...ids };
}
