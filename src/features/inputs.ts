// Every operation's input, by the name that an action gives it. The library's types are written by hand, for their
// comments, so the compiler checks here that they say the same. A test does that for the command line.

import type { InputOf, Shape } from "../core/project/input.ts";
import type { Operation } from "../core/records/action.ts";
import type { Memory } from "./api.ts";
import { DIFF_INPUT } from "./branches/input.ts";
import { BRIEF_INPUT } from "./brief/input.ts";
import { CHECK_INPUT } from "./check/input.ts";
import { SESSION_INPUT, SESSIONS_INPUT, WHY_INPUT } from "./diagnose/input.ts";
import { FORGET_INPUT } from "./forget/input.ts";
import { WAIVE_INPUT } from "./guards/input.ts";
import { EXPORT_INPUT, IMPORT_INPUT } from "./import/input.ts";
import {
  ACCEPT_INPUT,
  DRAFT_INPUT,
  LEARN_INPUT,
  REJECT_INPUT,
  RESTORE_INPUT,
  SYNTHESIZE_INPUT,
} from "./learn/input.ts";
import {
  CONFIRM_INPUT,
  DECIDE_INPUT,
  EDIT_INPUT,
  HANDOFF_INPUT,
  LOG_INPUT,
  REMEMBER_INPUT,
  RULE_INPUT,
} from "./save/input.ts";
import { LIST_INPUT, SEARCH_INPUT, SHOW_INPUT } from "./search/input.ts";
import { SOURCE_ADD_INPUT, SOURCE_REMOVE_INPUT, SOURCE_UPDATE_INPUT } from "./sources/input.ts";
import {
  TASK_ADD_INPUT,
  TASK_BLOCK_INPUT,
  TASK_CHANGE_INPUT,
  TASK_LIST_INPUT,
  TASK_NEXT_INPUT,
} from "./tasks/input.ts";

type LibraryOperation = Exclude<Operation, "init" | "join">;

export const INPUTS = {
  rule: RULE_INPUT,
  remember: REMEMBER_INPUT,
  decide: DECIDE_INPUT,
  log: LOG_INPUT,
  handoff: HANDOFF_INPUT,
  edit: EDIT_INPUT,
  confirm: CONFIRM_INPUT,
  forget: FORGET_INPUT,
  waive: WAIVE_INPUT,
  "task.add": TASK_ADD_INPUT,
  "task.start": TASK_CHANGE_INPUT,
  "task.block": TASK_BLOCK_INPUT,
  "task.done": TASK_CHANGE_INPUT,
  "task.drop": TASK_CHANGE_INPUT,
  "task.release": TASK_CHANGE_INPUT,
  "task.reopen": TASK_CHANGE_INPUT,
  "task.next": TASK_NEXT_INPUT,
  "task.list": TASK_LIST_INPUT,
  brief: BRIEF_INPUT,
  search: SEARCH_INPUT,
  show: SHOW_INPUT,
  list: LIST_INPUT,
  why: WHY_INPUT,
  sessions: SESSIONS_INPUT,
  session: SESSION_INPUT,
  status: {},
  diff: DIFF_INPUT,
  check: CHECK_INPUT,
  synthesize: SYNTHESIZE_INPUT,
  learn: LEARN_INPUT,
  drafts: {},
  "drafts.add": DRAFT_INPUT,
  "drafts.accept": ACCEPT_INPUT,
  "drafts.reject": REJECT_INPUT,
  "drafts.restore": RESTORE_INPUT,
  import: IMPORT_INPUT,
  export: EXPORT_INPUT,
  "source.add": SOURCE_ADD_INPUT,
  "source.update": SOURCE_UPDATE_INPUT,
  "source.list": {},
  "source.remove": SOURCE_REMOVE_INPUT,
} satisfies Record<LibraryOperation, Shape>;

export type Input<Name extends LibraryOperation> = InputOf<(typeof INPUTS)[Name]>;

type ReadingMethod = (...args: never[]) => unknown;
type First<Of extends ReadingMethod> = NonNullable<Parameters<Of>[0]>;
type Second<Of extends ReadingMethod> = NonNullable<Parameters<Of>[1]>;

/** The parameters of each method that takes an object, with a leading id or text as one more field. */
interface Published {
  rule: First<Memory["rule"]>;
  remember: First<Memory["remember"]>;
  decide: First<Memory["decide"]>;
  log: First<Memory["log"]>;
  handoff: First<Memory["handoff"]>;
  edit: { id: string } & Second<Memory["edit"]>;
  confirm: { id: string } & Second<Memory["confirm"]>;
  forget: { id: string } & Second<Memory["forget"]>;
  waive: { id: string } & Second<Memory["waive"]>;
  "task.add": First<Memory["task"]["add"]>;
  "task.next": First<Memory["task"]["next"]>;
  "task.list": First<Memory["task"]["list"]>;
  brief: First<Memory["brief"]>;
  search: { query: string } & Second<Memory["search"]>;
  list: First<Memory["list"]>;
  why: { text: string } & Second<Memory["why"]>;
  sessions: First<Memory["sessions"]>;
  session: { session?: string } & Second<Memory["session"]>;
  diff: First<Memory["diff"]>;
  check: First<Memory["check"]>;
  synthesize: First<Memory["synthesize"]>;
  learn: First<Memory["learn"]>;
  "drafts.add": First<Memory["drafts"]["add"]>;
  "drafts.accept": { id: string } & Second<Memory["drafts"]["accept"]>;
  "source.add": { address: string } & Second<Memory["source"]["add"]>;
  "source.update": First<Memory["source"]["update"]>;
  import: First<Memory["import"]>;
  export: First<Memory["export"]>;
}

/** The keys are compared too, since an object may lack an optional field and still be assignable. */
type IsSame<A, B> = [A, B, keyof A, keyof B] extends [B, A, keyof B, keyof A] ? true : false;

type Drifted = {
  [Name in keyof Published]: IsSame<Input<Name>, Published[Name]> extends true ? never : Name;
}[keyof Published];

// If this fails to compile, the error names the operation whose type and schema differ.
INPUTS satisfies Record<Drifted, never>;
