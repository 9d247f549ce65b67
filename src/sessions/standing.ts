// Notices what a person says that is meant to last. Plain cues, no model: docs/benchmarks.md says how well they do.
import { isQuestion, type Line, proseLines, sentencesOf } from "./prose.ts";

const MAX_CHARS = 600;
const MAX_NOTICED = 20;

/** Where an order can start: at a clause's start, after any softeners. */
const START = `(?:^|[,;:(—–] ?| - )(?:(?:and|but|also|so|oh|ok|okay|no|btw|please|pls|plz|just|actually|again|remember|note|wait|ugh|hey)[,!]? )*`;
const WE = String.raw`\b(?:we|our team|the team|(?:this|the|our) (?:project|repo|codebase|team))`;
const MUST = "(?:must|should|shall|(?:has|have|needs?|is|are) to)";

/** Each cue is tried only if its `hint` is there, since compiling them all would cost every prompt a millisecond or two. */
interface Cue {
  hint: RegExp;
  pattern: string;
  /** It holds even in a question: "could you use pnpm from now on?" */
  isSure?: boolean;
}

const CUES: readonly Cue[] = [
  {
    hint: /now on|forward|future|rule|henceforth|next time|the rest of/,
    pattern: String.raw`\b(?:from (?:now|here) on|(?:going|moving) forward|from this point (?:on|forward)|henceforth|for (?:all )?future|for the future|in future|as a (?:general )?rule|rule of thumb|for the rest of (?:this|the) (?:session|conversation|chat|project))|${START}(?:in the future|next time),? (?!i\b|we(?:'ll| will| might| may)|it\b)|^(?:[\w']+ ){0,3}rules?(?: [\w ]{1,30})?: ?\S`,
    isSure: true,
  },
  {
    hint: /always|never|ever\b|under no/,
    pattern: String.raw`(?:${START}|\b(?:and|but|please|make sure (?:to|you)|remember to|be sure to|you to|${MUST}|${WE}|(?:can|could|would) you) )(?:always|never)(?:,? ever)? (?!mind\b|been\b|seen\b|heard\b|the\b|an?\b|had\b|got\b|gets?\b|thought\b|knew\b|saw\b|did\b|\w+[^e]ed\b|\w+ing\b|\w+[^su ]s\b)[a-z\x60]|\b(?:don'?t|do not) (?:you )?ever\b|\bunder no circumstance|[,.] (?:always|ever|never)\W*$|, never \S`,
  },
  {
    hint: /we |our |project|repo|codebase|team/,
    pattern: String.raw`${WE}(?: here)? (?:only |all |don'?t |do not |doesn'?t |does not |no longer )(?:uses?|allow|do|write|commit|push|support|put)\b|${WE} (?:uses?|follows?|prefers?|(?:are|is) (?:using|on)|stick|standardi[sz]ed?)\b.*\b(?:not|instead of|rather than|only|here|everywhere|for (?:all|every\w*)|in this)\b|\bwe prefer\b|\bin (?:this|our) (?:project|repo|codebase|team),? (?:we|use|all|every)\b|\b(?:our|the team'?s?|project|house) (?:convention|policy|rule|style|standard) is\b`,
  },
  {
    hint: /whenever|every ?time|any ?time|each time|you /,
    pattern: String.raw`\b(?:whenever|every ?time|any ?time|each time) (?:you|i (?:ask|say|tell))\b|${START}(?:when|before|after) (?:you (?:write|add|create|make|commit|change|touch|edit) (?:an?|any|new|\w+s)\b|i (?:say|ask))`,
  },
  {
    hint: /stop|quit|prefer|told you|keep in mind|remember|again|any ?more|note that/,
    pattern: String.raw`${START}(?:stop|quit) (?!every|any|some|no)\w+ing\b|\bi (?:\w+ly )?prefer\b|${START}prefer \S+|\bi(?:'ve)? (?:already )?told you (?:not )?to\b|${START}(?:remember|keep in mind)(?: that|:|,| this:| we| i)|${START}(?:don'?t|do not) .*\b(?:again|any ?more)\b`,
  },
  {
    hint: /all |every|any|no /,
    pattern: String.raw`${START}(?:all|every|any) (?:[\w./-]+ ){1,4}(?:must|go(?:es)? (?:in|through|under)|lives? in)\b|${START}(?:all|every|any) (?:new|future) (?:[\w./-]+ ){1,4}(?:should|needs?|gets?|ha(?:s|ve) to)\b|\b(?:anywhere|everywhere) in (?:this|the|our) (?:project|repo|codebase)\b(?<=\b(?:no|not|don'?t) .*)`,
  },
  {
    hint: /[\u4e00-\u9fff]/,
    pattern:
      "以后(?:都|请|别|不|要|记得|所有|一律|统一|每|你|也)|(?:^|[，,；;：:\\s])(?:以后|今后|往后|下次|后续都)(?!再说|再[做弄改])|从现在(?:开始|起)|从今|(?:永远|始终|一律|统一|总是)(?:都|只)?(?:要|不要|别|不准|不能|使?用|保持|写|放|走|加|先)|(?:绝对|千万|任何时候都?|任何情况下都?)(?:不要|别|不能|不准|不许)|(?:^|[，,；;：:\\s])(?:禁止|严禁|不准|不许|记住|请记住)|(?:别|不要)再(?!试)|每次.{1,30}(?:都要|都得|必须|记得|都先|前先)|(?:所有|任何|凡是).{1,20}(?:都?必须|都要|都得|一律)|(?:我们|咱们|本项目|这个项目|团队).{0,8}用.{1,30}(?:不用|不是|不要|别用)|我(?:更喜欢|习惯|偏好)|(?:约定|规范|规矩|规则)(?:是|[:：])",
  },
  // Taking an instruction back is one too: the later wins.
  {
    hint: /forget|scratch|ignore|disregard|back|longer|mind|earlier|now|again/,
    pattern: String.raw`\b(?:forget|ignore|disregard|scratch|drop|never ?mind|cancel) (?:about )?(?:what i (?:said|told you)|(?:my|the|that) (?:[\w-]+ ){0,4}(?:rule|instruction|convention|restriction))|\bi take (?:that|it) back|\bscratch that\b|\b(?:you|we) (?:no longer|don'?t) (?:need|have) to .*any ?more|\b(?:you|we) no longer (?:need|have) to|\bno longer applies|\bi changed my mind|\bactually\b.*\b(?:(?:is|are) (?:fine|ok|okay|allowed) (?:now|again|after all)|you (?:can|may) .*(?:again|after all))`,
  },
  {
    hint: /[\u4e00-\u9fff]/,
    pattern:
      "(?:之前|刚才|前面)说的.{0,30}(?:不算|作废|取消|不用|忘|算了)|(?:忘掉|忘了|收回|取消|撤回).{0,6}(?:之前|刚才|前面|那条|说的)|那条.{0,12}(?:作废|取消|不用|不算)",
  },
];

