// Finds out whether a decision that a person wrote is in force: from its status, a banner, its title or its place.
import type { Fields } from "../front-matter.ts";
import { stemOf } from "../layout.ts";
import { clip } from "../lines.ts";
import { type Heading, headingOf } from "../markdown.ts";
import type { Report } from "../record.ts";
import { foldSpelling, plainText } from "../spelling.ts";
import { badgeText, isStruck, readStatusValue, soleWord, wordsIn } from "./status-value.ts";
import { isRetired, leadingWord, PARTLY, STATUS_LABEL, type StatusWord } from "./words.ts";

/** Why a decision is not in force. */
export type Mark = Exclude<StatusWord, "accepted"> | "status unknown";

export interface WrittenDecision {
  /** With its Markdown. */
  title: string;
  /** Its lines, with code and comments made blank. */
  prose: readonly string[];
  fields?: Fields;
  /** What the folder, file or heading that it lies under says of it. */
  filedAs?: Mark | undefined;
}

export interface Standing {
  /** Absent if it is in force. */
  mark: Mark | undefined;
  /** Plain text, which ends with the mark. */
  title: string;
  statusLines: string[];
}

const LABEL = new RegExp(
  String.raw`^(?:(?:adr|decision|current|document|record)[ _-]?)?(?:${STATUS_LABEL}|(state))(?: history| ?\([^()]*\)| ?(?:/|&|and) ?[\p{L} ]+)?[^\p{L}]*$`,
  "u",
);
/** Under such a heading, a status is that of an option or of a piece of work. */
const ABOUT_A_PART = /\b(?:options?|alternativ|phase|step|milestone|example|implementation|related|pros and cons)/i;
const MAX_STATUS_LINES = 30;
const MAX_BANNER_LINES = 40;

const asMark = (word: StatusWord | undefined): Mark | undefined => (word === "accepted" ? undefined : word);
const isLabel = (text: string): boolean => text.length < 120 && LABEL.test(wordsIn(text));
const isRule = (line = ""): boolean => /^[\s|:=-]{3,}$/.test(line);
const cellsOf = (line: string): string[] => line.split("|").map((cell) => cell.trim());

/** The lines below a label, up to the next heading or label. */
function linesBelow(prose: readonly string[], index: number): string[] {
  const below = prose.slice(index + 1, index + MAX_STATUS_LINES);
  const end = below.findIndex((line, at) => {
    const isHeading = headingOf(line) || (line.trim() && /^(?:-{3,}|={3,})\s*$/.test(below[at + 1] ?? ""));
    const isFirst = !below.slice(0, at).some((each) => each.trim());
    return (isHeading || /^\*\*[^*]+\*\*:?\s*$/.test(line)) && !(isFirst && leadingWord(wordsIn(line), "any"));
  });
  const lines = below.slice(0, end < 0 ? undefined : end);
  return lines.filter((line, at) => line.trim() && !isRule(line) && !(line.includes("|") && isRule(lines[at + 1])));
}

/** The status in a table: beside its label, or in the rows below it. */
function statusInTable(prose: readonly string[], index: number): string[] | undefined {
  const cells = cellsOf(prose[index] ?? "");
  const column = cells.findIndex(isLabel);
  if (column < 0) return undefined;
  const beside = cells[column + 1] ?? "";
  if (!isRule(prose[index + 1]) || leadingWord(wordsIn(beside), "any"))
    return column < 2 || beside ? [beside] : undefined;
  const rows = prose.slice(index + 2, index + MAX_STATUS_LINES);
  const end = rows.findIndex((row) => !row.includes("|"));
  const table = rows.slice(0, end < 0 ? undefined : end).map(cellsOf);
  const dateOf = (row: string[]): string => row.find((cell) => /^\d{4}-\d\d-\d\d$/.test(cell)) ?? "";
  // Several rows without dates list other things, each with a status of its own.
  return table.length === 1 || table.every(dateOf)
    ? table.map((row) => `${row[column] ?? ""} ${dateOf(row)}`)
    : undefined;
}

