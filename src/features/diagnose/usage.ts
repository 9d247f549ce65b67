// Counts how often each record was sent, from the receipts that have not expired.

import { MARK } from "../../core/budget/entries.ts";
import type { Cause } from "../../core/budget/receipt.ts";
import type { Host } from "../../core/hosts/host.ts";
import { conversationKey, hostOf, sessionIdOf } from "../../core/hosts/hosts.ts";
import type { Project } from "../../core/project/project.ts";
import { settingsOf } from "../../core/project/settings.ts";
import { isGuard } from "../../core/records/guard.ts";
import { isLive, type MemoryRecord } from "../../core/records/record.ts";
import { formatToSecond } from "../../core/records/times.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { placeOf } from "../../core/store/places.ts";
import { type KeptReceipt, receiptAt, receiptHeads, withCauses } from "../../core/store/receipts.ts";
import { conversations, sessions, usedRecords } from "../../core/store/topics.ts";
import { loadStatusFor } from "../brief/imported-rules.ts";
import { ENDED_SECTION } from "../hooks/changes-text.ts";

/** What the counts need of a receipt. */
interface Digest {
  moment: string;
  /** Whether any text was sent. */
  hasText: boolean;
  sent: { id: string; tokens: number }[];
  leftOut: { id: string; cause: Cause }[];
}

interface SessionUse {
  times: number;
  tokens: number;
  lastMs: number;
  /** Which of the session's texts first had the record, from 1. */
  firstText: number;
}

interface Tally {
  times: number;
  tokens: number;
  lastMs: number;
  moments: Map<string, number>;
  /** By the session's key. */
  sessions: Map<string, SessionUse>;
}

export interface Usage {
  /** When the oldest receipt was made. */
  sinceMs: number | undefined;
  /** When each session that has a receipt made its latest, by the session's key. */
  sessions: Map<string, number>;
  /** By id, for the records that were sent. */
  tallies: Map<string, Tally>;
  /** By id: why a record was last left out of a text. */
  leftOut: Map<string, Cause>;
}

export interface UsagePeriod {
  sessions: number;
  /** The time of the oldest receipt, or `null` if there is none. */
  since: string | null;
  /** Receipts expire after this many days. */
  keptDays: number;
}

/** Why a record was never sent, so that nobody takes it for useless. */
export type UnsentCause =
  "no-sessions" | "ended" | "loaded-by-host" | "newer" | "over-budget" | "guard" | "looked-up" | "waits-for-path";

export interface RecordUsage {
  times: number;
  tokens: number;
  sessions: number;
  /** Set if it was never sent, and more can be said than that nothing called for it. */
  unsentCause: UnsentCause | undefined;
}

export interface UsageDetail extends RecordUsage {
  period: UsagePeriod;
  /** How many of the period's sessions ran after the record was written. */
  sessionsSinceWritten: number;
  last: string | null;
  /** The most frequent first. */
  moments: { moment: string; times: number }[];
  /** The latest first. */
  sentIn: (Omit<SessionUse, "lastMs"> & { id: string; title: string; last: string })[];
}

function digestOf({ moment, lead, items }: Pick<KeptReceipt, "moment" | "lead" | "items">): Digest {
  // A notice that a record has ended does not send the record.
  const own = items.filter(({ section }) => section !== ENDED_SECTION);
  return {
    moment,
    hasText: Boolean(lead),
    sent: own.flatMap(({ id, outcome, tokens }) => (outcome === "dropped" ? [] : { id, tokens })),
    leftOut: own.flatMap(({ id, outcome, cause }) => (outcome === "dropped" ? { id, cause } : [])),
  };
}

/** Hooks wait while the state is being read, so it is let go after this many receipts. */
const BATCH = 500;

type DatedDigest = { session: string; atMs: number; digest: Digest };

/** A month of receipts is many megabytes of JSON, so each is parsed once. They are held by their row's key. */
const parsedReceipts = new WeakMap<Project, Map<number, DatedDigest>>();

/** Each session's are in order. A conversation on the assembler keeps only the receipt of its latest request. */
function allDigests(project: Project): DatedDigest[] {
  const heads = project.withState(receiptHeads);
  const before = parsedReceipts.get(project);
  const now = new Map<number, DatedDigest>();
  for (let from = 0; from < heads.length; from += BATCH)
    project.withState((state) => {
      for (const { key, session, atMs } of heads.slice(from, from + BATCH)) {
        const known = before?.get(key);
        // SQLite gives the key of a deleted row to a new one.
        const isKnown = known?.atMs === atMs && known.session === session;
        const receipt = isKnown ? undefined : receiptAt(state, key);
        if (isKnown) now.set(key, known);
        else if (receipt) now.set(key, { session, atMs, digest: digestOf(receipt) });
      }
    });
  parsedReceipts.set(project, now);
  const assembled = project
    .withState((state) => conversations.list(state))
    .map(({ key, atMs, value }) => ({
      session: conversationKey(key),
      atMs,
      digest: digestOf({ ...withCauses(value.receipt), lead: MARK }),
    }));
  return [...now.values(), ...assembled];
}

