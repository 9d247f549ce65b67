// What the guards' handlers share during one hook call, and what becomes of a breach that need not be mended.

import { type Guard, guardsInForce, guardsMark } from "../../../core/store/cache/guards.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { hasCheckedOut, historyMark, isRebasing } from "../../../core/store/git-changes.ts";
import { type GuardEvent, type GuardWatch, guardLists, waitingNotices } from "../../../core/store/topics.ts";
import { type Breach, describe, isBroken, isExcused, keyOf } from "../../guards/breach.ts";
import { waiversAt } from "../../guards/events.ts";
import { changeTime } from "../../guards/made-changes.ts";
import { createMatcher, type Matcher, SLOW_FIX } from "../../guards/matcher.ts";
import type { Ledger } from "../../guards/required.ts";
import { listOf, overriddenSince, weakenedSince } from "../../guards/weakened.ts";
import { meterOf } from "../../sessions/session-state.ts";
import { type HookTurn, send } from "../turn.ts";
import { ledgerOf } from "./ledger.ts";
import { excuseNotice, tellUserRequest } from "./text.ts";

const MAX_KEYS = 2000;
const MAX_NOTICES = 3;

export interface Guarding {
  turn: HookTurn;
  guards: Guard[];
  matcher: Matcher;
  /** Changes to it are saved with the session. */
  watch: GuardWatch;
  ledger: Ledger;
  /** The folders whose files another project looks after in this session. */
  except?: string[];
}

function newTurn({ project }: HookTurn) {
  const nowMs = Date.now();
  const { git } = project.places;
  return {
    sinceMs: nowMs,
    searchedMs: nowMs,
    historyMark: git ? historyMark(git) : 0,
    isTurnOver: false,
    hasBaseline: false,
    hasWritten: false,
    hasOnlyRead: undefined,
    asked: [],
    questioned: [],
    own: [],
  };
}

/** A turn that was interrupted has had no stop, so what its commands changed stays with the next. */
export function startGuarding(turn: HookTurn): Guarding {
  const { session, event, reader } = turn;
  const watch = session.watch ?? { ...newTurn(turn), known: [], refused: [], guardsMark: "", seenHistoryMark: 0 };
  session.watch = watch;
  const isOpening = event.type === "start" && event.source !== "compaction";
  const isNextPrompt = event.type === "prompt" && event.text && !event.agent && (watch.isTurnOver || !watch.hasWritten);
  if (isOpening || isNextPrompt) Object.assign(watch, newTurn(turn), { isTurnOver: isOpening });
  return { turn, guards: guardsInForce(reader.cache), matcher: createMatcher(), watch, ledger: ledgerOf(turn) };
}

export function withKeys(keys: readonly string[], breaches: readonly Breach[]): string[] {
  return breaches.length ? [...new Set([...keys, ...breaches.map(keyOf)])].slice(-MAX_KEYS) : [...keys];
}

export function without(breaches: readonly Breach[], keys: readonly string[]): Breach[] {
  const skipped = new Set(breaches.length ? keys : []);
  return breaches.filter((breach) => !skipped.has(keyOf(breach)));
}

export interface BrokenGuard {
  record: CachedRecord;
  breaches: Breach[];
}

/** Groups breaches by their guard. One whose record cannot be trusted yet, because the index is behind, is left out. */
export function byGuard({ reader }: HookTurn, breaches: readonly Breach[]): BrokenGuard[] {
  const ids = [...new Set(breaches.map(({ id }) => id))];
  const records = ids.length ? reader.select({ ids, order: "binding" }) : [];
  return records.map((record) => ({ record, breaches: breaches.filter(({ id }) => id === record.id) }));
}

/** One event for each guard, however many lines broke it. */
export function noteEvents(turn: HookTurn, outcome: GuardEvent["outcome"], breaches: readonly Breach[]): void {
  const place = { session: turn.sessionKey, message: meterOf(turn.session).messages, call: turn.event.callId };
  for (const [id, breach] of new Map(breaches.toReversed().map((each) => [each.id, each])))
    turn.guardEvents.push({ id, ...place, outcome, breach: describe(breach) });
}

