// One file of many decisions, written as sections, as rows of a table or as bullets.

import { keyMaker } from "../../records/ids.ts";
import { stemOf } from "../../records/layout.ts";
import { clip, splitLines } from "../../records/lines.ts";
import { type Heading, headingOf, trimBlankLines } from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { isTemplateTitle, readDecisionStatus } from "../text/decision-status.ts";
import {
  type FieldName,
  fieldNamed,
  fieldOf,
  fieldValue,
  folderNamed,
  foldSpelling,
  isEntryPath,
  MAX_TITLE_CHARS,
  proseOf,
  withoutBullet,
} from "../text/entry-text.ts";
import { afterDate, dateIn, findDate } from "../text/written-dates.ts";
import { adrFolderOf } from "./adr-folder.ts";

const NAME =
  /^(?:\d+[-_. ])?(?:(?:(?:architecture|architectural|arch|design|tech|technical|project|key)[-_ ]?)?(?:decisions|decisions?[-_ ]?(?:log|records?|register|book))|adrs?(?:[-_ ]log)?|(?:registro[-_ ]de[-_ ])?decisiones|kararlar|karar[-_ ]gunlugu|决策(?:记录|日志)?|意思決定(?:記録|ログ)?|決定(?:事項|記録)|결정[-_ ]?(?:기록|사항|로그))$/;
