// Gemini CLI's transcript is a change log: a message is written again whenever it changes.
import { join } from "node:path";
import { listOf, numberOf, objectOf, type Payload, stringOf } from "../../records/loose-json.ts";
import { userHome } from "../../store/home.ts";
import { pathInside } from "../../store/places.ts";
import type { ReaderState, Step } from "../steps.ts";
import { outputText, toolCall } from "../tool-calls.ts";
import {
  contentText,
  entriesOf,
  firstLines,
  newestFirst,
  readJsonObject,
  type TranscriptFormat,
} from "../transcript.ts";

const responseOf = (part: unknown): Payload => objectOf(objectOf(objectOf(part).functionResponse).response);

function userSteps({ content, displayContent, id }: Payload): Step[] {
  const text = contentText(content);
  if (text.startsWith("<session_context>")) return [{ type: "instructions", path: "GEMINI.md", text }];
  const typed = contentText(displayContent);
  const person = { type: "person", id: stringOf(id) } as const;
  // Where a command or a file's name was expanded, the typed words are kept beside the result.
  const added = /<hook_context>[\s\S]*/.exec(text)?.[0] ?? "";
  if (text) return [{ ...person, text: typed ? `${typed}\n${added}` : text }];
  return listOf(content).map((part) => ({
    type: "result",
    text: outputText(responseOf(part).output ?? responseOf(part).error),
    failed: false,
  }));
}

function agentSteps(line: Payload, carry: ReaderState): Step[] {
  if (carry.id !== line.id) Object.assign(carry, { id: stringOf(line.id), hasText: false, calls: 0 });
  const tokens = numberOf(objectOf(line.tokens).input);
  const windowTokens = /^gemma/.test(String(line.model)) ? 256_000 : 1_048_576;
  const text = carry.hasText ? "" : contentText(line.content).trim();
  const ended = listOf(line.toolCalls)
    .map(objectOf)
    .filter(({ status }) => status === "success" || status === "error");
  const calls = ended.slice(Number(carry.calls)).flatMap(({ id, name, args, status, result }): Step[] => {
    const output = listOf(result)
      .map((part) => outputText(responseOf(part).output ?? responseOf(part).error))
      .join("\n");
    const failed = status === "error" || (name === "run_shell_command" && /^Exit Code: [1-9]/m.test(output));
    // The output comes again in the next user line, with any hook's text.
    return [
      { type: "tool", id: stringOf(id), ...toolCall(name, args) },
      {
        type: "result",
        id: stringOf(id),
        text: failed ? output.replace(/<\/?untrusted_context>|^Process Group PGID.*/gm, "").slice(-2000) : "",
        failed,
      },
    ];
  });
  Object.assign(carry, { hasText: carry.hasText || Boolean(text), calls: Math.max(ended.length, Number(carry.calls)) });
  return [
    ...(tokens ? [{ type: "usage", tokens, windowTokens } as const] : []),
    ...(text ? [{ type: "agent", text } as const] : []),
    ...calls,
  ];
}

/** A compaction sets the session's id again, writes its summary and the messages that it keeps, and removes the rest. */
function stepsOf(line: Payload, carry: ReaderState): Step[] {
  if (line.projectHash) return [{ type: "opening", session: stringOf(line.sessionId) }];
  if (objectOf(line.$set).sessionId) carry.phase = "reopened";
  if (typeof line.$rewindTo === "string" && !carry.phase) return [{ type: "rewind", to: line.$rewindTo }];
  if (line.$patch) carry.phase = undefined;
  if (line.type !== "user" && line.type !== "gemini") return [];
  const text = contentText(line.content);
  if (carry.phase === "rewriting") return line.type === "user" ? [{ type: "summary", text }] : [];
  const isSummary = carry.phase === "reopened" && /<state_snapshot>|^<(?:summary|scratchpad)>/.test(text);
  carry.phase = isSummary ? "rewriting" : undefined;
  if (isSummary) return [{ type: "compaction" }, { type: "summary", text }];
  return line.type === "user" ? userSteps(line) : agentSteps(line, carry);
}

export const transcript: TranscriptFormat = {
  recognises: (line) => Boolean(line.projectHash && line.sessionId),
  stepsOf,
  find(folder, env) {
    const own = join(env.GEMINI_CLI_HOME || userHome(env), ".gemini");
    const names = Object.entries(objectOf(readJsonObject(join(own, "projects.json")).projects)).filter(
      ([path]) => pathInside(folder, path) !== undefined,
    );
    const files = names.flatMap(([, name]) => entriesOf(join(own, "tmp", String(name), "chats")));
    return newestFirst(files.filter((file) => file.endsWith(".jsonl") && firstLines(file, 1)[0]?.kind !== "subagent"));
  },
};
