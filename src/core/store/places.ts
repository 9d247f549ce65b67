import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { derivedId } from "../records/hash.ts";
import { isIgnored, MEMORY_FOLDER } from "../records/layout.ts";
import type { Scope } from "../records/record.ts";
import type { Relative } from "../records/relatives.ts";
import { cloneIdOf, stateDirOf, worktreeName } from "./clones.ts";
import { findGit, type Git, gitAt } from "./git.ts";
import { homeFolder } from "./home.ts";
import { upgradeState } from "./state-moves.ts";

export const CONFIG_PATH = `${MEMORY_FOLDER}/config.json`;

/** Where everything of one project is kept. */
export interface Places {
  root: string;
  git: Git | undefined;
  home: string;
  /** This project's state in this clone, shared by the clone's worktrees. */
  stateDir: string;
  /** Names this worktree's files and rows in the state. */
  worktree: string;
  /** The name of the project's private folder. */
  privateName: string;
  summaryFile: string;
  /** Each scope's memory folder, written as its records' paths are. */
  folders: Record<Scope, string>;
  /** Files and folders that are read in place: the project's from its root, and the person's by their full paths. */
  links: readonly string[];
  /** The instruction file that takes in a linked file, by the linked file's path. */
  included: Readonly<Record<string, string>>;
  /** The projects above and below this one, whose rules it reads. */
  relatives: readonly Relative[];
}

/** The places that do not depend on the config. */
export type ClonePlaces = Omit<Places, "privateName" | "summaryFile" | "folders" | "links" | "included" | "relatives">;

/** Adds which clone the project is in, and where in it. With no git, a project is a clone of its own. */
export interface Clone extends ClonePlaces {
  cloneId: string;
  /** "" for a project at the top of its repository. */
  pathInClone: string;
}

export function withSlashes(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

/** `path` relative to `folder` with forward slashes, or `undefined` if it lies outside. */
export function pathInside(folder: string, path: string): string | undefined {
  const inner = relative(folder, path);
  return inner === ".." || inner.startsWith(`..${sep}`) || isAbsolute(inner) ? undefined : withSlashes(inner);
}

/** Where a record's path leads. This runs for every file, and `resolve` is slow. */
export function placeOf({ root }: Pick<Places, "root">, path: string): string {
  return isAbsolute(path) ? path : `${root}/${path}`;
}

/** Resolves links as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute)) return realpathSync.native(absolute);
  const parent = dirname(absolute);
  return parent === absolute ? absolute : join(realPath(parent), relative(parent, absolute));
}

/** The nearest project at or above a folder. Another repository in between is a boundary; a submodule is not. */
export function findRoot(start: string): string | undefined {
  for (let folder = realPath(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, CONFIG_PATH))) return folder;
    if (dirname(folder) === folder || (existsSync(folder) && gitAt(folder)?.isSubmodule === false)) return undefined;
  }
}

/** These places do not depend on the config, so a notice about a broken config can be stored in them. */
export function clonePlaces(root: string, env: NodeJS.ProcessEnv): Clone {
  const git = findGit(root);
  const home = homeFolder(env);
  const cloneId = git ? cloneIdOf(git.commonDir, home) : derivedId(root);
  const pathInClone = git ? withSlashes(relative(git.top, root)) : "";
  const worktree = worktreeName(git ? withSlashes(relative(git.commonDir, git.ownDir)) : "", pathInClone);
  const places = { root, git, home, cloneId, pathInClone, stateDir: stateDirOf(home, cloneId, pathInClone), worktree };
  upgradeState(places);
  return places;
}

export function privateFolderOf(home: string, privateName: string): string {
  return withSlashes(join(home, "projects", privateName));
}

/**
 * The summary lies outside the memory folders. Otherwise its lines would be found and recalled even after their sources
 * were gone.
 */
export function summaryFileOf(home: string, privateName: string): string {
  return withSlashes(join(home, "summaries", `${privateName}.md`));
}

export function placesOf(places: ClonePlaces, privateName: string, links: readonly string[] = []): Places {
  const { home } = places;
  return {
    ...places,
    links,
    included: {},
    relatives: [],
    privateName,
    summaryFile: summaryFileOf(home, privateName),
    folders: {
      shared: MEMORY_FOLDER,
      private: privateFolderOf(home, privateName),
      global: withSlashes(join(home, "global")),
    },
  };
}

export function isUnder(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** Whether a link's folder gives this path. Hidden entries are passed over, so each needs a link of its own. */
export function linkReaches(link: string, path: string): boolean {
  const below = path.slice(link.length + 1).split("/");
  return isUnder(link, path) && !below.some((name) => isIgnored(name, false));
}

/** Returns "." for a file at the top. */
export function folderOf(path: string): string {
  return path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".";
}

export function pathIn(folder: string, name: string): string {
  return folder === "." ? name : `${folder}/${name}`;
}

export const memoryOf = ({ folder }: Relative): string => `${folder}/${MEMORY_FOLDER}`;

/** The scope of a record's path, and the rest of the path below that scope's folder. A linked file's is its whole path. */
export function scopeOf(
  { root, folders, relatives }: Places,
  path: string,
): { scope: Scope; inner: string; isLinked: boolean; relative?: Relative } {
  const scope = (["private", "global", "shared"] as const).find((each) => isUnder(folders[each], path));
  if (scope) return { scope, inner: path.slice(folders[scope].length + 1), isLinked: false };
  const relative = relatives.find((each) => isUnder(memoryOf(each), path));
  if (relative) return { scope: "shared", inner: path.slice(memoryOf(relative).length + 1), isLinked: false, relative };
  const owner = relatives.find(({ privateFolder }) => privateFolder && isUnder(privateFolder, path));
  if (owner?.privateFolder)
    return { scope: "private", inner: path.slice(owner.privateFolder.length + 1), isLinked: false, relative: owner };
  return isAbsolute(path)
    ? { scope: "private", inner: pathInside(root, path) ?? foreignPath(path), isLinked: true }
    : { scope: "shared", inner: path, isLinked: true };
}

/** What identifies a file outside the project on any machine: its path from its last hidden folder, else its name. */
export function foreignPath(path: string): string {
  const parts = withSlashes(path).split("/");
  const hidden = parts.findLastIndex((part) => /^\.\w/.test(part));
  return parts.slice(hidden < 0 ? -1 : hidden).join("/");
}

/** The real place of a path, unless a link leads it out of the project or into git's own folder. */
export function realInside(root: string, path: string): string | undefined {
  const real = realPath(resolve(root, path));
  const inner = pathInside(root, real);
  return inner === undefined || /(?:^|\/)\.git(?:\/|$)/i.test(inner) ? undefined : real;
}

/** Whether one project lies in another, with no other repository than a submodule between them. */
export function isBelowProject(inner: string, outer: string): boolean {
  if (inner === outer || pathInside(outer, inner) === undefined || gitAt(inner)?.isSubmodule === false) return false;
  const above = findRoot(dirname(inner));
  return above === outer ? findGit(outer) !== undefined : above !== undefined && isBelowProject(above, outer);
}
