// Copied tasks whose originals have changed: an import reports them, or with `update` brings them in line.
import type { ImportedRecord } from "../../core/formats/as-records.ts";
import type { Project } from "../../core/project/project.ts";
import { readFrontMatter, setField } from "../../core/records/front-matter.ts";
import { idInLink } from "../../core/records/ids.ts";
import { printable, spliceLines, splitLines } from "../../core/records/lines.ts";
import type { ParsedRecord, Problem } from "../../core/records/record.ts";
import { redact } from "../../core/records/secrets/secrets.ts";
import { changeItem, readChecklist } from "../../core/records/tasks/checklist.ts";
import {
  COPIED_AS_KEY,
  changedCopies,
  changeReports,
  statusWhenCopied,
} from "../../core/records/tasks/copied-tasks.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { Change } from "../../core/store/changes.ts";
import { scopeOf } from "../../core/store/places.ts";
import { type MemoryFile, taskLines } from "./as-files.ts";

export interface TaskUpdates {
  edits: Change[];
  /** How many copies the edits bring in line with their originals. */
  updated: number;
  /** The new files that are left, since a new step goes into its task's file. */
  files: MemoryFile[];
  problems: Problem[];
}

/** The original, but with the copy's status if only the copy's has changed. */
async function merged(copy: CachedRecord, original: ParsedRecord): Promise<ParsedRecord> {
  const clean = async (text: string): Promise<string> => (await redact(printable(text))).text;
  const { status, blocker, completed } = original.status === statusWhenCopied(copy) ? copy : original;
  return {
    ...original,
    status: status as ParsedRecord["status"],
    completed,
    blocker: blocker && (await clean(blocker)),
    title: await clean(original.title),
    body: await clean(original.body),
  };
}

/** A task file's lines, its checkboxes, and what it notes of their originals. */
function readCopies(text: string) {
  const lines = splitLines(text);
  const { fields, next } = readFrontMatter(lines, () => {});
  return { lines, items: readChecklist(lines, next).items, versions: [fields[COPIED_AS_KEY] ?? []].flat().map(String) };
}

const indentOf = (line = ""): string => /^\s*/.exec(line)?.[0] ?? "";

/** Puts the tasks of `file` under a task, as its last steps. */
function withSteps(text: string, parentId: string, file: string): string {
  const { lines, items, versions } = readCopies(text);
  const parent = items.find(({ writtenId }) => writtenId === parentId);
  const added = readCopies(file);
  const indent = parent ? `${indentOf(lines[parent.index])}  ` : "";
  const steps = added.lines.slice(added.items[0]?.index, added.items[0]?.end).map((line) => line && indent + line);
  const edited = spliceLines(text, parent?.end ?? lines.length, 0, ["", ...steps]);
  return setField(edited, COPIED_AS_KEY, [...versions, ...added.versions].sort());
}

/** Replaces a copy's line and the text that it quotes. Its steps and any notes that were added here stay. */
function withTask(text: string, id: string, task: ParsedRecord | undefined): string {
  const { lines, items, versions } = readCopies(text);
  const item = items.find(({ writtenId }) => writtenId === id);
  if (!item) return text;
  if (!task) return changeItem(text, item, { status: "dropped" });
  const indent = indentOf(lines[item.index]);
  const firstOther = lines.slice(item.index + 1, item.end).findIndex((line) => !/^\s*(?:>|$)/.test(line));
  let end = firstOther < 0 ? item.end : item.index + 1 + firstOther;
  while (!lines[end - 1]?.trim()) end--;
  const edited = spliceLines(text, item.index, end - item.index, taskLines(task, indent).slice(0, -1));
  const others = versions.filter((entry) => !entry.startsWith(id));
  return setField(edited, COPIED_AS_KEY, [...others, `${id}/${task.copiedAs}`].sort());
}

/** `faulty` names the sources that could not be read whole. */
export async function planTaskUpdates(
  project: Project,
  records: readonly ImportedRecord[],
  newFiles: readonly MemoryFile[],
  { faulty, update }: { faulty: ReadonlySet<string>; update: boolean },
): Promise<TaskUpdates> {
  const all = await project.read({ depth: "none" }, ({ select }) =>
    select({ kinds: ["task"], imported: true, order: "written", withoutBody: true }),
  );
  const sources = new Set(records.map(({ source }) => source));
  const copies = all.filter(({ source, path }) => sources.has(source) && !scopeOf(project.places, path).isLinked);
  const changed = [true, false].flatMap((isSound) =>
    changedCopies(
      copies.filter(({ source = "" }) => faulty.has(source) !== isSound),
      records,
      isSound,
    ),
  );
  const originals = new Map(records.filter(({ kind }) => kind === "task").map((record) => [record.id, record]));
  const changedIds = new Set(changed.map(({ id }) => id));
  const edits: Change[] = [];
  for (const copy of update ? copies : []) {
    const original = originals.get(copy.id);
    if (original ? original.copiedAs === copy.copiedAs : !changedIds.has(copy.id)) continue;
    const task = original && (await merged(copy, original));
    edits.push({ edit: copy.path, apply: (text) => withTask(text, copy.id, task) });
  }
  const updated = edits.length;

  const copiesById = new Map(copies.map((copy) => [copy.id, copy]));
  const files: MemoryFile[] = [];
  for (const file of newFiles) {
    const parent = copiesById.get(originals.get(idInLink(file.inner))?.parent ?? "");
    if (parent?.scope !== file.scope) files.push(file);
    else edits.push({ edit: parent.path, apply: (text) => withSteps(text, parent.id, file.text) });
  }
  return { edits, updated, files, problems: update ? [] : changeReports(changed) };
}
