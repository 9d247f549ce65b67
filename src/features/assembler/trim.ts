// Which of a conversation's messages are sent. Every boundary is a multiple of one step, counted from the first message,
// so it stays put for many turns and prompt caches keep hitting.
import { type Count, cleanBreaks, type Message, messageTokens, withOutputHidden } from "./messages.ts";

/** Tool output within this last share of the room counts as recent, and is not hidden. */
const RECENT_SHARE = 0.3;

export interface HistoryEntry<Given extends Message> {
  message: Given;
  tokens: number;
  isHidden: boolean;
  /** A system message, the latest user message, or the latest tool call with its result. */
  isPinned: boolean;
  /** Whether the sent messages may start here. */
  isStart: boolean;
}

export const tokensOf = (history: readonly { tokens: number }[]): number =>
  history.reduce((sum, { tokens }) => sum + tokens, 0);

export function measureHistory<Given extends Message>(messages: readonly Given[], count: Count): HistoryEntry<Given>[] {
  const isClean = cleanBreaks(messages);
  const request = messages.findLastIndex(({ role }) => role === "user");
  const starts = messages.map(
    ({ role }, index) => Boolean(isClean[index]) && (role === "user" || (index > request && request >= 0)),
  );
  const last = Math.max(0, starts.lastIndexOf(true));
  return messages.map((message, index) => ({
    message,
    tokens: messageTokens(message, count),
    isHidden: false,
    isPinned: message.role === "system" || index === request || index >= last,
    isStart: Boolean(starts[index]),
  }));
}

export function hideOldOutput<Given extends Message>(
  history: readonly HistoryEntry<Given>[],
  roomTokens: number,
  stepTokens: number,
  count: Count,
): HistoryEntry<Given>[] {
  const total = tokensOf(history);
  const boundary = total > roomTokens ? Math.floor((total - roomTokens * RECENT_SHARE) / stepTokens) * stepTokens : 0;
  let position = 0;
  return history.map((entry) => {
    const isOld = position < boundary && entry.message.role === "tool" && !entry.isPinned;
    position += entry.tokens;
    if (!isOld) return entry;
    const message = withOutputHidden(entry.message);
    const tokens = messageTokens(message, count);
    return tokens < entry.tokens ? { ...entry, message, tokens, isHidden: true } : entry;
  });
}

/** Returns the first starting point that frees `excessTokens`, rounded up to a step, or else the last starting point. */
export function cutFor(history: readonly HistoryEntry<Message>[], excessTokens: number, stepTokens: number): number {
  if (excessTokens <= 0) return 0;
  const wanted = Math.ceil(excessTokens / stepTokens) * stepTokens;
  let freed = 0;
  let cut = 0;
  for (const [index, { isStart, isPinned, tokens }] of history.entries()) {
    if (isStart) cut = index;
    if (isStart && freed >= wanted) break;
    if (!isPinned) freed += tokens;
  }
  return cut;
}
