// ctx's steering files and reference pages. Its tasks, decisions, learnings and constitution have readers of their own.

import { nameOf } from "../../records/layout.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { oneLineText } from "../text/note-text.ts";
import { isUnfilled } from "../text/placeholders.ts";
import { pathsWithin, readRuleNote, wholeRule } from "../text/rule-text.ts";

const STEERING = /^(?:(.*?)\/)??\.context\/steering(?=\/[^/]+\.md$)/i;
const REFERENCE = /(?:^|\/)\.context\/(?:architecture|glossary)\.md$/i;

function read(source: Source): Imported[] {
  const place = STEERING.exec(source.path);
  const note = readRuleNote(source);
  // Unlike Kiro, ctx sends a file that does not say when only on request.
  if (!place || oneLineText(note.fields.inclusion).toLowerCase() !== "always") return [];
  if (isUnfilled(note.lines.slice(note.next).join("\n"))) return [];
  return wholeRule(note, oneLineText(note.fields.name) || nameOf(source.path), pathsWithin(place[1] ?? "", []));
}

export const ctx: Importer = {
  name: "ctx",
  claims: (path) => (REFERENCE.test(path) ? path : STEERING.exec(path)?.[0]),
  read,
};
