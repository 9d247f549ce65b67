// Words the recalled records, and fits them into a budget.

import { bodyOf, candidateOf, entry, labelsOf, longestStart, MARK, TITLE_CHARS } from "../../../core/budget/entries.ts";
import { type Budget, type Fitted, fit } from "../../../core/budget/fit.ts";
import type { Candidate } from "../../../core/budget/place.ts";
import type { ReceiptItem } from "../../../core/budget/receipt.ts";
import { clip, cut, plural } from "../../../core/records/lines.ts";
import type { WholeRecord } from "../../../core/records/record.ts";
import { shownId } from "../../../core/records/tasks/tracker-ids.ts";
import type { Part } from "../../../core/text/passages.ts";
import type { Match } from "../../../core/text/rank.ts";
import { bestLine, writtenTerm } from "../snippet.ts";

export interface Recalled {
  record: WholeRecord;
  part: Part | undefined;
  matches: Match[];
  byMeaning: boolean;
  /** The title of the superseded record that matched. Without it, the successor could seem unrelated to the prompt. */
  replaces: string | undefined;
}

const LEAD_CHARS = 150;
const WHOLE_LOGS = 2;
const HAS_PITFALLS = /^## Pitfalls\n+[^#\n]/m;

/** Cuts off a text's beginning, so that it starts a little before its best match. */
function startNearMatch(text: string, matches: readonly Match[]): string {
  const { index, line, offset } = bestLine(text, matches);
  const start = offset > LEAD_CHARS ? `… ${cut(line, offset - LEAD_CHARS).replace(/^\S{0,20} /, "")}` : line;
  return [start, ...text.split("\n").slice(index + 1)].join("\n");
}

export function matchedWords(matches: readonly Match[]): string {
  const bestFirst = matches.toSorted((a, b) => b.points - a.points);
  const words = new Set(bestFirst.map(({ term }) => clip(writtenTerm(term), 30)));
  return [...words].slice(0, 5).join(", ");
}

function reasonFor(matches: readonly Match[], byMeaning: boolean): string {
  if (!byMeaning) return matches.length ? `matches ${matchedWords(matches)}` : "named by its id";
  return matches.length ? `matches ${matchedWords(matches)}, and by meaning` : "matches by meaning";
}

export function recalledCandidate(
  { record, part, matches, replaces, byMeaning }: Recalled,
  extraLabels: readonly string[] = [],
): Candidate {
  const { kind, title, path, status } = record;
  const labels = [
    kind,
    kind === "task" && status !== "open" && status.replace("-", " "),
    replaces && `replaces "${clip(replaces, 60)}"`,
    ...extraLabels,
  ];
  const base = candidateOf(record, reasonFor(matches, byMeaning), { labels, divisible: true });
  const excerpt = (label: string, text: string): string =>
    entry(shownId(record), clip(title, TITLE_CHARS), [...labels, ...labelsOf(record), label], text);
  const place = part && kind !== "chat" ? `fragment of ${path}, lines ${part.from}-${part.to}` : "fragment";
  const fragment: Candidate["fragment"] = (fits) => {
    const text = longestStart(startNearMatch(part?.text ?? bodyOf(record), matches), (start) =>
      fits(excerpt(place, start)),
    );
    return text && excerpt(place, text);
  };
  if (part) return { ...base, isPart: true, whole: () => excerpt(place, part.text), fragment };
  // A log's pitfalls are what a later session most needs, so a log is cut by its own sections.
  return HAS_PITFALLS.test(record.body) ? base : { ...base, fragment };
}

/** The weaker hits among the logs are mostly beside the point. A title lets the agent tell, at a fifth of the cost. */
function unaskedCandidate(hit: Recalled, index: number): Candidate {
  const { kind, body } = hit.record;
  const candidate = recalledCandidate(hit);
  const isTitleEnough = index >= WHOLE_LOGS && kind === "log" && body && !HAS_PITFALLS.test(body);
  return isTitleEnough ? { ...candidate, whole: undefined, fragment: undefined } : candidate;
}

/** `dropped` lists the hits that are not sent. They appear only in the receipt. */
export function assembleRecall(hits: readonly Recalled[], dropped: readonly ReceiptItem[], budget: Budget): Fitted {
  const section = {
    name: "recall",
    heading: "",
    weight: 1,
    groups: hits.map((hit, index) => [unaskedCandidate(hit, index)]),
    counted: (count: number) => plural(count, "more record"),
  };
  const { text, receipt, entries } = fit(
    {
      moment: "recall",
      intro: `${MARK} Memory that may bear on this prompt. Entries are whole unless marked; \`memslip show ID\` gives all of one.\n`,
      sections: [section],
      isOptional: true,
    },
    budget,
  );
  return { text, entries, receipt: { ...receipt, items: [...receipt.items, ...dropped] } };
}
