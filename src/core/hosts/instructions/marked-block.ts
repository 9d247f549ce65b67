// Adds a block between two marks at the end of someone else's text file. Removing it restores the original bytes.
import { lineEndOf } from "../../records/lines.ts";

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

/** An existing block is kept as it is, since the team may have adapted it. */
export function addBlock(text: string, marks: Marks, content: string): string {
  const lineEnd = lineEndOf(text);
  const block = `${marks.start}\n${content}\n${marks.end}`.replaceAll("\n", lineEnd);
  if (findBlock(text, marks)) return text;
  if (!text) return block + lineEnd;
  return /[\r\n]$/.test(text) ? text + lineEnd + block + lineEnd : text + lineEnd + lineEnd + block;
}

/**
 * Returns `undefined` if the file held only the block. `foreign` picks out text in the block that is not memslip's,
 * which is kept.
 */
export function removeBlock(
  text: string,
  marks: Marks,
  foreign: (inside: string) => string = () => "",
): string | undefined {
  const found = findBlock(text, marks);
  if (!found) return text;
  const before = text.slice(0, found.start);
  const after = text.slice(found.end);
  const kept = foreign(text.slice(found.start, found.end - marks.end.length));
  const gap = after ? /(?<=\n)\r?\n$/ : /(?:\r?\n){1,2}$/;
  const head = kept ? before + kept : before.replace(gap, "");
  const rest = head + after.replace(/^\r?\n/, "");
  return rest || undefined;
}
