// From a query to ranked records. Whatever looks records up by their words goes through `retrieve`.

import { tasksWithTrackerIds } from "../../core/project/find.ts";
import type { Reader } from "../../core/project/project.ts";
import { isFinished, isLive } from "../../core/records/record.ts";
import { parseCached } from "../../core/store/cache/cache.ts";
import type { CachedRecord, Filter } from "../../core/store/cache/queries.ts";
import { anyOf, corpusFor, matchPassages, type PassageRow, type Pool } from "../../core/store/cache/word-queries.ts";
import type { Part } from "../../core/text/passages.ts";
import type { Query } from "../../core/text/query.ts";
import {
  type Corpus,
  type IndexedFields,
  lookupTerms,
  type Score,
  scorerFor,
  type WeighedTerm,
  weigh,
} from "../../core/text/rank.ts";
import { CHAT_SIGN } from "../../core/text/terms.ts";

/** A chat's score is scaled down, because a record that someone chose to write matters more than a remark. */
const CHAT_WEIGHT = 0.6;
export const MAX_POSTINGS = 20_000;

export interface Ranking {
  corpus: Corpus;
  terms: WeighedTerm[];
  pools: readonly Pool[] | undefined;
  score: (fields: IndexedFields) => Score;
}

export interface Scored {
  key: number;
  id: string;
  instantMs: number;
  part: Part | undefined;
  score: Score;
  /** The passage's similarity to the query, if it is close in meaning. */
  similarity?: number | undefined;
  /** Where it stood in the two rankings, if there were two. */
  fusion?: { points: number; wordRank: number | undefined; meaningRank: number | undefined };
}

export interface RankedRecord extends Scored {
  record: CachedRecord;
  /** The superseded record that matched, if this one stands in for it. */
  replaces?: string;
}

export function rankingFor({ cache }: Reader, query: Query, pools?: readonly Pool[]): Ranking {
  const corpus = corpusFor(
    cache,
    query.terms.map(({ term }) => term),
    pools,
  );
  const terms = weigh(query, corpus);
  const scorer = scorerFor(query, terms, corpus);
  const score: Ranking["score"] = (fields) => {
    if (!fields.body.startsWith(CHAT_SIGN)) return scorer(fields);
    const plain = (text: string): string => text.replaceAll(CHAT_SIGN, "");
    return scorer(
      { title: plain(fields.title), tags: plain(fields.tags), cues: "", body: plain(fields.body) },
      CHAT_WEIGHT,
    );
  };
  return { corpus, terms, pools, score };
}

export function scoredOf(row: PassageRow, score: Ranking["score"]): Scored {
  const part = row.part ? parseCached<Part>(row.part) : undefined;
  return { key: row.record, id: row.id, instantMs: row.instant, part, score: score(row) };
}

/** Best first. Ties go to the newer. */
export function sortPassages(rows: readonly PassageRow[], score: Ranking["score"]): Scored[] {
  return rows
    .map((row) => scoredOf(row, score))
    .sort(
      (a, b) =>
        b.score.total - a.score.total ||
        b.instantMs - a.instantMs ||
        Number(a.id > b.id) - Number(a.id < b.id) ||
        (a.part?.from ?? 0) - (b.part?.from ?? 0),
    );
}

/** Keeps only the best passage of each record. */
export function oncePerRecord(ranked: readonly Scored[]): Scored[] {
  const seen = new Set<number>();
  return ranked.filter(({ key }) => !seen.has(key) && seen.add(key));
}

export interface Lookup {
  /** How many passages to take from the index. */
  count: number;
  /** The most common terms are left out of the look-up once this many passages would have to be read. */
  maxPostings?: number;
  filter?: Filter | undefined;
  /** Makes the index's query stricter. */
  narrow?: (match: string) => string;
}

/** The passages that hold any of a ranking's terms, best first. */
export function retrieve(
  { cache }: Reader,
  { terms, pools, score }: Ranking,
  { count, maxPostings = MAX_POSTINGS, filter, narrow = (match) => match }: Lookup,
): Scored[] {
  const any = lookupTerms(terms, maxPostings);
  return any.length ? sortPassages(matchPassages(cache, narrow(anyOf(any, pools)), count, filter), score) : [];
}

/** For terms that come from a statement rather than a typed query, so that all weigh the same. */
export function rankingForTerms(reader: Reader, terms: readonly string[], pools?: readonly Pool[]): Ranking {
  return rankingFor(reader, { terms: terms.map((term) => ({ term, word: term, weight: 1 })), pairs: [] }, pools);
}

/** The tasks that a text names by their ids in a tracker. Each is a hit whatever its words, and scores as the best other. */
export function namedTasks(reader: Reader, ids: readonly string[], total = 1): RankedRecord[] {
  return tasksWithTrackerIds(reader, ids).map((record) => {
    const { key, id, instantMs } = record;
    return { key, id, instantMs, record, part: undefined, score: { total, matches: [], closeness: 0, pairs: 0 } };
  });
}

const isShown = ({ status }: CachedRecord): boolean => isLive(status) || isFinished(status);

/** Loads the records lazily. Unless `all` is set, a superseded record is replaced by its successors, and any other that does not hold is dropped. */
export function* recordsOf({ select }: Reader, ranked: readonly Scored[], all = false): Generator<RankedRecord> {
  const given = new Set<string>();
  for (const each of ranked) {
    // The body of a long document is not needed, and can be large.
    const [record] = select({ keys: [each.key], withoutBody: Boolean(each.part) });
    const isReplaced = !all && record?.supersededBy !== undefined;
    if (!record || !(all || isReplaced || isShown(record))) continue;
    const current = isReplaced ? select({ ids: record.supersededBy }).filter(isShown) : [record];
    for (const shown of current.filter(({ id }) => !given.has(id))) {
      given.add(shown.id);
      yield { ...each, record: shown, ...(isReplaced && { replaces: record.id }) };
    }
  }
}

export function firstOf<Item>(items: Iterable<Item>, count: number, accepts: (item: Item) => boolean): Item[] {
  const first: Item[] = [];
  for (const item of items) {
    if (!accepts(item)) continue;
    first.push(item);
    if (first.length === count) break;
  }
  return first;
}

/** Returns the records that hold any of the terms, best first. Retired records are included, not replaced. */
export function recordsAbout(
  reader: Reader,
  terms: readonly string[],
  filter?: Filter,
  pools?: readonly Pool[],
): RankedRecord[] {
  const ranked = retrieve(reader, rankingForTerms(reader, terms, pools), { count: 30, filter });
  return [...recordsOf(reader, oncePerRecord(ranked), true)];
}
