// The hook protocol that Claude Code began, and that Codex, Gemini CLI and others follow with changes of their own.

import { listOf, objectOf, type Payload, stringOf, stringsOf } from "../records/loose-json.ts";
import type { EventDetails, HostEvent, Reply } from "./host.ts";
import { afterTool, beforeTool } from "./tool-calls.ts";

export function eventName(input: Payload, given: string | undefined): string {
  const name = stringOf(input.hook_event_name) ?? given;
  if (!name) throw new Error("its input names no event");
  return name;
}

/** The second hook after a compaction is given this in place of its event's name. */
export const SECOND_HOOK = "words";

function startDetails({ source, seconds_since_last_response: idle }: Payload, given: string | undefined): EventDetails {
  if (given === SECOND_HOOK) return { type: "start", source: "compaction", isSecond: true };
  if (source === "resume") return { type: "start", source };
  if (source === "fork")
    return { type: "start", source: "resume", fork: { idleMs: typeof idle === "number" ? idle * 1000 : undefined } };
  return { type: "start", source: source === "compact" ? "compaction" : "new" };
}

export function readCommonDetails(name: string, input: Payload, given?: string): EventDetails | undefined {
  switch (name) {
    case "SessionStart":
      return startDetails(input, given);
    case "SubagentStart":
      return { type: "subagent" };
    // The summariser is a subagent of no type.
    case "SubagentStop":
      return input.agent_type === ""
        ? { type: "summary", text: stringOf(input.last_assistant_message) ?? "" }
        : undefined;
    case "UserPromptSubmit":
      return { type: "prompt", text: stringOf(input.prompt) ?? "" };
    case "PreToolUse":
      return beforeTool(input.tool_name, input.tool_input);
    case "PostToolUse":
      return afterTool(
        input.tool_name,
        input.tool_input,
        input.tool_response ?? input.tool_result,
        Boolean(objectOf(input.tool_response).error),
      );
    case "PostToolUseFailure":
      return afterTool(input.tool_name, input.tool_input, input.error, true);
    case "PreCompact":
      return { type: "before-compaction" };
    case "Stop": {
      const busy = listOf(input.background_tasks).some((task) => (objectOf(task).status ?? "running") === "running");
      return {
        type: "stop",
        continued: input.stop_hook_active === true,
        busy,
        answer: stringOf(input.last_assistant_message ?? input.prompt_response),
      };
    }
    default:
      return undefined;
  }
}

export function commonEvent(details: EventDetails, name: string, input: Payload, projectFolder?: string): HostEvent {
  return {
    ...details,
    name,
    session: stringOf(input.session_id) ?? "unknown",
    agent: stringOf(input.agent_id),
    folders: stringsOf(input.cwd, projectFolder),
    transcript: stringOf(input.transcript_path),
    callId: stringOf(input.tool_use_id),
  };
}

/** Serialises a reply without its empty fields. Returns an empty string if every field is empty. */
export function serialiseReply(fields: object): string {
  const json = JSON.stringify(fields, (_, value) => (value === "" ? undefined : value));
  if (json === "{}") return "";
  // PowerShell can pass a program's output through the console's code page, which only ASCII survives.
  return process.platform === "win32"
    ? json.replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : json;
}

/** The decision is never "allow", because that would skip the person's permission prompt. */
export function replyFields({ context, refusal, question }: Reply): object | undefined {
  if (refusal) return { permissionDecision: "deny", permissionDecisionReason: refusal };
  if (question) return { permissionDecision: "ask", permissionDecisionReason: question };
  return context ? { additionalContext: context } : undefined;
}

export function commonReply(reply: Reply, event: HostEvent | undefined): string {
  const fields = replyFields(reply);
  const hookSpecificOutput = event && fields && { hookEventName: event.name, ...fields };
  return serialiseReply({ hookSpecificOutput, systemMessage: reply.notices.join("\n") });
}

/** Continues a turn at its stop, on the hosts that take no context there. */
export function continuingReply(reason: string, notices: readonly string[] = []): string {
  return serialiseReply({ decision: "block", reason, systemMessage: notices.join("\n") });
}

export function isBeforeTool({ type }: EventDetails): boolean {
  return type === "before-edit" || type === "before-command";
}
