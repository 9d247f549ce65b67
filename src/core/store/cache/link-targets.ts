// Finds the record that a link names, as the project that has the link would.

import { posix } from "node:path";
import { idInLink, KEPT_ID_CHARS } from "../../records/ids.ts";
import { nameOf, stemOf } from "../../records/layout.ts";
import { idElsewhere, stepsUp } from "../../records/relatives.ts";
import type { Database } from "../sqlite.ts";

export const IS_STATEMENT = "kind IN ('rule', 'decision', 'fact')";
/** A record's `projectFolder`, which is "" for this project's own. */
export const PROJECT_FOLDER = "coalesce(fields ->> 'projectFolder', '')";
const COLUMNS = `id, fields ->> 'path' path, scope, ${PROJECT_FOLDER} folder`;

export interface LinkEnd {
  id: string;
  folder: string;
}

type Statement = LinkEnd & { path: string; scope: string };

/** How far a link reaches for a record: to its own project, then up, and only from this project down. */
function distance(from: LinkEnd, to: Statement): number | undefined {
  if (from.folder && to.scope !== "shared" && !to.folder) return undefined;
  return stepsUp(from.folder, to.folder) ?? (from.folder ? undefined : Number.MAX_SAFE_INTEGER);
}

/** Those of some records that lie in the nearest project that has any. */
function nearest(from: LinkEnd, records: readonly Statement[]): Statement[] {
  const least = Math.min(...new Set(records.flatMap((record) => distance(from, record) ?? [])));
  return records.filter((record) => distance(from, record) === least);
}

/**
 * A hand-written link may give a record's id, the start of its id, or its file's name. `from` is the record that has
 * the link. If that is another project's, `ownPlace` must be this one's root from the top of the repository.
 */
export function targetFinder(cache: Database, ownPlace = ""): (target: string, from?: LinkEnd) => LinkEnd | undefined {
  const hasId = (record: Statement, id: string, from: LinkEnd): boolean => {
    if (record.path.endsWith(`--${id}.md`)) return true;
    if (!from.folder) return record.id.startsWith(id);
    if (id.length < 10) return true;
    if (record.folder === from.folder) return record.id === idElsewhere(posix.join(ownPlace, from.folder), id);
    return id === (record.folder ? record.id : idElsewhere(ownPlace, record.id));
  };
  const byId = (id: string, from: LinkEnd): Statement | undefined => {
    const start = id.slice(0, KEPT_ID_CHARS);
    const sql = `SELECT ${COLUMNS} FROM records INDEXED BY records_by_id WHERE id >= ? AND id < ? AND ${IS_STATEMENT}`;
    const alike = id ? cache.all<Statement>(sql, start, `${start}~`) : [];
    const [first, ...others] = nearest(
      from,
      alike.filter((record) => hasId(record, id, from)),
    );
    return others.every((other) => other.id === first?.id) ? first : undefined;
  };
  let byStem: Map<string, Statement[]> | undefined;
  const byName = (name: string, from: LinkEnd): Statement | undefined => {
    if (!byStem) {
      byStem = new Map();
      for (const record of cache.all<Statement>(`SELECT ${COLUMNS} FROM records WHERE ${IS_STATEMENT} ORDER BY path`))
        byStem.set(stemOf(record.path), [...(byStem.get(stemOf(record.path)) ?? []), record]);
    }
    const named = byStem.get(name) ?? [];
    // An override may have the name of the file that it overrides.
    const others = named.filter(({ id }) => id !== from.id);
    return nearest(from, others).at(-1) ?? named.find(({ id }) => id === from.id);
  };
  return (target, from = { id: "", folder: "" }) =>
    byId(idInLink(target), from) ?? byName(nameOf(target), from) ?? byName(stemOf(target), from);
}
