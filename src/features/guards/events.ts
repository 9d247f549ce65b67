// The record of each breach and what became of it, and the waivers in force.

import type { Project } from "../../core/project/project.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { SKEW_MS } from "../../core/records/times.ts";
import type { State } from "../../core/store/state.ts";
import type { TopicEntry } from "../../core/store/topic.ts";
import { type GuardEvent, guardEvents, waivers } from "../../core/store/topics.ts";
import type { GuardCounts } from "./api.ts";

/** When each waiver in force ends, by its guard's id. One that a wrong clock dated in the future does not count. */
export function waiversAt(state: State, nowMs: number): Map<string, number> {
  const current = waivers.list(state).filter(({ atMs, value }) => atMs <= nowMs + SKEW_MS && nowMs < value);
  return new Map(current.map(({ key, value }) => [key, value]));
}

/** A breach quotes a line or a command, and a guard's very purpose may be to keep a secret out. */
export async function saveEvents(project: Project, events: readonly GuardEvent[]): Promise<void> {
  if (!events.length) return;
  const clean = await Promise.all(events.map(async (event) => ({ ...event, breach: await scrubbed(event.breach) })));
  const nowMs = project.nowMs();
  project.withState((state) => {
    for (const [index, event] of clean.entries())
      guardEvents.set(state, `${event.session}/${event.id}/${nowMs}.${process.pid}.${index}`, event, nowMs);
  });
}

/** Oldest first. Without a session, those of the whole clone. */
export function eventsOf(state: State, session?: string): TopicEntry<GuardEvent>[] {
  return guardEvents.list(state, session ? `${session}/` : "");
}

/** Takes a forgotten session's commands and words out of its events, which are still counted. */
export function dropQuotes(state: State, session: string): void {
  for (const { key, value } of eventsOf(state, session)) guardEvents.update(state, key, { ...value, breach: "" });
}

/** By each guard's id. */
export function countEvents(events: readonly TopicEntry<GuardEvent>[]): Map<string, GuardCounts> {
  const counts = new Map<string, GuardCounts>();
  for (const { id, outcome } of events.map(({ value }) => value)) {
    const own = counts.get(id) ?? noCounts();
    own[outcome]++;
    counts.set(id, own);
  }
  return counts;
}

export function noCounts(): GuardCounts {
  return { stopped: 0, asked: 0, waived: 0, excused: 0, slipped: 0 };
}
