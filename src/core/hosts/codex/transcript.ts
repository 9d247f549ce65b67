import { basename, join } from "node:path";
import { listOf, numberOf, objectOf, type Payload, stringOf, stringsOf } from "../../records/loose-json.ts";
import { statIfPresent } from "../../store/files/read-file.ts";
import { ownFolder } from "../../store/home.ts";
import { pathInside } from "../../store/places.ts";
import type { ReaderState, Step } from "../steps.ts";
import { contentText, entriesOf, FILE_SOURCE, firstLines, newestFirst, type TranscriptFormat } from "../transcript.ts";

function commandSteps(run: Payload): Step[] {
  const id = stringOf(run.id) ?? stringOf(run.call_id);
  const reads = listOf(run.parsed_cmd)
    .map(objectOf)
    .filter(({ type }) => type === "read");
  const command = stringOf(run.command) ?? stringOf(listOf(run.command).at(-1));
  return [
    { type: "tool", id, command, read: stringsOf(...reads.map(({ path }) => path)), changed: [] },
    { type: "result", id, text: stringOf(run.aggregated_output) ?? "", failed: Boolean(run.exit_code) },
  ];
}

/** Older versions write events; newer ones write items. A file holds one or the other. */
function eventSteps(event: Payload): Step[] {
  const text = stringOf(event.message) ?? contentText(event.content);
  switch (event.type) {
    case "item_completed":
      return eventSteps(objectOf(event.item));
    case "user_message":
    case "UserMessage":
      return [{ type: "person", text }];
    case "thread_rolled_back":
      return [{ type: "rewind", prompts: numberOf(event.num_turns) }];
    case "agent_message":
    case "AgentMessage":
      return text ? [{ type: "agent", text }] : [];
    case "exec_command_end":
    case "CommandExecution":
      return commandSteps(event);
    case "patch_apply_end":
    case "FileChange": {
      const isApplied = event.success === true || event.status === "completed";
      return isApplied ? [{ type: "tool", read: [], changed: Object.keys(objectOf(event.changes)) }] : [];
    }
    case "McpToolCall":
      return [{ type: "result", text: contentText(objectOf(event.result).content), failed: false }];
    case "token_count": {
      const { last_token_usage: usage, model_context_window: size } = objectOf(event.info);
      const tokens = numberOf(objectOf(usage).input_tokens);
      return tokens ? [{ type: "usage", tokens, windowTokens: numberOf(size) || undefined }] : [];
    }
    default:
      return [];
  }
}

/** What reached the model besides the conversation: hooks' texts, and AGENTS.md. */
function addedSteps(item: Payload): Step[] {
  const isRefusal =
    String(item.type).endsWith("_output") && /^(?:Command|Tool call) blocked by/.test(contentText(item.output));
  if (isRefusal) return [{ type: "injected", text: contentText(item.output), isCut: false }];
  return listOf(item.content).flatMap((part): Step[] => {
    const text = stringOf(objectOf(part).text) ?? "";
    if (item.role === "user" && text.startsWith("# AGENTS.md instructions"))
      return [{ type: "instructions", path: "AGENTS.md", text }];
    const isHook = item.role === "developer" ? !text.startsWith("<") : text.startsWith("<hook_prompt");
    return isHook ? [{ type: "injected", text, isCut: /…\d+ tokens truncated…/.test(text) }] : [];
  });
}

function stepsOf({ type, payload: given }: Payload, carry: ReaderState): Step[] {
  const payload = objectOf(given);
  if (type === "session_meta") {
    // Through its daemon, the terminal client gives "vscode" as the source.
    carry.isAttended = payload.source === "cli" || payload.originator === "codex-tui";
    return [{ type: "opening", session: stringOf(payload.id) }];
  }
  if (type === "event_msg") return eventSteps(payload);
  if (type === "response_item") return addedSteps(payload);
  if (type !== "compacted") return [];
  const kept = listOf(payload.replacement_history).map(objectOf);
  const keptTexts = kept.filter(({ role }) => role === "user").map(({ content }) => contentText(content).trim());
  return [
    { type: "compaction", keptTexts },
    { type: "summary", text: stringOf(payload.message) ?? "" },
    ...kept.flatMap(addedSteps),
  ];
}

const ARCHIVE = "archived_sessions";

/** `codex archive` moves a session's file out of the folder of its day. */
function whereNow(path: string): string {
  return statIfPresent(path) ? path : join(path, "../../../../..", ARCHIVE, basename(path));
}

export const transcript: TranscriptFormat = {
  recognises: ({ type, payload }) =>
    Boolean(payload) && ["session_meta", "event_msg", "response_item"].includes(String(type)),
  folderOf: ({ type, payload }) =>
    type === "session_meta" || type === "turn_context" ? stringOf(objectOf(payload).cwd) : undefined,
  stepsOf,
  source: {
    lines: (path, ...rest) => FILE_SOURCE.lines(whereNow(path), ...rest),
    extent: (path) => FILE_SOURCE.extent(whereNow(path)),
    isByBytes: true,
  },
  *find(folder, env) {
    const home = ownFolder(env, "CODEX_HOME", ".codex");
    const days = entriesOf(join(home, "sessions")).flatMap(entriesOf).flatMap(entriesOf);
    const files = [...days, join(home, ARCHIVE)].flatMap(entriesOf);
    for (const path of newestFirst(files.filter((file) => file.endsWith(".jsonl")))) {
      const { cwd, source } = objectOf(firstLines(path, 1)[0]?.payload);
      // A subagent's source is an object.
      if (typeof cwd === "string" && typeof source !== "object" && pathInside(folder, cwd) !== undefined) yield path;
    }
  },
};
