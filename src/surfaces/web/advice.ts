// Advice as the page shows it: in plain words, and never with a flag.

import { type Advice, commandOf } from "../../core/records/action.ts";
import type { Problem } from "../../core/records/record.ts";
import type { Hint } from "../../core/records/written.ts";

/** The operations that the page has no control for. */
const TERMINAL_ONLY = ["init", "join", "import", "export", "synthesize", "handoff"];

/** `sentence` is the command line's wording of the hint or fix. It is used if the advice has no `plain` wording. */
export function adviceForPage(sentence: string, { plain = sentence, action }: Advice): string {
  if (!action || !TERMINAL_ONLY.includes(action.operation)) return plain;
  return `${plain} That needs \`${commandOf({ ...action, input: {} })}\` in a terminal.`;
}

export function problemForPage(problem: Problem): Problem {
  return { ...problem, fix: adviceForPage(problem.fix, problem) };
}

/** The result of a write, with its hints in the page's words. */
export async function withPageHints<Result extends { hints: Hint[] }>(writing: Promise<Result>): Promise<Result> {
  const result = await writing;
  return { ...result, hints: result.hints.map((hint) => ({ ...hint, message: adviceForPage(hint.message, hint) })) };
}
