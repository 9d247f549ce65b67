// Lays out the person's earlier messages, for a model that no longer has them.

import { neutralised } from "../../core/budget/entries.ts";
import type { Candidate, Section } from "../../core/budget/place.ts";
import { derivedId } from "../../core/records/hash.ts";
import { clip, cut, oneLine, plural } from "../../core/records/lines.ts";
import { memoised } from "../../core/text/memoised.ts";
import { withoutQuotedText } from "../../core/text/prose.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import type { Said } from "../sessions/own-words.ts";

const WHOLE_CHARS = 600;
const SHORT_CHARS = 120;
const REFUSED_CHARS = 60;

export const OWN_WORDS_LEAD =
  "They have been acted on, though the last may be under way. Keep to what still holds in them: a later one wins, and so does a record.";

/** One sentence that is an explicit instruction, or the rest of a message. */
export interface Saying extends Said {
  isInstruction: boolean;
}

const partsOf = memoised((text) => {
  const instructions = standingInstructions(text);
  const rest = instructions.reduce((left, instruction) => left.replace(instruction, ""), withoutQuotedText(text));
  return { instructions, rest: /[\p{L}\p{N}]/u.test(rest) ? oneLine(rest) : "" };
});

/** Sets each message's explicit instructions apart, so that shortening it loses none. A repeat keeps its latest place. */
export function sayingsOf(said: readonly Said[]): Saying[] {
  const all = said.flatMap((each): Saying[] => {
    const { instructions, rest } = partsOf(each.text);
    const own = instructions.map((text) => ({ ...each, text, isInstruction: true }));
    return rest ? [{ ...each, text: rest, isInstruction: false }, ...own] : own;
  });
  const last = new Map(all.map((each) => [each.text, each]));
  return all.filter((each) => last.get(each.text) === each);
}

/** A long message states its request at its start or its end, and the middle is what was pasted. */
function shortened(text: string, chars: number): string {
  return text.length <= chars
    ? text
    : `${cut(text, 0, Math.ceil(chars * 0.65))} … ${cut(text, -Math.floor(chars * 0.3))}`;
}

export function sayingLine({ text, isRefusal, refused, isInstruction }: Saying, chars = WHOLE_CHARS): string {
  const what = refused ? `\`${clip(refused, REFUSED_CHARS)}\`` : "a call";
  return neutralised(`- "${isInstruction ? text : shortened(text, chars)}"${isRefusal ? ` (refusing ${what})` : ""}\n`);
}

/** Explicit instructions and reasoned refusals come first, the newest ahead. Then the shortest, since most of those fit. */
export function byWorth(sayings: readonly Saying[]): Saying[] {
  const costOf = ({ isInstruction, isRefusal, text }: Saying): number => (isInstruction || isRefusal ? 0 : text.length);
  return sayings.toReversed().sort((a, b) => costOf(a) - costOf(b));
}

/** Takes the sayings in order, and shows them so. */
export function ownWordsSection(sayings: readonly Saying[]): Section {
  const positions = new Map(sayings.map((each, index) => [each, index]));
  const candidate = (saying: Saying): Candidate => ({
    id: `words:${derivedId(saying.text)}`,
    reason: "the user said it, and the model no longer has it",
    position: positions.get(saying),
    isPart: !saying.isInstruction && saying.text.length > WHOLE_CHARS,
    whole: () => sayingLine(saying),
    line: saying.text.length > WHOLE_CHARS ? () => sayingLine(saying, SHORT_CHARS) : undefined,
  });
  return {
    name: "instructions",
    heading: "",
    weight: 1,
    isCrowded: true,
    groups: byWorth(sayings).map((each) => [candidate(each)]),
    counted: (count) => plural(count, "more message"),
  };
}
