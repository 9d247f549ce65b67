// CLAUDE.md, AGENTS.md and their like, and the files that they take in with an `@` line.

import { keyMaker } from "../../records/ids.ts";
import { trimBlankLines } from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { folderRuledBy, instructionPlaceOf } from "../instruction-paths.ts";
import { MAX_SECTION_CHARS, topSections } from "../text/note-sections.ts";
import { oneLineText, readNote, titleAndBody } from "../text/note-text.ts";
import { fieldsAsText, globsOf, pathsWithin, saysSomething, wholeRule, withoutBold } from "../text/rule-text.ts";
import { memoryBankOf } from "./memory-bank.ts";

function read(source: Source): Imported[] {
  const note = readNote(source);
  const { lines, fields, next } = note;
  const folder = folderRuledBy(source.includedBy ?? source.path);
  const isLimited = !folder && oneLineText(fields.alwaysapply).toLowerCase() !== "true";
  const paths = pathsWithin(folder, isLimited ? globsOf(fields.globs, fields.paths, fields.applyto) : []);
  if (lines.slice(next).join("\n").trim().length <= MAX_SECTION_CHARS) return wholeRule(note, source.path, paths);
  const keyOf = keyMaker();
  const about = [oneLineText(fields.description), fieldsAsText(fields)];
  return topSections(lines, next)
    .filter(({ bodyStart, end }) => saysSomething(lines.slice(bodyStart, end)))
    .map(({ trail, start, bodyStart, end }, position): Imported => {
      const title = trail.join(": ") || source.path;
      const takesFields = position === 0 && !lines.slice(next, start).some((line) => line.trim());
      const words = titleAndBody(
        withoutBold(title),
        ...(takesFields ? about : []),
        trimBlankLines(lines.slice(bodyStart, end).join("\n")),
      );
      return { key: keyOf(title), kind: "rule", ...words, paths, line: takesFields ? 1 : start + 1, endLine: end };
    });
}

export const instructionFile: Importer = {
  name: "instruction file",
  claims(path) {
    const place = instructionPlaceOf(path);
    return place && !place.rules ? (memoryBankOf(path) ?? path) : undefined;
  },
  recognises: ({ includedBy }) => includedBy !== undefined,
  read,
};