/** The status that a line gives or introduces. */
function statusAt(prose: readonly string[], index: number): string[] | undefined {
  const line = (prose[index] ?? "").slice(0, 1000);
  if (!line) return undefined;
  if (badgeText(line) && !/^\[[^\]]*\]:/.test(line)) return [line];
  const inTable = line.includes("|") ? statusInTable(prose, index) : undefined;
  if (inTable) return inTable;
  for (const part of line.split(
    / [|·•] (?=[^|:]{1,30}:)|<br ?\/?>|[ ,(](?=\*\*\p{L}+(?::\*\*|\*\*:))|[.,;] (?=status:)|\((?=status:)/iu,
  )) {
    const [, label = part, value = ""] =
      /^(.{1,100}?)(?:[:：=]| [—–-] |<\/t[dh]>|(?<=\p{L})\*\* )(.*)$/u.exec(part.replace(/ style="[^"]*"|^:/g, "")) ??
      [];
    if (!isLabel(label)) continue;
    const isValue = /[\p{L}\p{N}\p{So}?]/u.test(plainText(value)) || badgeText(value);
    const isAlone = !headingOf(line) && /^[-*+|] /.test(line) && !/^\s/.test(prose[index + 1] ?? "");
    const below = isValue || isAlone ? [] : linesBelow(prose, index);
    const lines = isValue ? [value] : below;
    // "State" is as often about the program's state.
    if (!LABEL.exec(wordsIn(label))?.[1] || readStatusValue(lines) !== "unknown") return lines;
  }
  return undefined;
}

/** The decision's own statuses: those above its first section, and its Status section. Failing those, the only other one. */
function statusesIn(prose: readonly string[]): string[][] {
  const own: string[][] = [];
  const others: string[][] = [];
  let above: Heading[] = [];
  let hasText = false;
  for (let index = 0; index < prose.length && own.length + others.length < 10; index++) {
    const heading = headingOf(prose[index] ?? "");
    const isTitle = heading && !hasText && !above.length && (heading.level === 1 || /\d/.test(heading.text));
    if (heading && !isTitle) above = [...above.filter(({ level }) => level < heading.level), heading];
    hasText ||= Boolean(heading);
    const status = statusAt(prose, index);
    if (!status || above.some(({ text }) => ABOUT_A_PART.test(text))) continue;
    const isOwn = heading ? above.length < 2 : !above.length && !own.length;
    (isOwn ? own : others).push(status);
  }
  if (own.length) return own;
  const isInTable = (lines: string[]): boolean => lines.length > 1 && readStatusValue(lines) === "unknown";
  return others.length === 1 ? others.filter((lines) => !isInTable(lines)) : [];
}

const NOTE = /^(?:(?:note|warning|important|caution|attention|danger|info|notice|update|nb)(?!\p{L})[^\p{L}]*)+/u;
const ABOUT_ITSELF =
  /(?:^|[.:!—–-] )this (?:adr|(?:architecture |architectural )?decision(?: record)?|record|document|proposal|rfc) (?:(?:is|was|has|been|now|since|later|hereby|fully|considered|still|a) )+(.*)/;

/** A line near the top that announces a status without a label. `isFirst` is set for the first line of the text. */
function bannerMark(line: string, previous: string, isFirst: boolean): Mark | undefined {
  const words = wordsIn(line).replace(NOTE, "");
  const { word, rest = "" } = leadingWord(words, "clear") ?? {};
  const isWrapped = /^\s*\p{Ll}/u.test(line) && /[\p{L},]\s*$/u.test(previous);
  if (!word || isWrapped || PARTLY.test(words)) return undefined;
  const isCallout =
    /^\s*(?:>|!!!|:::|#* ?\**\p{Extended_Pictographic})|^[^\p{L}]*\p{Lu}{4}/u.test(line) ||
    /^(?:!!!|:::)/.test(previous);
  // "Rejected: Redis" in a list is about an option.
  if (!isFirst && !(isRetired(word) && soleWord(words)) && (!isCallout || /^\s*[-*+] /.test(line))) return undefined;
  if (soleWord(words) && !/:\W*$/.test(words)) return asMark(word);
  const isExplained =
    /^[\]) ]*(?:[.!—–]|- )/.test(rest) || ((isRetired(word) || /\p{Lu}{4}/u.test(line)) && rest.startsWith(":"));
  return isExplained && (isCallout || /^[*_]/.test(line)) ? asMark(word) : undefined;
}

function announcedIn(prose: readonly string[]): Mark | undefined {
  let sections = 0;
  let seen = 0;
  for (const [index, line] of prose.entries()) {
    if (!line.trim()) continue;
    // This is how ctx marks an entry.
    if (/^\s*~~superseded/i.test(line)) return "superseded";
    const said = /this /i.test(line) ? ABOUT_ITSELF.exec(wordsIn(line).replace(NOTE, ""))?.[1] : undefined;
    const { word, rest = "" } = leadingWord(said ?? "", "clear") ?? {};
    const isWhole = !PARTLY.test(rest) && !/^ (?:if|when|once|unless|until|only|for)\b/.test(rest);
    if (isWhole && (isRetired(word) || word === "rejected" || (word === "draft" && !sections))) return asMark(word);

    const heading = headingOf(line);
    if (heading && !seen && heading.level === 1) continue;
    const isNearTop = !sections && seen < MAX_BANNER_LINES;
    const mark = isNearTop && bannerMark(line, prose[index - 1] ?? "", !seen);
    if (mark) return mark;
    if (heading) sections++;
    seen++;
  }
  return undefined;
}

const TAGGED = [
  /[[(【（]([^[\]()【】（）]{1,120})[\])】）]/gu,
  /(?:^|(?<=\d[.:]? ))[^\p{L}\p{N}]*([\p{L} ]{2,20})(?:[:：]| [—–-]) /gu,
  /(?: [—–|-]| \p{So}\ufe0f?) ([^—–|]{2,120})$/gu,
  /(?:^[^\p{L}\p{N}]*| )(\p{Lu}{5,})[^\p{L}\p{N}]*$|^[^\p{L}\p{N}]*(\p{Lu}{5,}) (?=\p{Lu}\p{Ll})/gu,
];

/** Splits a title such as "[DEPRECATED] Use FTP" into its status and the rest. */
function readTitle(written: string): { title: string; word: StatusWord | undefined } {
  const title = plainText(written);
  const badge = leadingWord(wordsIn(badgeText(written) ?? ""), "any");
  if (badge) return { title, word: badge.word };
  for (const match of TAGGED.flatMap((pattern) => [...title.matchAll(pattern)])) {
    const word = soleWord(wordsIn(match[1] ?? match[2] ?? "").replace(/^status: /, ""));
    const rest = title.replace(match[0], " ").replace(/\s+/g, " ").replace(/ :/, ":");
    if (word) return { title: rest.replace(/^[\s:—–-]+|[\s:—–-]+$/g, "") || title, word };
  }
  return { title, word: isStruck(written) ? "deprecated" : undefined };
}

/** Whether a front-matter key has a value that means yes. */
export function isSet(value: unknown): boolean {
  return !/^(?:|false|no|off|null|none|n\/a|~|[-—]|\[\])$/i.test(String(value ?? ""));
}

/** What keys such as `draft: true` and `superseded_by: 7` say. */
export function markInKeys(fields: Fields): Mark | undefined {
  for (const [key, value] of Object.entries(fields)) {
    const [, name] =
      /^(super[sc]eded|replaced|deprecated|obsolete|archived|rejected|withdrawn|draft)(?:[-_ ]?by)?$/.exec(key) ?? [];
    // `rejected` may list the options that lost.
    const isYes = name === "rejected" ? /^(?:true|yes|\d{4}-.*)$/i.test(String(value)) : isSet(value);
    if (name && isYes) return asMark(leadingWord(name, "clear")?.word);
  }
  const isOff = [fields.enabled, fields.active].some((value) => value && !isSet(value));
  return isOff || isSet(fields.disabled) ? "deprecated" : undefined;
}

function statusesInFields(fields: Fields): string[][] {
  return Object.entries(fields).flatMap(([key, value]) => {
    const lines = [value].flat().map((each) => (typeof each === "string" ? each : Object.values(each ?? {}).join(" ")));
    const isStatus = isLabel(key) && (key !== "state" || readStatusValue(lines) !== "unknown");
    return isStatus ? [lines.filter((line) => !/^(?:null|~)$/.test(line))] : [];
  });
}

/**
 * Any sign that a decision is not in force counts, even beside an "Accepted" that nobody updated. One with no status at
 * all is in force, since MADR and most logs leave it out.
 */
export function readStanding(
  { title: written, prose, fields = {}, filedAs }: WrittenDecision,
  report: Report,
): Standing {
  const statuses = [...statusesInFields(fields), ...statusesIn(prose)];
  const values = statuses.map(readStatusValue);
  const { title, word } = readTitle(written);
  const stated = values.map((value) => (value === "unknown" ? undefined : asMark(value)));
  let mark = [...stated, markInKeys(fields), asMark(word), announcedIn(prose), filedAs].find(Boolean);
  const unknown = statuses[values.indexOf("unknown")];
  if (!mark && unknown && !values.includes("accepted")) {
    mark = "status unknown";
    report(
      "unknown-status",
      `The status of "${clip(title, 80)}" cannot be read ("${clip(plainText(unknown[0] ?? "").replace(/^\W+ /, ""), 60)}"), so it is not sent as a decision.`,
      "Start the status with Accepted, Proposed, Rejected, Deprecated or Superseded.",
    );
  }
  return { mark, title, statusLines: statuses.flat() };
}

export function markedTitle(title: string, mark: Mark | undefined): string {
  return mark && !title.endsWith(`[${mark}]`) ? `${title} [${mark}]` : title;
}

const GROUP_WORDS = /(?:^| )(?:m?adrs?|decisions?|records?|ideas|alternatives|options|proposals|entries|\d+)(?= |$)/g;
const GROUP_NAMES: readonly [RegExp, Mark][] = [
  [/^(?:archives?|archiv[eo]?|arquivo|архив|old|attic|graveyard|historical|inactive|trash|アーカイブ)$/, "archived"],
  [/^(?:drafts|borradores|rascunhos|brouillons|entwurfe|черновики)$/, "draft"],
  [/^open$/, "pending"],
];

/** What the name of a folder or of a heading, such as `_archive` or "Rejected ideas", says of the decisions under it. */
export function markOfGroup(name: string): Mark | undefined {
  const words = wordsIn(name.replace(/\(.*\)/, "")).replace(/[_.-]+/g, " ");
  if (words === "proposals") return "proposed";
  const parts = words.replace(GROUP_WORDS, "").split(/ (?:\/|&|and|or) |\//);
  const marks = parts.map(
    (part) => GROUP_NAMES.find(([pattern]) => pattern.test(part.trim()))?.[1] ?? asMark(soleWord(part.trim())),
  );
  return marks.every(Boolean) ? marks[0] : undefined;
}

/** A folder in one of these is a part of the product, whatever it is called. */
const HOLDS_CODE = /^(?:packages|apps|services|modules|crates|libs?|src|features|plugins|components|cmd|internal|pkg)$/;

/** What its folders and its file's name say of a decision. */
export function markOfPath(path: string, title: string): Mark | undefined {
  const folders = path.split("/").slice(0, -1);
  const inFolder = folders.map((name, at) => (HOLDS_CODE.test(folders[at - 1] ?? "") ? undefined : markOfGroup(name)));
  const stem = stemOf(path);
  const ends = [
    /[-_. ([](\p{L}+(?:[-_ ]by[-_ ].+)?)[)\]]?$/u.exec(stem)?.[1],
    /^[_[(]?(\p{L}+)[-_. )\]]+(?:adr[-_ ]?)?\d/iu.exec(stem)?.[1],
    /(?:^|\d[-_. ]+)[_[(]?(\p{Lu}{3,})[-_. )\]]+\P{Lu}/u.exec(stem)?.[1],
    /^(draft)[-_.]/i.exec(stem)?.[1],
  ];
  // The name is usually made from the title, as in `mark-v1-as-deprecated.md`.
  const inName = ends
    .map((end = "") => foldSpelling(end).replace(/[-_]/g, " "))
    .map((end) => (foldSpelling(title).includes(end) ? undefined : asMark(soleWord(end))));
  return [...inName, ...inFolder.reverse()].find(Boolean);
}
