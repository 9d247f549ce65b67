// Reads records out of git, as the index would have them.

import { parseFile } from "../records/parse-file.ts";
import type { ParsedRecord } from "../records/record.ts";
import { asSeenHere } from "../records/relatives.ts";
import { parseLinked } from "../store/cache/index-files.ts";
import { textsAt } from "../store/git-files.ts";
import { placeOf, scopeOf } from "../store/places.ts";
import type { Project } from "./project.ts";

/** The records of a file if it had this text. It may be linked, or in the memory of a project above or below. */
export function recordsOfText({ places, zone }: Project, path: string, text: string | undefined): ParsedRecord[] {
  if (text === undefined) return [];
  const { scope, inner, relative, isLinked } = scopeOf(places, path);
  const { records } = isLinked
    ? parseLinked(text, placeOf(places, path), { path, inner, scope }, zone, places.included[inner])
    : parseFile(text, { path, inner, scope }, zone);
  return relative ? records.map((record) => asSeenHere(relative, record)) : records;
}

export function recordsAt(project: Project, commit: string, paths: readonly string[]): ParsedRecord[] {
  return [...textsAt(project.places.root, commit, paths)].flatMap(([path, text]) => recordsOfText(project, path, text));
}
