// Makes one of two private folders that were kept apart, when the person says that their projects are one.
import { lstatSync, readFileSync } from "node:fs";
import { join as joinPath, resolve } from "node:path";
import { MemoryError } from "../../memory-error.ts";
import { derivedId } from "../../records/hash.ts";
import { lineEndOf, splitLines } from "../../records/lines.ts";
import { bytesIfPresent, namesIfPresent, textIfPlain } from "../../store/files/read-file.ts";
import { moveFile, removeFile, removeTree, writeFailure, writeWhole } from "../../store/files/write-file.ts";
import { PERSONAL_LINKS_FILE } from "../../store/personal-links.ts";
import { findRoot, privateFolderOf, realPath, summaryFileOf } from "../../store/places.ts";
import { MEMBERS_FOLDER, otherFolders } from "../../store/private-folder.ts";
import type { Project } from "./project.ts";

export interface Joined {
  /** The projects whose private memory this one now shares. */
  projects: string[];
  /** The private folder that they all use. */
  folder: string;
  /** How many private records and chats of this project were moved there. */
  moved: number;
}

function chooseFolder({ places, cwd }: Project, written: string | undefined): { name: string; roots: string[] } {
  const others = otherFolders(places);
  const given = written && realPath(resolve(cwd, written));
  const root = given && (findRoot(given) ?? given);
  const [first, second] = root ? others.filter(({ name, roots }) => roots.includes(root) || name === written) : others;
  if (first && !second) return first;
  if (!others.length)
    throw new MemoryError(
      "not-found",
      "There is nothing to join: no project with this one's id has private memory apart from it.",
      {
        hint: "Projects can be joined if their .memory/config.json files have the same projectId.",
      },
    );
  const choices = others.map(({ name, roots }) => `\n  ${roots[0] ?? name}`).join("");
  const problem = first ? "More than one project" : `${written} is not among the projects that`;
  throw new MemoryError(first ? "ambiguous" : "not-found", `${problem} can be joined:${choices}`, {
    hint: "Name one of them: memslip join FOLDER",
  });
}

/** For the files that are lists: the lines that only `from` has are added. */
function mergeLines(from: string, to: string): void {
  const added = textIfPlain(from);
  if (added === undefined) return;
  const old = textIfPlain(to) ?? "";
  const known = new Set(splitLines(old));
  const lines = [...(old ? [old.trimEnd()] : []), ...splitLines(added).filter((line) => !known.has(line))];
  writeWhole(to, `${lines.join(lineEndOf(old)).trimEnd()}${lineEndOf(old)}`, { secret: true });
  removeFile(from);
}

/** Returns how many of the files are records. Of two different files with one name, the moved one gets a new id. */
function moveFiles(from: string, to: string, names: readonly string[]): number {
  let moved = 0;
  for (const name of names) {
    const source = joinPath(from, name);
    const isRecord = !name.startsWith(".");
    if (lstatSync(source).isDirectory()) {
      const count = moveFiles(source, joinPath(to, name), namesIfPresent(source));
      if (isRecord) moved += count;
      continue;
    }
    const there = bytesIfPresent(joinPath(to, name));
    if (there?.equals(readFileSync(source))) continue;
    const freeName = name.replace(/(?:--\w{10})?(\.\w+)?$/, `--${derivedId(source)}$1`);
    moveFile(source, joinPath(to, there ? freeName : name));
    if (isRecord) moved++;
  }
  return moved;
}

export async function join(project: Project, folder?: string): Promise<Joined> {
  if (project.caller.by !== "person")
    throw new MemoryError(
      "person-only",
      "Joining shows this project another's private memory, so only a person can do it.",
      {
        hint: "Ask the user to run `memslip join` in a terminal of their own.",
      },
    );
  const { home, folders, summaryFile } = project.places;
  const { name, roots } = chooseFolder(project, folder);
  const target = privateFolderOf(home, name);
  try {
    mergeLines(summaryFile, summaryFileOf(home, name));
    mergeLines(joinPath(folders.private, PERSONAL_LINKS_FILE), joinPath(target, PERSONAL_LINKS_FILE));
    // The list of clones goes last, so that a join that was cut short can be run again.
    const names = namesIfPresent(folders.private).filter((each) => each !== MEMBERS_FOLDER);
    const moved = moveFiles(folders.private, target, [...names, MEMBERS_FOLDER]);
    removeTree(folders.private);
    return { projects: roots, folder: target, moved };
  } catch (error) {
    throw error instanceof MemoryError ? error : writeFailure(target, error);
  }
}
