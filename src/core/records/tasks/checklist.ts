import { oneLine, spliceLines, splitLines } from "../lines.ts";
import { listLines } from "../list-lines.ts";
import { scanBlocks, trimBlankLines } from "../markdown.ts";
import { isFinished, type Priority, type TaskStatus } from "../record.ts";
import { priorityIn, putOffBy, untickedStatusIn } from "./task-words.ts";

/** What comes before the box, the box, Kiro's star for an optional task, and the text. */
const ITEM = /^([-*+>\d.) \t\xa0]+)\[([ \xa0xX\-/~]?)\](\\?\*)?[ \t\xa0]+(\S.*)$/;
const STRUCK = /^~~(?:(?!~~).)+~~$/;
const ID = /\s?<!--\s*([0-9a-z]{10})\s*-->\s*$/;
const REASON = String.raw`(?:[^()]|\([^()]{0,500}\)){0,2000}`;
/** As in Markdown, a backslash makes the parenthesis plain text. */
const mark = (inside: string, flags: string): RegExp => new RegExp(String.raw`\s?(?<!\\)\(${inside}\)`, flags);
const MARKS = {
  open: mark("OPEN", "g"),
  progress: mark("IN[ _-]PROGRESS", "gi"),
  blocker: mark(String.raw`BLOCKE[RD](?::\s?(${REASON}))?`, "gi"),
  high: mark("HIGH", "gi"),
  normal: mark("NORMAL", "g"),
  backlog: mark("BACKLOG", "gi"),
  // People also write "(after: lunch)", so only ids make it a mark.
  after: mark(String.raw`AFTER:\s*([0-9a-z]{4,10}(?:,\s*[0-9a-z]{4,10})*)`, "g"),
  notReady: mark(String.raw`NOT READY:\s?(${REASON})`, "g"),
  notBefore: mark(String.raw`NOT BEFORE:\s?(\d{4}-\d\d-\d\d[\w:.+-]{0,30})`, "g"),
  trackerId: mark(String.raw`TRACKER:\s?([^\s()]{1,100})`, "g"),
  completed: /\s?✅\uFE0F?\s?(\d{4}-\d\d-\d\d)/g,
} as const;

const LOOKS_LIKE_MARK = String.raw`\((?:(?:OPEN|IN[ _-]PROGRESS|BLOCKE[RD]|HIGH|BACKLOG|AFTER)[:)]|NORMAL\)|(?:NOT READY|NOT BEFORE|TRACKER):)`;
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
  /** The character between its brackets, or "" for an empty box. */
  box: string;
  title: string;
  notes: string;
  status: TaskStatus;
  /** The status that it has with an empty box and no mark: its heading's, or dropped if its words are struck out. */
  unmarkedStatus: TaskStatus | undefined;
  /** The text of the nearest heading above it. */
  heading: string;
  priority: Priority;
  /** The priority that it has with no mark. */
  unmarkedPriority: Priority;
  blocker: string | undefined;
  after: string[];
  completed: string | undefined;
  notReady: string | undefined;
  notBefore: string | undefined;
  trackerId: string | undefined;
}

/** What an item takes from its heading or its parent, unless it has a mark of its own. */
interface InheritedValues {
  priority?: Priority | undefined;
  status?: TaskStatus | undefined;
  notReady?: string | undefined;
}

function headingContext(text: string, outer: InheritedValues = {}): InheritedValues {
  return {
    priority: priorityIn(text) ?? outer.priority,
    status: untickedStatusIn(text) ?? outer.status,
    notReady: putOffBy(text) ?? outer.notReady,
  };
}

/** A step is dropped with its task where that is the heading's doing. */
function stepContext({ priority, status }: ChecklistItem, heading: InheritedValues): InheritedValues {
  return { priority, status: status === "dropped" && heading.status === "dropped" ? status : undefined };
}

export function indentWidth(line: string): number {
  return (/^[ \t\xa0]*/.exec(line)?.[0] ?? "").replaceAll("\t", "    ").length;
}

