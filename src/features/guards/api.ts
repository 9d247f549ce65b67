// The library's types for guards.

import type { MemoryRecord } from "../../core/records/record.ts";

export interface WaiveOptions {
  /** The default is 60. With 0, a waiver ends at once. */
  minutes?: number | undefined;
}

export interface Waiver extends MemoryRecord {
  /** When the guard holds again, or `null` if it does now. */
  until: string | null;
}

/** How many calls broke a guard, by what became of them. */
export interface GuardCounts {
  /** Refused before it ran. */
  stopped: number;
  /** Put to the person, after a refusal. */
  asked: number;
  /** Let through by a waiver. */
  waived: number;
  /** Let through by a `memslip-allow` comment. */
  excused: number;
  /** Found only afterwards: in a file that the shell changed, in an answer, or at the end of a turn. */
  slipped: number;
}

export interface GuardReport extends GuardCounts {
  id: string;
  title: string;
}
