// Task Master keeps its tasks in one JSON file: a list for each tag, or in older versions a single list.
import { splitLines } from "../../records/lines.ts";
import { isObject, objectIn, objectOf, type Payload } from "../../records/loose-json.ts";
import type { Priority } from "../../records/record.ts";
import { cleanTags } from "../../records/tags.ts";
import { MAIN_TAG } from "../../records/tasks/tracker-ids.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { scalarList, scalarText } from "../text/entry-text.ts";
import { labelledFields, valueAsText } from "../text/json-objects.ts";
import { titleAndBody } from "../text/note-text.ts";
import { isPutOff, priorityNamed, statusNamed } from "../text/tracker-words.ts";
import { dateIn } from "../text/written-dates.ts";

const OWN_FOLDER = /^(?:.*\/)?\.taskmaster(?=\/)/i;

interface Task {
  /** 3 for a task, and 3.1 for its first subtask. */
  number: string;
  value: Payload;
  parent?: Task;
}

const isTask = (value: unknown): value is Payload =>
  isObject(value) && Boolean(scalarText(value.id) && scalarText(value.title));

/** Each tag's list. Other programs have a tasks.json too, so outside Task Master's folder one must look like its own. */
function listsIn({ path, text }: Source): [string, unknown[]][] {
  const file = objectIn(text) ?? {};
  const tagged = Array.isArray(file.tasks) ? { [MAIN_TAG]: file } : file;
  const lists = Object.entries(tagged).flatMap(([tag, list]): [string, unknown[]][] => {
    const { tasks } = objectOf(list);
    return Array.isArray(tasks) ? [[tag, tasks]] : [];
  });
  const isOwn = (task: unknown): boolean => isTask(task) && "status" in task && "dependencies" in task;
  return OWN_FOLDER.test(path) || lists.some(([, tasks]) => tasks.some(isOwn)) ? lists : [];
}

function tasksIn(list: unknown, source: Source, parent?: Task): Task[] {
  return (Array.isArray(list) ? list : []).flatMap((value) => {
    if (!isTask(value)) {
      const words = valueAsText(value).slice(0, 60);
      source.report("bad-task", `A task has no id or title, and was left out: ${words}`, "Give it both.");
      return [];
    }
    const task: Task = { number: numberUnder(parent, scalarText(value.id)), value, ...(parent && { parent }) };
    return [task, ...(parent ? [] : tasksIn(value.subtasks, source, task))];
  });
}

/** For a subtask, a plain number names one of its siblings. */
function numberUnder(parent: Task | undefined, id: string): string {
  return parent && !id.includes(".") ? `${parent.number}.${id}` : id;
}

function priorityOf({ value, parent }: Task): Priority {
  return priorityNamed(scalarText(value.priority ?? parent?.value.priority));
}

/** The tag that Task Master is working in, if this is its file. */
export function currentTagOf(source: Source, lists = listsIn(source)): string | undefined {
  const folder = OWN_FOLDER.exec(source.path)?.[0];
  const state = objectIn((folder && source.otherFile?.(`${folder}/state.json`)) ?? "");
  return [scalarText(state?.currentTag), MAIN_TAG].find((tag) => lists.some(([name]) => name === tag));
}

function read(source: Source): Imported[] {
  const lists = listsIn(source);
  const folder = OWN_FOLDER.exec(source.path)?.[0];
  if (folder && source.text.trim() && !objectIn(source.text))
    source.report("bad-json", "It is not a JSON object, so it was kept as text.", "Correct it, and import it again.");
  const current = currentTagOf(source, lists);
  const endLine = splitLines(source.text).length;

  return lists.flatMap(([tag, list]) => {
    const tasks = tasksIn(list, source);
    const numbers = new Set(tasks.map(({ number }) => number));
    const idOf = (number: string): string => (tag === MAIN_TAG ? number : `${tag}:${number}`);
    return tasks.map((task): Imported => {
      const { id, title, description, subtasks, dependencies, status: given, updatedAt, ...others } = task.value;
      const written = scalarText(given) || "pending";
      const status = /^pending$/i.test(written) ? "open" : statusNamed(written);
      // A subtask can also depend on a whole task, if it has no sibling of that number.
      const awaited = scalarList(dependencies).map(
        (each) => [numberUnder(task.parent, each), each].find((one) => one !== task.number && numbers.has(one)) ?? each,
      );
      const unknown = awaited.filter((number) => !numbers.has(number));
      const reasons = [
        (!status || isPutOff(written)) && written.toLowerCase(),
        unknown.length > 0 && `it depends on ${unknown.join(", ")}, which the list does not have`,
        current && tag !== current && !task.parent && `the current tag is ${current}`,
      ];
      return {
        key: idOf(task.number),
        trackerId: idOf(task.number),
        kind: "task",
        ...titleAndBody(scalarText(title), valueAsText(description), labelledFields(others)),
        // JSON gives no task lines of its own, so the first stands for the whole file.
        line: 1,
        endLine: task === tasks[0] ? endLine : 1,
        created: dateIn(scalarText(others.createdAt), source),
        tags: cleanTags(tag === MAIN_TAG ? [] : [tag]),
        status: status ?? "open",
        priority: priorityOf(task),
        parent: task.parent && { key: idOf(task.parent.number) },
        after: awaited
          .filter((number) => numbers.has(number) && number !== task.number && number !== task.parent?.number)
          .map((number) => ({ key: idOf(number) })),
        notReady: reasons.find(Boolean) || undefined,
      };
    });
  });
}

export const taskMaster: Importer = {
  name: "Task Master",
  holdsTasks: true,
  claims: (path) =>
    /(?:^|\/)\.taskmaster\/(?:tasks\/)?tasks\.json$|^tasks\/tasks\.json$/i.test(path) ? path : undefined,
  recognises: (source) => /\.json$/i.test(source.path) && listsIn(source).length > 0,
  read,
};
