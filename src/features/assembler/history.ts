// Trims the conversation to the room that is left, and writes the note that replaces what was cut.

import type { ReceiptItem } from "../../core/budget/receipt.ts";
import type { Project } from "../../core/project/project.ts";
import type { StoredConversation } from "../../core/store/topics.ts";
import { memoised } from "../../core/text/memoised.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import { gapLine, gapNote, summaryNote, withMiddleHidden } from "./gap-note.ts";
import type { WholeFile } from "./layers.ts";
import { type Message, messageText, messageTokens, withText } from "./messages.ts";
import type { CheckedRequest } from "./request.ts";
import { type GatheredMemory, JOIN_TOKENS, shareOf, type TokenAccount } from "./stack.ts";
import { summaryUpTo } from "./summary.ts";
import { cutFor, type HistoryEntry, hideOldOutput, tokensOf } from "./trim.ts";

const STEPS = 6;
const HUGE_SHARE = 0.4;
const instructionsIn = memoised(standingInstructions);
export const joined = (...texts: string[]): string => texts.filter(Boolean).join("\n\n");

export interface AssemblyJob<Given extends Message> {
  project: Project;
  request: CheckedRequest<Given>;
  history: HistoryEntry<Given>[];
  gathered: GatheredMemory;
  files: WholeFile[];
  toolTokens: number;
  /** The window, less the reply, the system instructions, the tools and the files that were asked for. */
  roomTokens: number;
  summary: StoredConversation["summary"];
}

interface Trimmed<Given extends Message> {
  history: HistoryEntry<Given>[];
  cut: number;
  note: string;
  summarisedUpTo: number;
}

/** Hides the middle of a huge message. Otherwise one paste would push out every turn before it, and its own answer too. */
function shortenHuge<Given extends Message>(
  entry: HistoryEntry<Given>,
  { roomTokens, request }: AssemblyJob<Given>,
): HistoryEntry<Given> {
  const text = entry.isPinned || entry.tokens <= roomTokens * HUGE_SHARE ? "" : messageText(entry.message);
  const chars = Math.floor((text.length * roomTokens) / entry.tokens / STEPS / 2);
  if (!chars) return entry;
  const message = withText(
    withMiddleHidden(text, chars, entry.message.role === "user" ? instructionsIn(text) : []),
    entry.message,
  );
  const tokens = messageTokens(message, request.count);
  return tokens < entry.tokens ? { ...entry, message, tokens, isHidden: true } : entry;
}

/** Hides old tool output, then cuts the oldest turns until the rest fits beside the note that stands for them. */
export async function trim<Given extends Message>(
  job: AssemblyJob<Given>,
  account: TokenAccount,
): Promise<Trimmed<Given>> {
  const { request, roomTokens } = job;
  const { count } = request;
  const stepTokens = Math.max(1, Math.floor(roomTokens / STEPS));
  const pinned = tokensOf(job.history.filter(({ isPinned }) => isPinned));
  const hidden = hideOldOutput(job.history, account.leftTokens + pinned, stepTokens, count);
  const history =
    tokensOf(hidden) - pinned > account.leftTokens ? hidden.map((entry) => shortenHuge(entry, job)) : hidden;
  const excess = tokensOf(history) - pinned - account.leftTokens;
  if (excess <= 0) return { history, cut: 0, note: "", summarisedUpTo: 0 };

  const noteTokens = Math.min(shareOf("instructions", roomTokens), account.leftTokens);
  const summaryTokens = request.summarise
    ? Math.min(shareOf("summary", roomTokens), account.leftTokens - noteTokens)
    : 0;
  const lineTokens = count(gapLine(history.length));
  const noteAt = (cut: number): ReturnType<typeof gapNote> => {
    const missing = job.history.slice(0, cut).filter(({ isPinned }) => !isPinned);
    const said = missing.flatMap(({ message }) => (message.role === "user" ? { text: messageText(message) } : []));
    const wordsTokens = Math.min(job.project.config.budgets.words, shareOf("words", roomTokens));
    return gapNote(missing.length, said, { tokens: noteTokens + lineTokens, wordsTokens }, count);
  };
  let cut = 0;
  let note = noteAt(cut);
  for (;;) {
    const next = cutFor(history, excess + summaryTokens + count(note.text) - lineTokens, stepTokens);
    if (next <= cut) break;
    cut = next;
    note = noteAt(next);
  }
  job.summary = await summaryUpTo(job.project, request, cut, summaryTokens, job.summary);
  const summary = job.summary ? summaryNote(job.summary.text, summaryTokens - JOIN_TOKENS, count) : "";
  account.items.push(...note.receipt.items);
  if (summary)
    account.items.push({
      id: "history:summary",
      outcome: "whole",
      tokens: count(summary),
      cause: "chosen",
      reason: "stands for the oldest messages",
      section: "summary",
    });
  return { history, cut, note: joined(note.text, summary), summarisedUpTo: summary ? (job.summary?.cut ?? 0) : 0 };
}

export function messageItem(
  { tokens, isHidden, isPinned }: HistoryEntry<Message>,
  index: number,
  { cut, summarisedUpTo }: Trimmed<Message>,
): ReceiptItem {
  const item = { id: `message:${index + 1}`, tokens, section: "messages" };
  if (index >= cut || isPinned)
    return isHidden
      ? {
          ...item,
          outcome: "fragment",
          cause: "over-budget",
          reason: "over budget: its tool output or its middle is hidden",
        }
      : { ...item, outcome: "whole", cause: "chosen", reason: "part of the conversation" };
  return {
    ...item,
    outcome: "dropped",
    cause: "over-budget",
    reason: `over budget: ${index < summarisedUpTo ? "summarised" : "among the oldest"}`,
  };
}
