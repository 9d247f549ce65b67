// Which options a rule or a decision turns down, going by the few ways in which people write that.

import { tellingness } from "./telling.ts";
import { termsOf } from "./terms.ts";

const MAX_CHARS = 6000;
/** A name may be a package's, such as `@apollo/client` or `socket.io`. */
const NAME = String.raw`@?\w(?:[\w+#]|[./-](?=[\w@]))*`;
const QUOTED_NAME = `[\`*_"']*${NAME}[\`*_"']*`;
const FILLER = "(?:to |use |using |add |adding |install |adopt |import |introduce |on |the |an? |any )*";
const LIST = `${QUOTED_NAME}(?:(?:,? (?:or|nor|and) |, (?=\\S+(?:,| or | nor | and ))|/| [/+] |, (?=\\S+\\W*$))${QUOTED_NAME})*`;

const BEFORE_NAMES =
  "not|never|no|nor|avoid|avoids|drop|dropped|ban|remove|removed|replace|replaces|replaced(?! by| with)|reject|rejected|ruled out|tried|looked at|considered|evaluated|abandon|abandoned|instead of|rather than|against|stop|away from|(?:switch|mov|migrat)\\w* (?:off|from)|\\w+n['’]t";
/** As in "not MongoDB", "never use npm or yarn" and "Rejected: Kafka". */
const DENIED_NAMES = new RegExp(
  String.raw`(?:\b(?:${BEFORE_NAMES})\b[:*]* |(?:不用|不要用?|而不是|放弃|禁止使?用?) ?)${FILLER}(${LIST})`,
  "gi",
);
/** "Over" turns something down only in a title, or after a word of choosing. */
const PASSED_OVER = new RegExp(String.raw`(?:^.{0,80}?|\b(?:prefer|cho+se|picked)\b.{1,60}?) over (${LIST})`, "gi");

const AFTER_NAMES =
  "(?:is|are|was|were|has been|have been|got) (?:also |both |all )?(?:rejected|dropped|abandoned|banned|forbidden|removed|replaced|ruled out|turned down|considered|tried|overkill|unmaintained|deprecated|not|too)|\\w+ (?:far |much )?too|is in maintenance|has no|lacks?|lacked|cannot|could not|would|(?:could|was|is|ca)n['’]t";
/** As in "Kafka and SQS were too much to operate". */
const FAULTED_NAMES = new RegExp(String.raw`(?<![\w./-])(${LIST}) (?:${AFTER_NAMES})\b`, "gi");

const OPTIONS_LABEL =
  /^(?:#+ |\*\*)?(?:rejected|alternatives?|(?:considered|other) (?:options|alternatives)|options considered)\b[\w ]*[:*]*\s*$/i;
/** As in "We chose X", and the first clause under an ADR's heading "Decision". */
const CHOSEN =
  /(?:\b(?:chosen(?: option)?|we (?:chose|will use|use|picked|keep)|go with|decided (?:on|to use))\b|^#+ decision(?: outcome)?\s*\n)[^.;,\n]*/gim;
/** After a bare "no" or "not" in a body, an ordinary word is no name: "errors are not debug output". */
const ORDINARY_DENIAL = /\b(?:[Nn]ot?|\w+n['’]t) ([a-z]+)\b(?![./-]\w)/g;
const MIN_NAME_TELLINGNESS = 0.9;

function namesIn(text: string): string[] {
  const names = text.toLowerCase().match(new RegExp(NAME, "g")) ?? [];
  return names
    .flatMap((name) => (name.startsWith("@") ? name : name.split("/")))
    .filter((name) => !/^(?:or|nor|and)$/.test(name));
}

/** The start of each item under a heading such as "Alternatives considered". */
function listedOptions(body: string): string[] {
  let isUnderLabel = false;
  return body.split("\n").flatMap((line) => {
    if (OPTIONS_LABEL.test(line.trim())) isUnderLabel = true;
    else if (/^#{1,2} |^\w[\w ]*:\s*$/.test(line)) isUnderLabel = false;
    else if (isUnderLabel)
      return /^(?:[-*+|]|\d+\.|#+) +(.*?)(?:: | \|| [-–—(]|\. |, | because |$)/.exec(line)?.[1] ?? [];
    return [];
  });
}

/** The rejected names, in lower case. What the title or a "chosen" line names without denying it is never among them. */
export function rejectedNames({ title, body }: { title: string; body: string }): Set<string> {
  const text = body.slice(0, MAX_CHARS);
  const listsIn = (part: string, ...patterns: RegExp[]): string[] =>
    patterns.flatMap((pattern) => [...part.matchAll(pattern)].map(([, list = ""]) => list));
  const inTitle = listsIn(title.slice(0, MAX_CHARS), DENIED_NAMES, PASSED_OVER, FAULTED_NAMES).flatMap(namesIn);
  // A line break keeps the body's first line from being read as a title.
  const named = text.replace(ORDINARY_DENIAL, (denial, word: string) => {
    const [term] = termsOf(word);
    return term && !new RegExp(`^${FILLER}$`).test(`${word} `) && tellingness(term) < MIN_NAME_TELLINGNESS
      ? ""
      : denial;
  });
  const inBody = [...listsIn(`\n${named}`, DENIED_NAMES, PASSED_OVER, FAULTED_NAMES), ...listedOptions(text)];
  const choices = (text.match(CHOSEN) ?? []).map((line) => line.split(/ (?:over|instead|rather|not|because) /)[0]);
  const chosen = new Set(namesIn([title, ...choices].join(" ")));
  return new Set([...inTitle, ...inBody.flatMap(namesIn).filter((name) => !chosen.has(name))]);
}
