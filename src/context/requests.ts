import { MARK } from "./entries.ts";
import type { Assembly } from "./receipt.ts";
import { countTokens } from "./tokens.ts";

const LOG_COMMANDS =
  "`memslip log TITLE --changed T --why T --pitfalls T --tag TOPIC`, then `memslip handoff --now T --next T`";

/** A fixed text that holds no record. */
function request(moment: string, budgetTokens: number, words: string): Assembly {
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
