import type { SentWindow } from "../store/topics.ts";

const LISTINGS = ["brief", "resume", "subagent", "changes", "reminder"];

/**
 * Whether sending a record would repeat what is in the agent's context window. A record that was only listed may still
 * be sent.
 */
export function isInWindow(
  { records }: SentWindow,
  { id, digest }: { id: string; digest: string },
  partFrom?: number,
): boolean {
  const sent = records[id];
  if (sent?.digest !== digest) return false;
  if (sent.outcome === "whole") return true;
  return partFrom === undefined ? !LISTINGS.includes(sent.moment) : Boolean(sent.parts?.includes(partFrom));
}
