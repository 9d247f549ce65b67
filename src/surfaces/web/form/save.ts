// Saves a form through the operations that the command line has.

import * as z from "zod/mini";
import { optionalText, parseInput, requiredChoice, text } from "../../../core/project/input.ts";
import type { Project } from "../../../core/project/project.ts";
import { trimBlankLines } from "../../../core/records/markdown.ts";
import { usageError } from "../../../core/records/memory-error.ts";
import { LOG_SECTIONS, renderSections } from "../../../core/records/sections.ts";
import type { Written } from "../../../core/records/written.ts";
import type { Memory } from "../../../features/api.ts";
import { saveAsDraft } from "../../../features/learn/drafts.ts";
import type { EditOptions } from "../../../features/save/api.ts";
import { FIELD_NAMES, type FieldName, FORM_KINDS, type Form, listIn, paragraphs, takes, valueIn } from "./fields.ts";
import { type Merge, merge } from "./merge.ts";
import { startOfEdit } from "./start.ts";

export const FORM = z.strictObject({
  kind: requiredChoice(FORM_KINDS),
  scope: requiredChoice(["shared", "private", "global"]),
  ...(Object.fromEntries(FIELD_NAMES.map((name) => [name, z.string()])) as Record<FieldName, z.ZodMiniString>),
});

const WORDS = ["text", ...Object.keys(LOG_SECTIONS)];

/** The fields that go into front matter. */
const keysOf = ({ kind }: Form): FieldName[] =>
  FIELD_NAMES.filter((name) => takes(kind, name) && !WORDS.includes(name));

const valuesOf = (form: Form, names: readonly FieldName[]): EditOptions =>
  Object.fromEntries(names.map((name) => [name, valueIn(form, name)]));

/** A record's title and body. */
function wordsOf(form: Form): string {
  const rest = form.kind === "log" ? renderSections(LOG_SECTIONS, form) : form.why.trim() && `Why: ${form.why}`;
  return paragraphs(form.text, rest).trim();
}

function requireText(form: Form): void {
  if (!form.text.trim()) throw usageError("It has no text. Nothing was saved.", "Write at least its title.");
}

/** Every key is given, even if it is empty, so that nothing is taken over from a replaced record unseen. */
async function create(memory: Memory, form: Form): Promise<Written> {
  const { kind, scope, text, why, request, changed, pitfalls, unclear } = form;
  const keys = valuesOf(
    form,
    keysOf(form).filter((name) => name !== "type" || form.type),
  );
  if (kind === "log" && scope !== "shared")
    throw usageError("A log is always shared. Nothing was saved.", "Save private text as a fact.");
  if (kind === "log") return memory.log({ ...keys, title: text, request, changed, why, pitfalls, unclear });
  const statement = { ...keys, private: scope === "private", global: scope === "global" };
  if (kind === "decision") return memory.decide({ ...statement, text, why });
  if (kind === "rule") return memory.rule({ ...statement, text: wordsOf(form) });
  const fact = await memory.remember({ ...statement, text: wordsOf(form) });
  // `remember` has no way to say "no type", and takes over that of a replaced fact.
  const hasUnwantedType = fact.changed && fact.type && !form.type && form.supersedes;
  return hasUnwantedType ? { ...(await memory.edit(fact.id, { clear: "type" })), hints: fact.hints } : fact;
}

/** `draft` is the draft that the form started from, which then counts as accepted. */
export async function createFromForm(project: Project, memory: Memory, input: unknown): Promise<Written> {
  const { form, draft } = parseInput("ui", { form: FORM, draft: optionalText }, input);
  requireText(form);
  return draft ? saveAsDraft(project, draft, () => create(memory, form)) : create(memory, form);
}

function titleAndBody(form: Form): [string, string] {
  const [title = "", ...rest] = wordsOf(form).split("\n");
  return [title, trimBlankLines(rest.join("\n"))];
}

function changesFrom(old: Form, form: Form): EditOptions {
  const changed = keysOf(form).filter((name) => `${valueIn(form, name)}` !== `${valueIn(old, name)}`);
  const cleared = changed.filter((name) => !`${valueIn(form, name) || ""}`.trim());
  const set = changed.filter((name) => !cleared.includes(name));
  const [title, body] = titleAndBody(form);
  const [oldTitle, oldBody] = titleAndBody(old);
  const losesBody = Boolean(oldBody) && !body;
  // A title alone leaves the rest of the file as it is.
  const text = body === oldBody ? title : paragraphs(title, body);
  return {
    ...valuesOf(form, set),
    ...((title !== oldTitle || body !== oldBody) && { text }),
    ...((cleared.length || losesBody) && { clear: losesBody ? [...cleared, "body"] : cleared }),
  };
}

/** `base` is the form as it was opened. Only the fields that differ from the record are written. */
export async function editFromForm(
  project: Project,
  memory: Memory,
  input: unknown,
): Promise<Written | { conflict: Merge<Form> }> {
  const { id, form, base } = parseInput("ui", { id: text, form: FORM, base: FORM }, input);
  requireText(form);
  const { form: current } = await startOfEdit(project, id);
  const merging = merge<Form>(base, form, current);
  if (merging.clashes.length) return { conflict: merging };
  const changes = changesFrom(current, merging.merged);
  if (!Object.keys(changes).length) return { ...(await memory.show(id)), changed: false, hints: [] };
  const written = await memory.edit(id, changes);
  // `edit` only adds to a record's links, so a list that has lost one is cleared and written again.
  for (const key of ["supersedes", "amends"] as const) {
    const wanted = listIn(merging.merged, key);
    if (!changes[key] || listIn(current, key).every((link) => wanted.includes(link))) continue;
    await memory.edit(id, { clear: key });
    Object.assign(written, await memory.edit(id, { [key]: wanted }), { hints: written.hints });
  }
  return written;
}
