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
import { type Forgetting, readTraces, restoreTraces } from "./traces.ts";

interface RecordFile {
  path: string;
  /** Where forgetting may leave a stub in its place. */
  stub: string;
  text: string | undefined;
}

/** An unsaved instruction has no files. */
async function findForgetting(project: Project, ref: string): Promise<Forgetting & { files: RecordFile[] }> {
  const instruction = findInstruction(project, ref);
  if (instruction) return { kind: instruction.kind, scope: instruction.scope, ids: [instruction.id], files: [] };
  return readFresh(project, (reader) => {
    const record = findRecord(project, reader, ref);
    const parts = record.kind === "chat" ? partsOfChat(reader, record) : [record];
    const files = parts.map((part) => ({
      path: part.path,
      stub: stubPath(part),
      text: textIfPlain(placeOf(project.places, part.path)),
    }));
    return { kind: record.kind, scope: record.scope, ids: parts.map(({ id }) => id), files };
  });
}

function restoring({ places }: Project, { path, stub, text }: RecordFile): Change[] {
  if (text === undefined) return [];
  if (stub === path) return [{ create: path, text }];
  // A file that has come back by other means, such as git, is left as it is.
  const create = statIfPresent(placeOf(places, path)) ? [] : [{ create: path, text }];
  return statIfPresent(placeOf(places, stub)) ? [...create, { remove: stub }] : create;
}

export async function forgetUndoably(
  project: Project,
  ref: string,
): Promise<{ written: Written; undo: () => Promise<Written> }> {
  const { files, ...forgetting } = await findForgetting(project, ref);
  const forgottenMs = project.nowMs();
  const earlierNotes = new Set(allNotePaths(project));
  const before = readTraces(project, forgetting);
  const written = await forget(project, ref);
  const after = readTraces(project, forgetting);
  const notes = allNotePaths(project).filter((path) => !earlierNotes.has(path));

  const afterwards = (): void => {
    for (const path of notes) removeFile(path);
    restoreTraces(project, forgetting, { before, after, forgottenMs });
  };
  const undo = async (): Promise<Written> => {
    const changes = (): Change[] => files.flatMap((file) => restoring(project, file));
    if (files.length) return write(project, {}, () => ({ id: written.id, changes: changes(), afterwards }));
    afterwards();
    return { ...written, hints: [] };
  };
  return { written, undo };
}
