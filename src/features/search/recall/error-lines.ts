// Picks the lines of a failed command that say what went wrong, in a form that is equal wherever it happens again.

import { tellingLines } from "./failure-lines.ts";

const MAX_PER_FAILURE = 6;
const MAX_CHARS = 300;
const MIN_WORDS = 3;
const SAYS_ERROR = /error|fatal|panic|exception|denied|refused|invalid|unknown|unrecognized|cannot|not found|no such/i;
/** Quoted text and names from the code differ from one occurrence to the next. */
const VARYING = /`[^`]*`|'[^']*'|"[^"]*"|\b\w+(?:\.\w+)+/g;
const PLACE = /^\S+\.\w+(?::\d+)+:? +/;
/** A linter ends its message with the rule's name. */
const LINT_RULE = /\(([a-z][\w/-]{3,})\)$|\[([a-z][\w/-]{3,})\]$/;

export interface ErrorLine {
  /** Equal for lines that say the same. */
  key: string;
  text: string;
}

export function errorLines(output: string): ErrorLine[] {
  const lines = tellingLines(output).flatMap(({ text }) => {
    const rule = LINT_RULE.exec(text)?.[0];
    const words = tellingLines(text.replace(VARYING, " "))[0]?.words ?? [];
    const isError = rule || (SAYS_ERROR.test(text) && words.length >= MIN_WORDS);
    return isError && text.length <= MAX_CHARS
      ? { key: rule ?? words.join(" ").toLowerCase(), text: text.replace(PLACE, "") }
      : [];
  });
  return [...new Map(lines.map((line) => [line.key, line])).values()].slice(0, MAX_PER_FAILURE);
}
