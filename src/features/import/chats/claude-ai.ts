import { listOf, objectOf, type Payload, trimmedTextOf } from "../../../core/records/loose-json.ts";
import type { ChatMessage } from "../../sessions/digest.ts";
import { type ExportedChat, paragraphs, parseExportTime } from "./conversation.ts";

function blockText({ type, text, name, input }: Payload): unknown {
  // An artifact is written through a tool, but it is the answer.
  if (type === "tool_use" && name === "artifacts") return objectOf(input).content ?? objectOf(input).new_str;
  return type === "text" || type === "voice_note" ? text : undefined;
}

function messageIn({ sender, text: plain, content, attachments, created_at }: Payload): ChatMessage[] {
  if (sender !== "human" && sender !== "assistant") return [];
  // Where there are blocks, `text` repeats them, with the thinking and a placeholder for each tool.
  const said = paragraphs(listOf(content).map(objectOf).map(blockText)) || plain;
  // A long paste becomes an attachment.
  const text = paragraphs([said, ...listOf(attachments).map((each) => objectOf(each).extracted_content)]);
  return text ? [{ by: sender === "human" ? "person" : "agent", text, atMs: parseExportTime(created_at) }] : [];
}

/** Returns `undefined` if the value is not a Claude.ai conversation. */
export function readClaudeAi(value: unknown): ExportedChat | undefined {
  const { chat_messages, uuid, name, created_at } = objectOf(value);
  if (!Array.isArray(chat_messages)) return undefined;
  const messages = chat_messages.map(objectOf).flatMap(messageIn);
  // Exports do not always list messages in the order they were written.
  if (messages.every(({ atMs }) => atMs))
    messages.sort((a, b) => (a.atMs ?? 0) - (b.atMs ?? 0) || Number(a.by === "agent") - Number(b.by === "agent"));
  return { id: trimmedTextOf(uuid), title: trimmedTextOf(name), createdMs: parseExportTime(created_at), messages };
}
