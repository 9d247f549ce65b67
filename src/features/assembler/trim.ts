// Which of a conversation's messages are sent. Every boundary is a multiple of one step, counted from the first message,
// so it stays put for many turns and prompt caches keep hitting.
import { type Count, cleanBreaks, type Message, messageTokens, withOutputHidden } from "./messages.ts";

/** Tool output in this last share of the room is not old. */
const RECENT_SHARE = 0.3;

export interface Line<Given extends Message> {
  message: Given;
  tokens: number;
  isHidden: boolean;
  /** A system message, the latest user message, or the latest tool call with its result. */
  isPinned: boolean;
  /** Whether the sent messages may start here. */
  isStart: boolean;
}

export const tokensOf = (lines: readonly { tokens: number }[]): number =>
  lines.reduce((sum, { tokens }) => sum + tokens, 0);

export function linesOf<Given extends Message>(messages: readonly Given[], count: Count): Line<Given>[] {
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
  lines: readonly Line<Given>[],
  roomTokens: number,
  stepTokens: number,
  count: Count,
): Line<Given>[] {
  const total = tokensOf(lines);
  const boundary = total > roomTokens ? Math.floor((total - roomTokens * RECENT_SHARE) / stepTokens) * stepTokens : 0;
  let position = 0;
  return lines.map((line) => {
    const isOld = position < boundary && line.message.role === "tool" && !line.isPinned;
    position += line.tokens;
    if (!isOld) return line;
    const message = withOutputHidden(line.message);
    const tokens = messageTokens(message, count);
    return tokens < line.tokens ? { ...line, message, tokens, isHidden: true } : line;
  });
}

/** The first place to start that frees so many tokens, rounded up to a step; failing that, the last place. */
export function cutFor(lines: readonly Line<Message>[], excessTokens: number, stepTokens: number): number {
  if (excessTokens <= 0) return 0;
  const wanted = Math.ceil(excessTokens / stepTokens) * stepTokens;
  let [freed, cut] = [0, 0];
  for (const [index, { isStart, isPinned, tokens }] of lines.entries()) {
    if (isStart) cut = index;
    if (isStart && freed >= wanted) break;
    if (!isPinned) freed += tokens;
  }
  return cut;
}
