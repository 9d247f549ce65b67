// How a record looks to a model.

import { clip, cut, oneLine, printable } from "../records/lines.ts";
import { splitAtHeadings, withoutComments } from "../records/markdown.ts";
import { type MemoryRecord, STATEMENT_KINDS, type WholeRecord } from "../records/record.ts";
import { HANDOFF_SECTIONS, LOG_SECTIONS, readSections } from "../records/sections.ts";
import { taskWarnings } from "../records/tasks/copied-tasks.ts";
import { shownId } from "../records/tasks/tracker-ids.ts";
import type { Candidate } from "./place.ts";

/** Starts every text that memslip sends, so that it can tell its own words from anyone else's. */
export const MARK = "[memslip]";

export const TITLE_CHARS = 140;
const HOST_TAG =
  /<(?=\/?(?:system|hook|persisted-output|task-notification|untrusted_context|user_instructions|INSTRUCTIONS)(?![a-z]))/gi;

/** Alters stored text so that it cannot pass for memslip's own framing, or close one of a host's tags. */
export function neutralised(text: string): string {
  return printable(text)
    .replace(/\[(memslip)\]/gi, "($1)")
    .replace(HOST_TAG, "‹");
}

/** Only memslip's own lines start in the first column: whatever follows an entry's first line is indented. */
export function entry(id: string, head: string, labels: readonly (string | false | undefined)[], body = ""): string {
  const shown = labels.filter(Boolean).join("; ");
  const first = oneLine(neutralised(`${head}${shown && ` (${shown})`}`));
  const rest = neutralised(body)
    .split("\n")
    .filter((line) => line.trim());
  return `- [${neutralised(id)}] ${first}\n${rest.map((line) => `  ${line.trimEnd()}\n`).join("")}`;
}

export function fewOf(items: readonly string[], most: number): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** `hasTools` is set for a reader who has memslip's tools and perhaps no shell. */
export function labelsOf(record: MemoryRecord, hasTools = false): (string | false | undefined)[] {
  const { kind, type, paths, amends, amendedBy, conflictsWith } = record;
  const date = record.created?.slice(0, 10);
  const confirm = hasTools ? "call `confirm` with its id" : `run \`memslip confirm ${record.id}\``;
  return [
    (kind === "decision" || kind === "log" || kind === "knowledge" || kind === "chat") && date,
    type === "status" && date && `as of ${date}`,
    record.expires && `until ${record.expires.slice(0, 10)}`,
    record.scope !== "shared" && "private",
    record.origin && `from ${record.origin}`,
    kind !== "log" && paths.length > 0 && `for ${fewOf(paths, 4)}`,
    record.overriddenIn && `not in ${fewOf(record.overriddenIn, 4)}`,
    record.overrides && `replaces ${fewOf(record.overrides, 4)} there`,
    amends.length > 0 && `amends ${fewOf(amends, 4)}`,
    amendedBy && `amended by ${fewOf(amendedBy, 4)}`,
    ...taskWarnings(record),
    reversedLabel(record),
    record.staleCites &&
      `STALE: ${fewOf(record.staleCites, 2)} has changed since. Check before relying on it; if it still holds, ${confirm}`,
    conflictsWith && `CONFLICTS with ${fewOf(conflictsWith, 4)}: ask the user which holds`,
  ];
}

/** In a document, a comment is a note to its editors. In a statement it may be the very thing that is meant. */
function wordsOf({ kind, source, body }: WholeRecord): string {
  return STATEMENT_KINDS.includes(kind) && !source ? body : withoutComments(body);
}

/** A log that rests on a reversed decision may describe code that is gone. */
export function reversedLabel({ reversed }: MemoryRecord): string | undefined {
  return reversed && `its decision ${fewOf(reversed, 3)} has since been reversed`;
}

/** A body in parts that make sense alone. `rank` says which to keep when not all fit. */
function partsOf(record: WholeRecord): { text: string; rank: number }[] {
  const { kind } = record;
  const text = wordsOf(record);
  if (kind !== "log" && kind !== "handoff") {
    const lines = text.split("\n");
    return splitAtHeadings(lines).map(({ start, end }, rank) => ({ text: lines.slice(start, end).join("\n"), rank }));
  }
  const headings: Record<string, string> = kind === "log" ? LOG_SECTIONS : HANDOFF_SECTIONS;
  const first = kind === "log" ? ["pitfalls", "changed", "lead"] : ["now", "next", "lead", "problems"];
  return Object.entries(readSections(text, headings)).flatMap(([name, content]) => {
    const label = headings[name] ? `${headings[name]}:${content?.includes("\n") ? "\n" : " "}` : "";
    return content ? [{ text: label + content, rank: first.includes(name) ? first.indexOf(name) : first.length }] : [];
  });
}

