// Finds what a person says, in so many words, is meant to last. All else is left to the agent, which understands it.

import { memoryRequest } from "./cues.ts";
import { beforeDocument, isQuestion, type ProseLine, proseLines, sentencesOf } from "./prose.ts";

const MAX_CHARS = 600;
const MAX_INSTRUCTIONS = 20;

/** Where an order can start. "It starts and always fails" describes, and "and always test" orders. */
const CLAUSE_START = "(?:^|[,;:(—–-] ?)(?:(?:and|but|also|so|ok|please) )*[*_]*";
const ORDER_START = `(?:${CLAUSE_START}|\\b(?:please|(?:you|we) should|must|(?:sure|remember|you) to|(?:sure|can|could) you) )`;
const FROM_NOW_ON = new RegExp(
  String.raw`\bfrom (?:now|here) on\b|${CLAUSE_START}going forward\b|\bgoing forward\W*$|从现在(?:开始|起)|(?:^|[，,。请])(?:以后|今后)`,
);
/** "Never seen this" and "we never got a reply" tell of the past. */
const NO_ORDER = String.raw` ?mind| (?:seen|got|had|was|been|did|\w{3,}[^eb\W]ed)\b`;

/** The whole list. Add no pattern to it: a correction in other words is the agent's to save. */
const CUES = [
  FROM_NOW_ON,
  new RegExp(String.raw`(?:${ORDER_START}|${CLAUSE_START}we )(?:always|never)(?!${NO_ORDER})[*_]* \S`),
  new RegExp(`${CLAUSE_START}remember(?: that |: )`),
  new RegExp(`${CLAUSE_START}we use .{1,60}?(?:,? not |, never | instead of )`),
  /(?:永远|始终|总是)(?:不要|别|都|要|先|使?用|保持)|一律|绝不|(?:^|[，,请])记住|我们用.{1,30}(?:不用|不是)/,
];
/** Spares most prompts the cost of the closer look. */
const MAY_HAVE_CUE = /always|never|from (?:now|here) on|going forward|remember|we use|[\u4e00-\u9fff]/i;

/** "Never use npm. Use pnpm." is one instruction. */
const CARRIES_ON = /^(?:(?:please |just )?use|only|instead|not)\b|^改?用/i;
/** "Do that from now on" says nothing without the sentence before it. */
const REFERS_BACK = /^(?:\S+ ){1,4}(?:that|this|it)(?: way)?(?: from now on| going forward)?\W*$/i;

function hasCue(sentence: string, cues: readonly RegExp[]): boolean {
  // The words of a long quotation are only mentioned, and not meant.
  const said = sentence.toLowerCase().replace(/"[^"]{12,}"|“[^”]{6,}”/g, "x");
  const isAsked = isQuestion(said) && !/^(?:can|could|would) you\b/.test(said);
  return !isAsked && cues.some((cue) => cue.test(said)) && memoryRequest(sentence)?.verb !== "forget";
}

function instructionsIn({ text }: ProseLine, cues: readonly RegExp[]): string[] {
  const sentences = sentencesOf(text).filter((sentence) => sentence.length <= MAX_CHARS);
  const spans: [from: number, to: number][] = [];
  for (const [index, sentence] of sentences.entries()) {
    const last = spans.at(-1);
    const isCued = hasCue(sentence, cues);
    const refersBack = isCued && REFERS_BACK.test(sentence);
    if (last?.[1] === index && (refersBack || (CARRIES_ON.test(sentence) && !isQuestion(sentence)))) last[1]++;
    else if (isCued) spans.push([refersBack ? Math.max(0, index - 1) : index, index + 1]);
  }
  return spans.map(([from, to]) =>
    sentences
      .slice(from, to)
      .join(" ")
      .replace(/(?<=[。！？]) /g, ""),
  );
}

function instructionsOfLines(lines: readonly ProseLine[], cues: readonly RegExp[]): string[] {
  let heading: string | undefined;
  return lines.flatMap((line, index) => {
    if (line.isItem && heading !== undefined) return line.text.length > MAX_CHARS ? [] : [`${heading} ${line.text}`];
    // The items under "Never do these:" make no sense without it.
    const last = sentencesOf(line.text).at(-1) ?? "";
    const opensList = /[:：]$/.test(last) && lines[index + 1]?.isItem && hasCue(last.replace(/:$/, " :"), cues);
    heading = opensList ? last : undefined;
    return instructionsIn(line, cues).filter((sentence) => sentence !== heading);
  });
}

/** The explicit instructions in a prompt, word for word and in order. */
export function standingInstructions(prompt: string): string[] {
  if (!MAY_HAVE_CUE.test(prompt)) return [];
  // A template or a plan says "never" of its own task.
  const typed = beforeDocument(prompt);
  const found = [
    ...instructionsOfLines(proseLines(typed), CUES),
    ...instructionsOfLines(proseLines(prompt.slice(typed.length)), [FROM_NOW_ON]),
  ];
  return [...new Set(found)].slice(0, MAX_INSTRUCTIONS);
}
