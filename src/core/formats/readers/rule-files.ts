// The instructions that hosts load: folders with one rule a file, and single files of many.

import { type Fields, splitList } from "../../records/front-matter.ts";
import { keyMaker } from "../../records/ids.ts";
import { nameOf } from "../../records/layout.ts";
import { hasProse, trimBlankLines } from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { MAX_SECTION_CHARS, topSections } from "../text/note-sections.ts";
import {
  isProseFile,
  type NoteFile,
  oneLineText,
  otherFields,
  readNote,
  splitHeading,
  titleAndBody,
} from "../text/note-text.ts";
import { memoryBankOf } from "./memory-bank.ts";

const RULE_FOLDER =
  /^(?:.*?\/)??(?:\.cursor\/rules|\.claude\/rules|\.github\/instructions|\.clinerules(?!\/(?:hooks|workflows)\/))(?=\/)/i;
const INSTRUCTION_FILE =
  /(?:^|\/)(?:(?:claude|agents|gemini)\.md|\.github\/copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules)$/i;
const HOST_FOLDER = /(?:^|\/)\.(?:claude|codex|gemini|github)$/i;
const KNOWN_FIELDS = /^(?:description|globs|paths|applyto|alwaysapply)$/;
const IMPORT_OR_TAG = /^\s*(?:(?:[-*] )?@\S+|<\/?[\w-]+>)\s*$/;

const saysSomething = (lines: readonly string[]): boolean =>
  hasProse(lines.filter((line) => !IMPORT_OR_TAG.test(line)).join("\n"));

function globsOf(fields: Fields): string[] {
  const globs = [fields.globs, fields.paths, fields.applyto]
    .flat()
    .flatMap((value) => splitList(oneLineText(value).replace(/^\[(?=["'*])|(?<=["'])\]$/g, "")))
    .map((glob) => glob.replace(/^["']|["']$/g, "").replaceAll("\\", "/"))
    .map((glob) => glob.replace(/^\.?\//, ""));
  return [...new Set(globs.filter(Boolean))];
}

const alwaysApply = (fields: Fields): string => oneLineText(fields.alwaysapply).toLowerCase();

/** `folder` is the part of the project that the file's place limits it to. */
function pathsOf(fields: Fields, folder: string): string[] {
  const globs = globsOf(fields);
  const isEverywhere = alwaysApply(fields) === "true" || globs.some((glob) => /^(?:\*\*(?:\/\*)?|\*)$/.test(glob));
  if (isEverywhere || !globs.length) return folder ? [`${folder}/**`] : [];
  if (!folder) return globs;
  return globs.map((glob) =>
    glob.startsWith(`${folder}/`) ? glob : `${folder}/${glob.includes("/") ? "" : "**/"}${glob}`,
  );
}

function wholeRule({ lines, fields, next }: NoteFile, name: string, paths: string[]): Imported[] {
  const description = oneLineText(fields.description);
  if (!saysSomething(lines.slice(next))) return [];
  const { heading, text } = splitHeading(lines.slice(next));
  const words = titleAndBody(
    heading || description || name,
    heading && description,
    text,
    otherFields(fields, KNOWN_FIELDS),
  );
  return [{ key: "", kind: "rule", ...words, paths, line: 1, endLine: lines.length }];
}

function readRuleFile(source: Source): Imported[] {
  const note = readNote(source);
  const { fields } = note;
  const folder = /^(.*)\/\.cursor\/rules\//i.exec(source.path)?.[1] ?? "";
  const rules = wholeRule(note, nameOf(source.path), pathsOf(fields, folder));
  // Cursor gives such a rule to the agent only when it is asked for.
  const isOnRequest = alwaysApply(fields) === "false" && !globsOf(fields).length;
  return isOnRequest ? rules.map((rule) => ({ ...rule, kind: "knowledge" })) : rules;
}

function readInstructions(source: Source): Imported[] {
  const note = readNote(source);
  const { lines, fields, next } = note;
  const folder = source.path.slice(0, Math.max(0, source.path.lastIndexOf("/")));
  const paths = folder && !HOST_FOLDER.test(folder) ? [`${folder}/**`] : pathsOf(fields, "");
  if (lines.slice(next).join("\n").trim().length <= MAX_SECTION_CHARS) return wholeRule(note, source.path, paths);
  const keyOf = keyMaker();
  const about = [oneLineText(fields.description), otherFields(fields, KNOWN_FIELDS)];
  return topSections(lines, next)
    .filter(({ bodyStart, end }) => saysSomething(lines.slice(bodyStart, end)))
    .map(({ trail, start, bodyStart, end }, position): Imported => {
      const title = trail.join(": ") || source.path;
      const takesFields = position === 0 && !lines.slice(next, start).some((line) => line.trim());
      const words = titleAndBody(
        title,
        ...(takesFields ? about : []),
        trimBlankLines(lines.slice(bodyStart, end).join("\n")),
      );
      return { key: keyOf(title), kind: "rule", ...words, paths, line: takesFields ? 1 : start + 1, endLine: end };
    });
}

export const ruleFiles: Importer = {
  name: "rule files",
  claims: (path) => (isProseFile(path) || !nameOf(path).includes(".") ? RULE_FOLDER.exec(path)?.[0] : undefined),
  recognises: ({ path }) => /\.(?:mdc|instructions\.md)$/i.test(path),
  read: readRuleFile,
};

export const instructionFile: Importer = {
  name: "instruction file",
  claims: (path) => (INSTRUCTION_FILE.test(path) ? (memoryBankOf(path) ?? path) : undefined),
  read: readInstructions,
};
