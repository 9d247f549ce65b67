// Whether what a record names is really gone. A checkout lacks much that is sound: generated files, submodules, and
// whatever a sparse checkout leaves out.

import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { compileGlob } from "../../core/records/globs.ts";
import { nameOf } from "../../core/records/layout.ts";
import { basesOf, matchesPath } from "../../core/records/path-match.ts";
import { isAnyIgnored, isOutOfReach, missingSubmodules } from "../../core/store/absent.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { LONG_GIT_WAIT_MS, projectFiles, runGit } from "../../core/store/git.ts";
import { CONFIG_PATH, folderOf, type Places, pathInside, placeOf, realInside } from "../../core/store/places.ts";
import { leftOutFiles } from "../../core/store/sparse.ts";

/** Windows limits the length of a command. */
const MAX_SAMPLES = 100;

/** Whether git keeps this project. Otherwise it may be a source archive, from which any file can have been left out. */
export function isKeptByGit({ root, git }: Places): boolean {
  const args = ["ls-files", "--cached", "--others", "--exclude-standard", "--", CONFIG_PATH];
  return Boolean(git && runGit(root, args, LONG_GIT_WAIT_MS));
}

/** Whether the clone was made with only some of its remote's branches, as CI's are. */
export function lacksBranches({ root }: Places): boolean {
  const fetched = runGit(root, ["config", "--get-all", "remote.origin.fetch"]);
  return fetched?.includes("*") === false || runGit(root, ["rev-parse", "--is-shallow-repository"])?.trim() === "true";
}

/** Whether a path from the project's root is gone. It may lead above the project, but not out of the repository. */
export function isGone(places: Places, path: string): boolean {
  const top = places.git?.top ?? places.root;
  if (pathInside(top, join(places.root, path)) === undefined || statIfPresent(placeOf(places, path))) return false;
  return !isOutOfReach(places, path) && !leftOutFiles(places, path).length && !isAnyIgnored(places, [path]);
}

/** Whether some of the files that the project links cannot be read in this checkout, so that their ids are unknown. */
export function lacksLinkedFiles(places: Places): boolean {
  const links = places.links.filter((link) => !posix.isAbsolute(link));
  if (!links.length) return false;
  return (
    !isKeptByGit(places) || links.some((link) => isOutOfReach(places, link) || leftOutFiles(places, link).length > 0)
  );
}

/** The files under a folder, hidden ones included, without asking git. */
function filesOnDisk(root: string, folder: string): string[] {
  if (!statIfPresent(realInside(root, folder) ?? "")?.isDirectory()) return [];
  try {
    return readdirSync(join(root, folder), { withFileTypes: true })
      .filter(({ name }) => name !== ".git" && name !== "node_modules")
      .flatMap((entry) => {
        const path = posix.join(folder, entry.name);
        return entry.isDirectory() ? filesOnDisk(root, path) : [path];
      });
  } catch {
    return [];
  }
}

/** Made-up paths that a glob matches: one for the project, and those that could lie in each of some folders. */
function samplesOf(glob: string, folders: readonly string[]): string[] {
  const sample = glob
    .replace(/\{([^{},]*)[^{}]*\}/g, "$1")
    .replace(/\*\*\//g, "")
    .replace(/\*+|\?/g, "x")
    .replace(/\/$/, "");
  const parts = [...sample.split("/"), "x"];
  const ends = [parts.slice(0, -1), parts].flatMap((all) => all.map((_, start) => all.slice(start).join("/")));
  const { base, pattern } = compileGlob(glob);
  const matcher = new RegExp(pattern ?? "");
  return folders
    .flatMap((folder) => ends.map((end) => posix.join(folder, end)))
    .filter((path) => basesOf(path).includes(base) && matcher.test(path))
    .slice(0, MAX_SAMPLES);
}

/** Returns a test of whether a glob matches no file, here or in a complete and built checkout. */
export function deadGlobTest(places: Places): (glob: string) => boolean {
  const { root } = places;
  const isKept = isKeptByGit(places);
  const inSubmodules = (isKept && runGit(root, ["ls-files", "-z", "--recurse-submodules"], LONG_GIT_WAIT_MS)) || "";
  const listed = new Set(isKept ? [...projectFiles(root), ...inSubmodules.split("\0")] : filesOnDisk(root, "."));
  const leftOut = new Set(leftOutFiles(places));
  const byBase = new Map<string, string[]>();
  for (const file of listed) {
    if (!file || (!leftOut.has(file) && !statIfPresent(placeOf(places, file)))) continue;
    for (const base of basesOf(file)) {
      if (!byBase.has(base)) byBase.set(base, []);
      byBase.get(base)?.push(file.normalize("NFC"));
    }
  }
  const withIgnoreFile = [...listed].filter((file) => nameOf(file) === ".gitignore").map(folderOf);
  const submodules = missingSubmodules(places);

  return (glob) => {
    const compiled = compileGlob(glob);
    const { base } = compiled;
    const matcher = new RegExp(compiled.pattern ?? "");
    if (byBase.get(base)?.some((file) => matcher.test(file))) return false;
    if (statIfPresent(realInside(root, base) ?? "")?.isFile() || (base && isOutOfReach(places, base))) return false;
    // Git lists a link to a folder, and another repository, as one entry.
    const isBehindEntry = basesOf(base).some((folder) => folder && (listed.has(folder) || listed.has(`${folder}/`)));
    if (isBehindEntry && filesOnDisk(root, base).some((file) => matchesPath(compiled, file))) return false;
    if (samplesOf(glob, submodules).length) return false;
    const samples = samplesOf(glob, [".", ...withIgnoreFile]);
    return !samples.length || !isAnyIgnored(places, samples);
  };
}
