// What the readers of rules share: globs, and a file that is one rule.

import { type Fields, splitList } from "../../records/front-matter.ts";
import { splitLines } from "../../records/lines.ts";
import { hasProse, headingOf, scanBlocks } from "../../records/markdown.ts";
import type { Imported, Source } from "../importer.ts";
import { type NoteFile, oneLineText, otherFields, readNote, splitHeading, titleAndBody } from "./note-text.ts";

/** The fields that say when a rule is sent, and so are no part of its text. */
const KNOWN_FIELDS = /^(?:description|globs|paths|applyto|alwaysapply|trigger|inclusion|filematchpattern)$/;
const IMPORT_OR_TAG = /^\s*(?:(?:[-*] )?@\S+|<\/?[\w-]+>)\s*$/;

export const saysSomething = (lines: readonly string[]): boolean =>
  hasProse(lines.filter((line) => !IMPORT_OR_TAG.test(line)).join("\n"));

export const fieldsAsText = (fields: Fields): string => otherFields(fields, KNOWN_FIELDS);

/** A rule file's fields also count below its title or a comment, since it would otherwise be sent for every file. */
export function readRuleNote({ text, report }: Source): NoteFile {
  const lines = splitLines(text);
  const { literal } = scanBlocks(lines);
  const first = lines.findIndex((line, index) => line.trim() && !headingOf(line) && !literal[index]);
  const below = first > 0 ? readNote({ text: lines.slice(first).join("\n"), report: () => {} }) : undefined;
  if (!below || !Object.keys(below.fields).some((key) => KNOWN_FIELDS.test(key))) return readNote({ text, report });
  const end = first + below.next;
  return { ...below, lines: [...lines.slice(first, end), ...lines.slice(0, first), ...lines.slice(end)] };
}

/** Backticks stay in a rule's title, since they mark a command or a name. */
export const withoutBold = (heading: string): string => heading.replace(/(?<![\w/*])\*\*([^*/]+)\*\*(?![\w/*])/g, "$1");

export function globsOf(...values: unknown[]): string[] {
  const globs = values
    .flat()
    .flatMap((value) => splitList(oneLineText(value).replace(/^\[(?=["'*])|(?<=["'])\]$/g, "")))
    .map((glob) => glob.replace(/^["']|["']$/g, "").replaceAll("\\", "/"))
    .map((glob) => glob.replace(/^\.?\//, ""));
  return [...new Set(globs.filter(Boolean))];
}

/** A rule's paths from the project's root. `folder` is the part of the project that its file's place limits it to. */
export function pathsWithin(folder: string, globs: readonly string[]): string[] {
  const isEverywhere = globs.some((glob) => /^(?:\*\*(?:\/\*)?|\*)$/.test(glob));
  const limiting = isEverywhere ? [] : globs.filter((glob) => !glob.startsWith("!"));
  const excluded = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const fromRoot = (glob: string): string =>
    !folder || glob.startsWith(`${folder}/`) ? glob : `${folder}/${glob.includes("/") ? "" : "**/"}${glob}`;
  const included = limiting.length || !folder ? limiting.map(fromRoot) : [`${folder}/**`];
  return [...included, ...excluded.map((glob) => `!${fromRoot(glob)}`)];
}

/** `name` is the title if the file gives none. */
export function wholeRule({ lines, fields, next }: NoteFile, name: string, paths: string[]): Imported[] {
  const description = oneLineText(fields.description);
  if (!saysSomething(lines.slice(next))) return [];
  const { heading, text } = splitHeading(lines.slice(next));
  const words = titleAndBody(
    withoutBold(heading) || description || name,
    heading && description,
    text,
    fieldsAsText(fields),
  );
  return [{ key: "", kind: "rule", ...words, paths, line: 1, endLine: lines.length }];
}
