// A person's edit of a whole file. It is made against the version that they saw, or not at all.

import * as z from "zod/mini";
import { findChangeable, requireOwn } from "../../core/project/find.ts";
import { parseInput, text } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { writeFiles } from "../../core/project/write.ts";
import { commandOf, superseding } from "../../core/records/action.ts";
import { derivedId } from "../../core/records/hash.ts";
import { MAX_RECORD_BYTES } from "../../core/records/limits.ts";
import { withEdits } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { parseFile } from "../../core/records/parse-file.ts";
import type { MemoryRecord, ParsedRecord } from "../../core/records/record.ts";
import type { Hint } from "../../core/records/written.ts";
import type { Change } from "../../core/store/changes.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { placeOf, scopeOf } from "../../core/store/places.ts";

export interface Editable {
  path: string;
  text: string;
  version: string;
}

export interface Edited {
  hints: Hint[];
  /** The record to show next, if there is one. */
  id?: string | undefined;
}

export const EDIT = { text: z.string({ error: "must be text" }), version: text };

export const editable = (path: string, content: string): Editable => ({
  path,
  text: content,
  version: derivedId(content),
});

/** Returns `undefined` for a chat or a superseded record, and for a file that is linked or too large. */
export function editableOf({ places }: Project, { kind, status, path, origin }: MemoryRecord): Editable | undefined {
  const isOwn = kind !== "chat" && status !== "superseded" && !origin && !scopeOf(places, path).isLinked;
  const content = isOwn ? textIfPlain(placeOf(places, path), MAX_RECORD_BYTES) : undefined;
  return content === undefined ? undefined : editable(path, content);
}

export function requireOwnFile({ places }: Project, { id, kind, path }: MemoryRecord): void {
  if (kind === "chat" || kind === "commit" || !path)
    throw new MemoryError("not-editable", `${id} is a record of what was said, and cannot be edited.`, {
      hint: "Save what should hold as a rule or a fact.",
    });
  if (scopeOf(places, path).isLinked)
    throw new MemoryError("not-editable", `${id} is read in place from ${path}.`, { hint: "Edit that file instead." });
}

/** An edit to a retired record would reach no agent. */
export function requireInForce({ id, status, path, supersededBy = [] }: MemoryRecord): void {
  if (status !== "superseded") return;
  const hint = supersededBy.length
    ? `Edit ${supersededBy.join(" or ")}, which replaced it.`
    : `Save a new record, or edit ${path} by hand.`;
  throw new MemoryError("retired", `${id} is superseded, so no agent would see this change. Nothing was saved.`, {
    hint,
  });
}

export function fileToEdit(project: Project, record: MemoryRecord): Editable {
  requireOwn(record);
  requireOwnFile(project, record);
  requireInForce(record);
  const file = editableOf(project, record);
  if (file) return file;
  throw new MemoryError("not-editable", `${record.id} cannot be edited here.`, { hint: `Edit ${record.path} itself.` });
}

export function refuseRewording({ id, scope }: MemoryRecord): MemoryError {
  const action = superseding("decision", [id], scope);
  return new MemoryError("append-only", `${id} is a decision, whose words are never changed. Nothing was saved.`, {
    hint: `Record what holds now: ${commandOf(action)}`,
    plain: "Record what holds now, in a decision that supersedes it.",
    action,
  });
}

export function editOf(path: string, version: string, edited: string): Change {
  const apply = (current: string): string => {
    if (derivedId(current) === version) return withEdits(current, edited);
    throw new MemoryError("changed-meanwhile", `${path} changed while you were editing it. Nothing was saved.`, {
      hint: "Compare the two, then save again.",
    });
  };
  return { edit: path, apply };
}

/** The records that the edited text holds. */
export function checkedRecords(
  { places, zone }: Project,
  { path, text: old }: Editable,
  edited: string,
): ParsedRecord[] {
  const parsed = (content: string) => parseFile(content, { path, ...scopeOf(places, path) }, zone);
  const { records, problems } = parsed(edited);
  const known = parsed(old).problems.map(({ message }) => message);
  const fault = problems.find(({ message }) => !known.includes(message));
  if (!records.length)
    throw new MemoryError("empty-record", "That would leave no record. Nothing was saved.", {
      hint: "Write something in it: headings and comments alone do not count.",
    });
  if (fault) throw new MemoryError(fault.code, `${fault.message} Nothing was saved.`, { hint: fault.fix });
  return records;
}

export async function editRecord(project: Project, input: unknown): Promise<Edited> {
  const { id, version, ...given } = parseInput("ui", { id: text, ...EDIT }, input);
  let idNow: string | undefined;
  const hints = await writeFiles(project, given, (clean, reader) => {
    const record = findChangeable(project, reader, id);
    const file = fileToEdit(project, record);
    const records = checkedRecords(project, file, clean.text);
    const hasSameWords = records.some(({ title, body }) => title === record.title && body === record.body);
    if (record.kind === "decision" && !hasSameWords) throw refuseRewording(record);
    // A hand-written task's id follows from its words.
    idNow = (records.find((each) => each.id === record.id) ?? records.find(({ line }) => line === record.line))?.id;
    return { changes: [editOf(file.path, version, clean.text)] };
  });
  return { hints, id: idNow };
}
