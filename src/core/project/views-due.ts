// Decides whether any generated view, such as INDEX.md, is out of date.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { MEMORY_FOLDER, VIEW_FILES } from "../records/layout.ts";
import { mainlinesMark } from "../store/branches.ts";
import { readMeta } from "../store/cache/cache.ts";
import { loggedDecisionsSum } from "../store/cache/queries.ts";
import { stampOf } from "../store/cache/stamps.ts";
import { leftoversIn } from "../store/files/write-file.ts";
import type { Project, Reader } from "./project.ts";

/** For each view's file: what it was made from, and the stamp that it had then. */
export type ViewMarks = Record<string, { source: string; stamp: number }>;

export function viewStamp({ places }: Project, file: string): number {
  const stats = lstatSync(join(places.root, MEMORY_FOLDER, file), { throwIfNoEntry: false });
  return stats ? stampOf(stats) : 0;
}

/** Returns, for each view's file, a text that changes whenever the view would. */
export function viewSources(project: Project, { cache, nowMs, count }: Reader): Record<string, string> {
  const { log, decision, rule, fact, handoff } = readMeta<Record<string, number>>(cache, "revisions") ?? {};
  const listed = loggedDecisionsSum(cache);
  return {
    [VIEW_FILES.index]: `${log}`,
    [VIEW_FILES.decisions]: [decision, rule, fact, listed].join(),
    [VIEW_FILES.facts]: [decision, rule, fact, count({ kinds: ["fact"], liveAtMs: nowMs })].join(),
    [VIEW_FILES.notes]: [
      handoff,
      project.branch(),
      handoff && project.places.git && mainlinesMark(project.places.git),
    ].join(),
  };
}

/** This is cheap enough for every command. The code that writes views is loaded only if it returns true. */
export function areViewsDue(project: Project, reader: Reader): boolean {
  const marks = readMeta<ViewMarks>(reader.cache, "views") ?? {};
  return (
    leftoversIn(join(project.places.root, MEMORY_FOLDER)).length > 0 ||
    Object.entries(viewSources(project, reader)).some(([file, source]) => marks[file]?.source !== source) ||
    Object.entries(marks).some(([file, { stamp }]) => viewStamp(project, file) !== stamp)
  );
}
