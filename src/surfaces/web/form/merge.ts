// Merges what a person typed with what someone else changed meanwhile.

import { diff3Merge } from "node-diff3";
import { splitLines } from "../../../core/records/lines.ts";

type Texts<Typed> = Record<keyof Typed, string>;

export interface Merge<Typed> {
  /** Both sides' changes. Where they clash, it has the person's. */
  merged: Typed;
  /** What the person's next save is to be compared with. */
  base: Typed;
  /** What the other side has in each place where they clash. */
  clashes: { field: string; theirs: string }[];
}

/** A diff takes changes to neighbouring lines for one change, so those are compared line by line. */
function mergeNeighbours(mine: string[], base: string[], theirs: string[]): string[] | undefined {
  if (mine.length !== base.length || theirs.length !== base.length) return undefined;
  const clashes = base.some((line, at) => new Set([line, mine[at], theirs[at]]).size === 3);
  return clashes ? undefined : mine.map((line, at) => (line === base[at] ? (theirs[at] ?? line) : line));
}

export function merge<Typed extends Texts<Typed>>(base: Typed, mine: Typed, theirs: Typed): Merge<Typed> {
  const merged = { ...mine };
  const clashes: Merge<Typed>["clashes"] = [];
  for (const field of Object.keys(theirs) as (keyof Typed & string)[]) {
    if (theirs[field] === base[field]) continue;
    const regions = diff3Merge(splitLines(mine[field]), splitLines(base[field]), splitLines(theirs[field]));
    const lines = regions.flatMap(({ ok = [], conflict }) => {
      if (!conflict) return ok;
      const both = mergeNeighbours(conflict.a, conflict.o, conflict.b);
      if (!both) clashes.push({ field, theirs: conflict.b.join("\n") });
      return both ?? conflict.a;
    });
    Object.assign(merged, { [field]: lines.join("\n") });
  }
  return { merged, base: theirs, clashes };
}
