// Finds the title of a decision that has a file of its own.
import type { Fields } from "../../records/front-matter.ts";
import { stemOf } from "../../records/layout.ts";
import { headingOf } from "../../records/markdown.ts";
import { foldSpelling, plainText } from "../../records/spelling.ts";
import { fieldNamed, fieldOf, scalarText } from "./entry-text.ts";

const ONLY_AN_ID = /^(?:m?adr|dec|decision|(?:architecture |architectural )?decision record)?(?: \(adr\))?[\s#:.\d-]*$/;
const TITLE_LINES = 40;

/** The heading on a line, in any of Markdown's or HTML's forms. */
function headingAt(prose: readonly string[], index: number): string | undefined {
  const line = prose[index] ?? "";
  const isUnderlined = line.trim() && /^(?:={3,}|-{3,})\s*$/.test(prose[index + 1] ?? "") && !/^[-*|>]/.test(line);
  const isFirst = !prose.slice(0, index).some((each) => each.trim());
  const isBold = isFirst && /^\*\*[^*]+\*\*\s*$/.test(line);
  const isHeading = isUnderlined || isBold || /^\s*<h[12][ >]/.test(line);
  return (
    headingOf(line)?.text ?? /^#([^\s#].*)/.exec(isFirst ? line : "")?.[1] ?? (isHeading ? line.trim() : undefined)
  );
}

/** The headings that may be the title: those before the first of the usual sections. */
function leadingHeadings(prose: readonly string[]): string[] {
  const headings = prose.slice(0, TITLE_LINES).flatMap((_, index) => headingAt(prose, index) ?? []);
  const end = headings.findIndex((text) => fieldNamed(text) || fieldOf(text)?.name === "status");
  return headings.slice(0, end < 0 ? undefined : end).slice(0, 2);
}

function labelledTitle(prose: readonly string[]): string | undefined {
  const lines = prose.slice(0, TITLE_LINES).filter((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    if (!/^\W*(?:title|titel|titre|t[ií]tulo)\b/i.test(line)) continue;
    const value = /^[^:=|]*\|?[^:=|]*[:=|][*\s]*"?(.*?)["|\s]*$/.exec(line.slice(0, 500))?.[1];
    return value || (headingOf(lines[index + 1] ?? "") ? undefined : lines[index + 1]);
  }
  return undefined;
}

/** `0007-use-a-queue` becomes "7. Use a queue". A date is left out, since the record has its own. */
export function titleFromName(path: string): string {
  const name = stemOf(path).replace(/^\d{4}-?\d\d-?\d\d[-_ ]+(?=\D)/, "");
  const [, number, rest = name] = /^(?:(?:adr|decision)[-_ ]?)?(\d{1,5})[-_. ]+(\D.*)/i.exec(name) ?? [];
  const words = rest.includes(" ") ? rest : rest.replace(/(?<!\d)[-_]+|[-_]+(?!\d)/g, " ").trim();
  return `${number ? `${Number(number)}. ` : ""}${words.charAt(0).toUpperCase()}${words.slice(1)}`;
}

/** The best title that the file gives, with its Markdown. One that is only a number or the file's name does not count. */
export function writtenTitle(path: string, fields: Fields, prose: readonly string[]): string | undefined {
  const [first, second] = leadingHeadings(prose);
  const saysSomething = (text = ""): boolean =>
    !ONLY_AN_ID.test(foldSpelling(plainText(text))) && !(text === stemOf(path) && /^\S+[-_]\S+$/.test(text));
  const title = [scalarText(fields.title), first, labelledTitle(prose), second].find(saysSomething);
  const hasLostId = title && first && !saysSomething(first) && /^\D*\d+\W*$/.test(first) && !/^\D{0,9}\d/.test(title);
  return hasLostId ? `${first.replace(/\W+$/, "")}: ${title}` : title;
}
