// Finds the entries of a lessons file: a heading with its text, an item of a list, or a row of a table.

import { oneLine } from "../../records/lines.ts";
import type { Heading } from "../../records/markdown.ts";
import {
  type HeadedSection,
  headingOf,
  scanBlocks,
  splitAtHeadings,
  tableCells,
  trimBlankLines,
  withoutComments,
} from "../../records/markdown.ts";
import { isPlaceholder } from "./placeholders.ts";

const ABOUT_THE_FILE =
  /^(?:(?:entry|lesson|recording) )?(?:template|format|schema)s?$|^how to |^(?:usage|purpose|categories|index|(?:table of )?contents)$|yyyy-mm-dd/i;
/** The parts of one entry, written as subheadings or as labels. */
const PART =
  /^(?:date|discovered|logged|task|context|summary|details|problem|symptoms?|mistake|correction|failure mode|what (?:happened|went wrong)|(?:root )?cause|why|fix|solution|resolution|lesson(?: learned)?|takeaway|(?:prevention )?rule|prevention|application|pattern|status|tags|metadata|suggested action)$/i;
const NOTHING_YET =
  /^[_*]?(?:\(.*\)|no (?:lessons|learnings|entries)\b.*|[^:]{1,40}: ?(?:yyyy-mm-dd|…|\.{3}|\(.*\))?)[_*]?$/i;
export const ITEM = /^(?:[-*+]|\d{1,9}[.)]) +/;

/** A run of lines, by their indexes. Its title is missing if it has no heading of its own. */
export interface Entry {
  title?: string | undefined;
  text: string;
  start: number;
  end: number;
  /** The headings that it lies under, outermost first. */
  trail: string[];
}

export const isEmpty = (text: string): boolean =>
  withoutComments(text)
    .split("\n")
    .every((line) => headingOf(line) || isPlaceholder(line) || NOTHING_YET.test(withoutMarks(line.replace(ITEM, ""))));

export const withoutMarks = (text: string): string => oneLine(text.replace(/\*\*|__/g, ""));

const labelOf = (line: string): string => withoutMarks(line.replace(ITEM, "")).split(/[:：]/, 1)[0] ?? "";

/** A section's list items, each with the lines below it. There are none if the section is one entry. */
function itemsOf(lines: readonly string[], { heading, start, end }: HeadedSection): Omit<Entry, "trail">[] {
  const first = heading ? start + 1 : start;
  const own = lines.slice(first, end);
  const { literal } = scanBlocks(own);
  const outer = [...own.keys()].filter(
    (index) => !literal[index] && /^\S/.test(own[index] ?? "") && /[^-*_ ]/.test(own[index] ?? ""),
  );
  const starts = outer.filter((index) => ITEM.test(own[index] ?? ""));
  const isEntry = (heading?.level ?? 1) > 1 && outer[0] !== starts[0];
  if (isEntry) return [];
  const labels = starts.map((index) => labelOf(own[index] ?? ""));
  // In a list of an entry's parts, the next entry begins where the first label comes again.
  const isParts = labels.filter((label) => PART.test(label)).length > 1;
  const opening = isParts ? starts.filter((_, position) => labels[position] === labels[0]) : starts;
  if (isParts && opening.length === 1 && (heading?.level ?? 1) > 1) return [];
  return opening.map((index, position) => {
    const next = opening[position + 1] ?? own.length;
    const text = trimBlankLines(own.slice(index, next).join("\n"));
    return {
      text: isParts ? text : text.replace(ITEM, ""),
      start: first + index,
      end: first + next,
    };
  });
}

/** The rows of a section that is a table, each as a list of its cells under their columns' names. */
function rowsOf(lines: readonly string[], { start, end }: HeadedSection): Omit<Entry, "trail">[] {
  const own = lines.slice(start, end);
  const rule = own.findIndex((line) => /^\|[ :|-]+\|\s*$/.test(line));
  const isOnlyTable = own.every((line) => !line.trim() || headingOf(line) || /^(?:\||---)/.test(line));
  if (rule < 1 || !isOnlyTable) return [];
  const names = tableCells(own[rule - 1] ?? "");
  return own.flatMap((line, index) => {
    if (index <= rule || !line.startsWith("|")) return [];
    const parts = tableCells(line).flatMap((cell, column) =>
      /^\d*$/.test(cell) ? [] : `- ${names[column] ?? ""}: ${cell}`,
    );
    return [{ text: parts.join("\n"), start: start + index, end: start + index + 1 }];
  });
}

export function entriesOf(lines: readonly string[]): Entry[] {
  const all = splitAtHeadings(lines, ({ text }) => !PART.test(labelOf(text).trim()) || /[:：]\s*\S/.test(text));
  const [title] = all.filter(({ heading }) => heading);
  let open: Heading[] = [];
  const sections = all.flatMap((section) => {
    const { heading, text } = section;
    const isTop = !heading || (heading.level === 1 && section === title);
    const above = open.filter(({ level }) => level < (heading?.level ?? 0));
    if (heading && !isTop) open = [...above, heading];
    const isSkipped = ABOUT_THE_FILE.test(withoutMarks(heading?.text ?? "")) || isEmpty(text);
    return isSkipped ? [] : [{ ...section, isTop, above: above.map((each) => each.text) }];
  });
  // What stands right below the file's title is its introduction, unless the file has nothing else.
  const inner = sections.filter(({ isTop }) => !isTop);
  return (inner.length ? inner : sections).flatMap((section): Entry[] => {
    const { heading, start, end, text, isTop, above } = section;
    const own = isTop ? undefined : heading?.text;
    const parts = [...rowsOf(lines, section), ...itemsOf(lines, section)];
    if (!parts.length) return [{ title: own, text, start, end, trail: above }];
    return parts.map((part) => ({ ...part, trail: own ? [...above, own] : above }));
  });
}
