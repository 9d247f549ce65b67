import { type ChecklistItem, changeItem, readChecklist } from "../../records/checklist.ts";
import { keyMaker } from "../../records/ids.ts";
import { spliceLines } from "../../records/lines.ts";
import { itemIds, itemKeys } from "../../records/task-ids.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { leadingTime, readNote, titleAndBody } from "../text/note-text.ts";
import { withBoxes } from "../text/task-bullets.ts";
import { changeSection, taskSections } from "../text/task-sections.ts";
import { memoryBankOf, noteName } from "./memory-bank.ts";

const isList = (path: string): boolean => /^(?:tasks|todos?)$/.test(noteName(path));

function readTasks(source: Source) {
  const { lines, next } = readNote(source);
  const sections = taskSections(lines.map((line, index) => (index < next ? "" : line)));
  const written = readChecklist(lines, next).items;
  // A plain bullet that memslip gives a box also gets an id. Such boxes do not make the file a checklist, or one tick
  // would hide the other bullets.
  const isPlain = !sections.length && written.every(({ writtenId }) => writtenId);
  const boxed = isPlain ? withBoxes(lines, next, isList(source.path)) : lines;
  const items = isPlain ? readChecklist(boxed, next).items : written;
  const keyOf = keyMaker();
  // Ids are derived as if none were written, so that a bullet's id does not depend on which others have gained theirs.
  const counted = isPlain ? items.map((item) => ({ ...item, writtenId: undefined })) : items;
  const derived = itemIds(counted, source.path);
  const keys = itemKeys(counted).map((key, index) => {
    const writtenId = counted[index]?.writtenId;
    return writtenId ? keyOf(`\0\0${writtenId}`) : key;
  });
  return { lines, boxed, sections, items, keys, derived, isPlain };
}

/** A memory bank stamps each bullet with a time, which is no part of its title. */
function bulletWords({ title, notes }: ChecklistItem, source: Source): Pick<Imported, "title" | "body" | "created"> {
  const time = leadingTime(title.replace(/^\[/, ""), source);
  const rest = time && title.slice(time.length + Number(title.startsWith("[")));
  const gap = rest ? /^\][\s:–—-]*|^ ?[:–—-] /.exec(rest)?.[0] : undefined;
  const words = (rest && gap ? rest.slice(gap.length) : title).replace(/^(?:[✅✔✓☑🚧🔄]\uFE0F? ?)/u, "");
  return { ...titleAndBody(words || title, notes), created: gap && time?.text };
}

function read(source: Source): Imported[] {
  const { lines, sections, items, keys, derived, isPlain } = readTasks(source);
  const keyById = new Map(items.map(({ writtenId }, position) => [writtenId ?? derived[position], keys[position]]));
  const sectionKeys = new Array<string | undefined>(lines.length);
  for (const { record } of sections) sectionKeys.fill(record.key, record.line, record.endLine);

  const tasks = items.map((item, position): Imported => {
    const { index, writtenId, status, priority, blocker, completed } = item;
    const words = isPlain ? bulletWords(item, source) : { title: item.title, body: item.notes };
    const parentKey = item.parent === undefined ? sectionKeys[index] : keys[item.parent];
    const elsewhere = item.after.filter((id) => !keyById.has(id)).join(", ");
    let endLine = Math.min(item.end, items[position + 1]?.index ?? item.end);
    while (endLine > index + 1 && !lines[endLine - 1]?.trim()) endLine--;
    return {
      key: keys[position] ?? "",
      id: writtenId,
      kind: "task",
      line: index + 1,
      endLine,
      ...words,
      status,
      priority,
      blocker,
      completed,
      body: [words.body, elsewhere && `After: ${elsewhere}`].filter(Boolean).join("\n"),
      parent: parentKey === undefined ? undefined : { key: parentKey },
      after: item.after.flatMap((id) => keyById.get(id) ?? []).map((key) => ({ key })),
    };
  });
  return [...sections.map(({ record }) => record), ...tasks].sort((one, other) => one.line - other.line);
}

export const taskList: Importer = {
  name: "task list",
  claims(path) {
    // In these folders, todo.md is a prompt or a command of that name, and not a task list.
    if (/(?:^|\/)\.(?:claude|cursor|clinerules)\/(?:commands|agents|workflows)\//i.test(path)) return undefined;
    if (isList(path)) return memoryBankOf(path) ?? path;
    return noteName(path) === "progress" ? memoryBankOf(path) : undefined;
  },
  read,
  changeTask(source, key, change) {
    const { lines, boxed, sections, items, keys, derived } = readTasks(source);
    const section = sections.find(({ record }) => record.key === key);
    if (section) return changeSection(source.text, section, change);
    const position = keys.indexOf(key);
    const item = items[position];
    if (!item || boxed[item.index] === lines[item.index]) return undefined;
    const id = item.writtenId ? "" : ` <!-- ${derived[position]} -->`;
    const line = `${boxed[item.index]?.trimEnd()}${id}`;
    return changeItem(spliceLines(source.text, item.index, 1, [line]), item, change);
  },
};
