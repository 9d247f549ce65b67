// Finds claims by their wording, with no model. An agent's messages are skipped, since they mostly repeat what it was sent.
import { clip } from "../../core/records/lines.ts";
import { isQuestion, proseLines, sentencesOf } from "../../core/text/prose.ts";
import { outrightInstructions } from "../../core/text/standing.ts";
import type { Claim, Remark } from "./claim.ts";

const MAX_CHARS = 400;
const FILLER = "(?:(?:ok(?:ay)?|so|and|also|oh|well|right|yes|great|btw|by the way|please|actually)[,!]? )*";
const pattern = (...choices: string[]): RegExp => new RegExp(choices.join("|"), "i");

const DECIDED = pattern(
  String.raw`\b(?:we|i|the team)(?:['’]ve| have| has| had)? (?:\w+ly |all |just )?(?:decided|agreed (?:to|on|that)|settled on|chose|opted|went with)\b`,
  String.raw`\b(?:we(?:['’]re| are) going|we(?:['’]ll| will) (?:go|stick)|let['’]?s (?:go|stick)) with\b`,
  String.raw`^${FILLER}(?:(?:final |the )?decision(?: is)?:|the decision is\b|(?:decided|chose|opted|settled on)\b)`,
  "(?:我们|我|团队|最终|最后)(?:已经?)?(?:决定|选定|敲定)",
);
const NOTED = `(?:fyi|note(?: that|:)|for (?:the record|(?:future )?reference|your information)|heads[ -]up|(?:just )?so you know|good to know|(?:remember|keep in mind)(?: that|:|,))`;
const STATED = pattern(
  String.raw`^${FILLER}${NOTED}(?!\w)`,
  String.raw`^${FILLER}(?:our (?:\S+ ){1,4}|(?:the )?(?:staging|production|prod|ci)\b(?: \S+){0,3} )(?:runs? (?:on|in|at)|lives? (?:on|in|at)|(?:is|are) (?:hosted|deployed|stored|kept|owned|maintained))\b`,
  String.raw`\b(?:deadline|code freeze|launch date|release date) (?:for (?:\S+ ){1,3})?is\b`,
  "^(?:请?记住|记一下|备注|顺便说一下)",
);
const UNDER_WAY = pattern(
  String.raw`\bwe(?:['’]re| are) (?:currently |now |still )?(?:working on|in the middle of|(?:migrat|build|rewrit|port|replac|upgrad|prepar|roll)ing|moving (?!on)|blocked|waiting (?:on|for))`,
  String.raw`\b(?:our|the (?:current|main|next)) (?:goal|priority|focus|milestone)(?: \S+){0,3} is\b`,
  "我们(?:目前|现在)?正在|目标是",
);
/** "Let's use" counts only before a name, because "let's use a loop here" is about one line of code. */
const ADOPTED =
  /\b(?:[Ll]et['’]?s|[Ww]e(?:['’]ll| will|['’]re going to| are going to)) (?:use|switch to) [A-Z]\w|\b[Ww]e(?:['’]ve| have)? (?:switched|migrated) (?:from \S+ )?to \w/;
