// The one place that decides whether two texts say the same. There are three questions, from strict to loose:
// `isIdentical`; `saysTheSame`, with its one-way forms `covers` and `repeats`; and what a text is about, in subject.ts.
// Only words are compared, so a paraphrase with other words counts as another statement.
import { derivedId } from "../records/hash.ts";
import { commonRank } from "./common-terms.ts";
import { memoised } from "./memoised.ts";
import { sentencesOf } from "./prose.ts";
import { termsOf, wordsOf } from "./terms.ts";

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
  /** Hashed key words do not have this, so they are compared by the two lists alone. */
  wording?: Wording;
}

interface Wording {
  /** As above, but a Chinese text's framing words and commas are taken out first, since its terms span them. */
  terms: string[];
  /** As above, with the terms in front of "is banned" or "are not allowed". */
  denied: string[];
  /** All its terms but the framing ones, in order. */
  sequence: string[];
  /** Its first words in order, small ones included. */
  words: string[];
  /** The terms that follow "before" or "after" in their clause. */
  anchor: string[];
  /** Which words of `OPPOSITES` it has. */
  sides: string[];
}

/** Words that say how a thing was stated, and not what. */
export const FRAMING_WORDS = `always never ever remember note rule decision decided agreed chose settled use must should
  going forward instead rather stop avoid sure keep mind please fyi btw project now ok okay let 以后 永远 不要 记住 一律 决定 我们`;
/** Verbs that a paraphrase readily drops, as "Dates are in UTC" does from "I told you, write dates in UTC". */
export const LIGHT_VERBS = "write written make told said";
/** A term is distinctive if at least this many others are more common. */
const DISTINCTIVE_RANK = 100;
const MAX_CHARS = 2000;
const MAX_ORDERED_WORDS = 60;

const DENIES = String.raw`\b(?:never|not|no|cannot|dont|doesnt|wont|\w+n['’]t|stop|avoid|drop|without|instead of|rather than|(?<=decided )against|(?<=\b(?:prefer|cho+se)\b.{1,60})over)\b|不要|不用|不准|不许|别|禁止`;
const CLAUSE = String.raw`(?:(?!\b(?:but|because|so|and use)\b)(?:[^,;:.!?\n，；。]|\.(?=\w)))*`;
const DENIAL = new RegExp(String.raw`(?:${DENIES})${CLAUSE}|\bfrom (?!now\b)\S+(?= to\b)`, "gi");
const BAN = /\b(?:is|are) (?:not allowed|banned|forbidden|prohibited)\b/i;
const CHINESE_FRAMING =
  /以后|永远|一律|记住|我们|决定|不要|不用|不准|不许|禁止|使用|用(?= ?\w)|[,，、] ?(?=[\u3400-\u9fff])/g;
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

/** The terms of a text and of its denying clauses. */
function termsAndDenied(text: string, denials: readonly string[]): Pick<Wording, "terms" | "denied" | "sequence"> {
  const framing = termsOfList(FRAMING_WORDS);
  const sequence = [...new Set(termsOf(text))].filter((term) => !framing.includes(term));
  const distinctive = sequence.filter(isTelling);
  const terms = [...(distinctive.length > 1 ? distinctive : sequence), ...new Set(text.toLowerCase().match(ORDER))];
  const denied = termsOf(denials.join(" "));
  return { terms, denied: terms.filter((term) => denied.includes(term)), sequence };
}

export function keyWordsOf(statement: string): KeyWords {
  const text = statement.slice(0, MAX_CHARS);
  const lower = text.toLowerCase();
  const denials = text.match(DENIAL) ?? [];
  const bans = BAN.test(text) ? text.split(/[,;:.!?\n]/).filter((clause) => BAN.test(clause)) : [];
  const unframed = (part: string): string => part.replace(CHINESE_FRAMING, "");
  const { terms, denied } = termsAndDenied(text, denials);
  const wording = {
    ...termsAndDenied(unframed(text), [...denials, ...bans].map(unframed)),
    words: wordsOf(lower).slice(0, MAX_ORDERED_WORDS),
    anchor: termsOf(lower.match(ORDER_CLAUSE)?.join(" ") ?? ""),
    sides: lower.match(SIDE) ?? [],
  };
  return { terms, denied, wording };
}

