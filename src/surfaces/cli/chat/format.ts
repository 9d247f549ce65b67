// What a person reads in a chat, apart from the model's words.

import { fewOf } from "../../../core/budget/entries.ts";
import { clip, plural, printable, withThousands } from "../../../core/records/lines.ts";
import { percent } from "../../../features/sessions/meter.ts";
import { shown } from "../format/records.ts";
import { errorStyle, lineWidth, style } from "../terminal.ts";
import type { Chat } from "./chat.ts";
import { type FreshStart, INSTRUCTIONS_NAME } from "./fresh.ts";
import { isCutShort, textMessages } from "./messages.ts";
import type { ToolAction } from "./tools.ts";
import type { ChatTurn } from "./turn.ts";
import type { ChatWindow } from "./window.ts";

const BAR_WIDTH = 10;
const MAX_QUOTED = { turn: 3, why: 12 };
const SECTION_NAMES: Readonly<Record<string, string>> = {
  system: "system prompt",
  context: "project context",
  handoff: "hand-off",
  chats: "past chats",
  messages: "conversation",
  recall: "recalled",
  instructions: "your instructions",
};

const fitToLine = (text: string, usedChars: number): string =>
  clip(shown(text), Math.max(20, Math.min(100, lineWidth() - usedChars)));

/** Formats message numbers as ranges, such as "messages 1-4, 7". */
function messageRangesText(numbers: readonly number[]): string {
  const all = new Set(numbers);
  const ends = numbers.filter((each) => !all.has(each + 1));
  const runs = numbers
    .filter((each) => !all.has(each - 1))
    .map((from, index) => (from === ends[index] ? `${from}` : `${from}-${ends[index]}`));
  return `message${numbers.length > 1 ? "s" : ""} ${fewOf(runs, 4)}`;
}

function fullness({ receipt: { usedTokens, budgetTokens } }: ChatWindow): string {
  const share = usedTokens / budgetTokens;
  const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  return `${bar} ${percent(share)} of ${withThousands(budgetTokens)} tokens`;
}

function quoteDropped(dropped: ChatWindow["dropped"], most: number, lead = ""): string[] {
  const own = dropped.filter(({ by }) => by === "person");
  const lines = own
    .slice(-most)
    .map(({ message, text }) => `  ${lead}${message}: "${fitToLine(text, 12 + lead.length)}"`);
  return own.length > most ? [`  ${lead}${plural(own.length - most, "earlier message")} of yours`, ...lines] : lines;
}

/** Says what is left of a turn that did not reach its end, and what the person can do next. */
export function keptText({ text, error, keptEarlier }: ChatTurn): string {
  if (keptEarlier) return "The answer from before /retry is kept.";
  if (text) return "What arrived is kept: ask for the rest, or /retry.";
  return `Your message is kept${error?.code === "over-budget" ? "" : ": /retry sends it again"}.`;
}

/** Such as "dropped messages 1-6 (summarised)". If the summary is behind, it says how far that goes. */
function droppedRangesText({ dropped, summary }: ChatWindow): string {
  const numbers = dropped.map(({ message }) => message);
  const extent = summary && numbers.some((each) => each > summary.upTo) ? ` up to ${summary.upTo}` : "";
  return `${messageRangesText(numbers)}${summary ? ` (summarised${extent})` : ""}`;
}

/** Says how full the window is and what did not fit, then quotes the person's messages that this turn newly dropped. */
export function turnText(window: ChatWindow): string {
  const { dropped, shortened, receipt } = window;
  const records = receipt.sections.reduce(
    (sum, { name, leftOut }) => sum + (name === "messages" || name === "knowledge" ? 0 : leftOut),
    0,
  );
  const losses = [
    dropped.length > 0 && `dropped ${droppedRangesText(window)}`,
    shortened.length > 0 && `shortened ${messageRangesText(shortened)}`,
    records > 0 && `${plural(records, "record")} left out`,
  ].filter(Boolean);
  const latest = quoteDropped(
    dropped.filter(({ isNew }) => isNew),
    MAX_QUOTED.turn,
    "dropped ",
  );
  return [
    errorStyle.dim([fullness(window), ...(losses.length ? losses : ["nothing dropped"])].join(" · ")),
    ...latest.map(errorStyle.yellow),
  ].join("\n");
}

export function droppedText(window: ChatWindow): string {
  const { dropped, summary, shortened, receipt } = window;
  const kept = (section: string): number =>
    receipt.items.filter((item) => item.section === section && item.outcome === "whole").length;
  const lines = dropped.length
    ? [
        `${style.yellow(`Dropped ${droppedRangesText(window)}:`)} a request has room for ${withThousands(receipt.budgetTokens - receipt.replyTokens)} tokens, and the oldest go first.`,
        ...quoteDropped(dropped, MAX_QUOTED.why),
        `Still sent: ${plural(kept("rules") + kept("imported rules"), "rule")}, and ${plural(kept("instructions"), "thing")} that you said in those messages.`,
        ...(summary ? [`And this summary: ${shown(summary.text)}`] : []),
      ]
    : ["No message has been dropped."];
  if (shortened.length)
    lines.push(`Old tool output, or the middle of a long text, is hidden in ${messageRangesText(shortened)}.`);
  return [...lines, style.dim("/why TEXT says what became of one thing.")].join("\n");
}

