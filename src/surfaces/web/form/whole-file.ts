// The page's edits of whole files. The summary and the project's context may not exist yet.

import { findChangeable } from "../../../core/project/find.ts";
import { parseInput, text } from "../../../core/project/input.ts";
import type { Project } from "../../../core/project/project.ts";
import { readFresh } from "../../../core/project/read.ts";
import { writeFiles } from "../../../core/project/write.ts";
import { CONTEXT_PATH } from "../../../core/records/layout.ts";
import { CONTEXT_TEMPLATE } from "../../../core/records/templates.ts";
import { type Change, safePath } from "../../../core/store/changes.ts";
import { statIfPresent, textIfPlain } from "../../../core/store/files/read-file.ts";
import { placeOf } from "../../../core/store/places.ts";
import type { SummaryEntry } from "../../../features/learn/summary.ts";
import { summaryEntries } from "../../../features/learn/summary.ts";
import { SUMMARY_HEAD } from "../../../features/learn/summary-file.ts";
import type { Editable, Edited } from "../../../features/save/edit-file.ts";
import { checkedRecords, EDIT, editable, editOf, editRecord, fileToEdit } from "../../../features/save/edit-file.ts";
import { type Merge, merge } from "./merge.ts";

const FILE_EDIT = { text: EDIT.text, base: EDIT.text };

/** `base` is the file's text when the editing began. */
export interface FileEdit {
  text: string;
  base: string;
}

export type FileSaved = Edited | { conflict: Merge<{ text: string }> };

/** Saves an edit together with the changes that the file has had meanwhile, unless they clash. */
async function saveMerged(
  file: Editable,
  { text, base }: FileEdit,
  save: (merged: { text: string; version: string }) => Promise<Edited>,
): Promise<FileSaved> {
  const merging = merge({ text: base }, { text }, { text: file.text });
  return merging.clashes.length ? { conflict: merging } : save({ ...merging.merged, version: file.version });
}

export async function editFile(project: Project, input: unknown): Promise<FileSaved> {
  const { id, ...edit } = parseInput("ui", { id: text, ...FILE_EDIT }, input);
  const file = await readFresh(project, (reader) => fileToEdit(project, findChangeable(project, reader, id)));
  return saveMerged(file, edit, (merged) => editRecord(project, { id, ...merged }));
}

/** Opens a file for editing, or its template if the file does not exist yet. */
function fileOrTemplate({ places }: Project, path: string, template: string): Editable {
  return editable(path, textIfPlain(safePath(places, path)) ?? template);
}

function createOrEdit({ places }: Project, file: Editable, version: string, edited: string): Change[] {
  const create = statIfPresent(placeOf(places, file.path)) ? [] : [{ create: file.path, text: file.text }];
  return [...create, editOf(file.path, version, edited)];
}

const summaryFile = (project: Project): Editable => fileOrTemplate(project, project.places.summaryFile, SUMMARY_HEAD);

export function summaryToEdit(project: Project): Promise<{ lines: SummaryEntry[]; file: Editable }> {
  return readFresh(project, (reader) => ({ lines: summaryEntries(project, reader), file: summaryFile(project) }));
}

export async function editSummary(project: Project, input: unknown): Promise<FileSaved> {
  return saveMerged(summaryFile(project), parseInput("ui", FILE_EDIT, input), async ({ version, ...given }) => ({
    hints: await writeFiles(project, given, (clean) => ({
      changes: createOrEdit(project, summaryFile(project), version, clean.text),
    })),
  }));
}

/** An empty project context is not a record and has no id, so it is edited by its path. */
export const contextToEdit = (project: Project): Editable => fileOrTemplate(project, CONTEXT_PATH, CONTEXT_TEMPLATE);

export async function editContext(project: Project, input: unknown): Promise<FileSaved> {
  const file = contextToEdit(project);
  return saveMerged(file, parseInput("ui", FILE_EDIT, input), async ({ version, ...given }) => {
    let id: string | undefined;
    const hints = await writeFiles(project, given, (clean) => {
      id = checkedRecords(project, file, clean.text)[0]?.id;
      return { changes: createOrEdit(project, file, version, clean.text) };
    });
    return { hints, id };
  });
}
