import { recordsIn } from "../../core/formats/as-records.ts";
import { importerFor } from "../../core/formats/read-source.ts";
import { findTask } from "../../core/project/find.ts";
import { parseInput } from "../../core/project/input.ts";
import { newFile, newId } from "../../core/project/new-file.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { asRecord, readFresh } from "../../core/project/read.ts";
import { type Plan, write } from "../../core/project/write.ts";
import { type Action, commandOf } from "../../core/records/action.ts";
import {
  addStep,
  type ChecklistItem,
  changeItem,
  itemLines,
  readChecklist,
  type TaskChange,
} from "../../core/records/checklist.ts";
import { readFrontMatter, setField } from "../../core/records/front-matter.ts";
import { oneLine, plural, spliceLines, splitLines } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { isFinished, type MemoryRecord } from "../../core/records/record.ts";
import { itemIds } from "../../core/records/task-ids.ts";
import { formatDate } from "../../core/records/times.ts";
import { writtenBy } from "../../core/records/writer.ts";
import type { Hint, Written } from "../../core/records/written.ts";
import { sourceAt } from "../../core/store/cache/linked.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { placeOf, scopeOf } from "../../core/store/places.ts";
import { labelFields } from "../save/labels.ts";
import { findByTitle, REPEATED } from "../save/repeats.ts";
import type { TaskInput } from "./api.ts";
import { TASK_ADD_INPUT, TASK_BLOCK_INPUT, TASK_NEXT_INPUT } from "./input.ts";
import { type Claims, claimsOf, releaseLease, takeLease, withLeases } from "./leases.ts";
import { claimText, readyTasks, waitingOn } from "./task-order.ts";

export type TaskVerb = "start" | "block" | "done" | "drop" | "release" | "reopen";

function unfinishedTasks({ select, nowMs }: Reader): CachedRecord[] {
  return select({ kinds: ["task"], liveAtMs: nowMs, order: "written", withoutBody: true });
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
  const position = itemIds(items, scopeOf(project.places, task.path).inner).indexOf(task.id);
  const item = items[position];
  if (item) return { file, item, steps: items.filter(({ parent }) => parent === position) };
  if (task.source === task.path)
    throw new MemoryError("linked", `Task ${task.id} is not a checkbox in ${task.path}.`, {
      hint: "Make this change in that file.",
    });
  throw new MemoryError("changed-meanwhile", `Task ${task.id} is no longer in ${task.path}.`, {
    hint: "See `memslip task list`, then try again.",
    plain: "Before you try again, look at the list of tasks.",
    action: { operation: "task.list", input: {} },
  });
}

/** Marks a task's file once an agent has put words in it. A linked file is another tool's, and takes no mark. */
function withWriter({ places, caller }: Project, { path }: CachedRecord, file: string): string {
  return scopeOf(places, path).isLinked ? file : writtenBy(caller.by, path, file);
}

export function addTask(project: Project, input: TaskInput): Promise<Written> {
  return write(project, parseInput("task add", TASK_ADD_INPUT, input), (clean, reader) => {
    const parent = clean.under ? findTask(reader, clean.under) : undefined;
    const after = clean.after.map((ref) => findTask(reader, ref).id);
    const item = { id: newId(), text: clean.text.replace(/^[-*+] \[ \] (?=\S)/, ""), priority: clean.priority, after };
    const { title = "", notes = "" } = readChecklist(itemLines(item)).items[0] ?? {};
    const duplicate = findByTitle(reader, "task", title).find(
      (old) => old.parent === (parent?.id ?? null) && (!notes || old.body === notes),
    );
    if (duplicate) return { id: duplicate.id, changes: [], hints: [REPEATED] };
    const labels = labelFields(project, clean);
    if (!parent) {
      const draft = {
        kind: "task",
        id: item.id,
        title,
        body: itemLines(item).join("\n"),
        untitled: true,
        fields: labels,
      } as const;
      return { id: item.id, changes: [newFile(project, reader, draft).change] };
    }
    const apply = (old: string): string => {
      const { file, item: above, steps } = locateTask(project, old, parent);
      // Labels belong to the file, so a step's are added to those of its whole piece of work.
      return (["tags", "paths", "cites"] as const)
        .filter((key) => labels[key].length)
        .reduce(
          (text, key) => setField(text, key, [...new Set([...parent[key], ...labels[key]])]),
          withWriter(project, parent, addStep(file, above, steps.at(-1), item)),
        );
    };
    return { id: item.id, changes: [{ edit: parent.path, apply }] };
  });
}