function readItem(
  [, , box = "", star, written = ""]: RegExpExecArray,
  context: InheritedValues,
): Omit<ChecklistItem, "index" | "end" | "parent" | "heading"> {
  const text = withPlainWords(written);
  const found = (pattern: RegExp): RegExpExecArray[] => [...text.matchAll(pattern)];
  const [blocker] = found(MARKS.blocker);
  const bare = oneLine(Object.values(MARKS).reduce((rest, each) => rest.replace(each, ""), text.replace(ID, "")));
  const unmarkedStatus = STRUCK.test(bare) ? "dropped" : context.status;
  let status = unmarkedStatus ?? "open";
  if (box === "-") status = "dropped";
  else if (box.toLowerCase() === "x") status = "done";
  else if (blocker) status = "blocked";
  else if (box === "/" || box === "~" || found(MARKS.progress).length) status = "in-progress";
  else if (found(MARKS.open).length) status = "open";
  const unmarkedPriority = star ? "backlog" : (context.priority ?? "normal");
  let priority = unmarkedPriority;
  if (found(MARKS.high).length) priority = "high";
  else if (found(MARKS.backlog).length) priority = "backlog";
  else if (found(MARKS.normal).length) priority = "normal";
  return {
    writtenId: ID.exec(text)?.[1],
    box: box.trim(),
    title: (bare || oneLine(text)).replace(ESCAPED_MARK, ""),
    notes: "",
    status,
    unmarkedStatus,
    priority,
    unmarkedPriority,
    blocker: status === "blocked" ? blocker?.[1]?.trim() : undefined,
    after: found(MARKS.after).flatMap((match) => match[1]?.split(/,\s*/) ?? []),
    completed: found(MARKS.completed)[0]?.[1],
    notReady:
      found(MARKS.notReady)[0]?.[1] ?? (status === "open" && !found(MARKS.open).length ? context.notReady : undefined),
    notBefore: found(MARKS.notBefore)[0]?.[1],
    trackerId: found(MARKS.trackerId)[0]?.[1],
  };
}

/** Reads the checkboxes from line `from` on. `rest` is a copy of the lines in which the tasks' lines are blank. */
export function readChecklist(lines: readonly string[], from = 0): { items: ChecklistItem[]; rest: string[] } {
  const items: ChecklistItem[] = [];
  const rest = [...lines];
  const headings: { level: number; text: string; context: InheritedValues }[] = [];
  const positionByLine = new Map<number, number>();

  for (const [index, { containers, startsItem, heading, isBlank }] of listLines(lines, from).entries()) {
    if (isBlank) {
      // The bare mark of a quote is no prose either.
      if (index >= from) rest[index] = "";
      continue;
    }
    const line = lines[index] ?? "";
    const depth = containers.findLastIndex(({ isQuote, start }) => !isQuote && positionByLine.has(start));
    const position = positionByLine.get(containers[depth]?.start ?? -1);
    const parent = items[position ?? -1];
    // A quotation under a task is a note, even if it has checkboxes. Copied tasks keep their tracker's text in one.
    const isQuotedNote = parent && containers.slice(depth).some(({ isQuote }) => isQuote);
    const match = startsItem && !isQuotedNote ? ITEM.exec(line) : null;
    if (match) {
      const ofHeading = headings.at(-1)?.context ?? {};
      const context = parent ? stepContext(parent, ofHeading) : ofHeading;
      const place = { index, end: index + 1, parent: position, heading: headings.at(-1)?.text ?? "" };
      positionByLine.set(index, items.length);
      items.push({ ...place, ...readItem(match, context) });
    } else if (parent) {
      const quotes = containers.slice(0, depth).filter(({ isQuote }) => isQuote);
      parent.notes += `${quotes.reduce((text) => text.replace(/^\s*>/, ""), line).trim()}\n`;
      parent.end = index + 1;
    } else if (heading) {
      while ((headings.at(-1)?.level ?? 0) >= heading.level) headings.pop();
      headings.push({ ...heading, context: headingContext(heading.text, headings.at(-1)?.context) });
    }
    if (match || parent) rest[index] = "";
  }
  for (const { parent, end } of items.toReversed()) {
    const outer = items[parent ?? -1];
    if (outer) outer.end = Math.max(outer.end, end);
  }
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
  const noteLines = notes.map((note) => (note.trim() ? `${indent}  ${note}` : indent.trimEnd()));
  return [`${indent}${bullet} [ ] ${escapeMarks(title)}${marks.join("")} <!-- ${id} -->`, ...noteLines];
}

/** Splits what comes before an item's box into the prefix of its siblings, its bullet, and the prefix of its own lines. */
function prefixesOf(line = ""): { outer: string; bullet: string; inner: string } {
  const lead = ITEM.exec(line)?.[1] ?? "- ";
  const blank = (text: string): string => text.replace(/[^>\s]/g, " ");
  const at = lead.trimEnd().search(/(?:[-*+]|\d{1,9}[.)])$/);
  const bullet = lead.slice(at).trim();
  return { outer: blank(lead.slice(0, at)), bullet: bullet.length === 1 ? bullet : "-", inner: blank(lead) };
}

