import { existsSync, lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import type { Project } from "../../../core/project/project.ts";
import { ARCHIVE_FOLDER, isIgnored, MEMORY_FOLDER, VIEW_FILES } from "../../../core/records/layout.ts";
import { clip } from "../../../core/records/lines.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import { statIfPresent } from "../../../core/store/files/read-file.ts";
import { pathInside, realPath } from "../../../core/store/places.ts";

export const ROOT = "/memories";

/** One place in the store, by each of its names. */
export interface MemoryPath {
  /** The path as the model writes it, starting with `/memories`. */
  shown: string;
  /** The path inside the memory folder. It is empty for the folder itself. */
  inner: string;
  /** The path as records show it, relative to the project's root. */
  path: string;
  absolute: string;
}

// Windows drops a final dot or space, and reads a colon or ~1 as another name for a file.
const UNSAFE_NAME = /[\\:*?"<>|\p{Cc}\p{Cf}]|%[0-9a-f]{2}|[. ]$|~\d/iu;
const VIEWS = [ARCHIVE_FOLDER, ...Object.values(VIEW_FILES)].map(foldCase);

/** A name as a file system that ignores case would see it. */
export function foldCase(name: string): string {
  return name.normalize("NFKC").toUpperCase().toLowerCase();
}

export function refusal(code: string, message: string, hint: string): MemoryError {
  return new MemoryError(code, message, { hint });
}

export function entryAt({ places }: Project, inner: string): MemoryPath {
  const below = inner && `/${inner}`;
  const path = MEMORY_FOLDER + below;
  return { shown: ROOT + below, inner, path, absolute: join(places.root, path) };
}

function parsePath(project: Project, written: string): MemoryPath {
  const names = written
    .slice(ROOT.length)
    .split("/")
    .filter((name) => name && name !== ".");
  if (!`${written}/`.startsWith(`${ROOT}/`) || written.length > 500 || names.some((name) => UNSAFE_NAME.test(name))) {
    const hint = `Start it with ${ROOT}/ and use plain names, with no "..", backslash or percent-encoding.`;
    throw refusal("bad-path", `${JSON.stringify(clip(written, 100))} is not a path in memory.`, hint);
  }
  const entry = entryAt(project, names.join("/"));
  if (names.some((name) => name.startsWith(".")))
    throw refusal("protected", `${entry.shown} is hidden.`, "Use a name that does not start with a dot.");
  return entry;
}

function passesLink(project: Project, { inner }: MemoryPath): boolean {
  let place = entryAt(project, "").absolute;
  for (const name of inner.split("/").filter(Boolean)) {
    place = join(place, name);
    const stats = lstatSync(place, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats?.isSymbolicLink() ?? false;
  }
  return false;
}

export function requireReadable(project: Project, written: string): MemoryPath {
  const entry = parsePath(project, written);
  const real = pathInside(realPath(entryAt(project, "").absolute), realPath(entry.absolute));
  if (real === undefined || /(?:^|\/)\./.test(real))
    throw refusal(
      "bad-path",
      `${entry.shown} leads out of memory through a link.`,
      `View ${ROOT} for what can be read.`,
    );
  return entry;
}

/** No write follows a link, even one that stays inside: it would be a second name for a protected file. */
export function requireWritable(project: Project, written: string): MemoryPath {
  const entry = parsePath(project, written);
  const names = entry.inner.split("/");
  const top = foldCase(names[0] ?? "");
  const elsewhere = `Name another file, such as ${ROOT}/facts/NAME.md.`;
  if (!top) throw refusal("protected", `${ROOT} itself cannot be changed.`, elsewhere);
  if (VIEWS.includes(top))
    throw refusal("protected", `${entry.shown} is generated from the records.`, `It can only be viewed. ${elsewhere}`);
  if (top === "readme.md" || top === "config.json")
    throw refusal("protected", `${entry.shown} is the store's own file.`, elsewhere);
  if (names.some((name) => isIgnored(name, false)))
    throw refusal("protected", `${entry.shown} is named like an editor's backup, which memory ignores.`, elsewhere);
  if (passesLink(project, entry)) throw refusal("bad-path", `${entry.shown} is reached through a link.`, elsewhere);
  return entry;
}

export function requireStats({ absolute, shown }: MemoryPath): Stats {
  const stats = statIfPresent(absolute);
  if (stats) return stats;
  throw refusal("not-found", `${shown} does not exist.`, `View ${ROOT} to see what does.`);
}

export function refuseTaken({ absolute, shown }: MemoryPath): void {
  if (existsSync(absolute))
    throw refusal(
      "exists",
      `${shown} already exists.`,
      "Choose another name, or change it with str_replace or insert.",
    );
}
