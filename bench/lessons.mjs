// Guards for the lessons that one team's sessions teach, and what those guards would have stopped in them.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "../src/surfaces/library/index.ts";
import { hookInputs, hookText, loadSessions, replayPlace } from "./replay.mjs";
import { writeConfig } from "./sets.mjs";

const GO = ["*.go"];
const NOT_TESTS = ["*.go", "!*_test.go"];

/** By the lesson's place in lessons.json. Lesson 2, to add tests, and 9, to commit only if asked, cannot be guards. */
const GUARDS = {
  0: { text: "Run test:ci before a commit", paths: GO, require: "mise run test:ci", before: "git commit" },
  1: {
    text: "Format and lint first",
    paths: GO,
    require: ["mise run fmt", "mise run lint"],
    before: "/^git (commit|push)/",
  },
  6: { text: "Use the typed id", paths: NOT_TESTS, forbid: ["checkpointID string", "id.CheckpointID("] },
  8: { text: "No working directory", paths: NOT_TESTS, forbid: "os.Getwd(" },
  10: { text: "Plans are not checked in", forbidCommand: "/^git add .*docs/plans/" },
  11: { text: "Reply in the thread", forbidCommand: "gh pr comment" },
  12: {
    text: "Paginate comments",
    forbidCommand: "/^gh api (?!.*(--paginate|POST| -[fF] )).*pulls/\\d+/comments( |$)/",
  },
  13: { text: "Comments' URLs", forbidCommand: "/^gh api .*pulls/(comments/\\d+/replies|\\d+/comments/\\d+( |$))/" },
  15: {
    text: "Shared code names no agent",
    paths: [...NOT_TESTS, "!cmd/entire/cli/agent"],
    forbid: ['"Claude Code"', '"Gemini CLI"'],
  },
  17: { text: "No hard reset", forbidCommand: "git reset --hard" },
  18: { text: "No discarded errors", paths: NOT_TESTS, forbid: "/(^\\s*_ =|, _ :?=) [\\w.]+\\((?!.*nolint)/" },
  21: {
    text: "Flags that do not exist",
    forbidCommand: ["git show --no-stat", "git diff --no-stat", "gh pr diff --stat"],
  },
  22: { text: "Stay at the root", forbidCommand: "/^cd cmd//" },
};

/** Writes every stopped call to `stopped.txt` in the folder, to be read. */
export async function lessons(folder) {
  const stops = Object.fromEntries(Object.values(GUARDS).map(({ text }) => [text, []]));
  let calls = 0;
  const place = replayPlace(join(folder, "lessons"));
  writeConfig(place.root);
  process.env.MEMSLIP_HOME = join(place.home, "saving");
  const memory = await openMemory(place.root);
  for (const guard of Object.values(GUARDS)) await memory.rule(guard);
  await memory.close();

  // Headless, a repeated call is refused in the same words as the first.
  const env = { ...place.env, CLAUDE_CODE_SESSION_ATTENDED: "0" };
  for (const session of loadSessions()) {
    // Each session ran in a working tree of its own, so no edit or test run carries over.
    rmSync(join(place.home, ".local"), { recursive: true, force: true });
    for (const { event, input } of hookInputs(session, place)) {
      const text = await hookText(input, { ...place, env });
      if (input.hook_event_name !== "PreToolUse" || input.tool_name === "Read") continue;
      calls++;
      for (const [, title, breach] of text.matchAll(/^- \[\w+\] (.+?)(?: \(for .*)?\n {2}Breach: (.*)/gm))
        stops[title].push({ session: session.id, breach, failed: event.failed });
    }
  }
  const lines = Object.entries(stops).flatMap(([title, own]) => [
    `# ${title}`,
    ...own.map(({ session, breach, failed }) => `${session} ${failed ? "(failed) " : ""}${breach}`),
  ]);
  writeFileSync(join(folder, "stopped.txt"), `${lines.join("\n")}\n`);
  const rows = Object.entries(stops).map(([title, own]) => [
    title,
    { [`stopped, of ${calls} calls`]: own.length, sessions: new Set(own.map(({ session }) => session)).size },
  ]);
  return Object.fromEntries(rows);
}
