// A rule, a decision, a fact or a log as the fields of a form, and those fields as an operation's input.

import { oneLine } from "../../../core/records/lines.ts";
import { headingOf, trimBlankLines, withoutComments } from "../../../core/records/markdown.ts";
import type { Scope, WholeRecord } from "../../../core/records/record.ts";
import { LOG_SECTIONS, readSections } from "../../../core/records/sections.ts";

export const FORM_KINDS = ["rule", "decision", "fact", "log"] as const;
export type FormKind = (typeof FORM_KINDS)[number];

export const isFormKind = (kind: string | undefined): kind is FormKind => FORM_KINDS.some((each) => each === kind);

/** How a field's text is read. `words` are separated by spaces or commas, and `phrases` by commas alone. */
type Format = "text" | "flag" | "words" | "phrases" | "lines";

const STATEMENTS = ["rule", "decision", "fact"] as const;
const RULES = ["rule", "decision"] as const;

/** Each field by its name in the library, with the kinds that take it. */
const FIELDS = {
  text: ["text", FORM_KINDS],
  request: ["text", ["log"]],
  changed: ["text", ["log"]],
  why: ["text", FORM_KINDS],
  pitfalls: ["text", ["log"]],
  unclear: ["text", ["log"]],
  tags: ["phrases", FORM_KINDS],
  paths: ["words", FORM_KINDS],
  when: ["phrases", FORM_KINDS],
  cites: ["words", FORM_KINDS],
  supersedes: ["words", FORM_KINDS],
  amends: ["words", STATEMENTS],
  type: ["text", ["fact"]],
  expires: ["text", ["fact"]],
  pin: ["flag", RULES],
  forbid: ["lines", RULES],
  forbidCommand: ["lines", RULES],
  forbidReply: ["lines", RULES],
  forbidEdit: ["flag", RULES],
  require: ["lines", RULES],
  before: ["text", RULES],
} as const satisfies Record<string, [Format, readonly FormKind[]]>;

export type FieldName = keyof typeof FIELDS;
export const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

/** Every value is text as it is typed. A flag is off if it is empty. */
export type Form = Record<FieldName, string> & { kind: FormKind; scope: Scope };

type Value = string | boolean | string[];

export function takes(kind: FormKind, name: FieldName): boolean {
  return FIELDS[name][1].some((each) => each === kind);
}

/** Quotation marks, and a glob's braces, hold an item together. */
const ITEMS = { words: /"[^"]+"|(?:\{[^{}]*\}|[^\s,])+/g, phrases: /\s*"[^"]+"(?=\s*(?:,|$))|[^,]+/g };

export function listIn(form: Form, name: FieldName): string[] {
  const [format] = FIELDS[name];
  if (format !== "words" && format !== "phrases") return form[name].split("\n").filter((line) => line.trim());
  return itemsIn(form[name], format);
}

export function itemsIn(text: string, format: keyof typeof ITEMS): string[] {
  const items = text.match(ITEMS[format]) ?? [];
  return items.map((item) => item.trim().replace(/^"(.+)"$/, "$1")).filter(Boolean);
}

export function valueIn(form: Form, name: FieldName): Value {
  const [format] = FIELDS[name];
  if (format === "flag") return form[name] !== "";
  return format === "text" ? form[name] : listIn(form, name);
}

function typedAs(name: FieldName, value: Value | undefined): string {
  const [format] = FIELDS[name];
  if (!Array.isArray(value)) return value === true ? "yes" : value || "";
  if (format !== "words" && format !== "phrases") return value.join("\n");
  return value.map((item) => (item.match(ITEMS[format])?.[0] === item ? item : `"${item}"`)).join(", ");
}

export function formWith(kind: FormKind, scope: Scope, values: { [Name in FieldName]?: Value | undefined } = {}): Form {
  const typed = Object.fromEntries(FIELD_NAMES.map((name) => [name, typedAs(name, values[name])]));
  return { ...(typed as Record<FieldName, string>), kind, scope };
}

export const paragraphs = (...texts: (string | undefined)[]): string =>
  texts.filter((text) => text?.trim()).join("\n\n");

/** A body that starts with a comment still holds the title's heading. */
function bodyOf({ title, body }: WholeRecord): string {
  const lines = body.split("\n");
  const at = lines.findIndex((line) => headingOf(line)?.text === title);
  const isTitle = at >= 0 && !withoutComments(lines.slice(0, at).join("\n")).trim();
  return isTitle ? trimBlankLines(lines.filter((_, index) => index !== at).join("\n")) : body;
}

/** `cites` are the record's citations as a person would type them. */
export function formOf(kind: FormKind, record: WholeRecord, cites: string[]): Form {
  const { title, scope } = record;
  const body = bodyOf(record);
  if (kind === "log") {
    const { lead, ...sections } = readSections(body, LOG_SECTIONS);
    return formWith(kind, scope, { ...record, ...sections, text: paragraphs(oneLine(title), lead), cites });
  }
  const [, lead = body, why] = (kind === "decision" && /^(|.*?\n)Why: (.*)$/s.exec(body)) || [];
  return formWith(kind, scope, { ...record, text: paragraphs(oneLine(title), lead.trimEnd()), why, cites });
}
