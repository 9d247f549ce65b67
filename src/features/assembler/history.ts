import type { ReceiptItem } from "../../core/budget/receipt.ts";
import type { Project } from "../../core/project/project.ts";
import type { Conversation } from "../../core/store/topics.ts";
import { memoised } from "../../core/text/memoised.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import { gapLine, gapNote, summaryNote, withMiddleHidden } from "./gap-note.ts";
import type { WholeFile } from "./layers.ts";
import { type Message, messageText, messageTokens, withText } from "./messages.ts";
import type { Request } from "./request.ts";
import { type Gathered, JOIN_TOKENS, shareOf, type TokenAccount } from "./stack.ts";
import { summaryUpTo } from "./summary.ts";
import { cutFor, hideOldOutput, type Line, tokensOf } from "./trim.ts";

const STEPS = 6;
const HUGE_SHARE = 0.4;
const standingIn = memoised(standingInstructions);
export const joined = (...texts: string[]): string => texts.filter(Boolean).join("\n\n");

export interface Job<Given extends Message> {
  project: Project;
  request: Request<Given>;
  lines: Line<Given>[];
  stock: Gathered;
  files: WholeFile[];
  toolTokens: number;
  /** The window, less the reply, the system instructions, the tools and the files that were asked for. */
  roomTokens: number;
  summary: Conversation["summary"];
}

interface Trimmed<Given extends Message> {
  lines: Line<Given>[];
  cut: number;
  note: string;
  summarisedUpTo: number;
}

/** One huge paste would take every turn before it along, and the answer to it. */
function shortenHuge<Given extends Message>(line: Line<Given>, { roomTokens, request }: Job<Given>): Line<Given> {
  const text = line.isPinned || line.tokens <= roomTokens * HUGE_SHARE ? "" : messageText(line.message);
  const chars = Math.floor((text.length * roomTokens) / line.tokens / STEPS / 2);
  if (!chars) return line;
  const message = withText(
    withMiddleHidden(text, chars, line.message.role === "user" ? standingIn(text) : []),
    line.message,
  );
  const tokens = messageTokens(message, request.count);
  return tokens < line.tokens ? { ...line, message, tokens, isHidden: true } : line;
}

/** Hides old tool output, then cuts the oldest turns until the rest fits beside the note that stands for them. */
export async function trim<Given extends Message>(job: Job<Given>, ledger: TokenAccount): Promise<Trimmed<Given>> {
  const { request, roomTokens } = job;
  const { count } = request;
  const stepTokens = Math.max(1, Math.floor(roomTokens / STEPS));
  const pinned = tokensOf(job.lines.filter(({ isPinned }) => isPinned));
  const hidden = hideOldOutput(job.lines, ledger.leftTokens + pinned, stepTokens, count);
  const lines = tokensOf(hidden) - pinned > ledger.leftTokens ? hidden.map((line) => shortenHuge(line, job)) : hidden;
  const excess = tokensOf(lines) - pinned - ledger.leftTokens;
  if (excess <= 0) return { lines, cut: 0, note: "", summarisedUpTo: 0 };

  const noteTokens = Math.min(shareOf("instructions", roomTokens), ledger.leftTokens);
  const summaryTokens = request.summarise
    ? Math.min(shareOf("summary", roomTokens), ledger.leftTokens - noteTokens)
    : 0;
  const lineTokens = count(gapLine(lines.length));
  const noteAt = (cut: number): ReturnType<typeof gapNote> => {
    const missing = job.lines.slice(0, cut).filter(({ isPinned }) => !isPinned);
    const said = missing.flatMap(({ message }) => (message.role === "user" ? standingIn(messageText(message)) : []));
    return gapNote(missing.length, said, noteTokens + lineTokens, count);
  };
  let cut = 0;
  let note = noteAt(cut);
  for (;;) {
    const next = cutFor(lines, excess + summaryTokens + count(note.text) - lineTokens, stepTokens);
    if (next <= cut) break;
    [cut, note] = [next, noteAt(next)];
  }
  job.summary = await summaryUpTo(job.project, request, cut, summaryTokens, job.summary);
  const summary = job.summary ? summaryNote(job.summary.text, summaryTokens - JOIN_TOKENS, count) : "";
  ledger.items.push(...note.receipt.items);
  if (summary)
    ledger.items.push({
      id: "history:summary",
      outcome: "whole",
      tokens: count(summary),
      cause: "chosen",
      reason: "stands for the oldest messages",
      section: "summary",
    });
  return { lines, cut, note: joined(note.text, summary), summarisedUpTo: summary ? (job.summary?.cut ?? 0) : 0 };
}

export function messageItem(
  { tokens, isHidden, isPinned }: Line<Message>,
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
