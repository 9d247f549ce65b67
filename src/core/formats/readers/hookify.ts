// The rule files of Claude Code's hookify plugin. A rule that blocks becomes a guard, if a guard can say the same.

import { closingLine } from "../../records/front-matter-lines.ts";
import { checkedGuard, type GivenGuard } from "../../records/guard.ts";
import { nameOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { trimBlankLines } from "../../records/markdown.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { globsOfRegex } from "../text/regex-globs.ts";

type Settings = Record<string, string | undefined>;

interface Condition {
  field: string;
  operator: string;
  pattern: string;
}

/** `loss` says what the guard does not do. With no `guard`, that is everything. */
interface Translation {
  guard?: GivenGuard;
  paths?: string[];
  loss?: string;
}

const RULE_FILE = /^\.claude\/hookify\.([^/]+)\.local\.md$/;
const NEW_TEXT = /^(?:new_text|new_string|content)$/;

function unquoted(value: string): string {
  if (/^".*"$/.test(value)) return value.slice(1, -1).replace(/\\([\\"])/g, "$1");
  return /^'.*'$/.test(value) ? value.slice(1, -1).replaceAll("''", "'") : value;
}

/** The plugin reads its front matter line by line, so patterns that are not valid YAML are common. */
function readSettings(lines: readonly string[]): { top: Settings; items: Settings[] } {
  const top: Settings = {};
  const items: Settings[] = [];
  for (const line of lines) {
    const [, indent, dash, key = "", value = ""] = /^(\s*)(- +)?(\w+) *:(.*)$/.exec(line) ?? [];
    if (dash) items.push({});
    const owner = dash || indent ? items.at(-1) : top;
    if (key && owner) owner[key] = unquoted(value.trim());
  }
  return { top, items };
}

function conditionsOf(top: Settings, items: readonly Settings[]): Condition[] {
  if (items.length)
    return items.map(({ field = "", operator = "regex_match", pattern = "" }) => ({ field, operator, pattern }));
  const field = top.event === "bash" ? "command" : "content";
  return top.pattern ? [{ field, operator: "regex_match", pattern: top.pattern }] : [];
}

/** A condition as the source of a JavaScript expression, or `undefined` if it asks for a text's absence. */
function sourceOf({ operator, pattern }: Condition): string | undefined {
  const literal = pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const fromPython = pattern
    .replace(/^\(\?i\)/, "")
    .replaceAll("(?P<", "(?<")
    .replace(/^\\A/, "^")
    .replace(/\\Z$/, "$");
  const sources: Settings = {
    regex_match: fromPython,
    contains: literal,
    equals: `^${literal}$`,
    starts_with: `^${literal}`,
    ends_with: `${literal}$`,
  };
  return Object.hasOwn(sources, operator) ? sources[operator] : undefined;
}

/** One expression for conditions that must all hold. The plugin's own expressions ignore case. */
function regexOfAll(conditions: readonly Condition[]): string | undefined {
  const flags = conditions.some(({ operator }) => operator === "regex_match") ? "i" : "";
  const [only, second] = conditions;
  if (only && !second && sourceOf(only)) return `/${sourceOf(only)}/${flags}`;
  const parts = conditions.map((each) => {
    const isAbsence = each.operator === "not_contains";
    const source = sourceOf(isAbsence ? { ...each, operator: "contains" } : each);
    return source && `(?${isAbsence ? "!" : "="}.*(?:${source}))`;
  });
  return parts.every(Boolean) ? `/^${parts.join("")}/${flags}` : undefined;
}

function translateFileRule(conditions: readonly Condition[]): Translation {
  const onPath = conditions.filter(({ field }) => field === "file_path");
  const [onText, secondOnText] = conditions.filter(({ field }) => NEW_TEXT.test(field));
  if (secondOnText || (onText && !sourceOf(onText)))
    return { loss: "A guard matches one line, and cannot ask that an edit hold several texts, or lack one." };
  const excluded = onPath.filter(({ operator }) => operator === "not_contains");
  const [included, secondIncluded] = onPath.filter((each) => !excluded.includes(each));
  const globs = [
    included ? globsOfRegex(sourceOf(included) ?? "(") : [],
    ...excluded.map((each) =>
      globsOfRegex(sourceOf({ ...each, operator: "contains" }) ?? "")?.map((glob) => `!${glob}`),
    ),
  ];
  if (secondIncluded || globs.includes(undefined))
    return { loss: "Its condition on the file's path cannot be written as globs." };
  const paths = globs.flatMap((each) => each ?? []);
  if (onText) return { paths, guard: { forbid: [regexOfAll([onText]) ?? ""] } };
  const loss = "In a file that is not committed, its guard stops only added lines, and not changed ones.";
  return { paths, guard: { forbidEdit: true, forbid: ["/^.+$/"] }, loss };
}

function translate(
  { event = "all", action, enabled = "true", tool_matcher }: Settings,
  conditions: Condition[],
): Translation {
  if (/^false$/i.test(enabled)) return { loss: "It is switched off." };
  if (action !== "block")
    return { loss: "It only warns, and a guard would refuse. To have it refuse, set `action: block`." };
  const [first, second] = conditions;
  if (!first) return { loss: "It has no pattern." };
  const isOn = (wanted: string, fields: RegExp): boolean =>
    (event === wanted || event === "all") && conditions.every(({ field }) => fields.test(field));
  const narrowed = tool_matcher && tool_matcher !== "*" ? { loss: "Its tool_matcher is ignored." } : {};

  const onCommand = isOn("bash", /^command$/) && regexOfAll(conditions);
  // A pattern that starts with a capital names no program, and is most likely for a query.
  const inQuotes = /^\W*[A-Z]/.test(first.pattern.replace(/\\\w/g, "")) && {
    loss: "Its guard does not look inside a quoted phrase, such as a query.",
  };
  if (onCommand) return { guard: { forbidCommand: [onCommand] }, ...inQuotes };
  if (isOn("file", /^(?:file_path|new_text|new_string|content)$/))
    return { ...narrowed, ...translateFileRule(conditions) };
  const isRequirement = first.operator === "not_contains" && !second && /^[\w./: -]+$/.test(first.pattern);
  if (isOn("stop", /^transcript$/) && isRequirement) return { guard: { require: [first.pattern] } };
  return {
    loss: `No guard makes its check (event ${event}, on ${conditions.map(({ field }) => field).join(" and ")}).`,
  };
}

function read({ path, text }: Source): Imported[] {
  if (!text.trim()) return [];
  const lines = splitLines(text);
  const close = closingLine(lines);
  const { top, items } = readSettings(lines.slice(0, close));
  const { guard: given = {}, paths = [], loss } = translate(top, conditionsOf(top, items));
  const { guard, faults } = checkedGuard(given, paths);
  const name = (top.name || (RULE_FILE.exec(path)?.[1] ?? nameOf(path))).replace(/[-_]+/g, " ");
  const title = name.charAt(0).toUpperCase() + name.slice(1);
  const whole = { key: "", title, line: 1, endLine: lines.length };
  if (faults.length || !Object.keys(guard).length) {
    const leftOut = `${faults[0]?.message ?? loss} So it is kept as text that can be searched, and is no guard.`;
    return [{ ...whole, kind: "knowledge", body: trimBlankLines(text), leftOut }];
  }
  return [
    { ...whole, kind: "rule", body: trimBlankLines(lines.slice(close + 1).join("\n")), paths, guard, leftOut: loss },
  ];
}

export const hookify: Importer = {
  name: "hookify rule",
  claims: (path) => (RULE_FILE.test(path) ? path : undefined),
  recognises: ({ path }) => RULE_FILE.test(`.claude/${nameOf(path)}`),
  read,
};
