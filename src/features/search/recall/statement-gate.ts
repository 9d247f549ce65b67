// Decides whether a prompt calls for a rule, a decision, a fact or a record with `when`. These are short, so the
// statistics that serve for logs say little. Instead each shared word adds what it tells, and the sum must pass a bar.

import type { WholeRecord } from "../../../core/records/record.ts";
import { isBinding } from "../../../core/records/record.ts";
import type { Corpus, Match, WeighedTerm } from "../../../core/text/rank.ts";
import { rejectedNames } from "../../../core/text/rejected.ts";
import { tellingness } from "../../../core/text/telling.ts";
import { isDense, termsOf } from "../../../core/text/terms.ts";

// docs/benchmarks.md says how these were chosen.
const BAR = 0.68;
/** A long prompt shares words with more records by chance, so the bar rises with the logarithm of its length. */
const BAR_SLOPE = 1.1;
const SHORT_PROMPT_WORDS = 10;
const SHARES = { wholeCue: 1, head: 0.85, body: 0.3 };
/** A long body shares some words with any prompt. */
const MAX_FROM_BODY = 0.5;
/** A name tells at least this much. */
const NAME_TELLINGNESS = 0.75;

/** An identifier gives several terms, and counts as one word. */
const wordOf = ({ term, word }: WeighedTerm): string => (isDense(term) ? term : word.toLowerCase());

/** A word that many records have singles none of them out. */
export function worthOf({ term, passages }: Pick<WeighedTerm, "term" | "passages">, corpus: Corpus): number {
  const few = Math.max(2, corpus.passages / 100);
  return tellingness(term) * Math.min(1, Math.sqrt(few / Math.max(1, passages)));
}

/** The terms of the options that a record turns down, and of the proper names in its title. */
function namesOf(record: WholeRecord): Set<string> {
  const proper = record.title.match(/(?<=\s)[A-Z]\w+|\b[A-Za-z]+[a-z][A-Z]\w*/g) ?? [];
  const rejected = isBinding(record) ? rejectedNames(record) : [];
  const isTitleCase = !/\s[a-z]{4}/.test(record.title) && proper.length > 2;
  return new Set([...(isTitleCase ? [] : proper), ...rejected].flatMap((name) => termsOf(name).slice(-1)));
}

/** How far a record is past the bar, or below it if the number is negative. */
export function marginOf(
  record: WholeRecord,
  matches: readonly Match[],
  terms: readonly WeighedTerm[],
  corpus: Corpus,
): number {
  const asked = new Set(terms.map(({ term }) => term));
  const wholeCues = (record.when ?? []).map(termsOf).filter((cue) => cue.every((term) => asked.has(term)));
  const fromHead = new Map<string, number>();
  const fromBody = new Map<string, number>();
  for (const { term, inTags, inCues, inTitle } of matches) {
    const isWhole = inTags || wholeCues.some((cue) => cue.includes(term.term));
    const isInHead = isWhole || inCues || inTitle > 0;
    const headShare = isWhole ? SHARES.wholeCue : SHARES.head;
    const sums = isInHead ? fromHead : fromBody;
    const worth = worthOf(term, corpus) * (isInHead ? headShare : SHARES.body);
    sums.set(wordOf(term), Math.max(worth, sums.get(wordOf(term)) ?? 0));
  }
  const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0);
  const bodyOnly = [...fromBody].flatMap(([word, worth]) => (fromHead.has(word) ? [] : worth));
  const words = sum(new Map(terms.map((term) => [wordOf(term), isDense(term.term) ? 0.5 : 1])).values());
  const bar = BAR + BAR_SLOPE * Math.log(Math.max(1, words / SHORT_PROMPT_WORDS));
  const margin = sum(fromHead.values()) + Math.min(MAX_FROM_BODY, sum(bodyOnly)) - bar;
  if (margin > 0) return margin;

  // One name is enough, wherever the record has it and however long the prompt is.
  const isRare = ({ term, passages }: WeighedTerm): boolean =>
    tellingness(term) >= NAME_TELLINGNESS && passages <= Math.max(4, corpus.passages / 4);
  const rare = matches.filter(({ term }) => isRare(term));
  const names = rare.length ? namesOf(record) : undefined;
  return rare.some(({ term }) => names?.has(term.term)) ? Number.EPSILON : margin;
}
