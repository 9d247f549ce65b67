import type { Action } from "../../core/records/action.ts";
import type { Problem } from "../../core/records/record.ts";
import type { Change } from "../../core/store/changes.ts";

export interface Finding extends Problem {
  /** Advice does not fail a check. */
  isAdvice?: boolean;
  line?: number | undefined;
  /** The id of the guard that is broken. */
  record?: string;
  /** What `--fix` does about it. */
  repair?: Change | undefined;
}

export const REPAIR: Action = { operation: "check", input: { fix: true } };
