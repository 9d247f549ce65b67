import { isFinished, type MemoryRecord, PRIORITIES } from "../../core/records/record.ts";
import { shownId } from "../../core/records/tasks/tracker-ids.ts";

/** Returns a function that lists a task's unfinished dependencies, including those of the tasks above it. */
export function waitingOn<Task extends MemoryRecord>(tasks: readonly Task[]): (task: Task) => string[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const bySpareId = new Map(tasks.flatMap((task) => (task.spareIds ?? []).map((id) => [id, task])));
  const find = (ref: string): Task | undefined =>
    byId.get(ref) ?? bySpareId.get(ref) ?? (ref.length < 10 ? tasks.find(({ id }) => id.startsWith(ref)) : undefined);
  return (task) =>
    withAncestors(task, byId)
      .flatMap(({ after = [] }) => after.map(find))
      .flatMap((other) => (other && !isFinished(other.status) ? [other.id] : []));
}

/** A task and the tasks above it, innermost first. */
export function withAncestors<Task extends Pick<MemoryRecord, "parent">>(
  task: Task,
  byId: ReadonlyMap<string, Task>,
): Task[] {
  const line = new Set<Task>();
  for (let each: Task | undefined = task; each && !line.has(each); each = byId.get(each.parent ?? "")) line.add(each);
  return [...line];
}

/** Keeps the order, but puts each task's steps right after it. A tracker's steps are files of their own, with their own dates. */
export function withStepsBelow<Task extends Pick<MemoryRecord, "id" | "parent">>(tasks: readonly Task[]): Task[] {
  const ids = new Set(tasks.map(({ id }) => id));
  const steps = new Map<string, Task[]>(tasks.map(({ id }) => [id, []]));
  for (const task of tasks) steps.get(task.parent ?? "")?.push(task);
  const ordered = new Set<Task>();
  const visit = (task: Task): void => {
    if (ordered.has(task)) return;
    ordered.add(task);
    for (const step of steps.get(task.id) ?? []) visit(step);
  };
  // The second pass takes tasks whose parents form a circle.
  for (const task of [...tasks.filter(({ parent }) => !ids.has(parent ?? "")), ...tasks]) visit(task);
  return [...ordered];
}

export function byPriority(a: MemoryRecord, b: MemoryRecord): number {
  return PRIORITIES.indexOf(a.priority ?? "normal") - PRIORITIES.indexOf(b.priority ?? "normal");
}

/**
 * The tasks that can be started, best first, from the unfinished ones in the order they were written.
 * A task with unfinished steps is done through its steps, and the steps of a started task come first.
 */
export function readyTasks<Task extends MemoryRecord>(unfinished: readonly Task[]): Task[] {
  const byId = new Map(unfinished.map((task) => [task.id, task]));
  const parents = new Set(unfinished.map(({ parent }) => parent));
  const waits = waitingOn(unfinished);
  const underWay = (task: Task): number =>
    Number(withAncestors(task, byId).some(({ status }) => status === "in-progress"));
  const isFree = (task: Task): boolean => {
    const line = withAncestors(task, byId);
    const top = line.at(-1) ?? task;
    // In a checklist, a tick covers the steps below it. In a tracker, each task is open until it is closed itself.
    return (
      (!top.parent || shownId(top) !== top.id) &&
      line.every(({ status }) => status !== "blocked") &&
      !waits(task).length
    );
  };
  return unfinished
    .filter((task) => task.status === "open" && !parents.has(task.id) && isFree(task))
    .sort((a, b) => byPriority(a, b) || underWay(b) - underWay(a));
}

export function claimText({ holder, branch, finished }: NonNullable<MemoryRecord["claim"]>): string {
  return finished ? `finished on ${branch}, not merged here yet` : `held by ${holder}${branch && ` on ${branch}`}`;
}
