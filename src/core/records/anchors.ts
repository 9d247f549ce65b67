// The id of a linked or hand-named record comes from its file's name and its title. So a link to one also notes hashes
// of its words, by which it is found again after a rename.

import { derivedId } from "./hash.ts";
import { hasIdInName } from "./ids.ts";
import { oneLine } from "./lines.ts";
import type { ParsedRecord } from "./record.ts";

type Worded = Pick<ParsedRecord, "id" | "kind" | "path" | "origin" | "title" | "body">;

/**
 * Returns none for a record whose id cannot change, or that is another project's. Only a decision is known by its title
 * alone, since sections of other files often share one, such as "Testing".
 */
export function wordHashesOf({ kind, path, origin, title, body }: Worded): string[] {
  if (hasIdInName(path) || origin) return [];
  const texts = new Set([body || title, ...(kind === "decision" ? [title] : [])]);
  return [...texts].map((text) => derivedId(`${kind}\n${oneLine(text)}`));
}

/** The `anchors` for links to these records, each as `ID@HASH`. */
export function anchorsTo(targets: readonly Worded[]): string[] {
  return targets.flatMap((target) => wordHashesOf(target).map((hash) => `${target.id}@${hash}`));
}
