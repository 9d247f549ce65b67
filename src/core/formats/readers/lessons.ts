// A file of lessons or learnings: a fact for each entry that still holds.

import { keyMaker } from "../../records/ids.ts";
import { trimBlankLines } from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { type Entry, entriesOf, ITEM, isEmpty, withoutMarks } from "../text/lesson-entries.ts";
import { leadingTime, readNote, titleAndBody } from "../text/note-text.ts";
import { memoryBankOf, noteName } from "./memory-bank.ts";

const NAME = /^(?:lessons(?:learned|learnt)?|learnings)$/;
/** A course keeps its lessons too, so a file deeper in the project counts only in a folder for notes. */
const USUAL_PLACE = /^[^/]+$|(?:^|\/)(?:tasks|notes|memory|\.[^/]+)\/[^/]+$|^docs?\/[^/]+$/i;
const DATE_LABEL = /^\W{0,4}(?:date|discovered|logged)[*_]{0,2}[:：][*_ ]{0,3}/im;
const RETIRED = /^[#\s*-]{0,8}~~|^\W{0,4}(?:status\W{1,6})?(?:superseded|obsolete|deprecated)\b/im;
const RETIRED_HEADING =
  /[[(:–—-] ?(?:superseded|obsolete|deprecated|outdated|retired|archived)\b[^)\]]*[)\]]?$|^\W*(?:superseded|obsolete|deprecated|outdated|retired|archived?|no longer \w+)(?: (?:lessons|learnings|entries))?\W*$|^~~/i;
/** Headings that say nothing of the entries below them. Any other may, as "Don't" does, so it stays in their titles. */
const PLAIN_HEADING = /^(?:(?:key |recent )?(?:lessons|learnings)\b.*|entries|log|session\b.*|)$/i;

/** Takes a date off the start of a title, with its brackets and ctx's time of day. */
function splitDate(title: string, source: Source): { created: string | undefined; rest: string } {
  const bare = title.replace(/^[[(]/, "");
  const time = leadingTime(bare, source);
  const rest = time ? bare.slice(time.length).replace(/^(?:-\d{6})?[\])]?[\s:：|–—-]*/, "") : title;
  return { created: time?.text, rest };
}

/** An entry with no heading of its own has its first line as its title. */
function wordsOf({ title, text }: Entry, source: Source): { title: string; body: string; created: string | undefined } {
  const heading = splitDate(withoutMarks(title ?? ""), source);
  if (heading.rest) return { title: heading.rest, body: text, created: heading.created };
  const lines = text.split("\n");
  const index = Math.max(
    0,
    lines.findIndex((line) => line.trim() && !DATE_LABEL.test(line)),
  );
  const { created, rest } = splitDate(withoutMarks((lines[index] ?? "").replace(ITEM, "")), source);
  return {
    title: rest,
    body: trimBlankLines(lines.toSpliced(index, 1).join("\n")),
    created: created ?? heading.created,
  };
}

function read(source: Source): Imported[] {
  const { lines, next } = readNote(source);
  const keyOf = keyMaker();
  return entriesOf(lines.slice(next)).flatMap((entry): Imported[] => {
    const { text, start, end } = entry;
    const own = wordsOf(entry, source);
    const trail = entry.trail.map((heading) => splitDate(withoutMarks(heading), source));
    const isRetired = [own.title, ...trail.map(({ rest }) => rest)].some((each) =>
      RETIRED_HEADING.test(each.slice(-300)),
    );
    if (isEmpty(text) || isRetired || RETIRED.test(`${entry.title ?? ""}\n${text}`)) return [];
    const topics = trail
      .map(({ rest }) => rest.replace(/[:：]$/, ""))
      .filter((heading) => !PLAIN_HEADING.test(heading));
    const words = titleAndBody([...topics, own.title].join(": "), own.body);
    const label = DATE_LABEL.exec(text);
    const labelled = label ? leadingTime(text.slice(label.index + label[0].length), source)?.text : undefined;
    const created = own.created ?? labelled ?? trail.findLast((each) => each.created)?.created;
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