/** Splits breaches into those that stand, and those that a waiver, a comment or the file's past lets through. */
export function sortOut({ turn }: Guarding, breaches: readonly Breach[]): { standing: Breach[]; allowed: Breach[] } {
  const waived = breaches.length ? waiversAt(turn.state, turn.reader.nowMs) : undefined;
  const stands = (breach: Breach): boolean => isBroken(breach) && !waived?.has(breach.id);
  return { standing: breaches.filter(stands), allowed: breaches.filter((breach) => !stands(breach)) };
}

/** Where the host shows no notices, the agent is asked to pass them on. */
export function tellPerson(turn: HookTurn, notices: readonly string[]): void {
  const more = notices.length - MAX_NOTICES;
  const shown = [...notices.slice(0, MAX_NOTICES), ...(more > 0 ? [`And ${more} more: see \`memslip status\`.`] : [])];
  turn.notices.push(...shown);
  if (shown.length && turn.host.hidesNotices && turn.event.type !== "stop") send(turn, tellUserRequest(shown));
}

/** Records the breaches that were let through, so that they are counted once and not found again in the files. */
export function letThrough({ turn, watch }: Guarding, allowed: readonly Breach[]): void {
  if (!allowed.length) return;
  const excused = without(allowed.filter(isExcused), watch.known);
  noteEvents(turn, "waived", allowed.filter(isBroken));
  noteEvents(turn, "excused", excused);
  tellPerson(turn, byGuard(turn, excused).map(excuseNotice));
  watch.known = withKeys(watch.known, allowed.filter(isInFile));
}

export function isInFile({ sort }: Breach): boolean {
  return sort === "text" || sort === "file";
}

/** A package's overrides are read when it is first touched, however old they are. */
function isOverrideNew({ reader, project }: HookTurn, id: string, folder: string, sinceMs: number): boolean {
  return reader
    .select({ kinds: ["rule", "decision"], withoutBody: true })
    .filter(({ projectFolder, overrides }) => projectFolder === folder && overrides?.includes(id))
    .some(({ path }) => changeTime(project.places.root, path) >= sinceMs);
}

/** Tells the person of each guard that checks less than it did at the last hook, however that came about. */
export function reportWeakened({ turn, watch }: Guarding): void {
  const { state, reader, event, project } = turn;
  const mark = guardsMark(reader.cache);
  const { git } = project.places;
  const { seenHistoryMark } = watch;
  if (git && (mark || watch.guardsMark)) watch.seenHistoryMark = historyMark(git);
  if (mark === watch.guardsMark || !reader.isComplete || (git && isRebasing(git))) return;
  const before = guardLists.get(state, watch.guardsMark);
  const guards = guardsInForce(reader.cache);
  const now = listOf(guards, reader.select({ ids: guards.map(({ id }) => id), withoutBody: true }));
  guardLists.set(state, mark, now, reader.nowMs);
  watch.guardsMark = mark;
  // What changed between turns is the person's own doing, and another commit has its own guards.
  if (!before || event.type === "start" || event.type === "prompt" || (git && hasCheckedOut(git, seenHistoryMark)))
    return;

  const notices = weakenedSince(before, now).map(({ id, title, isRetired }) => {
    // An operation that retires a person's record leaves a notice of its own.
    const key = `${project.places.worktree}/${id}`;
    const left = waitingNotices.get(state, key);
    waitingNotices.delete(state, key);
    const named = `the guard "${title}" (${id})`;
    return left ?? `While the agent worked, ${named} was ${isRetired ? "retired" : "weakened"}.`;
  });
  const overridden = overriddenSince(before, now)
    .filter(({ id, folder }) => isOverrideNew(turn, id, folder, watch.sinceMs))
    .map(
      ({ id, title, folder }) => `While the agent worked, the guard "${title}" (${id}) was overridden in ${folder}.`,
    );
  tellPerson(turn, [...notices, ...overridden]);
}

export function reportSlow({ turn, guards, matcher }: Guarding): void {
  if (!matcher.slow.size) return;
  const hasSlow = (guard: Guard): boolean =>
    Object.values(guard)
      .flat()
      .some((value) => matcher.slow.has(value));
  for (const { path } of turn.reader.select({ ids: guards.filter(hasSlow).map(({ id }) => id), withoutBody: true }))
    turn.project.warn({
      code: "slow-guard",
      path,
      message: "A regular expression of this guard ran out of time, so that check was not made.",
      fix: SLOW_FIX,
    });
}
