// The page's words for the moments at which memslip sends text, and for what became of a guard's breach.
import type { GuardCounts } from "../../../../features/guards/api.ts";
import { capitalise } from "./parts.tsx";

export const LANES = [
  "Compaction",
  "Refusal",
  "Breach",
  "Failure",
  "Brief",
  "Recall",
  "Look-back",
  "Reminder",
  "Request",
  "Other",
] as const;
export type Lane = (typeof LANES)[number];

const MOMENTS: Readonly<Record<string, readonly [lane: Lane, name: string]>> = {
  brief: ["Brief", "Brief"],
  words: ["Brief", "Your earlier messages"],
  resume: ["Brief", "Changes since it last ran"],
  changes: ["Brief", "Changes since the brief"],
  unreviewed: ["Brief", "Changes that are not yet reviewed"],
  subagent: ["Brief", "A subagent's brief"],
  prompt: ["Brief", "The latest request"],
  recall: ["Recall", "Recall"],
  failure: ["Recall", "Recall for a failed command"],
  command: ["Recall", "Recall for a command"],
  history: ["Recall", "A lesson from git's history"],
  unmerged: ["Recall", "A lesson from another branch"],
  "look-back": ["Look-back", "Look-back"],
  dependency: ["Look-back", "A decision against a package"],
  refusal: ["Refusal", "Look-back that held up an edit"],
  guard: ["Refusal", "A guard's refusal"],
  breach: ["Breach", "Request to mend a breach"],
  reminder: ["Reminder", "Reminder"],
  "far-back": ["Reminder", "A record named again"],
  "log-request": ["Request", "Request for a log"],
  "save-request": ["Request", "Request to save an instruction"],
  requirement: ["Request", "Request to run a required command"],
  "guard-notice": ["Request", "Request to tell you of a breach"],
};

export const laneOf = (moment: string): Lane => MOMENTS[moment]?.[0] ?? "Other";

export const momentName = (moment: string): string => MOMENTS[moment]?.[1] ?? capitalise(moment);

export const BREACH_OUTCOMES: Readonly<Record<keyof GuardCounts, { badge: string; tone: string; event: string }>> = {
  stopped: { badge: "stopped", tone: "good", event: "Refused by a guard" },
  asked: { badge: "put to you", tone: "warn", event: "Put to you by a guard" },
  waived: { badge: "waived", tone: "", event: "Let through by a waiver" },
  excused: { badge: "excused", tone: "warn", event: "Excused by a comment" },
  slipped: { badge: "found later", tone: "bad", event: "Breach found afterwards" },
};
