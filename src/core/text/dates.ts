// Dates are searched as terms of their own. The sign keeps them apart from words.
import { parseTime } from "../records/times.ts";

const SIGN = "§";
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const WRITTEN = new RegExp(
  `\\b(?:(\\d{4}[-/.年]\\d\\d?[-/.月]\\d\\d?|${MONTH} ${DAY},? \\d{4}|${DAY} (?:of )?${MONTH},? \\d{4})|(\\d{4})[-年](\\d\\d?)(?![\\d-])|(${MONTH}),? (\\d{4})|(${MONTH} ${DAY}|${DAY} ${MONTH})\\b)`,
  "gi",
);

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
  if (!/\d/.test(text) || !/\d{4}|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/.test(text.toLowerCase()))
    return [];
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
