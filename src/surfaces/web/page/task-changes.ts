// What every change to a task shares: a notice that names the task and offers Undo, and a place on the board.
import type { Written } from "../../../core/records/written.ts";
import { runAction, showNotice, TASK_OFFERS } from "./notice.tsx";

const MAX_KEPT = 20;

/** The tasks that were last changed here. The board shows them however long their lanes are. */
export let changedIds: string[] = [];

function keepInView(task: Written): Written {
  changedIds = [task.id, ...changedIds].slice(0, MAX_KEPT);
  return task;
}

const textOf = (done: string, { changed, title }: Written): string => `${changed ? done : "No change"}: ${title}`;

/** `done` is what happened to the task, as in "Added". */
export function reportChange(done: string, task: Written): void {
  showNotice(textOf(done, keepInView(task)), task, TASK_OFFERS);
}

/** The same for a change that no form makes, whose failure is a notice too. */
export function runChange(done: string, work: Promise<Written>): Promise<boolean> {
  return runAction((task) => textOf(done, task), work.then(keepInView), TASK_OFFERS);
}
