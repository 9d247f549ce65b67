// Finds the lines that give a decision's status: after a label, under a heading, in a table or in front matter.
import type { Fields } from "../front-matter.ts";
import { type Heading, headingOf } from "../markdown.ts";
import { plainText } from "../spelling.ts";
import { badgeText, readStatusValue, soleWord, wordsIn } from "./status-value.ts";
import { leadingWord, STATUS_LABEL } from "./words.ts";

const LABEL = new RegExp(
  String.raw`^(?:(?:adr|decision|document|record)[ _-]?)?(?:${STATUS_LABEL}|(state|stage|lifecycle|outcome|resolution|verdict|standing|current stat(?:e|us)))(?: history| ?\([^()]*\)| ?(?:/|&|and) ?[\p{L} ]+)?[^\p{L}]*$`,
  "u",
);
/** Under such a heading, a status is that of an option or of a piece of work. */
export const ABOUT_A_PART =
  /\b(?:options?|alternativ|phase|step|milestone|example|implementation|related|pros and cons)/i;
const MAX_STATUS_LINES = 30;

const isLabel = (text: string): boolean => text.length < 120 && LABEL.test(wordsIn(text));
const isRule = (line = ""): boolean => /^[\s|:=-]{3,}$/.test(line);
const cellsOf = (line: string): string[] => line.split("|").map((cell) => cell.trim());

/** A label such as "State" or "Outcome" has other uses, so it counts only before a status word that stands alone. */
function isStatus(label: string, lines: readonly string[]): boolean {
  return !LABEL.exec(wordsIn(label))?.[1] || soleWord(wordsIn(lines[0] ?? "")) !== undefined;
}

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
  const column = cells.findIndex((cell, at) => isLabel(cell) && isStatus(cell, cells.slice(at + 1)));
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
  const unpunctuated = /^\W*status[ (]+(.*)/i.exec(line)?.[1];
  if (unpunctuated && /^\p{L}/u.test(unpunctuated) && soleWord(wordsIn(unpunctuated))) return [unpunctuated];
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
    if (isStatus(label, lines)) return lines;
  }
  return undefined;
}

/** The indexes of the lines that give a status or introduce one. Other words in a Status section are not among them. */
export function statusLineIndexes(prose: readonly string[]): Set<number> {
  const saysStatus = (line: string): boolean =>
    cellsOf(line).some((cell) => (readStatusValue([cell]) ?? "unknown") !== "unknown");
  const found = new Set<number>();
  for (const [index, line] of prose.entries()) {
    const status = statusAt(prose, index);
    if (!status) continue;
    found.add(index);
    const below = line.includes("|") ? linesBelow(prose, index).filter((each) => each.includes("|")) : status;
    for (const [offset, each] of prose.slice(index, index + MAX_STATUS_LINES).entries())
      if (below.includes(each) && (saysStatus(each) || /^[-*+ ]*\[ \]|^~~.*~~$/.test(each))) found.add(index + offset);
  }
  return found;
}

/** The decision's own statuses: those above its first section, and its Status section. Failing those, the only other one. */
export function statusesIn(prose: readonly string[]): string[][] {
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
  // Further down, "status: 404 if it is missing" is about the program.
  const isOther = (lines: string[]): boolean =>
    readStatusValue(lines) === "unknown" && (lines.length > 1 || /\d{3}|(?:\S+ ){3}/.test(lines[0] ?? ""));
  return others.length === 1 ? others.filter((lines) => !isOther(lines)) : [];
}

/** Front matter may keep the status one level down, as under `metadata`, or among its tags. */
export function statusesInFields(fields: Fields): string[][] {
  const isMap = (value: unknown): value is Fields =>
    Boolean(value) && typeof value === "object" && !Array.isArray(value);
  const entries = Object.entries(fields).flatMap((entry) =>
    isMap(entry[1]) && !isLabel(entry[0]) ? Object.entries(entry[1]) : [entry],
  );
  return entries.flatMap(([key, value]) => {
    const lines = [value].flat().map((each) => (isMap(each) ? Object.values(each).join(" ") : String(each ?? "")));
    if (key === "tags")
      return lines
        .flatMap((tag) => /^status[/:](.+)|^(superseded|rejected|deprecated)$/i.exec(tag)?.slice(1).join("") ?? [])
        .map((word) => [word]);
    return isLabel(key) && isStatus(key, lines) ? [lines.filter((line) => !/^(?:null|~)$/.test(line))] : [];
  });
}
