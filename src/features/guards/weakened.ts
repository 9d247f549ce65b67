// Compares the guards in force at two times, to tell the person of any that checks less than it did.

import { PATTERN_FIELDS } from "../../core/records/guard.ts";
import { derivedId } from "../../core/records/hash.ts";
import { clip } from "../../core/records/lines.ts";
import type { Guard } from "../../core/store/cache/guards.ts";

/** By each guard's id: its title, and a hash of each thing that it checks, and of each of its paths. `except` is the guard's own. */
export type GuardList = Record<
  string,
  { title: string; checks: string[]; paths: string[]; except?: string[] | undefined }
>;

function checksOf(guard: Guard): string[] {
  const patterns = PATTERN_FIELDS.flatMap((field) =>
    (guard[field] ?? []).map((pattern) => [field, pattern, field === "require" && guard.before].join("\n")),
  );
  return [...patterns, ...(guard.forbidEdit ? ["forbidEdit"] : [])].map(derivedId);
}

export function listOf(guards: readonly Guard[], records: readonly { id: string; title: string }[]): GuardList {
  const titles = new Map(records.map(({ id, title }) => [id, clip(title, 200)]));
  const pathsOf = ({ globs }: Guard): string[] => globs.map((glob) => derivedId(JSON.stringify(glob)));
  return Object.fromEntries(
    guards.map((guard) => [
      guard.id,
      { title: titles.get(guard.id) ?? "", checks: checksOf(guard), paths: pathsOf(guard), except: guard.except },
    ]),
  );
}

const hasAll = (whole: readonly string[], part: readonly string[]): boolean =>
  part.every((each) => whole.includes(each));

/** A guard that was renamed, or replaced by one that checks as much, has lost nothing. */
export function weakenedSince(before: GuardList, now: GuardList): { id: string; title: string; isRetired: boolean }[] {
  const current = Object.values(now);
  const isCovered = ({ checks, paths }: GuardList[string]): boolean =>
    current.some(
      (guard) =>
        hasAll(guard.checks, checks) && (!guard.paths.length || (paths.length > 0 && hasAll(guard.paths, paths))),
    );
  return Object.entries(before).flatMap(([id, old]) =>
    isCovered(old) ? [] : { id, title: old.title, isRetired: !now[id] },
  );
}

/** Each guard with each folder in which it has newly been overridden. */
export function overriddenSince(before: GuardList, now: GuardList): { id: string; title: string; folder: string }[] {
  return Object.entries(now).flatMap(([id, { title, except = [] }]) =>
    except.flatMap((folder) => (before[id] && !before[id].except?.includes(folder) ? { id, title, folder } : [])),
  );
}
