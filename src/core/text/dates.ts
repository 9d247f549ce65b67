// Dates are searched as terms of their own. The sign keeps them apart from words.
import { ANY_YEAR, DAY, dayFirst, MONTH_NAMES, monthFirst, withoutGroups, yearFirst } from "../records/date-grammar.ts";
import { parseTime } from "../records/times.ts";

const SIGN = "§";
const MONTH_START = `(?:${MONTH_NAMES.map((name) => name.slice(0, 3)).join("|")})`;
const MONTH = `${MONTH_START}[a-z]{0,6}`;
const WHOLE_DATE = [yearFirst(ANY_YEAR), monthFirst(MONTH, ANY_YEAR), dayFirst(MONTH, ANY_YEAR, " (?:of )?", " ")];
const YEARLESS = String.raw`${MONTH}\.? ${DAY}|${DAY} ${MONTH}\.?`;
const SPELLINGS = [
  `(${withoutGroups(WHOLE_DATE.join("|"))})`,
  String.raw`(\d{4})[-年](\d\d?)(?![\d-])`,
  String.raw`(${MONTH}\.?),? (\d{4})`,
  String.raw`(${withoutGroups(YEARLESS)})\b`,
];
const WRITTEN = new RegExp(String.raw`\b(?:${SPELLINGS.join("|")})`, "gi");
const YEAR_OR_MONTH = new RegExp(String.raw`\d{4}|\b${MONTH_START}`);

export function isDateTerm(term: string): boolean {
  return term.startsWith(SIGN);
}

function termsOfDay(date: string): { day: string; month: string; yearless: string } {
  const digits = date.slice(0, 10).replaceAll("-", "");
  return { day: SIGN + digits, month: SIGN + digits.slice(0, 6), yearless: SIGN + digits.slice(4) };
}

/** The terms under which a record of this date is found. */
export function termsOfDate(date: string | null | undefined): string[] {
  return date ? Object.values(termsOfDay(date)) : [];
}

/** The dates that a text names: "2026-03-04", "4 March 2026", "March 2026" or "March 4". A day also names its month. */
export function datesIn(text: string): { term: string; weight: number }[] {
  // Most prompts name no date, and need not pay for compiling the pattern.
  if (!/\d/.test(text) || !YEAR_OR_MONTH.test(text.toLowerCase())) return [];
  const read = (written: string) => {
    const date = parseTime(written.replace(" of ", " "), () => 0)?.text;
    return date ? [termsOfDay(date)] : [];
  };
  return [...text.matchAll(WRITTEN)].flatMap(([, day, year, number, name, nameYear, yearless]) => {
    if (day)
      return read(day).flatMap((terms) => [
        { term: terms.day, weight: 1.5 },
        { term: terms.month, weight: 1 },
      ]);
    // 2024 is a leap year, so it has every day.
    if (yearless) return read(`${yearless} 2024`).map((terms) => ({ term: terms.yearless, weight: 1.5 }));
    return read(year ? `${year}-${number}-1` : `${name} 1 ${nameYear}`).map((terms) => ({
      term: terms.month,
      weight: 1.5,
    }));
  });
}
