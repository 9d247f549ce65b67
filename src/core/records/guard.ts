// The keys that make a rule or a decision a guard, and what their patterns mean.

import { clip } from "./lines.ts";
import { messageOf } from "./memory-error.ts";
import type { FieldValue } from "./render-fields.ts";

export interface GuardFields {
  /** Text that no edit may add to a file under `paths`. */
  forbid?: string[];
  /** Commands that may not run. */
  forbidCommand?: string[];
  /** Set if a committed file under `paths` may not be changed or deleted. */
  forbidEdit?: true;
  /** Text that the agent's answer may not hold. */
  forbidReply?: string[];
  /** Commands that must have succeeded since the last edit under `paths`. */
  require?: string[];
  /** The command that waits for `require`. Without it, the end of the turn does. */
  before?: string;
}

/** The same fields, before they have been checked. */
export type GivenGuard = { [Field in keyof GuardFields]: Field extends "forbidEdit" ? boolean : GuardFields[Field] };

/** Each field's key in front matter, which is also its flag. */
export const GUARD_KEYS = {
  forbid: "forbid",
  forbidCommand: "forbid-command",
  forbidEdit: "forbid-edit",
  forbidReply: "forbid-reply",
  require: "require",
  before: "before",
} as const satisfies Record<keyof GuardFields, string>;

export const PATTERN_FIELDS = ["forbid", "forbidCommand", "forbidReply", "require"] as const;

/** The value of `before` that means the end of a turn. */
const AT_STOP = "stop";

const MAX_PATTERN_CHARS = 1000;
const REGEX = /^\/(.+)\/([gimsu]*)$/;
const COMMAND_WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const SHELL_OPERATOR = /^(?:&&?|\|\|?|\d?>.*|<.*|.*;)$/;

export function isGuard(fields: GuardFields): boolean {
  return Boolean(fields.forbidEdit) || PATTERN_FIELDS.some((field) => fields[field]?.length);
}

/** A record's guard keys as front matter has them. Those that it does not have are left out. */
export function guardKeys(fields: GuardFields): Record<string, NonNullable<FieldValue>> {
  const names = Object.keys(GUARD_KEYS) as (keyof GuardFields)[];
  return Object.fromEntries(names.flatMap((name) => (fields[name] ? [[GUARD_KEYS[name], fields[name]]] : [])));
}

/** A record's guard keys for a reader, as in `forbid: "export default"`. */
export function guardLines(fields: GuardFields): string[] {
  return Object.entries(guardKeys(fields)).map(([key, value]) =>
    value === true ? key : `${key}: ${[value].flat().map(quotedPattern).join(", ")}`,
  );
}

export function isRegex(pattern: string): boolean {
  return REGEX.test(pattern);
}

export function quotedPattern(pattern: string): string {
  if (isRegex(pattern)) return pattern;
  return pattern.includes('"') ? `'${pattern}'` : `"${pattern}"`;
}

/** Compiles a pattern that is written as `/…/`. It finds every match in a line. */
export function regexOf(pattern: string): RegExp {
  const [, source = "", flags = ""] = REGEX.exec(pattern) ?? [];
  return new RegExp(source, `${flags.replace("g", "")}g`);
}

/** What a command's pattern names: the variables that are set for it, and then the program and its arguments. */
export function commandWords(pattern: string): { variables: string[]; words: string[] } {
  const words = (pattern.match(COMMAND_WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  const program = words.findIndex((word) => !/^\w+=/.test(word));
  return { variables: words.slice(0, Math.max(0, program)), words: program < 0 ? [] : words.slice(program) };
}

export interface GuardFault {
  message: string;
  fix: string;
}

function regexFault(pattern: string): GuardFault | undefined {
  try {
    const regex = regexOf(pattern);
    if ("".search(regex) < 0 || "x".search(regex) < 0) return undefined;
    return { message: "matches every line", fix: "Make at least one part of it required." };
  } catch (error) {
    return {
      message: `is not a regular expression: ${messageOf(error).split(": ").at(-1)?.toLowerCase()}`,
      fix: "Correct it, or leave out the slashes to match plain text.",
    };
  }
}

function commandFault(pattern: string): GuardFault | undefined {
  if (!commandWords(pattern).words.length)
    return { message: "names no program", fix: "Start it with the program's name." };
  if (!pattern.match(COMMAND_WORD)?.some((word) => SHELL_OPERATOR.test(word))) return undefined;
  return {
    message: "is more than a program and its arguments",
    fix: "Give each command by itself. To match a pipe or a redirection, write a regular expression as /…/.",
  };
}

function patternFault(field: keyof GuardFields, pattern: string): GuardFault | undefined {
  if (!pattern.trim()) return { message: "is empty", fix: "Give the text to look for." };
  if (pattern.length > MAX_PATTERN_CHARS)
    return { message: `is over ${MAX_PATTERN_CHARS} characters`, fix: "Give only the telling part." };
  if (/[\r\n]/.test(pattern))
    return { message: "has a line break, and patterns match one line", fix: "Give only the telling line." };
  if (isRegex(pattern)) return regexFault(pattern);
  return field === "forbid" || field === "forbidReply" ? undefined : commandFault(pattern);
}

/** Returns the keys and patterns that can work, and a fault for each of the others. */
export function checkedGuard(
  given: GivenGuard,
  paths: readonly string[],
): { guard: GuardFields; faults: GuardFault[] } {
  const guard: GuardFields = {};
  const faults: GuardFault[] = [];
  const isSound = (field: keyof GuardFields, pattern: string): boolean => {
    const fault = patternFault(field, pattern);
    const name = `${GUARD_KEYS[field]} ${quotedPattern(clip(pattern, 80))}`;
    if (fault) faults.push({ message: `The pattern of ${name} ${fault.message}.`, fix: fault.fix });
    return !fault;
  };
  for (const field of PATTERN_FIELDS) {
    const patterns = [...new Set(given[field])].filter((pattern) => isSound(field, pattern));
    if (patterns.length) guard[field] = patterns;
  }

  if (given.forbidEdit && paths.length) guard.forbidEdit = true;
  else if (given.forbidEdit)
    faults.push({ message: "forbid-edit names no files.", fix: "Give the paths that may not change." });

  const { before } = given;
  if (before && !given.require?.length)
    faults.push({ message: "before has nothing to wait for.", fix: "Give the command that must pass, in require." });
  else if (before && before !== AT_STOP && guard.require) {
    if (isSound("before", before)) guard.before = before;
    else delete guard.require;
  }
  return { guard, faults };
}
