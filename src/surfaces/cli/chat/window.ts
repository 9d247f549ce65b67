// A request's receipt, in the terms of the person who is chatting.
import type { ModelMessage } from "ai";
import type { ReceiptItem } from "../../../core/budget/receipt.ts";
import { clip } from "../../../core/records/lines.ts";
import type { Prompt } from "../../../features/assembler/api.ts";
import { messageText, numbersOf } from "../../../features/assembler/messages.ts";

export interface ChatWindow {
  receipt: Prompt["receipt"];
  /** The dropped messages, oldest first. `isNew` marks the ones that the previous turn still sent. */
  dropped: { message: number; by: "person" | "agent"; text: string; isNew: boolean }[];
  /** The messages that went without their tool output or their middle. */
  shortened: number[];
}

/** `reported` holds the numbers of the messages that the previous turn had already dropped. */
export function describeWindow(
  receipt: ChatWindow["receipt"],
  messages: readonly ModelMessage[],
  reported: readonly number[],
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
  return { receipt, dropped, shortened: [...numbered("fragment").keys()] };
}
