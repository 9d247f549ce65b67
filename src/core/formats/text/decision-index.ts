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
  let heading = "";
  let statusColumn = -1;
  for (const line of proseOf(splitLines(index)).map((each) => each.slice(0, 1000))) {
    heading = headingOf(line)?.text ?? heading;
    const cells = line.includes("|") && !LIST_ITEM.test(line) ? tableCells(line) : undefined;
    if (!cells) statusColumn = -1;
    else if (statusColumn < 0) statusColumn = cells.findIndex((cell) => fieldNamed(cell) === "status");
    if (!(cells || LIST_ITEM.test(line)) || !isAbout(name, line)) continue;
    const link = LINK.exec(line);
    const afterLink = link ? line.slice(link.index + link[0].length) : "";
    const written = cells ? [cells[statusColumn] ?? ""] : [afterLink, ...afterLink.split(/ [—–|-] | \(/)];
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
