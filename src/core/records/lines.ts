const LINE_END = /\r\n|\n|\r/;

export function splitLines(text: string): string[] {
  return text.split(text.includes("\r") ? LINE_END : "\n");
}

export function lineEndOf(text: string): string {
  return LINE_END.exec(text)?.[0] ?? "\n";
}

/** Replaces `count` lines from index `start`. Every other line keeps its bytes, and new ones follow the file's ends. */
export function spliceLines(text: string, start: number, count: number, added: readonly string[]): string {
  const lines = text.match(/[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+/g) ?? [];
  const fileEnd = lineEndOf(text);
  const before = lines.slice(0, start).join("");
  const replaced = lines.slice(start, start + count).at(-1);
  const lastEnd = replaced === undefined ? fileEnd : (LINE_END.exec(replaced)?.[0] ?? "");
  const gap = before && !/[\r\n]$/.test(before) ? fileEnd : "";
  const middle = added.length ? gap + added.join(fileEnd) + lastEnd : "";
  return before + middle + lines.slice(start + count).join("");
}

/** Returns `edited`, but the unchanged lines at its start and end keep the line ends that they have in `text`. */
export function withEdits(text: string, edited: string): string {
  const old = splitLines(text);
  const wanted = splitLines(edited);
  const most = Math.min(old.length, wanted.length);
  let head = 0;
  let tail = 0;
  while (head < most - 1 && old[head] === wanted[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
  const parts = text.split(/(?<=\n|\r(?!\n))/);
  const middle = wanted
    .slice(head, wanted.length - tail)
    .map((line, index) => (head + index < wanted.length - 1 ? line + lineEndOf(text) : line));
  return [...parts.slice(0, head), ...middle, ...parts.slice(old.length - tail)].join("");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Like `text.slice`, but without the half of a surrogate pair that the cut may leave at either end. */
export function cut(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^[\uDC00-\uDFFF]|[\uD800-\uDBFF]$/g, "");
}

/** At most `maxChars` characters on one line, cut between words where there are any. */
export function clip(text: string, maxChars: number): string {
  const line = oneLine(text.slice(0, maxChars * 8));
  if (line.length <= maxChars && text.length <= maxChars * 8) return line;
  return `${cut(line, 0, maxChars - 1).replace(/ \S{0,20}$/, "")}…`;
}

const UNPRINTABLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  /\x1b\[[0-9;]{0,30}m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]|\udb40[\udc00-\udc7f]|(?<=[!-~])[\xad\u200c-\u200f]+(?=[!-~])/g;

/** Removes the characters that a reviewer cannot see and a model can. Joiners that a script or an emoji needs stay. */
export function visible(text: string): string {
  return text.replace(UNPRINTABLE, "");
}

/** Removes terminal escapes and hidden text, replaces half a surrogate pair, and writes every line break as `\n`. */
export function printable(text: string): string {
  return text
    .replace(/\r\n?|[\v\f\x85\u2028\u2029]/g, "\n")
    .replace(UNPRINTABLE, "")
    .toWellFormed();
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Writes a number as "12,345". `toLocaleString` is avoided because it would load Intl, which is slow. */
export function withThousands(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(?:\d{3})+$)/g, ",");
}

/** A text as one word of a command that someone may paste into a shell. */
export function shellWord(text: string): string {
  const line = oneLine(printable(text));
  if (/^[\w./][\w./-]*$/.test(line)) return line;
  return /["$`\\!]/.test(line) ? `'${line.replaceAll("'", "'\\''")}'` : `"${line}"`;
}

/** A slice keeps its whole source text in memory, so one that is kept for long is copied. */
export function copyText(text: string): string {
  return Buffer.from(text).toString();
}
