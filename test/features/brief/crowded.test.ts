import { expect, test } from "vitest";
import { agentIn } from "../../support/guards.ts";
import { tempProject } from "../../support/project.ts";

const idOf = (index) => `d${String(index).padStart(9, "0")}`;
const briefOf = async (project, session_id) => (await agentIn(project, { session_id }).start()).context;
const named = (brief) => [...brief.matchAll(/^- \[d(\d{9})\]/gm)].map(([, index]) => Number(index));

/** The decision 0 is the oldest. */
function withDecisions(keys = {}) {
  const project = tempProject();
  for (let index = 0; index < 130; index++) {
    const created = new Date(Date.UTC(2026, 0, 1 + index)).toISOString();
    project.write(
      `.memory/decisions/choice--${idOf(index)}.md`,
      `---\ncreated: ${created}\n${keys[index] ?? ""}\n---\n# Keep service ${index} behind its own queue\n\n${"Why: it keeps the others up. ".repeat(9)}\n`,
    );
  }
  project.write("src/pay.ts", "");
  project.commit();
  return project;
}

test("a crowded brief names many decisions by title, in the same bytes each time", async () => {
  const project = withDecisions();
  const brief = await briefOf(project, "a");
  expect(named(brief).length).toBeGreaterThan(50);
  expect(brief).toContain("## Decisions (a single line is the title only)");
  expect(await briefOf(project, "b")).toBe(brief);
});

test("it prefers decisions for the branch's files, and then those that were recalled or cited", async () => {
  const project = withDecisions({ 1: "paths: [src/pay.ts]", 2: "when: [chargeback]", 4: "paths: [src/other.ts]" });
  expect(Math.min(...named(await briefOf(project, "a")))).toBeGreaterThan(4);
  project.git("checkout", "-qb", "pay");
  project.write("src/pay.ts", "changed");
  project.commit();
  await agentIn(project, { session_id: "a" }).prompt("handle a chargeback");
  await project.memory.log({ title: "Split the queue", why: `It follows from ${idOf(3)}.` });
  expect(named(await briefOf(project, "b")).slice(0, 4)).toEqual([1, 3, 2, 129]);
});
