// Serena's memories: one Markdown file for each, in folders by topic.

import { stemOf } from "../../records/layout.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { parentPath, scalarList } from "../text/entry-text.ts";
import { otherFields, readNote, settingsIn, splitHeading, titleAndBody } from "../text/note-text.ts";
import { isUnfilled } from "../text/placeholders.ts";

const FOLDER = /^(?:.*?\/)??\.serena\/memories(?=\/.*\.md$)/i;

/** A pattern comes with a clone, so one with enough repetition to be slow is not run. */
function matchesName(pattern: string, name: string): boolean {
  const mayBeSlow = (pattern.match(/[*+?{(]/g)?.length ?? 0) > 3 || /\)[*+{]/.test(pattern);
  try {
    return mayBeSlow || new RegExp(`^(?:${pattern})$`).test(name);
  } catch {
    return true;
  }
}

/** Whether the project's settings hide a memory from agents. A pattern that cannot be judged counts as hiding it. */
function isHidden({ path, otherFile }: Source): boolean {
  const folder = FOLDER.exec(path)?.[0] ?? "";
  const settings = settingsIn(otherFile?.(`${parentPath(folder)}/project.yml`) ?? "");
  const name = path.slice(folder.length + 1).replace(/\.md$/i, "");
  return scalarList(settings.ignored_memory_patterns).some((pattern) => matchesName(pattern, name));
}

function read(source: Source): Imported[] {
  const { lines, fields, next } = readNote(source);
  const { heading, text } = splitHeading(lines.slice(next));
  const topics = source.path.replace(FOLDER, "").split("/").slice(1, -1);
  const isPutAway = topics.some((topic) => /^_|^archived?$/i.test(topic));
  if (isHidden(source) || isPutAway || isUnfilled(text)) return [];
  const name = [...topics, stemOf(source.path)].join(": ").replace(/[-_]+/g, " ");
  const words = titleAndBody(heading || name, text, otherFields(fields, /^$/));
  return [{ key: "", kind: "fact", ...words, tags: topics, line: 1, endLine: lines.length }];
}

export const serena: Importer = {
  name: "Serena memories",
  isByAgent: true,
  claims: (path) => FOLDER.exec(path)?.[0],
  read,
};