/** Adds a last step under an item. Blank lines set it off, because git conflicts on ticks of adjacent lines. */
export function addStep(
  text: string,
  parent: ChecklistItem,
  sibling: ChecklistItem | undefined,
  step: NewItem,
): string {
  const lines = splitLines(text);
  const { outer, bullet, inner } = prefixesOf(lines[(sibling ?? parent).index]);
  const indent = sibling ? outer : inner;
  const blank = indent.trimEnd();
  const { unclosed } = scanBlocks(lines.slice(parent.index, parent.end));
  const closing = unclosed ? [indent + unclosed] : [];
  const added = [...closing, blank, ...itemLines(step, indent, bullet), ...(lines[parent.end]?.trim() ? [blank] : [])];
  return spliceLines(text, parent.end, 0, added);
}

/** Adds a task to the list that `last` stands in, right after it. */
export function addAfter(text: string, last: ChecklistItem, item: NewItem): string {
  const { outer, bullet } = prefixesOf(splitLines(text)[last.index]);
  return spliceLines(text, last.end, 0, itemLines(item, outer, bullet));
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

/** How another tool writes a status, where that is not as memslip does. */
export interface StatusStyle {
  box?: string | undefined;
  /** Goes at the end of the text, in place of memslip's mark. */
  mark?: string | undefined;
}

/** Whether a change leaves what held a task up written down. A tick does, so that taking the tick back loses nothing. */
export function keepsHolds(from: TaskStatus, to: TaskStatus): boolean {
  return isFinished(to) || (isFinished(from) && to === "open");
}

/** Rewrites an item's box and status marks. */
export function changeItem(text: string, item: ChecklistItem, change: TaskChange, style: StatusStyle = {}): string {
  const [, lead, , star = "", written = ""] = ITEM.exec(splitLines(text)[item.index] ?? "") ?? [];
  const id = ID.exec(written)?.[0] ?? "";
  const holds = keepsHolds(item.status, change.status) ? [] : [MARKS.blocker, MARKS.notReady, MARKS.notBefore];
  const stale = [ID, MARKS.open, MARKS.progress, MARKS.completed, ...holds];
  const kept = stale.reduce((rest, each) => rest.replace(each, ""), withPlainWords(written)).trim() || written;
  const box = style.box ?? BOXES[change.status];
  // Under a heading such as "In Progress", an unmarked line takes the heading's status, so an open task needs a mark.
  const added = change.status === "open" && item.unmarkedStatus ? " (OPEN)" : (style.mark ?? markFor(change));
  return spliceLines(text, item.index, 1, [`${lead}[${box}]${star} ${kept}${added}${id}`]);
}

/** Rewrites an item's mark of priority. `ownMark` is another tool's, which goes in place of memslip's. */
export function withPriority(text: string, item: ChecklistItem, priority: Priority, ownMark?: string): string {
  const old = splitLines(text)[item.index] ?? "";
  const written = ITEM.exec(old)?.[4] ?? "";
  const stale = [ID, MARKS.high, MARKS.normal, MARKS.backlog];
  const kept = stale.reduce((rest, each) => rest.replace(each, ""), withPlainWords(written)).trim() || written;
  const added = ownMark ?? (priority === item.unmarkedPriority ? "" : ` (${priority.toUpperCase()})`);
  const id = ID.exec(written)?.[0] ?? "";
  return spliceLines(text, item.index, 1, [`${old.slice(0, -written.length)}${kept}${added}${id}`]);
}

/** Gives an item other words or another priority. Its id is written on the line, since it may have come from the words. */
export function rewordItem(file: string, item: ChecklistItem, { id, text: words, priority }: NewItem): string {
  const text = priority ? withPriority(file, item, priority) : file;
  const old = splitLines(text)[item.index] ?? "";
  const [, lead, box, star = "", written = ""] = ITEM.exec(old) ?? [];
  const marks = Object.values(MARKS).flatMap((each) => withPlainWords(written).match(each) ?? []);
  const [line = "", ...notes] = itemLines({ id, text: words });
  const newWords = line.slice("- [ ] ".length).replace(ID, "");
  const kept = marks.map((each) => ` ${each.trim()}`).join("");
  const { inner } = prefixesOf(old);
  return spliceLines(text, item.index, 1, [
    `${lead}[${box}]${star} ${newWords}${kept} <!-- ${id} -->`,
    ...notes.map((note) => (note ? inner + note.slice(2) : inner.trimEnd())),
  ]);
}
