// Drafts, a synthesis and the report of `learn`, as a person reads them.

import { clip, plural, withThousands } from "../../../core/records/lines.ts";
import type { Draft, Learned, Synthesis } from "../../../features/learn/api.ts";
import { draftKeys } from "../../../features/learn/draft-keys.ts";
import { reportParts } from "../../../features/learn/report.ts";
import { lineWidth, style } from "../terminal.ts";
import { shown } from "./records.ts";

const SHOWN_DRAFTS = 20;

export function draftText(draft: Draft): string {
  const { id, kind, title, why, quote, saidBy, source, sourceKind, date } = draft;
  const other = sourceKind === "log" || sourceKind === "branch" || !draft.keys ? "an agent" : "a failed command";
  const where = `${saidBy === "person" ? "a person" : other}, ${sourceKind === "branch" ? "on the deleted" : "in"} ${sourceKind} ${shown(source)}${date ? ` of ${date}` : ""}`;
  return [
    `${style.cyan(id)}  ${style.dim(kind.padEnd(8))}  ${shown(title)}${draft.private ? style.yellow(" (private)") : ""}`,
    ...(why && !quote.includes(why) ? [`Why: ${shown(why)}`] : []),
    ...draftKeys(draft).map(shown),
    ...(sourceKind === "branch" ? [] : [style.dim(`"${shown(quote)}"`)]),
    style.dim(where),
  ].join("\n  ");
}

export function draftsText(drafts: readonly Draft[]): string {
  const more = drafts.length - SHOWN_DRAFTS;
  return [
    ...drafts.slice(0, SHOWN_DRAFTS).map(draftText),
    ...(more > 0 ? [`And ${more} older. --json lists all.`] : []),
    "\nGo through them with `memslip drafts review`, or use `memslip drafts accept ID...` and `memslip drafts reject ID...`.",
    ...(drafts.some((draft) => draft.private)
      ? ["A private one stays out of the repository unless you add --share."]
      : []),
  ].join("\n");
}

export function synthesisText({ read, model, drafts, summary }: Synthesis): string {
  const how = model?.tokens ? `with ${shown(model.name)} (${withThousands(model.tokens)} tokens)` : "by plain cues";
  const lines = summary.lines.map(({ text, sources, edited, withheld }) => {
    const about = [edited && "yours", sources.length > 0 && `from ${sources.join(", ")}`].filter(Boolean).join("; ");
    return `- ${shown(text)} ${style.dim(`(${about})`)}${withheld ? style.yellow(` Not sent: ${withheld}.`) : ""}`;
  });
  return [
    read
      ? `Read ${read} ${read === 1 ? "chat or log" : "chats and logs"} ${how}.`
      : "Nothing is new since the last run.",
    model?.discarded && `Discarded ${plural(model.discarded, "claim")} that the sources do not bear out.`,
    model?.tokens && model.unread && `The model has ${model.unread} still to read. Run this again to go on.`,
    drafts.length
      ? `\n${style.bold(plural(drafts.length, "new draft"))}\n${draftsText(drafts)}`
      : read && "No new drafts.",
    `\n${style.bold("Summary")} ${style.dim(`(yours to edit: ${shown(summary.path)})`)}`,
    lines.join("\n") || "Empty so far.",
  ]
    .filter(Boolean)
    .join("\n");
}

const MAX_REPORT_COLUMNS = 120;

/** It fits a screen of 24 lines. A count is of sessions. */
export function reportText({ evidence, read }: Learned, hasProject: boolean): string {
  const width = Math.min(MAX_REPORT_COLUMNS, lineWidth()) - 8;
  const parts = reportParts(evidence).flatMap(({ heading, items, lines }) => {
    const rows = items
      .slice(0, lines)
      .map(
        ({ sessions, quote, sort, command }) =>
          `${style.cyan(`${sessions}×`.padStart(5))}  ${clip(shown(sort === "refusal" && command ? `"${quote}", to: ${command}` : quote), width)}`,
      );
    return [`${style.bold(heading)} ${style.dim(`(${items.length})`)}`, ...rows];
  });
  const dropped = `${plural(read.compactions, "compaction")} dropped ${withThousands(read.dropped)} of your messages.`;
  const first = hasProject ? "Tell" : "Run `memslip init`, then tell";
  return [
    `Read ${plural(read.sessions, "session")} and ${plural(read.commits, "commit")}.${parts.length ? " 3× means in three sessions." : " Nothing recurs in them."}`,
    "",
    ...parts,
    ...(read.dropped ? [style.bold(dropped)] : []),
    ...(evidence.length
      ? ["", `${first} your agent: "Run memslip learn."`, "It will draft rules from this, for you to accept."]
      : []),
  ]
    .join("\n")
    .trimEnd();
}
