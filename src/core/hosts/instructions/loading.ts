// Which of a project's files a host loads by itself. Each host describes its rules for that as a `Loading`, and this
// file applies them. Hooks run this code, so it uses no parser.

import { dirname, join, resolve } from "node:path";
import { MAX_RECORD_BYTES } from "../../records/limits.ts";
import { splitLines } from "../../records/lines.ts";
import { scanBlocks } from "../../records/markdown.ts";
import { lossyTextIfPlain, namesIfPresent, statIfPresent } from "../../store/files/read-file.ts";
import { realInside, withSlashes } from "../../store/places.ts";

export interface Loading {
  /** The instruction files that it looks for in a folder, given in full. They are named from that folder. */
  filesIn(folder: string): string[];
  /** Its folders of rules, each with a pattern for the paths in it that count. */
  ruleFolders?: Readonly<Record<string, RegExp>>;
  /** Set if it loads a folder's instructions when it reads a file there. Otherwise it stops at the launch folder. */
  readsSubfolders?: boolean;
  /** How an instruction file takes in another. The pattern captures the path. */
  includes?: { pattern: RegExp; maxDepth: number; inComments?: boolean; exceptFrom?: RegExp };
  /** Set if it follows an `@` line or a rule's link out of the launch folder only once a person has approved that. */
  asksOutsideLaunch?: boolean;
  /** Globs of full paths that its settings add, and that they leave out. */
  added?: readonly string[];
  excluded?: readonly string[];
  /** The files and folders that it loads from the person's home. */
  fromHome?: readonly string[];
  /** How much it reads of one file. */
  maxBytes?: number;
}

export interface LoadedFile {
  /** In full, as the host finds it and as it is behind any link. */
  path: string;
  real: string;
  /** The file that the host started from, if it came to this one through `@` lines. */
  includedBy?: string;
}

const MAX_GLOB_STARS = 6;
/** Bounds the work on a project's files, which come with a clone. */
const MAX_FILES = 2000;

/** A hook cannot afford to load the glob library for the few patterns in a host's settings. */
export function matchesSome(globs: readonly string[] = [], path: string): boolean {
  const parts: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const sourceOf = (glob: string): string =>
    glob.replace(/\*\*\/?|\{[^{}]*\}|[^\w/]/g, (part) =>
      part.length > 1 && part.startsWith("{")
        ? `(?:${part.slice(1, -1).split(",").map(sourceOf).join("|")})`
        : (parts[part] ?? `\\${part}`),
    );
  return globs
    .filter((glob) => (glob.match(/\*+/g)?.length ?? 0) <= MAX_GLOB_STARS)
    .some((glob) => new RegExp(`^${sourceOf(withSlashes(glob))}$`).test(withSlashes(path)));
}

export const instructionText = (path: string): string => lossyTextIfPlain(path, MAX_RECORD_BYTES) ?? "";

/** The paths of the files under a folder, from that folder. Links are followed within `top`, each to its place once. */
function filesUnder(top: string, folder: string, seen = new Set<string>()): string[] {
  const real = statIfPresent(folder)?.isDirectory() ? realInside(top, folder) : undefined;
  if (!real || seen.has(real) || seen.size > MAX_FILES) return [];
  seen.add(real);
  return namesIfPresent(folder).flatMap((name) =>
    statIfPresent(join(folder, name))?.isDirectory()
      ? filesUnder(top, join(folder, name), seen).map((path) => `${name}/${path}`)
      : name,
  );
}

function loadedFile(loading: Loading, top: string, path: string): LoadedFile[] {
  const real = statIfPresent(path)?.isFile() ? realInside(top, path) : undefined;
  if (!real || [path, real].some((each) => matchesSome(loading.excluded, each))) return [];
  return [{ path, real }];
}

/** The instruction files and rules that a host finds in one folder. Nothing outside `top` counts. */
export function filesFoundIn(loading: Loading, top: string, folder: string): LoadedFile[] {
  const rules = Object.entries(loading.ruleFolders ?? {}).flatMap(([name, pattern]) =>
    filesUnder(top, join(folder, name))
      .filter((path) => pattern.test(path))
      .map((path) => `${name}/${path}`),
  );
  return [...loading.filesIn(folder), ...rules]
    .slice(0, MAX_FILES)
    .flatMap((name) => loadedFile(loading, top, join(folder, name)));
}

/** The paths that a text names after an `@`. None counts in code. */
function includedPaths(text: string, { pattern, inComments }: NonNullable<Loading["includes"]>): string[] {
  if (!text.includes("@")) return [];
  const lines = splitLines(inComments ? text.replace(/<!--|-->/g, " ") : text);
  const { literal } = scanBlocks(lines);
  return lines
    .filter((line, index) => !literal[index] && line.includes("@"))
    .flatMap((line) => [...line.replace(/`[^`]*`/g, "").matchAll(pattern)])
    .map(([, path = ""]) => path.replaceAll("\\ ", " "));
}

/** Some files, and after them all that they take in. */
export function withIncluded(loading: Loading, top: string, found: readonly LoadedFile[]): LoadedFile[] {
  const { includes } = loading;
  const all = new Map(found.map((file) => [file.real, file]));
  let latest = found.filter(({ path }) => !includes?.exceptFrom?.test(path));
  for (let depth = 0; includes && depth < includes.maxDepth && all.size < MAX_FILES; depth++) {
    latest = latest.flatMap(({ path, real, includedBy = path }) =>
      [...new Set(includedPaths(instructionText(real), includes))]
        .flatMap((named) => loadedFile(loading, top, resolve(dirname(real), named)))
        .map((file) => ({ ...file, includedBy }))
        .filter((file) => !all.has(file.real) && all.set(file.real, file)),
    );
  }
  return [...all.values()];
}

/** The folders from `top` down to one inside it. */
export function foldersDownTo(top: string, folder: string): string[] {
  const isEnd = folder === top || dirname(folder) === folder;
  return isEnd ? [folder] : [...foldersDownTo(top, dirname(folder)), folder];
}

/** For a host that reads only the first of some files that it finds. */
export function firstPresent(folder: string, names: readonly string[]): string[] {
  return [names.find((name) => statIfPresent(join(folder, name))?.isFile()) ?? names[0] ?? []].flat();
}