export function readUsage(project: Project): Usage {
  const usage: Usage = { sinceMs: undefined, sessions: new Map(), tallies: new Map(), leftOut: new Map() };
  const textCounts = new Map<string, number>();
  for (const { session, atMs, digest } of allDigests(project)) {
    usage.sinceMs = Math.min(usage.sinceMs ?? atMs, atMs);
    usage.sessions.set(session, atMs);
    for (const { id, cause } of digest.leftOut) usage.leftOut.set(id, cause);
    if (!digest.hasText) continue;
    const firstText = (textCounts.get(session) ?? 0) + 1;
    textCounts.set(session, firstText);
    for (const { id, tokens } of digest.sent) {
      const tally = usage.tallies.get(id) ?? {
        times: 0,
        tokens: 0,
        lastMs: 0,
        moments: new Map(),
        sessions: new Map(),
      };
      const use = tally.sessions.get(session) ?? { times: 0, tokens: 0, lastMs: 0, firstText };
      for (const sum of [tally, use]) {
        sum.times++;
        sum.tokens += tokens;
        sum.lastMs = Math.max(sum.lastMs, atMs);
      }
      tally.moments.set(digest.moment, (tally.moments.get(digest.moment) ?? 0) + 1);
      tally.sessions.set(session, use);
      usage.tallies.set(id, tally);
    }
  }
  return usage;
}

export async function periodOf(project: Project, usage: Usage): Promise<UsagePeriod> {
  return {
    sessions: usage.sessions.size,
    since: usage.sinceMs === undefined ? null : formatToSecond(usage.sinceMs, project.zone),
    keptDays: (await settingsOf(project)).receiptDays,
  };
}

/** The records that were sent, with the one that took the most tokens first. */
export function byCost<Item extends { id: string }>(records: readonly Item[], { tallies }: Usage): Item[] {
  const tokensOf = ({ id }: Item): number => tallies.get(id)?.tokens ?? 0;
  return records.filter(({ id }) => tallies.has(id)).sort((a, b) => tokensOf(b) - tokensOf(a));
}

export function neverSent<Item extends { id: string }>(records: readonly Item[], { tallies }: Usage): Item[] {
  return records.filter(({ id }) => !tallies.has(id));
}

/** Returns a function that gives a record's counts. It looks at files, so call it only for the records that are shown. */
export function usageFinder(project: Project, usage: Usage): (record: MemoryRecord) => RecordUsage {
  const hosts = new Set([...usage.sessions.keys()].flatMap((key): Host | [] => hostOf(key) ?? []));
  const loadStatuses = [...hosts].map((host) => loadStatusFor(project, host));
  const latestMs = [...usage.sessions.values()].reduce((latest, atMs) => Math.max(latest, atMs), 0);
  const causeFor = (record: MemoryRecord): UnsentCause | undefined => {
    const cause = usage.leftOut.get(record.id);
    if (!usage.sessions.size) return "no-sessions";
    if (!isLive(record.status)) return "ended";
    if (cause === "loaded-by-host" || loadStatuses.some((loadStatusOf) => loadStatusOf(record).is === "loaded"))
      return "loaded-by-host";
    if (cause === "over-budget") return cause;
    // A pull or an import leaves the record's own date alone, so this goes by its file.
    if (Math.floor(statIfPresent(placeOf(project.places, record.path))?.mtimeMs ?? 0) > latestMs) return "newer";
    if (isGuard(record)) return "guard";
    if (project.withState((state) => usedRecords.get(state, record.id))) return "looked-up";
    return record.kind === "rule" && record.paths.length ? "waits-for-path" : undefined;
  };
  return (record) => {
    const tally = usage.tallies.get(record.id);
    return tally
      ? { times: tally.times, tokens: tally.tokens, sessions: tally.sessions.size, unsentCause: undefined }
      : { times: 0, tokens: 0, sessions: 0, unsentCause: causeFor(record) };
  };
}

export async function usageDetail(project: Project, record: CachedRecord): Promise<UsageDetail> {
  const usage = readUsage(project);
  const tally = usage.tallies.get(record.id);
  const uses = [...(tally?.sessions ?? [])].sort(([, a], [, b]) => b.lastMs - a.lastMs);
  return {
    ...usageFinder(project, usage)(record),
    period: await periodOf(project, usage),
    sessionsSinceWritten: [...usage.sessions].filter(
      ([key, lastMs]) => lastMs >= record.instantMs || tally?.sessions.has(key),
    ).length,
    last: tally ? formatToSecond(tally.lastMs, project.zone) : null,
    moments: [...(tally?.moments ?? [])]
      .map(([moment, times]) => ({ moment, times }))
      .sort((a, b) => b.times - a.times),
    sentIn: project.withState((state) =>
      uses.map(([key, { lastMs, ...use }]) => {
        const id = sessionIdOf(key);
        const title = (sessions.get(state, key) ?? conversations.get(state, id))?.goal ?? "";
        return { ...use, id, title, last: formatToSecond(lastMs, project.zone) };
      }),
    ),
  };
}
