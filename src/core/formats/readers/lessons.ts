// A file of lessons or learnings: a fact for each entry, which is a heading with its text, or an item of a list.

import { keyMaker } from "../../records/ids.ts";
import { oneLine } from "../../records/lines.ts";
import {
  type HeadedSection,
  headingOf,
  scanBlocks,
  splitAtHeadings,
  trimBlankLines,
  withoutComments,
} from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { leadingTime, readNote, titleAndBody } from "../text/note-text.ts";
import { isPlaceholder } from "../text/placeholders.ts";
import { memoryBankOf, noteName } from "./memory-bank.ts";

const NAME = /^(?:lessons(?:learned|learnt)?|learnings)$/;
/** A course keeps its lessons too, so a file deeper in the project counts only in a folder for notes. */
const USUAL_PLACE = /^[^/]+$|(?:^|\/)(?:tasks|notes|memory|\.[^/]+)\/[^/]+$|^docs?\/[^/]+$/i;
const ABOUT_THE_FILE =
  /^(?:(?:entry|lesson|recording) )?(?:template|format|schema)s?$|^how to |^(?:usage|purpose|categories|index|(?:table of )?contents)$|yyyy-mm-dd/i;
/** The parts of one entry, written as subheadings or as labels. */
const PART =
  /^(?:date|discovered|logged|task|context|summary|details|problem|symptoms?|mistake|correction|failure mode|what (?:happened|went wrong)|(?:root )?cause|why|fix|solution|resolution|lesson(?: learned)?|takeaway|(?:prevention )?rule|prevention|application|pattern|status|tags|metadata|suggested action)$/i;
const DATE_LABEL = /^\W{0,4}(?:date|discovered|logged)[*_]{0,2}[:：][*_ ]{0,3}/im;
const RETIRED = /^[#\s*-]{0,8}~~|^\W{0,4}(?:status\W{1,6})?(?:superseded|obsolete|deprecated)\b/im;
const NOTHING_YET =
  /^[_*]?(?:\(.*\)|no (?:lessons|learnings|entries)\b.*|[^:]{1,40}: ?(?:yyyy-mm-dd|…|\.{3}|\(.*\))?)[_*]?$/i;
const ITEM = /^(?:[-*+]|\d{1,9}[.)]) +/;

/** A run of lines, by their indexes. Its title is missing if it has no heading of its own. */
interface Entry {
  title?: string | undefined;
  text: string;
  start: number;
  end: number;
  under?: string | undefined;
}

const isEmpty = (text: string): boolean =>
  withoutComments(text)
    .split("\n")
    .every((line) => headingOf(line) || isPlaceholder(line) || NOTHING_YET.test(withoutMarks(line.replace(ITEM, ""))));

const withoutMarks = (text: string): string => oneLine(text.replace(/\*\*|__/g, ""));

const labelOf = (line: string): string => withoutMarks(line.replace(ITEM, "")).split(/[:：]/, 1)[0] ?? "";

/** A section's list items, each with the lines below it. There are none if the section is one entry. */
function itemsOf(lines: readonly string[], { heading, start, end }: HeadedSection): Entry[] {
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
      under: heading?.text,
    };
  });
}

function entriesOf(lines: readonly string[]): Entry[] {
  const sections = splitAtHeadings(
    lines,
    ({ text }) => !PART.test(labelOf(text).trim()) || /[:：]\s*\S/.test(text),
  ).filter(({ heading, text }) => !ABOUT_THE_FILE.test(withoutMarks(heading?.text ?? "")) && !isEmpty(text));
  // What stands right below the file's title is its introduction, unless the file has nothing else.
  const isTop = ({ heading }: HeadedSection, index: number): boolean => !heading || (heading.level === 1 && !index);
  const inner = sections.filter((section, index) => !isTop(section, index));
  return (inner.length ? inner : sections).flatMap((section) => {
    const { heading, start, end, text } = section;
    const items = itemsOf(lines, section);
    return items.length ? items : [{ title: inner.length ? heading?.text : undefined, text, start, end }];
  });
}

/** Takes a date off the start of a title, with its brackets and ctx's time of day. */
function splitDate(title: string, source: Source): { created: string | undefined; rest: string } {
  const bare = title.replace(/^[[(]/, "");
  const time = leadingTime(bare, source);
  const rest = time ? bare.slice(time.length).replace(/^(?:-\d{6})?[\])]?[\s:：|–—-]*/, "") : title;
  return { created: time?.text, rest };
}

function wordsOf({ title, text }: Entry, source: Source): Pick<Imported, "title" | "body" | "created"> {
  const heading = splitDate(withoutMarks(title ?? ""), source);
  if (heading.rest) return { ...titleAndBody(heading.rest, text), created: heading.created };
  const lines = text.split("\n");
  const index = Math.max(
    0,
    lines.findIndex((line) => line.trim() && !DATE_LABEL.test(line)),
  );
  const { created, rest } = splitDate(withoutMarks((lines[index] ?? "").replace(ITEM, "")), source);
  const others = trimBlankLines(lines.toSpliced(index, 1).join("\n"));
  return { ...titleAndBody(rest, others), created: created ?? heading.created };
}

function read(source: Source): Imported[] {
  const { lines, next } = readNote(source);
  const keyOf = keyMaker();
  return entriesOf(lines.slice(next)).flatMap((entry): Imported[] => {
    const { title = "", text, start, end, under = "" } = entry;
    if (isEmpty(text) || RETIRED.test(`${title}\n${text}`)) return [];
    const words = wordsOf(entry, source);
    const label = DATE_LABEL.exec(text);
    const labelled = label ? leadingTime(text.slice(label.index + label[0].length), source)?.text : undefined;
    const created = words.created ?? labelled ?? splitDate(withoutMarks(under), source).created;
    return [{ key: keyOf(words.title), kind: "fact", ...words, created, line: next + start + 1, endLine: next + end }];
  });
}

const isNamedSo = (path: string): boolean => NAME.test(noteName(path));

export const lessons: Importer = {
  name: "lessons",
  isByAgent: true,
  claims: (path) => (isNamedSo(path) ? (memoryBankOf(path) ?? (USUAL_PLACE.test(path) ? path : undefined)) : undefined),
  recognises: ({ path }) => isNamedSo(path),
  read,
};
