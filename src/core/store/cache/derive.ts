// Works out what no single file can say: which records are superseded or in conflict, which guards are in force, and
// which ids are used twice.

import { commandOf, superseding } from "../../records/action.ts";
import { compileGlobs } from "../../records/globs.ts";
import type { GuardFields } from "../../records/guard.ts";
import { GUARD_KEYS } from "../../records/guard.ts";
import { derivedId } from "../../records/hash.ts";
import { deriveLineage, type Link } from "../../records/lineage.ts";
import type { Lineage, Problem, RecordFields } from "../../records/record.ts";
import { isBelow } from "../../records/relatives.ts";
import type { Database } from "../sqlite.ts";
import { parseCached, readMeta, writeMeta } from "./cache.ts";
import { IS_STATEMENT, type LinkEnd, PROJECT_FOLDER, targetFinder } from "./link-targets.ts";
import { holdsOnlyBelow, type PlacedLink, withLaterOriginals } from "./overrides.ts";
import { type Renaming, renamings } from "./renamed.ts";

const PATH = "fields ->> 'path'";
const WRITTEN = "fields ->> 'status'";

/** `written` is the status that the record's own file gives it. */
type LinkRow = LinkEnd & { path: string; written: string; relation: string; target: string };

/** What is laid over a record's own fields. Another project's links are given by the ids that their targets have here. */
type Derived = Lineage & Partial<Pick<RecordFields, Link["relation"]>>;

/** A log can replace only a log, since forges fold logs out of a reviewer's sight. */
function linksOfLogs(cache: Database): Pick<LinkRow, "id" | "written" | "target">[] {
  return cache.all(
    `SELECT newer.id, newer.${WRITTEN} written, older.id target FROM links JOIN records newer ON newer.key = record
     JOIN records older INDEXED BY records_by_id ON older.id = target WHERE relation = 'replaces-log' AND older.kind = 'log'`,
  );
}

/** A log that also lists the decision's successor was written after the change of mind. */
function markReversedLogs(cache: Database, lineage: Map<string, Lineage>): void {
  const superseded = [...lineage].flatMap(([id, { supersededBy }]) => (supersededBy ? id : []));
  const logs = cache.all<{ id: string; decisions: string }>(
    `SELECT DISTINCT id, fields -> 'decisions' decisions FROM links JOIN records ON key = record
     WHERE relation = 'logs' AND target IN (SELECT value FROM json_each(?))`,
    JSON.stringify(superseded),
  );
  const sql = "SELECT id FROM links JOIN records ON key = record WHERE relation = 'supersedes' AND target = ?";
  for (const log of logs) {
    const listed = parseCached<string[]>(log.decisions);
    const reversed = listed.filter(
      (id) =>
        lineage.get(id)?.supersededBy && !cache.all<{ id: string }>(sql, id).some((next) => listed.includes(next.id)),
    );
    if (reversed.length) lineage.set(log.id, { ...lineage.get(log.id), reversed });
  }
}

function noteLinksOfRelatives(
  derived: Map<string, Derived>,
  rows: readonly LinkRow[],
  links: readonly PlacedLink[],
): void {
  const add = (id: string, key: keyof Derived, value: string): unknown =>
    derived.set(id, { ...derived.get(id), [key]: [...new Set([...(derived.get(id)?.[key] ?? []), value])] });
  for (const { id, folder } of rows) if (folder) derived.set(id, { ...derived.get(id), supersedes: [], amends: [] });
  for (const link of links) {
    const { from, relation, to } = link;
    if (from.folder) add(from.id, relation, to.id);
    if (relation !== "supersedes" || !holdsOnlyBelow(link)) continue;
    add(from.id, "overrides", to.id);
    add(to.id, "overriddenIn", from.folder);
  }
}

/** Shows a link to a renamed record by that record's present id. */
function noteRenamedLinks(derived: Map<string, Derived>, rows: readonly LinkRow[], renamed: readonly Renaming[]): void {
  for (const from of new Set(renamed.map((each) => each.from))) {
    const targets = (relation: string): string[] => [
      ...new Set(rows.filter((row) => row.id === from && row.relation === relation).map(({ target }) => target)),
    ];
    derived.set(from, { ...derived.get(from), supersedes: targets("supersedes"), amends: targets("amends") });
  }
}

