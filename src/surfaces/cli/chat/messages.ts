// A chat's messages, in the AI SDK's shape.
import type { ModelMessage } from "ai";
import { messageText } from "../../../features/assembler/messages.ts";

export interface Attachment {
  name: string;
  text: string;
}

/** The mark is kept under `providerOptions`, so that it is saved with the message and never sent. */
export function replyMessage(content: string, isCut: boolean): ModelMessage {
  return { role: "assistant", content, ...(isCut && { providerOptions: { memslip: { isCut } } }) };
}

/** Whether this is a reply that did not reach its end. */
export function isCutShort(message: ModelMessage | undefined): boolean {
  return message?.providerOptions?.memslip?.isCut === true;
}

/** Who said what, without tool calls and their results. */
export function textMessages(messages: readonly ModelMessage[]): { by: "person" | "agent"; text: string }[] {
  return messages
    .map((message) => ({
      by: message.role === "user" ? ("person" as const) : ("agent" as const),
      text: messageText(message),
    }))
    .filter(({ text }) => text.trim());
}

/** Strips tool calls, which an endpoint may refuse in a request that offers no tools. Each message keeps its index. */
export function withoutTools(messages: readonly ModelMessage[]): ModelMessage[] {
  return messages.map((message) => ({
    role: message.role === "user" ? "user" : "assistant",
    content: messageText(message),
  }));
}

/**
 * Merges neighbouring messages of one role. A failed turn leaves two of the person's in a row, which some models'
 * templates refuse.
 */
export function mergeSameRole(messages: readonly ModelMessage[]): ModelMessage[] {
  const merged: ModelMessage[] = [];
  for (const message of messages.filter(({ content }) => content.length)) {
    const last = merged.at(-1);
    if (last?.role === message.role && typeof last.content === "string" && typeof message.content === "string")
      merged[merged.length - 1] = { ...message, content: `${last.content}\n\n${message.content}` } as ModelMessage;
    else merged.push(message);
  }
  return merged;
}
