// Adds a task where the project keeps them: under another task, in its task list, or in a file of its own.
import { findTask } from "../../core/project/find.ts";
import { parseInput } from "../../core/project/input.ts";
import { newFile, newId } from "../../core/project/new-file.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Plan, write } from "../../core/project/write.ts";
import { readFrontMatter, setField, setFields } from "../../core/records/front-matter.ts";
import { clip, shellWord, spliceLines, splitLines } from "../../core/records/lines.ts";
import { scanBlocks } from "../../core/records/markdown.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { addAfter, itemLines, type NewItem, readChecklist } from "../../core/records/tasks/checklist.ts";
import { shownId } from "../../core/records/tasks/tracker-ids.ts";
import type { Written } from "../../core/records/written.ts";
import { type CachedRecord, knownFiles } from "../../core/store/cache/queries.ts";
import { scopeOf } from "../../core/store/places.ts";
import { labelFields } from "../save/labels.ts";
import { findByTitle, grownLists, REPEATED } from "../save/repeats.ts";
import type { TaskInput } from "./api.ts";
import { TASK_ADD_INPUT } from "./input.ts";
import { planPriority, withStep, withWriter } from "./task-files.ts";
import { REOPENED_ABOVE, reopenedAbove } from "./tasks.ts";
import { projectListIn, type Tracker, trackerOf } from "./tracker.ts";
import { undoable } from "./undo.ts";

type Labels = ReturnType<typeof labelFields>;

const LABEL_KEYS = ["tags", "paths", "cites"] as const;

function secondTracker(tracker: Tracker, title: string, parent: CachedRecord | undefined): MemoryError {
  const { name, isCopied } = tracker;
  const add = parent ? tracker.addUnder(shellWord(shownId(parent))) : tracker.add;
  const there = `Add it there: \`${add} ${shellWord(clip(title, 200))}\`${isCopied ? ", then `memslip import`" : ""}.`;
  const message = `This project keeps its tasks in ${name}, so nothing was saved.`;
  // A step lives in its task's file, and only a copy's file is memory's own.
  if (parent && !isCopied) return new MemoryError("has-tracker", message, { hint: there });
  return new MemoryError("has-tracker", message, {
    hint: `${there} To keep it in .memory/tasks instead, if the user wants that, add --own, or set "ownTasks": true in .memory/config.json.`,
    plain: `${there} If a second list is really wanted, keep it in memory instead.`,
    action: { operation: "again", input: { own: true } },
  });
}

/** Another tool's file has no place for labels, so they become notes. */
function withLabelNotes(item: NewItem, labels: Labels): NewItem {
  const notes = LABEL_KEYS.flatMap((key) => (labels[key].length ? `${key}: ${labels[key].join(", ")}` : []));
  // The labels go first. After a checkbox among the other notes, they would belong to that step.
  const [title, ...rest] = splitLines(item.text);
  return { ...item, text: [title, ...notes, ...rest].join("\n") };
}

/** Puts a task after the last open one whose heading says nothing else of it, or else under a heading of its own. */
function addToList(text: string, item: NewItem): string {
  const lines = splitLines(text);
  const { items } = readChecklist(lines, readFrontMatter(lines, () => {}).next);
  const added = items
    .filter(({ parent, status, notReady }) => parent === undefined && status === "open" && !notReady)
    .slice(-20)
    .reverse()
    .map((last) => addAfter(text, last, item));
  const isAsMeant = (edited: string): boolean => {
    const own = readChecklist(splitLines(edited)).items.find(({ writtenId }) => writtenId === item.id);
    return own?.status === "open" && !own.notReady && own.priority === (item.priority ?? "normal");
  };
  const closing = [scanBlocks(lines).unclosed ?? []].flat();
  const atEnd = (lead: string[]): string =>
    spliceLines(text, lines.length, 0, [...closing, ...lead, ...itemLines(item)]);
  const inSection = atEnd(["", "## Tasks", ""]);
  // A section would take on what a last top-level heading, such as "# Won't do", says.
  return [...added, inSection, atEnd(["", "# Tasks", ""])].find(isAsMeant) ?? inSection;
}

