// Changes a task, and keeps it in view afterwards.
import type { Written } from "../../../../core/records/written.ts";
import { go, memoryLink, route } from "./route.ts";
import { type CallInput, call } from "./server.ts";

type TaskCall = "addTask" | "start" | "release" | "block" | "done" | "drop" | "reopen" | "setPriority" | "undoTask";

const MAX_KEPT = 20;

/** The tasks that were last changed here. The board shows them however long their lanes are. */
export let changedIds: string[] = [];

export async function changeTask<Name extends TaskCall>(name: Name, input: CallInput<Name> & object): Promise<Written> {
  const task: Written = await call(name, input);
  changedIds = [task.id, ...changedIds].slice(0, MAX_KEPT);
  // Some trackers move a task's file with its status, which gives it another id.
  const hasMovedAway = "task" in input && input.task === route.value.id && input.task !== task.id;
  if (hasMovedAway) go(memoryLink(task.id), { replace: true });
  return task;
}

export const TASK_OFFERS = {
  undo: {
    undone: ({ title }: Written) => `Undone: ${title}`,
    run: ({ id, status, blocker, priority }: Written) =>
      changeTask("undoTask", { task: id, status, blocker, priority }),
  },
};

/** For the notice. `done` is what happened to the task, as in "Started". */
export function changeText(done: string): (task: Written) => string {
  return ({ changed, title }) => `${changed ? done : "No change"}: ${title}`;
}
