// Serena's memories: one Markdown file for each, in folders by topic.

import { stemOf } from "../../records/layout.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { otherFields, readNote, splitHeading, titleAndBody } from "../text/note-text.ts";
import { isUnfilled } from "../text/placeholders.ts";

const FOLDER = /^(?:.*?\/)??\.serena\/memories(?=\/.*\.md$)/i;

function read(source: Source): Imported[] {
  const { lines, fields, next } = readNote(source);
  const { heading, text } = splitHeading(lines.slice(next));
  const topics = source.path.replace(FOLDER, "").split("/").slice(1, -1);
  const isPutAway = topics.some((topic) => /^_|^archived?$/i.test(topic));
  if (isPutAway || isUnfilled(text)) return [];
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