const ORDERS =
  /\b(?:always|never|must|should)\b|^(?:don['’]?t|do not|only|(?:we )?(?:use|prefer|avoid))\b|不要|必须|一律|都要/i;
/** Matches what is true only for a moment, such as "FYI this test is failing". */
const TEMPORARY =
  /\b(?:(?:this|these|those) (?!project|repo|codebase|team)|here(?: is| are|['’]s)|(?:right|by|just) now|at the moment|(?:i|you) (?:just|\w{2,}[^e\W]ed)\b)|[:：]$/i;
const UNSURE = /\b(?:if|maybe|perhaps|suppose|whether|might|for now|this time|not yet)\b|如果|也许|暂时/i;
/** "Let's go with the second one" means nothing outside its chat. */
const POINTS_BACK =
  /\bwith \w\W*$|\b(?:with|on|chose|do|use) (?:that|this|it|those|your|option|the (?:first|second|third|last|latter|former|wrong))\b/i;
const SAYS_NOTHING = /^\P{L}*(?:none|nothing|n\/a|无)?\P{L}*$/iu;
const LEAD = new RegExp(
  String.raw`^${FILLER}(?:${NOTED}|from (?:now|here) on|going forward|(?:final )?decision:|(?:(?:we|i|the team)(?:['’]ve| have| has)? )?(?:decided|agreed) (?:to|that)\b|let['’]?s\b|请?记住|记一下)?[\s,:，：]*`,
  "i",
);

function toTitle(sentence: string): string {
  const bare = sentence.replace(LEAD, "").replace(/[.。!！]+$/, "") || sentence;
  return bare.replace(/^[a-z](?=[a-z']*[ ,])/, (letter) => letter.toUpperCase());
}

function sentencesIn(text: string): string[] {
  return proseLines(text).flatMap((line) => sentencesOf(line.text));
}

function kindOf(sentence: string): Claim["kind"] | undefined {
  if (sentence.length > MAX_CHARS || isQuestion(sentence) || UNSURE.test(sentence)) return undefined;
  if (DECIDED.test(sentence) || ADOPTED.test(sentence)) return POINTS_BACK.test(sentence) ? undefined : "decision";
  if (STATED.test(sentence)) {
    if (TEMPORARY.test(sentence)) return undefined;
    return ORDERS.test(toTitle(sentence)) ? "rule" : "fact";
  }
  return UNDER_WAY.test(sentence) ? "summary" : undefined;
}

function claimOf(kind: Claim["kind"], quote: string, remark: Remark): Claim {
  const withReason = /^(.{12,}?)[,，]? ?(?:\bbecause\b|\bsince(?= (?:it|they|we|there)\b)|因为) ?(.+)/i;
  const match = kind === "decision" ? withReason.exec(quote) : null;
  const what = match?.[1] ?? quote;
  const why = match?.[2];
  return { kind, title: toTitle(what), why, quote, remark };
}

function claimsInRemark(remark: Remark): Claim[] {
  const { by, section, text } = remark;
  if (by === "agent" && !section) return [];
  const stated = sentencesIn(text).flatMap((sentence) => {
    const kind = kindOf(sentence);
    return kind && !(section && kind === "summary") ? [claimOf(kind, sentence, remark)] : [];
  });
  // A log's request is the user's, retold. Its other sections are reports, in which "always" describes the code.
  const rules = (section && section !== "request" ? [] : outrightInstructions(text)).filter(
    (rule) => !stated.some(({ quote }) => rule.includes(quote)),
  );
  return [...stated, ...rules.map((rule) => claimOf("rule", rule, remark))];
}

/** What a log changed and what it left open. The brief has its title already. */
function logLine(remarks: readonly Remark[]): Claim[] {
  const named = (name: string): Remark | undefined => remarks.find(({ section }) => section === name);
  const opening = (name: string): string => {
    const [first = ""] = sentencesIn(named(name)?.text.replace(/^#{1,6} .*/gm, "") ?? "");
    return SAYS_NOTHING.test(first) ? "" : clip(first.replace(/[.。]$/, ""), 110);
  };
  const remark = named("title");
  const unclear = opening("unclear");
  const parts = [opening("changed") || opening("lead"), unclear && `Still unclear: ${unclear}`].filter(Boolean);
  if (!remark || !parts.length) return [];
  const line = `${clip(remark.text.replace(/^\d{4}-\d\d-\d\d[^\p{L}\p{N}]*(?=.)/u, ""), 70)}: ${parts.join(". ")}`;
  return [{ kind: "summary", title: line, quote: line, remark }];
}

/** Finds the claims in one chat's or log's remarks. */
export function cuedClaims(remarks: readonly Remark[]): Claim[] {
  return [...remarks.flatMap(claimsInRemark), ...logLine(remarks)];
}
