// What the cache keeps for tasks that come from another tracker: their ids there, and how copies' originals have changed.

import type { ParsedRecord } from "../../records/record.ts";
import type { Originals } from "../../records/tasks/copied-tasks.ts";
import { foldedId, MAIN_TAG, shortId, shownId, withTag } from "../../records/tasks/tracker-ids.ts";
import type { Zone } from "../../records/times.ts";
import { statIfPresent } from "../files/read-file.ts";
import { type Places, placeOf } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { parseCached, readMeta, writeMeta } from "./cache.ts";
import type { CachedRecord } from "./queries.ts";
import { stateOf } from "./read-with.ts";

/** For one file that tasks were copied from. `basis` changes when that file, one that it is read with or a copy does. */
interface Comparison extends Originals {
  basis: string;
  readWith: string[];
}

const COMPARISONS = "copied-tasks";

export function comparisonsIn(cache: Database): Map<string, Comparison> {
  return new Map(readMeta<[string, Comparison][]>(cache, COMPARISONS));
}

export function indexTask(cache: Database, key: number, { trackerId, source, path }: ParsedRecord): void {
  const sql = "INSERT OR IGNORE INTO links VALUES (?, ?, ?)";
  for (const id of trackerId ? [foldedId(trackerId), shortId(trackerId)] : []) cache.run(sql, key, "tracker-id", id);
  if (source && source !== path) cache.run(sql, key, "copied-from", source);
}

/** Sorts a tracker's files by number, so that TASK-2 comes before TASK-10. */
export function fileOrderOf([first]: readonly { record: ParsedRecord }[]): string | undefined {
  if (!first || shownId(first.record) === first.record.id) return undefined;
  return foldedId(shownId(first.record)).replace(/\d+/g, (digits) => digits.padStart(9, "0"));
}

/** The keys of the tasks that have one of these folded ids in their tracker, with its prefix or without. */
export function keysByTrackerId(cache: Database, ids: readonly string[]): number[] {
  const sql =
    "SELECT DISTINCT record FROM links WHERE relation = 'tracker-id' AND target IN (SELECT value FROM json_each(?))";
  return ids.length ? cache.all<{ record: number }>(sql, JSON.stringify(ids)).map(({ record }) => record) : [];
}

type Above = Pick<CachedRecord, "id" | "status" | "parent" | "source" | "notReady" | "notBefore">;

function markHeldSteps(cache: Database, tasks: readonly CachedRecord[], comparisons: Map<string, Comparison>): void {
  const parents = new Set(tasks.flatMap(({ parent, status }) => (parent && status === "open" ? parent : [])));
  if (!parents.size) return;
  const sql = `WITH RECURSIVE above(id) AS (
      SELECT value FROM json_each(?) UNION SELECT fields ->> 'parent' FROM records JOIN above USING (id)
    ) SELECT id, status, fields FROM records WHERE id IN above`;
  const rows = cache.all<Pick<Above, "id" | "status"> & { fields: string }>(sql, JSON.stringify([...parents]));
  const byId = new Map(rows.map(({ id, status, fields }) => [id, { ...parseCached<Above>(fields), id, status }]));
  for (const task of tasks) {
    const seen = new Set<Above>();
    for (let above = byId.get(task.parent ?? ""); above && !seen.has(above); above = byId.get(above.parent ?? "")) {
      seen.add(above);
      const { status, notReady, notBefore } = comparisons.get(above.source ?? "")?.changed[above.id] ?? above;
      if (status === "open" && (notReady || notBefore)) task.heldAbove ??= { notReady, notBefore };
    }
  }
}

/** Gives each task its `original`, its `trackerIds` and `heldAbove`, where it has them. */
export function addTrackerFields(cache: Database, tasks: readonly CachedRecord[]): void {
  if (!tasks.length) return;
  const linksOf = ({ parent, after = [] }: CachedRecord): string[] => [...(parent ? [parent] : []), ...after];
  const sql = `SELECT json_group_array(json_object('id', id, 'title', fields ->> 'title', 'trackerId', fields ->> 'trackerId', 'source', fields ->> 'source')) found
    FROM records WHERE id IN (SELECT value FROM json_each(?)) AND fields ->> 'trackerId' IS NOT NULL`;
  const row = cache.get<{ found: string }>(sql, JSON.stringify([...new Set(tasks.flatMap(linksOf))]));
  const linked = parseCached<CachedRecord[]>(row?.found ?? "[]");
  const comparisons = comparisonsIn(cache);
  // While another tag is current, a plain number would name that tag's task.
  for (const task of [...tasks, ...linked]) {
    const { currentTag = MAIN_TAG } = comparisons.get(task.source ?? "") ?? {};
    if (task.trackerId && currentTag !== MAIN_TAG) task.trackerId = withTag(task.trackerId);
  }
  const shown = new Map(linked.map((task) => [task.id, shownId(task)]));
  markHeldSteps(cache, tasks, comparisons);
  for (const task of tasks) {
    const named = linksOf(task).filter((id) => (shown.get(id) ?? id) !== id);
    if (named.length) task.trackerIds = Object.fromEntries(named.map((id) => [id, shown.get(id) ?? id]));
    const original = comparisons.get(task.source ?? "")?.changed[task.id];
    if (original) task.original = original;
  }
}

/** Compares copied tasks with their originals, where either has changed. `defers` may put off a file of that size. */
export async function compareCopies(
  cache: Database,
  places: Places,
  zone: Zone,
  defers: (path: string, bytes: number) => boolean,
): Promise<void> {
  const sql =
    "SELECT target source, count(*) || ' ' || max(record) copies FROM links WHERE relation = 'copied-from' GROUP BY target";
  const before = comparisonsIn(cache);
  const now = new Map<string, Comparison>();
  for (const { source, copies } of cache.all<{ source: string; copies: string }>(sql)) {
    const file = placeOf(places, source);
    const own = [copies, stateOf(file)];
    const known = before.get(source);
    const basis = [...own, ...(known?.readWith ?? []).map(stateOf)].join("\n");
    const stats = statIfPresent(file);
    if (!stats) continue;
    if (known?.basis !== basis && !defers(source, stats.size)) {
      const { readOriginals } = await import("./originals.ts");
      const others = new Map<string, string>();
      const originals = readOriginals(cache, places, zone, source, (other) =>
        others.set(other, others.get(other) ?? stateOf(other)),
      );
      now.set(source, { ...originals, basis: [...own, ...others.values()].join("\n"), readWith: [...others.keys()] });
    } else if (known) now.set(source, known);
  }
  const isSame = now.size === before.size && [...now].every(([source, each]) => before.get(source) === each);
  if (!isSame) writeMeta(cache, COMPARISONS, [...now]);
}
