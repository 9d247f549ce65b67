import { ANY_YEAR, dayFirst, MONTH_NAMES, monthFirst, yearFirst, yearLast } from "./date-grammar.ts";

/** A timezone, as the minutes that it is ahead of UTC at an instant. */
export type Zone = (instantMs: number) => number;

export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

const MONTH = "(?<month>[a-z]{3,9})";
const SPELLINGS = [
  `${yearFirst(ANY_YEAR)}日?`,
  String.raw`${ANY_YEAR}(?<month>\d\d)(?<day>\d\d)$`,
  monthFirst(MONTH, ANY_YEAR),
  dayFirst(MONTH, ANY_YEAR),
  yearLast(ANY_YEAR),
].map((spelling) => new RegExp(`^${spelling}`, "i"));
const CLOCK =
  /^(?:[T\s]+|,\s*)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([ap]m)?\s*(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$/i;

const two = (value: number): string => String(value).padStart(2, "0");

/** `2026-03-04T09:30:00+01:00`, with milliseconds only where there are some. */
export function formatTime(instantMs: number, zone: Zone): string {
  const offset = zone(instantMs);
  const local = new Date(instantMs + offset * MINUTE_MS).toISOString().replace(/(\.000)?Z$/, "");
  const minutes = Math.abs(offset);
  return `${local}${offset < 0 ? "-" : "+"}${two(Math.floor(minutes / 60))}:${two(minutes % 60)}`;
}

export function formatDate(instantMs: number, zone: Zone): string {
  return formatTime(instantMs, zone).slice(0, 10);
}

/** `2026-03-04 09:30` from a stored time, or the date alone. */
export function shortTime(created: string): string {
  return created.slice(0, 16).replace("T", " ");
}

/** From a number, or from the start of an English name. It is 0 for any other word. */
function monthNumber(written: string): number {
  return Number(written) || MONTH_NAMES.findIndex((name) => name.startsWith(written.toLowerCase())) + 1;
}

/**
 * Reads the date with which a text starts, and what follows it. It returns `undefined` for 03/04/2026, which could be
 * in March or April.
 */
function readDate(text: string): { year: number; month: number; day: number; rest: string } | undefined {
  const match = SPELLINGS.find((spelling) => spelling.test(text))?.exec(text);
  if (!match?.groups) return undefined;
  const { month, day, first, second } = match.groups;
  const year = Number(match.groups.year);
  const rest = text.slice(match[0].length);
  if (month) return { year, month: monthNumber(month), day: Number(day), rest };
  const lower = Math.min(Number(first), Number(second));
  const higher = Math.max(Number(first), Number(second));
  return higher <= 12 && lower !== higher ? undefined : { year, month: lower, day: higher, rest };
}

function offsetMinutes(written: string): number {
  const match = /([+-])(\d\d):?(\d\d)?/.exec(written);
  if (!match) return 0;
  const minutes = Number(match[2]) * 60 + Number(match[3] ?? 0);
  return match[1] === "-" ? -minutes : minutes;
}

function fromLocal(localMs: number, zone: Zone): number {
  return localMs - zone(localMs - zone(localMs) * MINUTE_MS) * MINUTE_MS;
}

export interface Time {
  /** A date with no time stays a date. A time is written in the project's timezone. */
  text: string;
  instantMs: number;
}

/** Reads a date or a time as people write them. One with no offset is in `zone`. */
export function parseTime(written: string, zone: Zone): Time | undefined {
  const parts = readDate(written.trim());
  if (!parts) return undefined;
  const { year, month, day, rest } = parts;
  const dayMs = Date.UTC(year, month - 1, day);
  const date = `${year}-${two(month)}-${two(day)}`;
  if (!new Date(dayMs).toISOString().startsWith(date)) return undefined;
  if (!rest) return { text: date, instantMs: fromLocal(dayMs, zone) };

  const clock = CLOCK.exec(rest);
  if (!clock) return undefined;
  const [, hours, minutes, seconds = "0", fraction = "0", half, offset] = clock;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hours);
  if (hour > 23 || Number(minutes) > 59 || Number(seconds) > 60) return undefined;
  const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
  const localMs = Date.UTC(year, month - 1, day, hour, Number(minutes), Number(seconds), milliseconds);
  const instantMs = offset ? localMs - offsetMinutes(offset) * MINUTE_MS : fromLocal(localMs, zone);
  return { text: formatTime(instantMs, zone), instantMs };
}

/** The instant at which something that `expires` then stops holding. A bare date lasts through that day. */
export function expiryMs(expires: Time, zone: Zone): number {
  return expires.text.length > 10 ? expires.instantMs : fromLocal(Date.parse(expires.text) + DAY_MS, zone);
}

/** Clocks differ by this much without being wrong. */
export const SKEW_MS = 5 * MINUTE_MS;

/**
 * Returns the value to sort an instant by. A future instant would stay the newest, so until it comes it sorts before
 * all others.
 */
export function sortingMs(atMs: number, nowMs: number): number {
  return atMs > nowMs + SKEW_MS ? atMs / 1e6 : atMs;
}

/** Like `formatTime`, without the fraction of a second. */
export function formatToSecond(atMs: number, zone: Zone): string {
  return formatTime(Math.floor(atMs / 1000) * 1000, zone);
}
