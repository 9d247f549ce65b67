// Reads records out of git, as the index would have them.

import { parseFile } from "../records/parse-file.ts";
import type { ParsedRecord } from "../records/record.ts";
import { asSeenHere } from "../records/relatives.ts";
import { textsAt } from "../store/git-files.ts";
import { scopeOf } from "../store/places.ts";
import type { Project } from "./project.ts";

/** The records of a file of this project's memory folder, or of a project's above or below, if it had this text. */
export function recordsOfText({ places, zone }: Project, path: string, text: string | undefined): ParsedRecord[] {
  const { scope, inner, relative } = scopeOf(places, path);
  const records = text === undefined ? [] : parseFile(text, { path, inner, scope }, zone).records;
  return relative ? records.map((record) => asSeenHere(relative, record)) : records;
}

export function recordsAt(project: Project, commit: string, paths: readonly string[]): ParsedRecord[] {
  return [...textsAt(project.places.root, commit, paths)].flatMap(([path, text]) => recordsOfText(project, path, text));
}
