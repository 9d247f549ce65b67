// Forgetting that can be taken back. The record's text is held by the caller's process alone, so that no file keeps it.

import { findRecord } from "../../core/project/find.ts";
import { allNotePaths } from "../../core/project/forgotten/notes.ts";
import type { Project } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import { write } from "../../core/project/write.ts";
import type { Written } from "../../core/records/written.ts";
import type { Change } from "../../core/store/changes.ts";
import { statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { removeFile } from "../../core/store/files/write-file.ts";
import { placeOf } from "../../core/store/places.ts";
import { findInstruction } from "../sessions/instructions.ts";
import { forget, stubPath } from "./forget.ts";
import { partsOfChat } from "./forget-chat.ts";

/** `undo` is missing for an unsaved instruction, which has no file. It does not bring back drafts or summary lines. */
export async function forgetUndoably(
  project: Project,
  ref: string,
): Promise<{ written: Written; undo?: () => Promise<Written> }> {
  if (findInstruction(project, ref)) return { written: await forget(project, ref) };
  const place = (path: string): string => placeOf(project.places, path);
  const files = await readFresh(project, (reader) => {
    const record = findRecord(project, reader, ref);
    const parts = record.kind === "chat" ? partsOfChat(reader, record) : [record];
    return parts.map((part) => ({ path: part.path, stub: stubPath(part), text: textIfPlain(place(part.path)) }));
  });
  const earlierNotes = new Set(allNotePaths(project));
  const written = await forget(project, ref);
  const notes = allNotePaths(project).filter((path) => !earlierNotes.has(path));

  const restoring = ({ path, stub, text }: (typeof files)[number]): Change[] => {
    if (text === undefined) return [];
    if (stub === path) return [{ create: path, text }];
    // A file that has come back by other means, such as git, is left as it is.
    const create = statIfPresent(place(path)) ? [] : [{ create: path, text }];
    return statIfPresent(place(stub)) ? [...create, { remove: stub }] : create;
  };
  const afterwards = (): void => {
    for (const path of notes) removeFile(path);
  };
  const undo = () => write(project, {}, () => ({ id: written.id, changes: files.flatMap(restoring), afterwards }));
  return { written, undo };
}
