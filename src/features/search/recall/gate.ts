// Decides whether a hit is worth sending unasked. Every prompt has a best hit, so a score alone says little.

import { COMMON_TERMS } from "../../../core/text/common-terms.ts";
import { isDateTerm } from "../../../core/text/dates.ts";
import { type Corpus, rarityOf, type Score, type WeighedTerm } from "../../../core/text/rank.ts";
import { isCodingWord } from "../../../core/text/telling.ts";
import { isDense, termsOf } from "../../../core/text/terms.ts";

// These are the rounded weights of a logistic regression. docs/benchmarks.md describes its data.
const WEIGHTS = { familiarity: 1, keyword: 0.4, lead: 4, strangeness: -3.5 };
const THRESHOLD = 6;
const RUNNERS_UP = 9;

/** Words that steer a conversation and name no subject. */
const CHATTER = `yes yeah yep yup sure ok okay nope thanks thank thx great good nice cool perfect fine lgtm looks sounds right
  continue proceed go ahead carry keep going try retry next done stop wait hello hi hey sorry work works proper properly
  好的 可以 继续 谢谢 是的 不用 没问题`;

const MAX_CHATTER_TERMS = 6;

/** A word that ranks within this many of the most common ones cannot be a subject. */
const EVERYDAY_RANK = 500;
/** A word that is rarer than this rank can name a subject by itself. */
const UNUSUAL_RANK = 2500;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export function isChatter(terms: readonly { term: string }[]): boolean {
  if (terms.length > MAX_CHATTER_TERMS) return false;
  const chatter = new Set(termsOf(CHATTER));
  return terms.every(({ term }) => chatter.has(term));
}

/** Whether a prompt asks for work and names no subject, as "fix the failing test" does. */
export function isGeneric(terms: readonly { term: string }[]): boolean {
  return isChatter(terms.filter(({ term }) => !isCodingWord(term)));
}

/** How much more this store uses a term than other text would, as a log ratio. */
function overuse({ passages, rank }: WeighedTerm, corpus: Corpus): number {
  // Zipf's law gives the term's share of ordinary text, and from that the share of passages that would hold it by chance.
  const share = 0.25 / ((rank ?? 3 * COMMON_TERMS) + 100);
  const expected = corpus.passages * (1 - Math.exp(-share * corpus.averageLength));
  return Math.log((passages + 0.5) / (expected + 0.5));
}

/**
 * Whether a prompt is about its best hits, whose scores are `totals`. That is likelier when the prompt uses this store's
 * vocabulary, when the best hit stands out from the next ones, and when the store knows most of the prompt's unusual
 * words. Each signal is measured against the store itself.
 */
export function isOnTopic(terms: readonly WeighedTerm[], totals: readonly number[], corpus: Corpus): boolean {
  const [best] = totals;
  if (!best) return false;
  const overuses = terms.map((term) => overuse(term, corpus));
  // Chinese and similar scripts are indexed as overlapping pairs of characters, so each pair counts half.
  const evidence = terms.map(({ term, weight }, index) => weight * (overuses[index] ?? 0) * (isDense(term) ? 0.5 : 1));
  const weights = terms.map(({ weight }) => weight);
  // One rare word can always match by chance, however small the store.
  const chance = Math.min(best, rarityOf(1, corpus));
  const runnersUp = Array.from({ length: RUNNERS_UP }, (_, index) => Math.max(totals[index + 1] ?? 0, chance));
  const unknown = terms.filter(({ rank, passages }) => rank === undefined && !passages);
  const signals = {
    familiarity: sum(evidence) / Math.hypot(...weights),
    keyword: Math.max(...overuses),
    lead: Math.log((best * RUNNERS_UP) / sum(runnersUp)),
    strangeness: sum(unknown.map(({ weight }) => weight)) / sum(weights),
  };
  const total =
    WEIGHTS.familiarity * signals.familiarity +
    WEIGHTS.keyword * signals.keyword +
    WEIGHTS.lead * signals.lead +
    WEIGHTS.strangeness * signals.strangeness;
  return total > THRESHOLD;
}

/** Whether a term could say what a prompt is about. */
export function canNameSubject({ term, rank, passages }: WeighedTerm, corpus: Corpus): boolean {
  const isNumber = /^\d+$/.test(term) || isDateTerm(term);
  const isEveryday = (rank ?? COMMON_TERMS) <= EVERYDAY_RANK;
  const isWidespread = passages > Math.max(4, corpus.passages / 10);
  return passages > 0 && !isNumber && !isEveryday && !isWidespread;
}

/**
 * Whether a prompt names a log's or a document's subject: its title or tags hold most of the prompt. This needs no
 * statistics, so it works even in a store of five records.
 */
export function namesSubject({ matches }: Score, terms: readonly WeighedTerm[], corpus: Corpus): boolean {
  const named = matches.filter(({ inTags, inTitle }) => inTags || inTitle).map(({ term }) => term);
  const subjectTerms = named.filter((term) => canNameSubject(term, corpus));
  if (!subjectTerms.length) return false;
  const share = sum(named.map(({ weight }) => weight)) / sum(terms.map(({ weight }) => weight));
  const isUnusual = ({ term, rank }: WeighedTerm): boolean => !isDense(term) && (rank ?? COMMON_TERMS) > UNUSUAL_RANK;
  return share >= 0.5 && (subjectTerms.some(isUnusual) || (share > 0.99 && named.length > 1));
}
