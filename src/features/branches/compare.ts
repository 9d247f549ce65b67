// Says how records differ between two versions of the store.

import { compileGlob, compileGlobs } from "../../core/records/globs.ts";
import { GUARD_KEYS, guardLines, PATTERN_FIELDS, quotedPattern } from "../../core/records/guard.ts";
import { matchesPath } from "../../core/records/path-match.ts";
import { isBinding, isLive, type MemoryRecord, type RecordFields, SEARCH_KINDS } from "../../core/records/record.ts";
import type { RecordChange } from "./api.ts";

export type Version = RecordFields & Pick<MemoryRecord, "supersededBy"> & { status: string; body: string };

function keysOf(record: Version): string[] {
  const { paths, pin, expires, amends } = record;
  const keys = [
    record.kind !== "log" && paths.length > 0 && `for ${paths.join(", ")}`,
    pin && "pinned",
    expires && `until ${expires}`,
    amends.length > 0 && `amends ${amends.join(", ")}`,
  ];
  return [...keys.filter((key) => typeof key === "string"), ...guardLines(record)];
}

function lostPaths(old: readonly string[], now: readonly string[]): string[] {
  const isExclusion = (path: string): boolean => path.startsWith("!");
  const [included, wasIncluded] = [now, old].map((paths) => paths.filter((path) => !isExclusion(path)));
  const excluded = now.filter((path) => isExclusion(path) && !old.includes(path)).map((path) => path.slice(1));
  const leftOut = excluded.length ? [`now leaves out ${excluded.join(", ")}`] : [];
  if (!included?.length) return leftOut;
  if (!wasIncluded?.length) return [`now only for ${included.join(", ")}`, ...leftOut];
  const folders = compileGlobs(included).filter(({ pattern }) => !pattern);
  const lost = wasIncluded.filter(
    (path) => !included.includes(path) && !folders.some((folder) => matchesPath(folder, compileGlob(path).base)),
  );
  return [...(lost.length ? [`no longer for ${lost.join(", ")}`] : []), ...leftOut];
}

/** What `now` no longer does that `old` did. Whether other words ask for less is for the reviewer to say. */
function weakeningOf(old: Version, now: Version): string[] {
  const patterns = PATTERN_FIELDS.flatMap((field) =>
    (old[field] ?? [])
      .filter((pattern) => !now[field]?.includes(pattern) || (field === "require" && old.before !== now.before))
      .map((pattern) => `drops ${GUARD_KEYS[field]} ${quotedPattern(pattern)}`),
  );
  return [
    ...patterns,
    ...(old.forbidEdit && !now.forbidEdit ? [`drops ${GUARD_KEYS.forbidEdit}`] : []),
    ...lostPaths(old.paths, now.paths),
    ...(old.pin && !now.pin ? ["no longer pinned"] : []),
  ];
}

const wordsOf = ({ kind, title, body }: Version): string => [kind, title, body].join("\n");

const meaningOf = (record: Version): string =>
  JSON.stringify([
    wordsOf(record),
    keysOf(record),
    record.paths,
    record.tags,
    record.when,
    record.cites,
    record.blocker,
  ]);

function changeOf(
  old: Version | undefined,
  now: Version | undefined,
  after: readonly Version[],
): RecordChange | undefined {
  const wasLive = old !== undefined && isLive(old.status);
  const isNowLive = now !== undefined && isLive(now.status);
  const record = isNowLive ? now : old;
  if (!record || (!wasLive && !isNowLive)) return undefined;
  const { id, kind, title, path, origin } = record;
  const about = {
    id,
    kind,
    title,
    path,
    ...(origin && { origin }),
    ...(keysOf(record).length > 0 && { keys: keysOf(record) }),
  };
  if (!old || !wasLive) return { ...about, change: "added" };
  if (!now || now.status === "forgotten") return { ...about, change: "removed" };
  const [successor] = after.filter((each) => now.supersededBy?.includes(each.id));
  const weakened = isBinding(old) ? weakeningOf(old, successor ?? now) : [];
  const details = { ...(weakened.length > 0 && { weakened }), ...(old.title !== title && { was: old.title }) };
  if (!isNowLive)
    return { ...about, ...details, change: "retired", ...(now.supersededBy?.length && { by: now.supersededBy }) };
  if (meaningOf(old) === meaningOf(now)) return undefined;
  const hasSameWords = wordsOf(old) === wordsOf(now);
  return { ...about, ...details, change: "reworded", ...(hasSameWords && { keysOnly: true }) };
}

/** Whether a change takes something from a rule or a decision. */
export function isLoss({ kind, change, weakened }: RecordChange): boolean {
  return isBinding({ kind }) && (change === "removed" || change === "retired" || weakened !== undefined);
}

/** The word for a change that a reader is shown. */
export function verbOf({ kind, change, weakened, keysOnly }: RecordChange): string {
  if (change === "reworded" && weakened) return "weakened";
  if (keysOnly) return "changed";
  return change === "retired" && kind === "task" ? "finished" : change;
}

function rankOf(each: RecordChange): number {
  const order: readonly RecordChange["change"][] = ["removed", "retired", "reworded", "added"];
  const byKind = SEARCH_KINDS.indexOf(each.kind) * order.length + order.indexOf(each.change);
  if (isLoss(each)) return byKind - 200;
  return isBinding(each) ? byKind - 100 : byKind;
}

/** Takes the two versions of the records that may differ. A file that was only renamed is no change. */
export function compareRecords(before: readonly Version[], after: readonly Version[]): RecordChange[] {
  const oldById = new Map(before.map((record) => [record.id, record]));
  const nowById = new Map(after.map((record) => [record.id, record]));
  const renamed = new Map(before.filter(({ id }) => !nowById.has(id)).map((record) => [wordsOf(record), record]));
  const changes = after.map((now) => {
    const old = oldById.get(now.id) ?? renamed.get(wordsOf(now));
    oldById.delete(old?.id ?? "");
    return changeOf(old, now, after);
  });
  return [...changes, ...[...oldById.values()].map((old) => changeOf(old, undefined, after))]
    .filter((each) => each !== undefined)
    .sort((a, b) => rankOf(a) - rankOf(b) || (a.title < b.title ? -1 : 1));
}
