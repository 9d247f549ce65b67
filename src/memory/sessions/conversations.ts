// Conversations that went through `assemble` have no host and no transcript. Their latest request stands in for one.
import type { Message } from "../../context/prompt/messages.ts";
import type { Receipt } from "../../context/receipt.ts";
import type { Step } from "../../sessions/steps.ts";
import { type State, topic } from "../../store/state.ts";

export const LIBRARY_HOST = "library";
export const conversationKey = (id: string): string => `${LIBRARY_HOST}:${id}`;

export interface Said {
  role: Message["role"];
  text: string;
}

export interface Conversation {
  worktree: string;
  startedMs: number;
  digest: string;
  /** For the list of sessions: its first words, and its length as `why` counts messages. */
  goal?: string | undefined;
  length?: number | undefined;
  /** Each message's tokens as it was sent, and 0 for one that was not. */
  sizes: number[];
  /** Where the sent messages start. */
  cut: number;
  summary: { cut: number; digest: string; text: string } | undefined;
  earlyDigest: string;
  late: string;
  receipt: Receipt;
}

/** What `memslip chat` resumes from: a line for the list of chats, and all that was said. */
export const CHAT_TOPICS = ["chat-heads", "chat-logs"] as const;
export const CONVERSATION_TOPICS = [
  "conversations",
  "conversation-sayings",
  "conversation-memory",
  ...CHAT_TOPICS,
] as const;
export const conversations = topic<Conversation>(CONVERSATION_TOPICS[0]);
/** In pages, so that a turn rewrites only the last. */
export const sayings = topic<Said[]>(CONVERSATION_TOPICS[1]);
/** What stands before the conversation. The text with no name is memslip's own. */
export const memoryTexts = topic<{ name: string; text: string }[]>(CONVERSATION_TOPICS[2]);

/** Deletes all that the state has of a conversation, given its key. A host's session is left alone. */
export function dropConversation(state: State, key: string): void {
  if (!key.startsWith(`${LIBRARY_HOST}:`)) return;
  const session = key.slice(LIBRARY_HOST.length + 1);
  for (const name of CONVERSATION_TOPICS) topic(name).delete(state, session);
  for (const page of sayings.list(state, `${session}\n`)) sayings.delete(state, page.key);
}

export function stepsOf(state: State, session: string, { cut, sizes, summary, late, receipt }: Conversation): Step[] {
  const said = sayings.list(state, `${session}\n`).flatMap(({ value }) => value);
  const request = said.findLastIndex(({ role }) => role === "user");
  const injected = (text = ""): Step[] => (text ? [{ type: "injected", text, isCut: false }] : []);
  let tokens = receipt.usedTokens - sizes.reduce((sum, size) => sum + size, 0);
  const usage = (): Step => ({ type: "usage", tokens, windowTokens: receipt.budgetTokens });
  const opening = (): Step[] => [
    ...(cut ? [{ type: "compaction" as const, keptIds: [String(request)] }] : []),
    ...(cut ? [{ type: "summary" as const, text: summary?.text ?? "" }] : []),
    ...(memoryTexts.get(state, session) ?? []).flatMap(({ name, text }): Step[] =>
      name ? [{ type: "instructions", path: name, text }] : injected(text),
    ),
    usage(),
  ];
  return said.flatMap(({ role, text }, index): Step[] => {
    const before = [...(index === cut ? opening() : []), ...(index === Math.max(request, cut) ? injected(late) : [])];
    tokens += sizes[index] ?? 0;
    const own: Step[] =
      role === "user" || role === "assistant"
        ? [{ type: role === "user" ? "person" : "agent", text, id: String(index) }]
        : [];
    return [...before, ...own, ...(index >= cut ? [usage()] : [])];
  });
}
