import { datesIn } from "./dates.ts";
import { termsOfWord, wordsOf } from "./terms.ts";

// A long prompt states its subject at the start or the end; the middle is what was pasted.
const HEAD_CHARS = 2000;
const TAIL_CHARS = 500;
const EARLY_BOOST = 0.5;
const EARLY_TERMS = 10;

export interface QueryTerm {
  term: string;
  /** The word that it came from, as typed. */
  word: string;
  weight: number;
}

export interface Query {
  terms: QueryTerm[];
  /** Terms that stand next to each other, as indexes into `terms`. */
  pairs: [number, number][];
}

export function shortened(text: string): string {
  return text.length > HEAD_CHARS + TAIL_CHARS ? `${text.slice(0, HEAD_CHARS)}\n${text.slice(-TAIL_CHARS)}` : text;
}

/** A term weighs the square root of its count, and more if it comes early. */
export function parseQuery(written: string): Query {
  const text = shortened(written);
  const found = new Map<string, { index: number; word: string; count: number }>();
  const pairs = new Map<string, [number, number]>();
  let previous: number | undefined;
  for (const word of wordsOf(text)) {
    for (const term of termsOfWord(word)) {
      const entry = found.get(term) ?? { index: found.size, word, count: 0 };
      entry.count++;
      found.set(term, entry);
      if (previous !== undefined && previous !== entry.index)
        pairs.set(`${previous} ${entry.index}`, [previous, entry.index]);
      previous = entry.index;
    }
  }
  const terms = [...found].map(([term, { index, word, count }]) => ({
    term,
    word,
    weight: Math.sqrt(count) * (1 + EARLY_BOOST * Math.exp(-index / EARLY_TERMS)),
  }));
  const dates = new Map(datesIn(text).map((date) => [date.term, { ...date, word: date.term }]));
  return { terms: [...terms, ...dates.values()], pairs: [...pairs.values()] };
}
