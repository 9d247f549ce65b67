import { keyMaker } from "../../records/ids.ts";
import { nameOf, stemOf } from "../../records/layout.ts";
import { clip, splitLines } from "../../records/lines.ts";
import { hasProse, headingOf, splitAtHeadings, trimBlankLines } from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import {
  fieldValue,
  folderNamed,
  foldSpelling,
  isEntryPath,
  isIndexOrTemplate,
  MAX_TITLE_CHARS,
  proseOf,
  readEntryFile,
  scalarText,
  withoutBullet,
} from "../text/entry-text.ts";
import { afterDate, dateIn, findDate } from "../text/written-dates.ts";

const NAME =
  /^[._]?(?:\d+[-_. ])?(?:(?:work|dev|development|session|daily|progress|engineering|activity|agent)[-_ ]?(?:logs?|journals?|diary)|bitacora|(?:calisma|gelistirme)[-_ ]gunlugu|(?:工作|开发|開發)(?:日志|日誌|记录)|(?:作業|開発)(?:ログ|日誌|記録)|(?:작업|개발)[-_ ]?(?:일지|로그|기록))$/;
/** These also name modules and features, so a file in such a folder needs a date too. */
const COMMON_NAME = /^[._]?(?:journals?|diary|diario|gunluk|日志|日誌|日報|일지)$/;

function logFolderOf(path: string): string | undefined {
  if (!isEntryPath(path)) return undefined;
  return folderNamed(path, NAME) ?? (findDate(path) ? folderNamed(path, COMMON_NAME) : undefined);
}

/** A date alone says nothing in a list of titles, so the entry's first words follow it. */
function titleOf(heading: string, prose: readonly string[]): string {
  const isBare =
    afterDate(heading)
      ?.replace(/\(.{1,12}\)/, "")
      .trim() === "";
  const first = isBare ? prose.find((line) => /\p{L}/u.test(line) && headingOf(line)?.text !== heading) : undefined;
  return clip(first ? `${heading}: ${headingOf(first)?.text ?? withoutBullet(first)}` : heading, MAX_TITLE_CHARS);
}

function isDated(heading: string): boolean {
  const date = findDate(heading);
  // A date inside a sentence is what the heading is about, not when it was written.
  return Boolean(
    date && (!/\p{L} $/u.test(heading.slice(0, date.start)) || date.start < 16 || date.end === heading.length),
  );
}

function datedSections(source: Source): Imported[] {
  const lines = splitLines(source.text);
  const prose = proseOf(lines);
  const sections = splitAtHeadings(lines);
  const keyFor = keyMaker();
  const records: Imported[] = [];
  const isTitle = (at: number): boolean =>
    at === 1 && sections.every(({ heading }, index) => index <= 1 || heading?.level !== 1);
  let taken = 0;
  for (const [at, { heading, start, end: ownEnd }] of sections.entries()) {
    if (!heading || start < taken) continue;
    const field = fieldValue(prose.slice(start + 1, Math.min(ownEnd, start + 5)), "date")[0];
    let dated: string | undefined;
    if (isDated(heading.text)) dated = heading.text;
    else if (heading.level > 1 && findDate(field ?? "")) dated = field;
    if (!dated) continue;
    let last = at + 1;
    while ((sections[last]?.heading?.level ?? 0) > heading.level) last++;
    const holdsEntries = sections.slice(at + 1, last).some((inner) => isDated(inner.heading?.text ?? ""));
    if (holdsEntries && ((heading.level === 1 && isTitle(at)) || afterDate(heading.text) === undefined)) continue;
    taken = sections[last]?.start ?? lines.length;
    const title = titleOf(heading.text, prose.slice(start + 1, taken));
    const body = trimBlankLines(lines.slice(title.startsWith(heading.text) ? start + 1 : start, taken).join("\n"));
    records.push({
      key: keyFor(foldSpelling(heading.text)),
      kind: "log",
      title,
      body,
      line: start + 1,
      endLine: taken,
      created: dateIn(dated, source),
    });
  }
  return records;
}

/** Reads a log without headings, in which each entry is a bullet or paragraph that starts with its date. */
function datedLines(source: Source): Imported[] {
  const lines = splitLines(source.text);
  const prose = proseOf(lines);
  const isEntry = (line: string): boolean =>
    /^[^\s#]/.test(line) && !/\]\([^()]*\.md\)/.test(line) && afterDate(line) !== undefined;
  const starts = prose.flatMap((line, index) => (isEntry(line) || headingOf(line) ? [index] : []));
  const keyFor = keyMaker();
  return starts.flatMap((start, at): Imported[] => {
    const line = prose[start] ?? "";
    if (!isEntry(line) || !findDate(line)) return [];
    const end = starts[at + 1] ?? lines.length;
    const title = titleOf(withoutBullet(line).replaceAll("**", ""), prose.slice(start + 1, end));
    const body = trimBlankLines(lines.slice(start, end).join("\n"));
    return [
      {
        key: keyFor(foldSpelling(line)),
        kind: "log",
        title,
        body,
        line: start + 1,
        endLine: end,
        created: dateIn(line, source),
      },
    ];
  });
}

export const workLogFile: Importer = {
  name: "work log",
  claims(path) {
    const isNamed = NAME.test(foldSpelling(stemOf(path))) || /^(?:docs?\/)?journal\.md$/i.test(path);
    return isEntryPath(path) && isNamed ? (logFolderOf(path) ?? path) : undefined;
  },
  recognises({ path, text }) {
    if (
      !isEntryPath(path) ||
      isIndexOrTemplate(path) ||
      /^(?:change[-_ ]?log|changes|release|news)/i.test(nameOf(path))
    )
      return false;
    const headings = proseOf(splitLines(text)).flatMap((line) => headingOf(line) ?? []);
    const dated = headings.filter(({ text }) => afterDate(text) !== undefined && findDate(text));
    const peers = headings.filter(({ level }) => level === dated[0]?.level);
    return dated.length >= (COMMON_NAME.test(foldSpelling(stemOf(path))) ? 1 : 2) && dated.length * 2 > peers.length;
  },
  read(source) {
    const sections = datedSections(source);
    return sections.length ? sections : datedLines(source);
  },
};

export const workLogFolder: Importer = {
  name: "work log folder",
  claims: logFolderOf,
  read(source) {
    if (isIndexOrTemplate(source.path) || !hasProse(source.text)) return [];
    // A file for a month or a topic holds many days.
    const days = findDate(source.path) ? [] : datedSections({ ...source, report: () => {} });
    if (days.length > 1) return datedSections(source);
    const { fields, prose, record } = readEntryFile(source);
    const places = [
      scalarText(fields.date),
      scalarText(fields.created),
      nameOf(source.path),
      record.title,
      fieldValue(prose.slice(0, 15), "date")[0],
      source.path,
    ];
    const created = dateIn(
      places.find((text) => findDate(text ?? "")),
      source,
    );
    return [{ ...record, kind: "log", title: titleOf(record.title, prose), created }];
  },
};
