import type { Advice } from "./action.ts";
import type { GuardFields } from "./guard.ts";

export const KINDS = ["context", "rule", "decision", "fact", "log", "handoff", "task", "knowledge", "chat"] as const;
/** A commit is no record of the store. It is read from git, and only `search` and `show` give one. */
export const SEARCH_KINDS = [...KINDS, "commit"] as const;
export type Kind = (typeof SEARCH_KINDS)[number];

/** The kinds that can supersede and amend each other. */
export const STATEMENT_KINDS: readonly Kind[] = ["rule", "decision", "fact"];

/** Rules and decisions tell an agent what to do. The other kinds only inform it. */
export const isBinding = ({ kind }: { kind: Kind }): boolean => kind === "rule" || kind === "decision";

export const FACT_TYPES = ["preference", "status", "feedback", "reference"] as const;
export type FactType = (typeof FACT_TYPES)[number];

export const PRIORITIES = ["high", "normal", "backlog"] as const;
export type Priority = (typeof PRIORITIES)[number];

export type TaskStatus = "open" | "in-progress" | "blocked" | "done" | "dropped";
export type Status = "active" | "superseded" | "expired" | "stale" | "unreviewed" | TaskStatus;

/** `shared` is in the repository, `private` is this person's in this project, `global` is theirs everywhere. */
export type Scope = "shared" | "private" | "global";
export type Writer = "person" | "agent";

/** What a file says about a record. Optional fields belong to one kind. */
export interface RecordFields extends GuardFields {
  id: string;
  kind: Kind;
  title: string;
  /** Relative to the project for shared records, absolute for personal ones. */
  path: string;
  scope: Scope;
  /** An ISO date or time. A hand-written file may have none. */
  created: string | null;
  by: Writer;
  tags: string[];
  paths: string[];
  supersedes: string[];
  amends: string[];
  cites: string[];
  /** The file or the service that it was linked or copied from. */
  source?: string;
  /** Set if it is not this project's own: the name of its source, or the folder of the project above or below that has it. */
  origin?: string;
  /** Set if a project above or below has it: that project's root from this one's, such as `../..` or `packages/api`. */
  projectFolder?: string;
  /** The records of another origin that it supersedes or amends, each as `ID@VERSION` of when it was written. */
  basedOn?: string[];
  /** Hashes by which the records that it supersedes or amends are found if their ids change, each as `ID@HASH`. */
  anchors?: string[];
  /** Words and phrases that should bring it back, beyond its own. They are never sent to a model. */
  when?: string[];
  /** Set on a rule or decision that is sent whole before anything else. */
  pin?: true;
  type?: FactType;
  expires?: string;
  /** The decisions made between the previous log and this one. */
  decisions?: string[];
  branch?: string;
  author?: string;
  session?: string;
  /** The tasks that were in progress when a hand-off was written. */
  tasks?: string[];
  /** A task's line in its file, from 1. */
  line?: number;
  /**
   * Other ids by which an `(AFTER: …)` mark may name a hand-written task. Such a task's id changes when another line in
   * its file gains or loses the same words, and the first of these is the id that it would then have.
   */
  spareIds?: string[] | undefined;
  parent?: string | null;
  priority?: Priority;
  blocker?: string;
  after?: string[];
  completed?: string;
  /** The id that a task has in the tracker that it comes from, such as BACK-222. */
  trackerId?: string | undefined;
  /** Its place in its tracker's own order, lowest first. */
  ordinal?: number | undefined;
  /** Why an open task is not to be started, such as "deferred" or "draft". Nor are its steps. */
  notReady?: string | undefined;
  /** The date or time from which a task may be started. */
  notBefore?: string | undefined;
  /** For a copied task: its original's `STATUS/VERSION` at the time. */
  copiedAs?: string | undefined;
}

/** What a copied task's original says now. */
export interface OriginalNow extends Pick<RecordFields, "notReady" | "notBefore"> {
  status: TaskStatus | "removed";
}

/** How other records bear on this one. */
export interface Lineage {
  supersededBy?: string[];
  amendedBy?: string[];
  /** The folders of the projects below that have superseded it. It holds everywhere else. */
  overriddenIn?: string[];
  /** For a record of a project below: the records that it replaces there. */
  overrides?: string[];
  /** Other live successors of a record that this one also replaces: a fork. */
  conflictsWith?: string[];
  /** Those of a log's decisions that have been superseded since. */
  reversed?: string[];
}

export interface MemoryRecord extends RecordFields, Lineage {
  /** For a step: what holds back the nearest task above it that is not ready. */
  heldAbove?: Pick<RecordFields, "notReady" | "notBefore">;
  status: Status;
  /** The cited places whose text has changed or gone. */
  staleCites?: string[];
  /** Who holds a task, or has finished it on a branch that is not merged here. */
  claim?: { holder: string; branch: string; finished: boolean };
  /** Set on a copied task whose original has changed since. */
  original?: OriginalNow;
  /** The tracker's ids for the tasks in `parent` and `after`, by their ids here. */
  trackerIds?: Record<string, string>;
}

export interface WholeRecord extends MemoryRecord {
  /** The Markdown below the title. */
  body: string;
}

/** A record as read from its file, before other records are taken into account. */
export interface ParsedRecord extends RecordFields {
  /** `forgotten` marks the stub that keeps a forgotten record's predecessors retired. */
  status: "active" | "superseded" | "forgotten" | "unreviewed" | TaskStatus;
  body: string;
  /** Links that a foreign format writes in the older record. */
  laterLinks?: { supersededBy: string[]; amendedBy: string[] };
  /** The file's line, from 1, on which the body starts. */
  bodyLine: number;
}

/** Something wrong with a file. The rest of the store still loads. */
export interface Problem extends Advice {
  code: string;
  path: string;
  message: string;
  fix: string;
}

export type Report = (code: string, message: string, fix: string) => void;

export function isFinished(status: string): boolean {
  return status === "done" || status === "dropped";
}

/** Neither retired nor finished. */
export function isLive(status: string): boolean {
  return !isFinished(status) && !["superseded", "expired", "forgotten", "unreviewed"].includes(status);
}

/**
 * When room is short, a record with a higher number goes first. Imported history does not count as a person's, since
 * years of ADRs would hide yesterday's decision.
 */
export const PRECEDENCE = { pinned: 2, person: 1, other: 0 } as const;

export function precedenceOf({ by, kind, source, pin }: RecordFields): number {
  if (pin) return PRECEDENCE.pinned;
  return by === "person" && (kind === "rule" || !source) ? PRECEDENCE.person : PRECEDENCE.other;
}

/** A kind as a person reads it. */
export function kindName(kind: string): string {
  return kind === "handoff" ? "hand-off" : kind;
}
