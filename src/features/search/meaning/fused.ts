import type { Reader } from "../../../core/project/project.ts";
import type { Filter } from "../../../core/store/cache/queries.ts";
import { passagesWith } from "../../../core/store/cache/vectors.ts";
import { type Ranking, type Scored, scoredOf } from "../retrieve.ts";
import { fuse } from "./fuse.ts";
import type { Similarities } from "./meaning.ts";

const MAX_NEAR = 200;

/** The passages that are close to a query and pass a filter, closest first. */
export function nearPassages(
  { cache }: Reader,
  near: Similarities | undefined,
  score: Ranking["score"],
  filter?: Filter,
): Scored[] {
  const rows = near?.size ? passagesWith(cache, [...near.keys()], MAX_NEAR, filter) : [];
  return rows.map((row) => ({ ...scoredOf(row, score), similarity: near?.get(row.digest) }));
}

/** Merges the two rankings. Ties go to the keywords only if their best hit has most of the query's `termCount` terms. */
export function fuseRankings<Item extends Scored>(byWords: Item[], byMeaning: Item[], termCount: number): Item[] {
  if (!byMeaning.length) return byWords;
  const wordsFirst = (byWords[0]?.score.matches.length ?? 0) > termCount / 2;
  const lists = wordsFirst ? [byWords, byMeaning] : [byMeaning, byWords];
  return fuse(lists, ({ key, part }) => `${key} ${part?.from} ${part?.text}`).map(({ item, ranks, points }) => {
    const wordRank = ranks[wordsFirst ? 0 : 1];
    const meaningRank = ranks[wordsFirst ? 1 : 0];
    const similarity = meaningRank === undefined ? undefined : byMeaning[meaningRank - 1]?.similarity;
    return { ...item, similarity, fusion: { points, wordRank, meaningRank } };
  });
}
