import { relative } from "node:path";
import { expect, test } from "vitest";
import { agentIn, NO_FORCE } from "../../support/guards.ts";
import { tempFolder, tempProject } from "../../support/project.ts";

test("a person's own rule is sent and enforced in every project, to subagents too, and the project's wins", async () => {
  const first = tempProject();
  await first.memory.rule({ ...NO_FORCE, global: true });
  const second = tempProject({ machine: first.machine });
  const agent = agentIn(second);
  for (const { context } of [await agent.start(), await agent.fire("SubagentStart")])
    expect(context).toMatch(/in a conflict, the project's rule wins\)\n.*Never force a push/);
  expect((await agent.tryCommand("git push --force")).decision).toBe("deny");
});

test.each([
  ["From now on, answer in German.", true],
  ["Always call me Al.", true],
  ["I prefer short answers, so never write a summary for me.", true],
  ["From now on, use pnpm.", false],
  ["Never commit to main.", false],
])("%j is kept out of the repository: %s", async (prompt, isPersonal) => {
  const { context } = await agentIn(tempProject()).prompt(prompt);
  expect(context).toContain("standing instruction");
  expect(context.includes("`memslip rule TEXT --global`")).toBe(isPersonal);
});

test("a draft can be saved for all of a person's projects", async () => {
  const project = tempProject();
  const log = await project.memory.log({ title: "Work", pitfalls: "Long answers were not read" });
  const draft = await project.memory.drafts.add({
    text: "Keep answers short",
    kind: "rule",
    source: log.id,
    quote: "Long answers were not read",
  });
  expect(project.json(["drafts", "accept", draft.id, "--global"]).scope).toBe("global");
});

test("search --everywhere finds a person's other projects, from any folder, and not for an agent", async () => {
  const shop = tempProject();
  const blog = tempProject({ machine: shop.machine });
  await shop.memory.log({ title: "Retry webhooks", pitfalls: "Events arrive twice" });
  await blog.memory.remember({ text: "Webhooks are signed", global: true });
  const args = ["search", "webhooks", "--everywhere"];
  expect(blog.json(args)).toHaveLength(2);
  expect(blog.json(args)).toContainEqual(expect.objectContaining({ title: "Retry webhooks", project: shop.root }));
  expect(blog.run(args, { cwd: relative(blog.root, tempFolder()) }).stdout).toContain(`in ${shop.root}`);
  expect(blog.json(args, { env: { CLAUDECODE: "1" } }).error.code).toBe("needs-person");
  expect(blog.json(["search", "webhooks"])).toHaveLength(1);
});
