import type { GuardFields } from "../../core/records/guard.ts";
import type { FactType } from "../../core/records/record.ts";
import type { Written } from "../../core/records/written.ts";
import type { FactInput, RuleInput } from "../save/api.ts";
import type { DraftKind, SourceKind } from "./claim.ts";

/** In the order of their worth. */
export const EVIDENCE_SORTS = ["refusal", "instruction", "repeat", "error", "revert", "prompt"] as const;
export type EvidenceSort = (typeof EVIDENCE_SORTS)[number];

export interface Evidence {
  /** What to give `drafts.add` as the source. */
  source: string;
  sort: EvidenceSort;
  quote: string;
  /** How many sessions it recurs in. */
  sessions: number;
  /** The command that was refused, or that failed. */
  command?: string;
}

export interface LearnOptions {
  budgetTokens?: number | undefined;
  /** Also give what earlier runs gave. */
  all?: boolean | undefined;
  /** Do not count this as a run, so that the next one gives the same. */
  peek?: boolean | undefined;
}

export interface Learned {
  /** The evidence, worded for an agent, with what to do about it. */
  text: string;
  usedTokens: number;
  evidence: Evidence[];
  /** At most this many items had no room. */
  left: number;
  /** `dropped` counts the person's messages that compactions took from the model. */
  read: { sessions: number; commits: number; compactions: number; dropped: number };
}

/** What accepting a draft saves beside its words. */
export interface DraftKeys
  extends GuardFields,
    Partial<Record<"when" | "tags" | "paths" | "cites" | "supersedes" | "amends", string[]>> {
  pin?: boolean;
  type?: FactType;
  expires?: string;
}

export interface DraftInput extends Omit<RuleInput & FactInput, "private" | "global"> {
  kind: DraftKind;
  /** The id of the session, chat, log or commit that the quote is from. */
  source: string;
  quote: string;
  /** A decision needs one. */
  why?: string | undefined;
}

export interface Draft {
  id: string;
  kind: DraftKind;
  title: string;
  why?: string;
  quote: string;
  saidBy: "person" | "agent";
  /** The id of what the quote is from. */
  source: string;
  sourceKind: SourceKind;
  /** Set on a draft that came from `add`. */
  keys?: DraftKeys | undefined;
  date: string | null;
  /** Its source is a session or a private log, so it is saved privately unless a person shares it. */
  private: boolean;
}

export interface AcceptOptions extends Pick<RuleInput, "supersedes"> {
  /** Other words than the draft's. */
  text?: string | undefined;
  /** Keep it out of the repository, although its source is shared. */
  private?: boolean | undefined;
  /** Save it as the person's own, for all their projects. */
  global?: boolean | undefined;
  /** Save a private draft in the repository. An agent may do that only with one that came from `add`. */
  share?: boolean | undefined;
}

export interface Drafts {
  /** Lists the drafts that are waiting, newest first. */
  (): Promise<Draft[]>;
  /** Proposes a lesson. It is refused if its quote is not in its source. */
  add(input: DraftInput): Promise<Draft>;
  /** Saves a draft as a record by the caller, in the scope of its source. */
  accept(id: string, options?: AcceptOptions): Promise<Written>;
  reject(id: string): Promise<Draft>;
  /** Makes a rejected or accepted draft wait again. The record of an accepted one is removed, if it is as it was saved. */
  restore(id: string): Promise<Draft>;
}

export interface SynthesizeOptions {
  /** False for plain cues, even if a model is set. */
  model?: boolean | undefined;
}

export interface Synthesis {
  /** How many chats and logs had something new. */
  read: number;
  /** `discarded`: claims that their sources do not bear out. `unread`: items of evidence that wait for its next run. */
  model: { name: string; tokens: number; discarded: number; unread: number } | null;
  /** The drafts that this run added. */
  drafts: Draft[];
  summary: {
    path: string;
    /** `withheld` says why a line is not sent. */
    lines: { text: string; sources: string[]; edited: boolean; withheld: string | null }[];
  };
}
