// The library's types for `check`.
import type { Problem } from "../../core/records/record.ts";

export interface CheckOptions {
  /** Make the safe repairs. */
  fix?: boolean | undefined;
  /** A git ref. Decisions must not have been edited or deleted since, and no change since may break a guard. */
  base?: string | undefined;
  /** Judge the changes that are staged for a commit, and not the working tree. */
  staged?: boolean | undefined;
}

/** Only an `error` fails a check. */
interface Checked extends Problem {
  severity: "error" | "advice";
  /** For a breach of a guard: its line in the file at `path`, from 1, and the guard's id. */
  line?: number;
  record?: string;
}

export interface CheckResult {
  problems: Checked[];
  fixed: Checked[];
}
