// A project's principles as spec-kit and ctx keep them, for whichever agent is in use: a rule under each heading.

import { keyMaker } from "../../records/ids.ts";
import { nameOf } from "../../records/layout.ts";
import { oneLine } from "../../records/lines.ts";
import { splitAtHeadings, withoutComments } from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { readNote, titleAndBody } from "../text/note-text.ts";
import { isPlaceholder } from "../text/placeholders.ts";
import { pathsWithin, withoutBold } from "../text/rule-text.ts";

const FILE = /(?:^|\/)(?:\.specify\/memory\/constitution|\.context\/(?:constitution|conventions))\.md$/i;
const ABOUT_ITSELF = /^(?:governance|amendments?|sync impact report|change ?log|(?:version )?history)$/i;
const VERSION_LINE = /^\W{0,2}version\W{0,2}:.*\|/i;

function read(source: Source): Imported[] {
  const { lines, next } = readNote(source);
  const keyOf = keyMaker();
  const paths = pathsWithin(FILE.test(source.path) ? source.path.replace(FILE, "") : "", []);
  const sections = splitAtHeadings(lines.slice(next)).filter(({ text }) =>
    withoutComments(text)
      .split("\n")
      .some((line) => !isPlaceholder(line) && !VERSION_LINE.test(line)),
  );
  return sections.flatMap(({ heading, start, end, text }): Imported[] => {
    const title = oneLine(heading?.text ?? "") || nameOf(source.path);
    if (ABOUT_ITSELF.test(title)) return [];
    const words = titleAndBody(withoutBold(title), text);
    return [{ key: keyOf(title), kind: "rule", ...words, paths, line: next + start + 1, endLine: next + end }];
  });
}

export const constitution: Importer = {
  name: "constitution",
  claims: (path) => (FILE.test(path) ? path : undefined),
  recognises: ({ path }) => nameOf(path).toLowerCase() === "constitution.md",
  read,
};