const ID =
  /^[^\p{L}\p{N}]*(?:(?:[a-z]{1,4}-|(?:adr|dec|d|decision|karar|决策|決定|결정) ?[#-]?)(\d{1,5})(?![\d-]|\.\d)|(\d{1,4})(?:[.):] |$))/u;
const TAG = /^\**[[【]([^\]】]{1,30})[\]】](?!\()\**[:：]?\s*/;
const NON_DECISION_HEADING =
  /^[^\p{L}]*(?:(?:(?:decision|adr|entry) )?(?:template|format)\b(?: ?\(.*| for .*|:)?|how to (?:use|add|read|write).*|(?:table of )?contents|about|purpose|usage|legend|references|open questions|plantilla|formato|sablon|模板|格式|テンプレート|템플릿)$/u;

interface Entry {
  start: number;
  end: number;
  title: string;
  /** Text that may hold its date. */
  dated: string | undefined;
  number?: number | undefined;
  /** If set, these lines are the body in place of the entry's own. A table's row is rewritten as labelled lines. */
  body?: string[];
}

interface LocatedHeading extends Heading {
  start: number;
  field: FieldName | undefined;
}

function numberOf(text: string): number | undefined {
  const match = afterDate(text) === undefined ? ID.exec(foldSpelling(text)) : null;
  return match ? Number(match[1] ?? match[2]) : undefined;
}

function taggedTitle(line: string): string | undefined {
  if (!/^[-*+]\s/.test(line)) return undefined;
  const text = afterDate(line) ?? withoutBullet(line);
  const tag = TAG.exec(text);
  return tag && fieldNamed(tag[1] ?? "") === "decision" && /^[\p{L} ]+$/u.test(tag[1] ?? "")
    ? text.slice(tag[0].length)
    : undefined;
}

/** The title of a line that starts with its date. The line that Roo's template is created with is no decision. */
function stampedTitle(line: string): string | undefined {
  const title = /^(?:[-*+]\s|\[|\*\*|\d)/.test(line) ? afterDate(line) : undefined;
  return title && !/^log of updates/i.test(title) ? title : undefined;
}

function isFilled(title: string, dated = ""): boolean {
  return !isTemplateTitle(title) || (Boolean(findDate(dated)) && /^\[.{30,}\]$/.test(title));
}

function firstWords(lines: readonly string[]): string {
  return withoutBullet(
    fieldValue(lines, "decision")[0] ?? lines.find((line) => /[\p{L}\p{N}]/u.test(line) && !headingOf(line)) ?? "",
  );
}

/**
 * Finds the decisions that are written as sections. With `isPlain`, any section with text counts, which suits a file
 * whose entries have no numbers, dates or fields.
 */
function sectionEntries(prose: string[], isPlain: boolean): Entry[] {
  const heads = prose.flatMap((line, start): LocatedHeading[] => {
    const heading = headingOf(line);
    return heading ? [{ ...heading, start, field: fieldNamed(heading.text) }] : [];
  });
  const isMarked = ({ text }: LocatedHeading): boolean =>
    Boolean(findDate(text)) ||
    /[a-z]{1,8}[- ]?\d/.test(ID.exec(foldSpelling(text))?.[0] ?? "") ||
    fieldOf(text)?.name === "decision";
  const entries: Entry[] = [];
  let taken = 0;
  // Where entries have numbers or dates, a section without one is something else.
  let wasMarked = false;
  for (const [at, head] of heads.entries()) {
    const isBare = head.field === "decision";
    if (head.start < taken || (head.field && !isBare)) continue;
    const isDocumentTitle =
      at === 0 &&
      head.level === 1 &&
      !isBare &&
      numberOf(head.text) === undefined &&
      afterDate(head.text) === undefined;
    if (isDocumentTitle) continue;
    const belongs = (next: LocatedHeading): boolean =>
      isBare
        ? next.field !== "decision" && (Boolean(next.field) || (next.level > head.level && !isMarked(next)))
        : next.level > head.level;
    let last = at + 1;
    for (let next = heads[last]; next && belongs(next); next = heads[last]) last++;
    const { start, text } = head;
    const end = heads[last]?.start ?? prose.length;
    const children = heads.slice(at + 1, last);
    const own = prose.slice(start + 1, heads[at + 1]?.start);
    const lines = prose.slice(start + 1, end);
    if (NON_DECISION_HEADING.test(foldSpelling(text))) {
      taken = children.some((child) => findDate(child.text)) ? taken : end;
      prose.fill("", start, Math.max(taken, start));
      continue;
    }
    if (lines.some((line) => taggedTitle(line) !== undefined)) continue;
    const number = numberOf(text);
    const rest = isBare ? "" : (afterDate(text) ?? fieldOf(text)?.value ?? text);
    const decisionFields = own.filter((line) => fieldOf(line)?.name === "decision").length;
    const hasFields = own.some((line) => fieldOf(line)) || Boolean(children[0]?.field);
    const hasId = number !== undefined && isMarked(head);
    const isGroup =
      children.filter((child) => child.field === "decision").length > 1 ||
      (!hasId &&
        !hasFields &&
        children.some((child) => !child.field && (!rest || !isMarked(head) || isMarked(child)))) ||
      (!hasId && (decisionFields > 1 || own.filter(stampedTitle).length > 1));
    const isPeer =
      entries.at(-1)?.end === start &&
      headingOf(prose[entries.at(-1)?.start ?? 0] ?? "")?.level === head.level &&
      !wasMarked;
    const isEntry = isBare || isMarked(head) || number !== undefined || hasFields || isPlain || isPeer;
    if (isGroup || !isEntry || (!hasId && !hasFields && own.some((line) => columnsOf(line)))) continue;
    const first = firstWords(lines);
    const title = rest || (afterDate(first) ?? first);
    const dated = [text, fieldValue(lines, "date")[0], afterDate(first) === undefined ? "" : first].find((each) =>
      findDate(each ?? ""),
    );
    taken = end;
    wasMarked = isBare || isMarked(head) || number !== undefined;
    if (isFilled(title, dated) && (first || isMarked(head))) entries.push({ start, end, title, dated, number });
    else prose.fill("", start, end);
  }
  return entries;
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}

function columnsOf(line: string): { labels: string[]; title: number; date: number } | undefined {
  if (!line.includes("|")) return undefined;
  const labels = cellsOf(line);
  const names = labels.map(fieldNamed);
  const title = names.includes("decision") ? names.indexOf("decision") : names.indexOf("title");
  return title < 0 ? undefined : { labels, title, date: names.indexOf("date") };
}

/**
 * Finds the decisions that are written as table rows or bullets, outside the sections that are decisions themselves.
 */
function lineEntries(prose: readonly string[], lines: readonly string[], sections: readonly Entry[]): Entry[] {
  const ends = new Map(sections.map(({ start, end }) => [start, end]));
  const numbers = new Set(sections.map(({ number }) => number));
  const entries: Entry[] = [];
  let columns: ReturnType<typeof columnsOf>;
  let isAside = false;
  for (let start = 0; start < prose.length; start++) {
    const line = prose[start] ?? "";
    const heading = headingOf(line);
    if (heading) isAside = fieldNamed(heading.text) === "reason";
    if (!line.includes("|")) columns = undefined;
    if (heading || isAside) start = (ends.get(start) ?? start + 1) - 1;
    else if (columns) {
      const { labels } = columns;
      const cells = cellsOf(line);
      const title = cells[columns.title] ?? "";
      const dated = cells[columns.date];
      const number = numberOf(cells[0] ?? "");
      const isIndex =
        (number !== undefined && numbers.has(number)) ||
        [cells[0], title].some((cell) => /^\[[^\]]*\]\((?:#[^)]*|[^)]*\.md)\)$/.test(cell ?? ""));
      const body = cells.flatMap((cell, index) => (cell ? `${labels[index] || "Note"}: ${cell}` : []));
      if (!isIndex && isFilled(title, dated)) entries.push({ start, end: start + 1, title, dated, number, body });
    } else if (line.includes("|") && /^[\s|:-]+$/.test(prose[start + 1] ?? "")) columns = columnsOf(line);
    else if (/^\S/.test(line)) {
      const field = fieldOf(line);
      const number = /^[-*+] +\**[a-z]{1,4}-?\d+\**[:. ]/i.test(line) ? numberOf(withoutBullet(line)) : undefined;
      let named: string | undefined;
      if (field?.name === "decision") named = field.value;
      else if (number !== undefined && !numbers.has(number)) named = withoutBullet(line);
      const title = taggedTitle(line) ?? stampedTitle(line) ?? named;
      if (!title || !isFilled(title, line)) continue;
      const continues = (index: number): boolean => {
        const name = fieldOf(prose[index] ?? "")?.name;
        return (
          /^\s+\S/.test(lines[index] ?? "") ||
          (Boolean(name) &&
            !headingOf(lines[index] ?? "") &&
            !stampedTitle(prose[index] ?? "") &&
            !(field && name === "decision"))
        );
      };
      let end = start + 1;
      while (continues(end) || (lines[end]?.trim() === "" && continues(end + 1))) end++;
      const wrapped = prose.slice(start + 1, Math.min(end, start + 4));
      const stop = wrapped.findIndex((each) => !/^\s+[^\s*+-]/.test(each) || fieldOf(each));
      const sentence = [title, ...wrapped.slice(0, stop < 0 ? undefined : stop)].join(" ");
      const dated = afterDate(line) === undefined ? fieldValue(prose.slice(start, end), "date")[0] : line;
      entries.push({ start, end, title: sentence.replace(/(?<=.{30}[^\d\s])\.\s.*/, "."), dated, number });
      start = end - 1;
    }
  }
  return entries;
}

/** For each line, the nearest heading above it that has a date and that it lies under. */
function datedHeadings(prose: readonly string[]): (string | undefined)[] {
  let above: Heading[] = [];
  return prose.map((line) => {
    const heading = headingOf(line);
    if (heading) above = [...above.filter(({ level }) => level < heading.level), ...(findDate(line) ? [heading] : [])];
    return above.at(-1)?.text;
  });
}

function read(source: Source): Imported[] {
  const lines = splitLines(source.text);
  const prose = proseOf(lines);
  const sections = sectionEntries(prose, false);
  const marked = [...sections, ...lineEntries(prose, lines, sections)].sort((a, b) => a.start - b.start);
  const keyFor = keyMaker();
  const headings = datedHeadings(prose);
  const entries = (marked.length ? marked : sectionEntries(prose, true)).map((entry) => {
    const dated = findDate(entry.dated ?? "") ? entry.dated : headings[entry.start];
    return { ...entry, dated, key: keyFor(foldSpelling(`${findDate(dated ?? "")?.day ?? ""} ${entry.title}`)) };
  });
  const keys = new Map(entries.map(({ number, key }) => [number, key]));
  return entries.map(({ start, end, title, dated, key, body }) => {
    const short = clip(title.replaceAll("**", ""), MAX_TITLE_CHARS);
    const status = readDecisionStatus(short, body ?? prose.slice(start, end), ({ number }) => {
      const other = number === undefined ? undefined : keys.get(number);
      return other && other !== key ? { key: other } : undefined;
    });
    const from = headingOf(lines[start] ?? "")?.text === short ? start + 1 : start;
    const text = trimBlankLines((body ?? lines.slice(from, end)).join("\n"));
    return { key, ...status, body: text, line: start + 1, endLine: end, created: dateIn(dated, source) };
  });
}

export const decisionBook: Importer = {
  name: "decision log",
  claims(path) {
    const stem = foldSpelling(stemOf(path));
    // A number before the name makes it one ADR among others.
    if (!isEntryPath(path) || !NAME.test(stem) || (/^\d/.test(stem) && adrFolderOf(path))) return undefined;
    return folderNamed(path, /^\.?memory[-_ ]?bank$/) ?? adrFolderOf(path) ?? path;
  },
  read,
};
