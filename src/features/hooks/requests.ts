// Words the short texts that ask the agent to run a memslip command.

import { entry, MARK } from "../../core/budget/entries.ts";
import type { Assembly } from "../../core/budget/receipt.ts";
import { countTokens } from "../../core/budget/tokens.ts";
import { clip } from "../../core/records/lines.ts";

const LOG_COMMANDS =
  "`memslip log TITLE --changed T --why T --pitfalls T --tag TOPIC --when WORDS`, then `memslip handoff --now T --next T`";

/** For the model that summarises the conversation. */
export const SUMMARY_REQUEST =
  "Keep the user's instructions, corrections and preferences word for word, in their own language, including those in an earlier summary.";

/** Wraps a fixed text in an assembly whose receipt lists no records. */
export function request(moment: string, budgetTokens: number, words: string): Assembly {
  const text = `${MARK} ${words}`;
  return { text, receipt: { moment, budgetTokens, usedTokens: countTokens(text), items: [], sections: [] } };
}

export function logRequest(when: "now" | "later"): Assembly {
  const words =
    when === "now"
      ? `Files have changed since the last log. Record this work for the next session: ${LOG_COMMANDS}. If it was trivial, just stop.`
      : `When this work is done, and before your final answer, record it for the next session: ${LOG_COMMANDS}.`;
  return request("log-request", 80, words);
}

export function saveRequest(ids: readonly string[]): Assembly {
  const words = `That reads like a standing instruction (noted privately as ${ids.slice(0, 5).join(", ")}). If it is meant to outlast this session, save it now: \`memslip rule TEXT\`, or \`memslip remember TEXT --private\` for a personal preference. If code can check it, add a guard to the rule: --forbid TEXT, --forbid-command COMMAND or --forbid-reply TEXT.`;
  return request("save-request", 130, words);
}

function commandAdvice(verb: "remember" | "forget", hasMatches: boolean): string {
  if (verb === "remember") {
    const advice = "To remember it, run `memslip remember TEXT` (`memslip rule TEXT` for an instruction).";
    return hasMatches ? `${advice} If it replaces one of these, add \`--supersedes ID\`:` : advice;
  }
  return hasMatches
    ? "To forget it, run `memslip forget ID` (a decision is superseded instead). These match:"
    : "Nothing in memory matches that closely. Look with `memslip search WORDS`, and remove with `memslip forget ID`.";
}

/** Answers "remember that…" and "forget that…" with the command to run, and the records that match. */
export function commandPointer(
  verb: "remember" | "forget",
  matching: readonly { id: string; kind: string; title: string }[],
): Assembly {
  const lines = matching.map(({ id, kind, title }) => entry(id, clip(title, 140), [kind])).join("");
  const words = commandAdvice(verb, matching.length > 0);
  return request(`${verb}-request`, 300, `${words}\n${lines}`.trimEnd());
}
