import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../../../src/core/project/project.ts";
import { readStep } from "../../../src/features/diagnose/sessions.ts";
import { usageDetail } from "../../../src/features/diagnose/usage.ts";
import { claudeSession } from "../../support/claude-session.ts";
import { tempProject } from "../../support/project.ts";

const DAY_MS = 86_400_000;

async function opened(project) {
  const nowMs = () => Date.now() + project.clock.aheadMs;
  const core = await openProject(project.root, { env: project.env, by: "person", onWarning() {}, nowMs });
  onTestFinished(() => core.close());
  const usageOf = async ({ id }) =>
    usageDetail(core, await core.read({ depth: "files" }, ({ select }) => select({ ids: [id] })[0]));
  return { core, usageOf };
}

test("a record's use is the sum of its receipts, and follows them as they come and expire", async () => {
  const project = tempProject();
  const rule = await project.memory.rule({ text: "Money is whole cents" });
  const { usageOf } = await opened(project);
  expect(await usageOf(rule)).toMatchObject({ times: 0, unsentCause: "no-sessions", period: { since: null } });

  const first = claudeSession(project, "first");
  await first.start();
  await first.turn("Add a refund route");
  await first.compact();
  const { tokens } = (await project.memory.session("first")).sent[0].receipt.items.find(({ id }) => id === rule.id);
  expect(await usageOf(rule)).toMatchObject({ times: 2, tokens: 2 * tokens, sessions: 1 });

  await claudeSession(project, "second").start();
  expect(await usageOf(rule)).toMatchObject({
    times: 3,
    sessions: 2,
    period: { sessions: 2, keptDays: 30 },
    moments: [{ moment: "brief", times: 3 }],
    sentIn: [
      { id: "second", times: 1, firstText: 1 },
      { id: "first", title: "Add a refund route", tokens: 2 * tokens },
    ],
  });

  // Nothing expires until two later days have confirmed the clock.
  for (const id of ["a", "b", "c"]) {
    project.clock.aheadMs += 40 * DAY_MS;
    await claudeSession(project, id).start();
  }
  expect((await usageOf(rule)).sentIn.map(({ id }) => id)).toEqual(["c", "b", "a"]);
});

test("a record that was never sent says what else there is to know", async () => {
  const project = tempProject();
  const { memory } = project;
  project.write("CLAUDE.md", "# Rules\n\n- Always indent with tabs\n");
  await memory.import({ paths: ["CLAUDE.md"] });
  const [imported] = await memory.list({ kind: "rule" });
  const bound = await memory.rule({ text: "Keep migrations small", paths: "db/**" });
  const guard = await memory.rule({ text: "No printing in the server", paths: "server/**", forbid: "console.log" });
  project.write(".memory/knowledge/marmots.md", "# Marmots\n\nThey sleep all winter.\n");
  const [unused] = await memory.list({ kind: "knowledge" });
  await claudeSession(project).start();
  const late = await memory.rule({ text: "Money is whole cents" });

  const { usageOf } = await opened(project);
  const causes = [];
  for (const record of [imported, bound, guard, late, unused]) causes.push((await usageOf(record)).unsentCause);
  expect(causes).toEqual(["loaded-by-host", "waits-for-path", "guard", "newer", undefined]);
});

test("a session's commands and messages are read whole, without secrets or what was forgotten", async () => {
  const project = tempProject();
  const session = claudeSession(project);
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  await session.start();
  await session.prompt(`Deploy the shop.\n${"Then check it. ".repeat(200)}The end.`);
  await session.tool("Bash", { command: `deploy --token ${token}` }, { output: "Exit code 1", failed: true });
  await session.answer();
  await session.compact();
  const { core } = await opened(project);
  const { failures, discards } = await project.memory.session("s1");
  const textAt = async (step) => (await readStep(core, { session: "s1", step })).text;
  expect(await textAt(discards[0].prompts[0].step)).toMatch(/^Deploy the shop.\n.{3000}The end.$/);
  expect(await textAt(failures[0].step)).toMatch(/^deploy --token (?!ghp_a1)/);
  expect(await textAt(failures[0].resultStep)).toBe("Exit code 1");

  const [chat] = await project.memory.list({ kind: "chat" });
  await project.memory.forget(chat.id);
  expect([await textAt(discards[0].prompts[0].step), await textAt(failures[0].step)]).toEqual(["", ""]);
  await expect(textAt(9999)).rejects.toMatchObject({ code: "not-found" });
});
