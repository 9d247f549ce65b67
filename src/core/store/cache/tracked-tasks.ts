// What the cache keeps for tasks that come from another tracker: their ids there, and how copies' originals have changed.
import type { OriginalNow, ParsedRecord } from "../../records/record.ts";
import type { Zone } from "../../records/times.ts";
import { foldedId, shortId, shownId } from "../../records/tracker-ids.ts";
import { statIfPresent } from "../files/read-file.ts";
import { type Places, placeOf } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { parseCached, readMeta, writeMeta } from "./cache.ts";
import type { CachedRecord } from "./queries.ts";
import { stateOf } from "./read-with.ts";

/** For one file that tasks were copied from. `basis` changes when that file or one of the copies does. */
interface Comparison {
  basis: string;
  changed: Record<string, OriginalNow>;
}

const COMPARISONS = "copied-tasks";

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

/** Gives each task its `original` and its `trackerIds`, where it has them. */
export function addTrackerFields(cache: Database, tasks: readonly CachedRecord[]): void {
  if (!tasks.length) return;
  const linksOf = ({ parent, after = [] }: CachedRecord): string[] => [...(parent ? [parent] : []), ...after];
  const sql = `SELECT json_group_array(json_object('id', id, 'title', fields ->> 'title', 'trackerId', fields ->> 'trackerId')) found
    FROM records WHERE id IN (SELECT value FROM json_each(?)) AND fields ->> 'trackerId' IS NOT NULL`;
  const row = cache.get<{ found: string }>(sql, JSON.stringify([...new Set(tasks.flatMap(linksOf))]));
  const shown = new Map(parseCached<CachedRecord[]>(row?.found ?? "[]").map((task) => [task.id, shownId(task)]));
  const comparisons = new Map(readMeta<[string, Comparison][]>(cache, COMPARISONS));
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
  const before = new Map(readMeta<[string, Comparison][]>(cache, COMPARISONS));
  const now = new Map<string, Comparison>();
  for (const { source, copies } of cache.all<{ source: string; copies: string }>(sql)) {
    const file = placeOf(places, source);
    const basis = `${copies} ${stateOf(file)}`;
    const known = before.get(source);
    const stats = statIfPresent(file);
    if (!stats) continue;
    if (known?.basis !== basis && !defers(source, stats.size)) {
      const { changedOriginals } = await import("./originals.ts");
      now.set(source, { basis, changed: changedOriginals(cache, places, zone, source) });
    } else if (known) now.set(source, known);
  }
  const isSame = now.size === before.size && [...now].every(([source, each]) => before.get(source) === each);
  if (!isSame) writeMeta(cache, COMPARISONS, [...now]);
}
