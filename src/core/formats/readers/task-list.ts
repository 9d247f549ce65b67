import { keyMaker } from "../../records/ids.ts";
import { spliceLines } from "../../records/lines.ts";
import type { Priority } from "../../records/record.ts";
import {
  addAfter,
  addStep,
  type ChecklistItem,
  itemLines,
  type NewItem,
  readChecklist,
  type TaskChange,
} from "../../records/tasks/checklist.ts";
import { itemIds, itemKeys, keysByWords } from "../../records/tasks/task-ids.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { leadingTime, readNote, titleAndBody } from "../text/note-text.ts";
import { withBoxes } from "../text/task-bullets.ts";
import { changeSection, type StatusWords, taskSections, withSectionPriority } from "../text/task-sections.ts";
import { changeStyledItem, styledItems, withoutStatusLabels, withStyledPriority } from "../text/task-styles.ts";
import { isTaskTemplate, sampleItems } from "../text/task-templates.ts";
import { dateIn } from "../text/written-dates.ts";
import { memoryBankOf, noteName } from "./memory-bank.ts";

const isList = (path: string): boolean => /^(?:tasks|todos?)$/.test(noteName(path));

/** In these folders, todo.md is a prompt or a command of that name, and not a task list. */
const isCommand = (path: string): boolean =>
  /(?:^|\/)\.(?:claude|cursor|clinerules)\/(?:commands|agents|workflows)\//i.test(path);

/** Whether a file lies among those that a project hands to others. A feature's plan can have such a name too. */
export function isShipped(path: string): boolean {
  const folders = path.replace(/\b(?:specs|changes|\.planning)\/[^/]+\//i, "");
  return /(?:^|\/)[_.]?(?:(?:template|starter|skeleton|boilerplate|blueprint|stub|example|sample|scaffold)s?|scaffolding|tpl)\//i.test(
    folders,
  );
}

function readTasks(source: Source) {
  const { lines, next } = readNote(source);
  const sections = taskSections(lines.map((line, index) => (index < next ? "" : line)));
  const written = readChecklist(lines, next).items;
  // A plain bullet that memslip gives a box also gets an id. Such boxes do not make the file a checklist, or one tick
  // would hide the other bullets.
  const isPlain = !sections.length && written.every(({ writtenId }) => writtenId);
  const boxed = isPlain ? withBoxes(lines, next, isList(source.path)) : lines;
  const unstyled = isPlain ? readChecklist(boxed, next).items : written;
  const items = styledItems(unstyled, source.path, source.text);
  const keyOf = keyMaker();
  // Ids are derived as if none were written, so that a bullet's id does not depend on which others have gained theirs.
  const counted = isPlain ? items.map((item) => ({ ...item, writtenId: undefined })) : items;
  const derived = itemIds(counted, source.path);
  const keys = itemKeys(counted).map((key, index) => {
    const writtenId = counted[index]?.writtenId;
    return writtenId ? keyOf(`\0\0${writtenId}`) : key;
  });
  return { lines, boxed, sections, unstyled, items, keys, derived, isPlain };
}

/**
 * The other keys that each line may have had under version 0.1.0, which knew a line by its words and its labels, and
 * numbered lines that were alike. A status label may have been there then, or have been added since.
 */
function spareKeysOf(unstyled: readonly ChecklistItem[], keys: readonly string[]): (string[] | undefined)[] {
  const asWritten = keysByWords(unstyled);
  const withoutStatus = keysByWords(unstyled.map((item) => ({ ...item, title: withoutStatusLabels(item.title) })));
  return keys.map((key, index) => {
    const others = [...new Set([withoutStatus[index] ?? key, asWritten[index] ?? key])].filter((each) => each !== key);
    return others.length ? others : undefined;
  });
}

/** A memory bank stamps each bullet with a time, which is no part of its title. */
function bulletWords({ title, notes }: ChecklistItem, source: Source): Pick<Imported, "title" | "body" | "created"> {
  const time = leadingTime(title.replace(/^\[/, ""), source);
  const rest = time && title.slice(time.length + Number(title.startsWith("[")));
  const gap = rest ? /^\][\s:–—-]*|^ ?[:–—-] /.exec(rest)?.[0] : undefined;
  const words = (rest && gap ? rest.slice(gap.length) : title).replace(/^(?:[✅✔✓☑🚧🔄]\uFE0F? ?)/u, "");
  return { ...titleAndBody(words || title, notes), created: gap && time?.text };
}

