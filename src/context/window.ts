import type { Outcome } from "./receipt.ts";

export interface Sent {
  outcome: Exclude<Outcome, "dropped">;
  moment: string;
  /** The record's, at the time. */
  digest: string;
  path: string;
  /** For a long document, the first line of each passage that was sent. */
  parts?: number[] | undefined;
}

/** What one agent has been sent since its last compaction. */
export interface Window {
  records: Record<string, Sent>;
  /** Marks the rules and decisions that were in force when it was last told of any. */
  inForce?: string | undefined;
  /** Text from an event that could not carry it. */
  held?: string | undefined;
  /** Where in the conversation the rules were last sent, or made ready if they are still in `held`. */
  rulesAt?: { compactions: number; position: number; isHeld?: boolean | undefined };
  /** For each path that was looked back on, the records that had no room. They are not owed for that path again. */
  passedOver: Record<string, string[]>;
}

const LISTINGS = ["brief", "resume", "subagent", "changes", "reminder"];

/** Whether sending a record would repeat what the agent has. One that was only listed may still be sent. */
export function isInWindow(
  { records }: Window,
  { id, digest }: { id: string; digest: string },
  partFrom?: number,
): boolean {
  const sent = records[id];
  if (sent?.digest !== digest) return false;
  if (sent.outcome === "whole") return true;
  return partFrom === undefined ? !LISTINGS.includes(sent.moment) : Boolean(sent.parts?.includes(partFrom));
}
