import type { Receipt } from "../../core/budget/receipt.ts";
import type { Message } from "./messages.ts";

export interface TextMessage {
  role: "user" | "assistant";
  content: string;
}

export interface SummaryRequest<Given> {
  /** The messages that `previous` does not cover. */
  messages: Given[];
  previous: string | undefined;
  maxTokens: number;
}

export interface PromptOptions<Given extends Message = Message> {
  system?: string | undefined;
  /** Records or knowledge files to load whole, by id, path or file name. */
  load?: string | readonly string[] | undefined;
  /** Texts for this conversation only. They are sent whole, and become no record. */
  attachments?: readonly { name: string; text: string }[] | undefined;
  /** The whole window. The default is 200,000. */
  budgetTokens?: number | undefined;
  /** Kept free for the reply. The default is an eighth of the budget, and at most 8,000. */
  replyTokens?: number | undefined;
  /** An exact counter, in place of the estimate. */
  countTokens?: ((text: string) => number) | undefined;
  summarise?: ((request: SummaryRequest<Given>) => string | Promise<string>) | undefined;
  /** Names the conversation for `why`. The default is `openMemory`'s session. */
  session?: string | undefined;
}

export interface AssembleInput<Given extends Message> extends PromptOptions<Given> {
  history?: readonly Given[] | undefined;
  /** Leave it out to go on after a tool's result. */
  message?: string | Given | undefined;
  /** The request's tool definitions, in any shape. They are only counted. */
  tools?: object | undefined;
}

export interface Prompt<Given extends Message = TextMessage> {
  system: string;
  messages: (Given | TextMessage)[];
  receipt: Receipt & { replyTokens: number };
}
