// The library's types. Whatever is here stays in every later version.

import type { Assembly, Receipt } from "../core/budget/receipt.ts";
import type { FactType, Kind, MemoryRecord, Priority, Problem, WholeRecord, Writer } from "../core/records/record.ts";
import type { AssembleInput, Prompt, TextMessage } from "./assembler/api.ts";
import type { Message } from "./assembler/messages.ts";
import type { Verdict } from "./diagnose/why/verdict.ts";
import type { Found } from "./import/found.ts";
import type { Drafts, Synthesis, SynthesizeOptions } from "./learn/api.ts";

type OneOrMany = string | readonly string[];

/** What every write takes. */
export interface Labels {
  tags?: OneOrMany | undefined;
  /** Globs of the files that the record is about. */
  paths?: OneOrMany | undefined;
  /** `FILE`, `FILE:LINE` or `FILE:FROM-TO`. */
  cites?: OneOrMany | undefined;
}

export interface RuleInput extends Labels {
  /** The first line is the title. */
  text: string;
  supersedes?: OneOrMany | undefined;
  amends?: OneOrMany | undefined;
  /** For this person in this project. */
  private?: boolean | undefined;
  /** For this person in every project. */
  global?: boolean | undefined;
}

export interface FactInput extends RuleInput {
  type?: FactType | undefined;
  /** The last day on which it holds. */
  expires?: string | undefined;
}

export interface DecisionInput extends RuleInput {
  why: string;
}

export interface LogInput extends Labels {
  title: string;
  request?: string | undefined;
  changed?: string | undefined;
  why?: string | undefined;
  pitfalls?: string | undefined;
  unclear?: string | undefined;
}

export interface HandoffInput extends Labels {
  /** Markdown under the five headings. Text before any heading is the current work. */
  text?: string | undefined;
  now?: string | undefined;
  changed?: string | undefined;
  problems?: string | undefined;
  findings?: string | undefined;
  next?: string | undefined;
}

export interface TaskInput extends Labels {
  text: string;
  under?: string | undefined;
  priority?: Priority | undefined;
  after?: OneOrMany | undefined;
}

/** Something that the writer should know or could do better. */
export interface Hint {
  code: string;
  message: string;
}

export interface Written extends MemoryRecord {
  /** False if the store already said this. */
  changed: boolean;
  hints: Hint[];
}

export interface ListOptions {
  kind?: Kind | undefined;
  /** Also retired and finished records. */
  all?: boolean | undefined;
}

export interface SearchOptions extends ListOptions {
  tagsOnly?: boolean | undefined;
  /** Only records created on or after this date. */
  since?: string | undefined;
  /** The default is 10. */
  limit?: number | undefined;
  explain?: boolean | undefined;
}

/** The parts that add up to a hit's score by keywords. */
export interface Explanation {
  terms: { word: string; term: string; in: ("tags" | "title" | "body")[]; passages: number; points: number }[];
  /** For terms that stand close together, and for those next to each other as in the query. */
  closeness: number;
  wordOrder: number;
  /** If anything was close in meaning, the score comes from the passage's places in the two rankings instead. */
  fusion?: { wordRank?: number; meaningRank?: number; similarity?: number };
}

export interface Hit extends MemoryRecord {
  score: number;
  snippet: string;
  /** What reading it would cost: the record, or for a long document the passage. */
  tokens: number;
  /** Where the passage of a long document lies in its file. */
  lines?: { from: number; to: number };
  /** The superseded record that matched, if this hit stands in for one. */
  replaces?: string;
  /** Words that had no hits, and what was searched for instead. */
  corrected?: Record<string, string>;
  explanation?: Explanation;
}

export interface BriefOptions {
  budgetTokens?: number | undefined;
}

export interface SessionOptions {
  /** A transcript's file, instead of a session's id. */
  transcript?: string | undefined;
}

export interface WhyOptions extends SessionOptions {
  /** An id or its start. The default is the latest session. */
  session?: string | undefined;
}

export interface Diagnosis {
  verdict: Verdict;
  /** Those that say it, best first. */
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
}

