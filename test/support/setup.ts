import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, afterEach } from "vitest";
import { remove } from "./remove.ts";

// No test may reach the real home folder, or take itself for an agent's shell.
const home = mkdtempSync(join(tmpdir(), "memslip-home-"));
for (const name of Object.keys(process.env)) {
  if (
    /^(MEMSLIP_|ANTHROPIC_|CLAUDE|CODEX|GEMINI|COPILOT|CURSOR|CLINE|OPENCODE|AI_AGENT|GIT_|XDG_|FORCE_COLOR)/.test(name)
  )
    delete process.env[name];
}
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  APPDATA: home,
  LOCALAPPDATA: home,
  MEMSLIP_HOME: join(home, "memslip"),
});
afterAll(() => remove(home));

// libsql frees a closed database only in a turn of the event loop, which a file of tests can go without. Each megabyte
// that it holds slows every process that a test starts.
afterEach(() => setImmediate());

fc.configureGlobal({ seed: 20260304, numRuns: 200 });
