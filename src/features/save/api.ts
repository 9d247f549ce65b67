// The library's types for saving.

import type { FactType, Priority } from "../../core/records/record.ts";
import type { Labels, OneOrMany } from "../../core/records/written.ts";

interface Recallable extends Labels {
  /** Words of a request, a command or an error that should bring the record back, beyond its own. */
  when?: OneOrMany | undefined;
}

interface StatementInput extends Recallable {
  /** The first line is the title. */
  text: string;
  /** The new record takes over their paths, tags, `when`, pin, citations, type and expiry, unless it gives its own. */
  supersedes?: OneOrMany | undefined;
  amends?: OneOrMany | undefined;
  /** For this person in this project. */
  private?: boolean | undefined;
  /** For this person in every project. */
  global?: boolean | undefined;
}

/** Any of the `forbid` fields, or `require`, makes it a guard. A pattern written as `/…/` is a regular expression. */
export interface RuleInput extends StatementInput {
  /** Has it sent whole before anything that is not pinned. */
  pin?: boolean | undefined;
  /** Text that no edit may add to a file under `paths`. It ignores case unless it holds a capital. */
  forbid?: OneOrMany | undefined;
  /** A command that may not run: that program, with those words among its arguments. */
  forbidCommand?: OneOrMany | undefined;
  /** A committed file under `paths` may not be changed or deleted. */
  forbidEdit?: boolean | undefined;
  /** Text that the agent's answer may not hold. */
  forbidReply?: OneOrMany | undefined;
  /** A command that must have succeeded since the last edit under `paths`. */
  require?: OneOrMany | undefined;
  /** The command that waits for `require`. The default is "stop", the end of a turn. */
  before?: string | undefined;
}

export interface FactInput extends StatementInput {
  type?: FactType | undefined;
  /** The last day on which it holds. */
  expires?: string | undefined;
}

/** A field that is given replaces its key's value, except that `supersedes` and `amends` add to theirs. */
export interface EditOptions extends Omit<RuleInput & FactInput, "text" | "private" | "global"> {
  /** The new title. Any further lines replace the body. */
  text?: string | undefined;
  /** The keys to remove, such as "paths" or "pin", or "body". */
  clear?: OneOrMany | undefined;
  /** For a task. */
  priority?: Priority | undefined;
}

export interface DecisionInput extends RuleInput {
  why: string;
}

export interface LogInput extends Recallable {
  title: string;
  request?: string | undefined;
  changed?: string | undefined;
  why?: string | undefined;
  /** What could trip up the next person, and what was tried and dropped. */
  pitfalls?: string | undefined;
  unclear?: string | undefined;
  /** The logs that this one corrects. */
  supersedes?: OneOrMany | undefined;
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
