// A rewind takes memslip's texts out of the agent's window along with the messages, and no host has an event for it.

import { shortenPrompt } from "../../core/text/prose.ts";
import { sendBrief } from "./start.ts";
import { carriesText, type HookTurn } from "./turn.ts";

const PROMPT_END_CHARS = 2000;
/** What was sent at these moments lies before every prompt. */
const BEFORE_PROMPTS = ["brief", "instructions"];

/** The window does not say which records the rewind reached, so every later one may be sent again. */
function allowResending({ window }: HookTurn): void {
  // The entry stays, so that the agent is still told if the record ends.
  for (const sent of Object.values(window.records)) if (!BEFORE_PROMPTS.includes(sent.moment)) sent.digest = "";
  window.passedOver = {};
  window.isRewound = true;
}

/**
 * Sends again what belongs in the brief and may have been rewound. Claude Code's transcript shows a rewind only after the
 * next prompt's hook, which therefore held back records that were gone. That prompt is returned, for a second recall.
 */
export function followRewind(turn: HookTurn): string | undefined {
  const { window, event, newSteps } = turn;
  const at = newSteps.findLastIndex(({ type }) => type === "rewind");
  if (at >= 0) allowResending(turn);
  if (!window.isRewound || !carriesText(event)) return undefined;
  window.isRewound = undefined;
  if (event.type === "start") return undefined;
  sendBrief(turn, "resume");
  const prompt =
    at < 0 || event.type === "prompt" ? undefined : newSteps.slice(at).findLast(({ type }) => type === "person");
  return prompt?.type === "person" ? shortenPrompt(prompt.text, PROMPT_END_CHARS) : undefined;
}
