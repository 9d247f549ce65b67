// Deletes expired state and chats. The clock may be wrong, so age is counted up to a confirmed time, not up to now.
// A reading of the clock is confirmed once the clock has moved on from it on two later days.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../../core/project/project.ts";
import { KIND_FOLDERS } from "../../core/records/layout.ts";
import type { Settings } from "../../core/records/settings.ts";
import { DAY_MS } from "../../core/records/times.ts";
import { allStateDirs, isCloneGone } from "../../core/store/clones.ts";
import { statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { removeFile, removeTree, writeIfPossible } from "../../core/store/files/write-file.ts";
import { type Expiries, type Expiry, pruneRows, type Span } from "../../core/store/prune.ts";
import { STATE_FILE, stateKeeper } from "../../core/store/state.ts";
import { chatFiles } from "./chats.ts";

const CLOCK_FILE = "clock.json";
const LATER_DAYS = 2;
/** This is less than a day, so that work which starts a little earlier each day still counts as daily. */
const NEXT_DAY_MS = 0.8 * DAY_MS;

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

/** A deleted clone's state and caches hold private text, and nothing runs there any more to prune them. */
function pruneDeletedClone({ places }: Project, expiries: Expiries, nowMs: number): void {
  const isAbandoned = (stateDir: string): boolean => {
    const usedMs = statIfPresent(join(stateDir, STATE_FILE))?.mtimeMs ?? nowMs;
    const isIdle = Object.values(expiries).every((expiry) => hasExpired(expiry, usedMs));
    return isIdle && existsSync(join(stateDir, "cache")) && isCloneGone(stateDir);
  };
  // One at a time, since a hook may be waiting.
  const stateDir = allStateDirs(places.home).find(isAbandoned);
  if (!stateDir) return;
  const states = stateKeeper(stateDir, () => {}, { waitMs: 0 });
  states.use((state) => pruneRows(state, expiries, nowMs));
  states.close();
  removeTree(join(stateDir, "cache"));
}

/** Deletes the entries and receipts that are older than the person's settings allow. */
export function pruneState(project: Project, { receiptDays, chatDays }: Settings): void {
  const expiries = { receiptDays: expiryAfter(project, receiptDays), chatDays: expiryAfter(project, chatDays) };
  project.withState((state, isKept) => {
    pruneRows(state, expiries, project.nowMs());
    if (isKept) pruneDeletedClone(project, expiries, project.nowMs());
  });
}

/** Deletes the chats that memslip wrote and that nothing has been added to since the expiry. */
export function pruneChats(project: Project, expiry: Expiry): void {
  for (const path of chatFiles(project.places.folders.private)) {
    const stats = /\/chat--\w{10}\.md$/.test(path) ? statIfPresent(path) : undefined;
    if (stats && hasExpired(expiry, stats.mtimeMs)) removeFile(path);
  }
}
