import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../../../src/core/project/project.ts";
import { allRows } from "../../../src/core/store/state.ts";
import { forgetUndoably } from "../../../src/features/forget/undo.ts";
import { claudeSession } from "../../support/claude-session.ts";
import { tempProject, titles } from "../../support/project.ts";

const MAIL = "Outgoing mail goes through the queue";

/** A project with a chat, an unsaved instruction, its draft, a summary line, and a rule that was sent and that the line repeats. */
async function busyProject() {
  const project = tempProject();
  const { memory } = project;
  await memory.log({ title: "Queue mail", changed: `${MAIL}.` });
  await memory.log({ title: "Rename", changed: "The rota module is now called shifts." });
  const session = claudeSession(project, "s1");
  await session.start();
  await session.turn("Never deploy the billing service on Fridays.");
  await memory.synthesize();
  const rule = await memory.rule({ text: MAIL });
  await claudeSession(project, "s2").start();
  const opened = await openProject(project.root, { env: project.env, by: "person", onWarning() {} });
  onTestFinished(() => opened.close());
  const everything = async () => {
    const { entries, receipts } = opened.withState(allRows);
    const rows = [...entries, ...receipts].map((row) => JSON.stringify(row)).sort();
    return { rows, summary: project.read(opened.places.summaryFile), records: await memory.list({ all: true }) };
  };
  const ids = {
    rule: rule.id,
    chat: (await memory.list({ kind: "chat" }))[0].id,
    "unsaved instruction": /\[(\w+)\] "Never deploy/.exec((await memory.brief()).text)[1],
  };
  return { project, opened, everything, ids };
}

test.each(["rule", "chat", "unsaved instruction"])(
  "undo brings back all that went with a forgotten %s",
  async (kind) => {
    const { project, opened, everything, ids } = await busyProject();
    const before = await everything();
    const { undo } = await forgetUndoably(opened, ids[kind]);
    if (kind === "rule") expect((await everything()).summary).not.toContain(MAIL);
    else expect(await project.memory.drafts()).toEqual([]);
    await undo();
    expect(await everything()).toEqual(before);
    expect(titles(await project.memory.drafts()).join()).toContain("Never deploy");
  },
);

test("undo keeps what was written meanwhile, and brings back no words that were purged meanwhile", async () => {
  const { project, opened, everything, ids } = await busyProject();
  const undoRule = (await forgetUndoably(opened, ids.rule)).undo;
  const undoChat = (await forgetUndoably(opened, ids.chat)).undo;
  project.write(opened.places.summaryFile, `${(await everything()).summary}- My own line\n`);
  const { id } = await project.memory.remember({ text: "Never deploy the billing service on Fridays" });
  await project.memory.forget(id, { purge: true });
  await undoChat();
  await undoRule();
  const { rows, summary } = await everything();
  expect(summary).toContain(MAIL);
  expect(summary).toContain("My own line");
  expect(rows.join()).not.toContain("billing");
});
