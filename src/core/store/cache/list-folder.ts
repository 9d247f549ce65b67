// Which files of a folder are read. A link can come with a branch, so it is followed only to what a branch could hold:
// a file inside the project that git does not ignore.

import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { resolve } from "node:path";
import { isIgnored, isMarkdown, MEMORY_FOLDER, mayBeStatements, nameOf } from "../../records/layout.ts";
import { shellWord } from "../../records/lines.ts";
import { codeOf } from "../../records/memory-error.ts";
import { isMissing, statIfPresent } from "../files/read-file.ts";
import {
  folderOf,
  isUnder,
  linkReaches,
  type Places,
  pathIn,
  pathInside,
  placeOf,
  realInside,
  realPath,
  scopeOf,
  withSlashes,
} from "../places.ts";
import type { IgnoreChecker } from "./ignored.ts";
import { isSettled, stampOf, UNSETTLED } from "./stamps.ts";

export interface ListedFile {
  name: string;
  stamp: number;
  size: number;
  /** Why it must not be read, if so. */
  refusal?: { message: string; fix: string };
}

const REPLACE_IT = "Put a readable file in its place, or remove it.";

/** A refused file gets another stamp than it would have had, so that the cache notices when a refusal starts or ends. */
function refused(name: string, stamp: number, message: string, fix = REPLACE_IT): ListedFile {
  return { name, stamp: stamp + 1, size: 0, refusal: { message, fix } };
}

/**
 * The entries of a folder that count. In a memory folder, that is all but the leftovers. In another project's, it is the statements. In a linked folder, it is the
 * Markdown files and subfolders. In any other, it is only the linked entries.
 */
function namesIn(places: Places, path: string, absolute: string): string[] {
  const { inner, isLinked, relative } = scopeOf(places, path);
  if (relative)
    return readdirSync(absolute, { withFileTypes: true })
      .filter((entry) => !entry.isSymbolicLink() && !isIgnored(entry.name, !inner))
      .map(({ name }) => name)
      .filter((name) => mayBeStatements(inner ? `${inner}/${name}` : name));
  if (!isLinked) return readdirSync(absolute).filter((name) => !isIgnored(name, !inner));
  const named = places.links.filter((link) => folderOf(link) === path).map(nameOf);
  if (!places.links.some((link) => linkReaches(link, path))) return named;
  const isFolder = (entry: Dirent): boolean =>
    entry.isDirectory() ||
    (entry.isSymbolicLink() && Boolean(statIfPresent(`${absolute}/${entry.name}`)?.isDirectory()));
  const found = readdirSync(absolute, { withFileTypes: true }).filter(
    (entry) =>
      !isIgnored(entry.name, false) && (isFolder(entry) ? entry.name !== "node_modules" : isMarkdown(entry.name)),
  );
  return [...new Set([...found.map(({ name }) => name), ...named])];
}

/** Returns the stats of the file that an entry is or leads to, or else a message that says why it is not a file. */
function fileAt(own: Stats, absolute: string): Stats | string {
  if (own.isFile()) return own;
  if (!own.isSymbolicLink()) return "It is not a regular file.";
  const stats = statIfPresent(absolute);
  if (!stats) return "It is a link to nothing.";
  return stats.isFile() ? stats : "It is a link to a folder, which is not followed.";
}

/** Where a path really is, from the project's root, or `undefined` if that is outside the project. */
function targetOf({ root }: Places, absolute: string): string | undefined {
  const real = realInside(root, absolute);
  return real && pathInside(root, real);
}

/**
 * Whether a link to a folder, among linked files, is followed. It must stay in the project and out of memory. Neither
 * one that leads upwards nor one behind another link is followed, so none can make a loop.
 */
export function followsFolderLink(root: string, absolute: string): boolean {
  const real = realInside(root, absolute);
  const parent = resolve(absolute, "..");
  if (!real || realPath(parent) !== parent || pathInside(real, parent) !== undefined) return false;
  return !pathInside(root, real)?.split("/").includes(MEMORY_FOLDER);
}

interface Followed {
  file: ListedFile;
  target: string;
  isSymbolicLink: boolean;
}

/**
 * Leaves out the files that git ignores. One that was linked by name is reported, unless the person also links it
 * privately.
 */
function withoutIgnored(
  places: Places,
  path: string,
  followed: readonly Followed[],
  check: IgnoreChecker,
): ListedFile[] {
  const { ignored, failure } = check(
    path,
    followed.map(({ target, file }) => ({ target, stamp: file.stamp })),
  );
  if (failure) return [refused("", UNSETTLED, `Its linked files were not read. ${failure.message}`, failure.fix)];
  const ignoredTargets = new Set(ignored);
  return followed.flatMap(({ file, target, isSymbolicLink }) => {
    if (!ignoredTargets.has(target)) return [file];
    const isNamed = isSymbolicLink || !scopeOf(places, path).isLinked || places.links.includes(pathIn(path, file.name));
    const isPersonal = places.links.some((link) => isUnder(link, withSlashes(placeOf(places, target))));
    if (!isNamed || isPersonal) return [];
    const message = `It is a link to ${target}, which git ignores, so it was not read.`;
    const privately = isMarkdown(target) ? ` To use that file privately: memslip import ${shellWord(target)}` : "";
    return [refused(file.name, file.stamp, message, `Remove the link.${privately}`)];
  });
}

export function listFolder(
  places: Places,
  path: string,
  check: IgnoreChecker,
): { files: ListedFile[]; folders: string[] } {
  const absolute = placeOf(places, path);
  let names: string[];
  try {
    names = namesIn(places, path, absolute);
  } catch (error) {
    const refusal = refused("", UNSETTLED, `The folder cannot be read (${codeOf(error)}).`);
    return { files: isMissing(error) ? [] : [refusal], folders: [] };
  }
  const { scope, isLinked } = scopeOf(places, path);
  // No branch can put a link among the person's own files outside the project.
  const inProject = scope === "shared" || isLinked ? pathInside(places.root, absolute) : undefined;
  const realFolder = inProject === undefined ? undefined : targetOf(places, absolute);
  const isThroughLink = realFolder !== inProject || (isLinked && scope === "shared");

  const files: ListedFile[] = [];
  const folders: string[] = [];
  const followed: Followed[] = [];
  for (const name of names) {
    const own = lstatSync(`${absolute}/${name}`, { throwIfNoEntry: false });
    if (!own) continue;
    const isFolderLink = isLinked && own.isSymbolicLink() && statIfPresent(`${absolute}/${name}`)?.isDirectory();
    if (own.isDirectory() || (isFolderLink && followsFolderLink(places.root, `${absolute}/${name}`))) {
      folders.push(pathIn(path, name));
      continue;
    }
    // Other people's layouts may hold such links. `import` names them, and they are no fault of memory's.
    if (isFolderLink) continue;
    const found = fileAt(own, `${absolute}/${name}`);
    if (typeof found === "string") {
      files.push(refused(name, stampOf(own), found));
      continue;
    }
    const file = { name, stamp: isSettled(found) ? stampOf(found) : UNSETTLED, size: found.size };
    const isSymbolicLink = own.isSymbolicLink();
    if (inProject === undefined || !(isSymbolicLink || isThroughLink)) {
      files.push(file);
      continue;
    }
    const target = targetOf(places, `${absolute}/${name}`);
    if (target) followed.push({ file, target, isSymbolicLink });
    else files.push(refused(name, stampOf(own), "It is a link that leads out of the project."));
  }
  return { files: followed.length ? [...files, ...withoutIgnored(places, path, followed, check)] : files, folders };
}