/** The most detailed form of `words` that `other` also has. */
function comparable(words: KeyWords, other: KeyWords): KeyWords {
  return (other.wording && words.wording) || words;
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

export function isNegative(statement: string): boolean {
  return Boolean(keyWordsOf(statement).wording?.denied.length);
}

/** Whether `a` denies something that `b` affirms. */
function denies(a: KeyWords, b: KeyWords): boolean {
  const { terms, denied } = comparable(b, a);
  return comparable(a, b).denied.some((term) => terms.includes(term) && !denied.includes(term));
}

/** Whether two words trade places around the same others, as in "replace X with Y" and "replace Y with X". */
function tradesPlaces(first: readonly string[], second: readonly string[]): boolean {
  return first.some((one, from) => {
    const otherTo = second.indexOf(one);
    if (first.indexOf(one) !== from || otherTo < 0) return false;
    return first.some((other, to) => {
      const otherFrom = otherTo - (to - from);
      if (to < from + 2 || other === one || second[otherFrom] !== other) return false;
      const between = first.slice(from + 1, to).join(" ");
      return between === second.slice(otherFrom + 1, otherTo).join(" ") && !/^(?:and|or|nor)$/.test(between);
    });
  });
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
  const swapsAnchor = movesAnchor(first, second) && movesAnchor(second, first);
  return areOpposite || swapsAnchor || tradesPlaces(first.words, second.words);
}

export function contradicts(a: KeyWords, b: KeyWords): boolean {
  // Two statements that deny the same thing may still differ in how far their "not" reaches.
  const shareDenial = comparable(a, b).denied.some((term) => comparable(b, a).denied.includes(term));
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
  const hasAll = shareIn(comparable(part, whole), comparable(whole, part)) === 1;
  return hasAll && !contradicts(part, whole) && !swapsWord(part, whole);
}

/** Here even one common word more makes another statement, as "new" does in "test new code". */
function saysTheSame(a: KeyWords, b: KeyWords): boolean {
  return a.wording?.sequence.length === b.wording?.sequence.length && covers(a, b) && covers(b, a);
}

/** Whether a claim adds nothing to what is known, or only a few words around it. */
export function repeats(claim: KeyWords, known: KeyWords): boolean {
  return covers(known, claim) || (shareIn(claim, known) >= 0.5 && covers(claim, known));
}

/** Whether some texts, alone or between them, say what a statement does. */
export function isSaidBy(statement: string, texts: readonly string[]): boolean {
  if (!texts.length) return false;
  const stated = keyWordsOf(statement);
  const wanted = stated.wording?.terms.filter((term) => !termsOfList(LIGHT_VERBS).includes(term)) ?? [];
  const agreeing = texts.flatMap((text) => {
    const held = keyWordsOf(text).wording?.terms.filter((term) => wanted.includes(term)) ?? [];
    if (held.length < Math.min(2, wanted.length)) return [];
    // A reason often names what was rejected, so only the title and the closest sentence give the text's position.
    const lines = text.split("\n").map((line) => sentencesOf(line).map(keyWordsOf));
    const [closest] = lines.flat().sort((a, b) => shareIn(stated, b) - shareIn(stated, a));
    if (!closest || swapsWord(stated, closest)) return [];
    return [closest, ...(lines[0] ?? [])].some((sentence) => contradicts(stated, sentence)) ? [] : held;
  });
  return wanted.length > 0 && wanted.every((term) => agreeing.includes(term));
}

/** Finds each item whose title says the same as an earlier item's, and returns the pairs as `[earlier, later]`. */
export function duplicatesAmong<Item extends { title: string }>(items: readonly Item[]): [Item, Item][] {
  const maxCompared = 30;
  const byTerms = new Map<string, { item: Item; words: KeyWords }[]>();
  return items.flatMap((item): [Item, Item][] => {
    const words = keyWordsOf(item.title);
    const key = (words.wording ?? words).terms.toSorted().join(" ");
    const earlier = byTerms.get(key) ?? [];
    const twin = earlier.slice(-maxCompared).find((other) => saysTheSame(words, other.words));
    earlier.push({ item, words });
    byTerms.set(key, earlier);
    return twin ? [[twin.item, item]] : [];
  });
}
