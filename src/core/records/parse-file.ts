import { ownStanding } from "./decision-status/own-file.ts";
import { type Fields, readFrontMatter, splitList } from "./front-matter.ts";
import { checkedGuard, GUARD_KEYS, type GuardFields } from "./guard.ts";
import { derivedId } from "./hash.ts";
import { fileId } from "./ids.ts";
import { inCopy, isProse, kindOf, MEMORY_FOLDER, nameOf, SOURCE_FILE } from "./layout.ts";
import { clip, oneLine, splitLines } from "./lines.ts";
import { hasProse, headingOf, scanBlocks, trimBlankLines } from "./markdown.ts";
import { reportMisreadKeys } from "./misread-keys.ts";
import {
  FACT_TYPES,
  type Kind,
  type ParsedRecord,
  type Problem,
  type Report,
  type Scope,
  STATEMENT_KINDS,
} from "./record.ts";
import { HANDOFF_SECTIONS, LOG_SECTIONS, sectionName } from "./sections.ts";
import { readChecklist } from "./tasks/checklist.ts";
import { COPIED_AS_KEY } from "./tasks/copied-tasks.ts";
import { itemIds, spareIds } from "./tasks/task-ids.ts";
import { parseTime, type Zone } from "./times.ts";

export interface FileLocation {
  /** The path as records show it. */
  path: string;
  /** The path inside its memory folder, with forward slashes. */
  inner: string;
  scope: Scope;
}

/** Past chats are only ever kept in the private folder. A file that came with a clone cannot speak for the user. */
function kindAt({ inner, scope }: FileLocation): Kind {
  const kind = isProse(inner) ? kindOf(inner) : "knowledge";
  return kind === "chat" && scope !== "private" ? "knowledge" : kind;
}

/** Typed access to front matter. A value of the wrong shape is reported and left out. */
function fieldReader(fields: Fields, zone: Zone, report: Report) {
  const bad = (key: string, wanted: string): undefined => {
    const value = clip(JSON.stringify(fields[key]), 40);
    report("bad-field", `"${key}" is ${value}, which was ignored.`, `Write ${wanted}.`);
    return undefined;
  };
  const text = (key: string): string | undefined => {
    const value = fields[key] ?? "";
    if (typeof value !== "string") return bad(key, "one value");
    return /^(?:null|~)$/.test(value) ? undefined : oneLine(value) || undefined;
  };
  const list = (key: string): string[] => {
    const value = fields[key] ?? [];
    if (typeof value === "string") return splitList(text(key) ?? "");
    if (Array.isArray(value) && value.every((item) => typeof item === "string"))
      return value.map(oneLine).filter(Boolean);
    return bad(key, "a list such as [one, two]") ?? [];
  };
  const time = (key: string): string | undefined => {
    const value = text(key);
    return value && (parseTime(value, zone)?.text ?? bad(key, "a date as YYYY-MM-DD"));
  };
  const choice = <Choice extends string>(key: string, choices: readonly Choice[]): Choice | undefined => {
    const value = text(key)?.toLowerCase();
    return value ? (choices.find((each) => each === value) ?? bad(key, `one of ${choices.join(", ")}`)) : undefined;
  };
  const flag = (key: string): boolean => {
    const value = text(key) ?? "false";
    if (!/^(?:true|yes|on|false|no|off)$/i.test(value)) bad(key, "true or false");
    return /^(?:true|yes|on)$/i.test(value);
  };
  /** Unlike a list's items, a pattern keeps its commas and spaces. YAML reads `\b` in double quotes as a backspace. */
  const patterns = (key: string): string[] => {
    const values = fields[key] ? [fields[key]].flat() : [];
    if (values.every((value) => typeof value === "string"))
      return values.map((value) => value.replaceAll("\b", "\\b").replace(/\n$/, ""));
    return bad(key, 'each pattern in quotes, as in ["one", "two"]') ?? [];
  };
  return { text, list, time, choice, flag, patterns };
}