export function contextText(window: ChatWindow, { attachments }: Chat): string {
  const { sections, items, usedTokens, budgetTokens, replyTokens } = window.receipt;
  const row = (tokens: number, name: string, about = ""): string =>
    `${withThousands(tokens).padStart(8)}  ${name.padEnd(18)}${style.dim(about)}`.trimEnd();
  const rows = sections.flatMap(({ name, tokens, leftOut }) => {
    const sent = items.filter(({ section, outcome }) => section === name && outcome !== "dropped");
    const names = sent
      .filter(({ id }) => !/^(?:request|message|summary|history):/.test(id))
      .map(({ id, outcome }) => {
        const file = attachments[Number(/^attachment:(\d+)/.exec(id)?.[1]) - 1];
        return file ? `${shown(file.name)} (attached)` : `${id}${outcome === "whole" ? "" : " (in part)"}`;
      });
    const lost =
      name === "messages"
        ? window.dropped.length > 0 && `dropped ${droppedRangesText(window)}`
        : leftOut > 0 && `${leftOut} left out`;
    const about = [name !== "instructions" && fewOf(names, 3), lost].filter(Boolean).join("; ");
    return tokens || leftOut ? [row(tokens, SECTION_NAMES[name] ?? name, about)] : [];
  });
  const rest = usedTokens - sections.reduce((sum, { tokens }) => sum + tokens, 0);
  return [
    `${fullness(window)}, by estimate`,
    style.dim("  tokens"),
    ...rows,
    ...(rest > 0 ? [row(rest, "notes", "headings and reminders")] : []),
    row(budgetTokens - replyTokens - usedTokens, "free"),
    row(replyTokens, "for the reply"),
  ].join("\n");
}

export function actionText({ tool, input, result, failed }: ToolAction): string {
  const [first = ""] = result.split("\n");
  if (failed) return errorStyle.red(`• ${shown(`${tool} failed: ${clip(result, 200)}`)}`);
  if (tool === "search")
    return errorStyle.dim(
      `• Searched for "${fitToLine(String(input.query), 32)}": ${result.match(/^- \[/gm)?.length ?? "nothing"} found`,
    );
  if (tool === "show") return errorStyle.dim(`• Read ${fitToLine(first.replace(/^- /, ""), 8)}`);
  const replaced = [input.supersedes ?? []].flat().join(", ");
  const paint = tool === "forget" || replaced ? errorStyle.yellow : errorStyle.green;
  const undo = tool === "forget" ? " (/undo brings it back)" : "";
  return paint(`• ${shown(first + (replaced && `, in place of ${replaced}`))}${undo}`);
}

export function freshText({ previous, handoff, fallback }: FreshStart, { id, isKept, attachments }: Chat): string {
  const hasInstructions = attachments.some(({ name }) => name === INSTRUCTIONS_NAME);
  const attached = hasInstructions ? ", with your instructions attached privately" : "";
  return [
    ...(fallback ? [style.yellow(`${shown(fallback)} So the hand-off quotes the chat instead.`)] : []),
    `${style.green("Saved the hand-off")} in ${shown(handoff.path)}`,
    style.dim(
      printable(handoff.body)
        .trim()
        .replace(/\n+/g, "\n")
        .replace(/^## .*(?:\n(?=## )|(?!.|\n))/gm, "")
        .trimEnd()
        .replace(/^/gm, "  "),
    ),
    `Chat ${style.cyan(id)} starts from it${attached}.${isKept ? ` The last one is kept as ${previous}.` : ""}`,
  ].join("\n");
}

export function welcomeText({ id, endpoint, messages, attachments, isKept }: Chat): string {
  const recent = textMessages(messages)
    .slice(-4)
    .map(({ by, text }) => `  ${by === "person" ? "you:  " : "model:"} ${fitToLine(text, 10)}`);
  return [
    `${style.bold("memslip chat")} ${style.cyan(id)} · ${shown(endpoint.name)} at ${new URL(endpoint.url).host}`,
    style.dim("/help lists the commands. Ctrl-C stops a reply, and Ctrl-D leaves."),
    ...(isKept ? [] : [style.dim("keepChats is off, so this chat will not be kept.")]),
    ...(recent.length ? ["", "Resumed after:", ...recent.map(style.dim)] : []),
    ...(attachments.length ? [`Attached: ${shown(attachments.map(({ name }) => name).join(", "))}`] : []),
    ...(messages.length && messages.at(-1)?.role !== "assistant"
      ? [style.yellow("Your last message has no answer. /retry sends it again.")]
      : []),
    ...(isCutShort(messages.at(-1))
      ? [style.yellow("The last reply was cut short. Ask for the rest, or /retry.")]
      : []),
  ].join("\n");
}
