// A person's edit of a whole file. It is made against the version that they saw, or not at all.

import * as z from "zod/mini";
import { findRecord } from "../../core/project/find.ts";
import { parseInput, text } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import { writeFiles } from "../../core/project/write.ts";
import { derivedId } from "../../core/records/hash.ts";
import { CONTEXT_PATH } from "../../core/records/layout.ts";
import { MAX_RECORD_BYTES } from "../../core/records/limits.ts";
import { withEdits } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { parseFile } from "../../core/records/parse-file.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import { CONTEXT_TEMPLATE } from "../../core/records/templates.ts";
import type { Hint } from "../../core/records/written.ts";
import { type Change, safePath } from "../../core/store/changes.ts";
import { statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { placeOf, scopeOf } from "../../core/store/places.ts";
import type { SummaryEntry } from "../../features/learn/summary.ts";
import { summaryEntries } from "../../features/learn/summary.ts";
import { SUMMARY_HEAD } from "../../features/learn/summary-file.ts";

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

const EDIT = { text: z.string({ error: "must be text" }), version: text };

const editable = (path: string, content: string): Editable => ({ path, text: content, version: derivedId(content) });

/** Returns `undefined` for a decision, which is append-only, for a chat, and for a file that is linked or too large. */
export function editableOf({ places }: Project, { kind, path }: MemoryRecord): Editable | undefined {
  const isOwn = kind !== "decision" && kind !== "chat" && !scopeOf(places, path).isLinked;
  const content = isOwn ? textIfPlain(placeOf(places, path), MAX_RECORD_BYTES) : undefined;
  return content === undefined ? undefined : editable(path, content);
}

function editOf(path: string, version: string, edited: string): Change {
  const apply = (current: string): string => {
    if (derivedId(current) === version) return withEdits(current, edited);
    throw new MemoryError("changed-meanwhile", `${path} changed while you were editing it. Nothing was saved.`, {
      hint: "Compare the two, then save again.",
    });
  };
  return { edit: path, apply };
}

/** The records that the edited text holds. */
function checkedRecords(
  { places, zone }: Project,
  { path, text: old }: Editable,
  edited: string,
): Pick<MemoryRecord, "id" | "line">[] {
  const parsed = (content: string) => parseFile(content, { path, ...scopeOf(places, path) }, zone);
  const { records, problems } = parsed(edited);
  const known = parsed(old).problems.map(({ message }) => message);
  const fault = problems.find(({ message }) => !known.includes(message));
  if (!records.length)
    throw new MemoryError("empty-record", "That would leave no record. Nothing was saved.", {
      hint: "Keep some text, or forget it instead.",
    });
  if (fault) throw new MemoryError(fault.code, `${fault.message} Nothing was saved.`, { hint: fault.fix });
  return records;
}

export async function editRecord(project: Project, input: unknown): Promise<Edited> {
  const { id, version, ...given } = parseInput("ui", { id: text, ...EDIT }, input);
  let idNow: string | undefined;
  const hints = await writeFiles(project, given, (clean, reader) => {
    const record = findRecord(project, reader, id);
    const file = editableOf(project, record);
    if (!file)
      throw new MemoryError("not-editable", `${record.id} cannot be edited here.`, {
        hint:
          record.kind === "decision" ? "Decisions are append-only, so supersede it." : `Edit ${record.path} itself.`,
      });
    const records = checkedRecords(project, file, clean.text);
    // A hand-written task's id follows from its words.
    idNow = (records.find((each) => each.id === record.id) ?? records.find(({ line }) => line === record.line))?.id;
    return { changes: [editOf(file.path, version, clean.text)] };
  });
  return { hints, id: idNow };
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

export async function editSummary(project: Project, input: unknown): Promise<Edited> {
  const { version, ...given } = parseInput("ui", EDIT, input);
  const hints = await writeFiles(project, given, (clean) => ({
    changes: createOrEdit(project, summaryFile(project), version, clean.text),
  }));
  return { hints };
}

/** An empty project context is not a record and has no id, so it is edited by its path. */
export const contextToEdit = (project: Project): Editable => fileOrTemplate(project, CONTEXT_PATH, CONTEXT_TEMPLATE);

export async function editContext(project: Project, input: unknown): Promise<Edited> {
  const { version, ...given } = parseInput("ui", EDIT, input);
  let id: string | undefined;
  const hints = await writeFiles(project, given, (clean) => {
    const file = contextToEdit(project);
    id = checkedRecords(project, file, clean.text)[0]?.id;
    return { changes: createOrEdit(project, file, version, clean.text) };
  });
  return { hints, id };
}
