// The library's types for `check`.
import type { Problem } from "../../core/records/record.ts";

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
