import { oneLine, spliceLines, splitLines } from "./lines.ts";
import { headingOf, scanBlocks, trimBlankLines } from "./markdown.ts";
import type { Priority, TaskStatus } from "./record.ts";
import { priorityIn, unfinishedStatusIn } from "./task-words.ts";

// A list that was copied from a web page has no-break spaces.
const ITEM = /^([ \t\xa0]*)([-*+]|\d{1,9}[.)])([ \t\xa0]+)\[([ \xa0xX\-/~]?)\][ \t\xa0]+(\S.*)$/;
const ID = /\s?<!--\s*([0-9a-z]{10})\s*-->\s*$/;
const REASON = String.raw`(?:[^()]|\([^()]{0,500}\)){0,2000}`;
/** As in Markdown, a backslash makes the parenthesis plain text. */
const mark = (inside: string, flags: string): RegExp => new RegExp(String.raw`\s?(?<!\\)\(${inside}\)`, flags);
const MARKS = {
  open: mark("OPEN", "g"),
  progress: mark("IN[ _-]PROGRESS", "gi"),
  blocker: mark(String.raw`BLOCKE[RD](?::\s?(${REASON}))?`, "gi"),
  high: mark("HIGH", "gi"),
  backlog: mark("BACKLOG", "gi"),
  // People also write "(after: lunch)", so only ids make it a mark.
  after: mark(String.raw`AFTER:\s*([0-9a-z]{4,10}(?:,\s*[0-9a-z]{4,10})*)`, "g"),
  completed: /\s?✅\uFE0F?\s?(\d{4}-\d\d-\d\d)/g,
} as const;

const LOOKS_LIKE_MARK = String.raw`\((?:OPEN|IN[ _-]PROGRESS|BLOCKE[RD]|HIGH|BACKLOG|AFTER)[:)]`;
const ESCAPED_MARK = new RegExp(String.raw`\\(?=${LOOKS_LIKE_MARK})`, "gi");
/** A mark that is not in capitals, with words on both sides, is part of a sentence: "Fix (high) memory use". */
const IN_SENTENCE = /(?<=[\p{L}\p{N}] )(?=\([A-Z]?[a-z][a-z _-]{2,10}\) ?[\p{L}\p{N}])/gu;

/** Keeps a new task's words from being read as marks. Those in capitals at its end are meant as marks. */
function escapeMarks(title: string): string {
  const isMeant = (found: string, at: number): boolean =>
    found === found.toUpperCase() &&
    !Object.values(MARKS)
      .reduce((rest, each) => rest.replace(each, ""), title.slice(at))
      .trim();
  return title.replace(new RegExp(LOOKS_LIKE_MARK, "gi"), (found, at: number) =>
    isMeant(found, at) ? found : `\\${found}`,
  );
}

/** Escapes the words of a hand-written line that only look like a mark. */
function withPlainWords(text: string): string {
  return text.replace(IN_SENTENCE, (_, at: number) =>
    new RegExp(`^${LOOKS_LIKE_MARK}`, "i").test(text.slice(at, at + 20)) ? "\\" : "",
  );
}

export interface ChecklistItem {
  /** The index of the item's own line. */
  index: number;
  /** The index of the first line after its notes and steps. */
  end: number;
  /** The position of the parent in the list of items. */
  parent: number | undefined;
  writtenId: string | undefined;
  title: string;
  notes: string;
  status: TaskStatus;
  /** The status that its heading gives to unmarked lines. */
  headingStatus: TaskStatus | undefined;
  /** The text of the nearest heading above it. */
  heading: string;
  priority: Priority;
  blocker: string | undefined;
  after: string[];
  completed: string | undefined;
}

/** What an item takes from its heading or its parent, unless it has a mark of its own. */
interface InheritedValues {
  priority?: Priority | undefined;
  status?: TaskStatus | undefined;
}

function headingContext(text: string): InheritedValues {
  return { priority: priorityIn(text), status: unfinishedStatusIn(text) };
}

