// Prints what a branch does to memory: for a terminal, or as Markdown for a pull request.

import { clip, plural } from "../../../core/records/lines.ts";
import { type Kind, kindName } from "../../../core/records/record.ts";
import type { MemoryDiff, RecordChange } from "../../../features/branches/api.ts";
import { isLoss, verbOf } from "../../../features/branches/compare.ts";
import { style } from "../terminal.ts";
import { shown } from "./records.ts";

/** Of each of these kinds only the first few changes get a line, and the rest are counted. */
const MOST_SHOWN: Partial<Record<Kind, number>> = { fact: 5, log: 3, handoff: 0, task: 3, knowledge: 3 };

interface Markup {
  /** Wraps text that came from a record. */
  quote(text: string): string;
  loss(text: string): string;
}

function lineOf(each: RecordChange, { quote, loss }: Markup): string {
  const { id, kind, title, weakened, was, by, keys, origin, unreviewed } = each;
  const words = (text: string): string => quote(clip(shown(text), 160));
  const details = [
    unreviewed && `unreviewed, by ${words(unreviewed)}`,
    origin && `from ${words(origin)}`,
    was && `was ${words(was)}`,
    by && `superseded by ${by.join(", ")}`,
    ...((weakened ?? keys)?.map(words) ?? []),
  ].filter(Boolean);
  const lead = `${verbOf(each)} ${kindName(kind)}`;
  return `${isLoss(each) ? loss(lead) : lead} ${id}: ${words(title)}${details.length ? ` (${details.join("; ")})` : ""}`;
}

function linesOf({ changes }: Pick<MemoryDiff, "changes">, markup: Markup): string[] {
  const seen = new Map<Kind, number>();
  const counted = new Map<string, RecordChange[]>();
  const lines = changes.flatMap((each) => {
    seen.set(each.kind, (seen.get(each.kind) ?? 0) + 1);
    if ((seen.get(each.kind) ?? 0) <= (MOST_SHOWN[each.kind] ?? Number.POSITIVE_INFINITY)) return lineOf(each, markup);
    const group = `${each.kind} ${each.change}`;
    counted
      .set(group, counted.get(group) ?? [])
      .get(group)
      ?.push(each);
    return [];
  });
  const counts = [...counted.values()].flatMap(([first, ...rest]) =>
    first ? `${plural(rest.length + 1, kindName(first.kind))} ${verbOf(first)}` : [],
  );
  return counts.length ? [...lines, `${lines.length ? "also " : ""}${counts.join(", ")}`] : lines;
}

export function changeLines(diff: Pick<MemoryDiff, "changes">): string[] {
  return linesOf(diff, { quote: (text) => text, loss: style.red });
}

export function diffText(diff: MemoryDiff): string {
  const lines = changeLines(diff);
  return lines.length
    ? [style.dim(`Since ${shown(diff.base)}:`), ...lines].join("\n")
    : `No changes to memory since ${shown(diff.base)}.`;
}

/** In a code span, a forge draws no markup and notifies nobody. */
function codeSpan(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

export function diffMarkdown(diff: MemoryDiff): string {
  // In a pull request, all of it is unreviewed.
  const changes = diff.changes.map(({ unreviewed, ...change }) => change);
  const lines = linesOf({ changes }, { quote: codeSpan, loss: (text) => `**${text}**` });
  return lines.length
    ? ["### Changes to memory", "", ...lines.map((line) => `- ${line}`)].join("\n")
    : "No changes to memory.";
}