const LIST_HEADING =
  /(?:\b(?:conventions?|rules|guidelines|standards|style|preferences|principles|policy|always|never|from now on|going forward|keep in mind|remember)\b|约定|规范|规则|规矩|原则|以后|记住)/i;
/** A heading that its items make no sense without. */
const QUALIFIES = /^(?:for|in|when)\b|\b(?:always|never|don'?t|do not|avoid)\b|不要|禁止/i;
const ONE_OFF = /\b(?:for now|this time|just this once|for this (?:one|task|change|pr|fix))\b|这次|暂时/;
const CARRIES_ON = /^(?:(?:please |just )?use|only|instead|not|no|don'?t|do not|prefer)\b|^(?:改?用|要|不要|别)/i;

function isStanding(sentence: string): boolean {
  // Words in quotation marks are mentioned, not meant.
  const said = sentence
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/"[^"]{12,}"|“[^”]{6,}”/g, "x");
  const isPlain = (): boolean => !ONE_OFF.test(said) && (!isQuestion(said) || /^(?:can|could|would) you\b/.test(said));
  return CUES.some(
    ({ hint, pattern, isSure }) =>
      hint.test(said) && new RegExp(pattern).test(said) && (isPlain() || (isSure && /\byou\b/.test(said))),
  );
}

function noticeIn({ text }: Line): string[] {
  const found: string[] = [];
  let previous = -2;
  const sentences = sentencesOf(text).filter((sentence) => sentence.length <= MAX_CHARS);
  for (const [index, sentence] of sentences.entries()) {
    // "Never use npm. Use pnpm." is one instruction.
    const isSequel = previous === index - 1 && CARRIES_ON.test(sentence) && !isQuestion(sentence);
    if (isSequel) found.push(`${found.pop()} ${sentence}`);
    else if (isStanding(sentence)) found.push(sentence);
    else continue;
    previous = index;
  }
  return found;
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
    return noticeIn(line).filter((sentence) => !opensList || sentence !== last);
  });
  return [...new Set(found)].slice(0, MAX_NOTICED);
}
