import { lstatSync, readdirSync, type Stats } from "node:fs";
import { isAbsolute } from "node:path";
import { codeOf } from "../../memory-error.ts";
import { isIgnored, isMarkdown, KIND_FOLDERS, nameOf, SUPERSEDED_FOLDER } from "../../records/layout.ts";
import { isMissing, statIfPresent } from "../files/read-file.ts";
import { folderOf, isUnder, type Places, pathIn, placeOf, realInside, scopeOf } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { isSettled, stampOf, UNSETTLED } from "./stamps.ts";

export interface ChangedFile {
  name: string;
  stamp: number;
  size: number;
  /** Set if the cache holds an earlier state of it. */
  isKnown?: boolean;
  /** Why it must not be read, if so. */
  refusal?: string;
}

/** How a folder differs from the cache. */
export interface FolderChange {
  path: string;
  /** Nothing if the folder is gone. */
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

const FIRST: readonly string[] = Object.values(KIND_FOLDERS);

/** Rules first, newer months before older ones, and retired decisions after their successors. */
function byUrgency(a: string, b: string): number {
  const rank = (name: string): number => (name === SUPERSEDED_FOLDER ? 99 : FIRST.indexOf(name) + 1 || 50);
  return rank(nameOf(a)) - rank(nameOf(b)) || (a < b ? 1 : -1);
}

/** A link may lead to a file of the project, never out of it: a cloned repository is not trusted. */
function followLink(places: Places, path: string, absolute: string): Stats | string {
  const stats = statIfPresent(absolute);
  if (!stats) return "It is a link to nothing.";
  if (!stats.isFile()) return "It is a link to a folder, which is not followed.";
  if (scopeOf(places, path).scope !== "shared") return stats;
  return realInside(places.root, absolute) ? stats : "It is a link that leads out of the project.";
}

/** Which of a folder's entries count: in memory's own all but leftovers, in a linked one Markdown, else the linked files. */
function namesIn(places: Places, path: string, absolute: string): string[] {
  const { inner, isLinked } = scopeOf(places, path);
  if (!isLinked) return readdirSync(absolute).filter((name) => !isIgnored(name, !inner));
  const named = places.links.filter((link) => folderOf(link) === path).map(nameOf);
  if (!places.links.some((link) => isUnder(link, path))) return named;
  const found = readdirSync(absolute, { withFileTypes: true }).filter(
    (entry) =>
      !isIgnored(entry.name, false) && (entry.isDirectory() ? entry.name !== "node_modules" : isMarkdown(entry.name)),
  );
  return [...new Set([...found.map(({ name }) => name), ...named])];
}

function listFolder(places: Places, path: string, absolute: string): { files: ChangedFile[]; folders: string[] } {
  const files: ChangedFile[] = [];
  const folders: string[] = [];
  let names: string[];
  try {
    names = namesIn(places, path, absolute);
  } catch (error) {
    const refusal = `The folder cannot be read (${codeOf(error)}).`;
    return { files: isMissing(error) ? [] : [{ name: "", stamp: UNSETTLED, size: 0, refusal }], folders };
  }
  for (const name of names) {
    const own = lstatSync(`${absolute}/${name}`, { throwIfNoEntry: false });
    if (!own) continue;
    if (own.isDirectory()) {
      folders.push(pathIn(path, name));
      continue;
    }
    const found = own.isFile()
      ? own
      : own.isSymbolicLink()
        ? followLink(places, pathIn(path, name), `${absolute}/${name}`)
        : "It is not a regular file.";
    if (typeof found === "string") files.push({ name, stamp: stampOf(own), size: 0, refusal: found });
    else files.push({ name, stamp: isSettled(found) ? stampOf(found) : UNSETTLED, size: found.size });
  }
  return { files, folders };
}

export function cachedTotal(cache: Database, folderKey: number): { count: number; total: number } {
  const sql = "SELECT count(*) count, total(stamp) total FROM files WHERE folder = ?";
  return cache.get(sql, folderKey) ?? { count: 0, total: 0 };
}

/** For a folder with the same entries as before. This runs for every file of the store, so it does the least that it can. */
function areFilesSame(cache: Database, folderKey: number, absolute: string): boolean {
  const sql = "SELECT group_concat(name, '/') names, total(stamp) total FROM files WHERE folder = ?";
  const { names, total } = cache.get<{ names: string | null; total: number }>(sql, folderKey) ?? {};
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
  const oldStamps: number[] = JSON.parse(row?.stamps ?? "[]");
  const old = new Map((JSON.parse(row?.names ?? "[]") as string[]).map((name, index) => [name, oldStamps[index]]));
  const changed = files.filter((file) => {
    const same = file.stamp !== UNSETTLED && old.get(file.name) === file.stamp;
    file.isKnown = old.delete(file.name);
    return !same;
  });
  return { total, changed, removed: [...old.keys()] };
}

/**
 * The folders that differ from the cache, most urgent first. A folder's own stamp misses edits made in place,
 * so `isSuspect` names those whose files are checked regardless.
 */
export function* scan(
  cache: Database,
  places: Places,
  isSuspect: (folder: string) => boolean,
): Generator<FolderChange> {
  const unseen = new Map(cache.all<KnownFolder>("SELECT key, path, stamp FROM folders").map((row) => [row.path, row]));
  const children = new Map<string, string[]>();
  for (const path of unseen.keys()) {
    const parent = folderOf(path);
    children.set(parent, [...(children.get(parent) ?? []), path]);
  }
  const { shared, private: own, global } = places.folders;
  // A link is reached through its folder, which lists only what is linked.
  const holders = new Set(places.links.map(folderOf));
  const pending = [...holders, shared, global, own];
  const seen = new Set<string>();
  const isWanted = (path: string): boolean =>
    !scopeOf(places, path).isLinked ||
    ((holders.has(path) || places.links.some((link) => isUnder(link, path))) &&
      (isAbsolute(path) || realInside(places.root, path) !== undefined));
  const queue = (folders: string[]): void => {
    // Past chats wait until every scope's records are in.
    for (const folder of folders.sort(byUrgency).reverse())
      pending[nameOf(folder) === KIND_FOLDERS.chat ? "unshift" : "push"](folder);
  };
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    if (seen.has(path) || !isWanted(path)) continue;
    seen.add(path);
    const absolute = placeOf(places, path);
    const stats = statIfPresent(absolute);
    if (!stats?.isDirectory()) continue;
    const known = unseen.get(path);
    unseen.delete(path);
    const stamp = isSettled(stats) ? stampOf(stats) : UNSETTLED;
    const isSame = stamp !== UNSETTLED && stamp === known?.stamp;
    if (isSame && (!isSuspect(path) || areFilesSame(cache, known.key, absolute))) {
      queue(children.get(path) ?? []);
      continue;
    }
    const { files, folders } = listFolder(places, path, absolute);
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

/** Those of some files that differ from what the cache read. */
export function changedFiles(cache: Database, places: Places, paths: readonly string[]): string[] {
  if (!paths.length) return [];
  const split = paths.map((path) => [folderOf(path), nameOf(path)]);
  const sql = `SELECT json_group_array((SELECT files.stamp FROM folders JOIN files ON folder = folders.key
    WHERE folders.path = value ->> 0 AND name = value ->> 1)) stamps FROM json_each(?)`;
  const stamps: (number | null)[] = JSON.parse(
    cache.get<{ stamps: string }>(sql, JSON.stringify(split))?.stamps ?? "[]",
  );
  return paths.filter((path, index) => {
    const stats = statIfPresent(placeOf(places, path));
    return stamps[index] !== (stats ? stampOf(stats) : null);
  });
}
