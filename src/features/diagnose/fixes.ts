import type { Scope } from "../../core/records/record.ts";

export interface Statement {
  kind: "rule" | "fact" | "decision";
  /** Empty where the fix leaves the words to the person. */
  text: string;
  scope: Scope;
  supersedes: string | undefined;
}

const KINDS = { rule: "rule", remember: "fact", decide: "decision" } as const;
const COMMAND =
  /^memslip (rule|remember|decide) (?:"([^"]*)"|'(.*)'|(\S+))(?: --why TEXT)?(?: --(private|global))?(?: --supersedes (\w+))?$/;

/** The record that a verdict's fix would write, if that is all that it does. It undoes `shellWord`. */
export function statementInFix(fix: string): Statement | undefined {
  const [, verb, double, single, bare, scope = "shared", supersedes] = COMMAND.exec(fix) ?? [];
  const text = double ?? single?.replaceAll("'\\''", "'") ?? (bare === "TEXT" ? "" : bare) ?? "";
  return verb ? { kind: KINDS[verb as keyof typeof KINDS], text, scope: scope as Scope, supersedes } : undefined;
}