export function bodyOf(record: WholeRecord): string {
  const isSectioned = record.kind === "log" || record.kind === "handoff";
  return isSectioned
    ? partsOf(record)
        .map(({ text }) => text)
        .join("\n")
    : wordsOf(record);
}

const MIN_FRAGMENT_CHARS = 60;

/** The longest start of a text, cut at a space or a line's end where there is one, that `fits`. */
export function longestStart(text: string, fits: (start: string) => boolean): string | undefined {
  const startOf = (length: number): string =>
    length >= text.length ? text : `${cut(text, 0, length).replace(/\s\S{0,30}$/, "")} …`;
  let low = Math.min(MIN_FRAGMENT_CHARS, text.length);
  let high = text.length;
  if (!low || !fits(startOf(low))) return undefined;
  for (let reach = low * 4; reach < high; reach *= 4) {
    if (fits(startOf(reach))) low = reach;
    else high = reach;
  }
  while (high - low > 20) {
    const middle = (low + high) >> 1;
    if (fits(startOf(middle))) low = middle;
    else high = middle;
  }
  return startOf(low);
}

/** As many of a body's parts as fit, in their own order. A part that is too long alone is cut. */
function excerptOf(record: WholeRecord, fits: (body: string) => boolean): string | undefined {
  const parts = partsOf(record).filter(({ text }) => text.trim());
  const kept = parts.map(() => "");
  const joined = (index: number, text: string): string => kept.with(index, text).join("\n");
  const ranked = [...parts.entries()].sort(([, a], [, b]) => a.rank - b.rank);
  const isInOrder = record.kind !== "log" && record.kind !== "handoff";
  for (const [index, { text }] of ranked) {
    if (fits(joined(index, text))) kept[index] = text;
    else if (isInOrder) break;
  }
  const [index, missing] = ranked.find(([each]) => !kept[each]) ?? [];
  if (index !== undefined && missing && (!isInOrder || kept.join("").length < 200)) {
    kept[index] = longestStart(missing.text, (start) => fits(joined(index, start))) ?? "";
  }
  // A heading whose subsections had no room says nothing.
  while (isInOrder && kept.length && /^(?:#+ .*)?$/.test(kept.at(-1)?.trim() ?? "")) kept.pop();
  return kept.some(Boolean) ? kept.join("\n") : undefined;
}

interface EntryOptions {
  /** These go before the record's own labels. */
  labels?: readonly (string | false | undefined)[];
  /** Whether part of the body may stand in for the whole. */
  divisible?: boolean;
  /** The label that marks a fragment. The default is "fragment". */
  fragmentLabel?: string;
  hasTools?: boolean | undefined;
  /** Set if the section's heading says that its lines are titles. A line then goes without that label and its date. */
  isUnderTitlesHeading?: boolean;
}

export function candidateOf(record: WholeRecord, reason: string, options: EntryOptions = {}): Candidate {
  const { id, title } = record;
  const labels = [...(options.labels ?? []), ...labelsOf(record, options.hasTools)];
  const lineLabels = options.isUnderTitlesHeading
    ? labels.filter((label) => label !== record.created?.slice(0, 10))
    : [...labels, "title only"];
  const shown = shownId(record);
  const short = clip(title, TITLE_CHARS);
  const partial = (body: string): string => entry(shown, short, [...labels, options.fragmentLabel ?? "fragment"], body);
  const fragment = (fits: (text: string) => boolean): string | undefined => {
    const excerpt = excerptOf(record, (body) => fits(partial(body)));
    return excerpt && partial(excerpt);
  };
  return {
    id,
    reason,
    isPinned: record.pin,
    whole: () => entry(shown, title, labels, bodyOf(record)),
    fragment: options.divisible ? fragment : undefined,
    line: () => entry(shown, short, lineLabels),
  };
}

/** Keeps the order, but puts each record next to those that it amends, is amended by or conflicts with. */
export function groupRelated<Item extends WholeRecord>(records: readonly Item[]): Item[][] {
  const left = new Map(records.map((record) => [record.id, record]));
  const amenders = (id: string): string[] =>
    records.filter(({ amendedBy }) => amendedBy?.includes(id)).map((each) => each.id);
  return records.flatMap((first) => {
    if (!left.delete(first.id)) return [];
    const group = [first];
    for (const { id, amends, amendedBy = [], conflictsWith = [] } of group) {
      for (const other of [...(amends.length ? amenders(id) : []), ...amendedBy, ...conflictsWith]) {
        const record = left.get(other);
        if (record && left.delete(other)) group.push(record);
      }
    }
    return [group.sort((a, b) => Date.parse(a.created ?? "0") - Date.parse(b.created ?? "0"))];
  });
}
