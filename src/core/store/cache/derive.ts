// Works out what no single file can say: which records are superseded or in conflict, which guards are in force, and
// which ids are used twice.

import { commandOf, superseding } from "../../records/action.ts";
import { compileGlobs } from "../../records/globs.ts";
import { derivedId } from "../../records/hash.ts";
import { idInLink } from "../../records/ids.ts";
import { nameOf, stemOf } from "../../records/layout.ts";
import { deriveLineage, type Link } from "../../records/lineage.ts";
import type { Lineage, Problem, RecordFields } from "../../records/record.ts";
import type { Database } from "../sqlite.ts";
import { parseCached, readMeta, writeMeta } from "./cache.ts";

const IS_STATEMENT = "kind IN ('rule', 'decision', 'fact')";
const PATH = "fields ->> 'path'";
const WRITTEN = "fields ->> 'status'";

/** `written` is the status that the record's own file gives it. */
type LinkRow = { id: string; path: string; written: string; relation: string; target: string; basedOn: string | null };

/**
 * Finds the id that a link names. A hand-written link may give a record's id, the start of its id, or its file's name.
 */
export function targetFinder(cache: Database): (target: string) => string | undefined {
  let byName: Map<string, string> | undefined;
  return (target) => {
    const id = idInLink(target);
    const sql = `SELECT DISTINCT id FROM records INDEXED BY records_by_id WHERE id >= ? AND id < ? AND ${IS_STATEMENT} LIMIT 2`;
    const matches = id ? cache.all<{ id: string }>(sql, id, `${id}~`) : [];
    if (matches.length === 1) return matches[0]?.id;
    byName ??= new Map(
      cache
        .all<{ id: string; path: string }>(`SELECT id, ${PATH} path FROM records WHERE ${IS_STATEMENT} ORDER BY path`)
        .map((row) => [stemOf(row.path), row.id]),
    );
    return byName.get(nameOf(target)) ?? byName.get(stemOf(target));
  };
}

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

/** An override of an inherited record also holds against whatever supersedes that where it comes from. */
function overridingLinks(rows: readonly LinkRow[], links: readonly Link[]): Link[] {
  const overrides = rows.filter(
    ({ relation, target, basedOn }) => relation === "supersedes" && basedOn?.includes(target),
  );
  const pathOf = new Map(rows.map(({ id, path }) => [id, path]));
  const depthOf = (path = ""): number => path.split("../").length;
  return overrides.flatMap(({ id, path, target }) => {
    const line = new Set([target]);
    for (const older of line)
      for (const { from, relation, to } of links)
        if (relation === "supersedes" && to === older && depthOf(pathOf.get(from)) > depthOf(path)) line.add(from);
    return [...line].slice(1).map((to): Link => ({ from: id, relation: "supersedes", to }));
  });
}

export function deriveStatuses(cache: Database): void {
  const rows = cache.all<LinkRow>(
    `SELECT id, ${PATH} path, ${WRITTEN} written, relation, target, fields -> 'basedOn' basedOn
     FROM links JOIN records ON key = record WHERE relation IN ('supersedes', 'amends', 'shelved', 'superseded-by', 'amended-by') ORDER BY path, relation, target`,
  );
  const problems: Problem[] = [];
  const find = targetFinder(cache);
  // An older record that calls itself only partly replaced stays active, whatever the newer one says.
  const partly = new Set(
    rows.flatMap(({ id, relation, target }) => (relation === "amended-by" ? `${target} ${id}` : [])),
  );
  const links = rows.flatMap(({ id, path, relation, target }): Link[] => {
    const later = relation.endsWith("-by") && find(target);
    if (later) return [{ from: later, relation: relation === "amended-by" ? "amends" : "supersedes", to: id }];
    if (relation !== "supersedes" && relation !== "amends") return [];
    const to = find(target);
    // A whole id that is missing was forgotten or is on another branch. Any other missing target is a typing mistake.
    if (!to && !/^[0-9a-z]{10}$/.test(target)) {
      const message = `It ${relation} "${target}", which is no rule, decision or fact.`;
      problems.push({ code: "dangling-link", path, message, fix: "Name the record by its id or its file's name." });
    }
    return to && !partly.has(`${id} ${to}`) ? [{ from: id, relation, to }] : [];
  });
  const ofLogs = linksOfLogs(cache);
  const ended = new Set([...rows, ...ofLogs].filter(({ written }) => written !== "active").map(({ id }) => id));
  const logLinks = ofLogs.map(({ id, target }): Link => ({ from: id, relation: "supersedes", to: target }));
  const { lineage, cycles } = deriveLineage([...links, ...overridingLinks(rows, links), ...logLinks], ended);
  markReversedLogs(cache, lineage);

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
  const isBelow = `${PATH} GLOB '*/.memory/*' AND ${PATH} NOT GLOB '../*' AND scope = 'shared'`;
  const binding = cache.get<{ list: string | null }>(
    `SELECT group_concat(entry, ' ') list FROM
     (SELECT id || digest entry FROM records WHERE kind IN ('rule', 'decision') AND live = 1 AND NOT (${isBelow}) ORDER BY 1)`,
  );
  writeMeta(cache, "in-force", binding?.list ?? "");
  writeMeta(cache, "in-force-mark", derivedId(binding?.list ?? ""));
}

/** Writes what guards.ts reads. */
export function deriveGuards(cache: Database): void {
  const records = cache
    .all<{ fields: string }>(
      "SELECT fields FROM links JOIN records ON key = record WHERE relation = 'guard' AND live = 1 ORDER BY id",
    )
    .map(({ fields }) => parseCached<RecordFields>(fields));
  const guards = records.map(
    ({ id, path, scope, paths, forbid, forbidCommand, forbidEdit, forbidReply, require, before }) => ({
      id,
      globs: compileGlobs(paths),
      within: scope === "shared" ? /^(?!\.\.\/)(.+?)\/\.memory\//.exec(path)?.[1] : undefined,
      forbid,
      forbidCommand,
      forbidEdit,
      forbidReply,
      require,
      before,
    }),
  );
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