function hintsFor(reader: Reader, task: CachedRecord, { status }: TaskChange): Hint[] {
  const open = unfinishedTasks(reader);
  const steps = open.filter(({ parent }) => parent === task.id);
  const waiting = waitingOn(open)(task);
  const isLastStep =
    open.some(({ id }) => id === task.parent) &&
    !open.some(({ id, parent }) => parent === task.parent && id !== task.id);
  const finishParent: Action = { operation: "task.done", input: { task: task.parent ?? undefined } };
  const hints: (Hint | false)[] = [
    status === "in-progress" &&
      waiting.length > 0 && {
        code: "waiting",
        message: `It was meant to come after ${waiting.join(", ")}, still unfinished.`,
      },
    isFinished(status) &&
      steps.length > 0 && {
        code: "open-steps",
        message: `It still has ${plural(steps.length, "unfinished step")}: ${steps.map(({ id }) => id).join(", ")}.`,
        plain: `It still has ${plural(steps.length, "unfinished step")}. Look at what is left.`,
        action: { operation: "task.list", input: {} },
      },
    isFinished(status) &&
      isLastStep && {
        code: "last-step",
        message: `That was the last step. If the whole task is finished: ${commandOf(finishParent)}`,
        plain: "That was the last step. If the whole task is finished, mark it as done.",
        action: finishParent,
      },
  ];
  return hints.filter((hint) => hint !== false);
}

/** Changes a task in a linked file that is not a checklist, through the importer for that file's format. */
function changeForeignTask(
  { places, zone }: Project,
  { id, path, scope }: CachedRecord,
  text: string,
  change: TaskChange,
): string | undefined {
  const { inner, isLinked } = scopeOf(places, path);
  if (!isLinked) return undefined;
  const source = sourceAt(placeOf(places, path), inner, text, zone, () => {});
  const key = recordsIn(source, path, scope).records.find((each) => each.id === id)?.key;
  return key === undefined ? key : importerFor(source)?.changeTask?.(source, key, change);
}

function planChange(project: Project, reader: Reader, task: CachedRecord, change: TaskChange): Plan {
  const isSame =
    task.status === change.status && (change.status !== "blocked" || !change.reason || change.reason === task.blocker);
  if (isSame)
    return { id: task.id, changes: [], hints: [{ code: "repeat", message: `It was already ${task.status}.` }] };
  const apply = (old: string): string => {
    const changed = changeForeignTask(project, task, old, change);
    if (changed !== undefined) return changed;
    const { file, item } = locateTask(project, old, task);
    const edited = changeItem(file, item, change);
    return change.status === "blocked" && change.reason ? withWriter(project, task, edited) : edited;
  };
  return { id: task.id, changes: [{ edit: task.path, apply }], hints: hintsFor(reader, task, change) };
}

/** A step is offered only under a task that is unfinished, so reopening one reopens the tasks above it. */
function reopenedAbove(project: Project, reader: Reader, { parent }: CachedRecord): Plan["changes"] {
  const [above] = parent ? reader.select({ ids: [parent] }) : [];
  if (!above) return [];
  const own = isFinished(above.status) ? planChange(project, reader, above, { status: "open" }).changes : [];
  return [...own, ...reopenedAbove(project, reader, above)];
}

function planStart(project: Project, reader: Reader, task: CachedRecord): Plan {
  const onFailure = (): void => void project.withState((state) => releaseLease(state, task.id));
  return { ...planChange(project, reader, task, { status: "in-progress" }), onFailure };
}

