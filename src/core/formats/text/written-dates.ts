// Finds a date among other words, in more spellings than a record's own fields allow.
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
const MONTH = `(${MONTHS.join("|")})`;
const DAY = String.raw`(\d{1,2})(?:st|nd|rd|th)?`;
const YEAR = String.raw`((?:19|20)\d\d)`;
const SPELLINGS = [
  String.raw`${YEAR} ?[-/._年년] ?(\d{1,2}) ?[-/._月월] ?(\d{1,2})(?!\d) ?[日일]?(?<! )`,
  String.raw`${YEAR}(0[1-9]|1[0-2])([0-3]\d)`,
  String.raw`(?<![a-z])${MONTH}\.? ${DAY},? ${YEAR}`,
  String.raw`${DAY}(?: de |[ -])${MONTH}\.?,?(?: del? |[ -])${YEAR}`,
  String.raw`(\d{1,2})[-/.](\d{1,2})[-/.]${YEAR}`,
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

function dayOf(spelling: number, [, first = "", second = "", third = ""]: RegExpExecArray): string {
  const month = (name: string): number => MONTH_NAMES.findIndex((names) => names.test(name)) + 1;
  if (spelling === 2) return `${third}-${month(first)}-${second}`;
  if (spelling === 3) return `${third}-${month(second)}-${first}`;
  return spelling === 4 ? `${first}/${second}/${third}` : `${first}-${second}-${third}`;
}

/** The first date near the start of a text. */
export function findDate(text: string): WrittenDate | undefined {
  const near = text.slice(0, 300);
  if (!/(?:19|20)\d\d/.test(near)) return undefined;
  let found: WrittenDate | undefined;
  for (const [spelling, pattern] of SPELLINGS.entries()) {
    const match = pattern.exec(near);
    if (!match || (found && found.start <= match.index)) continue;
    const end = match.index + match[0].length;
    const clock = CLOCK.exec(near.slice(end))?.[0] ?? "";
    found = { start: match.index, end: end + clock.length, day: dayOf(spelling, match), clock };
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

/** What follows the date, or the template's stand-in for one, with which a text starts. Nothing if there is none. */
export function afterDate(text: string): string | undefined {
  const bare = text.replace(/^[^\p{L}\p{N}]+/u, "");
  const found = findDate(bare);
  const end = found?.start === 0 ? found.end : /^YYYY-MM-DD(?: HH:MM(?::SS)?)?/i.exec(bare)?.[0].length;
  return end === undefined ? undefined : bare.slice(end).replace(/^[*_\])】]*[\s\-–—:：·|.,]*(?:\*\*\s)?/, "");
}
