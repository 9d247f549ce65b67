import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { derivedId } from "../records/hash.ts";
import { MEMORY_FOLDER } from "../records/layout.ts";
import type { Scope } from "../records/record.ts";
import { findGit, type Git, gitAt } from "./git.ts";
import { homeFolder } from "./home.ts";

export const CONFIG_PATH = `${MEMORY_FOLDER}/config.json`;

/** Where everything of one project is kept. */
export interface Places {
  root: string;
  git: Git | undefined;
  home: string;
  /** This clone's state, shared by its worktrees. */
  stateDir: string;
  /** Names this worktree's files and rows in the state. */
  worktree: string;
  /** Each scope's memory folder, written as its records' paths are. */
  folders: Record<Scope, string>;
  /** Files and folders that are read in place: the project's from its root, and the person's by their full paths. */
  links: readonly string[];
}

export type ClonePlaces = Omit<Places, "folders" | "links">;

export function withSlashes(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

/** `path` relative to `folder` with forward slashes, or nothing if it lies outside. */
export function pathInside(folder: string, path: string): string | undefined {
  const inner = relative(folder, path);
  return inner === ".." || inner.startsWith(`..${sep}`) || isAbsolute(inner) ? undefined : withSlashes(inner);
}

/** Where a record's path leads. This runs for every file, and `resolve` is slow. */
export function placeOf({ root }: Places, path: string): string {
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

/** The places that do not depend on the config, and so can hold word of a broken one. */
export function clonePlaces(root: string, env: NodeJS.ProcessEnv): ClonePlaces {
  const git = findGit(root);
  const home = homeFolder(env);
  const stateDir = git ? join(git.commonDir, "memslip") : join(home, "clones", derivedId(root));
  const place = git ? withSlashes(join(relative(git.commonDir, git.ownDir), relative(git.top, root))) : ".";
  return { root, git, home, stateDir, worktree: place === "." ? "main" : derivedId(place) };
}

export function placesOf(places: ClonePlaces, projectId: string, links: readonly string[] = []): Places {
  const personal = (...parts: string[]): string => withSlashes(join(places.home, ...parts));
  return {
    ...places,
    links,
    folders: { shared: MEMORY_FOLDER, private: personal("projects", projectId), global: personal("global") },
  };
}

export function isUnder(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** "." for a file at the top. */
export function folderOf(path: string): string {
  return path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".";
}

export function pathIn(folder: string, name: string): string {
  return folder === "." ? name : `${folder}/${name}`;
}

/** The scope of a record's path, and the rest of the path below that scope's folder. A linked file's is its whole path. */
export function scopeOf({ folders }: Places, path: string): { scope: Scope; inner: string; isLinked: boolean } {
  const scope = (["private", "global", "shared"] as const).find((each) => isUnder(folders[each], path));
  if (scope) return { scope, inner: path.slice(folders[scope].length + 1), isLinked: false };
  return isAbsolute(path)
    ? { scope: "private", inner: foreignPath(path), isLinked: true }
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
