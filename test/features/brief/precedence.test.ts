import { expect, test } from "vitest";
import { tempProject } from "../../support/project.ts";

function fill(project, folder, count, fields = "") {
  for (let index = 0; index < count; index++) {
    const text = `# Number ${index} of the ${folder}\n\n${"Take great care here. ".repeat(6)}`;
    project.write(`.memory/${folder}/${index}.md`, `---\ncreated: 2026-01-02\n${fields}---\n${text}`);
  }
}

const outcomes = ({ receipt }, name) =>
  receipt.items.filter(({ section }) => section === name).map(({ outcome }) => outcome);

test("no rule is cut to make room for decisions, facts or logs", async () => {
  const project = tempProject();
  fill(project, "rules", 28);
  for (const folder of ["decisions", "facts", "logs"]) fill(project, folder, 60);
  const brief = await project.memory.brief();
  expect(outcomes(brief, "rules")).toEqual(Array(28).fill("whole"));
  expect(brief.text).toMatch(/Left out: \d+ decisions/);
  expect(brief.receipt.usedTokens).toBeLessThanOrEqual(2000);
});

test.each(["rules", "decisions"])("the oldest of the %s goes whole and first if it is pinned", async (folder) => {
  const project = tempProject();
  fill(project, "rules", 300);
  fill(project, "decisions", 300);
  const body = `${"A leak between customers is the worst fault. ".repeat(50)}The end.`;
  const file = (pin) => `---\ncreated: 2020-01-01\nby: agent\npin: ${pin}\n---\n# Filter by tenant\n\n${body}`;
  project.write(`.memory/${folder}/tenant.md`, file("false"));
  expect((await project.memory.brief()).text).not.toContain("Filter by tenant");
  project.write(`.memory/${folder}/tenant.md`, file("Yes"));
  const { text, receipt } = await project.memory.brief();
  expect(text).toMatch(new RegExp(`## ${folder}.*\\n- \\[\\w+\\] Filter by tenant.*\\n.*The end\\.`, "i"));
  expect(receipt.usedTokens).toBeLessThanOrEqual(2000);
});

test("a pinned rule is the first that a read of its path gets", async () => {
  const project = tempProject();
  project.write(".memory/rules/old.md", "---\ncreated: 2020-01-01\npaths: [src]\npin: true\n---\nFilter by tenant");
  fill(project, "rules", 60, "paths: [src]\n");
  const { context } = await project.hook("PostToolUse.Read", { tool_input: { file_path: project.path("src/a.ts") } });
  expect(context).toMatch(/## Rules\n- \[\w+\] Filter by tenant/);
});

test.each([[["rule"]], [["decide", "--why", "Leaks"]]])("%j takes --pin, also for a record that exists", (command) => {
  const project = tempProject();
  const plain = project.json([...command, "Filter by tenant"]);
  expect(plain.pin).toBeUndefined();
  expect(project.json([...command, "Filter by tenant", "--pin"])).toMatchObject({ id: plain.id, pin: true });
  expect(project.json([...command, "Store money in cents", "--pin"]).pin).toBe(true);
});

test("a pin that is neither true nor false is reported", async () => {
  const project = tempProject();
  project.write(".memory/rules/a.md", "---\npin: top\n---\nFilter by tenant");
  expect((await project.memory.check()).problems).toMatchObject([{ code: "bad-field", fix: "Write true or false." }]);
});
