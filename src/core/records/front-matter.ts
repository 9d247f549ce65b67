import { FAILSAFE_SCHEMA, load } from "js-yaml";
import { closingLine, KEY, keyRanges, setField } from "./front-matter-lines.ts";
import type { Report } from "./record.ts";
import type { FieldValue } from "./render-fields.ts";

export { setField } from "./front-matter-lines.ts";

export type Fields = Record<string, unknown>;

/** The limit both on the number of YAML aliases and on the depth of nesting. */
const MAX_YAML = 20;

const SCALAR = String.raw`(?:\w(?:[\w./+-]|:(?=\w))*|"[^"\\\x00-\x1f]*")`;
const SIMPLE_LINE = new RegExp(String.raw`^([a-z][a-z-]*): (?:(${SCALAR})|\[(${SCALAR}(?:, ?${SCALAR})*)\])$`);
/** An item of a list in brackets: text in quotes, or else text up to a comma that is not in a glob's braces. */
const LOOSE_ITEM = /(["']).*?\1(?=\s*(?:,|$))|(?=[^\s,])(?:\{[^{}]*\}|[^,])+/g;

const WITH_HASH = /^(title|when|tags): +(?!["'])(?=(?:.* |\[)?#[^\s#])(.*)/i;

/**
 * Reads front matter in the simple form that memslip writes, and returns `undefined` for any other. Most files have
 * that form, and giving them to the YAML parser makes the first index over a tenth slower.
 */
function simpleFields(lines: readonly string[]): Fields | undefined {
  const fields: Fields = {};
  const bare = (value: string): string => (value.startsWith('"') ? value.slice(1, -1) : value);
  for (const line of lines) {
    const [, key, value, list = ""] = (line.length < 5000 && SIMPLE_LINE.exec(line)) || [];
    if (!key || key in fields) return undefined;
    fields[key] = value ? bare(value) : list.match(/"[^"]*"|[^, ]+/g)?.map(bare);
  }
  return fields;
}

function loadFields(lines: readonly string[]): Fields | undefined {
  try {
    const value = load(lines.join("\n"), { schema: FAILSAFE_SCHEMA, maxAliases: MAX_YAML, maxDepth: MAX_YAML });
    return value && typeof value === "object" && !Array.isArray(value) ? (value as Fields) : undefined;
  } catch {
    return undefined;
  }
}

/** People write `paths: **\/*.ts` and `title: Fix: the build`, which are not YAML but mean one thing. */
function looseValue(lines: readonly string[]): string | string[] | undefined {
  const value = KEY.exec(lines[0] ?? "")?.[2]?.trim() ?? "";
  const items = lines.slice(1).map((line) => /^\s*- +(\S.*)$/.exec(line)?.[1]);
  const unquote = (item = ""): string => item.trim().replace(/^(["'])(.*)\1$/, "$2");
  if (items.length) return !value && items.every(Boolean) ? items.map(unquote) : undefined;
  if (/^\[.*\]$/.test(value)) return value.slice(1, -1).match(LOOSE_ITEM)?.map(unquote) ?? [];
  // A regular expression in double quotes has escapes that YAML does not know.
  if (/^"[^"]*"$/.test(value)) return unquote(value);
  return /^[["'{]/.test(value) ? undefined : value;
}

function withHashes(key: string, value: string): string {
  if (/^title$/i.test(key)) return value;
  const items = value.replace(/^\[|\]$/g, "").replace(/(?<!\w)["']|["'](?!\w)/g, "");
  return /^tags$/i.test(key) ? items.replace(/(?:^| )#/g, ",") : items;
}

/** Splits at commas, except those of a glob's braces. */
export function splitList(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((item) => item.trim()).filter(Boolean);
}

/**
 * Returns the fields, with lower-case keys, and the index of the first line after them. A bad key is reported, and the
 * others are still read.
 */
export function readFrontMatter(lines: readonly string[], report: Report): { fields: Fields; next: number } {
  const close = closingLine(lines, report);
  if (!close) return { fields: {}, next: 0 };
  const open = lines.findIndex((line) => line.trim());
  const bad = (message: string): void => report("bad-front-matter", message, "Correct the YAML between the --- lines.");
  const whole = simpleFields(lines.slice(open + 1, close)) ?? loadFields(lines.slice(open + 1, close));
  const entries: [string, unknown][] = whole ? Object.entries(whole) : [];
  if (!whole) {
    const yaml = lines.slice(open + 1, close).join("\n");
    if (/\s&\w/.test(yaml) && yaml.split(/[\s[,]\*\w/).length > MAX_YAML + 1) {
      bad(`Its front matter has over ${MAX_YAML} aliases, and was ignored.`);
      return { fields: {}, next: close + 1 };
    }
    const ranges = keyRanges(lines, close);
    const stray = lines.slice(open + 1, ranges[0]?.start ?? close).find((line) => !/^\s*(?:#|$)/.test(line));
    if (stray) bad(`Its front matter has a line that cannot be read: ${stray.trim().slice(0, 40)}`);
    for (const { key, start, end } of ranges) {
      const value = loadFields(lines.slice(start, end))?.[key] ?? looseValue(lines.slice(start, end));
      if (value === undefined)
        bad(`"${key}" on line ${start + 1} is not valid YAML, or has over ${MAX_YAML} levels, and was ignored.`);
      else if (entries.some(([seen]) => seen === key)) bad(`"${key}" is given twice; line ${start + 1} was ignored.`);
      else entries.push([key, value]);
    }
  }
  // YAML takes the rest of `title: Fix issue #12` or `tags: #db` for a comment.
  for (const line of lines.slice(open + 1, close)) {
    const [, key, value = ""] = WITH_HASH.exec(line) ?? [];
    if (key) entries.push([key, withHashes(key, value.trim())]);
  }
  return { fields: Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase(), value])), next: close + 1 };
}

export function setFields(text: string, fields: readonly (readonly [string, FieldValue])[]): string {
  return fields.reduce((edited, [key, value]) => setField(edited, key, value), text);
}
