// A block between two marks at the end of someone else's text file. Removing it gives back the bytes.
import { lineEndOf } from "../records/lines.ts";

interface Marks {
  start: string;
  end: string;
}

function findBlock(text: string, marks: Marks): { start: number; end: number } | undefined {
  const start = text.search(new RegExp(`^${marks.start}`, "m"));
  if (start < 0) return undefined;
  const end = text.indexOf(marks.end, start);
  if (end < 0) throw new Error(`it has ${marks.start} but no ${marks.end}`);
  return { start, end: end + marks.end.length };
}

/** A block that is there may have been adapted, and is the team's to keep. */
export function addBlock(text: string, marks: Marks, content: string): string {
  const lineEnd = lineEndOf(text);
  const block = `${marks.start}\n${content}\n${marks.end}`.replaceAll("\n", lineEnd);
  if (findBlock(text, marks)) return text;
  if (!text) return block + lineEnd;
  return /[\r\n]$/.test(text) ? text + lineEnd + block + lineEnd : text + lineEnd + lineEnd + block;
}

/** Nothing if the file held only the block. `foreign` picks what inside it is not memslip's, and stays. */
export function removeBlock(
  text: string,
  marks: Marks,
  foreign: (inside: string) => string = () => "",
): string | undefined {
  const found = findBlock(text, marks);
  if (!found) return text;
  const [before, after] = [text.slice(0, found.start), text.slice(found.end)];
  const kept = foreign(text.slice(found.start, found.end - marks.end.length));
  const gap = after ? /(?<=\n)\r?\n$/ : /(?:\r?\n){1,2}$/;
  return (kept ? before + kept : before.replace(gap, "")) + after.replace(/^\r?\n/, "") || undefined;
}
