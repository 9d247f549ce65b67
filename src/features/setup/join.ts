// Merges two private folders that were kept apart, when the person says that their projects are the same.
import { resolve } from "node:path";
import type { Project } from "../../core/project/project.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { mergePrivateFolders } from "../../core/store/merge-folders.ts";
import { findRoot, privateFolderOf, realPath } from "../../core/store/places.ts";
import { otherFolders } from "../../core/store/private-folder.ts";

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

export async function joinProjects(project: Project, folder?: string): Promise<Joined> {
  if (project.caller.by !== "person")
    throw new MemoryError(
      "person-only",
      "Joining shows this project another's private memory, so only a person can do it.",
      {
        hint: "Ask the user to run `memslip join` in a terminal of their own.",
      },
    );
  const { home, privateName } = project.places;
  const { name, roots } = chooseFolder(project, folder);
  const moved = mergePrivateFolders(home, privateName, name);
  return { projects: roots, folder: privateFolderOf(home, name), moved };
}
