// A clone's state and caches hold private text, so they are kept in the person's folder. The clone keeps only an id that
// leads there, which stays with it when its folder is moved.
import { basename, dirname, join, posix } from "node:path";
import { derivedId } from "../records/hash.ts";
import { namesIfPresent, statIfPresent, textIfPlain } from "./files/read-file.ts";
import { writeIfPossible } from "./files/write-file.ts";

const ID_FILE = "memslip-clone";
const LOCATION_FILE = "location";

export function clonesFolder(home: string): string {
  return join(home, "clones");
}

/** The id that a git folder holds. */
export function storedCloneId(gitDir: string): string | undefined {
  return /^[0-9a-z]{10}$/m.exec(textIfPlain(join(gitDir, ID_FILE), 100) ?? "")?.[0];
}

/** Stays the same when a folder is moved within its disk, and differs for a copy of it. */
export function folderIdentity(folder: string): string | undefined {
  const stats = statIfPresent(folder);
  return stats?.birthtimeMs ? `${stats.ino} ${stats.birthtimeMs}` : undefined;
}

/** Whether another git folder still has this id, so that this one is a copy of it rather than the same one moved. */
function isCopyOf(original: string, gitDir: string, id: string): boolean {
  const [theirs, ours] = [original, gitDir].map((folder) => statIfPresent(join(folder, ID_FILE)));
  return storedCloneId(original) === id && (theirs?.ino !== ours?.ino || theirs?.dev !== ours?.dev);
}

/** The id of the clone whose git folder this is. A new clone, and a copy of one, is given its own. */
export function cloneIdOf(gitDir: string, home: string): string {
  const locationFile = (id: string): string => join(clonesFolder(home), id, LOCATION_FILE);
  let id = storedCloneId(gitDir);
  const location = id && textIfPlain(locationFile(id));
  if (id && location === gitDir) return id;
  if (!id || (location && isCopyOf(location, gitDir, id))) {
    // The id is not random, because processes that start together must agree on it, as must those that cannot write it
    // down.
    id = derivedId(`${gitDir}\n${folderIdentity(gitDir)}`);
    writeIfPossible(join(gitDir, ID_FILE), `${id}\n`);
  }
  writeIfPossible(locationFile(id), gitDir, { secret: true });
  return id;
}

/** Each project of a clone has a state folder of its own. `pathInClone` is "" for the one at the top. */
export function stateDirOf(home: string, cloneId: string, pathInClone: string): string {
  return join(clonesFolder(home), pathInClone ? `${cloneId}-${derivedId(pathInClone)}` : cloneId);
}

/** Whether a state folder's clone is no longer where it was last used. */
export function isCloneGone(stateDir: string): boolean {
  const [id = ""] = basename(stateDir).split("-");
  const gitDir = textIfPlain(join(dirname(stateDir), id, LOCATION_FILE));
  return gitDir !== undefined && storedCloneId(gitDir) !== id;
}

/** The state folders of all of this person's projects. */
export function allStateDirs(home: string): string[] {
  return namesIfPresent(clonesFolder(home)).map((name) => join(clonesFolder(home), name));
}

/** Names a worktree's rows in the state. `gitPath` leads from the clone's git folder to the worktree's own. */
export function worktreeName(gitPath: string, pathInClone: string): string {
  const place = posix.join(gitPath, pathInClone);
  return place === "." ? "main" : derivedId(place);
}