export function readTaskList(source: Source): Imported[] {
  const { lines, sections, unstyled, items, keys, derived, isPlain } = readTasks(source);
  const spareKeys = spareKeysOf(unstyled, keys);
  const isTemplate = isTaskTemplate(lines, items);
  const samples = sampleItems(items, isTemplate);
  const keyById = new Map(items.map(({ writtenId }, position) => [writtenId ?? derived[position], keys[position]]));
  const sectionKeys = new Array<string | undefined>(lines.length);
  for (const { record } of sections) sectionKeys.fill(record.key, record.line, record.endLine);
  const isArchived = /(?:^|\/)[_.]?archived?\//i.test(source.path);

  const tasks = items.flatMap((item, position): Imported[] => {
    if (samples.has(item)) return [];
    const { index, writtenId, status, priority, blocker, completed, trackerId, notBefore, tags } = item;
    const words = isPlain ? bulletWords(item, source) : { title: item.title, body: item.notes };
    const parent = items[item.parent ?? -1];
    const parentKey = parent && !samples.has(parent) ? keys[item.parent ?? -1] : sectionKeys[index];
    const elsewhere = item.after.filter((id) => !keyById.has(id));
    const here = [...item.after.map((id) => keyById.get(id)), ...item.afterItems.map((other) => keys[other])];
    let endLine = Math.min(item.end, items[position + 1]?.index ?? item.end);
    while (endLine > index + 1 && !lines[endLine - 1]?.trim()) endLine--;
    const task: Imported = {
      key: keys[position] ?? "",
      id: writtenId,
      spareKeys: writtenId ? undefined : spareKeys[position],
      trackerId,
      kind: "task",
      line: index + 1,
      endLine,
      ...words,
      ...(item.added && { created: dateIn(item.added.slice(0, 10), source) }),
      tags,
      status,
      priority,
      blocker,
      completed,
      notReady: item.notReady ?? (isArchived ? "archived" : undefined),
      notBefore,
      body: [words.body, elsewhere.length > 0 && `After: ${elsewhere.join(", ")}`].filter(Boolean).join("\n"),
      parent: parentKey === undefined ? undefined : { key: parentKey },
      after: [...here.flatMap((key) => (key ? { key } : [])), ...elsewhere.map((id) => ({ key: "", id }))],
    };
    return [task];
  });
  return [...(isTemplate ? [] : sections.map(({ record }) => record)), ...tasks].sort(
    (one, other) => one.line - other.line,
  );
}

/** Finds a task to change. A plain bullet is given a box and an id in `text`. `end` is the line after an item's own text. */
function findListed(source: Source, key: string) {
  const { lines, boxed, sections, items, keys, derived } = readTasks(source);
  const section = sections.find(({ record }) => record.key === key);
  if (section) return { section };
  const position = keys.indexOf(key);
  const item = items[position];
  if (!item) return undefined;
  const id = item.writtenId ? "" : ` <!-- ${derived[position]} -->`;
  const hasBox = boxed[item.index] === lines[item.index];
  const text = hasBox ? source.text : spliceLines(source.text, item.index, 1, [`${boxed[item.index]?.trimEnd()}${id}`]);
  return { text, item, end: Math.min(item.end, items[position + 1]?.index ?? item.end) };
}

export function changeListedTask(
  source: Source,
  key: string,
  change: TaskChange,
  words: StatusWords = {},
): string | undefined {
  const found = findListed(source, key);
  if (found?.section) return changeSection(source.text, found.section, change, words);
  return found && changeStyledItem(found.text, source.path, found.item, found.end, change);
}

export function changeListedPriority(source: Source, key: string, priority: Priority): string | undefined {
  const found = findListed(source, key);
  if (found?.section) return withSectionPriority(source.text, found.section, priority);
  return found && withStyledPriority(found.text, source.path, found.item, found.end, priority);
}

/** Adds a step to a task that is no checkbox: a heading, or a plain bullet. */
export function addListedStep(source: Source, key: string, step: NewItem): string | undefined {
  const found = findListed(source, key);
  if (!found?.section)
    return found && found.text !== source.text ? addStep(found.text, found.item, undefined, step) : undefined;
  const { line, endLine = line } = found.section.record;
  const { lines, items } = readTasks(source);
  const last = items.findLast(({ index, parent }) => parent === undefined && index >= line && index < endLine);
  if (last) return addAfter(source.text, last, step);
  const end = lines.findLastIndex((text, index) => index < endLine && text.trim()) + 1;
  return spliceLines(source.text, end, 0, ["", ...itemLines(step)]);
}

export const taskList: Importer = {
  name: "task list",
  holdsTasks: true,
  claims(path) {
    if (isCommand(path) || isShipped(path)) return undefined;
    if (isList(path)) return memoryBankOf(path) ?? path;
    return noteName(path) === "progress" ? memoryBankOf(path) : undefined;
  },
  recognises: ({ path }) => isList(path) && !isCommand(path),
  read: readTaskList,
  changeTask: changeListedTask,
  changePriority: changeListedPriority,
  addStep: addListedStep,
};
