// The library's types for `why`, `sessions` and `status`.

import type { Receipt } from "../../core/budget/receipt.ts";
import type { Advice } from "../../core/records/action.ts";
import type { MemoryRecord, Problem } from "../../core/records/record.ts";
import type { Hint } from "../../core/records/written.ts";
import type { GuardCounts, GuardReport } from "../guards/api.ts";

export interface SessionOptions {
  /** A transcript's file, instead of a session's id. */
  transcript?: string | undefined;
}

export interface WhyOptions extends SessionOptions {
  /** An id or its start. The default is the latest session. */
  session?: string | undefined;
}

export interface Diagnosis extends Advice {
  verdict: Verdict;
  /** The records that say what was asked about, best first. */
  records: MemoryRecord[];
  /** The first line says what happened. */
  evidence: string[];
  fix: string;
  session: string | null;
}

interface SessionSize {
  id: string;
  host: string;
  /** Each prompt is one message, and so is the agent's whole reply to it. */
  messages: number;
  compactions: number;
  /** `assumed`: the host has not told the window's size. */
  window: { tokens: number; windowTokens: number; assumed: boolean } | null;
}

export interface SessionSummary extends SessionSize {
  title: string;
  started: string;
  last: string;
  transcript: string | null;
  /** Whether memslip's hooks ran in it. */
  hooked: boolean;
  /** The guards that were broken in it. */
  guards: GuardReport[];
}

export interface SessionDetail extends SessionSummary {
  /** Messages with text, as the transcript has them. */
  counts: { person: number; agent: number } | null;
  /** How much of the window is memslip's text. */
  memoryTokens: number;
  /** How many entries the transcript has. Each `step` below is the number of one, and so puts all events in one order. */
  steps: number;
  sent: {
    at: string;
    message: number;
    step: number;
    /** The host's id of the tool call that it answers. */
    call: string | null;
    agent: string | null;
    arrived: "whole" | "cut" | "missing" | "unknown";
    receipt: Receipt;
  }[];
  /** For each compaction, the person's words that it discarded. A `text` is the message's first 300 characters. */
  discards: {
    afterMessage: number;
    step: number;
    tokens: number | null;
    prompts: { message: number; step: number; text: string; instructions: string[] }[];
  }[];
  usage: { message: number; step: number; tokens: number }[];
  /** Each breach of a guard. `breach` says what it was, with the file and line or the command. */
  breaches: {
    message: number;
    step: number;
    call: string | null;
    id: string;
    outcome: keyof GuardCounts;
    breach: string;
  }[];
  /** The commands that failed, and those that the person declined to run. One that memslip refused is not among them. */
  failures: { message: number; step: number; resultStep: number | null; call: string | null; isDeclined: boolean }[];
}

export interface SessionStatus extends SessionSize {
  notes: Hint[];
}

export interface Status {
  root: string;
  /** How many live records there are of each kind. */
  records: Record<string, number>;
  problems: Problem[];
  /** What is worth knowing and may well be right, such as that a fork has private records of its own. */
  notes: Problem[];
  /** How many drafts wait to be accepted or rejected. */
  drafts: number;
  /** Each guard in force, with what it has done in this clone's recent sessions. */
  guards: (GuardReport & { waivedUntil: string | null })[];
  brief: Pick<Receipt, "budgetTokens" | "usedTokens" | "byteLimit" | "sections">;
  /** The hosts that are wired, or whose hooks have run. */
  hosts: { name: string; hooks: boolean; mcp: boolean; plugin: boolean; lastFired: string | null; nextStep: string }[];
  session: SessionStatus | null;
}

export type Verdict =
  | "never-stored"
  | "other-branch"
  | "retired"
  | "hook-not-run"
  | "not-matched"
  | "over-budget"
  | "cut-by-host"
  | "compacted"
  | "rewound"
  | "buried"
  | "broken"
  | "in-context"
  | "unknown";
