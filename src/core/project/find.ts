// Finds the one record or task that a person or an agent refers to.

import { resolve } from "node:path";
import { commandOf, placeholder, superseding } from "../records/action.ts";
import { KEPT_ID_CHARS } from "../records/ids.ts";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { clip } from "../records/lines.ts";
import { MemoryError } from "../records/memory-error.ts";
import { isFinished, type MemoryRecord } from "../records/record.ts";
import { foldedId, MAIN_TAG, shortId, withTag } from "../records/tasks/tracker-ids.ts";
import { type CachedRecord, keysOfFormerId } from "../store/cache/queries.ts";
import { comparisonsIn, keysByTrackerId } from "../store/cache/tracked-tasks.ts";
import { unreviewedIn } from "../store/cache/unreviewed.ts";
import { pathInside, withSlashes } from "../store/places.ts";
import { normalised } from "../text/compare.ts";
import type { Project, Reader } from "./project.ts";
import { stashedIn } from "./stashed-guards.ts";

const MAX_MATCHES_SHOWN = 8;

function requireOneMatch(ref: string, matches: readonly CachedRecord[], missing: () => MemoryError): CachedRecord {
  const [first, second] = matches;
  if (!first) throw missing();
  if (!second) return first;
  const lines = matches
    .slice(0, MAX_MATCHES_SHOWN)
    .map(
      ({ id, title, path, trackerId }) =>
        `\n  ${id}  ${id === ref ? path : clip(title, 80)}${trackerId ? ` (${path})` : ""}`,
    );
  const more = matches.length > MAX_MATCHES_SHOWN ? "\n  and more" : "";
  throw new MemoryError("ambiguous", `"${clip(ref, 80)}" matches more than one record:${lines.join("")}${more}`, {
    hint: first.id === second.id ? "Name it by its path." : "Name it by its id.",
  });
}

/**
 * The tasks that have one of these folded ids in their trackers. Ids are used again, so for each the unfinished tasks
 * are meant if there are any, and a whole id goes before one without its prefix. In Task Master, a plain number is the
 * current tag's.
 */
export function tasksWithTrackerIds({ select, cache }: Reader, ids: readonly string[]): CachedRecord[] {
  const keys = keysByTrackerId(
    cache,
    ids.flatMap((id) => (id.startsWith(`${MAIN_TAG}:`) ? [id, shortId(id)] : id)),
  );
  if (!keys.length) return [];
  const tasks = select({ keys, order: "written" });
  const comparisons = comparisonsIn(cache);
  const hasWholeId = ({ trackerId = "", source = "" }: CachedRecord, id: string): boolean => {
    const tag = comparisons.get(source)?.currentTag;
    return tag ? [id, foldedId(`${tag}:${id}`)].includes(foldedId(withTag(trackerId))) : foldedId(trackerId) === id;
  };
  const hasShortId = ({ trackerId = "", source = "" }: CachedRecord, id: string): boolean =>
    !comparisons.get(source)?.currentTag && shortId(trackerId) === id;
  const meant = ids.flatMap((id) => {
    const whole = tasks.filter((task) => hasWholeId(task, id));
    const all = whole.length ? whole : tasks.filter((task) => hasShortId(task, id));
    const tiers = [all.filter(({ status }) => !isFinished(status)), all.filter(({ status }) => status === "done"), all];
    return tiers.find((tier) => tier.length) ?? [];
  });
  return [...new Set(meant)];
}

