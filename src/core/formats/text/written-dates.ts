// Finds a date among other words, in more spellings than a record's own fields allow.
import { dayFirst, monthFirst, yearFirst, yearLast } from "../../records/date-grammar.ts";
import { parseTime } from "../../records/times.ts";
import type { Source } from "../importer.ts";

const MONTHS = [
  "jan(?:uary)?|ene(?:ro)?|ocak",
  "feb(?:ruary|rero)?|[şs]ubat",
  "mar(?:ch|zo|t)?",
  "apr(?:il)?|abr(?:il)?|n[iİ]san",
  "may(?:o|[ıi]s)?",
  "jun(?:e|io)?|haz[iİ]ran",
  "jul(?:y|io)?|temmuz",
  "aug(?:ust)?|ago(?:sto)?|a[ğg]ustos",
  "sep(?:t|tember|tiembre)?|eyl[üu]l",
  "oct(?:ober|ubre)?|ek[iİ]m",
  "nov(?:ember|iembre)?|kas[ıi]m",
  "dec(?:ember)?|dic(?:iembre)?|aral[ıi]k",
];
const MONTH_NAMES = MONTHS.map((names) => new RegExp(`^(?:${names})$`, "i"));
const MONTH = `(?<month>${MONTHS.join("|")})`;
const YEAR = String.raw`(?<year>(?:19|20)\d\d)`;
const SPELLINGS = [
  String.raw`${yearFirst(YEAR, " ?[-/._年년] ?", " ?[-/._月월] ?")}(?!\d) ?[日일]?(?<! )`,
  String.raw`${YEAR}(?<month>0[1-9]|1[0-2])(?<day>[0-3]\d)`,
  `(?<![a-z])${monthFirst(MONTH, YEAR)}`,
  dayFirst(MONTH, YEAR, "(?: de |[ -])", "(?: del? |[ -])"),
  yearLast(YEAR),
].map((spelling) => new RegExp(String.raw`(?<!\d)${spelling}(?!\d)`, "i"));
const CLOCK =
  /^(?:T|,? +)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?(?: ?(?:z|utc|gmt)\b(?![+-])|(?<=:\d\d:\d\d(?:\.\d+)?) ?[+-]\d\d:?\d\d)?/i;

export interface WrittenDate {
  start: number;
  end: number;
  /** In a spelling that `parseTime` knows. */
  day: string;
  clock: string;
}

function dayOf(match: RegExpExecArray): string {
  const { year, month, day, first, second } = match.groups ?? {};
  if (!month) return `${first}/${second}/${year}`;
  const named = MONTH_NAMES.findIndex((names) => names.test(month)) + 1;
  return `${year}-${named || month}-${day}`;
}

/** The first date near the start of a text. */
export function findDate(text: string): WrittenDate | undefined {
  const near = text.slice(0, 300);
  if (!/(?:19|20)\d\d/.test(near)) return undefined;
  let found: WrittenDate | undefined;
  for (const pattern of SPELLINGS) {
    const match = pattern.exec(near);
    if (!match || (found && found.start <= match.index)) continue;
    const end = match.index + match[0].length;
    const clock = CLOCK.exec(near.slice(end))?.[0] ?? "";
    found = { start: match.index, end: end + clock.length, day: dayOf(match), clock };
  }
  return found;
}

/** The time that a text names. One that is ambiguous or impossible is reported. */
export function dateIn(text: string | undefined, { zone, report }: Source): string | undefined {
  const found = findDate(text ?? "");
  if (!found) return undefined;
  const time = parseTime(found.day + found.clock, zone) ?? parseTime(found.day, zone);
  if (time) return time.text;
  const written = text?.slice(found.start, found.end);
  const isAmbiguous = /^(?:0?[1-9]|1[0-2])\/(?:0?[1-9]|1[0-2])\//.test(found.day);
  const cause = isAmbiguous ? "is ambiguous: the day or the month could be first" : "does not exist";
  report("bad-date", `The date ${written} ${cause}. It was not used.`, "Write it as YYYY-MM-DD.");
  return undefined;
}

/**
 * Returns what follows the date with which a text starts, or `undefined` if it starts with none. A template's
 * YYYY-MM-DD counts as a date.
 */
export function afterDate(text: string): string | undefined {
  const bare = text.replace(/^[^\p{L}\p{N}]+/u, "");
  const found = findDate(bare);
  const end = found?.start === 0 ? found.end : /^YYYY-MM-DD(?: HH:MM(?::SS)?)?/i.exec(bare)?.[0].length;
  return end === undefined ? undefined : bare.slice(end).replace(/^[*_\])】]*[\s\-–—:：·|.,]*(?:\*\*\s)?/, "");
}
