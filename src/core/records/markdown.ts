// The little block structure that records need. A full parser costs more than all the rest of indexing.

import { oneLine, splitLines } from "./lines.ts";

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})(.*)$/;

interface Blocks {
  /** For each line, whether it is in a code fence or an HTML comment, where it has no structure. */
  literal: boolean[];
  /** What would close the block that is still open at the end. */
  unclosed: string | undefined;
}

export function scanBlocks(lines: readonly string[]): Blocks {
  let unclosed: string | undefined;
  const literal = lines.map((line) => {
    if (unclosed === "-->") {
      if (line.includes("-->")) unclosed = undefined;
      return true;
    }
    const fence = FENCE.exec(line);
    if (unclosed) {
      if (fence?.[1]?.startsWith(unclosed) && !fence[2]?.trim()) unclosed = undefined;
      return true;
    }
    if (fence) unclosed = fence[1];
    else if (!/^\s*<!--/.test(line)) return false;
    else if (!line.includes("-->")) unclosed = "-->";
    else return line.trimEnd().endsWith("-->");
    return true;
  });
  return { literal, unclosed };
}

/** The lines with code and comments made blank. */
export function proseOf(lines: readonly string[]): string[] {
  const { literal } = scanBlocks(lines);
  return lines.map((line, index) => (literal[index] ? "" : line));
}

export interface Heading {
  level: number;
  text: string;
}

export function headingOf(line: string): Heading | undefined {
  const marks = /^ {0,3}(#{1,6})\s/.exec(line);
  return marks ? { level: marks[1]?.length ?? 1, text: line.slice(marks[0].length).trim() } : undefined;
}

export interface HeadedSection {
  /** Absent for the text before the first heading. */
  heading: Heading | undefined;
  /** Line indexes: the heading's, and the one after the section. */
  start: number;
  end: number;
  text: string;
}

/** Splits lines at the headings that `starts` accepts. */
export function splitAtHeadings(
  lines: readonly string[],
  starts: (heading: Heading) => boolean = () => true,
): HeadedSection[] {
  const { literal } = scanBlocks(lines);
  const heads: Pick<HeadedSection, "heading" | "start">[] = [{ heading: undefined, start: 0 }];
  lines.forEach((line, index) => {
    const heading = literal[index] ? undefined : headingOf(line);
    if (heading && starts(heading)) heads.push({ heading, start: index });
  });
  return heads.map(({ heading, start }, index) => {
    const end = heads[index + 1]?.start ?? lines.length;
    return { heading, start, end, text: trimBlankLines(lines.slice(heading ? start + 1 : start, end).join("\n")) };
  });
}

/** The first line of a text to be saved is its title, whether or not it is written as a heading. The rest is its body. */
export function splitTitle(text: string): { title: string; body: string } {
  const [first = "", ...rest] = splitLines(text);
  return { title: oneLine(first.replace(/^#{1,6} +(?=\S)/, "")), body: trimBlankLines(rest.join("\n")) };
}

export function trimBlankLines(text: string): string {
  const indent = text.length - text.trimStart().length;
  return text.slice(text.lastIndexOf("\n", indent) + 1).trimEnd();
}

/** Removes the HTML comments that stand on lines of their own, outside code. */
export function withoutComments(text: string): string {
  if (!text.includes("<!--")) return text;
  const lines = text.split("\n");
  const { literal } = scanBlocks(lines);
  let inComment = false;
  const kept = lines.filter((line, index) => {
    const opens = literal[index] && /^\s*<!--/.test(line) && (!literal[index - 1] || lines[index - 1]?.includes("-->"));
    const hidden = inComment || opens;
    inComment = Boolean(hidden) && !line.includes("-->");
    return !hidden;
  });
  return trimBlankLines(kept.join("\n"));
}

/** Whether there is anything to read besides headings and comments. */
export function hasProse(text: string): boolean {
  return withoutComments(text)
    .split("\n")
    .some((line) => !headingOf(line) && /[^\s\-*_=]/.test(line));
}

/** The cells of a table's row. The bars at its ends are optional, and one after a backslash is text. */
export function tableCells(row: string): string[] {
  return row
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}
