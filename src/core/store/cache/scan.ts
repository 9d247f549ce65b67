import { lstatSync } from "node:fs";
import { isAbsolute } from "node:path";
import { KIND_FOLDERS, nameOf, SUPERSEDED_FOLDER } from "../../records/layout.ts";
import { statIfPresent } from "../files/read-file.ts";
import { folderOf, isUnder, linkReaches, memoryOf, type Places, placeOf, realInside, scopeOf } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { parseCached } from "./cache.ts";
import { ignoreChecker } from "./ignored.ts";
import { type ListedFile, listFolder } from "./list-folder.ts";
import { isSettled, stampOf, UNSETTLED } from "./stamps.ts";
import { MAINLINE_FOLDER } from "./unreviewed.ts";

export interface ChangedFile extends ListedFile {
  /** Set if the cache holds an earlier state of it. */
  isKnown?: boolean;
}

/** How a folder differs from the cache. */
export interface FolderChange {
  path: string;
  /** This is `undefined` if the folder is gone. */
  stamp: number | undefined;
  /** The sum of all its files' stamps. */
  total: number;
  changed: ChangedFile[];
  removed: string[];
}

interface KnownFolder {
  key: number;
  path: string;
  stamp: number;
}

const FOLDER_ORDER: readonly string[] = Object.values(KIND_FOLDERS);

/** Sorts rules first, newer months before older ones, and retired decisions after their successors. */
function byUrgency(a: string, b: string): number {
  const rank = (name: string): number => (name === SUPERSEDED_FOLDER ? 99 : FOLDER_ORDER.indexOf(name) + 1 || 50);
  return rank(nameOf(a)) - rank(nameOf(b)) || (a < b ? 1 : -1);
}

export function folderKey(cache: Database, path: string): number {
  const known = cache.get<{ key: number }>("SELECT key FROM folders WHERE path = ?", path);
  return known?.key ?? cache.run("INSERT INTO folders (path, stamp) VALUES (?, ?)", path, UNSETTLED);
}

export function cachedTotal(cache: Database, key: number): { count: number; total: number } {
  const sql = "SELECT count(*) count, total(stamp) total FROM files WHERE folder = ?";
  return cache.get(sql, key) ?? { count: 0, total: 0 };
}

/**
 * Whether a folder's files are unchanged, given that it has the same entries as before. This runs for every file of the
 * store, so it does the least that it can.
 */
function areFilesSame(cache: Database, key: number, absolute: string): boolean {
  const sql = "SELECT group_concat(name, '/') names, total(stamp) total FROM files WHERE folder = ?";
  const { names, total } = cache.get<{ names: string | null; total: number }>(sql, key) ?? {};
  let sum = 0;
  try {
    for (const name of names?.split("/") ?? []) sum += stampOf(lstatSync(`${absolute}/${name}`));
  } catch {
    return false;
  }
  return sum === total;
}

function compare(cache: Database, known: KnownFolder | undefined, files: ChangedFile[]) {
  const total = files.reduce((sum, { stamp }) => sum + stamp, 0);
  if (!known) return { total, changed: files, removed: [] };

  const sql = "SELECT json_group_array(name) names, json_group_array(stamp) stamps FROM files WHERE folder = ?";
  const row = cache.get<{ names: string; stamps: string }>(sql, known.key);
  const oldStamps: number[] = parseCached(row?.stamps ?? "[]");
  const old = new Map(parseCached<string[]>(row?.names ?? "[]").map((name, index) => [name, oldStamps[index]]));
  const changed = files.filter((file) => {
    const same = file.stamp !== UNSETTLED && old.get(file.name) === file.stamp;
    file.isKnown = old.delete(file.name);
    return !same;
  });
  return { total, changed, removed: [...old.keys()] };
}

/**
 * The folders that differ from the cache, most urgent first. A folder's own stamp misses edits made in place,
 * so `isSuspect` names those whose files are checked regardless. `isSkipped` names those that are left for another time.
 */
