// What tools add to a checklist: ctx's labels, Kiro's numbers and boxes, and spec-kit's ids.

import { oneLine, spliceLines, splitLines } from "../../records/lines.ts";
import { objectIn, objectOf } from "../../records/loose-json.ts";
import { MemoryError } from "../../records/memory-error.ts";
import { isFinished, type Priority } from "../../records/record.ts";
import {
  type ChecklistItem,
  changeItem,
  keepsHolds,
  type StatusStyle,
  type TaskChange,
  withPriority,
} from "../../records/tasks/checklist.ts";
import { withoutIdMarkup } from "../../records/tasks/tracker-ids.ts";
import { scalarList } from "./entry-text.ts";
import { PRIORITY_NAMES, priorityNamed } from "./tracker-words.ts";

export interface StyledItem extends ChecklistItem {
  /** The positions of the items that it comes after. */
  afterItems: number[];
  tags: string[];
  /** As it is written. */
  added: string | undefined;
}

const label = (names: string): RegExp =>
  new RegExp(String.raw`(?:^|[ \t])(\x60?)#(${names})(?::([^\s\x60]+))?\1(?=\s|$)`, "gim");
const LABEL = label("in[-_]progress|blocked|[a-z][a-z_-]{1,30}(?=:)");
const STATUS_LABEL = label("in[-_]progress|blocked|(?:started|done|blocked-by)(?=:)");
const PRIORITY_LABEL = label("priority(?=:)");
const STEP_NUMBER = /^(?:T\d{3,4}[a-z]?|\d{1,3}(?:\.\d{1,3})+)(?=[.:]?\s)/;
const ID_OR_RANGE = /\b(T\d{3,4}[a-z]?)(?: ?(?:[-–—~…]|\.{2,3}|to|through) ?T?(\d{3,4})[a-z]?)?\b/g;
const KIRO_NUMBER = /^\d{1,3}(?:\.\d{1,3})*(?=\.?\s)/;

const isKiro = (path: string): boolean => /(?:^|\/)\.kiro\/specs\//i.test(path);
const isCtx = (path: string): boolean => /(?:^|\/)\.context\/[^/]+$/i.test(path);
const usesLabels = (path: string, text: string): boolean =>
  isCtx(path) || /\s#(?:in-progress|priority:|added:)/i.test(text);

export const withoutStatusLabels = (title: string): string => oneLine(title.replace(STATUS_LABEL, ""));

