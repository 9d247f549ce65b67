// What the page's server makes of the record form. The form itself is driven in test/browser/form.test.ts.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { formWith, listIn } from "../../src/surfaces/web/form/fields.ts";
import { merge } from "../../src/surfaces/web/form/merge.ts";
import { claudeSession } from "../support/claude-session.ts";
import { tempProject } from "../support/project.ts";
import { startUi } from "../support/ui.ts";

async function editor(project) {
  const { call } = await startUi(project);
  return async (id, change) => {
    const [{ form }] = await call("starts", { id });
    return call("update", { id, base: form, form: { ...form, ...change(form) } });
  };
}

test("a list comes back from its field as it was", () => {
  const lists = {
    paths: ["my docs/**", "src/*.{ts,js}", "a,b.md", "!x/**"],
    when: ["price, gross", 'the "list" price'],
    forbid: [" var ", "/a,b/"],
  };
  const form = formWith("rule", "shared", lists);
  for (const [name, list] of Object.entries(lists)) expect(listIn(form, name)).toEqual(list);
});

test.each([
  ["a\nb\nc", "A\nb\nc", "a\nb\nc\nd", "A\nb\nc\nd", []],
  ["a\nb", "A\nb", "a\nB", "A\nB", []],
  ["a\nb", "A\nb", "A\nb", "A\nb", []],
  ["a\r\nb\r\nc", "A\nb\nc", "a\r\nb\r\nC", "A\nb\nC", []],
  ["a\nb\nc", "A\nb\nc", "Z\nb\nC", "A\nb\nC", ["Z"]],
])("%j, typed as %j and changed to %j, merges", (base, mine, theirs, text, clashing) => {
  const { merged, clashes } = merge({ text: base }, { text: mine }, { text: theirs });
  expect([merged.text, clashes.map((clash) => clash.theirs)]).toEqual([text, clashing]);
});

test("an edit writes only what was changed", async () => {
  const project = tempProject();
  const edit = await editor(project);
  const [path, text] = [".memory/rules/a.md", "---\r\nowner: ops\r\n---\r\n<!-- top -->\r\n# Tabs\r\n\r\nAlways\r\n"];
  project.write(path, text);
  expect(await edit(path, () => ({}))).toMatchObject({ changed: false });
  await edit(path, (form) => ({ text: form.text.replace("Tabs", "Spaces") }));
  expect(project.read(path)).toBe(text.replace("Tabs", "Spaces"));
  await edit(path, (form) => ({ text: `${form.text}, even in YAML` }));
  expect((await project.memory.show(path)).body).toBe("<!-- top -->\n\nAlways, even in YAML");
});

test("an edit can empty any field, and drop one link of several", async () => {
  const project = tempProject();
  const { memory } = project;
  const edit = await editor(project);
  const [first, second] = [await memory.rule({ text: "Use Go" }), await memory.rule({ text: "Ship daily" })];
  const keys = { pin: true, paths: "src/**", require: "npm test", before: "git commit", forbidEdit: true };
  const { id } = await memory.rule({ text: "Test\nAlways", amends: [first.id, second.id], ...keys });
  await edit(id, () => formWith("rule", "shared", { text: "Test", amends: [second.id] }));
  const rule = await memory.show(id);
  expect(rule).toMatchObject({ body: "", paths: [], amends: [second.id] });
  expect([rule.pin, rule.require, rule.before, rule.forbidEdit].filter(Boolean)).toEqual([]);

  const log = await memory.log({ title: "Tidy up", changed: "All of it" });
  await edit(log.id, () => ({ changed: "" }));
  expect((await memory.show(log.id)).body).toBe("");
});

test("undoing leaves no note that a record or a chat was forgotten, and works once", async () => {
  const project = tempProject();
  const session = claudeSession(project);
  await session.start();
  await session.turn("The fixtures for the load test are in the marmot bucket.");
  await project.memory.synthesize();
  const [chat] = await project.memory.list({ kind: "chat" });
  const fact = await project.memory.remember({ text: "Staging is in Dublin", global: true });
  const { call } = await startUi(project);
  const notes = () =>
    readdirSync(project.machine.home, { recursive: true }).filter((path) => /\.forgotten.+json$/.test(path));
  for (const { id } of [chat, fact]) {
    const before = await project.memory.show(id);
    await call("forget", { id });
    await expect(project.memory.show(id)).rejects.toMatchObject({ code: "not-found" });
    expect(notes()).toHaveLength(1);
    await call("undoForget", { id });
    expect(notes()).toEqual([]);
    expect(await project.memory.show(id)).toEqual(before);
    expect((await call("undoForget", { id })).error.code).toBe("not-found");
  }
});
