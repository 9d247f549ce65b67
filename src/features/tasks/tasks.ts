import { findTask } from "../../core/project/find.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { asRecord, readFresh } from "../../core/project/read.ts";
import { type Plan, write } from "../../core/project/write.ts";
import { type Action, commandOf } from "../../core/records/action.ts";
import { oneLine, plural } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { isFinished, type MemoryRecord, type TaskStatus } from "../../core/records/record.ts";
import type { TaskChange } from "../../core/records/tasks/checklist.ts";
import { changeText, hasEndedAtSource } from "../../core/records/tasks/copied-tasks.ts";
import { shownId, shownLink } from "../../core/records/tasks/tracker-ids.ts";
import { formatDate, parseTime } from "../../core/records/times.ts";
import type { Hint, Written } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { TASK_BLOCK_INPUT, TASK_NEXT_INPUT } from "./input.ts";
import { type Claims, claimsOf, releaseLease, takeLease, withLeases } from "./leases.ts";
import { statusChanges } from "./task-files.ts";
import { claimText, readyTasks, waitingOn } from "./task-order.ts";
import { trackerOf } from "./tracker.ts";
import { undoable } from "./undo.ts";

export type TaskVerb = "start" | "block" | "done" | "drop" | "release" | "reopen";

function unfinishedTasks({ select, nowMs }: Reader): CachedRecord[] {
  return select({ kinds: ["task"], liveAtMs: nowMs, order: "written", withoutBody: true });
}

/** Why an open task is not to be started now, if so. */
function heldBack(
  { zone }: Project,
  { notReady, notBefore }: Pick<MemoryRecord, "notReady" | "notBefore">,
  nowMs: number,
): string | undefined {
  const isEarly = notBefore && (parseTime(notBefore, zone)?.instantMs ?? 0) > nowMs;
  return notReady ?? (isEarly ? `put off until ${notBefore.slice(0, 10)}` : undefined);
}

function copyHint(project: Project, task: CachedRecord): Hint | false {
  if (task.original)
    return {
      code: "task-changed",
      message: `This is an outdated copy: the task is ${changeText(task)} in ${task.source}.`,
    };
  const tracker = task.copiedAs && task.source !== task.path && trackerOf(project);
  return tracker
    ? { code: "copy", message: `Only the copy was changed. Change ${shownId(task)} in ${tracker.name} too.` }
    : false;
}

