// Follows links to records whose ids have changed, by the hashes of their words.

import type { Database } from "../sqlite.ts";
import { parseCached } from "./cache.ts";

export interface Renaming {
  /** The record that has the link. */
  from: string;
  oldId: string;
  newId: string;
}

/** For each link whose target is gone, the records that have that target's words now. */
export function renamings(cache: Database): Renaming[] {
  const anchored = cache.all<{ id: string; scope: string; anchors: string }>(
    `SELECT DISTINCT id, scope, fields -> 'anchors' anchors FROM links JOIN records ON key = record
     WHERE relation IN ('supersedes', 'amends') AND anchors IS NOT NULL AND fields ->> 'origin' IS NULL`,
  );
  const sql = `SELECT id FROM links JOIN records ON key = record
    WHERE relation = 'worded' AND target = ? AND scope = ? AND id != ? AND NOT EXISTS (SELECT 1 FROM records WHERE id = ?)`;
  return anchored.flatMap(({ id: from, scope, anchors }) =>
    parseCached<string[]>(anchors).flatMap((anchor) => {
      const [oldId = "", hash = ""] = anchor.split("@");
      return cache.all<{ id: string }>(sql, hash, scope, from, oldId).map(({ id }) => ({ from, oldId, newId: id }));
    }),
  );
}
