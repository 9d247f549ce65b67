import { isAboutDecisions } from "../../records/decision-status/about-decisions.ts";
import { markOfPath } from "../../records/decision-status/standing.ts";
import { nameOf, stemOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { hasProse, headingOf, proseOf, trimBlankLines } from "../../records/markdown.ts";
import { foldSpelling } from "../../records/spelling.ts";
import type { Imported, Importer, Ref, Source } from "../importer.ts";
import { listedStatus } from "../text/decision-index.ts";
import { adrFolderOf, mayHoldDecisions, NUMBERED } from "../text/decision-places.ts";
import { fieldLines, type Mention, readDecisionStatus } from "../text/decision-status.ts";
import { titleFromName, writtenTitle } from "../text/decision-title.ts";
import {
  fieldNamed,
  fieldOf,
  fieldValue,
  isEntryPath,
  isIndexOrTemplate,
  parentPath,
  readEntryFile,
} from "../text/entry-text.ts";
import { dateIn, findDate } from "../text/written-dates.ts";
import { decisionBook, holdsSeveral } from "./decision-book.ts";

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

/** Whether a file such as `0007-queue-review.md` lies beside the record that it reviews. */
function isReviewOfNeighbour({ path, neighbours }: Source): boolean {
  if (!/[-_. ](?:review|critique|feedback|comments)$/i.test(stemOf(path))) return false;
  const numberOf = (each: string): string | undefined => NUMBERED.exec(nameOf(each))?.[1];
  const isReviewed = (other: string): boolean =>
    other !== path && parentPath(other) === parentPath(path) && numberOf(other) === numberOf(path);
  return Boolean(numberOf(path)) && !findDate(nameOf(path)) && neighbours().some(isReviewed);
}

function read(source: Source): Imported[] {
  const { path } = source;
  if (!hasProse(source.text) || isReviewOfNeighbour(source)) return [];
  // A template's front matter is often no YAML, which is not worth a warning.
  const problems: Parameters<Source["report"]>[] = [];
  const { fields, prose, record } = readEntryFile({ ...source, report: (...problem) => problems.push(problem) });
  const given = writtenTitle(path, fields, prose);
  if (isAboutDecisions(path, given ?? "", fields, prose)) return [];
  for (const problem of problems) source.report(...problem);
  if (holdsSeveral(path, prose)) return decisionBook.read(source);

  const title = given ?? titleFromName(path);
  const filedAs = markOfPath(path, given ?? "");
  const written = { title, prose, lines: record.body.split("\n"), fields, listedAs: listedStatus(source), filedAs };
  const lines = [...fieldLines(fields), ...prose];
  const inStatus = fieldValue(lines, "status").find((line) => findDate(line) && !line.includes("]("));
  const dated = [fieldValue(lines, "date")[0], nameOf(path), inStatus].find((text) => findDate(text ?? ""));
  const [first = "", ...rest] = record.body.split("\n");
  return [
    {
      ...record,
      ...readDecisionStatus(written, resolverFor(source), source.report),
      body: headingOf(first)?.text === title ? trimBlankLines(rest.join("\n")) : record.body,
      created: dateIn(dated, source),
    },
  ];
}

export const adrFolder: Importer = {
  name: "ADR folder",
  claims: adrFolderOf,
  recognises({ path, text }) {
    if (!mayHoldDecisions(path) || !NUMBERED.test(nameOf(path))) return false;
    const prose = proseOf(splitLines(text));
    const headings = prose.flatMap((line) => headingOf(line)?.text ?? []);
    const names = new Set(headings.map(fieldNamed));
    const hasStatus = names.has("status") || prose.slice(0, 20).some((line) => fieldOf(line)?.name === "status");
    const isMadr = headings.some((heading) => foldSpelling(heading) === "decision outcome");
    return isMadr || (names.has("decision") && (hasStatus || (names.has("reason") && !findDate(nameOf(path)))));
  },
  read,
};
