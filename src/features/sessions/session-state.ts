import type { Meter, StoredSession } from "../../core/store/topics.ts";
import { newMeter } from "./meter.ts";

export function newSession(
  place: Pick<StoredSession, "worktree" | "branch" | "folder">,
  startedMs: number,
): StoredSession {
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
export function meterOf({ meter, prompts, compactions }: StoredSession): Meter {
  const unread = Math.max(0, prompts - meter.prompts);
  return {
    ...meter,
    messages: meter.messages + Math.max(0, 2 * unread - 1),
    compactions: Math.max(meter.compactions, compactions),
  };
}
