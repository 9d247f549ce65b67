import { neutralised } from "../../core/budget/entries.ts";
import type { Section } from "../../core/budget/place.ts";
import { clip, plural } from "../../core/records/lines.ts";
import type { SummaryEntry } from "../learn/summary.ts";

/** A summary line is not a record, so its id in a receipt has a prefix. */
export const summaryItemId = ({ id }: SummaryEntry): string => `summary:${id}`;

/** The person's lines first, in their order, and then the newest. */
export function summarySection(entries: readonly SummaryEntry[]): Section {
  const current = entries.filter(({ withheld }) => !withheld);
  const sent = [
    ...current.filter(({ isEdited }) => isEdited),
    ...current.filter(({ isEdited }) => !isEdited).reverse(),
  ];
  const line = ({ text, sources, date, isEdited }: SummaryEntry): string => {
    const about = [isEdited ? "the user's words" : date, sources.length > 0 && `from ${sources.join(", ")}`];
    return `- ${neutralised(clip(text, 2000))} (${about.filter(Boolean).join("; ")})\n`;
  };
  return {
    name: "project summary",
    heading: "\n## Summary of chats and logs (records win over it)\n",
    weight: 8,
    groups: sent.map((entry) => [
      { id: summaryItemId(entry), reason: "its sources are current", whole: () => line(entry) },
    ]),
    counted: (count) => plural(count, "summary line"),
  };
}
