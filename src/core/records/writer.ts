// A file says who wrote it. A file with no `by` field counts as a person's, so an agent's work has to be marked.
import { setField } from "./front-matter-lines.ts";
import { isProse } from "./layout.ts";
import type { Writer } from "./record.ts";

/** Front matter that holds the mark and nothing else. */
const BARE_MARK = /^---\r?\nby: agent\r?\n---\r?\n/;

/** A file's text after `by` has written in it. Data files, such as JSON, have no place for the mark. */
export function writtenBy(by: Writer, path: string, text: string): string {
  return by === "agent" && isProse(path) ? setField(text, "by", by) : text;
}

/** The text as it was written, if front matter was added to it only to hold the mark. */
export function withoutBareMark(text: string): string {
  return text.replace(BARE_MARK, "");
}
