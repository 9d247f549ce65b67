// Reads what is written as a decision's status: one word, a history of several, a badge or a ticked box.
import { foldSpelling, plainText } from "../spelling.ts";
import { isRetired } from "./marks.ts";
import { BY, leadingWord, PARTLY, STATUS_LABEL, type StatusWord, SUPERSEDED_LATE } from "./words.ts";

const STRUCK = /~~([^~]+)~~|<(?:del|s|strike)>(.*?)<\/(?:del|s|strike)>/g;
const BADGE = /shields\.io\/(?:badge\/(?:adr|status)-([^-/?)"]+)|static\/v1\?label=status&message=([^&)"]+))/i;
const DAY = /\d{4}[-/.]\d\d[-/.]\d\d/;
/** Words that may come before the status word without changing it, as in "This ADR has now been". */
const LEAD_IN = new RegExp(
  String.raw`^(?:(?:${STATUS_LABEL}|this|the|adr|decision|record|document|proposal|is|was|has|been|now|later|then|since|but|and|hereby|considered|marked|as|\p{L}+ly)(?!\p{L})[^\p{L}]*)+`,
  "u",
);
const NO_SUCCESSOR =
  /^[^\p{L}\p{N}]*(?:$|(?:none|n\/?a|nothing|no|not|null|nil|false|tbd|if|link|adr-?[nx]+|x+)\b)|^\W*[{<]/u;
const NAMES_SUCCESSOR = new RegExp(String.raw`^[ _-]?${BY}(?!\p{L})(.*)`, "u");

/** The status that a badge shows: in a shields.io address, or as the description of an image that stands alone. */
export function badgeText(line: string): string | undefined {
  const [, inPath, inQuery] = BADGE.exec(line) ?? [];
  const described = /^\s*\[?!\[(?:status:? )?([^[\]]{1,40})\][([]\S*\s*$/i.exec(line)?.[1];
  const text = (inPath ?? inQuery)?.replace(/(?:%[0-9a-f]{2}|[_+])+/gi, " ");
  return text ?? (described && soleWord(wordsIn(described)) ? described : undefined);
}

export function isStruck(text: string): boolean {
  const rest = text.replace(STRUCK, "");
  return rest !== text && !/\p{L}{4}/u.test(rest.replace(/[([].*[)\]]/, ""));
}

/** A line's folded words, from its first letter. */
export function wordsIn(line: string): string {
  return foldSpelling(plainText(line.replace(/\[[xX]\]|(?<!\w):[a-z_]+:(?!\w)/g, ""))).replace(/^[^\p{L}]+/u, "");
}

/** The word of a text that says only a status, such as "Rejected", "Deprecated on 2031-01-02" or "Superseded by ADR-7". */
export function soleWord(words: string): StatusWord | undefined {
  const { word, rest = "" } = leadingWord(words, "clear") ?? {};
  if (!word || PARTLY.test(words)) return undefined;
  const successor = isRetired(word) ? NAMES_SUCCESSOR.exec(rest)?.[1] : undefined;
  if (successor !== undefined) return NO_SUCCESSOR.test(successor) ? undefined : word;
  return /^[^\p{L}]*$|^[ (]+(?:on|in|as of|since) [\p{L} ]{0,10}\d|^[ ,:(—–-]+see /u.test(rest) ? word : undefined;
}

function firstWord(line: string): StatusWord | undefined {
  const words = wordsIn(line);
  const [clause = ""] = words.split(/[;(]|\bsuper[sc]edes\b/);
  const { word, rest = "" } =
    leadingWord(words || line.trim(), "any") ?? leadingWord(words.replace(LEAD_IN, ""), "any") ?? {};
  // In "Final draft" and "Current proposal", the second word is the status.
  const next = word === "accepted" && /^ \p{L}+$/u.test(rest) ? leadingWord(rest.trim(), "any")?.word : undefined;
  const found = next ?? word ?? (SUPERSEDED_LATE.test(words) ? "superseded" : undefined);
  const isPartly = PARTLY.test(found === "superseded" ? words : clause);
  return isPartly && (!found || isRetired(found)) ? "accepted" : found;
}

/** The status that a later part of the text changes it to, as in "Accepted, then deprecated in 2031". */
function changedTo(clause: string, before: StatusWord): StatusWord | undefined {
  const words = wordsIn(clause);
  const [said = "", reason] = words.replace(LEAD_IN, "").split(/(?<! by): (?=\p{L})| because /u);
  const word = PARTLY.test(words) ? undefined : soleWord(said);
  // "Rejected: Redis" names an option, and "Superseded by: none" no successor.
  if (reason && (!isRetired(word) || NO_SUCCESSOR.test(reason))) return undefined;
  if (word === "accepted") return isRetired(before) || before === "rejected" ? undefined : word;
  return isRetired(word) || word === "rejected" ? word : undefined;
}

const CONSENT = "(?:approvals?|sign[- ]?offs?|ratification|vote|consent)";
const CHECK = `(?:${CONSENT}|reviews?|confirmation|audit)`;
const FEW_WORDS = String.raw`(?:\S+ ){0,3}`;
const AWAITS_CONSENT = new RegExp(
  String.raw`^(?:still )?(?:(?:pending|awaiting|waiting (?:for|on)):? ${FEW_WORDS}${CHECK}|(?:subject to|(?:conditional|contingent) (?:up)?on) ${FEW_WORDS}${CONSENT}|${FEW_WORDS}${CHECK}:? (?:is )?(?:still )?(?:pending|outstanding|awaited))\b`,
);
const ABOUT_THE_WORK =
  /\b(?:implement\w*|code|pr|pull request|rollout|migration|deploy\w*|annual|periodic|amendment)\b/;

/** Whether an acceptance still waits for someone's yes, as in "Accepted pending security review". A later yes ends that. */
function awaitsConsent(clauses: readonly string[]): boolean {
  return clauses.reduce((awaits, clause) => {
    const words = wordsIn(clause).replace(LEAD_IN, "");
    const { word, rest = "" } = leadingWord(words, "clear") ?? {};
    const said = word === "accepted" ? rest.replace(/^\P{L}+/u, "") : words;
    return (AWAITS_CONSENT.test(said) && !ABOUT_THE_WORK.test(said)) || (awaits && word !== "accepted");
  }, false);
}

/** Leaves out what is struck through or not ticked, and puts a dated history in order. */
function currentLines(written: readonly string[]): string[] {
  const lines = written
    .map((line) => badgeText(line) ?? line.slice(0, 1000))
    .filter((line) => !/^[-*+ ]*\[ \]|^> *\[!\w+\]\s*$/.test(line))
    .map((line) => line.replace(STRUCK, (all) => (/^\W*superseded/i.test(all) ? all : "")))
    .filter((line) => /[\p{L}\p{So}]/u.test(line));
  const dayOf = (line: string): string => DAY.exec(line)?.[0].replace(/\D/g, "") ?? "";
  const dated = lines.filter((line) => dayOf(line) && firstWord(line));
  const latest = dated.toSorted((a, b) => Number(dayOf(a)) - Number(dayOf(b))).at(-1);
  return latest && dated.length > 1 ? [latest, ...lines.filter((line) => !dated.includes(line))] : lines;
}

/** Returns `undefined` if nothing is written, and "unknown" for words that name no one status. */
export function readStatusValue(written: readonly string[]): StatusWord | "unknown" | undefined {
  const lines = currentLines(written);
  if (!lines.length && written.some(isStruck)) return "deprecated";
  if (!lines.length) return written.some((line) => /\[ \]|\?/.test(line)) ? "unknown" : undefined;

  // A template lists the choices. Some people choose by making one of them bold.
  const choices = lines.flatMap((line) => line.split(/[|/,]| or /)).filter((each) => soleWord(wordsIn(each)));
  const distinct = new Set(choices.map(firstWord)).size;
  const isMenu = distinct > 2 || (distinct === 2 && lines.length === 1 && /[|/]| or /.test(lines[0] ?? ""));
  if (isMenu && !choices.some((each) => DAY.test(each))) {
    const [chosen, another] = choices.filter((each) => /\*\*.+\*\*/.test(each));
    return (chosen && !another && firstWord(chosen)) || "unknown";
  }

  // A status section may start with a date or with the names of those who decided.
  const start = lines.findIndex(
    (line, index) => (index < 4 && !/^[^:]{2,30}:/.test(line.replace(/^\W*status\W*/i, ""))) || firstWord(line),
  );
  const [first = "", ...later] = lines.slice(Math.max(start, 0));
  const [now = "", ...others] = first.split(/→|⇒|[-=]>/).reverse();
  let word = firstWord(now) ?? others.map(firstWord).find(Boolean);
  if (!word || (word === "accepted" && /^\W*\p{L}+\W*\?/u.test(now))) return "unknown";
  const clauses = [now, ...later].flatMap((line) =>
    PARTLY.test(foldSpelling(line)) ? [] : plainText(line).split(/[,;(|]|\. | [—–-] | (?=but |and |then )/),
  );
  for (const clause of clauses) word = changedTo(clause, word) ?? word;
  return word === "accepted" && awaitsConsent(clauses) ? "pending" : word;
}
