// `edit`: changes a record's words or keys in place, and leaves every other line of its file alone.

import { findChangeable } from "../../core/project/find.ts";
import { parseDate, type parseInput } from "../../core/project/input.ts";
import { retirementNotice } from "../../core/project/notices.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import type { Plan } from "../../core/project/write.ts";
import { setFields } from "../../core/records/front-matter.ts";
import { GUARD_KEYS, type GuardFields, guardKeys } from "../../core/records/guard.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import { type Kind, kindName, STATEMENT_KINDS } from "../../core/records/record.ts";
import type { FieldValue } from "../../core/records/render-fields.ts";
import { writtenBy } from "../../core/records/writer.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { placeOf } from "../../core/store/places.ts";
import { cleanCues } from "./cues.ts";
import { refuseRewording, requireInForce, requireOwnFile } from "./edit-file.ts";
import type { EDIT_INPUT } from "./input.ts";
import { labelFields } from "./labels.ts";
import { withWords } from "./reword.ts";
import { checkTarget, guardIn, moveToSuperseded } from "./statements.ts";
import { anchorsAfter, findAll, refuseRetired } from "./successors.ts";

type Edit = ReturnType<typeof parseInput<typeof EDIT_INPUT>>;

const RULES: readonly Kind[] = ["rule", "decision"];
const RECALLED: readonly Kind[] = [...STATEMENT_KINDS, "log"];
const LABELLED: readonly Kind[] = [...RECALLED, "handoff", "task", "knowledge", "context"];

/** The kinds that take each key. */
const KINDS_BY_KEY: Readonly<Record<string, readonly Kind[]>> = {
  tags: LABELLED,
  paths: LABELLED,
  cites: LABELLED,
  when: RECALLED,
  supersedes: STATEMENT_KINDS,
  amends: STATEMENT_KINDS,
  type: ["fact"],
  expires: ["fact"],
  pin: RULES,
  priority: ["task"],
  body: ["rule", "fact", "log"],
  ...Object.fromEntries(Object.values(GUARD_KEYS).map((key) => [key, RULES])),
};

/** A key may be named as its flag is, or as the library's field. */
function keyNamed(name: string): string {
  const written = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  const key = [written, `${written}s`].find((each) => Object.hasOwn(KINDS_BY_KEY, each));
  if (key) return key;
  throw usageError(`"${name}" is no key of a record.`, `Clear one of ${Object.keys(KINDS_BY_KEY).join(", ")}.`);
}

/** The keys that an edit names, with `undefined` for those that it clears. */
function keysOf(project: Project, record: CachedRecord, input: Edit): Map<string, FieldValue> {
  const { id, text, clear, pin, forbidEdit, expires, when, ...others } = input;
  const given: Record<string, FieldValue> = {
    ...others,
    ...labelFields(project, input, record.scope),
    when: cleanCues(when),
    expires: expires && parseDate(expires, project.zone).text,
    pin: pin || undefined,
    forbidEdit: forbidEdit || undefined,
  };
  const set = Object.entries(given).filter(([, value]) => value === true || value?.length);
  const keys = new Map(set.map(([field, value]) => [keyNamed(field), value]));
  const switchedOff = Object.entries({ pin, forbidEdit }).flatMap(([field, value]) => (value === false ? field : []));
  for (const key of [...clear.flatMap((each) => each.split(/, */)), ...switchedOff].map(keyNamed)) {
    if (keys.get(key))
      throw usageError(`"${key}" is both set and cleared.`, "Give one of the two: a new value replaces the old.");
    keys.set(key, undefined);
  }
  const foreign = [...keys.keys()].find((key) => !KINDS_BY_KEY[key]?.includes(record.kind));
  if (foreign)
    throw usageError(
      `${record.id} is a ${kindName(record.kind)}, and takes no "${foreign}".`,
      `That is for a ${KINDS_BY_KEY[foreign]?.map(kindName).join(" or a ")}.`,
    );
  return keys;
}

/** Checks the guard that the record would have, and takes `before` away with the last command that it waits for. */
function checkEditedGuard(record: CachedRecord, keys: Map<string, FieldValue>): void {
  if (keys.has("require") && !keys.get("require") && !keys.has("before")) keys.set("before", undefined);
  const merged: Record<string, FieldValue> = { ...guardKeys(record), paths: record.paths, ...Object.fromEntries(keys) };
  const fields = Object.entries(GUARD_KEYS).map(([field, key]) => [field, merged[key]]);
  guardIn({ ...(Object.fromEntries(fields) as GuardFields), paths: (merged.paths as string[] | undefined) ?? [] });
}

/** `reword` applies new words or a priority to the file of a task. */
export function planEdit(
  project: Project,
  reader: Reader,
  input: Edit,
  reword: (file: string, task: CachedRecord) => string,
): Plan {
  const record = findChangeable(project, reader, input.id);
  const { id, kind, path, scope } = record;
  requireOwnFile(project, record);
  requireInForce(record);
  const keys = keysOf(project, record, input);
  if (!keys.size && !input.text)
    throw usageError(
      "Nothing to change was given.",
      "Give --text, a key's flag or --clear KEY. See `memslip edit --help`.",
    );
  if (record.status === "expired" && !keys.has("expires"))
    throw new MemoryError("retired", `${id} has expired, so no agent would see this change. Nothing was saved.`, {
      hint: "Also give --expires DATE or --clear expires.",
      plain: "Change its last day too.",
    });
  if (input.text && kind === "decision") throw refuseRewording(record);
  if (RULES.includes(kind)) checkEditedGuard(record, keys);
  const [replaced = [], amended = []] = [input.supersedes, input.amends].map((refs) =>
    findAll(project, reader, refs).map((target) => checkTarget(target, scope)),
  );
  for (const target of [...replaced, ...amended]) {
    if (target.id === id) throw usageError(`${id} cannot replace or amend itself.`, "Name the other record.");
    refuseRetired(target, id);
  }
  // A link is added to those that are there, since dropping one would bring a retired record back unasked.
  for (const [key, targets] of [["supersedes", replaced] as const, ["amends", amended] as const])
    if (targets.length) keys.set(key, [...new Set([...record[key], ...targets.map((target) => target.id)])]);
  if (keys.has("supersedes") || keys.has("amends")) {
    const isUnlinked = (["supersedes", "amends"] as const).every(
      (key) => !(keys.has(key) ? keys.get(key) : record[key].length),
    );
    keys.set("anchors", isUnlinked ? undefined : anchorsAfter(reader, record, [...replaced, ...amended]));
  }

  const isTaskLine = kind === "task" && (input.text || keys.has("priority"));
  const withText = (file: string): string => {
    if (isTaskLine) return reword(file, record);
    return input.text || keys.has("body") ? withWords(file, input.text || record.title, !keys.has("body")) : file;
  };
  const fields = [...keys].filter(([key]) => key !== "body" && key !== "priority");
  // Tags and `when` are never sent to a model, so a change to them alone leaves the record its writer's.
  const isSent = Boolean(input.text) || [...keys.keys()].some((key) => key !== "when" && key !== "tags");
  const edited = (file: string): string => setFields(withText(file), fields);
  const before = textIfPlain(placeOf(project.places, path)) ?? "";
  if (edited(before) === before) return { id, changes: [] };
  const apply = (file: string): string => (isSent ? writtenBy(project.caller.by, path, edited(file)) : edited(file));
  const moves = replaced.flatMap((target) => moveToSuperseded(project, target));
  const notice = retirementNotice(project, isSent ? [record, ...replaced] : [], "edited");
  return { id, changes: [{ edit: path, apply }, ...moves], ...notice };
}