/** A long item is wrapped, so its labels may be at the end of a later line. */
function withLabels(item: ChecklistItem): StyledItem {
  const endings = item.notes.split("\n").filter(
    (line) =>
      !line
        .replace(/^[^#]*/, "")
        .replace(LABEL, "")
        .trim(),
  );
  const found = [...[item.title, ...endings].join("\n").matchAll(LABEL)];
  const labels = new Map(found.map(([, , name = "", value = ""]) => [name.toLowerCase().replace("_", "-"), value]));
  let { status } = item;
  if (!isFinished(status) && (labels.has("blocked") || labels.has("blocked-by"))) status = "blocked";
  else if (status === "open" && (labels.has("in-progress") || labels.has("started"))) status = "in-progress";
  const priority = labels.get("priority");
  const inTitle = (item.title.match(LABEL) ?? []).map((each) => each.trim()).join(" ");
  const comments = item.title.match(/(?<!`)<!--.{0,500}?-->/g) ?? [];
  const words = comments.reduce((text, comment) => text.replace(comment, ""), item.title.replace(LABEL, ""));
  return {
    ...item,
    title: oneLine(words) || item.title,
    notes: [item.notes, inTitle, ...comments].filter(Boolean).join("\n"),
    status,
    priority: priority ? priorityNamed(priority) : item.priority,
    blocker:
      status === "blocked"
        ? (item.blocker ?? (labels.get("blocked") || labels.get("blocked-by") || undefined))
        : undefined,
    completed:
      item.completed ?? (status === "done" ? /^\d{4}-\d\d-\d\d/.exec(labels.get("done") ?? "")?.[0] : undefined),
    added: labels.get("added"),
    tags: [labels.get("area") ?? []].flat(),
    afterItems: [],
  };
}

/** Kiro lists the tasks that can run together as waves, in a block of JSON. Each wave waits for the one before. */
function wavesIn(text: string): string[][] {
  const block = text.split(/^```.*$/m).find((part) => /^\s*\{\s*"waves"/.test(part));
  const waves = objectIn(block ?? "")?.waves;
  return Array.isArray(waves) ? waves.map((wave) => scalarList(objectOf(wave).tasks)) : [];
}

/** The ids that a title says it depends on. A range, such as `T012-T015`, gives those of the plan that lie in it. */
function dependenciesIn(title: string, planIds: readonly string[]): string[] {
  const named = /\bdepends on:? ([^()]{1,200})/i.exec(withoutIdMarkup(title))?.[1] ?? "";
  return [...named.matchAll(ID_OR_RANGE)].flatMap(([, id = "", last]) => {
    if (!last) return id;
    const numberOf = (each: string): number => Number(/^T(\d+)/.exec(each)?.[1]);
    const within = planIds.filter((each) => numberOf(each) >= numberOf(id) && numberOf(each) <= Number(last));
    return within.length ? within : id;
  });
}

/** The items as the tool that keeps this file reads them. */
export function styledItems(written: readonly ChecklistItem[], path: string, text: string): StyledItem[] {
  const items = written.map(withLabels);
  const positions = new Map<string, number>();
  for (const [position, item] of items.entries()) {
    item.trackerId ??= (isKiro(path) ? KIRO_NUMBER : STEP_NUMBER).exec(withoutIdMarkup(item.title))?.[0];
    if (item.trackerId) positions.set(item.trackerId, position);
    if (!isKiro(path)) continue;
    // Kiro nests by number, whatever the indentation. `[-]` is its box for a started task, and `[~]` for a queued one.
    item.parent ??= positions.get(/^(.+)\.\d+$/.exec(item.trackerId ?? "")?.[1] ?? "");
    if (item.box === "-") item.status = "in-progress";
    else if (item.box === "~") item.status = "open";
  }
  const planIds = [...positions.keys()];
  const positionsOf = (ids: readonly string[]): number[] => ids.flatMap((id) => positions.get(id) ?? []);
  for (const [position, item] of items.entries()) {
    const named = dependenciesIn(item.title, planIds);
    item.afterItems = positionsOf(named).filter((other) => other !== position);
    const unknown = named.filter((id) => !positions.has(id));
    if (unknown.length) item.notReady ??= `it depends on ${unknown.join(", ")}, which is not in this plan`;
  }
  let earlier: number[] = [];
  for (const wave of isKiro(path) ? wavesIn(text).map(positionsOf) : []) {
    for (const position of wave) items[position]?.afterItems.push(...earlier);
    // An optional task holds nothing up.
    const needed = wave.filter((position) => items[position]?.priority !== "backlog");
    if (needed.length) earlier = needed;
  }
  return items;
}

/** Kiro knows a task by its text, so only the box is changed where that is enough. */
function kiroStyle({ status }: TaskChange): StatusStyle {
  if (status === "dropped")
    throw new MemoryError("linked", "Kiro has no mark for a dropped task: to it, [-] means started.", {
      hint: "Delete the task's line, or put * after its box to make it optional.",
    });
  return status === "blocked" ? {} : { box: status === "in-progress" ? "-" : undefined, mark: "" };
}

function labelStyle(change: TaskChange): StatusStyle {
  if (change.status === "in-progress") return { mark: " #in-progress" };
  if (change.status === "done") return { mark: ` #done:${change.date}` };
  return change.status === "blocked" && !change.reason ? { mark: " #blocked" } : {};
}

/** Takes labels off an item's own lines, but for those that `isKept` chooses. */
function withoutLabels(
  text: string,
  item: ChecklistItem,
  end: number,
  labels: RegExp,
  isKept: (label: string) => boolean,
): string {
  return splitLines(text)
    .slice(item.index, end)
    .reduce((edited, line, offset) => {
      const bare = line.replace(labels, (found) => (isKept(found) ? found : ""));
      return bare === line ? edited : spliceLines(edited, item.index + offset, 1, [bare]);
    }, text);
}

/** Changes an item's status in the way of the tool that keeps the file. `end` is the line after the item's own text. */
export function changeStyledItem(
  text: string,
  path: string,
  item: ChecklistItem,
  end: number,
  change: TaskChange,
): string {
  if (isKiro(path)) return changeItem(text, item, change, kiroStyle(change));
  // When a task was started is worth keeping once it is finished.
  const isKept = (found: string): boolean =>
    /#blocked/i.test(found)
      ? keepsHolds(item.status, change.status)
      : isFinished(change.status) && /#started:/i.test(found);
  const unlabelled = withoutLabels(text, item, end, STATUS_LABEL, isKept);
  return changeItem(unlabelled, item, change, usesLabels(path, text) ? labelStyle(change) : {});
}

/** The same for its priority. */
export function withStyledPriority(
  text: string,
  path: string,
  item: ChecklistItem,
  end: number,
  priority: Priority,
): string {
  const ownMark = usesLabels(path, text) ? ` #priority:${PRIORITY_NAMES[priority]}` : undefined;
  return withPriority(
    withoutLabels(text, item, end, PRIORITY_LABEL, () => false),
    item,
    priority,
    ownMark,
  );
}
