// Each surface words advice for itself. Neither MCP nor the page may advise a flag.
import { expect, test } from "vitest";
import { commandOf } from "../../src/core/records/action.ts";
import { formWith } from "../../src/surfaces/web/form/fields.ts";
import { connect } from "../support/mcp.ts";
import { tempProject } from "../support/project.ts";
import { startUi } from "../support/ui.ts";

/** A file's name has two hyphens before its id, but never after a space. */
const FLAG = /[\s`"(]--[a-z]/;

/** A project in which most calls below go wrong, or earn a hint. */
async function troubled() {
  const project = tempProject();
  const { memory } = project;
  project.write("src/pool.ts", "export const size = 5;\n");
  const decision = await memory.decide({ text: "Use PostgreSQL for the orders", why: "Transactions" });
  const mine = await memory.remember({ text: "I like short answers", private: true });
  await memory.rule({ text: "Keep the handlers thin" });
  const parent = await memory.task.add({ text: "Move the orders" });
  await memory.task.add({ text: "Backfill rows", under: parent.id });
  const finished = await memory.task.done((await memory.task.add({ text: "Pick a host" })).id);
  project.write(".memory/decisions/superseded/redis--0123456789.md", "# Use Redis\n\nWhy: it is fast\n");
  return { project, decision: decision.id, mine: mine.id, parent: parent.id, finished: finished.id };
}

test("MCP advises tool calls", async () => {
  const { project, decision, mine, parent, finished } = await troubled();
  const { call } = await connect(project);
  expect(await call("brief")).toMatch(/warning: .*redis--0123456789.md: .*call remember with {"kind":"decision"/);
  for (const [tool, input, advice] of [
    ["remember", { kind: "rule", text: "Keep the handlers very thin" }, 'repeat the call with {"supersedes":["'],
    ["remember", { text: "See it", cites: ["missing.ts"] }, 'repeat the call with {"cites":["<FILE:FROM-TO>"]}'],
    ["remember", { text: "I like long answers", supersedes: [mine] }, 'repeat the call with {"private":true}'],
    ["remember", { text: "Be long", supersedes: [mine], global: true }, '{"global":false,"private":true}'],
    ["remember", { kind: "decision", text: "Use tabs" }, "Correct the arguments"],
    ["log", { title: "Tidy up" }, 'repeat the call with {"tags":["<TOPIC>"]}'],
    ["handoff", { now: "" }, 'call handoff with {"now":'],
    ["confirm", { id: decision }, `call confirm with {"id":"${decision}","cites":`],
    ["forget", { id: decision, purge: true }, `"why":"<TEXT>","supersedes":["${decision}"]}`],
    ["forget", { id: parent }, `call task with {"action":"drop","task":"${parent}"}`],
    ["task", { action: "release", task: finished }, `call task with {"action":"reopen","task":"${finished}"}`],
    ["task", { action: "done", task: "backfill" }, `call task with {"action":"done","task":"${parent}"}`],
    ["task", { action: "done", task: "nothing" }, 'call task with {"action":"list","all":true}'],
    ["show", { id: "nothing" }, 'call search with {"query":"<WORDS>"}'],
  ]) {
    const text = await call(tool, input);
    expect(text).toContain(advice);
    expect(text).not.toMatch(FLAG);
    expect(text).not.toMatch(/memslip \w/);
  }
});

test("the page advises in plain words", async () => {
  const { project, decision, mine, parent } = await troubled();
  const { call } = await startUi(project);
  for (const [name, input, advice] of [
    ["problems", {}, "Move it out of that folder, or supersede it."],
    [
      "create",
      { form: formWith("rule", "shared", { text: "Keep the handlers very thin" }) },
      'It resembles the rule "Keep the handlers thin".',
    ],
    ["create", {}, "Correct the arguments"],
    ["create", { form: formWith("fact", "shared", { text: "See it", cites: "missing.ts" }) }, "Cite a text file"],
    [
      "create",
      { form: formWith("fact", "shared", { text: "I like long answers", supersedes: mine }) },
      "make the new one private too",
    ],
    ["create", { form: formWith("log", "shared", { text: "Tidy up" }) }, "Tag it with"],
    ["confirm", { id: decision }, "Name the code"],
    ["forget", { id: decision }, "a decision that supersedes it"],
    ["forget", { id: parent }, "Drop it."],
    ["done", { task: "backfill" }, "mark it as done"],
    ["done", { task: "nothing" }, "the list of tasks"],
    ["accept", { id: "nothing" }, "the drafts that wait"],
    ["story", { id: "nothing" }, "Search for it"],
    ["browse", { limit: 0 }, "Correct the arguments"],
  ]) {
    const { error, hints = [], problems = [] } = await call(name, input);
    const text = [error, ...hints, ...problems].flatMap((each) => [each?.message, each?.hint, each?.fix]).join(" ");
    expect(text).toContain(advice);
    expect(text).not.toMatch(FLAG);
    expect(text).not.toMatch(/memslip \w/);
  }
});

test("the command line's JSON has the sentence and its action", async () => {
  const { project, decision } = await troubled();
  const { error } = project.json(["forget", decision]);
  expect(error.hint).toBe(`Record what holds now: memslip decide TEXT --why TEXT --supersedes ${decision}`);
  expect(error.action).toEqual({
    operation: "decide",
    input: { text: { placeholder: "TEXT" }, why: { placeholder: "TEXT" }, supersedes: [decision] },
  });
  const [problem] = project.json(["check"]).problems;
  expect(problem.fix).toBe(`Move it out of that folder, or replace it: ${commandOf(problem.action)}`);
});

test.each(["mcp", "hook"])("a flag before %s is an error, not silence", (command) => {
  const { status, stdout } = tempProject().run(["--json", command, "claude"]);
  expect([status, JSON.parse(stdout).error.message]).toEqual([2, `${command} must be the first argument.`]);
});
