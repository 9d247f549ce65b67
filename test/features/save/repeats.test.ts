import { expect, test } from "vitest";
import { tempProject } from "../../support/project.ts";

test.each([
  ["rule", { text: "No console calls" }],
  ["remember", { text: "The pool holds ten" }],
  ["decide", { text: "Use a pool", why: "Speed" }],
  ["log", { title: "Add a pool", changed: "The pool" }],
])("%s with the same words adds new tags and citations to the record, once", async (operation, words) => {
  const { memory, write } = tempProject();
  write("pool.ts", "const SIZE = 10;\nconst WAIT = 5;\n");
  const { id } = await memory[operation]({ ...words, tags: "db", cites: "pool.ts:1" });
  const again = { ...words, tags: "pool", cites: ["pool.ts:1", "pool.ts:2"] };
  expect(await memory[operation](again)).toMatchObject({ id, changed: true });
  expect(await memory.show(id)).toMatchObject({
    tags: ["db", "pool"],
    cites: [expect.stringContaining("pool.ts:1-1"), expect.stringContaining("pool.ts:2-2")],
  });
  expect(await memory[operation](again)).toMatchObject({ id, changed: false });
});

test("a fact with the same words takes the type that is given", async () => {
  const { memory } = tempProject();
  const { id } = await memory.remember({ text: "Staging is down" });
  expect(await memory.remember({ text: "Staging is down", type: "status" })).toMatchObject({ id, type: "status" });
});