export function* scan(
  cache: Database,
  places: Places,
  isSuspect: (folder: string) => boolean,
  isSkipped: (folder: string) => boolean,
): Generator<FolderChange> {
  const unseen = new Map(cache.all<KnownFolder>("SELECT key, path, stamp FROM folders").map((row) => [row.path, row]));
  unseen.delete(MAINLINE_FOLDER);
  const children = new Map<string, string[]>();
  for (const path of unseen.keys()) {
    const parent = folderOf(path);
    const siblings = children.get(parent) ?? [];
    siblings.push(path);
    children.set(parent, siblings);
  }
  const { shared, private: own, global } = places.folders;
  // A link is reached through its folder, which lists only what is linked.
  const linkParents = new Set(places.links.map(folderOf));
  const ofRelatives = places.relatives.flatMap((each) => [memoryOf(each), each.privateFolder ?? []].flat());
  const pending = [...linkParents, ...ofRelatives, shared, global, own];
  const seen = new Set<string>();
  const checkIgnored = ignoreChecker(cache, places);
  const isWanted = (path: string): boolean =>
    !scopeOf(places, path).isLinked ||
    ((linkParents.has(path) || places.links.some((link) => linkReaches(link, path))) &&
      (isAbsolute(path) || realInside(places.root, path) !== undefined));
  const queue = (folders: string[]): void => {
    // Past chats wait until every scope's records are in.
    for (const folder of folders.sort(byUrgency).reverse()) {
      if (nameOf(folder) === KIND_FOLDERS.chat) pending.unshift(folder);
      else pending.push(folder);
    }
  };
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    if (seen.has(path) || !isWanted(path)) continue;
    seen.add(path);
    if (isSkipped(path)) {
      for (const known of unseen.keys()) if (isUnder(path, known)) unseen.delete(known);
      continue;
    }
    const absolute = placeOf(places, path);
    const stats = statIfPresent(absolute);
    if (!stats?.isDirectory()) continue;
    const known = unseen.get(path);
    unseen.delete(path);
    const stamp = isSettled(stats) ? stampOf(stats) : UNSETTLED;
    const isSame = stamp !== UNSETTLED && stamp === known?.stamp;
    // Git may have begun to ignore a linked file that is itself the same.
    if (isSame && (!isSuspect(path) || (!scopeOf(places, path).isLinked && areFilesSame(cache, known.key, absolute)))) {
      queue(children.get(path) ?? []);
      continue;
    }
    const { files, folders } = listFolder(places, path, checkIgnored);
    const difference = compare(cache, known, files);
    // A subfolder that the cache has not met must be found again if this scan is cut short.
    const hasNew = folders.some((folder) => !unseen.has(folder));
    if (!isSame || hasNew || difference.changed.length || difference.removed.length) {
      yield { path, stamp: hasNew ? UNSETTLED : stamp, ...difference };
    }
    queue(folders);
  }
  for (const known of unseen.values()) yield { path: known.path, stamp: undefined, ...compare(cache, known, []) };
}

/** Returns the paths whose files differ from what the cache read. */
export function changedFiles(cache: Database, places: Places, paths: readonly string[]): string[] {
  if (!paths.length) return [];
  const split = paths.map((path) => [folderOf(path), nameOf(path)]);
  const sql = `SELECT json_group_array((SELECT files.stamp FROM folders JOIN files ON folder = folders.key
    WHERE folders.path = value ->> 0 AND name = value ->> 1)) stamps FROM json_each(?)`;
  const stamps: (number | null)[] = parseCached(
    cache.get<{ stamps: string }>(sql, JSON.stringify(split))?.stamps ?? "[]",
  );
  return paths.filter((path, index) => {
    const stats = statIfPresent(placeOf(places, path));
    return stamps[index] !== (stats ? stampOf(stats) : null);
  });
}