export function indentWidth(line: string): number {
  return (/^[ \t\xa0]*/.exec(line)?.[0] ?? "").replaceAll("\t", "    ").length;
}

function readItem(
  box: string,
  written: string,
  context: InheritedValues,
): Omit<ChecklistItem, "index" | "end" | "parent" | "heading"> {
  const text = withPlainWords(written);
  const found = (pattern: RegExp): RegExpExecArray[] => [...text.matchAll(pattern)];
  const [blocker] = found(MARKS.blocker);
  let status = context.status ?? "open";
  if (box === "-") status = "dropped";
  else if (box.toLowerCase() === "x") status = "done";
  else if (blocker) status = "blocked";
  else if (box === "/" || box === "~" || found(MARKS.progress).length) status = "in-progress";
  else if (found(MARKS.open).length) status = "open";
  let priority = context.priority;
  if (found(MARKS.high).length) priority = "high";
  else if (found(MARKS.backlog).length) priority = "backlog";
  const bare = Object.values(MARKS).reduce((rest, each) => rest.replace(each, ""), text.replace(ID, ""));
  return {
    writtenId: ID.exec(text)?.[1],
    title: (oneLine(bare) || oneLine(text)).replace(ESCAPED_MARK, ""),
    notes: "",
    status,
    headingStatus: context.status,
    priority: priority ?? "normal",
    blocker: blocker?.[1]?.trim(),
    after: found(MARKS.after).flatMap((match) => match[1]?.split(/,\s*/) ?? []),
    completed: found(MARKS.completed)[0]?.[1],
  };
}

/** Reads the checkboxes from line `from` on. `rest` is a copy of the lines in which the tasks' lines are blank. */
export function readChecklist(lines: readonly string[], from = 0): { items: ChecklistItem[]; rest: string[] } {
  const items: ChecklistItem[] = [];
  const rest = [...lines];
  const { literal } = scanBlocks(lines);
  const headings: { level: number; text: string; context: InheritedValues }[] = [];
  const open: { position: number; width: number; item: ChecklistItem }[] = [];
  const close = (index: number): void => {
    const ended = open.pop()?.item;
    const outer = open.at(-1)?.item;
    if (ended && outer) outer.end = Math.min(index, ended.end);
  };

  for (const [index, line] of lines.entries()) {
    if (index < from || !line.trim()) continue;
    const width = indentWidth(line);
    while ((open.at(-1)?.width ?? -1) >= width) close(index);
    const parent = open.at(-1);
    const heading = literal[index] || parent ? undefined : headingOf(line);
    const match = literal[index] ? null : ITEM.exec(line);
    if (heading) {
      while ((headings.at(-1)?.level ?? 0) >= heading.level) headings.pop();
      const outer = headings.at(-1)?.context;
      const own = headingContext(heading.text);
      const context = { priority: own.priority ?? outer?.priority, status: own.status ?? outer?.status };
      headings.push({ ...heading, context });
    } else if (match) {
      const context = parent ? { priority: parent.item.priority } : (headings.at(-1)?.context ?? {});
      const item = {
        index,
        end: index + 1,
        parent: parent?.position,
        heading: headings.at(-1)?.text ?? "",
        ...readItem(match[4] ?? "", match[5] ?? "", context),
      };
      open.push({ position: items.length, width, item });
      items.push(item);
    } else if (parent) {
      parent.item.notes += `${line.trim()}\n`;
      parent.item.end = index + 1;
    }
    if (match || parent) rest[index] = "";
  }
  while (open.length) close(lines.length);
  for (const item of items) item.notes = trimBlankLines(item.notes);
  return { items, rest };
}

export interface NewItem {
  id: string;
  text: string;
  priority?: Priority | undefined;
  after?: readonly string[] | undefined;
}

