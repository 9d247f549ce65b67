import type { Meter, Session } from "../../core/store/topics.ts";
import { newMeter } from "./meter.ts";

export function newSession(place: Pick<Session, "worktree" | "branch" | "folder">, startedMs: number): Session {
  return {
    ...place,
    startedMs,
    meter: newMeter(),
    cursor: { offset: 0, carry: {} },
    prompts: 0,
    compactions: 0,
    files: [],
  };
}

/** The meter, with what the hooks saw and the transcript does not show yet. */
export function meterOf({ meter, prompts, compactions }: Session): Meter {
  const unread = Math.max(0, prompts - meter.prompts);
  return {
    ...meter,
    messages: meter.messages + Math.max(0, 2 * unread - 1),
    compactions: Math.max(meter.compactions, compactions),
  };
}
