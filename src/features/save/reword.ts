import { closingLine, keyRanges, setField } from "../../core/records/front-matter-lines.ts";
import { spliceLines, splitLines } from "../../core/records/lines.ts";
import { headingOf, splitTitle } from "../../core/records/markdown.ts";

/** A file's text with other words. The first line is the title. With `keepsBody`, a title alone leaves the body as it is. */
export function withWords(file: string, words: string, keepsBody: boolean): string {
  const { title, body } = splitTitle(words);
  const lines = splitLines(file);
  const close = closingLine(lines);
  const start = close ? close + 1 : 0;
  const hasTitleKey = keyRanges(lines, close).some(({ key }) => key.toLowerCase() === "title");
  if (body || !keepsBody) {
    const replaced = spliceLines(file, start, lines.length - start, [
      `# ${title}`,
      ...(body ? ["", ...splitLines(body)] : []),
    ]);
    return setField(replaced, "title", undefined);
  }
  if (hasTitleKey) return setField(file, "title", title);
  const index = lines.findIndex((line, at) => at >= start && line.trim() && !/^\s*<!--.*-->\s*$/.test(line));
  const heading = headingOf(lines[index] ?? "");
  if (index < 0 || (heading && heading.level > 1)) return spliceLines(file, start, 0, [`# ${title}`, ""]);
  const isUnderlined = !heading && /^(?:={2,}|-{3,})\s*$/.test(lines[index + 1] ?? "");
  return spliceLines(file, index, isUnderlined ? 2 : 1, [`# ${title}`]);
}
