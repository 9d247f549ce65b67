// Finds the projects above and below this one in its repository.

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Relative } from "../records/relatives.ts";
import { readMeta, writeMeta } from "./cache/cache.ts";
import { textIfPlain } from "./files/read-file.ts";
import { runGit } from "./git.ts";
import { CONFIG_PATH, clonePlaces, type Places, pathInside, privateFolderOf, realInside } from "./places.ts";
import { existingPrivateFolder } from "./private-folder.ts";
import type { Database } from "./sqlite.ts";

/** The folders that lead to a path, and the path itself. */
function foldersTo(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}

/** A link that came with a clone must not lead to another person's or project's memory. */
function isProject(top: string, folder: string): boolean {
  const config = join(top, folder, CONFIG_PATH);
  return existsSync(config) && realInside(top, config) === config;
}

function projectsAbove(top: string, own: string, inStash: readonly string[]): Relative[] {
  return ["", ...foldersTo(own).slice(0, -1)]
    .map((place) => ({
      place,
      folder: posix.relative(`/${own}`, `/${place}`),
      below: posix.relative(`/${place}`, `/${own}`),
    }))
    .filter(({ place, folder }) => isProject(top, place) || inStash.includes(`${folder}/${CONFIG_PATH}`));
}

function privateFolderAt(root: string, env: NodeJS.ProcessEnv): string | undefined {
  // The config may be in the middle of a merge, and so not be JSON. An id of this form cannot be a path.
  const projectId = /"projectId"\s*:\s*"([\w-]+)"/.exec(textIfPlain(join(root, CONFIG_PATH)) ?? "")?.[1];
  if (!projectId) return undefined;
  const clone = clonePlaces(root, env);
  const name = existingPrivateFolder(clone, projectId);
  return name && privateFolderOf(clone.home, name);
}

/** Adds the person's private folders. Finding one reads several files, so the answer is kept until a read `checksAll`. */
export function withPrivateFolders(
  relatives: readonly Relative[],
  { root, cache, env, checksAll }: { root: string; cache: Database; env: NodeJS.ProcessEnv; checksAll: boolean },
): Relative[] {
  if (!relatives.length) return [];
  const known = readMeta<Record<string, string>>(cache, "private-folders") ?? {};
  const lookUp = (folder: string): string =>
    checksAll || !Object.hasOwn(known, folder)
      ? (privateFolderAt(join(root, folder), env) ?? "")
      : (known[folder] ?? "");
  const found = Object.fromEntries(relatives.map(({ folder }) => [folder, lookUp(folder)]));
  if (JSON.stringify(found) !== JSON.stringify(known)) writeMeta(cache, "private-folders", found);
  return relatives.map((each) => ({ ...each, privateFolder: found[each.folder] || undefined }));
}

/** The config files of all projects below that git keeps, those in submodules too. */
export function configsBelow({ root, git }: Places): string[] {
  const listing = git && runGit(root, ["ls-files", "-z", "--recurse-submodules", "--", `*/${CONFIG_PATH}`]);
  return listing?.split("\0").filter(Boolean) ?? [];
}

/** A project's root from the top of its repository. */
export const ownPlace = ({ root, git }: Places): string => (git && pathInside(git.top, root)) || "";

/**
 * Looking for every project below would slow each hook, so one is found when a path in it is `touched`, and then stays
 * known. `inStash` are the files that hold although a stash has them, which may be all that is left of a project.
 */
export function relativesOf(
  places: Places,
  cache: Database,
  { touched = [], inStash }: { touched?: readonly string[] | undefined; inStash: readonly string[] },
): Relative[] {
  const { root, git } = places;
  const own = ownPlace(places);
  const known = readMeta<string[]>(cache, "projects-below") ?? [];
  const stashedBelow = inStash.filter((path) => !path.startsWith("../"));
  const candidates = new Set([...known, ...[...touched, ...stashedBelow].flatMap(foldersTo)]);
  const below = [...candidates].filter(
    (folder) =>
      folder &&
      !/(?:^|\/)node_modules\//.test(folder) &&
      (isProject(root, folder) || inStash.includes(`${folder}/${CONFIG_PATH}`)),
  );
  if (`${below}` !== `${known}`) writeMeta(cache, "projects-below", below);
  return [
    ...(git && own ? projectsAbove(git.top, own, inStash) : []),
    ...below.map((folder) => ({ folder, place: posix.join(own, folder) })),
  ];
}
