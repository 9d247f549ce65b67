import { type Meter, newMeter } from "../../sessions/meter.ts";
import type { Cursor } from "../../sessions/steps.ts";
import { topic } from "../../store/state.ts";

/** What the hooks know of one session. */
export interface Session {
  worktree: string;
  branch: string;
  /** The agent's folder, from which its relative paths start. */
  folder: string;
  startedMs: number;
  transcript?: string | undefined;
  /** Where the transcript stood when a hook last read it. */
  meter: Meter;
  cursor: Cursor;
  /** Counted by the hooks themselves, which holds where there is no transcript. */
  prompts: number;
  compactions: number;
  goal?: string | undefined;
  files: string[];
  /** When the person last asked for something, or a file changed. */
  workedMs?: number;
  /** From a prompt until the agent stops. */
  isWorking?: boolean;
  /** When the agent was last asked for a log and a hand-off. */
  askedMs?: number;
  /** The latest inputs, where a host may deliver each one twice. */
  heard?: { digest: string; atMs: number }[];
  /** Whether a fresh session has been suggested. */
  isAdvised?: boolean;
}

/** By host and id. An entry's time is that of the session's latest hook. */
export const sessions = topic<Session>("sessions");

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
