// What the model is told in place of the turns that it is not sent.

import { entry, longestStart, MARK } from "../../core/budget/entries.ts";
import { fit } from "../../core/budget/fit.ts";
import type { Assembly } from "../../core/budget/receipt.ts";
import { cut, plural } from "../../core/records/lines.ts";
import { byWorth, OWN_WORDS_LEAD, ownWordsSection, type Saying, sayingLine, sayingsOf } from "../brief/own-words.ts";
import { type Said, worthKeeping } from "../sessions/own-words.ts";
import type { Count } from "./messages.ts";

export function gapLine(missing: number): string {
  return `${MARK} ${plural(missing, "earlier message")} of this conversation had no room and ${missing === 1 ? "is" : "are"} missing. Ask rather than guess what they said.\n`;
}

/** Explicit instructions may take all of `tokens`, and the user's other words `wordsTokens` of it. */
export function gapNote(
  missing: number,
  said: readonly Said[],
  room: { tokens: number; wordsTokens: number },
  count: Count,
): Assembly {
  const sayings = sayingsOf(worthKeeping(said));
  const chosen = new Set<Saying>();
  let leftTokens = room.wordsTokens;
  for (const saying of byWorth(sayings)) {
    if (!saying.isInstruction) leftTokens -= count(sayingLine(saying));
    if (leftTokens < 0) break;
    chosen.add(saying);
  }
  const section = {
    ...ownWordsSection(sayings.filter((each) => chosen.has(each))),
    heading: `The user said this in them, in order. ${OWN_WORDS_LEAD}\n`,
    beyond: sayings.length - chosen.size,
  };
  return fit({ moment: "prompt", intro: gapLine(missing), sections: [section] }, { tokens: room.tokens, count });
}

/** The start and the end of a text, with the standing instructions of the part between. */
export function withMiddleHidden(text: string, chars: number, instructions: readonly string[]): string {
  const start = cut(text, 0, chars);
  const end = cut(text, -chars);
  const lost = instructions.filter((each) => !start.includes(each) && !end.includes(each));
  const note = `${MARK} The middle of this long message is hidden to save room.${lost.length ? " It said:" : ""}`;
  return [start, note, ...lost.map((each) => `"${each}"`), end].join("\n");
}

export function summaryNote(summary: string, tokens: number, count: Count): string {
  const noteOf = (text: string): string => entry("summary", "What the missing messages said", [], text).trimEnd();
  const start = longestStart(summary, (text) => count(noteOf(text)) <= tokens);
  return start ? noteOf(start) : "";
}

/** The share is rounded up to ten per cent, so that the line seldom changes from one tool call to the next. */
export function fullnessLine(share: number): string {
  return `${MARK} Your window is about ${Math.min(100, Math.ceil(share * 10) * 10)}% full.`;
}
