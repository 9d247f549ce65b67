// Finding and changing the lines of front matter. This needs no YAML parser, so a hook can afford it.
import { spliceLines, splitLines } from "./lines.ts";
import type { Report } from "./record.ts";
import { type FieldValue, fieldLines } from "./render-fields.ts";

export const KEY = /^["']?([\w-]+)["']?\s*:(?:\s+(.*))?$/;

/** The index of the line that closes the front matter, or 0 where there is none. */
export function closingLine(lines: readonly string[], report?: Report): number {
  const open = lines.findIndex((line) => line.trim());
  if (lines[open]?.trimEnd() !== "---") return 0;
  const close = lines.findIndex((line, index) => index > open && /^(?:---|\.\.\.)\s*$/.test(line));
  const inside = lines.slice(open + 1, close < 0 ? open + 2 : close);
  const hasKey = inside.some((line) => /^\s*["']?[\w-]+["']?\s*:/.test(line));
  if (close < 0 && hasKey) {
    report?.("bad-front-matter", "Its front matter is never closed, so it was read as text.", "Add a line with ---.");
  }
  // Two horizontal lines (`---`) around prose are not front matter.
  return close > 0 && (hasKey || inside.every((line) => /^\s*(?:#|$)/.test(line))) ? close : 0;
}

/** Line ranges of the top-level keys, each with the lines that continue it. */
export function keyRanges(lines: readonly string[], close: number): { key: string; start: number; end: number }[] {
  const ranges: ReturnType<typeof keyRanges> = [];
  lines.slice(0, close).forEach((line, index) => {
    const key = KEY.exec(line)?.[1];
    const last = ranges.at(-1);
    if (key) ranges.push({ key, start: index, end: index + 1 });
    else if (last && !/^\s*(?:#|$)/.test(line)) last.end = index + 1;
  });
  return ranges;
}

/** Sets or, when empty, removes one key of a file's front matter, and leaves every other line alone. */
export function setField(text: string, key: string, value: FieldValue): string {
  const lines = splitLines(text);
  const close = closingLine(lines);
  const added = fieldLines(key, value);
  if (!close) return added.length ? spliceLines(text, 0, 0, ["---", ...added, "---"]) : text;
  const old = keyRanges(lines, close).find((range) => range.key.toLowerCase() === key);
  return old ? spliceLines(text, old.start, old.end - old.start, added) : spliceLines(text, close, 0, added);
}

/** A chat's front matter, and the rest. memslip writes these files itself, so a hook need not split a long one into lines. */
export function splitChatFile(text: string): { head: string; body: string } {
  const head = /^\s*---[\s\S]*?\n---.*(?:\r?\n|$)/.exec(text)?.[0] ?? "";
  return { head, body: text.slice(head.length) };
}

/** A field of a chat's front matter, read without the YAML parser, which a hook has no time to load. */
export function chatField(text: string, name: string): string | undefined {
  const { head } = splitChatFile(text);
  return new RegExp(`^${name}: "?([^"\\r\\n]*)`, "m").exec(head)?.[1];
}
