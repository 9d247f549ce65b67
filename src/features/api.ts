// The library's operations. Each feature's api.ts has the types that they take and give.

import type { Assembly } from "../core/budget/receipt.ts";
import type { MemoryRecord, Problem, WholeRecord, Writer } from "../core/records/record.ts";
import type { Labels, Written } from "../core/records/written.ts";
import type { AssembleInput, Prompt, TextMessage } from "./assembler/api.ts";
import type { Message } from "./assembler/messages.ts";
import type { DiffOptions, MemoryDiff } from "./branches/api.ts";
import type { BriefOptions } from "./brief/api.ts";
import type { CheckOptions, CheckResult } from "./check/api.ts";
import type { Diagnosis, SessionDetail, SessionOptions, SessionSummary, Status, WhyOptions } from "./diagnose/api.ts";
import type { WaiveOptions, Waiver } from "./guards/api.ts";
import type { ExportOptions, ImportOptions, ImportResult } from "./import/api.ts";
import type { Drafts, Learned, LearnOptions, Synthesis, SynthesizeOptions } from "./learn/api.ts";
import type { DecisionInput, EditOptions, FactInput, HandoffInput, LogInput, RuleInput } from "./save/api.ts";
import type { Hit, ListOptions, SearchOptions } from "./search/api.ts";
import type { Sources } from "./sources/api.ts";
import type { Tasks } from "./tasks/api.ts";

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
  /** Lifts one guard in this clone for a while. It needs `by: "person"`. */
  waive(id: string, options?: WaiveOptions): Promise<Waiver>;
  /** What this branch does to memory. */
  diff(options?: DiffOptions): Promise<MemoryDiff>;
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
  /** Changes a record's text or keys. A decision's text cannot be changed. */
  edit(id: string, options: EditOptions): Promise<Written>;
  /** Reads the chats and logs that are new, for drafts and the summary. */
  synthesize(options?: SynthesizeOptions): Promise<Synthesis>;
  /** Gathers the evidence of lessons that nobody saved, from past sessions and git's history. */
  learn(options?: LearnOptions): Promise<Learned>;
  drafts: Drafts;
  /** Copies of other projects' rules, decisions, facts and knowledge. */
  source: Sources;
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
