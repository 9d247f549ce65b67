// Conversations that went through `assemble` have no host and no transcript. Their latest request stands in for one.
import { LIBRARY_HOST } from "../../core/hosts/hosts.ts";

import type { Step } from "../../core/hosts/steps.ts";
import type { State } from "../../core/store/state.ts";
import {
  chatHeads,
  chatLogs,
  conversationPages,
  conversations,
  conversationTexts,
  type StoredConversation,
} from "../../core/store/topics.ts";

/** Deletes all that the state has of a conversation, given its key. A host's session is left alone. */
export function dropConversation(state: State, key: string): void {
  if (!key.startsWith(`${LIBRARY_HOST}:`)) return;
  const session = key.slice(LIBRARY_HOST.length + 1);
  for (const topic of [conversations, conversationTexts, chatHeads, chatLogs]) topic.delete(state, session);
  for (const page of conversationPages.list(state, `${session}\n`)) conversationPages.delete(state, page.key);
}

export function stepsOf(
  state: State,
  session: string,
  { cut, sizes, summary, late, receipt }: StoredConversation,
): Step[] {
  const messages = conversationPages.list(state, `${session}\n`).flatMap(({ value }) => value);
  const request = messages.findLastIndex(({ role }) => role === "user");
  const injected = (text = ""): Step[] => (text ? [{ type: "injected", text, isCut: false }] : []);
  let tokens = receipt.usedTokens - sizes.reduce((sum, size) => sum + size, 0);
  const usage = (): Step => ({ type: "usage", tokens, windowTokens: receipt.budgetTokens });
  const opening = (): Step[] => [
    ...(cut ? [{ type: "compaction" as const, keptIds: [String(request)] }] : []),
    ...(cut ? [{ type: "summary" as const, text: summary?.text ?? "" }] : []),
    ...(conversationTexts.get(state, session) ?? []).flatMap(({ name, text }): Step[] =>
      name ? [{ type: "instructions", path: name, text }] : injected(text),
    ),
    usage(),
  ];
  return messages.flatMap(({ role, text }, index): Step[] => {
    const before = [...(index === cut ? opening() : []), ...(index === Math.max(request, cut) ? injected(late) : [])];
    tokens += sizes[index] ?? 0;
    const isChatMessage = role === "user" || role === "assistant";
    const type = role === "user" ? "person" : "agent";
    const own: Step[] = isChatMessage ? [{ type, text, id: String(index) }] : [];
    return [...before, ...own, ...(index >= cut ? [usage()] : [])];
  });
}
