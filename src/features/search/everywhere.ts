// `search --everywhere`: all of this person's projects on this machine. Only the command line offers it.

import { type Caller, openProject } from "../../core/project/project.ts";
import { KEPT_ID_CHARS } from "../../core/records/ids.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { homeFolder } from "../../core/store/home.ts";
import { findRoot } from "../../core/store/places.ts";
import { allProjectRoots } from "../../core/store/private-folder.ts";
import type { Hit, SearchOptions } from "./api.ts";
import { search } from "./search.ts";

export interface ProjectHit extends Hit {
  /** The root of the project that it was found in. */
  project: string;
}

/** One clone of each project that is still there, and the current one first. */
function rootsToSearch(cwd: string, home: string): string[] {
  const current = findRoot(cwd);
  const others = allProjectRoots(home)
    .filter((roots) => !current || !roots.includes(current))
    .flatMap((roots) => roots.find((root) => findRoot(root) === root) ?? []);
  return [...new Set([current ?? [], others.sort()].flat())];
}

export async function searchEverywhere(
  cwd: string,
  caller: Caller,
  query: string,
  options: SearchOptions,
): Promise<ProjectHit[]> {
  if (caller.by === "agent")
    throw new MemoryError("needs-person", "Only a person can search their other projects.", {
      hint: "Ask the user to run it in their own terminal, and to paste what you may see.",
    });
  const hits = new Map<string, ProjectHit>();
  for (const root of rootsToSearch(cwd, homeFolder(caller.env))) {
    try {
      const project = await openProject(root, { ...caller, onWarning: () => undefined });
      const found = await search(project, query, options).finally(() => project.close());
      // A global record, a source's and an inherited one are in many projects.
      for (const hit of found) {
        const key = hit.id.slice(0, KEPT_ID_CHARS) + hit.title;
        if (hits.get(key)?.origin || !hits.has(key)) hits.set(key, { ...hit, project: root });
      }
    } catch (error) {
      if (!(error instanceof MemoryError) || error.code === "usage") throw error;
      caller.onWarning({
        code: error.code,
        path: root,
        message: `It was not searched. ${error.message}`,
        fix: error.hint,
      });
    }
  }
  // A word that one project lacks is respelt there, and is no mistake if another has it.
  const exact = [...hits.values()].filter(({ corrected }) => !corrected);
  return (exact.length ? exact : [...hits.values()]).sort((a, b) => b.score - a.score).slice(0, options.limit ?? 10);
}