export function deriveStatuses(cache: Database, ownPlace: string): void {
  const stored = cache.all<LinkRow>(
    `SELECT id, ${PATH} path, ${WRITTEN} written, relation, target, ${PROJECT_FOLDER} folder
     FROM links JOIN records ON key = record WHERE relation IN ('supersedes', 'amends', 'shelved', 'superseded-by', 'amended-by') ORDER BY path, relation, target`,
  );
  const renamed = renamings(cache);
  const rows = stored.flatMap((row) => {
    const moved = renamed.filter(({ from, oldId }) => from === row.id && oldId === row.target);
    return moved.length ? moved.map(({ newId }) => ({ ...row, target: newId })) : row;
  });
  const problems: Problem[] = [];
  const find = targetFinder(cache, ownPlace);
  // An older record that calls itself only partly replaced stays active, whatever the newer one says.
  const partly = new Set(
    rows.flatMap(({ id, relation, target }) => (relation === "amended-by" ? `${target} ${id}` : [])),
  );
  const resolved = rows.flatMap(({ id, folder, path, relation, target }): PlacedLink[] => {
    const own = { id, folder };
    const later = relation.endsWith("-by") && find(target);
    if (later) return [{ from: later, relation: relation === "amended-by" ? "amends" : "supersedes", to: own }];
    if (relation !== "supersedes" && relation !== "amends") return [];
    const to = find(target, own);
    // A whole id that is missing was forgotten or is on another branch. Any other missing target is a typing mistake,
    // and another project's mistakes are for its own `check`.
    if (!to && !folder && !/^[0-9a-z]{10}$/.test(target)) {
      const message = `It ${relation} "${target}", which is no rule, decision or fact.`;
      problems.push({ code: "dangling-link", path, message, fix: "Name the record by its id or its file's name." });
    }
    return to && !partly.has(`${id} ${to.id}`) ? [{ from: own, relation, to }] : [];
  });
  const placed = withLaterOriginals(resolved);
  const links = placed
    .filter((link) => !holdsOnlyBelow(link))
    .map(({ from, relation, to }): Link => ({ from: from.id, relation, to: to.id }));
  const ofLogs = linksOfLogs(cache);
  const ended = new Set([...rows, ...ofLogs].filter(({ written }) => written !== "active").map(({ id }) => id));
  const logLinks = ofLogs.map(({ id, target }): Link => ({ from: id, relation: "supersedes", to: target }));
  const { lineage, cycles } = deriveLineage([...links, ...logLinks], ended);
  markReversedLogs(cache, lineage);
  noteLinksOfRelatives(lineage, rows, placed);
  noteRenamedLinks(lineage, rows, renamed);

  const previous = cache.all<{ key: number; id: string; lineage: string }>(
    "SELECT key, id, lineage FROM records WHERE lineage IS NOT NULL",
  );
  for (const { key } of previous.filter(({ id }) => !lineage.has(id))) {
    cache.run(
      `UPDATE records SET lineage = NULL, status = ${WRITTEN}, live = ${WRITTEN} = 'active' WHERE key = ?`,
      key,
    );
  }
  for (const [id, each] of lineage) {
    cache.run(
      `UPDATE records INDEXED BY records_by_id SET lineage = ?1, status = coalesce(?2, ${WRITTEN}), live = ?2 IS NULL AND ${WRITTEN} = 'active'
       WHERE id = ?3 AND (${IS_STATEMENT} OR kind = 'log') AND status != 'forgotten' AND lineage IS NOT ?1`,
      JSON.stringify(each),
      each.supersededBy ? "superseded" : null,
      id,
    );
  }

  const pathOf = new Map(rows.map(({ id, path }) => [id, path]));
  for (const cycle of cycles) {
    const message = `Supersession goes in a circle (${cycle.join(", ")}), so none of these is retired.`;
    problems.push({
      code: "cycle",
      path: pathOf.get(cycle[0] ?? "") ?? "",
      message,
      fix: "Remove one supersedes line.",
    });
  }
  // The relation `shelved` marks a record whose file lies in a `superseded/` folder.
  for (const { id, path } of rows.filter(
    (row) => row.relation === "shelved" && !ended.has(row.id) && !lineage.get(row.id)?.supersededBy,
  )) {
    const action = superseding("decision", [id]);
    problems.push({
      code: "misfiled",
      path,
      message: "Nothing supersedes it, so it is still in force.",
      fix: `Move it out of that folder, or replace it: ${commandOf(action)}`,
      plain: "Move it out of that folder, or supersede it.",
      action,
    });
  }
  writeMeta(cache, "link-problems", problems);

  // A package's rules are indexed when it is first touched. They are left out here, or agents would be told that they are new.
  const inForce = cache
    .all<{ entry: string; folder: string }>(
      `SELECT id || digest entry, ${PROJECT_FOLDER} folder FROM records WHERE kind IN ('rule', 'decision') AND live = 1 ORDER BY 1`,
    )
    .flatMap(({ entry, folder }) => (isBelow(folder) ? [] : entry))
    .join(" ");
  writeMeta(cache, "in-force", inForce);
  writeMeta(cache, "in-force-mark", derivedId(inForce));
}

/** Writes what guards.ts reads. */
export function deriveGuards(cache: Database): void {
  const records = cache
    .all<{ fields: string; lineage: string | null }>(
      "SELECT fields, lineage FROM links JOIN records ON key = record WHERE relation = 'guard' AND live = 1 ORDER BY id",
    )
    .map(({ fields, lineage }) => ({ ...parseCached<RecordFields>(fields), ...parseCached<Lineage>(lineage ?? "{}") }));
  const guards = records.map(({ id, projectFolder = "", overriddenIn, paths, ...fields }) => ({
    id,
    globs: compileGlobs(paths),
    within: isBelow(projectFolder) ? projectFolder : undefined,
    except: overriddenIn,
    ...Object.fromEntries((Object.keys(GUARD_KEYS) as (keyof GuardFields)[]).map((name) => [name, fields[name]])),
  }));
  writeMeta(cache, "guards", guards);
  writeMeta(cache, "guards-mark", guards.length ? derivedId(JSON.stringify(guards)) : "");
  const decisionFiles = records.filter(({ kind, origin }) => kind === "decision" && !origin).map(({ path }) => path);
  writeMeta(cache, "guarding-decisions", decisionFiles);
}

export function findDuplicateIds(cache: Database, fromKey: number): void {
  const before = readMeta<string[]>(cache, "duplicate-ids") ?? [];
  const rows = cache.all<{ id: string }>(
    `SELECT id FROM records WHERE id IN (SELECT id FROM records WHERE key >= ? UNION SELECT value FROM json_each(?))
     GROUP BY id HAVING count(*) > 1`,
    fromKey,
    JSON.stringify(before),
  );
  writeMeta(
    cache,
    "duplicate-ids",
    rows.map(({ id }) => id),
  );
}
