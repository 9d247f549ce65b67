// Which lines of a Markdown file start a list item, and which item each line lies in. This follows CommonMark's rules
// for blocks as far as lists need them.
import { type Heading, headingOf } from "./markdown.ts";

/** A block quote or a list item. */
export interface Container {
  isQuote: boolean;
  /** The index of the line on which it starts. */
  start: number;
  /** How far a line must be indented to go on with a list item. */
  width: number;
}

export interface ListLine {
  /** Outermost first. */
  containers: readonly Container[];
  /** Set if the line's text is the start of a list item. */
  startsItem?: boolean;
  heading?: Heading | undefined;
  /** Set if it has nothing but spaces and the marks of quotes. */
  isBlank?: boolean;
}

const QUOTE = /^ {0,3}> ?/;
const MARKER = /^( *)([-*+]|\d{1,9}[.)])( +|$)/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const UNDERLINE = /^ {0,3}(?:(=+)|-{2,}) *$/;
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/;
const RAW_START = /^ {0,3}<(?:pre|script|style|textarea)(?:[ >]|$)/i;
const RAW_END = /<\/(?:pre|script|style|textarea)>/i;
const CODE_INDENT = 4;
const MAX_DEPTH = 100;

/** Tabs stop at every fourth column. A list that was copied from a web page has no-break spaces. */
function withSpaces(line: string): string {
  let added = 0;
  return line.replaceAll("\xa0", " ").replace(/\t/g, (_, at: number) => {
    const width = 4 - ((at + added) % 4);
    added += width - 1;
    return " ".repeat(width);
  });
}

/** How many of the open containers a line goes on with, and its text inside the last of those. */
function continuation(line: string, open: readonly Container[]): { depth: number; text: string } {
  let text = line;
  let depth = 0;
  for (const { isQuote, width } of open) {
    const skipped = isQuote ? QUOTE.exec(text)?.[0].length : width;
    if (skipped === undefined || (!isQuote && text.slice(0, width).trim())) break;
    text = text.slice(skipped);
    depth++;
  }
  return { depth, text };
}

/**
 * The containers that start on a line, and its text inside them. Right below another item, a step may be indented
 * further than Markdown allows, since nobody means that as anything else.
 */
function opening(line: string, start: number, mayIndentFar: boolean): { opened: Container[]; text: string } {
  const opened: Container[] = [];
  let text = line;
  while (opened.length < MAX_DEPTH && !RULE.test(text.slice(0, 200))) {
    const quote = QUOTE.exec(text)?.[0];
    const [, indent = "", marker = "", gap = ""] = MARKER.exec(text) ?? [];
    if (!quote && (!marker || (indent.length >= CODE_INDENT && !mayIndentFar))) break;
    const width = quote?.length ?? indent.length + marker.length + (gap.length > CODE_INDENT ? 1 : gap.length || 1);
    opened.push({ isQuote: Boolean(quote), start, width });
    text = text.slice(width);
  }
  return { opened, text };
}

/** Describes each line from `from` on. Those before it are described as blank. */
export function listLines(lines: readonly string[], from: number): ListLine[] {
  const described: ListLine[] = [];
  const lastRawEnd = lines.findLastIndex((line) => RAW_END.test(line));
  let open: readonly Container[] = [];
  /** Matches the line that ends the code block, comment or raw HTML that is open. */
  let literalEnd: RegExp | undefined;
  /** The last line's text, if it belongs to a paragraph. */
  let paragraph = "";

  for (const [index, line] of lines.entries()) {
    const { depth, text: inner } = continuation(index < from ? "" : withSpaces(line), open);
    const isInAll = depth === open.length;
    if (literalEnd && isInAll) {
      if (literalEnd.test(inner)) literalEnd = undefined;
      described.push({ containers: open, isBlank: !inner.trim() });
      continue;
    }
    literalEnd = undefined;
    const underline = paragraph && !open.length && UNDERLINE.exec(inner);
    if (underline) {
      described.push({ containers: open, heading: { level: underline[1] ? 1 : 2, text: paragraph } });
      paragraph = "";
      continue;
    }
    const isBelowItem = open[depth]?.isQuote === false || (paragraph !== "" && open.at(-1)?.isQuote === false);
    const { opened, text } = opening(inner, index, isBelowItem || line.startsWith("\xa0"));
    const isCode = (!paragraph || opened.length > 0) && text.startsWith(" ".repeat(CODE_INDENT));
    const fence = FENCE.exec(text)?.[1];
    if (fence) literalEnd = new RegExp(`^ {0,3}${fence}+ *$`);
    else if (/^ {0,3}<!--/.test(text)) literalEnd = /-->/;
    else if (index <= lastRawEnd && RAW_START.test(text)) literalEnd = RAW_END;
    const heading = headingOf(text);
    const isProse = Boolean(text.trim()) && !isCode && !literalEnd && !heading && !RULE.test(text.slice(0, 200));
    if (!fence && literalEnd?.test(text)) literalEnd = undefined;

    // A paragraph goes on even if its next line is not indented.
    const isLazy = paragraph !== "" && isProse && !opened.length;
    if (!isLazy && (!isInAll || opened.length)) open = [...open.slice(0, depth), ...opened];
    paragraph = isProse ? text.trim() : "";
    described.push({
      containers: open,
      startsItem: opened.at(-1)?.isQuote === false,
      heading,
      isBlank: !text.trim() && opened.every(({ isQuote }) => isQuote),
    });
  }
  return described;
}
