// Scores a passage by BM25 over its fields, plus its best span of nearby terms, plus pairs of adjacent words.
// FTS5 only supplies candidates: its own BM25 has fixed parameters and knows nothing of the rest.
import { COMMON_TERMS, commonRank } from "./common-terms.ts";
import type { Query, QueryTerm } from "./query.ts";

const K1 = 1.3;
const B = 0.85;
const TITLE_COUNTS = 2;
const TAG_BONUS = 1.5;
const SPAN_TERMS = 25;
const SHARES = { fields: 0.8, closeness: 0.3, pairs: 0.15 };

/** What the index knows of the whole store. */
export interface Corpus {
  passages: number;
  averageLength: number;
  /** In how many passages each of the query's terms occurs. */
  counts: ReadonlyMap<string, number>;
}

/** A passage's terms, each field joined by spaces. */
export interface IndexedFields {
  title: string;
  tags: string;
  cues: string;
  body: string;
}

export interface WeighedTerm extends QueryTerm {
  passages: number;
  /** Its place among the common terms of text in general, if it is one. */
  rank: number | undefined;
  rarity: number;
}

export interface Match {
  term: WeighedTerm;
  inTags: boolean;
  inCues: boolean;
  inTitle: number;
  inBody: number;
  points: number;
}

export interface Score {
  total: number;
  matches: Match[];
  /** The points for the span of the text in which the query's terms stand closest together. */
  closeness: number;
  pairs: number;
}

/** BM25's inverse document frequency. */
export function rarityOf(passages: number, corpus: Corpus): number {
  return Math.log(1 + (corpus.passages - passages + 0.5) / (passages + 0.5));
}

/** A word that is common in any text weighs less, however few of these records happen to use it. */
export function weigh({ terms }: Query, corpus: Corpus): WeighedTerm[] {
  return terms.map((term) => {
    const passages = corpus.counts.get(term.term) ?? 0;
    const rank = commonRank(term.term);
    const weight = term.weight * (rank === undefined ? 1 : Math.log(rank + 100) / Math.log(COMMON_TERMS + 100));
    return { ...term, weight, passages, rank, rarity: rarityOf(passages, corpus) };
  });
}

/**
 * The highest worth of the distinct terms within any `SPAN_TERMS` terms in a row. `hits` is a flat list of pairs: a
 * position in the text, then the index of the term there.
 */
function bestSpanWorth(hits: readonly number[], worth: readonly number[]): number {
  const inside = worth.map(() => 0);
  let best = 0;
  let sum = 0;
  let tail = 0;
  for (let head = 0; head < hits.length; head += 2) {
    const index = hits[head + 1] ?? 0;
    if (!inside[index]) sum += worth[index] ?? 0;
    inside[index] = (inside[index] ?? 0) + 1;
    for (; (hits[head] ?? 0) - (hits[tail] ?? 0) >= SPAN_TERMS; tail += 2) {
      const old = hits[tail + 1] ?? 0;
      inside[old] = (inside[old] ?? 0) - 1;
      if (!inside[old]) sum -= worth[old] ?? 0;
    }
    if (sum > best) best = sum;
  }
  return best;
}

/** Counts spaces, since each word in a piece of a field follows one. */
function wordCount(piece: string): number {
  return piece.length - piece.replaceAll(" ", "").length;
}

export function scorerFor(
  query: Query,
  terms: readonly WeighedTerm[],
  corpus: Corpus,
): (fields: IndexedFields, weight?: number) => Score {
  const indexes = new Map(terms.map(({ term }, index) => [term, index]));
  // A loop over every word of every candidate would be hot enough to compile, which costs more than the loop.
  const anyTerm = new RegExp(` (${terms.map(({ term }) => term).join("|")})(?= )`);
  const worth = terms.map(({ weight, rarity }) => weight * rarity);
  const pairWorth = new Map(
    query.pairs.map(([a, b]) => [a * terms.length + b, (terms[a]?.rarity ?? 0) + (terms[b]?.rarity ?? 0)]),
  );

  return ({ title, tags, cues, body }, weight = 1) => {
    const matches = new Map<number, Match>();
    const pairCounts = new Map<number, number>();
    const hits: number[] = [];
    let length = 0;
    for (const [field, text] of [
      ["inTags", tags],
      ["inCues", cues],
      ["inTitle", title],
      ["inBody", body],
    ] as const) {
      if (!text) continue;
      // The pieces alternate: the text between two matches, then a match.
      const pieces = ` ${text} `.split(anyTerm);
      let previous = -1;
      for (let at = 1; at < pieces.length; at += 2) {
        const gap = wordCount(pieces[at - 1] ?? "");
        const index = indexes.get(pieces[at] ?? "") ?? -1;
        const term = terms[index];
        if (!term) continue;
        const match = matches.get(index) ?? { term, inTags: false, inCues: false, inTitle: 0, inBody: 0, points: 0 };
        matches.set(index, match);
        if (field === "inTags" || field === "inCues") match[field] = true;
        else match[field]++;
        length += gap + 1;
        hits.push(length, index);
        const pair = gap ? -1 : previous * terms.length + index;
        if (pairWorth.has(pair)) pairCounts.set(pair, (pairCounts.get(pair) ?? 0) + 1);
        previous = index;
      }
      length += wordCount(pieces.at(-1) ?? "") - 1;
    }

    const damping = K1 * (1 - B + (B * length) / corpus.averageLength);
    const saturated = (count: number): number => (count * (K1 + 1)) / (count + damping);
    let total = 0;
    for (const [index, match] of matches) {
      const count = match.inBody + TITLE_COUNTS * (match.inTitle + Number(match.inTags) + Number(match.inCues));
      // The bonus lies outside the saturation, so no amount of repetition outweighs a tag.
      match.points = weight * SHARES.fields * (worth[index] ?? 0) * (saturated(count) + (match.inTags ? TAG_BONUS : 0));
      total += match.points;
    }
    let pairs = 0;
    for (const [pair, count] of pairCounts)
      pairs += weight * SHARES.pairs * (pairWorth.get(pair) ?? 0) * saturated(count);
    const closeness = weight * SHARES.closeness * bestSpanWorth(hits, worth);
    return { total: total + closeness + pairs, matches: [...matches.values()], closeness, pairs };
  };
}

/**
 * The terms that are worth looking up: the most distinctive first, until their lists in the index get too long to read.
 */
export function lookupTerms(terms: readonly WeighedTerm[], maxPostings: number): string[] {
  let postings = 0;
  return terms
    .filter(({ passages }) => passages > 0)
    .sort((a, b) => b.weight * b.rarity - a.weight * a.rarity)
    .slice(0, 32)
    .filter(({ passages }, index) => {
      if (index > 0 && postings + passages > maxPostings) return false;
      postings += passages;
      return true;
    })
    .map(({ term }) => term);
}
