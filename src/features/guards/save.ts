// What saving a guard adds to saving a rule or a decision: its patterns are tested first, and it is tried afterwards.

import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { GUARD_KEYS, PATTERN_FIELDS } from "../../core/records/guard.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import type { Written } from "../../core/records/written.ts";
import type { DecisionInput, RuleInput } from "../save/api.ts";
import { DECIDE_INPUT, RULE_INPUT } from "../save/input.ts";
import { guardIn, decide as saveDecision, rule as saveRule } from "../save/statements.ts";
import { isSlow, SLOW_FIX } from "./matcher.ts";

async function refuseUnusable(field: (typeof PATTERN_FIELDS)[number], pattern: string): Promise<void> {
  const refusal = (cause: string, hint: string): MemoryError =>
    new MemoryError("bad-guard", `A pattern of ${GUARD_KEYS[field]} ${cause}. Nothing was saved.`, { hint });
  // Redacting it, as other text is, would leave a guard that matches nothing.
  if ((await scrubbed(pattern)) !== pattern)
    throw refusal("holds what looks like a secret", "Describe the secret's shape with a regular expression instead.");
  if (isSlow(pattern)) throw refusal(`can take far too long on one line: ${clip(pattern, 80)}`, SLOW_FIX);
}

/** Refuses a guard that could not be saved. Returns whether there is one. */
export async function checkGuard(input: Parameters<typeof guardIn>[0]): Promise<boolean> {
  const guard = guardIn(input);
  for (const field of PATTERN_FIELDS) for (const pattern of guard[field] ?? []) await refuseUnusable(field, pattern);
  return Object.keys(guard).length > 0;
}

export async function withGuard(
  project: Project,
  input: Parameters<typeof guardIn>[0],
  save: () => Promise<Written>,
): Promise<Written> {
  // A successor's paths may come from the record that it replaces, so they are checked when it is saved.
  if (!(await checkGuard({ ...input, paths: ["**"] }))) return save();
  const written = await save();
  const { tryGuard } = await import("./trial.ts");
  return { ...written, hints: [...(await tryGuard(project, written)), ...written.hints] };
}

export async function rule(project: Project, input: RuleInput): Promise<Written> {
  return withGuard(project, parseInput("rule", RULE_INPUT, input), () => saveRule(project, input));
}

export async function decide(project: Project, input: DecisionInput): Promise<Written> {
  return withGuard(project, parseInput("decide", DECIDE_INPUT, input), () => saveDecision(project, input));
}
