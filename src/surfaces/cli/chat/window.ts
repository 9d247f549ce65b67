// A request's receipt, in the terms of the person who is chatting.
import type { ModelMessage } from "ai";
import type { ReceiptItem } from "../../../core/budget/receipt.ts";
import { clip } from "../../../core/records/lines.ts";
import type { Prompt } from "../../../features/assembler/api.ts";
import { messageText, numbersOf } from "../../../features/assembler/messages.ts";
import type { Summary } from "../../../features/assembler/summary.ts";

export interface ChatWindow {
  receipt: Prompt["receipt"];
  /** The dropped messages, oldest first. `isNew` marks the ones that the previous turn still sent. */
  dropped: { message: number; by: "person" | "agent"; text: string; isNew: boolean }[];
  /** What the model is sent in their place, and the number of the last message that it covers. */
  summary?: { text: string; upTo: number } | undefined;
  /** The messages that went without their tool output or their middle. */
  shortened: number[];
}

/** `reported` holds the numbers of the messages that the previous turn had already dropped. */
export function describeWindow(
  receipt: ChatWindow["receipt"],
  {
    messages,
    reported,
    summary,
  }: { messages: readonly ModelMessage[]; reported: readonly number[]; summary?: Summary },
): ChatWindow {
  const numbers = numbersOf(messages);
  const outcomes = new Map(receipt.items.map(({ id, outcome }) => [id, outcome]));
  const numbered = (outcome: ReceiptItem["outcome"]): Map<number, ModelMessage> =>
    new Map(
      messages.flatMap((message, index) =>
        outcomes.get(`message:${index + 1}`) === outcome ? [[numbers[index] ?? 0, message] as const] : [],
      ),
    );
  const known = new Set(reported);
  const dropped = [...numbered("dropped")].map(([message, said]) => ({
    message,
    by: said.role === "user" ? ("person" as const) : ("agent" as const),
    text: clip(messageText(said), 100),
    isNew: !known.has(message),
  }));
  const isSummarySent = summary && receipt.items.some(({ section }) => section === "summary");
  return {
    receipt,
    dropped,
    summary: isSummarySent ? { text: summary.text, upTo: numbers[summary.cut - 1] ?? 0 } : undefined,
    shortened: [...numbered("fragment").keys()],
  };
}
