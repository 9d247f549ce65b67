// The project summary's file. A line is memslip's while its seal matches its words, and the person's ever after.
import { derivedId } from "./hash.ts";
import { oneLine, splitLines } from "./lines.ts";
import { headingOf, scanBlocks } from "./markdown.ts";

export const SUMMARY_HEAD = `# Project summary

<!-- Edit freely: memslip never changes a line that you wrote or reworded, and never brings back one that you deleted.
A line is sent while every [id] that it cites is current. Remove the ids to have it sent regardless. -->

`;

export interface SummaryLine {
  /** Follows from its words. */
  id: string;
  /** In the file, from 0. */
  index: number;
  text: string;
  /** The ids that it cites. */
  sources: string[];
  isEdited: boolean;
}

const CITATION = / ?\[([0-9a-z]{10})\](?!\()/g;
const SEAL = /<!-- ?(\w{4}) ?-->\s*$/;
const sealOf = (text: string, sources: readonly string[]): string => derivedId([text, ...sources].join("\n")).slice(-4);

export function renderSummaryLine(words: string, sources: readonly string[]): string {
  const text = oneLine(words.replace(CITATION, "").replace(/<!--|-->|```|~~~/g, " "));
  return `- ${text} ${sources.map((id) => `[${id}]`).join(" ")} <!-- ${sealOf(text, sources)} -->`;
}

export function parseSummary(file: string): SummaryLine[] {
  const lines = splitLines(file);
  const { literal } = scanBlocks(lines);
  return lines.flatMap((line, index) => {
    const words = line.replace(/<!--.*?-->/g, "").replace(/^\s*(?:[-*+]|\d+[.)])(?: +|$)/, "");
    const text = oneLine(words.replace(CITATION, ""));
    if (literal[index] || headingOf(line) || !text) return [];
    const sources = [...words.matchAll(CITATION)].map(([, id = ""]) => id);
    const isEdited = SEAL.exec(line)?.[1] !== sealOf(text, sources);
    return [{ id: derivedId(text), index, text, sources, isEdited }];
  });
}
