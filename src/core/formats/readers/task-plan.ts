// planning-with-files keeps a piece of work in three files side by side: its plan, its findings and its progress.
import { nameOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import type { Importer, Source } from "../importer.ts";
import { parentPath } from "../text/entry-text.ts";
import { isTaskTemplate } from "../text/task-templates.ts";
import { noteName } from "./memory-bank.ts";
import { addListedStep, changeListedPriority, changeListedTask, isShipped, readTaskList } from "./task-list.ts";
import { workLogFile } from "./work-log.ts";

const NOTES = ["findings.md", "progress.md"];
/** Its scripts count the phases by these words. */
const STATUS_WORDS = { open: "pending", "in-progress": "in_progress", done: "complete" };

const isPlan = (path: string): boolean => noteName(path) === "taskplan";

function planBeside({ path, neighbours }: Source): string | undefined {
  if (!NOTES.includes(nameOf(path).toLowerCase())) return undefined;
  return neighbours().find((other) => isPlan(other) && parentPath(other) === parentPath(path));
}

export const taskPlan: Importer = {
  name: "planning-with-files",
  holdsTasks: true,
  claims: (path) => (isPlan(path) && !isShipped(path) ? path : undefined),
  leadsTo: (path) => (isPlan(path) && !isShipped(path) ? NOTES.map((name) => path.replace(/[^/]+$/, name)) : []),
  recognises: (source) => isPlan(source.path) || planBeside(source) !== undefined,
  read(source) {
    if (isPlan(source.path)) return readTaskList(source);
    // Findings are kept whole, as knowledge. So is the progress of a plan that nobody has written yet.
    if (noteName(source.path) !== "progress") return [];
    const plan = source.otherFile?.(planBeside(source) ?? "") ?? "";
    return isTaskTemplate(splitLines(plan), []) ? [] : workLogFile.read(source);
  },
  changeTask: (source, key, change) => changeListedTask(source, key, change, STATUS_WORDS),
  changePriority: changeListedPriority,
  addStep: addListedStep,
};
