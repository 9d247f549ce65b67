// Reads a decision's status from the index of its folder: a table, or a list of links.

import { markOfGroup } from "../../records/decision-status/standing.ts";
import { soleWord, wordsIn } from "../../records/decision-status/status-value.ts";
import { nameOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { headingOf, proseOf, tableCells } from "../../records/markdown.ts";
import type { Source } from "../importer.ts";
import { NUMBERED } from "./decision-places.ts";
import { fieldNamed } from "./entry-text.ts";

const INDEX_NAMES = ["README.md", "readme.md", "index.md", "INDEX.md", "_index.md"];
const LINK = /\[[^[\]]*\]\(<?([^()>#]*)[^()]*\)/;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)]) /;

/** A row is about the decision whose number it starts with, or else the one that its first link leads to. */
function isAbout(name: string, line: string): boolean {
  const numberIn = (text: string): number => Number(NUMBERED.exec(text)?.[1]);
  const [first = ""] = tableCells(line);
  if (line.includes("|") && /^(?:adr[- ]?)?\d{1,5}$/i.test(first)) return numberIn(first) === numberIn(name);
  const target = LINK.exec(line)?.[1]?.replaceAll("%20", " ");
  return target === name || target === `./${name}`;
}

function statusIn(index: string, name: string): string | undefined {
  const isStatus = (text: string): boolean => soleWord(wordsIn(text)) !== undefined;
  // Every decision of a folder reads the index, so lines without its number are passed over quickly.
  const number = NUMBERED.exec(name)?.[1]?.replace(/^0+/, "") ?? "";
  let isInTable = false;
  let heading = "";
  let statusColumn = -1;
  for (const line of proseOf(splitLines(index)).map((each) => each.slice(0, 1000))) {
    heading = headingOf(line)?.text ?? heading;
    const isRow = line.includes("|") && !LIST_ITEM.test(line);
    if (!isRow) statusColumn = -1;
    else if (!isInTable) statusColumn = tableCells(line).findIndex((cell) => fieldNamed(cell) === "status");
    isInTable = isRow;
    if (!line.includes(number) || !(isRow || LIST_ITEM.test(line)) || !isAbout(name, line)) continue;
    const link = LINK.exec(line);
    const afterLink = link ? line.slice(link.index + link[0].length) : "";
    const written = isRow ? [tableCells(line)[statusColumn] ?? ""] : [afterLink, ...afterLink.split(/ [—–|-] | \(/)];
    const status = written.find(isStatus) ?? markOfGroup(heading);
    if (status) return status;
  }
  return undefined;
}

export function listedStatus({ path, otherFile }: Source): string | undefined {
  const name = nameOf(path);
  const indexes = INDEX_NAMES.flatMap((index) => otherFile?.(path.slice(0, -name.length) + index) ?? []);
  return indexes.map((index) => statusIn(index, name)).find(Boolean);
}
