// Finds the standing instructions in a prompt: what a person says that is meant to last. It goes by cues and by word
// statistics, and docs/benchmarks.md says how well they do.

import { isQuestion, type ProseLine, proseLines, sentencesOf } from "./prose.ts";
import { CUES, type Cue, GIVING_CUES, NORM, TAKING_BACK_CUES } from "./standing-cues.ts";
import { featuresOf, wordingScore } from "./wording.ts";

const MAX_CHARS = 600;
const MAX_INSTRUCTIONS = 20;
/** The least wording score that a sentence needs, with a cue and without one. */
const LEAST_SCORE = { cued: -2.5, plain: 0.6 };
/**
 * A long prompt is mostly the specification of one task, which is worded much like rules. So each doubling of the
 * prompt's length raises the least score by this much.
 */
const PER_DOUBLING = { cued: 0.5, plain: 2.5 };

const LIST_HEADING =
  /\b(?:conventions?|rules|guidelines|standards|style|preferences|principles|policy|always|never|from now on|going forward|keep in mind|remember|how we)\b|约定|规范|规则|规矩|原则|以后|记住|有效/i;
/** A heading that its items make no sense without. */
const QUALIFIES = /^(?:for|in|when|before|after)\b|\b(?:always|never|don'?t|do not|avoid)\b|不要|禁止/i;
const ONE_OFF =
  /\b(?:for now|this time|just this once|yet|anything else|for this (?:one|task|change|pr|fix)\b(?! and))|这次|暂时/;
/** "Never use npm. Use pnpm." is one instruction, and so is "Use pnpm. Make that your default." */
const CARRIES_ON = /^(?:(?:please |just )?use|only|instead|not|no|don'?t|do not|do it|prefer)\b|^(?:改?用|要|不要|别)/i;
const REFERS_BACK =
  /^(?:\S+ ){0,3}(?:that|this|it)(?:'?s)? (?:goes|is|applies|holds|for|in mind|your|our|the|a|again|from|how)\b|^[\w .,!]{0,14}$/i;

/** Puts a sentence in lower case and masks its long quotations, whose words are only mentioned and not meant. */
function ownWords(sentence: string): string {
  return sentence
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/"[^"]{12,}"|“[^”]{6,}”/g, "x");
}

function hasCue(said: string, cues: readonly Cue[] = CUES): boolean {
  return cues.some(({ hint, pattern, strength }) => {
    if (!hint.test(said) || !new RegExp(pattern).test(said)) return false;
    if (strength === "scope" && !new RegExp(NORM).test(said)) return false;
    const isPolite = strength !== "scope" && /^(?:can|could|would) you\b/.test(said);
    if (isQuestion(said)) return isPolite || (strength === "sure" && /\byou\b/.test(said));
    return strength === "sure" || !ONE_OFF.test(said);
  });
}

function isStanding(sentence: string, promptChars: number): boolean {
  const said = ownWords(sentence);
  const score = wordingScore(featuresOf(said));
  const doublings = Math.log2(Math.max(1, promptChars / 130));
  const passes = (sort: "cued" | "plain"): boolean => score > LEAST_SCORE[sort] + PER_DOUBLING[sort] * doublings;
  if (
    passes("plain") &&
    !isQuestion(said) &&
    !ONE_OFF.test(said) &&
    !/^(?:ok,? )?(?:let'?s|yes)\b|never ?mind/.test(said)
  )
    return true;
  const isPlain = /from now on|going forward|remember that|^(?:\w+,? )?(?:always|never|we use) /.test(said);
  return (isPlain || passes("cued")) && hasCue(said);
}

function instructionsIn({ text }: ProseLine, promptChars: number): string[] {
  const sentences = sentencesOf(text).filter((sentence) => sentence.length <= MAX_CHARS);
  const spans: [number, number][] = [];
  for (const [index, sentence] of sentences.entries()) {
    const last = spans.at(-1);
    const isNext = last?.[1] === index;
    if (isNext && CARRIES_ON.test(sentence) && !isQuestion(sentence)) last[1]++;
    else if (!isStanding(sentence, promptChars)) continue;
    else if (!index && sentences.length === 1 && /^(?:\w+,? ){1,3}(?:do|use) (?:that|this|it)\W*$/i.test(sentence))
      continue;
    else if (!REFERS_BACK.test(sentence) && !/^(?:\w+,? ){1,4}(?:it|them|those|these|that|there)\W*$/i.test(sentence))
      spans.push([index, index + 1]);
    else if (isNext) last[1]++;
    else spans.push([sentences.length <= 3 && !last ? 0 : Math.max(0, index - 1), index + 1]);
  }
  return spans.map(([from, to]) =>
    sentences
      .slice(from, to)
      .join(" ")
      .replace(/(?<=[。！？]) /g, ""),
  );
}

/** The standing instructions in a prompt, word for word and in order. */
export function standingInstructions(prompt: string): string[] {
  const lines = proseLines(prompt);
  let heading: string | undefined;
  const found = lines.flatMap((line, index) => {
    if (line.isItem && heading !== undefined)
      return line.text.length > MAX_CHARS || isQuestion(line.text) ? [] : [`${heading}${line.text}`];
    const last = sentencesOf(line.text).at(-1) ?? "";
    const opensList =
      !line.isItem && lines[index + 1]?.isItem && last.length < 120 && LIST_HEADING.test(last) && !isQuestion(last);
    heading = opensList ? (QUALIFIES.test(last) ? `${last} ` : "") : undefined;
    return instructionsIn(line, prompt.length).filter((sentence) => !opensList || sentence !== last);
  });
  return [...new Set(found)].slice(0, MAX_INSTRUCTIONS);
}

/** The standing instructions that say outright that they are to last, and that take no earlier instruction back. */
export function outrightInstructions(prompt: string): string[] {
  return standingInstructions(prompt).filter((instruction) => {
    const sentences = sentencesOf(instruction).map(ownWords);
    return (
      sentences.some((said) => hasCue(said, GIVING_CUES)) && !sentences.some((said) => hasCue(said, TAKING_BACK_CUES))
    );
  });
}
