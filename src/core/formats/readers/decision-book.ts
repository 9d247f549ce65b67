// One file of many decisions, written as sections, as rows of a table or as bullets.

import { isAboutDecisions, isTemplateTitle } from "../../records/decision-status/about-decisions.ts";
import { isRetired, type Mark } from "../../records/decision-status/marks.ts";
import { markOfGroup, markOfPath, readStanding } from "../../records/decision-status/standing.ts";
import { isStruck } from "../../records/decision-status/status-value.ts";
import { readFrontMatter } from "../../records/front-matter.ts";
import { keyMaker } from "../../records/ids.ts";
import { nameOf, stemOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { type Heading, headingOf, tableCells, trimBlankLines } from "../../records/markdown.ts";
import { plainText } from "../../records/spelling.ts";
import type { Imported, Importer, Ref, Source } from "../importer.ts";
import { adrFolderOf, mayHoldDecisions, NUMBERED } from "../text/decision-places.ts";
import { type Mention, readDecisionStatus } from "../text/decision-status.ts";
import {
  type FieldName,
  fieldNamed,
  fieldOf,
  fieldValue,
  folderNamed,
  foldSpelling,
  proseOf,
  withoutBullet,
} from "../text/entry-text.ts";
import { afterDate, dateIn, findDate } from "../text/written-dates.ts";

const NAME =
  /^(?:\d+[-_. ])?(?:(?:(?:architecture|architectural|arch|design|tech|technical|project|key)[-_ ]?)?(?:decisions|decisions?[-_ ]?(?:log|records?|register|book))|adrs?(?:[-_ ]log)?|(?:registro[-_ ]de[-_ ])?decisiones|kararlar|karar[-_ ]gunlugu|决策(?:记录|日志)?|意思決定(?:記録|ログ)?|決定(?:事項|記録)|결정[-_ ]?(?:기록|사항|로그))$/;
const ID =
  /^[^\p{L}\p{N}]*(?:(?:[a-z]{1,4}-|(?:adr|dec|d|decision|karar|决策|決定|결정) ?[#-]?)(\d{1,5})(?![\d-]|\.\d)|(\d{1,4})(?:[.):] |$))/u;
const TAG = /^\**[[【]([^\]】]{1,30})[\]】](?!\()\**[:：]?\s*/;
const NON_DECISION_HEADING =
  /^[^\p{L}]*(?:(?:(?:decision|adr|entry) )?(?:template|format)\b(?: ?\(.*| for .*|:)?|how to (?:use|add|read|write).*|(?:table of )?contents|index|themes|about|purpose|usage|legend|references|open questions|plantilla|formato|sablon|模板|格式|テンプレート|템플릿)$/u;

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

/** What follows the date with which a heading starts. ctx adds the time, as in `[2031-01-02-153000]`. */
function afterStamp(text: string): string | undefined {
  return afterDate(text.replace(/(?<=\d{4}-\d\d-\d\d)-\d{4,6}(?=\])/, ""))?.replace(/^([^*]+)\*\*$/, "$1");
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
    const rest = isBare ? "" : (afterStamp(text) ?? fieldOf(text)?.value ?? text);
    const decisionFields = own.filter((line) => fieldOf(line)?.name === "decision").length;
    const hasFields = own.some((line) => fieldOf(line)) || Boolean(children[0]?.field);
    const hasId = number !== undefined && isMarked(head);
    const isGroup =
      (markOfGroup(text) !== undefined && !hasId && !findDate(text) && !isPlain) ||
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

function columnsOf(line: string): { labels: string[]; title: number; date: number } | undefined {
  if (!line.includes("|")) return undefined;
  const labels = tableCells(line);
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
  const titles = new Set(sections.map(({ title }) => foldSpelling(title)));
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
      const cells = tableCells(line);
      const title = cells[columns.title] ?? "";
      const dated = cells[columns.date];
      const number = numberOf(cells[0] ?? "");
      const isIndex =
        (number !== undefined && numbers.has(number)) ||
        titles.has(foldSpelling(title.replaceAll("\\|", "|"))) ||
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

/** For each line, the headings that it lies under, from the outermost. */
function headingsAbove(prose: readonly string[]): Heading[][] {
  let above: Heading[] = [];
  return prose.map((line) => {
    const heading = headingOf(line);
    if (heading) above = [...above.filter(({ level }) => level < heading.level), heading];
    return above;
  });
}

/** A book's lines, without code, comments and the index that ctx generates. */
function bookProse(lines: readonly string[]): string[] {
  const [start, end] = ["START", "END"].map((name) => lines.indexOf(`<!-- INDEX:${name} -->`));
  return start === undefined || start < 0 ? proseOf(lines) : proseOf(lines).fill("", start, Math.max(end ?? 0, start));
}

function markedEntries(prose: string[], lines: readonly string[]): Entry[] {
  const sections = sectionEntries(prose, false);
  return [...sections, ...lineEntries(prose, lines, sections)].sort((a, b) => a.start - b.start);
}

/** Whether a section has an id with letters, such as "D-1", or a status or a decision of its own. */
function isRecordLike({ start, end, number }: Entry, prose: readonly string[]): boolean {
  const own = prose.slice(start + 1, end);
  const hasId = number !== undefined && /^\W*\p{L}/u.test(prose[start] ?? "");
  return hasId || fieldValue(own, "status").length > 0 || fieldValue(own, "decision").length > 0;
}

/**
 * Whether a file in a folder of decisions is a book. It is one decision if it has a status, a context or a decision of
 * its own, outside what would be its entries.
 */
export function holdsSeveral(path: string, text: readonly string[]): boolean {
  const prose = [...text];
  // A numbered file's dated lines are its history. A name such as `2031-01` is a period, and no number.
  const isNumbered = NUMBERED.test(nameOf(path)) && !/^\D*(?:19|20)\d\d(?:-?\d\d|-q\d)?$/i.test(stemOf(path));
  const entries = markedEntries(prose, text).filter((entry) => {
    const heading = headingOf(prose[entry.start] ?? "")?.text;
    if (heading === undefined) return !isNumbered;
    if (fieldNamed(heading) || /^\W*(?:option|alternative|phase|step|update|amendment)/i.test(heading)) return false;
    return isRecordLike(entry, prose) || (!isNumbered && Boolean(entry.dated));
  });
  const [first] = entries;
  if (!first) return false;
  if (entries.length === 1) {
    // A book that has only begun is a title, and directly below it an entry that starts with its date.
    const above = prose.slice(0, first.start).filter((line) => line.trim());
    const isStamped = afterStamp(prose[first.start] ?? "") !== undefined;
    if (isNumbered || !isStamped || above.length !== 1 || !headingOf(above[0] ?? "")) return false;
  }
  const haveStatuses = entries.every(({ start, end }) => fieldValue(prose.slice(start, end), "status").length > 0);
  for (const { start, end } of entries) prose.fill("", start, end);
  return !prose.some((line) => {
    const name = fieldOf(line)?.name ?? fieldNamed(headingOf(line)?.text ?? "");
    return name === "decision" || ((isNumbered || !haveStatuses) && (name === "status" || name === "reason"));
  });
}

/** Finds the entry that is meant: by its number, by the stamp in its heading, or by its title. */
function entryFinder(
  entries: readonly (Entry & { key: string })[],
  lines: readonly string[],
): (mention: Mention) => string | undefined {
  const stampIn = (text: string): string | undefined => /\d{4}-\d\d-\d\d-\d{4,6}/.exec(text)?.[0];
  const nameIn = (text: string): string =>
    foldSpelling(plainText(text).replace(/\d{4}-\d\d-\d\d(?:-\d+)?/, "")).replace(/[^\p{L}\p{N}]+/gu, "");
  const keys = new Map<string | number | undefined, string | undefined>();
  for (const { number, title, start, key } of entries) {
    keys.set(number, key);
    // A stamp or a title that two entries share names neither.
    for (const name of [stampIn(lines[start] ?? ""), nameIn(title)]) keys.set(name, keys.has(name) ? undefined : key);
  }
  keys.delete(undefined);
  keys.delete("");
  return ({ number, words = "" }) => keys.get(number) ?? keys.get(nameIn(words)) ?? keys.get(stampIn(words));
}

/** What a book's place, or the text above its entries, says of all of them. */
function markOfBook(path: string, top: readonly string[], entryCount: number): Mark | undefined {
  const { fields, next } = readFrontMatter(top, () => undefined);
  const end = top.findIndex((line) => (headingOf(line)?.level ?? 0) > 1 && fieldNamed(line) !== "status");
  // A list there is a legend of the statuses.
  const prose = top.slice(next, end < 0 ? undefined : end).filter((line) => !/^\s*[-*+|] /.test(line));
  const { mark } = readStanding({ title: "", prose, fields }, () => undefined);
  // A book may call itself a draft, or "living", while its entries hold.
  const isOfAll = isRetired(mark) || mark === "rejected" || (entryCount === 1 && mark !== "status unknown");
  return (isOfAll ? mark : undefined) ?? markOfPath(path, "");
}

function read(source: Source): Imported[] {
  const { path, report } = source;
  const lines = splitLines(source.text);
  const prose = bookProse(lines);
  const name = headingOf(prose.find((line) => headingOf(line)?.level === 1) ?? "")?.text ?? "";
  const { fields } = readFrontMatter(lines, () => undefined);
  const headings = headingsAbove(prose);
  const marked = markedEntries(prose, lines);
  const hasDates = marked.some(({ dated }) => findDate(dated ?? ""));
  if (!hasDates && isAboutDecisions(path, name, fields, [])) return [];
  // A file called adr.md with only plain or numbered sections explains how ADRs are written.
  const isGuide =
    /^adrs?$/i.test(stemOf(path)) && !hasDates && !marked.some((entry) => entry.body || isRecordLike(entry, prose));
  if (isGuide) return [];
  const found = marked.length ? marked : sectionEntries(prose, true);
  const keyFor = keyMaker();
  const entries = found.map((entry) => {
    const above = headings[entry.start]?.map(({ text }) => text) ?? [];
    const dated = [entry.dated ?? "", ...above.toReversed()].find(findDate);
    const key = keyFor(foldSpelling(`${findDate(dated ?? "")?.day ?? ""} ${entry.title}`));
    return { ...entry, dated, key, filedAs: above.map(markOfGroup).findLast(Boolean) };
  });
  const find = entryFinder(entries, lines);
  const ofBook = markOfBook(path, prose.slice(0, entries[0]?.start ?? 0), entries.length);
  return entries.map(({ start, end, title, dated, key, body, filedAs }) => {
    const resolve = (mention: Mention): Ref | undefined => {
      const other = find(mention);
      return other && other !== key ? { key: other } : undefined;
    };
    const heading = headingOf(lines[start] ?? "")?.text;
    const isCrossedOut = isStruck(heading ?? lines[start] ?? "");
    const written = {
      title: isCrossedOut ? `~~${title.replaceAll("~~", "")}~~` : title.replace(/^([^*]*)\*\*([^*]*)$/, "$1$2"),
      prose: body ?? prose.slice(heading && !fieldNamed(heading) ? start + 1 : start, end),
      lines: body ?? lines.slice(start + 1, end),
      filedAs: filedAs ?? ofBook,
    };
    const status = readDecisionStatus(written, resolve, report);
    const isRepeated = heading === title || heading?.replace(/^\[[\d-]+\] /, "") === title;
    const text = trimBlankLines((body ?? lines.slice(isRepeated ? start + 1 : start, end)).join("\n"));
    return {
      key,
      ...status,
      body: text.replace(/\n\n-{3,}$/, ""),
      line: start + 1,
      endLine: end,
      created: dateIn(dated, source),
    };
  });
}

export const decisionBook: Importer = {
  name: "decision log",
  claims(path) {
    const stem = foldSpelling(stemOf(path));
    // A number before the name makes it one ADR among others.
    if (!mayHoldDecisions(path) || !NAME.test(stem) || (/^\d/.test(stem) && adrFolderOf(path))) return undefined;
    return folderNamed(path, /^\.?memory[-_ ]?bank$/) ?? adrFolderOf(path) ?? path;
  },
  read,
};
