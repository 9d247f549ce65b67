// What the readers of notes, rules and memories share: front matter, titles and dates.
import { type Fields, readFrontMatter } from "../../records/front-matter.ts";
import { clip, oneLine, splitLines } from "../../records/lines.ts";
import { headingOf, trimBlankLines } from "../../records/markdown.ts";
import type { Report } from "../../records/record.ts";
import { parseTime, type Time } from "../../records/times.ts";
import type { Source } from "../importer.ts";

export interface NoteFile {
  lines: string[];
  fields: Fields;
  /** The index of the first line after the front matter. */
  next: number;
}

const MAX_TITLE_CHARS = 200;

export const isProseFile = (path: string): boolean => /\.(?:md|markdown|mdc|txt)$/i.test(path);

/** Hosts read front matter line by line, so a value that is not YAML is taken as it was written. */
export function readNote({ text, report }: Pick<Source, "text" | "report">): NoteFile {
  const lines = splitLines(text);
  const problems: Parameters<Report>[] = [];
  const { fields, next } = readFrontMatter(lines, (...problem) => problems.push(problem));
  const head = lines.slice(0, Math.max(0, next - 1)).join("\n");
  const mended = new Set<string>();
  for (const [, key = "", value = ""] of head.matchAll(/^([\w-]+)[ \t]*:(.*(?:\n[ \t-].*)*)/gm)) {
    const name = key.toLowerCase();
    // To YAML, the end of "see PR #12" is a comment.
    const isCut = name === "description" && /^\s*[^\s"'|>]/.test(value) && value.includes(" #");
    if (fields[name] !== undefined && !isCut) continue;
    fields[name] = oneLine(value);
    mended.add(key);
  }
  for (const problem of problems) if (!mended.has(problem[1].split('"')[1] ?? "")) report(...problem);
  return { lines, fields, next };
}

export function oneLineText(value: unknown): string {
  return typeof value === "string" && !/^(?:null|~)$/.test(value) ? oneLine(value) : "";
}

/** The fields that have no place in a record, as lines for its body. */
export function otherFields(fields: Fields, known: RegExp): string {
  return Object.entries(fields)
    .filter(([key, value]) => value && !known.test(key))
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value.trim() : JSON.stringify(value)}`)
    .join("\n");
}

/** The heading that the lines open with, if any, and the text below it. */
export function splitHeading(lines: readonly string[]): { heading: string; text: string } {
  const first = lines.findIndex((line) => line.trim());
  const heading = oneLine(headingOf(lines[first] ?? "")?.text ?? "");
  return { heading, text: trimBlankLines(lines.slice(heading ? first + 1 : 0).join("\n")) };
}

/** Makes a title and a body. A title that is too long is cut, and is repeated in full at the start of the body. */
export function titleAndBody(whole: string, ...paragraphs: string[]): { title: string; body: string } {
  const title = clip(whole, MAX_TITLE_CHARS);
  return { title, body: [title === oneLine(whole) ? "" : whole, ...paragraphs].filter(Boolean).join("\n\n") };
}

const DAY = String.raw`\d{4}(?:[-/.年년] ?\d\d?)[-/.月월] ?\d\d?[日일]?|\d\d?[-/.]\d\d?[-/.]\d{4}|[a-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d?(?:st|nd|rd|th)? [a-z]{3,9}\.?,? \d{4}`;
const DATE = new RegExp(
  String.raw`^(${DAY})((?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?: ?[ap]m\b)?(?: ?(?:z|utc|gmt)\b|[+-]\d\d:?\d\d)?)?`,
  "i",
);

/** The date that a text starts with, and how many characters it takes. */
export function leadingTime(text: string, { zone, report }: Source): (Time & { length: number }) | undefined {
  const [written, day = "", clock = ""] = DATE.exec(text) ?? [];
  if (!written) return undefined;
  const date = /^\d{4}/.test(day) ? (day.match(/\d+/g) ?? []).join("-") : day;
  const time = parseTime(date + clock, zone);
  if (!time && /^\d\d?[-/.]/.test(day)) {
    report("ambiguous-date", `The day and month of "${day}" cannot be told apart.`, "Write it as YYYY-MM-DD.");
  }
  return time && { ...time, length: written.length };
}

/** The keys of a tool's YAML settings. */
export function settingsIn(text: string): Fields {
  const lines = splitLines(text).filter((line) => line.trim() !== "---");
  return readFrontMatter(["---", ...lines, "---"], () => {}).fields;
}
