import { join } from "node:path";
import { expect, test } from "vitest";
import { pluginFiles } from "../../../src/features/setup/plugin.ts";
import { CHECKOUT, filesUnder, tempProject, withoutMemslip } from "../../support/project.ts";

test("the repository's plugin files are those that the hosts' descriptions give", async () => {
  for (const [path, text] of Object.entries(await pluginFiles()))
    await expect(text).toMatchFileSnapshot(join(CHECKOUT, path));
});

test("the person's copy of the plugins follows an upgrade at the next session", () => {
  const project = tempProject();
  const manifest = join(project.env.MEMSLIP_HOME, "plugins/.claude-plugin/plugin.json");
  project.write(manifest, '{"version":"0.0.1"}');
  project.run(["mcp", "--plugin"], { input: "" });
  expect(project.read(manifest)).toBe(project.read(join(CHECKOUT, ".claude-plugin/plugin.json")));
});

test("init --user changes nothing where memslip is not on the PATH", () => {
  const project = tempProject();
  const before = filesUnder(project.env.HOME);
  const { error } = project.json(["init", "--user", "--yes"], { env: { PATH: withoutMemslip(project.env.PATH) } });
  expect([error.code, filesUnder(project.env.HOME)]).toEqual(["not-global", before]);
});

test("where Claude Code's launches cannot be told apart, its note of a failed server is removed and reported", () => {
  const project = tempProject();
  const failures = join(project.env.HOME, ".claude/mcp-needs-auth-cache.json");
  project.write(failures, '{"plugin:memslip:memslip":{},"other":{}}');
  const input = JSON.stringify({
    hook_event_name: "SessionStart",
    source: "startup",
    session_id: "s",
    cwd: project.root,
  });
  expect(project.run(["hook", "claude", "--plugin"], { input }).stdout).toContain("start Claude Code again");
  expect(project.read(failures)).toBe('{"other":{}}');
});
