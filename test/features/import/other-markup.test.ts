import { expect, test } from "vitest";
import { tempProject, titles } from "../../support/project.ts";

test("an ADR that is not Markdown is named, and can be kept as knowledge", async () => {
  const project = tempProject();
  project.write("docs/adr/0001-queue.md", "# Queue jobs\n\nStatus: Accepted\n");
  project.write("docs/adr/0002-ant.adoc", "= Build with Ant\n\n== Status\n\nRejected\n");
  project.write("docs/adr/index.rst", "Decisions\n=========\n");
  project.write("web/decisions/0001-vue.rst", "Use Vue\n=======\n");
  const { stdout, stderr } = project.run(["import"]);
  expect(stdout + stderr).toMatch(/passed over 0002-ant\.adoc\..*passed over 0001-vue\.rst\./s);
  project.run(["import", "docs/adr/0002-ant.adoc"]);
  expect(titles(await project.memory.search("Ant")).join()).toMatch(/ant/i);
  await project.memory.import();
  expect(project.warnings.map(({ path }) => path)).toEqual(["web/decisions"]);
});