function planStep(project: Project, parent: CachedRecord, item: NewItem, labels: Labels): Plan["changes"] {
  const { isLinked } = scopeOf(project.places, parent.path);
  const apply = (old: string): string => {
    if (isLinked) return withStep(project, old, parent, withLabelNotes(item, labels));
    // Labels belong to the file, so a step's are added to those of its whole piece of work.
    return LABEL_KEYS.filter((key) => labels[key].length).reduce(
      (text, key) => setField(text, key, [...new Set([...parent[key], ...labels[key]])]),
      withWriter(project, parent, withStep(project, old, parent, item)),
    );
  };
  return [{ edit: parent.path, apply }];
}

function planTask(project: Project, reader: Reader, item: NewItem, title: string, labels: Labels): Plan["changes"] {
  const body = itemLines(item).join("\n");
  return [newFile(project, reader, { kind: "task", id: item.id, title, body, untitled: true, fields: labels }).change];
}

/** Whether a task with the same words has, or can be given, all that a new one would have. */
function canHold({ places }: Project, old: CachedRecord, after: readonly string[], labels: Labels): boolean {
  const hasLabelNotes = LABEL_KEYS.every((key) => labels[key].every((label) => old.body.includes(label)));
  return after.every((id) => old.after?.includes(id)) && (hasLabelNotes || !scopeOf(places, old.path).isLinked);
}

/** A task that is added again takes the priority and the labels that were given. */
function planRepeat(project: Project, old: CachedRecord, priority: NewItem["priority"], labels: Labels): Plan {
  const changes = priority && priority !== old.priority ? planPriority(project, old, priority).changes : [];
  const grown = scopeOf(project.places, old.path).isLinked ? [] : grownLists(old, labels);
  if (grown.length) changes.push({ edit: old.path, apply: (text) => setFields(text, grown) });
  return { id: old.id, changes, hints: changes.length ? [] : [REPEATED] };
}

export async function addTask(project: Project, input: TaskInput): Promise<Written> {
  const parsed = parseInput("task add", TASK_ADD_INPUT, input);
  const planAdd = (clean: typeof parsed, reader: Reader): Plan => {
    const parent = clean.under ? findTask(reader, clean.under) : undefined;
    const after = clean.after.map((ref) => findTask(reader, ref).id);
    const item = { id: newId(), text: clean.text.replace(/^[-*+] \[ \] (?=\S)/, ""), priority: clean.priority, after };
    const { title = "", notes = "" } = readChecklist(itemLines(item)).items[0] ?? {};
    const labels = labelFields(project, clean);
    const duplicate = findByTitle(reader, "task", title).find(
      (old) =>
        old.parent === (parent?.id ?? null) && (!notes || old.body === notes) && canHold(project, old, after, labels),
    );
    if (duplicate) return planRepeat(project, duplicate, clean.priority, labels);
    const tracker = clean.own ? undefined : trackerOf(project);
    if (tracker && (!parent || shownId(parent) !== parent.id)) throw secondTracker(tracker, title, parent);

    if (parent) {
      const above = reopenedAbove(project, reader, { parent: parent.id });
      const changes = [...planStep(project, parent, item, labels), ...above];
      return { id: item.id, changes, hints: above.length ? [REOPENED_ABOVE] : [] };
    }
    const list = clean.own ? undefined : projectListIn(project, knownFiles(reader.cache));
    if (!list) return { id: item.id, changes: planTask(project, reader, item, title, labels) };
    return { id: item.id, changes: [{ edit: list, apply: (old) => addToList(old, withLabelNotes(item, labels)) }] };
  };
  return write(project, parsed, (clean, reader) => undoable(project, () => planAdd(clean, reader)));
}
