import { expect, test } from "vitest";
import { derivedId } from "../../../src/core/records/hash.ts";
import { repository } from "../../support/branches.ts";
import { titles } from "../../support/project.ts";

const FILE = ".memory/TASKS.md";

test.each(["revert", "reopen"])("a task that was merged as done is offered again after a %s", async (how) => {
  const { project, memory, branch, squash, brief } = repository({ [FILE]: "- [ ] Release\n" });
  branch("rel");
  await memory.task.done("Release");
  project.commit();
  squash("rel");
  if (how === "revert") project.git("revert", "--no-edit", "HEAD");
  else await memory.task.reopen("Release");
  expect(await brief()).toMatch(/Release\n/);
  expect(await brief()).not.toContain("not merged");
  expect([(await memory.task.next()).title, (await memory.task.start("Release")).status]).toEqual([
    "Release",
    "in-progress",
  ]);
});

test("reopening a step reopens the task above it", async () => {
  const { project, memory } = repository({ [FILE]: "- [x] Release ✅ 2026-01-01\n  - [-] Tag\n  - [x] Build\n" });
  expect(project.run(["task", "reopen", "Tag"]).stdout).toMatch(/^Reopened/);
  expect([project.read(FILE), (await memory.task.next()).title]).toEqual([
    "- [ ] Release\n  - [ ] Tag\n  - [x] Build\n",
    "Tag",
  ]);
});

test.each([
  ["- [ ] Backend\n  - [ ] Write tests\n", "- [ ] Mobile\n  - [ ] Write tests\n"],
  ["## Backend\n- [ ] Write tests\n", "## Mobile\n- [ ] Write tests\n"],
])("an id stays with its line when a twin is put above it", async (first, twin) => {
  const { project, memory } = repository({ [FILE]: first });
  const { id } = (await memory.task.list()).at(-1);
  project.write(FILE, twin + first);
  await memory.task.list();
  project.write(FILE, twin.replace("Mobile", "Web") + twin + first);
  await memory.task.done(id);
  expect(project.read(FILE).match(/\[.\] Write/g)).toEqual(["[ ] Write", "[ ] Write", "[x] Write"]);
});

test("a mark that names a repeated task by its place in the order still holds", async () => {
  const second = derivedId("TASKS.md\nTest\n1");
  const { memory } = repository({
    [FILE]: `- [ ] Ship (AFTER: ${second})\n- [x] A\n  - [x] Test\n- [ ] B\n  - [ ] Test\n`,
  });
  expect([(await memory.task.next()).title, (await memory.check()).problems]).toEqual(["Test", []]);
});

test("a task's words are not taken for marks", async () => {
  const { memory } = repository({
    [FILE]: "- [ ] Lower the (high) water mark\n- [ ] Deploy (blocked)\n- [ ]\u00a0Two\n",
  });
  const words = ["Fix (high) memory use", "Upload fails (blocked)", "Show (IN PROGRESS) in grey"];
  for (const text of words)
    expect(await memory.task.add({ text })).toMatchObject({ title: text, status: "open", priority: "normal" });
  for (const text of [...words, "Lower the (high) water mark"]) expect((await memory.task.done(text)).title).toBe(text);
  expect(await memory.task.list()).toMatchObject([{ title: "Deploy", status: "blocked" }, { title: "Two" }]);
});

test("a step can follow an unclosed fence", async () => {
  const { memory } = repository({ [FILE]: "- [ ] Parent\n  ```\n  code\n" });
  for (const text of ["One\n```\ncode", "Two"]) await memory.task.add({ text, under: "Parent" });
  expect(titles(await memory.task.list())).toEqual(["Parent", "One", "Two"]);
});
