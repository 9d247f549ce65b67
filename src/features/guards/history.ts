// What guards have done in this clone's recent sessions, and which of them are waived.

import { sessionIdOf } from "../../core/hosts/hosts.ts";
import type { Project } from "../../core/project/project.ts";
import { formatToSecond } from "../../core/records/times.ts";
import type { GuardCounts } from "./api.ts";
import { countEvents, eventsOf, noCounts, waiversAt } from "./events.ts";

export interface GuardActivity extends GuardCounts {
  waivedUntil: string | null;
}

interface PastBreach {
  session: string;
  /** Which of its session's breaches it is, from 1. */
  number: number;
  at: string;
  outcome: keyof GuardCounts;
  breach: string;
}

/** Returns a function that gives a guard's counts and waiver, by its id. */
export function activityFinder(project: Project): (id: string) => GuardActivity {
  const { counts, waived } = project.withState((state) => ({
    counts: countEvents(eventsOf(state)),
    waived: waiversAt(state, project.nowMs()),
  }));
  return (id) => {
    const untilMs = waived.get(id);
    return { ...(counts.get(id) ?? noCounts()), waivedUntil: untilMs ? formatToSecond(untilMs, project.zone) : null };
  };
}

/** The latest first. */
export function breachesOf(project: Project, guardId: string): PastBreach[] {
  const counts = new Map<string, number>();
  const found: PastBreach[] = [];
  for (const { atMs, value } of project.withState((state) => eventsOf(state))) {
    const { id, session, outcome, breach } = value;
    const number = (counts.get(session) ?? 0) + 1;
    counts.set(session, number);
    if (id === guardId)
      found.push({ session: sessionIdOf(session), number, at: formatToSecond(atMs, project.zone), outcome, breach });
  }
  return found.reverse();
}
