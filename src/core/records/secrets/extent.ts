// Where a value ends. A password may hold any character, so each possible end is judged by what follows it.
import { countOddities, isReadable } from "./values.ts";

/** No more of a value than this is read to judge it, which keeps the time linear. */
export const MAX_VALUE_CHARS = 300;

export interface Extent {
  /** Offsets in the text that was given. */
  start: number;
  end: number;
  /** As written, such as `"` or `\"`. Empty for a bare value. */
  quote: string;
}

/** Matches `"`, `'`, `"""`, an escaped `\"`, a prefixed `b"`, a backtick or a typographic quote. */
const OPENING_QUOTE = /^(?:"{3}(?!")|[bru@]?\\{0,3}["']|`|[“‘「])/;
const CLOSING: Readonly<Record<string, string>> = { "“": "”", "‘": "’", "「": "」" };
/**
 * Matches the start of the next field or argument: `, "port":` in JSON, `&user=` in a query, `;Server=` in a connection
 * string, `,"admin")` in a call, `).trim(` in a chain, or `></item` in XML.
 */
const NEXT_FIELD =
  /^[)\]}]*(?:[,;&] ?[[{]*\\*["']?([A-Za-z_][\w. -]{0,40})\\*["']?[:=]|,\\*["']([\w -]{1,40})\\*["'][,)\]]|\)\.(\w+)\(|><?\/?(\w+))/;
/** Matches closing punctuation that runs to a space or the line's end, such as `");` or `}.`. */
const ONLY_CLOSERS = /^[)\]}>/.,;:!?*|`"'\\]*(?:$|\s|(?<=\\)[nr]|[^ -~])/;

function startsNextField(rest: string): boolean {
  const name = NEXT_FIELD.exec(rest)?.slice(1).join("");
  return name !== undefined && /^[A-Za-z_][a-z]|^[A-Z_]+$|^[a-z]$/.test(name) && countOddities(name) <= name.length / 8;
}

function quotedExtent(text: string, opening: string): Extent | undefined {
  const quote = CLOSING[opening] ?? opening.replace(/^[bru@]/, "");
  const extent = (end: number): Extent => ({ start: opening.length, end, quote });
  let last: number | undefined;
  for (let at = text.indexOf(quote, opening.length); at >= 0; at = text.indexOf(quote, at + 1)) {
    // A quote inside a password is followed by more of the password, and never by a space.
    if (last !== undefined && /\s/.test(text.slice(last, at))) break;
    const rest = text.slice(at + quote.length);
    const isEscaped = text[at - 1] === "\\" && rest.includes(quote);
    if (isEscaped) continue;
    if (startsNextField(rest)) return extent(at);
    last = at;
    const closers = ONLY_CLOSERS.exec(rest)?.[0];
    if (closers !== undefined && !closers.includes(quote)) break;
  }
  return last === undefined ? undefined : extent(last);
}

/** The quotes that are still open at the end of `before`, which is the start of a line. An apostrophe opens none. */
function openQuotes(before: string): string[] {
  const marks = before.replace(/(?<=[A-Za-z])'(?=[a-z])/g, "");
  return ['"', "'", "`"].filter((quote) => marks.split(quote).length % 2 === 0);
}

function bareEnd(run: string, before: string): number {
  const open = openQuotes(before);
  const isInJson = open.includes('"') || /\\n/.test(before) || before.length >= MAX_VALUE_CHARS;
  // Each match is a sign that could end the value: an escaped `\n`, `</td>`, `<br>`, `](http`, a separator, a quote, or
  // a Chinese or Japanese character.
  for (const { 0: sign, index } of run.matchAll(
    /\\[nr]|<\/\w+>|<br\/?(?:>|$)|\]\(http|[,;&"'`]|[\u3000-\u9fff\uff00-\uffef]/g,
  )) {
    const rest = run.slice(index);
    if (sign.startsWith("\\") ? isInJson : sign.length > 1 || sign > "~") return index;
    const mayClose = open.includes(sign) || (isInJson && sign === '"');
    if (mayClose && (!rest.includes(sign, 1) || startsNextField(rest.slice(1)))) return index;
    if (index > 0 && startsNextField(rest) && (/[,;&?]\S*$|\(/.test(before) || /^.[\w ]{4}/.test(rest))) return index;
  }
  return run.length;
}

/** Leaves out the punctuation of the sentence or the code around a value. */
function withoutClosers(value: string): string {
  let end = value.length;
  const has = (sign: string): number => value.slice(0, end).split(sign).length;
  for (; end > 0; end--) {
    const last = value.charAt(end - 1);
    const opener = { ")": "(", "]": "[", "}": "{" }[last];
    const isUnmatchedBracket = opener !== undefined && has(opener) < has(last);
    const isPunctuation = /[.,;:?\\]/.test(last) && !value.endsWith("...", end);
    if (!isUnmatchedBracket && !isPunctuation) break;
  }
  return value.slice(0, end).replace(/(?<=\w)\*\*$/, "");
}

/**
 * The value at the start of `text`, which is the rest of a line. `before` is the start of that line.
 * `fillsLine` says that the line holds only a name and a value, so that punctuation at its end belongs to the value.
 */
export function valueExtent(text: string, before: string, fillsLine: boolean): Extent {
  const opening = OPENING_QUOTE.exec(text)?.[0];
  // In `print("Password: " + x)`, the quote closes a string.
  if (opening && openQuotes(before).includes(opening) && /^.(?:[\s,;)\]}]|$)/.test(text))
    return { start: 0, end: 0, quote: "" };
  const quoted = opening && quotedExtent(text, opening);
  if (quoted) {
    const after = text.slice(quoted.end + quoted.quote.length);
    // A bare password can begin with a quote and hold a second one.
    const goesOn = fillsLine && /^\S+$/.test(text) ? !ONLY_CLOSERS.test(after) : /^[A-Za-z\d]/.test(after);
    if (!goesOn) return quoted;
  }
  const [run = ""] = /^\S*/.exec(text) ?? [];
  // An env file may hold a space, but a command after the value would have words in it.
  const others = text.slice(run.length).trim();
  if (
    fillsLine &&
    /^[^\s#/-]\S*$/.test(others) &&
    countOddities(others) > 1 &&
    /\d/.test(others) &&
    !others.includes("=")
  )
    return { start: 0, end: text.trimEnd().length, quote: "" };
  // If a quoted value is so long that its closing quote was not read, it starts after the opening quote.
  const start = opening && run.length >= MAX_VALUE_CHARS ? opening.length : 0;
  const value = run.slice(start, start + bareEnd(run.slice(start), before));
  const shorter = withoutClosers(value);
  const isWhole = fillsLine && value === text.trimEnd() && !isReadable(shorter) && !/[,;]$/.test(value);
  return { start, end: start + (isWhole ? value : shorter).length, quote: "" };
}