/** The title is the leading heading or the first line; the body is everything else. */
function splitTitle(lines: readonly string[], from: number, given: string | undefined) {
  const part = (start: number, title: string | undefined, lead: readonly string[] = []) => {
    const blank = Math.max(
      0,
      lines.slice(start).findIndex((line) => line.trim()),
    );
    const body = trimBlankLines([...lead, ...lines.slice(start)].join("\n"));
    return { title: title && oneLine(title), body, bodyLine: start + blank + 1 };
  };
  let first = from;
  while (first < lines.length && !lines[first]?.trim()) first++;
  if (/^\s*(?:<!--|```|~~~)/.test(lines[first] ?? "")) {
    const { literal } = scanBlocks(lines);
    first = lines.findIndex((line, index) => index >= from && !literal[index] && line.trim());
    const line = lines[first] ?? "";
    return part(from, given ?? (headingOf(line)?.text || line.trim() || undefined));
  }
  const line = lines[first] ?? "";
  const heading = headingOf(line);
  if (given) return part(heading?.text === given ? first + 1 : first, given);
  const isSection =
    heading?.level !== 1 && (sectionName(LOG_SECTIONS, heading) ?? sectionName(HANDOFF_SECTIONS, heading));
  if (isSection) return part(first, undefined);
  const underlined = !heading && /^(?:={2,}|-{3,})\s*$/.test(lines[first + 1] ?? "");
  return part(first + (underlined ? 2 : 1), heading?.text || line.trim().replace(/^[-*+] /, "") || undefined);
}

function dateInPath(inner: string, zone: Zone): string | undefined {
  const date = /(?<!\d)\d{4}-\d\d-\d\d(?!\d)/.exec(inner)?.[0];
  return date && parseTime(date, zone)?.text;
}

function guardFields(kind: Kind, read: ReturnType<typeof fieldReader>, report: Report): GuardFields {
  if (kind !== "rule" && kind !== "decision") return {};
  const given = {
    forbid: read.patterns(GUARD_KEYS.forbid),
    forbidCommand: read.patterns(GUARD_KEYS.forbidCommand),
    forbidEdit: read.flag(GUARD_KEYS.forbidEdit),
    forbidReply: read.patterns(GUARD_KEYS.forbidReply),
    require: read.patterns(GUARD_KEYS.require),
    before: read.text(GUARD_KEYS.before),
  };
  const { guard, faults } = checkedGuard(given, read.list("paths"));
  for (const { message, fix } of faults) report("bad-guard", `${message} That check is not made.`, fix);
  return guard;
}

function kindFields(kind: Kind, read: ReturnType<typeof fieldReader>): Partial<ParsedRecord> {
  if (kind === "fact") return { type: read.choice("type", FACT_TYPES), expires: read.time("expires") };
  if (kind === "rule" || kind === "decision") return read.flag("pin") ? { pin: true } : {};
  if (kind === "log") return { decisions: read.list("decisions") };
  if (kind === "chat") return { branch: read.text("branch"), session: read.text("session") };
  if (kind !== "handoff") return {};
  return {
    branch: read.text("branch"),
    author: read.text("author"),
    session: read.text("session"),
    tasks: read.list("tasks"),
  };
}

/** The file that a record was imported from, or the service that a chat came from. */
function sourceOf(kind: Kind, fields: Fields, read: ReturnType<typeof fieldReader>): string | undefined {
  if (fields.imported) return read.text("imported");
  return kind === "chat" ? read.text("source") : undefined;
}

function taskRecords(
  file: ParsedRecord,
  lines: readonly string[],
  from: number,
  inner: string,
  copiedAs: readonly string[],
): ParsedRecord[] {
  const { items, rest } = readChecklist(lines, from);
  if (!items.length) {
    const isList = /^(?:tasks|todo)\.md$/i.test(nameOf(inner));
    if (isList) return hasProse(file.body) ? [{ ...file, kind: "knowledge" }] : [];
    return [{ ...file, status: "open", parent: null, priority: "normal", after: [] }];
  }
  const ids = itemIds(items, inner);
  const spare = spareIds(items, inner);
  const versions = new Map(copiedAs.map((entry) => [entry.slice(0, 10), entry.slice(11)]));
  const tasks = items.map(
    ({ index, end, parent, notes, writtenId, box, heading, unmarkedStatus, ...own }, position) => ({
      ...file,
      ...own,
      id: ids[position] ?? "",
      spareIds: spare[position],
      copiedAs: versions.get(ids[position] ?? ""),
      parent: parent === undefined ? null : (ids[parent] ?? null),
      line: index + 1,
      body: notes,
      bodyLine: index + 2,
    }),
  );
  // The prose around the checkboxes stays findable.
  const prose = rest.slice(from).join("\n");
  if (!hasProse(prose)) return tasks;
  const { title = nameOf(inner), body, bodyLine } = splitTitle(rest, from, undefined);
  return [...tasks, { ...file, id: derivedId(inner), kind: "knowledge", title, body, bodyLine }];
}

/** The records in a file: one, or one for each checkbox of a task file. */
export function parseFile(
  text: string,
  place: FileLocation,
  zone: Zone,
): { records: ParsedRecord[]; problems: Problem[] } {
  const { path, inner, scope } = place;
  if (inCopy(inner)?.rest === SOURCE_FILE) return { records: [], problems: [] };
  const problems: Problem[] = [];
  const report: Report = (code, message, fix) => problems.push({ code, path, message, fix });
  const lines = splitLines(text);
  const { fields, next } = isProse(inner) ? readFrontMatter(lines, report) : { fields: {} as Fields, next: 0 };
  const filedAs = kindAt(place);
  reportMisreadKeys(filedAs, scope, fields, report);
  const read = fieldReader(fields, zone, report);
  const { body, bodyLine, ...written } = splitTitle(lines, next, isProse(inner) ? read.text("title") : nameOf(inner));
  const { standing, title } = ownStanding(filedAs, { inner, title: written.title ?? "", body, fields }, report);
  // A proposal stays findable, but binds nobody and retires nothing.
  const kind = standing === "never-in-force" ? "knowledge" : filedAs;
  const status = standing === "retired" ? "superseded" : "active";
  const forgotten = Boolean(fields.forgotten);

  // A context file that holds only the template's headings is not a record yet.
  if (kind === "context" && !hasProse(lines.slice(next).join("\n"))) return { records: [], problems };
  if (!title && !body && !forgotten) {
    if (kind !== "task") report("empty-record", "It has no text.", "Write in it, or delete it.");
    return { records: [], problems };
  }
  if (/^<{7} /m.test(text) && /^>{7} /m.test(text)) {
    report("conflict-markers", "It holds the markers of a merge conflict.", "Finish the merge in this file.");
  }
  const when = kind === "log" || STATEMENT_KINDS.includes(kind) ? read.list("when") : [];
  const origin = inCopy(inner)?.name;
  const basedOn = read.list("based-on");
  const anchors = read.list("anchors");
  const record: ParsedRecord = {
    id: fileId(inner, scope),
    kind,
    title: title || nameOf(inner).replace(/(?:--[0-9a-z]{10})?\.\w+$/, ""),
    path,
    status: forgotten ? "forgotten" : status,
    created: read.time("created") ?? read.time("date") ?? dateInPath(inner, zone) ?? null,
    tags: read.list("tags"),
    paths: read.list("paths").map((glob) => glob.replaceAll("\\", "/").replace(/^(!?)\.?\//, "$1")),
    scope,
    by: read.text("by")?.toLowerCase() === "agent" ? "agent" : "person",
    supersedes: read.list("supersedes"),
    amends: read.list("amends"),
    cites: read.list("cites"),
    source: sourceOf(kind, fields, read),
    ...(origin && { origin }),
    ...(basedOn.length > 0 && { basedOn }),
    ...(anchors.length > 0 && { anchors }),
    ...(when.length > 0 && { when }),
    ...kindFields(kind, read),
    ...guardFields(kind, read, report),
    body,
    bodyLine,
  };
  const records = kind === "task" ? taskRecords(record, lines, next, inner, read.list(COPIED_AS_KEY)) : [record];
  return { records, problems };
}

/** The records of a file in the project's own memory folder, such as one read from git. Its problems are passed over. */
export function sharedRecordsIn(path: string, text: string | undefined, zone: Zone): ParsedRecord[] {
  const place = { path, inner: path.slice(MEMORY_FOLDER.length + 1), scope: "shared" } as const;
  return text === undefined ? [] : parseFile(text, place, zone).records;
}
