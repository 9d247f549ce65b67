// The spellings of a date that a record's fields, search and the importers share, as sources for regular expressions.
// Each reader passes in how strict it is about years and months. The groups are named `year`, `month` and `day`.

export const MONTH_NAMES = [
  "january",
  "february",
  "march",
  "april",
  "may",
  "june",
  "july",
  "august",
  "september",
  "october",
  "november",
  "december",
];

export const ANY_YEAR = String.raw`(?<year>\d{4})`;

/** 4 or 4th. */
export const DAY = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th)?`;

/** 2026-03-04, 2026/3/4 or 2026年3月4. */
export function yearFirst(year: string, afterYear = "[-/.年]", afterMonth = "[-/.月]"): string {
  return String.raw`${year}${afterYear}(?<month>\d{1,2})${afterMonth}(?<day>\d{1,2})`;
}

/** March 4, 2026. */
export function monthFirst(month: string, year: string): string {
  return String.raw`${month}\.? ${DAY},? ${year}`;
}

/** 4 March 2026 or 4-Mar-2026. */
export function dayFirst(month: string, year: string, afterDay = "[ -]", beforeYear = "[ -]"): string {
  return String.raw`${DAY}${afterDay}${month}\.?,?${beforeYear}${year}`;
}

/** 04/03/2026. The day may be either number, so their groups are named `first` and `second`. */
export function yearLast(year: string): string {
  return String.raw`(?<first>\d{1,2})[-/.](?<second>\d{1,2})[-/.]${year}`;
}

/** For a pattern that joins several spellings, since it may not use a group's name twice. */
export function withoutGroups(spelling: string): string {
  return spelling.replace(/\(\?<\w+>/g, "(?:");
}
