// Deletes what has had its time. The clock may be wrong, so age is not counted up to now but up to a confirmed time:
// a reading that the clock has followed on from on two later days.
import { join } from "node:path";
import { KIND_FOLDERS } from "../../records/layout.ts";
import { DAY_MS } from "../../records/times.ts";
import { statIfPresent, textIfPlain } from "../../store/files/read-file.ts";
import { removeFile, writeIfPossible } from "../../store/files/write-file.ts";
import type { State } from "../../store/state.ts";
import type { Project } from "../project/project.ts";
import { chatFiles } from "../sessions/chats.ts";

const CLOCK_FILE = "clock.json";
const LATER_DAYS = 2;
/** So that work which starts a little earlier each day still counts as daily. */
const NEXT_DAY_MS = 0.8 * DAY_MS;

interface Span {
  fromMs: number;
  toMs: number;
}

interface Clock {
  confirmedMs: number;
  /** Readings on different days that wait to be confirmed, oldest first. */
  readings: number[];
  /** What the clock read when it last ran behind, and the confirmed time then. */
  behind?: (Span & { realMs: number }) | undefined;
}

function storedClock(path: string): Clock | undefined {
  try {
    const clock: Clock = JSON.parse(textIfPlain(path) ?? "");
    return Number.isFinite(clock.confirmedMs) && Array.isArray(clock.readings) ? clock : undefined;
  } catch {
    return undefined;
  }
}

/** With no earlier reading, the time when a chat was last begun stands in for one. */
function firstClock({ places }: Project, nowMs: number): Clock {
  const usedMs = statIfPresent(`${places.folders.private}/${KIND_FOLDERS.chat}`)?.mtimeMs;
  return { confirmedMs: Math.min(nowMs, usedMs ?? statIfPresent(places.home)?.birthtimeMs ?? 0), readings: [] };
}

function afterReading(clock: Clock, nowMs: number): Clock {
  let { confirmedMs, behind } = clock;
  const readings = clock.readings.filter((readingMs) => readingMs <= nowMs);
  if (nowMs - (readings.at(-1) ?? -Infinity) < NEXT_DAY_MS) return { ...clock, readings };
  const goesOnBehind = behind && nowMs >= behind.fromMs && nowMs < behind.realMs - DAY_MS;
  if (behind && goesOnBehind) behind = { ...behind, toMs: Math.max(behind.toMs, nowMs + 2 * DAY_MS) };
  else if (nowMs < confirmedMs - DAY_MS)
    behind = { fromMs: nowMs - DAY_MS, toMs: nowMs + 2 * DAY_MS, realMs: confirmedMs };
  readings.push(nowMs);
  if (readings.length > LATER_DAYS) confirmedMs = readings.shift() ?? confirmedMs;
  return { confirmedMs, readings, behind };
}

/** What is older than `beforeMs` has expired, unless its date is in `spared`. */
interface Expiry {
  beforeMs: number;
  spared: Span;
}

export function expiryAfter(project: Project, days: number): Expiry {
  const nowMs = project.nowMs();
  const path = join(project.places.home, CLOCK_FILE);
  const stored = storedClock(path);
  const clock = afterReading(stored ?? firstClock(project, nowMs), nowMs);
  const json = JSON.stringify(clock);
  if (json !== JSON.stringify(stored)) writeIfPossible(path, json, { secret: true, durable: false });
  const beforeMs = Math.max(0, Math.min(nowMs, clock.confirmedMs) - days * DAY_MS);
  // What was written while the clock ran behind is younger than its date says.
  const { behind } = clock;
  return { beforeMs, spared: behind && behind.realMs >= beforeMs ? behind : { fromMs: 0, toMs: -1 } };
}

export function hasExpired({ beforeMs, spared }: Expiry, atMs: number): boolean {
  return atMs < beforeMs && (atMs < spared.fromMs || atMs > spared.toMs);
}

const EXPIRED = "at < ? AND at NOT BETWEEN ? AND ?";

export function pruneEntries(state: State, topics: readonly string[], { beforeMs, spared }: Expiry): void {
  const sql = `DELETE FROM entries WHERE topic IN (SELECT value FROM json_each(?)) AND ${EXPIRED}`;
  state.run(sql, JSON.stringify(topics), beforeMs, spared.fromMs, spared.toMs);
}

export function pruneReceipts(state: State, { beforeMs, spared }: Expiry, nowMs: number): void {
  // Keys rise with time, so the first receipt usually tells that there is no need to read the rest.
  const firstMs = state.get<{ at: number }>("SELECT at FROM receipts ORDER BY key LIMIT 1")?.at ?? nowMs;
  if (firstMs < beforeMs || firstMs > nowMs)
    state.run(`DELETE FROM receipts WHERE ${EXPIRED}`, beforeMs, spared.fromMs, spared.toMs);
}

/** Deletes the chats that memslip wrote and that nothing has been added to since the expiry. */
export function pruneChats(project: Project, expiry: Expiry): void {
  for (const path of chatFiles(project.places.folders.private)) {
    const stats = /\/chat--\w{10}\.md$/.test(path) ? statIfPresent(path) : undefined;
    if (stats && hasExpired(expiry, stats.mtimeMs)) removeFile(path);
  }
}
