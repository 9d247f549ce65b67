// Plays the real sessions of ../shared/sessions through the hook. They are other people's data, and stay there.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { hostNamed } from "../src/core/hosts/hosts.ts";
import { runHook } from "../src/features/hooks/run-hook.ts";

const SESSIONS = join(import.meta.dirname, "../../shared/sessions");
const { replay } = await import(pathToFileURL(join(SESSIONS, "replay.mjs")));

export const readShared = (name) => readFileSync(join(SESSIONS, name), "utf8");

export function loadSessions() {
  return readShared("sessions.jsonl")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** An empty repository and a home folder, in which a person watches Claude Code. */
export function replayPlace(folder) {
  const root = join(folder, "repo");
  const home = join(folder, "home");
  for (const each of [root, home]) mkdirSync(each, { recursive: true });
  const env = { PATH: "/usr/bin:/bin", HOME: home, CLAUDE_CODE_SESSION_ATTENDED: "1", MEMSLIP_NO_SYNTHESIS: "1" };
  execFileSync("git", ["init", "-qb", "main"], { cwd: root, env });
  return { root, home, env };
}

/** Yields each hook input of a session in turn, and writes the transcript as it goes. A turn ends with a stop. */
export function* hookInputs(session, { root, home }) {
  const transcript = join(home, `${session.id}.jsonl`);
  const stop = { session_id: session.id, transcript_path: transcript, cwd: root, hook_event_name: "Stop" };
  let isWorking = false;
  for (const { event, lines, hooks } of replay(session, root, transcript)) {
    if (event?.type === "prompt" && isWorking) yield { input: { ...stop, last_assistant_message: "Done." } };
    isWorking ||= event?.type === "prompt";
    appendFileSync(transcript, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    for (const input of hooks) yield { event, input };
  }
  yield { input: { ...stop, last_assistant_message: "Done." } };
}

/** What the hook says to the model, whether as context or as a refusal. */
export async function hookText(input, { root, env }) {
  const call = { host: hostNamed("claude"), input: JSON.stringify(input), env, cwd: root };
  const { output } = await runHook(call);
  const { additionalContext, permissionDecisionReason } = JSON.parse(output || "{}").hookSpecificOutput ?? {};
  return additionalContext ?? permissionDecisionReason ?? "";
}
