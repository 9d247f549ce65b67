import type { Advice } from "./action.ts";
import { clip } from "./lines.ts";
import { MemoryError } from "./memory-error.ts";

interface PrefixSearch<Item> {
  /** What an item is called in an error, such as "draft". */
  noun: string;
  idsOf(item: Item): readonly string[];
  /** The next step, given the items that matched: none, or several. */
  adviceFor(matches: readonly Item[]): Advice & { hint: string };
}

/** The item that has `ref` as its id, or else the only one whose id starts with it. */
export function findByPrefix<Item>(
  items: readonly Item[],
  ref: string,
  { noun, idsOf, adviceFor }: PrefixSearch<Item>,
): Item {
  const exact = items.filter((item) => idsOf(item).includes(ref));
  const matches = exact.length ? exact : items.filter((item) => idsOf(item).some((id) => id.startsWith(ref)));
  const [first] = matches;
  if (first === undefined)
    throw new MemoryError("not-found", `No ${noun} has the id "${clip(ref, 60)}".`, adviceFor(matches));
  if (matches.length > 1)
    throw new MemoryError("ambiguous", `"${ref}" starts the ids of ${matches.length} ${noun}s.`, adviceFor(matches));
  return first;
}