function hintsFor(project: Project, reader: Reader, task: CachedRecord, { status }: TaskChange): Hint[] {
  const open = unfinishedTasks(reader);
  const steps = open.filter(({ parent }) => parent === task.id);
  const waiting = waitingOn(open)(task).map((id) => shownId(open.find((other) => other.id === id) ?? task));
  const held = status === "in-progress" && heldBack(project, task.heldAbove ?? task.original ?? task, reader.nowMs);
  const isLastStep =
    open.some(({ id }) => id === task.parent) &&
    !open.some(({ id, parent }) => parent === task.parent && id !== task.id);
  const finishParent: Action = { operation: "task.done", input: { task: shownLink(task, task.parent ?? "") } };
  const hints: (Hint | false)[] = [
    copyHint(project, task),
    held ? { code: "not-ready", message: `It was not ready: ${held}.` } : false,
    status === "in-progress" &&
      waiting.length > 0 && {
        code: "waiting",
        message: `It was meant to come after ${waiting.join(", ")}, still unfinished.`,
      },
    isFinished(status) &&
      steps.length > 0 && {
        code: "open-steps",
        message: `It still has ${plural(steps.length, "unfinished step")}: ${steps.map(shownId).join(", ")}.`,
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

function planChange(project: Project, reader: Reader, task: CachedRecord, change: TaskChange): Plan {
  const isSame =
    task.status === change.status && (change.status !== "blocked" || !change.reason || change.reason === task.blocker);
  if (isSame)
    return { id: task.id, changes: [], hints: [{ code: "repeat", message: `It was already ${task.status}.` }] };
  return { ...statusChanges(project, task, change), hints: hintsFor(project, reader, task, change) };
}

/** A step is offered only under a task that is unfinished, so work on one reopens the tasks above it. */
export function reopenedAbove(
  project: Project,
  reader: Reader,
  { parent }: Pick<CachedRecord, "parent">,
): Plan["changes"] {
  const [above] = parent ? reader.select({ ids: [parent] }) : [];
  if (!above) return [];
  const own = isFinished(above.status) ? planChange(project, reader, above, { status: "open" }).changes : [];
  return [...own, ...reopenedAbove(project, reader, above)];
}

export const REOPENED_ABOVE: Hint = { code: "reopened-above", message: "The task above it is open again." };

function blockedAgain(task: MemoryRecord): Hint {
  const action: Action = { operation: "task.release", input: { task: shownId(task) } };
  const plain = `It is blocked, as it was before${task.blocker ? `: ${task.blocker}` : ""}.`;
  return { code: "still-blocked", message: `${plain} To unblock it: ${commandOf(action)}`, plain, action };
}

function planStart(project: Project, reader: Reader, task: CachedRecord): Plan {
  const plan = planChange(project, reader, task, { status: "in-progress" });
  return { ...plan, onFailure: () => void project.withState((state) => releaseLease(state, plan.id)) };
}

function claim(project: Project, task: CachedRecord): void {
  withLeases(project, (state) => {
    const claims = claimsOf(project, state);
    const held = claims.isElsewhere(task) && claims.marked(task).claim;
    if (!held) return takeLease(project, state, task.id);
    const takeAnother: Action = { operation: "task.next", input: { claim: true } };
    const release: Action = { operation: "task.release", input: { task: shownId(task) } };
    throw new MemoryError("already-claimed", `Task ${shownId(task)} is ${claimText(held)}.`, {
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
  const planVerb = (clean: typeof input, reader: Reader): Plan => {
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
      const action: Action = { operation: "task.reopen", input: { task: shownId(found) } };
      throw new MemoryError("task-finished", `${shownId(found)} is ${found.status}.`, {
        hint: `To take it up again: ${commandOf(action)}`,
        plain: "If it is wanted after all, reopen it.",
        action,
      });
    }
    // In a tracker, a step may be worked on under a closed task.
    const isCovered = shownId(found) === found.id && (verb === "start" || verb === "block");
    const above = verb === "reopen" || isCovered ? reopenedAbove(project, reader, found) : [];
    const withAbove = (plan: Plan): Plan =>
      above.length
        ? {
            ...plan,
            changes: [...plan.changes, ...above],
            hints: [...(plan.changes.length ? (plan.hints ?? []) : []), REOPENED_ABOVE],
          }
        : plan;
    if (verb === "start") {
      const plan = planStart(project, reader, found);
      claim(project, { ...found, id: plan.id });
      return withAbove(plan);
    }
    const afterwards = (): void =>
      project.withState((state) => {
        if (isFinished(changes[verb].status)) takeLease(project, state, found.id, true);
        else wasReleased = releaseLease(state, found.id);
      });
    return { ...withAbove(planChange(project, reader, found, changes[verb])), afterwards };
  };
  const written = await write(project, input, (clean, reader) =>
    undoable(project, () => planVerb(clean, reader), findTask(reader, task).id),
  );
  if (verb === "reopen" && written.status === "blocked") written.hints.push(blockedAgain(written));
  return wasReleased && !written.changed ? { ...written, changed: true, hints: [] } : withClaim(project, written);
}

export async function nextTask(
  project: Project,
  options?: { claim?: boolean | undefined },
): Promise<MemoryRecord | null> {
  const best = (reader: Reader, { isElsewhere, hasLapsed }: Claims): CachedRecord | undefined => {
    const tasks = unfinishedTasks(reader).filter((task) => !hasEndedAtSource(task));
    const asSeen = (task: CachedRecord): CachedRecord => {
      // For an outdated copy, the original decides.
      const { original = task } = task;
      const isHeld = original.status === "open" && heldBack(project, original, reader.nowMs);
      if (isHeld || isElsewhere(task)) return { ...task, status: "blocked" };
      if (task.status === "open" && original !== task) return { ...task, status: original.status as TaskStatus };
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
