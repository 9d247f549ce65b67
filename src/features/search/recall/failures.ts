// Finds the pitfall or the fact that is about a failed command's error.

import type { Reader } from "../../../core/project/project.ts";
import { LOG_SECTIONS, readSections } from "../../../core/records/sections.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { anyOf } from "../../../core/store/cache/word-queries.ts";
import { shortened } from "../../../core/text/query.ts";
import { PITFALL_TERM, termsOf } from "../../../core/text/terms.ts";
import { oncePerRecord, rankingForTerms, recordsOf, retrieve } from "../retrieve.ts";
import { evidenceIn, tellingLines, termOf } from "./failure-lines.ts";
import { worthOf } from "./statement-gate.ts";

const CANDIDATES = 25;
const MAX_POSTINGS = 5000;
const MAX_TERMS = 300;
const MAX_RECORDS = 2;
const MAX_ITEMS = 30;
const MAX_ITEM_CHARS = 2000;
/** A little more than one rare word tells. docs/benchmarks.md says how it was chosen. */
const BAR = 1.25;
/** A text that speaks of no failure, and quotes none, shares words with an error mostly by being on the same subject. */
const FOR_NO_FAILURE = -0.6;
/** One of the record's `when` stands whole in the output. A single rare word is still not enough. */
const FOR_WHOLE_CUE = 0.2;
const ABOUT_FAILURE =
  /fail|error|exception|crash|reject|refus|den[iy]|complain|break|broke|throw|hang|time[sd]? ?out|warn|flak|missing|cannot|can't|not found|invalid|["'“]\w+ \w+|[^ -~\s]/i;
/** An error often repeats the words of its command, whatever went wrong. */
const COMMAND_WORD_SHARE = 0.5;

/** Each item of a list, and each paragraph, is a pitfall of its own. */
function itemsOf({ kind, title, body, when = [] }: CachedRecord): string[] {
  const text = kind === "log" ? (readSections(body, LOG_SECTIONS).pitfalls ?? "") : `${title}. ${body}`;
  const items = text.split(/\n(?=[ \t]*(?:[-*+] |\d+\. |\n))/).slice(0, MAX_ITEMS);
  return items.map((item) => [item.slice(0, MAX_ITEM_CHARS), ...when].join(" | "));
}

/** Best first. */
export function findForFailure(reader: Reader, command: string, output: string): CachedRecord[] {
  const lines = tellingLines(output);
  const terms = [...new Set(lines.flatMap(({ words }) => words).flatMap((word) => termOf(word) ?? []))];
  const ranking = rankingForTerms(reader, terms.slice(0, MAX_TERMS));
  const narrow = (match: string): string => `(${match} AND ${anyOf([PITFALL_TERM])}) OR cues: ${match}`;
  const ranked = oncePerRecord(retrieve(reader, ranking, { count: CANDIDATES, maxPostings: MAX_POSTINGS, narrow }));

  const { corpus } = ranking;
  const lineTerms = lines.map(({ words }) => ` ${termsOf(words.join(" ")).join(" ")} `);
  const ofCommand = new Set(termsOf(shortened(command)));
  const worth = (term: string): number =>
    worthOf({ term, passages: corpus.counts.get(term) ?? 0 }, corpus) * (ofCommand.has(term) ? COMMAND_WORD_SHARE : 1);
  const isInALine = (cue: string): boolean => {
    const wanted = termsOf(cue).join(" ");
    return wanted !== "" && lineTerms.some((line) => line.includes(` ${wanted} `));
  };
  const evidenceOf = (record: CachedRecord): number => {
    const isCalledFor = record.when?.some(isInALine);
    const evidence = itemsOf(record).map((item) => {
      const forWording = ABOUT_FAILURE.test(item) ? 0 : FOR_NO_FAILURE;
      return Math.max(...lines.map(evidenceIn(item, worth))) + (isCalledFor ? FOR_WHOLE_CUE : forWording);
    });
    return Math.max(...evidence);
  };
  return [...recordsOf(reader, ranked)]
    .map(({ record }) => ({ record, evidence: evidenceOf(record) }))
    .filter(({ evidence }) => evidence > BAR)
    .sort((a, b) => b.evidence - a.evidence)
    .slice(0, MAX_RECORDS)
    .map(({ record }) => record);
}