export interface SessionDetail extends SessionSummary {
  /** Messages with text, as the transcript has them. */
  counts: { person: number; agent: number } | null;
  /** How much of the window is memslip's text. */
  memoryTokens: number;
  sent: {
    at: string;
    message: number;
    agent: string | null;
    arrived: "whole" | "cut" | "missing" | "unknown";
    receipt: Receipt;
  }[];
  /** For each compaction, the person's words that it discarded. */
  discards: {
    afterMessage: number;
    tokens: number | null;
    prompts: { message: number; text: string; instructions: string[] }[];
  }[];
  usage: { message: number; tokens: number }[];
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
  /** How many wait to be accepted or rejected. */
  drafts: number;
  brief: Pick<Receipt, "budgetTokens" | "usedTokens" | "sections">;
  /** Those that are wired or have been heard from. */
  hosts: { name: string; hooks: boolean; mcp: boolean; lastFired: string | null; nextStep: string }[];
  session: SessionStatus | null;
}

export interface CheckOptions {
  /** Make the safe repairs. */
  fix?: boolean | undefined;
  /** A git ref. Decisions must not have been edited or deleted since. */
  base?: string | undefined;
}

/** Only an `error` fails a check. */
type Checked = Problem & { severity: "error" | "advice" };

export interface CheckResult {
  problems: Checked[];
  fixed: Checked[];
}

export interface ImportOptions {
  /** The default is whatever this project and this person are found to have. */
  paths?: OneOrMany | undefined;
  /** Copy Markdown too, rather than link it. */
  copy?: boolean | undefined;
  /** Copy what `paths` name into the repository, although it lies outside the project or git ignores it. */
  share?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface ImportResult {
  sources: Found[];
  problems: Problem[];
  dryRun: boolean;
}

export interface ExportOptions {
  /** The default is `md`. */
  format?: "md" | "json" | undefined;
  /** Also private records and past chats. */
  private?: boolean | undefined;
}

/** A task is named by its id, or by text that matches one task. */
export interface Tasks {
  add(input: TaskInput): Promise<Written>;
  start(task: string): Promise<Written>;
  block(task: string, reason?: string): Promise<Written>;
  done(task: string): Promise<Written>;
  drop(task: string): Promise<Written>;
  release(task: string): Promise<Written>;
  /** The best task that is ready, or null. With `claim`, it is also started, and leased to the caller. */
  next(options?: { claim?: boolean | undefined }): Promise<MemoryRecord | null>;
  list(options?: { all?: boolean | undefined }): Promise<MemoryRecord[]>;
}

export interface Memory {
  rule(input: RuleInput): Promise<Written>;
  remember(input: FactInput): Promise<Written>;
  decide(input: DecisionInput): Promise<Written>;
  log(input: LogInput): Promise<Written>;
  handoff(input: HandoffInput): Promise<Written>;
  task: Tasks;
  /** Returns the record as it was. */
  forget(id: string, options?: { purge?: boolean | undefined }): Promise<Written>;
  confirm(id: string, options?: Pick<Labels, "cites">): Promise<Written>;
  check(options?: CheckOptions): Promise<CheckResult>;
  show(idOrPath: string): Promise<WholeRecord>;
  list(options?: ListOptions): Promise<MemoryRecord[]>;
  search(query: string, options?: SearchOptions): Promise<Hit[]>;
  brief(options?: BriefOptions): Promise<Assembly>;
  /** Builds one request for a model, within a budget. */
  assemble(input: AssembleInput<TextMessage>): Promise<Prompt>;
  assemble<Given extends Message>(input: AssembleInput<Given>): Promise<Prompt<Given>>;
  why(text: string, options?: WhyOptions): Promise<Diagnosis>;
  /** Newest first. The default limit is 20. */
  sessions(options?: { limit?: number | undefined }): Promise<SessionSummary[]>;
  /** One session in detail. The default is the latest. */
  session(id?: string, options?: SessionOptions): Promise<SessionDetail>;
  status(): Promise<Status>;
  /** Reads the chats and logs that are new, for drafts and the summary. */
  synthesize(options?: SynthesizeOptions): Promise<Synthesis>;
  drafts: Drafts;
  import(options?: ImportOptions): Promise<ImportResult>;
  export(options?: ExportOptions): Promise<string>;
  close(): Promise<void>;
}

export interface OpenOptions {
  /** Make `.memory/` in the folder if it is in no project yet. No agent is wired. */
  create?: boolean | undefined;
  /** Whom new records are `by`. The default is `agent`. */
  by?: Writer | undefined;
  /** Hand-offs of one session update one file. The default is a new session for each `openMemory`. */
  session?: string | undefined;
  /** Called once for each broken file. The default is `process.emitWarning`. */
  onWarning?: ((problem: Problem) => void) | undefined;
}
