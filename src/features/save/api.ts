// The library's types for saving.

import type { FactType } from "../../core/records/record.ts";
import type { Labels, OneOrMany } from "../../core/records/written.ts";

export interface RuleInput extends Labels {
  /** The first line is the title. */
  text: string;
  supersedes?: OneOrMany | undefined;
  amends?: OneOrMany | undefined;
  /** For this person in this project. */
  private?: boolean | undefined;
  /** For this person in every project. */
  global?: boolean | undefined;
  /** Has it sent whole before anything that is not pinned. */
  pin?: boolean | undefined;
}

export interface FactInput extends Omit<RuleInput, "pin"> {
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
