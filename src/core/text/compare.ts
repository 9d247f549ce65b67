// The one place that decides whether two texts say the same. There are three questions, from strict to loose:
// `isIdentical`; `saysTheSame`, with its one-way forms `covers` and `repeats`; and what a text is about, in subject.ts.
// Only words are compared, so a paraphrase with other words counts as another statement.
import { derivedId } from "../records/hash.ts";
import { commonRank } from "./common-terms.ts";
import { memoised } from "./memoised.ts";
import { sentencesOf } from "./prose.ts";
import { termsOf } from "./terms.ts";

/** Equal for texts that differ only in case, spacing or a full stop. Ids are made from it, so it must not change. */
export function normalised(text: string): string {
  return text
    .normalize("NFC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[.。!！]$/, "");
}

export function isIdentical(a: string, b: string): boolean {
  return normalised(a) === normalised(b);
}

/** Equal for texts that differ only in markup and punctuation, as a record does from the file it was imported from. */
export function withoutPunctuation(text: string): string {
  return (text.match(/[\p{L}\p{N}]+(?:(?<=\b[A-Za-z])(?:\+\+|#))?/gu) ?? []).join("");
}

/** What a statement is compared by. Hashes of `terms` and `denied` are stored, so how those are found must not change. */
export interface KeyWords {
  /** The statement's terms, without the framing words and the most common terms. */
  terms: string[];
  /** The terms that follow a "not" or an "instead of" in their clause. */
  denied: string[];
  /** Details of the wording. Hashed key words do not have them. */
  wording?: {
    /** All its terms but the framing ones, in order. */
    sequence: string[];
    /** The terms in front of "is banned" or "are not allowed". */
    banned: string[];
    /** The terms that follow "before" or "after" in their clause. */
    anchor: string[];
    /** Which words of `OPPOSITES` it has. */
    sides: string[];
  };
}

/** Words that say how a thing was stated, and not what. */
export const FRAMING_WORDS = `always never ever remember note rule decision decided agreed chose settled use must should
  going forward instead rather stop avoid sure keep mind please fyi btw project now ok okay let 以后 永远 不要 记住 一律 决定 我们`;
/** Verbs that a paraphrase readily drops, as "Dates are in UTC" does from "Write dates in UTC". */
export const LIGHT_VERBS = "write written make";
/** A term is distinctive if at least this many others are more common. */
const DISTINCTIVE_RANK = 100;
const MAX_CHARS = 2000;

const DENIES = String.raw`\b(?:never|not|no|cannot|dont|doesnt|wont|\w+n['’]t|stop|avoid|drop|without|instead of|rather than|(?<=decided )against|(?<=\b(?:prefer|cho+se)\b.{1,60})over)\b|不要|不用|不准|不许|别|禁止`;
const CLAUSE = String.raw`(?:(?!\b(?:but|because|so|and use)\b)(?:[^,;:.!?\n，；。]|\.(?=\w)))*`;
const DENIAL = new RegExp(String.raw`(?:${DENIES})${CLAUSE}|\bfrom (?!now\b)\S+(?= to\b)`, "gi");
const BAN = /\b(?:is|are) (?:not allowed|banned|forbidden|prohibited)\b/i;
/** Search passes over these small words, but one in place of its opposite makes another rule. */
const OPPOSITES = [
  ["before", "after"],
  ["on", "off"],
  ["up", "down"],
  ["in", "out"],
  ["above", "below"],
  ["over", "under"],
] as const;
const SIDE = new RegExp(String.raw`\b(?:${OPPOSITES.flat().join("|")})\b`, "g");
const ORDER = /\b(?:before|after)\b/g;
const ORDER_CLAUSE = /\b(?:before|after)\b[^,;:.!?\n]*/g;

/** The lists' terms are worked out on first use. As constants, they would slow the start of every hook. */
const termsOfList = memoised((words) => termsOf(words));

export function isTelling(term: string): boolean {
  return /\d/.test(term) || (commonRank(term) ?? DISTINCTIVE_RANK) >= DISTINCTIVE_RANK;
}

export function keyWordsOf(statement: string): KeyWords {
  const framing = termsOfList(FRAMING_WORDS);
  const text = statement.slice(0, MAX_CHARS);
  const lower = text.toLowerCase();
  const sequence = [...new Set(termsOf(text))].filter((term) => !framing.includes(term));
  const distinctive = sequence.filter(isTelling);
  const terms = [...(distinctive.length > 1 ? distinctive : sequence), ...new Set(lower.match(ORDER))];
  const denied = termsOf(text.match(DENIAL)?.join(" ") ?? "");
  const bans = BAN.test(text) ? text.split(/[,;:.!?\n]/).filter((clause) => BAN.test(clause)) : [];
  return {
    terms,
    denied: terms.filter((term) => denied.includes(term)),
    wording: {
      sequence,
      banned: termsOf(bans.join(" ")),
      anchor: termsOf(lower.match(ORDER_CLAUSE)?.join(" ") ?? ""),
      sides: lower.match(SIDE) ?? [],
    },
  };
}

/** Key words that can be stored and compared with other hashed ones, but not read. */
export function hashed({ terms, denied }: KeyWords): KeyWords {
  const hash = (term: string): string => derivedId(term).slice(-5);
  return { terms: terms.map(hash), denied: denied.map(hash) };
}

/** The share of one statement's terms that another has. */
export function shareIn(part: KeyWords, whole: KeyWords): number {
  return part.terms.filter((term) => whole.terms.includes(term)).length / (part.terms.length || 1);
}

function deniedIn({ denied, wording }: KeyWords): string[] {
  return [...denied, ...(wording?.banned ?? [])];
}

export function isNegative(statement: string): boolean {
  return deniedIn(keyWordsOf(statement)).length > 0;
}

/** Whether `a` denies something that `b` affirms. */
function denies(a: KeyWords, b: KeyWords): boolean {
  return deniedIn(a).some((term) => b.terms.includes(term) && !deniedIn(b).includes(term));
}

/** "Use X, not Y" and "use Y, not X"; "X before Y" and "Y before X"; "turn it on" and "turn it off". */
export function areReversed(a: KeyWords, b: KeyWords): boolean {
  if (denies(a, b) && denies(b, a)) return true;
  const first = a.wording;
  const second = b.wording;
  if (!first || !second) return false;
  const hasOnly = (sides: string[], side: string, other: string): boolean =>
    sides.includes(side) && !sides.includes(other);
  const areOpposite = OPPOSITES.some(
    ([one, other]) =>
      (hasOnly(first.sides, one, other) && hasOnly(second.sides, other, one)) ||
      (hasOnly(first.sides, other, one) && hasOnly(second.sides, one, other)),
  );
  const movesAnchor = (from: typeof first, to: typeof first): boolean =>
    from.anchor.some((term) => to.sequence.includes(term) && !to.anchor.includes(term));
  return areOpposite || (movesAnchor(first, second) && movesAnchor(second, first));
}

export function contradicts(a: KeyWords, b: KeyWords): boolean {
  // Two statements that deny the same thing may still differ in how far their "not" reaches.
  const shareDenial = deniedIn(a).some((term) => deniedIn(b).includes(term));
  return areReversed(a, b) || (!shareDenial && (denies(a, b) || denies(b, a)));
}

/** Whether one has a word in the very place where the other has another: "the backend tests", "the frontend tests". */
export function swapsWord(a: KeyWords, b: KeyWords): boolean {
  const first = a.wording?.sequence ?? [];
  const second = b.wording?.sequence ?? [];
  const gapsIn = (own: string[], other: string[]): (string | undefined)[][] =>
    own.flatMap((term, index) => (other.includes(term) ? [] : [[own[index - 1], own[index + 1]]]));
  const secondGaps = gapsIn(second, first);
  return gapsIn(first, second).some((ours) =>
    secondGaps.some((theirs) => {
      const comparable = [0, 1].filter((side) => ours[side] && theirs[side]);
      return comparable.length > 0 && comparable.every((side) => ours[side] === theirs[side]);
    }),
  );
}

/** Whether `whole` says all that `part` does, perhaps among other things. */
export function covers(whole: KeyWords, part: KeyWords): boolean {
  return shareIn(part, whole) === 1 && !contradicts(part, whole) && !swapsWord(part, whole);
}

function saysTheSame(a: KeyWords, b: KeyWords): boolean {
  return covers(a, b) && covers(b, a);
}

/** Whether a claim adds nothing to what is known, or only a few words around it. */
export function repeats(claim: KeyWords, known: KeyWords): boolean {
  return covers(known, claim) || (shareIn(claim, known) >= 0.5 && covers(claim, known));
}

/** Whether some texts, alone or between them, say what a statement does. */
export function isSaidBy(statement: string, texts: readonly string[]): boolean {
  if (!texts.length) return false;
  const stated = keyWordsOf(statement);
  const wanted = { ...stated, terms: stated.terms.filter((term) => !termsOfList(LIGHT_VERBS).includes(term)) };
  if (!wanted.terms.length) return false;
  const agreeing = texts.flatMap((text) => {
    const whole = keyWordsOf(text);
    if (wanted.terms.filter((term) => whole.terms.includes(term)).length < Math.min(2, wanted.terms.length)) return [];
    // A reason often names what was rejected, so the text's position is that of its closest sentence.
    const sentences = text.split("\n").flatMap(sentencesOf).map(keyWordsOf);
    const [closest = whole] = sentences.sort((a, b) => shareIn(wanted, b) - shareIn(wanted, a));
    return contradicts(wanted, closest) || swapsWord(wanted, closest) ? [] : [whole];
  });
  return agreeing.length > 0 && wanted.terms.every((term) => agreeing.some(({ terms }) => terms.includes(term)));
}

/** Finds each item whose title says the same as an earlier item's, and returns the pairs as `[earlier, later]`. */
export function duplicatesAmong<Item extends { title: string }>(items: readonly Item[]): [Item, Item][] {
  const maxCompared = 30;
  const byTerms = new Map<string, { item: Item; words: KeyWords }[]>();
  return items.flatMap((item): [Item, Item][] => {
    const words = keyWordsOf(item.title);
    const key = words.terms.toSorted().join(" ");
    const earlier = byTerms.get(key) ?? [];
    const twin = earlier.slice(-maxCompared).find((other) => saysTheSame(words, other.words));
    earlier.push({ item, words });
    byTerms.set(key, earlier);
    return twin ? [[twin.item, item]] : [];
  });
}
