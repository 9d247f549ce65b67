import type { Reader } from "../../../core/project/project.ts";
import type { Filter } from "../../../core/store/cache/queries.ts";
import { passagesWith } from "../../../core/store/cache/vectors.ts";
import { type Ranking, type Scored, scoredOf } from "../retrieve.ts";
import { fuse } from "./fuse.ts";
import type { Near } from "./meaning.ts";

const MAX_NEAR = 200;

/** The passages that are close to a query and pass a filter, closest first. */
export function nearPassages(
  { cache }: Reader,
  near: Near | undefined,
  score: Ranking["score"],
  filter?: Filter,
): Scored[] {
  const rows = near?.size ? passagesWith(cache, [...near.keys()], MAX_NEAR, filter) : [];
  return rows.map((row) => ({ ...scoredOf(row, score), similarity: near?.get(row.digest) }));
}

/** One ranking of both lists. Ties go to the words only if their best hit has most of the query's `termCount` terms. */
export function fused<Item extends Scored>(byWords: Item[], byMeaning: Item[], termCount: number): Item[] {
  if (!byMeaning.length) return byWords;
  const [words, meaning] =
    (byWords[0]?.score.matches.length ?? 0) > termCount / 2 ? ([0, 1] as const) : ([1, 0] as const);
  const lists = words ? [byMeaning, byWords] : [byWords, byMeaning];
  return fuse(lists, ({ key, part }) => `${key} ${part?.from} ${part?.text}`).map(({ item, ranks, points }) => ({
    ...item,
    similarity: byMeaning[(ranks[meaning] ?? 0) - 1]?.similarity,
    fusion: { points, wordRank: ranks[words], meaningRank: ranks[meaning] },
  }));
}
