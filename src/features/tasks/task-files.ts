// Finds a task in its file and changes its status there, whether the file is memory's own or another tool's.
import { recordsIn } from "../../core/formats/as-records.ts";
import { idOf, importerFor } from "../../core/formats/read-source.ts";
import type { Project } from "../../core/project/project.ts";
import type { Plan } from "../../core/project/write.ts";
import { readFrontMatter } from "../../core/records/front-matter.ts";
import { spliceLines, splitLines } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { Priority } from "../../core/records/record.ts";
import {
  addStep,
  type ChecklistItem,
  changeItem,
  itemLines,
  type NewItem,
  readChecklist,
  type TaskChange,
  withPriority,
} from "../../core/records/tasks/checklist.ts";
import { itemIds } from "../../core/records/tasks/task-ids.ts";
import { shownId } from "../../core/records/tasks/tracker-ids.ts";
import { writtenBy } from "../../core/records/writer.ts";
import { sourceAt } from "../../core/store/cache/linked.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { isUnder, placeOf, scopeOf } from "../../core/store/places.ts";

/** A linked file as its importer reads it, and the task's record in it. */
function readLinked({ places, zone }: Project, { id, path, scope }: CachedRecord, text: string) {
  const { inner, isLinked } = scopeOf(places, path);
  if (!isLinked) return undefined;
  const source = sourceAt(placeOf(places, path), inner, text, zone, () => {});
  const record = recordsIn(source, path, scope).records.find((each) => each.id === id);
  return record && { source, record, importer: importerFor(source) };
}

/** Finds a task in its file's current text. A file in tasks/ that has no checkbox is given one. */
export function locateTask(
  project: Project,
  file: string,
  task: CachedRecord,
): { file: string; item: ChecklistItem; steps: ChecklistItem[] } {
  const lines = splitLines(file);
  const { items } = readChecklist(lines, readFrontMatter(lines, () => {}).next);
  if (!items.length && task.line === undefined) {
    const withCheckbox = spliceLines(file, lines.length, 0, ["", ...itemLines({ id: task.id, text: task.title })]);
    return locateTask(project, withCheckbox, { ...task, line: 0 });
  }
  const { inner, isLinked } = scopeOf(project.places, task.path);
  const line = readLinked(project, task, file)?.record.line;
  const position = isLinked
    ? items.findIndex(({ index }) => index + 1 === line)
    : itemIds(items, inner).indexOf(task.id);
  const item = items[position];
  if (item) return { file, item, steps: items.filter(({ parent }) => parent === position) };
  if (task.source === task.path)
    throw new MemoryError("linked", `Task ${shownId(task)} is not a checkbox in ${task.path}.`, {
      hint: "Make this change in that file.",
    });
  throw new MemoryError("changed-meanwhile", `Task ${shownId(task)} is no longer in ${task.path}.`, {
    hint: "See `memslip task list`, then try again.",
    plain: "Before you try again, look at the list of tasks.",
    action: { operation: "task.list", input: {} },
  });
}

/** A file's text with a new last step of one of its tasks. */
export function withStep(project: Project, text: string, task: CachedRecord, step: NewItem): string {
  const linked = readLinked(project, task, text);
  const changed = linked?.importer?.addStep?.(linked.source, linked.record.key, step);
  if (changed !== undefined) return changed;
  const { file, item, steps } = locateTask(project, text, task);
  return addStep(file, item, steps.at(-1), step);
}

/** Marks a task's file once an agent has put words in it. A linked file is another tool's, and takes no mark. */
export function withWriter({ places, caller }: Project, { path }: CachedRecord, file: string): string {
  return scopeOf(places, path).isLinked ? file : writtenBy(caller.by, path, file);
}

/** Gives a task another priority, in the way of the tool that keeps its file. */
export function planPriority(project: Project, task: CachedRecord, priority: Priority): Plan {
  const apply = (old: string): string => {
    const linked = readLinked(project, task, old);
    let changed = linked?.importer?.changePriority?.(linked.source, linked.record.key, priority);
    if (changed === undefined) {
      const { file, item } = locateTask(project, old, task);
      changed = withPriority(file, item, priority);
    }
    if (!linked || readLinked(project, task, changed)?.record.priority === priority) return changed;
    throw new MemoryError("linked", `The priority of ${shownId(task)} cannot be set in ${task.path}.`, {
      hint: "Make this change in its tracker.",
    });
  };
  return { id: task.id, changes: task.priority === priority ? [] : [{ edit: task.path, apply }] };
}

/** The changes that give a task another status. Some trackers also move its file, which gives it another id here. */
export function statusChanges(project: Project, task: CachedRecord, change: TaskChange): Pick<Plan, "id" | "changes"> {
  const { places } = project;
  const apply = (old: string): string => {
    const linked = readLinked(project, task, old);
    const changed = linked?.importer?.changeTask?.(linked.source, linked.record.key, change);
    if (changed !== undefined) return changed;
    const { file, item } = locateTask(project, old, task);
    const edited = changeItem(file, item, change);
    return change.status === "blocked" && change.reason ? withWriter(project, task, edited) : edited;
  };
  const edit = { edit: task.path, apply };
  const linked = readLinked(project, task, textIfPlain(placeOf(places, task.path)) ?? "");
  const inner = linked?.importer?.moveTask?.(linked.source, change);
  if (!linked || !inner) return { id: task.id, changes: [edit] };
  const to = task.path.slice(0, -linked.source.path.length) + inner;
  if (statIfPresent(placeOf(places, to)) || !places.links.some((link) => isUnder(link, to)))
    throw new MemoryError("linked", `Task ${shownId(task)} would move to ${inner}, which is taken or is not linked.`, {
      hint: "Make this change in its tracker.",
    });
  return { id: idOf(inner, { key: linked.record.key }), changes: [edit, { move: task.path, to }] };
}
