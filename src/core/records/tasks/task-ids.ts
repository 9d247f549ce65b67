// The ids of checkboxes that have none written on their line.

import { derivedId } from "../hash.ts";
import { keyMaker } from "../ids.ts";
import type { ChecklistItem } from "./checklist.ts";

const idOf = (inner: string, key = ""): string => derivedId(`${inner.normalize("NFC")}\n${key}`);

export function keysByWords(items: readonly ChecklistItem[]): string[] {
  return items.map(({ title, writtenId }) => (writtenId ? "" : title)).map(keyMaker());
}

/** Keys made from each item's title and from its parent task, or else its heading. */
function keysByPlace(items: readonly ChecklistItem[]): string[] {
  const places: string[] = [];
  for (const { parent, heading, title } of items)
    places.push(derivedId(`${parent === undefined ? heading : places[parent]}\n${title}`));
  return places.map(keyMaker());
}

/** A key comes from the item's words. Where several have the same words, it comes from the place, so that it cannot move. */
export function itemKeys(items: readonly ChecklistItem[]): string[] {
  const counts = new Map<string, number>();
  for (const { title, writtenId } of items) if (!writtenId) counts.set(title, (counts.get(title) ?? 0) + 1);
  const byWords = keysByWords(items);
  const byPlace = [...counts.values()].some((count) => count > 1) ? keysByPlace(items) : [];
  return items.map(({ title }, index) => ((counts.get(title) ?? 0) > 1 ? byPlace : byWords)[index] ?? "");
}

export function itemIds(items: readonly ChecklistItem[], inner: string): string[] {
  const keys = itemKeys(items);
  return items.map(({ writtenId }, index) => writtenId || idOf(inner, keys[index]));
}

/** Each item's id by the other of the two ways. An `(AFTER: …)` mark that was written earlier may name it. */
export function spareIds(items: readonly ChecklistItem[], inner: string): (string[] | undefined)[] {
  if (items.every(({ writtenId }) => writtenId)) return [];
  const [keys, byWords, byPlace] = [itemKeys(items), keysByWords(items), keysByPlace(items)];
  return items.map(({ writtenId }, index) =>
    writtenId ? undefined : [idOf(inner, (keys[index] === byWords[index] ? byPlace : byWords)[index])],
  );
}
