import { expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { tempProject, titles } from "../../support/project.ts";

async function withDrafts() {
  const project = tempProject();
  const session = claudeSession(project);
  await session.start();
  await session.turn("Never deploy on Fridays.");
  await session.turn("Always squash commits before merging.");
  const { drafts } = await project.memory.synthesize();
  const [fridays, squash] = ["Fridays", "squash"].map((word) => drafts.find(({ title }) => title.includes(word)));
  return { project, memory: project.memory, fridays, squash };
}

test("several drafts are rejected at once, or none if an id is mistyped", async () => {
  const { project, memory, fridays, squash } = await withDrafts();
  expect(project.run(["drafts", "reject", fridays.id, "zzzz"]).stderr).toContain("Nothing was rejected");
  expect(await memory.drafts()).toHaveLength(2);
  expect(project.json(["drafts", "reject", fridays.id, squash.id, fridays.id.slice(0, 6)])).toEqual([fridays, squash]);
  expect(await memory.drafts()).toEqual([]);
});

test("a restored draft waits again, and its instruction is back in the brief", async () => {
  const { project, memory, fridays } = await withDrafts();
  const before = (await memory.brief()).text;
  await memory.drafts.reject(fridays.id);
  expect((await memory.brief()).text).not.toBe(before);
  expect(project.json(["drafts", "restore", fridays.id])).toEqual(fridays);
  expect(await memory.drafts()).toContainEqual(fridays);
  expect((await memory.brief()).text).toBe(before);
  const { source, quote } = fridays;
  await memory.drafts.add({ text: fridays.title, kind: "rule", source, quote });
  await expect(memory.drafts.restore(fridays.id)).rejects.toMatchObject({ code: "not-found" });
});

test("forgetting a chat leaves no rejected draft of it to restore", async () => {
  const { memory, fridays } = await withDrafts();
  await memory.drafts.reject(fridays.id);
  await memory.forget(fridays.source);
  await expect(memory.drafts.restore(fridays.id)).rejects.toMatchObject({ code: "not-found" });
});

test("restoring an accepted draft removes its record, also after it was shared", async () => {
  const { project, memory, fridays } = await withDrafts();
  await memory.drafts.accept(fridays.id);
  await memory.drafts.accept(fridays.id, { share: true });
  await expect(project.open({ by: "agent" }).drafts.restore(fridays.id)).rejects.toMatchObject({
    code: "needs-person",
  });
  await memory.drafts.restore(fridays.id);
  expect(await memory.list({ kind: "rule" })).toEqual([]);
  expect(await memory.drafts()).toContainEqual(fridays);
});

test.each([
  ["changed since", ({ memory }, id) => memory.edit(id, { tags: "release" })],
  ["committed", (project) => project.commit()],
  ["linked", ({ memory }, id) => memory.rule({ text: "Ship on any day", supersedes: id })],
])("a record that has been %s is not removed", async (reason, change) => {
  const { project, memory, fridays } = await withDrafts();
  const { id } = await memory.drafts.accept(fridays.id, { share: true });
  await change(project, id);
  await expect(memory.drafts.restore(fridays.id)).rejects.toThrow(reason);
  expect((await memory.show(id)).title).toContain("Fridays");
});

test("a record that was there before the draft was accepted is not removed", async () => {
  const { memory, fridays } = await withDrafts();
  await memory.rule({ text: "Releases wait for Monday" });
  await memory.drafts.accept(fridays.id, { text: "Releases wait for Monday", share: true });
  await memory.drafts.restore(fridays.id);
  expect(titles(await memory.list({ kind: "rule" }))).toEqual(["Releases wait for Monday"]);
});
