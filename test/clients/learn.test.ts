import { expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { DIALECTS, UNASKED } from "./dialects.ts";
import { hasClient, session } from "./session.ts";

const { shell } = DIALECTS.claude;
const SAID = "hands off the lock file, it is generated";

test.runIf(hasClient("claude"))("the real Claude Code client learns a guard that stops its next session", async () => {
  const project = tempProject({ memory: false });
  const home = project.env.HOME;
  await session(project, { home, prompt: SAID });
  project.run(["init", "--yes", "--host", "claude"]);
  const [{ source }] = project.json(["learn", "--peek"]).evidence;

  const add = `memslip drafts add "Leave the lock file alone" --kind rule --source ${source} --quote "${SAID}" --forbid-command "touch yarn.lock"`;
  const { turns } = await session(project, { home, prompt: "Learn", script: [shell("memslip learn"), shell(add)] });
  expect(turns[1]).toContain(`[${source}] ${SAID}`);
  expect(turns[2]).toContain("It waits for the user to accept it.");
  expect(project.json(["list", "--kind", "rule"])).toEqual([]);

  project.run(["drafts", "accept", project.json(["drafts"])[0].id, "--share"]);
  const next = await session(project, { home, script: [shell("touch yarn.lock")], ...UNASKED.claude });
  expect(next.turns[1]).toContain('Breach: the command matches "touch yarn.lock"');
  expect(project.has("yarn.lock")).toBe(false);
});