/** Ids are shown in brackets, and numbers are often written with a hash. */
const bareId = (written: string): string => written.trim().replace(/^\[([\w.:-]+)\]$|^#(\d[\d.]*)$/, "$1$2");

/** A record by its id or its tracker's, the start of its id, or its file's path. */
export function findRecord({ cwd, places }: Project, reader: Reader, written: string): CachedRecord {
  const { select } = reader;
  const ref = bareId(written);
  const tracked = tasksWithTrackerIds(reader, [foldedId(ref)]);
  const byId = /^[0-9a-z]{1,10}$/i.test(ref)
    ? select({ idPrefix: ref.toLowerCase(), limit: MAX_MATCHES_SHOWN + 1 })
    : [];
  const byPath = (): CachedRecord[] => {
    const starts = [cwd, places.root, resolve(places.root, MEMORY_FOLDER)];
    const paths = starts.flatMap((start) =>
      [pathInside(places.root, resolve(start, ref)) ?? [], withSlashes(resolve(start, ref))].flat(),
    );
    return [...new Set(paths)].map((path) => select({ path, order: "written" })).find((found) => found.length) ?? [];
  };
  // A decision's file moves when it is superseded, but its name keeps the id.
  const byName = (): CachedRecord[] => select({ ids: /--([0-9a-z]{10})\.md$/.exec(ref)?.slice(1) ?? [] });
  // The id that a record has in the project above or below starts as it does here.
  const byIdElsewhere = (): CachedRecord[] =>
    /^[0-9a-z]{10}$/.test(ref) ? select({ idPrefix: ref.slice(0, KEPT_ID_CHARS) }).filter(({ origin }) => origin) : [];
  const matches = [tracked, byId].find((found) => found.length) ?? [...byPath(), ...byIdElsewhere()];
  return requireOneMatch(ref, matches.length ? matches : byName(), () => {
    const ifCommit = /^[0-9a-f]{7,64}$/.test(ref) ? " A commit is no record, and can only be shown." : "";
    return new MemoryError("not-found", `No record has the id or path "${clip(ref, 80)}".${ifCommit}`, {
      hint: "Find its id with `memslip search WORDS` or `memslip list --all`.",
      plain: "Search for it, to find its id.",
      action: { operation: "search", input: { query: placeholder("WORDS") } },
    });
  });
}

export function requireOwn({ id, kind, origin }: MemoryRecord): void {
  if (!origin) return;
  const action = kind === "knowledge" ? undefined : superseding(kind, [id]);
  throw new MemoryError("not-own", `${id} comes from ${origin}, so it cannot be changed here.`, {
    hint: action ? `Change it there, or replace it for this project: ${commandOf(action)}` : "Change it there.",
    plain: action ? "Change it there, or supersede it for this project." : "Change it there.",
    action,
  });
}

export function requireUnstashed({ cache }: Reader, { id, path }: MemoryRecord): void {
  if (!stashedIn(cache).files.some((file) => file.path === path)) return;
  throw new MemoryError("stashed", `${id} is a guard whose file is in a stash, so it holds but cannot be changed.`, {
    hint: "Bring it back with `git stash pop`, or end it by dropping that stash.",
  });
}

/** For a change to a record's file, which must hold the record as it was shown. */
export function findChangeable(project: Project, reader: Reader, ref: string): CachedRecord {
  const record = findRecord(project, reader, ref);
  requireOwn(record);
  requireUnstashed(reader, record);
  const unreviewed = unreviewedIn(reader.cache);
  if (!unreviewed?.keptIds.includes(record.id)) return record;
  throw new MemoryError(
    "unreviewed",
    `Another author has changed ${record.id} on this branch, and the earlier version holds.`,
    {
      hint: "See `memslip diff`. To take their version or change it, edit the file by hand. Or supersede the record.",
      plain: "Supersede it, or have the user edit its file.",
    },
  );
}

/** A task by its id or its tracker's, or by text that matches one. Unfinished tasks are tried first. */
export function findTask(reader: Reader, ref: string): CachedRecord {
  const { select, cache } = reader;
  const wanted = normalised(bareId(ref));
  const [exact, twin] = select({ kinds: ["task"], ids: [wanted] });
  if (exact && !twin) return exact;
  const [renamed] = exact ? [] : select({ keys: keysOfFormerId(cache, wanted) });
  if (renamed) return renamed;
  const tasks = select({ kinds: ["task"], order: "written", withoutBody: true });
  const tests = [
    (task: CachedRecord) => normalised(task.title) === wanted,
    (task: CachedRecord) => task.id.startsWith(wanted) || normalised(task.title).includes(wanted),
    (task: CachedRecord) => wanted.split(" ").every((word) => normalised(task.title).includes(word)),
  ];
  const pools = [tasks.filter(({ status }) => !isFinished(status)), tasks];
  const tracked = tasksWithTrackerIds(reader, [foldedId(bareId(ref))]);
  // Where a tracker numbers the tasks, a number that none has must not find a task by chance.
  const isNumber = /^\d[\d.]{0,5}$/.test(bareId(ref)) && tasks.some(({ trackerId }) => trackerId);
  const byWords = isNumber ? [] : tests.flatMap((test) => pools.map((pool) => pool.filter(test)));
  const matches = [tracked, ...byWords].find((found) => found.length) ?? [];
  return requireOneMatch(ref, matches, () => {
    return new MemoryError("not-found", `No task matches "${clip(ref, 80)}".`, {
      hint: "See them with `memslip task list --all`.",
      plain: "Look for it in the list of tasks.",
      action: { operation: "task.list", input: { all: true } },
    });
  });
}
