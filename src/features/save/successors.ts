// What a record takes over from those that it supersedes.

import { findRecord } from "../../core/project/find.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Action, commandOf } from "../../core/records/action.ts";
import { anchorsTo } from "../../core/records/anchors.ts";
import { parseCitation, placeText } from "../../core/records/citations.ts";
import { GUARD_KEYS, type GuardFields, guardLines, isGuard } from "../../core/records/guard.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { Kind } from "../../core/records/record.ts";
import type { Hint } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { anchoredAgain } from "./confirm.ts";

const LIST_KEYS = ["tags", "paths", "when", "cites"] as const;

export interface Inherited extends Record<(typeof LIST_KEYS)[number], string[]> {
  pin?: boolean | undefined;
  type?: string | undefined;
  expires?: string | undefined;
}

/** Each record once, however often it is named. */
export function findAll(project: Project, reader: Reader, refs: readonly string[]): CachedRecord[] {
  return [...new Map(refs.map((ref) => findRecord(project, reader, ref)).map((each) => [each.id, each])).values()];
}

/** A record's `anchors` once it also links to `targets`. Its other links are anchored again, in case of a rename. */
export function anchorsAfter({ select }: Reader, record: CachedRecord, targets: readonly CachedRecord[]): string[] {
  const linked = select({ ids: [...record.supersedes, ...record.amends] });
  return [...new Set([...(record.anchors ?? []), ...anchorsTo([...linked, ...targets])])];
}

/** `successor` may replace the record already, as when a command is run again. */
export function refuseRetired({ id, supersededBy, kind }: CachedRecord, successor?: string): void {
  if (!supersededBy || supersededBy.includes(successor ?? "")) return;
  const [first] = supersededBy;
  const by = supersededBy.join(" and ") || "a record since forgotten";
  throw new MemoryError("already-superseded", `${id} was replaced by ${by}.`, {
    hint: first ? `Name ${by} instead.` : `Write the ${kind === "log" ? "log" : "record"} without naming ${id}.`,
  });
}

/** The successor speaks of the code as it is now, so a citation is anchored again, or dropped if its code is gone. */
function citesOf(project: Project, reader: Reader, replaced: readonly CachedRecord[], hints: Hint[]): string[] {
  return replaced.flatMap(({ cites, scope }) =>
    cites.flatMap((stored) => {
      try {
        return anchoredAgain(project, reader, stored, scope);
      } catch (error) {
        if (!(error instanceof MemoryError)) throw error;
        const message = `The citation ${placeText(parseCitation(stored))} was not carried over, since that code is gone.`;
        hints.push({ code: "citation-dropped", message });
        return [];
      }
    }),
  );
}

/** `given` is the caller's own input. A key that it has, even an empty one, is not taken over. */
export function withInherited(
  project: Project,
  reader: Reader,
  { kind, own, given }: { kind: Kind; own: Inherited; given: Partial<Record<keyof Inherited, unknown>> },
  replaced: readonly CachedRecord[],
): { keys: Inherited; hints: Hint[] } {
  const hints: Hint[] = [];
  const holdsEverywhere = kind !== "log" && replaced.some((each) => each.kind === kind && !each.paths.length);
  const lists = {
    tags: () => replaced.flatMap(({ tags }) => tags),
    paths: () => (holdsEverywhere ? [] : replaced.flatMap(({ paths }) => paths)),
    when: () => replaced.flatMap(({ when = [] }) => when),
    cites: () => citesOf(project, reader, replaced, hints),
  };
  const keys = { ...own };
  for (const key of LIST_KEYS) if (given[key] === undefined) keys[key] = [...new Set(lists[key]())];
  if (kind === "rule" || kind === "decision") keys.pin ??= replaced.some(({ pin }) => pin);
  if (kind !== "fact") return { keys, hints };
  keys.type ??= replaced.find(({ type }) => type)?.type;
  if (given.expires === undefined)
    keys.expires = replaced.find(({ expires, status }) => expires && status !== "expired")?.expires;
  return { keys, hints };
}

/** A guard checks its record's very words, so new words do not get it unasked. */
export function droppedGuardHints(kind: Kind, guard: GuardFields, replaced: readonly CachedRecord[]): Hint[] {
  const kept = guardLines(guard);
  return replaced
    .filter((old) => isGuard(old) && guardLines(old).some((line) => !kept.includes(line)))
    .map((old) => {
      const lead = `The guards of ${old.id} were not carried over (${guardLines(old).join("; ")}).`;
      if (kind === "fact" || isGuard(guard)) return { code: "guards-dropped", message: lead };
      const fields = Object.keys(GUARD_KEYS) as (keyof GuardFields)[];
      const input = Object.fromEntries(fields.flatMap((field) => (old[field] ? [[field, old[field]]] : [])));
      const action: Action = { operation: "again", input };
      const message = `${lead} If they still apply, run the command again with ${commandOf(action)}.`;
      return { code: "guards-dropped", message, plain: `${lead} If they still apply, add them.`, action };
    });
}
