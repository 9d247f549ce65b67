// Notes what a change to a task did to its lines and its claim, so that it can be taken back exactly.
import { isDeepStrictEqual } from "node:util";
import { findTask } from "../../core/project/find.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { type Plan, write } from "../../core/project/write.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { shownId } from "../../core/records/tasks/tracker-ids.ts";
import type { Written } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { Change } from "../../core/store/changes.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { placeOf } from "../../core/store/places.ts";
import { type LastTaskChange, lastTaskChanges, leases } from "../../core/store/topics.ts";
import { TASK_CHANGE_INPUT } from "./input.ts";
import { claimsOf } from "./leases.ts";

type FileChanges = LastTaskChange["files"];

/** A person's undo never takes back what an agent did since. */
const keyOf = ({ places, caller }: Project, id: string): string => `${places.worktree} ${caller.by} ${id}`;

/** With a line end before and after it, a text's first and last lines are found as any other is. */
const padded = (text: string): string => `\n${text}\n`;

/** Where `part` is in `text`, or -1 unless it is there exactly once. */
const onlyPlaceOf = (part: string, text: string): number =>
  part && text.indexOf(part) === text.lastIndexOf(part) ? text.indexOf(part) : -1;

/** The lines that an edit changed, with as many around them as it takes to find them again. */
function changedLines(oldText: string, newText: string): { before: string; after: string } {
  const [old = [], edited = []] = [oldText, newText].map((text) => padded(text).split(/(?<=\n)/));
  const shortest = Math.min(old.length, edited.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && old[head] === edited[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  for (let around = 0; ; around = 2 * around || 1) {
    const part = (lines: string[]): string =>
      lines.slice(Math.max(0, head - around), lines.length - tail + around).join("");
    if (onlyPlaceOf(part(edited), padded(newText)) >= 0) return { before: part(old), after: part(edited) };
  }
}

/** Plans a change that `undoTask` can take back. `formerId` is the task's id, unless the plan adds the task. */
export function undoable(project: Project, makePlan: () => Plan, formerId?: string): Plan {
  const [held] = formerId ? project.withState((state) => leases.list(state, formerId)) : [];
  const plan = makePlan();
  const files: FileChanges = [];
  const changes = plan.changes.map((change, index): Change => {
    if ("move" in change || "create" in change) files[index] = change;
    if (!("edit" in change)) return change;
    const apply = (old: string): string => {
      const edited = change.apply(old);
      files[index] = { edit: change.edit, ...changedLines(old, edited) };
      return edited;
    };
    return { ...change, apply };
  });
  const afterwards = (): void => {
    plan.afterwards?.();
    project.withState((state) => {
      const leaseAfter = leases.get(state, plan.id);
      if (!changes.length && (!formerId || isDeepStrictEqual(held?.value, leaseAfter))) return;
      const last = { formerId, files, leaseBefore: held && { value: held.value, atMs: held.atMs }, leaseAfter };
      lastTaskChanges.set(state, keyOf(project, plan.id), last, project.nowMs());
    });
  };
  return { ...plan, changes, afterwards };
}

function changedSince(task: CachedRecord): MemoryError {
  return new MemoryError("changed-meanwhile", `Task ${shownId(task)} has changed since, so nothing was undone.`, {
    hint: "Look at it as it is now, and change it from there.",
  });
}

/** Each is tried on the files' present text first, so that all are taken back or none. */
function reversed({ places }: Project, task: CachedRecord, files: FileChanges): Change[] {
  const texts = new Map<string, string | undefined>();
  const textOf = (path: string): string | undefined => texts.get(path) ?? textIfPlain(placeOf(places, path));
  return files.toReversed().map((change): Change => {
    if ("create" in change) {
      if (textOf(change.create) !== change.text) throw changedSince(task);
      return { remove: change.create };
    }
    if ("move" in change) {
      if (textOf(change.move) !== undefined) throw changedSince(task);
      texts.set(change.move, textOf(change.to));
      return { move: change.to, to: change.move };
    }
    const apply = (current: string): string => {
      const text = padded(current);
      const at = onlyPlaceOf(change.after, text);
      if (at < 0) throw changedSince(task);
      return (text.slice(0, at) + change.before + text.slice(at + change.after.length)).slice(1, -1);
    };
    texts.set(change.edit, apply(textOf(change.edit) ?? ""));
    return { edit: change.edit, apply };
  });
}

/** A task as a change left it. */
export type TaskState = Pick<Written, "status" | "blocker" | "priority">;

const stateOf = ({ status, blocker, priority }: TaskState): string => [status, blocker, priority].join("\n");

/** With `asLeft`, the caller means one change, and not whichever is the last. So the task must still be as that left it. */
export async function undoTask(project: Project, ref: string, asLeft?: TaskState): Promise<Written> {
  const input = parseInput("task undo", TASK_CHANGE_INPUT, { task: ref });
  const written = await write(project, {}, (_, reader) => {
    const task = findTask(reader, input.task);
    const key = keyOf(project, task.id);
    const { last, lease } = project.withState((state) => ({
      last: lastTaskChanges.get(state, key),
      lease: leases.get(state, task.id),
    }));
    if (!last)
      throw new MemoryError("nothing-to-undo", `No change of yours to task ${shownId(task)} is left to undo.`, {
        hint: "Only the last one is kept. Change the task from where it is now.",
      });
    const { formerId, files, leaseBefore, leaseAfter } = last;
    if (asLeft && stateOf(asLeft) !== stateOf(task)) throw changedSince(task);
    const added = files.map(
      (change) => ("edit" in change && change.after) || ("create" in change && change.text) || "",
    );
    const hasSteps = (): boolean =>
      reader
        .select({ kinds: ["task"], withoutBody: true })
        .some(({ parent, title }) => parent === task.id && !added.some((text) => text.includes(title)));
    // Another's claim is not taken away, nor a new task that has gained steps.
    if ((lease && !isDeepStrictEqual(lease, leaseAfter)) || (!formerId && hasSteps())) throw changedSince(task);
    const afterwards = (): void =>
      project.withState((state) => {
        lastTaskChanges.delete(state, key);
        for (const id of [task.id, formerId ?? task.id]) leases.delete(state, id);
        if (formerId && leaseBefore) leases.set(state, formerId, leaseBefore.value, leaseBefore.atMs);
      });
    const changes = reversed(project, task, files);
    return { id: formerId ?? task.id, changes, afterwards, ...(!formerId && { removed: task }) };
  });
  return project.withState((state) => claimsOf(project, state).marked({ ...written, changed: true }));
}
