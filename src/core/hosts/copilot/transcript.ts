import { join } from "node:path";
import { MARK } from "../../budget/entries.ts";
import { numberOf, objectOf, type Payload, stringOf } from "../../records/loose-json.ts";
import { statIfPresent } from "../../store/files/read-file.ts";
import { ownFolder } from "../../store/home.ts";
import { pathInside } from "../../store/places.ts";
import type { Step } from "../steps.ts";
import { outputText, toolCall } from "../tool-calls.ts";
import { entriesOf, firstLines, newestFirst, type TranscriptFormat } from "../transcript.ts";

function injected(text = ""): Step[] {
  return text.includes(MARK) ? [{ type: "injected", text: text.slice(text.indexOf(MARK)), isCut: false }] : [];
}

function stepsOf(line: Payload): Step[] {
  const data = objectOf(line.data);
  const id = stringOf(data.toolCallId);
  const text = stringOf(data.content) ?? "";
  if (line.agentId || data.parentToolCallId) return [];
  switch (line.type) {
    case "session.start":
      return [{ type: "opening", session: stringOf(data.sessionId) }];
    // The text that the start hook added is recorded nowhere else.
    case "hook.end":
      return data.hookType === "sessionStart" ? injected(stringOf(objectOf(data.output).additionalContext)) : [];
    case "user.message":
      return [
        ...(data.source ? [] : [{ type: "person", text } as const]),
        ...injected(stringOf(data.transformedContent)?.replace(text, "")),
      ];
    case "system.message":
      return [{ type: "instructions", path: "the instruction files", text }];
    case "assistant.message":
      return text ? [{ type: "agent", text }] : [];
    case "tool.execution_start":
      return [{ type: "tool", id, ...toolCall(data.toolName, data.arguments) }];
    case "tool.execution_complete": {
      const output = outputText(data.result) || (stringOf(objectOf(data.error).message) ?? "");
      return [
        {
          type: "result",
          id,
          text: output,
          failed: data.success === false || /exit code [1-9]\d*\b[^\n]*\s*$/.test(output),
        },
      ];
    }
    case "session.usage_record": {
      const { inputTokens, maxPromptTokens, interactionType = "conversation-agent" } = objectOf(data.usage);
      return numberOf(inputTokens) && interactionType === "conversation-agent"
        ? [{ type: "usage", tokens: numberOf(inputTokens), windowTokens: numberOf(maxPromptTokens) || undefined }]
        : [];
    }
    case "session.compaction_complete":
      return data.success === false
        ? []
        : [{ type: "compaction" }, { type: "summary", text: stringOf(data.summaryContent) ?? "" }];
    default:
      return [];
  }
}

function folderOf({ type, data, agentId }: Payload): string | undefined {
  if (agentId) return undefined;
  if (type === "session.context_changed") return stringOf(objectOf(data).cwd);
  const opens = type === "session.start" || type === "session.resume";
  return opens ? stringOf(objectOf(objectOf(data).context).cwd) : undefined;
}

export const transcript: TranscriptFormat = {
  recognises: ({ type }) => type === "session.start",
  skips: (head) => head.startsWith('{"type":"model.'),
  folderOf,
  stepsOf,
  *find(folder, env) {
    const files = entriesOf(join(ownFolder(env, "COPILOT_HOME", ".copilot"), "session-state")).map((each) =>
      join(each, "events.jsonl"),
    );
    for (const path of newestFirst(files.filter(statIfPresent))) {
      const { cwd } = objectOf(objectOf(firstLines(path, 1)[0]?.data).context);
      if (typeof cwd === "string" && pathInside(folder, cwd) !== undefined) yield path;
    }
  },
};
