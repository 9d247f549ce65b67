import { citedFile } from "../records/citations.ts";
import { derivedId } from "../records/hash.ts";
import { stemOf } from "../records/layout.ts";
import { headingOf, trimBlankLines } from "../records/markdown.ts";
import { type ParsedRecord, STATEMENT_KINDS } from "../records/record.ts";
import { HANDOFF_SECTIONS, LOG_SECTIONS, readSections } from "../records/sections.ts";
import { termsOfDate } from "./dates.ts";
import { CHAT_SIGN, PITFALL_TERM, STATEMENT_TERM, termsOf } from "./terms.ts";

const WHOLE_UP_TO_CHARS = 3000;
const PASSAGE_CHARS = 1200;
const TEMPLATE_HEADINGS = [LOG_SECTIONS, HANDOFF_SECTIONS].flatMap((headings) => Object.values(headings));
export const TEMPLATE = new RegExp(`^## (?:${TEMPLATE_HEADINGS.join("|")})$`, "gm");

/** Some lines of a file, counted from 1. */
export interface Part {
  from: number;
  to: number;
  text: string;
}

/** The unit that is indexed and ranked: a whole record, or a part of a long document. */
export interface Passage {
  /** Absent for a whole record. */
  part?: Part;
  title: string[];
  tags: string[];
  /** The terms of the record's `when`. */
  cues: string[];
  body: string[];
  /**
   * The digest of the text to embed. It is absent for past chats and personal records, which are never sent to a model.
   */
  digest?: string;
}

/** A part is embedded without its document's title, so that only its own text decides its vector. */
export function textToEmbed({ title, body }: { title: string; body: string }, part: Part | undefined): string {
  return part?.text ?? `${title}\n${body.replace(TEMPLATE, "")}`.trim();
}

/** Cuts at headings and blank lines where it can, else at a line's end, else anywhere. */
function spansOf(body: string): { span: [number, number]; heading: string }[] {
  const spans: ReturnType<typeof spansOf> = [];
  let start = 0;
  let heading = "";
  let latest = "";
  for (const { 0: line, index } of body.matchAll(/[^\n]{1,1000}(?:[^\s]{0,200})\n?|\n/g)) {
    const size = index - start;
    const title = headingOf(line)?.text;
    let cutAtChars = PASSAGE_CHARS * 1.5;
    if (title) cutAtChars = PASSAGE_CHARS / 4;
    else if (line === "\n") cutAtChars = PASSAGE_CHARS;
    if (size >= cutAtChars) {
      spans.push({ span: [start, index], heading });
      start = index;
      heading = title ? "" : latest;
    }
    latest = title ?? latest;
  }
  return [...spans, { span: [start, body.length], heading }];
}

/** People write "time zone" as timezone and "Wi-Fi" as wifi, so a short record is indexed under the closed forms too. */
function cueTerms({ kind, title, when = [] }: ParsedRecord): string[] {
  const hyphenated = STATEMENT_KINDS.includes(kind) ? (title.match(/\b[a-z]{2,}-[a-z]{2,}\b/gi) ?? []) : [];
  const compounds = [...when, ...hyphenated].filter((words) => /^[a-z]+[ -][a-z]+$/i.test(words));
  return termsOf([...when, ...compounds.map((words) => words.toLowerCase().replace(/[ -]/, ""))].join(" "));
}

function plainPassages(record: ParsedRecord): Passage[] {
  const { kind, body } = record;
  const isDocument = kind === "knowledge" || kind === "context" || kind === "chat";
  const title = termsOf(record.title);
  const tags = termsOf(record.tags.join(" "));
  const cues = cueTerms(record);
  const hasPitfall = kind === "fact" || (kind === "log" && Boolean(readSections(body, LOG_SECTIONS).pitfalls));
  const cited = record.cites.map(citedFile);
  const places = termsOf(
    [...record.paths, ...cited, isDocument ? stemOf(record.path) : "", record.blocker, record.trackerId].join(" "),
  );
  const about = [
    ...places,
    ...termsOfDate(record.created),
    ...(STATEMENT_KINDS.includes(kind) ? [STATEMENT_TERM] : []),
    ...(hasPitfall ? [PITFALL_TERM] : []),
  ];
  if (!isDocument || body.length <= WHOLE_UP_TO_CHARS) {
    return [{ title, tags, cues, body: termsOf(body.replace(TEMPLATE, "")).concat(about) }];
  }
  const breaksIn = (text: string): number => text.split("\n").length - 1;
  let line = record.bodyLine;
  return spansOf(body).map(({ span, heading }) => {
    const raw = body.slice(...span);
    const text = trimBlankLines(raw);
    const from = line + breaksIn(raw.slice(0, raw.indexOf(text)));
    line += breaksIn(raw);
    return {
      part: { from, to: from + breaksIn(text), text },
      title,
      tags,
      cues,
      body: termsOf(`${heading}\n${text}`).concat(about),
    };
  });
}

export function passagesOf(record: ParsedRecord): Passage[] {
  const passages = plainPassages(record);
  if (record.kind !== "chat")
    return record.scope === "shared"
      ? passages.map((passage) => ({ ...passage, digest: derivedId(textToEmbed(record, passage.part)) }))
      : passages;
  const signed = (terms: readonly string[]): string[] => terms.map((term) => CHAT_SIGN + term);
  // A chat's title is its first prompt, which says little about a later passage.
  return passages.map(({ part, title, tags, body }, index) => ({
    part,
    title: index ? [] : signed(title),
    tags: signed(tags),
    cues: [],
    body: signed(body),
  }));
}
