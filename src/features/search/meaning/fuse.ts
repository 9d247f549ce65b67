// Reciprocal rank fusion. It reads only places in lists, so their scores need no common scale.

const DAMPING = 60;

export interface Fused<Item> {
  item: Item;
  /** Its place in each list, from 1. */
  ranks: (number | undefined)[];
  /** A first place is worth 1. */
  points: number;
}

/** Each item of some ranked lists once, best first. Ties go to the earlier list. */
export function fuse<Item>(lists: readonly (readonly Item[])[], keyOf: (item: Item) => string): Fused<Item>[] {
  const fused = new Map<string, Fused<Item>>();
  for (const [list, items] of lists.entries()) {
    for (const [index, item] of items.entries()) {
      const entry = fused.get(keyOf(item)) ?? { item, ranks: [], points: 0 };
      if (entry.ranks[list]) continue;
      entry.ranks[list] = index + 1;
      entry.points += (DAMPING + 1) / (DAMPING + index + 1);
      fused.set(keyOf(item), entry);
    }
  }
  return [...fused.values()].sort((a, b) => b.points - a.points);
}
