// Reads and writes the project summary's file. A line is memslip's while its checksum matches its words, and after that the person's.
import { derivedId } from "../../core/records/hash.ts";
import { oneLine, splitLines } from "../../core/records/lines.ts";
import { headingOf, scanBlocks } from "../../core/records/markdown.ts";

export const SUMMARY_HEAD = `# Project summary

<!-- Edit freely: memslip never changes a line that you wrote or reworded, and never brings back one that you deleted.
A line is sent while every [id] that it cites is current. Remove the ids to have it sent regardless. -->

`;

export interface SummaryLine {
  /** The id is derived from the line's words. */
  id: string;
  /** Where it starts in the file, from 0. `count` is how many lines it takes up, since an editor may have wrapped it. */
  index: number;
  count: number;
  text: string;
  /** The ids that it cites. */
  sources: string[];
  isEdited: boolean;
}

/** Some editors escape the brackets. */
const BRACKETED = / ?\\?\[([0-9a-z]{10})\\?\](?!\()/g;
const BULLET = /^\s*(?:[-*+]|\d+[.)])(?: +|$)/;
const CHECKSUM = /<!-- ?(\w{4}) ?-->\s*$/;
const checksumOf = (text: string, sources: readonly string[]): string =>
  derivedId([text, ...sources].join("\n")).slice(-4);

export function renderSummaryLine(words: string, sources: readonly string[]): string {
  const text = oneLine(words.replace(/\[([0-9a-z]{10}\\?)\](?!\()/g, "($1)").replace(/<!--|-->|```|~~~/g, " "));
  return `- ${text} ${sources.map((id) => `[${id}]`).join(" ")} <!-- ${checksumOf(text, sources)} -->`;
}

/** "[production]" has the shape of an id, so an id without digits counts only at the end of the line. */
function readLine(line: string): Pick<SummaryLine, "text" | "sources"> {
  const sources: string[] = [];
  const words = line.replace(BRACKETED, (whole, id: string, at: number) => {
    if (!/\d/.test(id) && !/^\s*(?:<!--|$)/.test(line.slice(at).replace(BRACKETED, ""))) return whole;
    sources.push(id);
    return "";
  });
  return { text: oneLine(words.replace(/<!--.*?-->/g, "").replace(BULLET, "")), sources };
}

export function parseSummary(file: string): SummaryLine[] {
  const lines = splitLines(file);
  const { literal } = scanBlocks(lines);
  const isContinuation = (line = ""): boolean =>
    /^\s+\S/.test(line) && !BULLET.test(line) && !/^\s*(?:```|~~~)/.test(line);
  const found: SummaryLine[] = [];
  for (let index = 0, count = 1; index < lines.length; index += count) {
    const first = lines[index] ?? "";
    count = 1;
    if (literal[index] || headingOf(first)) continue;
    while (BULLET.test(first) && isContinuation(lines[index + count])) count++;
    const line = lines.slice(index, index + count).join(" ");
    const { text, sources } = readLine(line);
    const isEdited = CHECKSUM.exec(line)?.[1] !== checksumOf(text, sources);
    if (/[\p{L}\p{N}]/u.test(text)) found.push({ id: derivedId(text), index, count, text, sources, isEdited });
  }
  return found;
}