/** A task's lines: its first line of text as the checkbox, the others as notes below it. */
export function itemLines({ id, text, priority, after = [] }: NewItem, indent = "", bullet = "-"): string[] {
  const [title = "", ...notes] = splitLines(text);
  // An open fence would swallow the steps that follow.
  notes.push(...[scanBlocks(notes).unclosed ?? []].flat());
  const marks = [
    priority && priority !== "normal" ? ` (${priority.toUpperCase()})` : "",
    after.length ? ` (AFTER: ${after.join(", ")})` : "",
  ];
  const noteLines = notes.map((note) => (note.trim() ? `${indent}  ${note}` : ""));
  return [`${indent}${bullet} [ ] ${escapeMarks(title)}${marks.join("")} <!-- ${id} -->`, ...noteLines];
}

/** Adds a last step under an item. Blank lines set it off, because git conflicts on ticks of adjacent lines. */
export function addStep(
  text: string,
  parent: ChecklistItem,
  sibling: ChecklistItem | undefined,
  step: NewItem,
): string {
  const lines = splitLines(text);
  const [, indent = "", bullet = "-", gap = " "] = ITEM.exec(lines[(sibling ?? parent).index] ?? "") ?? [];
  const stepIndent = sibling ? indent : indent + " ".repeat(bullet.length + gap.length);
  const added = itemLines(step, stepIndent, bullet.length === 1 ? bullet : "-");
  const { unclosed } = scanBlocks(lines.slice(parent.index, parent.end));
  const closing = unclosed ? [stepIndent + unclosed] : [];
  return spliceLines(text, parent.end, 0, [...closing, "", ...added, ...(lines[parent.end]?.trim() ? [""] : [])]);
}

export type TaskChange =
  | { status: "open" | "in-progress" | "dropped" }
  | { status: "blocked"; reason: string }
  | { status: "done"; date: string };

const BOXES = { open: " ", "in-progress": " ", blocked: " ", done: "x", dropped: "-" } as const;

function markFor(change: TaskChange): string {
  if (change.status === "in-progress") return " (IN PROGRESS)";
  if (change.status === "done") return ` ✅ ${change.date}`;
  if (change.status !== "blocked") return "";
  const reason = oneLine(change.reason);
  if (!reason) return " (BLOCKER)";
  // Parentheses that `REASON` could not read back would break the mark, so they become brackets.
  const isReadable = new RegExp(`^${REASON}$`).test(reason);
  return ` (BLOCKER: ${isReadable ? reason : reason.replaceAll("(", "[").replaceAll(")", "]")})`;
}

/** Rewrites an item's box and status marks. */
export function changeItem(text: string, { index, headingStatus }: ChecklistItem, change: TaskChange): string {
  const [, indent, bullet, gap, , written = ""] = ITEM.exec(splitLines(text)[index] ?? "") ?? [];
  const id = ID.exec(written)?.[0] ?? "";
  const stale = [ID, MARKS.open, MARKS.progress, MARKS.blocker, MARKS.completed];
  const kept = stale.reduce((rest, each) => rest.replace(each, ""), withPlainWords(written)).trim() || written;
  const box = BOXES[change.status];
  // Under a heading such as "In Progress", an unmarked line takes the heading's status, so an open task needs a mark.
  const added = change.status === "open" && headingStatus ? " (OPEN)" : markFor(change);
  return spliceLines(text, index, 1, [`${indent}${bullet}${gap}[${box}] ${kept}${added}${id}`]);
}

/** Gives an item other words or another priority. Its id is written on the line, since it may have come from the words. */
export function rewordItem(text: string, item: ChecklistItem, { id, text: words, priority }: NewItem): string {
  const [, indent = "", bullet, gap, box, written = ""] = ITEM.exec(splitLines(text)[item.index] ?? "") ?? [];
  const { high, backlog, ...others } = MARKS;
  const marks = Object.values(priority ? others : MARKS).flatMap((each) => withPlainWords(written).match(each) ?? []);
  const [line = "", ...notes] = itemLines({ id, text: words, priority }, indent);
  const newWords = line.slice(`${indent}- [ ] `.length).replace(ID, "");
  const kept = marks.map((each) => ` ${each.trim()}`).join("");
  return spliceLines(text, item.index, 1, [
    `${indent}${bullet}${gap}[${box}] ${newWords}${kept} <!-- ${id} -->`,
    ...notes,
  ]);
}
