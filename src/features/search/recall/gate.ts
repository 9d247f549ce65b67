// When to speak unasked. The best hit of any prompt has some score, so the score alone says little.
import { COMMON_TERMS } from "../../../core/text/common-terms.ts";
import { isDateTerm } from "../../../core/text/dates.ts";
import { type Corpus, rarityOf, type Score, type WeighedTerm } from "../../../core/text/rank.ts";
import { isDense, termsOf } from "../../../core/text/terms.ts";

// A logistic fit, rounded. docs/benchmarks.md says on what.
const WEIGHTS = { familiarity: 1, keyword: 0.4, lead: 4, strangeness: -3.5 };
const THRESHOLD = 6;
const RUNNERS_UP = 9;

/** Words that steer a conversation and name no subject. */
const CHATTER = `yes yeah yep yup sure ok okay nope thanks thank thx great good nice cool perfect fine lgtm looks sounds right
  continue proceed go ahead carry keep going try retry next done stop wait hello hi hey sorry work works
  好的 可以 继续 谢谢 是的 不用 没问题`;

/** Below this rank a word is too common to be a subject; above the next, it is one by itself. */
const EVERYDAY_RANK = 500;
const UNUSUAL_RANK = 2500;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export function isChatter(terms: readonly { term: string }[]): boolean {
  if (terms.length > 6) return false;
  const chatter = new Set(termsOf(CHATTER));
  return terms.every(({ term }) => chatter.has(term));
}

/** How much more this store uses a term than other text would, as a log ratio. */
function overuse({ passages, rank }: WeighedTerm, corpus: Corpus): number {
  // Zipf's law gives its share of running text, and from that the share of passages that would hold it by chance.
  const share = 0.25 / ((rank ?? 3 * COMMON_TERMS) + 100);
  const expected = corpus.passages * (1 - Math.exp(-share * corpus.averageLength));
  return Math.log((passages + 0.5) / (expected + 0.5));
}

/**
 * Whether a prompt is about its best hits. It is likelier when it is worded as this store is, when the best hit stands
 * out from the next ones, and when few of its unusual words are unknown here. All are measured against the store itself.
 */
export function isOnTopic(terms: readonly WeighedTerm[], totals: readonly number[], corpus: Corpus): boolean {
  const [best] = totals;
  if (!best) return false;
  const overuses = terms.map((term) => overuse(term, corpus));
  // Pairs of characters overlap, so each is half a piece of evidence.
  const evidence = terms.map(({ term, weight }, index) => weight * (overuses[index] ?? 0) * (isDense(term) ? 0.5 : 1));
  const weights = terms.map(({ weight }) => weight);
  // One rare word can always match by chance, however small the store.
  const chance = Math.min(best, rarityOf(1, corpus));
  const runnersUp = Array.from({ length: RUNNERS_UP }, (_, index) => Math.max(totals[index + 1] ?? 0, chance));
  const signals = {
    familiarity: sum(evidence) / Math.hypot(...weights),
    keyword: Math.max(...overuses),
    lead: Math.log((best * RUNNERS_UP) / sum(runnersUp)),
    strangeness:
      sum(terms.map(({ rank, passages, weight }) => (rank === undefined && !passages ? weight : 0))) / sum(weights),
  };
  return sum(Object.entries(signals).map(([name, value]) => WEIGHTS[name as keyof typeof WEIGHTS] * value)) > THRESHOLD;
}

/** Whether a term could say what a prompt is about. */
export function canNameSubject({ term, rank, passages }: WeighedTerm, corpus: Corpus): boolean {
  const isNumber = /^\d+$/.test(term) || isDateTerm(term);
  return (
    !isNumber && (rank ?? COMMON_TERMS) > EVERYDAY_RANK && passages > 0 && passages <= Math.max(4, corpus.passages / 10)
  );
}

/**
 * Whether a prompt names a record's subject, which needs no statistics and so works in a store of five. The title or
 * tags must hold most of the prompt. For a rule, decision or fact, which cost little and matter much, less will do:
 * one unusual word, or two telling ones.
 */
export function namesSubject(
  { matches }: Score,
  terms: readonly WeighedTerm[],
  corpus: Corpus,
  isStanding: boolean,
): boolean {
  const named = matches.filter(({ inTags, inTitle }) => inTags || inTitle).map(({ term }) => term);
  const telling = named.filter((term) => canNameSubject(term, corpus));
  if (!telling.length) return false;
  const share = sum(named.map(({ weight }) => weight)) / sum(terms.map(({ weight }) => weight));
  const isUnusual = ({ term, rank }: WeighedTerm): boolean => !isDense(term) && (rank ?? COMMON_TERMS) > UNUSUAL_RANK;
  if (!isStanding) return share >= 0.5 && (telling.some(isUnusual) || (share > 0.99 && named.length > 1));
  return share >= 0.3 || telling.some(isUnusual) || (telling.length > 1 && share >= 0.15);
}
