import { nameOf, stemOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { hasProse, headingOf } from "../../records/markdown.ts";
import type { Imported, Importer, Ref, Source } from "../importer.ts";
import { isTemplateTitle, type Mention, readDecisionStatus } from "../text/decision-status.ts";
import {
  fieldNamed,
  fieldOf,
  fieldValue,
  folderNamed,
  foldSpelling,
  isEntryPath,
  isIndexOrTemplate,
  parentPath,
  proseOf,
  readEntryFile,
  scalarList,
  scalarText,
} from "../text/entry-text.ts";
import { dateIn, findDate } from "../text/written-dates.ts";

const FOLDER =
  /^\.?(?:\d+[-_. ])?(?:m?adrs?|(?:(?:architecture|architectural|arch|design|tech|technical)[-_ ])?decisions|(?:(?:architecture|architectural)[-_ ])?decision[-_ ]?(?:records?|logs?)|decisiones|kararlar|(?:架构)?决策(?:记录)?|意思決定|決定記録|결정(?:[-_ ]?기록)?)$/;
const NUMBERED = /^(?:[a-z]{1,8}[-_ ]?)?(\d+)/i;

export function adrFolderOf(path: string): string | undefined {
  // Among source code, a folder of that name is a module.
  const isCode = /(?:^|\/)(?:src|lib|app|pkg|internal)\//.test(path) && !NUMBERED.test(nameOf(path));
  return isEntryPath(path) && !isCode ? folderNamed(path, FOLDER) : undefined;
}

function resolverFor(source: Source): (mention: Mention) => Ref | undefined {
  let paths: Map<string | number, string> | undefined;
  const index = (): Map<string | number, string> => {
    const isNear = (path: string): number => Number(parentPath(path) === parentPath(source.path));
    const known = new Map<string | number, string>();
    const others = source.neighbours().filter((path) => isEntryPath(path) && !isIndexOrTemplate(path));
    // Later entries win, so a file of this folder beats one with the same number next door.
    for (const path of [...others.sort().reverse(), source.path].sort((a, b) => isNear(a) - isNear(b))) {
      const number = NUMBERED.exec(nameOf(path))?.[1];
      known.set(foldSpelling(stemOf(path)), path);
      if (number && (isNear(path) || adrFolderOf(path))) known.set(Number(number), path);
    }
    return known;
  };
  return ({ file = "", number = -1 }) => {
    paths ??= index();
    const path = paths.get(stemOf(file.replaceAll("%20", " "))) ?? paths.get(number);
    return path && path !== source.path ? { path, key: "" } : undefined;
  };
}

function read(source: Source): Imported[] {
  if (isIndexOrTemplate(source.path)) return [];
  const { fields, prose, record } = readEntryFile(source);
  if (isTemplateTitle(record.title) || !hasProse(source.text)) return [];
  const stated = Object.entries(fields).flatMap(([key, value]) => {
    const values = Array.isArray(value) ? scalarList(value) : [scalarText(value)];
    return values.filter(Boolean).map((each) => `${key}: ${each}`);
  });
  const lines = [...stated, ...prose];
  const inStatus = fieldValue(lines, "status").find((line) => findDate(line) && !line.includes("]("));
  const written = [fieldValue(lines, "date")[0], nameOf(source.path), inStatus].find((text) => findDate(text ?? ""));
  return [
    { ...record, ...readDecisionStatus(record.title, lines, resolverFor(source)), created: dateIn(written, source) },
  ];
}

export const adrFolder: Importer = {
  name: "ADR folder",
  claims: adrFolderOf,
  recognises({ path, text }) {
    if (!isEntryPath(path) || !NUMBERED.test(nameOf(path))) return false;
    const prose = proseOf(splitLines(text));
    const headings = prose.flatMap((line) => headingOf(line)?.text ?? []);
    const names = new Set(headings.map(fieldNamed));
    const hasStatus = names.has("status") || prose.slice(0, 20).some((line) => fieldOf(line)?.name === "status");
    const isMadr = headings.some((heading) => foldSpelling(heading) === "decision outcome");
    return isMadr || (names.has("decision") && (hasStatus || (names.has("reason") && !findDate(nameOf(path)))));
  },
  read,
};
