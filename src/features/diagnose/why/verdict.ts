export type Verdict =
  | "never-stored"
  | "other-branch"
  | "retired"
  | "hook-not-run"
  | "not-matched"
  | "over-budget"
  | "cut-by-host"
  | "compacted"
  | "buried"
  | "in-context";