function claim(project: Project, task: CachedRecord): void {
  withLeases(project, (state) => {
    const claims = claimsOf(project, state);
    const held = claims.isElsewhere(task) && claims.marked(task).claim;
    if (!held) return takeLease(project, state, task.id);
    const takeAnother: Action = { operation: "task.next", input: { claim: true } };
    const release: Action = { operation: "task.release", input: { task: task.id } };
    throw new MemoryError("already-claimed", `Task ${task.id} is ${claimText(held)}.`, {
      hint: `Take another: ${commandOf(takeAnother)}. If that work was given up: ${commandOf(release)}`,
      plain: "If that work was given up, release the task. Otherwise take another.",
      action: takeAnother,
    });
  });
}

function withClaim<Task extends MemoryRecord>(project: Project, task: Task): Task {
  return project.withState((state) => claimsOf(project, state).marked(task));
}

export async function changeTask(project: Project, verb: TaskVerb, ref: string, reason?: string): Promise<Written> {
  const { task, ...input } = parseInput(`task ${verb}`, TASK_BLOCK_INPUT, { task: ref, reason });
  let wasReleased = false;
  const written = await write(project, input, (clean, reader) => {
    const changes: Record<TaskVerb, TaskChange> = {
      start: { status: "in-progress" },
      block: { status: "blocked", reason: oneLine(clean.reason ?? "") },
      done: { status: "done", date: formatDate(reader.nowMs, project.zone) },
      drop: { status: "dropped" },
      release: { status: "open" },
      reopen: { status: "open" },
    };
    const found = findTask(reader, task);
    if (verb === "release" && isFinished(found.status)) {
      const action: Action = { operation: "task.reopen", input: { task: found.id } };
      throw new MemoryError("task-finished", `${found.id} is ${found.status}.`, {
        hint: `To take it up again: ${commandOf(action)}`,
        plain: "If it is wanted after all, reopen it.",
        action,
      });
    }
    if (verb === "start") {
      claim(project, found);
      return planStart(project, reader, found);
    }
    const afterwards = (): void =>
      project.withState((state) => {
        if (isFinished(changes[verb].status)) takeLease(project, state, found.id, true);
        else wasReleased = releaseLease(state, found.id);
      });
    const plan = planChange(project, reader, found, changes[verb]);
    const above = verb === "reopen" ? reopenedAbove(project, reader, found) : [];
    return { ...plan, changes: [...plan.changes, ...above], afterwards };
  });
  return wasReleased && !written.changed ? { ...written, changed: true, hints: [] } : withClaim(project, written);
}

export async function nextTask(
  project: Project,
  options?: { claim?: boolean | undefined },
): Promise<MemoryRecord | null> {
  const best = (reader: Reader, { isElsewhere, hasLapsed }: Claims): CachedRecord | undefined => {
    const tasks = unfinishedTasks(reader);
    const asSeen = (task: CachedRecord): CachedRecord => {
      if (isElsewhere(task)) return { ...task, status: "blocked" };
      return task.status === "in-progress" && hasLapsed(task) ? { ...task, status: "open" } : task;
    };
    const [ready] = readyTasks(tasks.map(asSeen));
    return tasks.find(({ id }) => id === ready?.id);
  };
  if (!parseInput("task next", TASK_NEXT_INPUT, options).claim) {
    const task = await readFresh(project, (reader) =>
      project.withState((state) => best(reader, claimsOf(project, state))),
    );
    return task ? asRecord(task) : null;
  }
  const none = new Error("No task is ready.");
  return write(project, {}, (_, reader) => {
    // Choosing and taking are one transaction, since other worktrees do not wait for this one's lock.
    const task = withLeases(project, (state) => {
      const chosen = best(reader, claimsOf(project, state));
      if (chosen) takeLease(project, state, chosen.id);
      return chosen;
    });
    if (!task) throw none;
    return planStart(project, reader, task);
  }).then(
    (task) => withClaim(project, task),
    (error: unknown) => (error === none ? null : Promise.reject(error)),
  );
}
