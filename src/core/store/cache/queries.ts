import { nameOf } from "../../records/layout.ts";
import { basesOf, matchesPath } from "../../records/path-match.ts";
import type { Kind, Problem, Scope, WholeRecord } from "../../records/record.ts";
import { KINDS } from "../../records/record.ts";
import { folderOf } from "../places.ts";
import type { Database, SqlValue } from "../sqlite.ts";
import { parseCached, readMeta } from "./cache.ts";
import { addTrackerFields } from "./tracked-tasks.ts";

/** A record, with the fields that only the cache knows. */
export interface CachedRecord extends WholeRecord {
  key: number;
  /** Changes when what a model would be told changes. */
  digest: string;
  instantMs: number;
  bodyLine: number;
  /** Sorts the files of a tracker that have the same date. */
  fileOrder?: string;
}

export interface Filter {
  kinds?: readonly Kind[] | undefined;
  /** Selects the records that are neither retired nor finished at this instant. */
  liveAtMs?: number | undefined;
  scope?: Scope;
  ids?: readonly string[];
  keys?: readonly number[];
  idPrefix?: string;
  path?: string;
  /** The first 60 characters of the normalised title. */
  sameness?: string;
  /** Whether it names paths. */
  bound?: boolean;
  precedence?: number;
  /** Whether it was linked or copied from another file. */
  imported?: boolean;
  afterMs?: number;
  beforeMs?: number;
  branch?: string;
  author?: string;
  session?: string;
}

interface Selection extends Filter {
  order?: keyof typeof ORDERS;
  limit?: number | undefined;
  withoutBody?: boolean;
}

const WRITTEN_ORDER =
  "fields ->> 'ordinal' NULLS LAST, instant, fields ->> 'fileOrder', fields ->> 'path', fields ->> 'line'";
const ORDERS = {
  newest: "instant DESC, id DESC",
  written: WRITTEN_ORDER,
  binding: "kind != 'rule', precedence DESC, instant DESC, id DESC",
  urgent: `status != 'in-progress', CASE fields ->> 'priority' WHEN 'high' THEN 0 WHEN 'normal' THEN 1 ELSE 2 END, ${WRITTEN_ORDER}`,
} as const;

export function conditionOf(filter: Filter): { sql: string; values: SqlValue[] } {
  const { kinds, liveAtMs, ids, keys, idPrefix, bound } = filter;
  // A unary plus keeps SQLite off the index by time where a narrower one applies.
  const weak = ids || keys || idPrefix || filter.path || filter.sameness !== undefined ? "+" : "";
  const list = (values: readonly unknown[] | undefined): string | undefined => values && JSON.stringify(values);
  const flag = (value: boolean | undefined): number | undefined => (value === undefined ? value : Number(value));
  const tests: [string, SqlValue | undefined][] = [
    kinds?.length === 1
      ? [`${weak}kind = ?`, kinds[0]]
      : [`${weak}kind IN (SELECT value FROM json_each(?))`, list(kinds)],
    ["live = 1 AND coalesce(expiry > ?, 1)", liveAtMs],
    ["scope = ?", filter.scope],
    ["id IN (SELECT value FROM json_each(?))", list(ids)],
    ["records.key IN (SELECT value FROM json_each(?))", list(keys)],
    ["id >= ?", idPrefix],
    ["id < ?", idPrefix && `${idPrefix}~`],
    [
      `file IN (SELECT files.key FROM json_each(?) CROSS JOIN folders ON folders.path = value ->> 0
        CROSS JOIN files ON folder = folders.key AND name = value ->> 1)`,
      filter.path === undefined ? undefined : list([[folderOf(filter.path), nameOf(filter.path)]]),
    ],
    ["sameness = ?", filter.sameness],
    ["bound = ?", flag(bound)],
    ["precedence = ?", filter.precedence],
    ["(fields ->> 'source' IS NOT NULL) = ?", flag(filter.imported)],
    ["instant > ?", filter.afterMs],
    ["instant < ?", filter.beforeMs],
    ["coalesce(fields ->> 'branch' = ?, 1)", filter.branch],
    ["fields ->> 'author' = ?", filter.author],
    ["fields ->> 'session' = ?", filter.session],
  ];
  const used = tests.filter((test): test is [string, SqlValue] => test[1] !== undefined);
  const visible = liveAtMs === undefined ? "(live = 1 OR status != 'forgotten')" : "true";
  return { sql: [visible, ...used.map(([test]) => test)].join(" AND "), values: used.map(([, value]) => value) };
}

type Row = {
  key: number;
  status: string;
  instant: number;
  expiry: number | null;
  digest: string;
  lineage: string | null;
  fields: string;
  body: string;
};

export function selectRecords(cache: Database, nowMs: number, selection: Selection): CachedRecord[] {
  const { sql, values } = conditionOf(selection);
  const body = selection.withoutBody ? "''" : "(SELECT body FROM bodies WHERE bodies.key = records.key)";
  const order = ORDERS[selection.order ?? "newest"];
  // With a limit, the keys are sorted first, so that only the chosen rows are read whole.
  const limits = selection.limit === undefined ? [] : [selection.limit];
  const chosen = limits.length ? `key IN (SELECT key FROM records WHERE ${sql} ORDER BY ${order} LIMIT ?)` : sql;
  const rows = cache.all<Row>(
    `SELECT key, status, instant, expiry, digest, lineage, fields, ${body} body FROM records WHERE ${chosen} ORDER BY ${order}`,
    ...values,
    ...limits,
  );
  const records = rows.map(({ key, status, instant, expiry, digest, lineage, fields, body }) =>
    Object.assign(parseCached<CachedRecord>(fields), lineage && parseCached<Partial<CachedRecord>>(lineage), {
      key,
      digest,
      body,
      instantMs: instant,
      status: status === "active" && expiry !== null && expiry <= nowMs ? "expired" : status,
    }),
  );
  addTrackerFields(
    cache,
    records.filter(({ kind }) => kind === "task"),
  );
  return records;
}

export function countRecords(cache: Database, filter: Filter): number {
  const { sql, values } = conditionOf(filter);
  return cache.get<{ count: number }>(`SELECT count(*) count FROM records WHERE ${sql}`, ...values)?.count ?? 0;
}

const SHARED_LOGS = "records WHERE kind = 'log' AND live = 1 AND scope = 'shared'";

/** Directory lines, newest first, a page at a time. */
export function* newestLogLines(cache: Database): Generator<string> {
  const page = 500;
  for (let offset = 0; ; offset += page) {
    const sql = `SELECT json_group_array(directory_line) lines FROM
      (SELECT directory_line FROM ${SHARED_LOGS} ORDER BY ${ORDERS.newest} LIMIT ? OFFSET ?)`;
    const lines: string[] = parseCached(cache.get<{ lines: string }>(sql, page, offset)?.lines ?? "[]");
    yield* lines;
    if (lines.length < page) return;
  }
}

/** The directory lines of a month's oldest logs, newest first. */
export function oldestLogLines(cache: Database, month: string, count: number): string[] {
  const sql = `SELECT json_group_array(directory_line) lines FROM
    (SELECT directory_line FROM ${SHARED_LOGS} AND month = ? ORDER BY instant, id LIMIT ?)`;
  return parseCached<string[]>(cache.get<{ lines: string }>(sql, month, count)?.lines ?? "[]").reverse();
}

/** The months of the logs that are left when the newest are skipped. `keySum` changes when one of them does. */
export function logMonths(cache: Database, skip: number): { month: string; size: number; keySum: number }[] {
  const sql = `SELECT month, count(*) size, total(key) keySum FROM
    (SELECT month, key FROM ${SHARED_LOGS} ORDER BY ${ORDERS.newest} LIMIT -1 OFFSET ?) GROUP BY month`;
  return cache.all(sql, skip);
}

/** Each log that lists decisions, by the decision's id. */
export function logKeysByDecision(cache: Database): Map<string, number> {
  const sql =
    "SELECT target, record FROM links JOIN records ON key = record WHERE relation = 'logs' ORDER BY instant DESC, id";
  return new Map(cache.all<{ target: string; record: number }>(sql).map(({ target, record }) => [target, record]));
}

export function allProblems(cache: Database): Problem[] {
  const inFiles = cache
    .all<{ problems: string }>("SELECT problems FROM files WHERE problems IS NOT NULL")
    .flatMap(({ problems }): Problem[] => parseCached(problems));
  // Both sides of a merge conflict carry the same id. That is not reported, since finishing the merge mends it.
  const isMerged = ({ path }: Problem): boolean =>
    !inFiles.some((each) => each.code === "conflict-markers" && each.path === path);
  const twice = (readMeta<string[]>(cache, "duplicate-ids") ?? []).map((id): Problem => {
    const sql = "SELECT fields ->> 'path' path FROM records WHERE id = ? ORDER BY path";
    const [first = "", ...others] = cache.all<{ path: string }>(sql, id).map(({ path }) => path);
    const message = `Its id ${id} is also used in ${others.join(", ")}.`;
    return { code: "duplicate-id", path: first, message, fix: "Delete the copy, or remove the id from it." };
  });
  return inFiles
    .concat(readMeta<Problem[]>(cache, "link-problems") ?? [], twice.filter(isMerged))
    .sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)));
}

/** The rules and decisions in force: `mark` changes when they do, and `list` is read by `digestsOf`. */
export function inForce(cache: Database): { mark: string; list: () => string } {
  return {
    mark: readMeta<string>(cache, "in-force-mark") ?? "",
    list: () => readMeta<string>(cache, "in-force") ?? "",
  };
}

/** Each record's digest, by its id. */
export function digestsOf(list: string): Map<string, string> {
  return new Map(list ? list.split(" ").map((entry) => [entry.slice(0, 10), entry.slice(10)]) : []);
}

/** The keys of the records bound to a path, newest first: rules and decisions, or else logs that have pitfalls. */
export function boundTo(cache: Database, path: string, isRuleOrDecision: boolean, mayBeName: boolean): number[] {
  const bases = [...basesOf(path), ...(mayBeName && !path.includes("/") ? [`/${path}`] : [])];
  type Row = { base: string; pattern: string | null; record: number; instant: number };
  const sql =
    "SELECT base, pattern, record, instant FROM bindings WHERE base = ? AND standing = ? ORDER BY instant DESC LIMIT ?";
  return bases
    .flatMap((base) => cache.all<Row>(sql, base, Number(isRuleOrDecision), isRuleOrDecision ? 200 : 10))
    .filter(({ base, pattern }) => !pattern || matchesPath({ base, pattern }, path))
    .sort((a, b) => b.instant - a.instant)
    .map(({ record }) => record);
}

export function hasBoundDecisions(cache: Database): boolean {
  const sql =
    "SELECT 1 FROM bindings JOIN records ON key = record WHERE standing = 1 AND kind = 'decision' AND live = 1";
  return Boolean(cache.get(`${sql} LIMIT 1`));
}

/** The newest live records of a kind whose ids stand in another record's text. An id is indexed as any word is. */
export function mentionedIds(cache: Database, kind: Kind, count: number): string[] {
  const sql =
    "SELECT id FROM records JOIN terms ON term = id WHERE kind = ? AND live = 1 ORDER BY instant DESC, id LIMIT ?";
  return cache.all<{ id: string }>(sql, kind, count).map(({ id }) => id);
}

/** Where some records are now. */
export function pathsOf(cache: Database, ids: readonly string[]): string[] {
  const sql =
    "SELECT json_group_array(fields ->> 'path') paths FROM records WHERE id IN (SELECT value FROM json_each(?))";
  return ids.length ? parseCached(cache.get<{ paths: string }>(sql, JSON.stringify(ids))?.paths ?? "[]") : [];
}

export function isLinkedTo(cache: Database, id: string): boolean {
  return Boolean(
    cache.get(
      "SELECT 1 FROM links WHERE relation IN ('supersedes', 'amends', 'logs', 'replaces-log') AND target = ?",
      id,
    ),
  );
}

/** The task that had this id before its line got a twin. */
export function keysOfFormerId(cache: Database, id: string): number[] {
  const sql = "SELECT record FROM links WHERE relation = 'was' AND target = ?";
  return cache.all<{ record: number }>(sql, id).map(({ record }) => record);
}

/** Every id that a link may name, forgotten records' too. */
export function knownIds(cache: Database): Set<string> {
  return new Set(cache.all<{ id: string }>("SELECT id FROM records").map(({ id }) => id));
}

/** Every file that has been looked at in the memory folders, except those that may not be read. */
export function knownFiles(cache: Database): string[] {
  const sql = `SELECT iif(path = '.', name, path || '/' || name) file FROM folders JOIN files ON folder = folders.key
    WHERE problems ->> '$[0].code' IS NOT 'unreadable' ORDER BY file`;
  return cache.all<{ file: string }>(sql).map(({ file }) => file);
}

/** The length of some records' bodies, counted no further than it takes to pass `mostChars`. */
export function bodyChars(cache: Database, keys: readonly number[], mostChars: number): number {
  let chars = 0;
  for (const key of keys) {
    chars += cache.get<{ chars: number }>("SELECT length(body) chars FROM bodies WHERE key = ?", key)?.chars ?? 0;
    if (chars > mostChars) break;
  }
  return chars;
}

/** Changes whenever any file's text does. */
export function contentsOf(cache: Database): string {
  return (
    cache.get<{ all: string }>(`SELECT total(length(name)) || group_concat(digest, '') "all" FROM files`)?.all ?? ""
  );
}

/** The latest instant of any record within a span. */
export function latestInstant(cache: Database, fromMs: number, beforeMs: number): number | undefined {
  const sql = `SELECT max(instant) latest FROM records
    WHERE kind IN (SELECT value FROM json_each(?)) AND live IN (0, 1) AND instant >= ? AND instant < ?`;
  return cache.get<{ latest: number | null }>(sql, JSON.stringify(KINDS), fromMs, beforeMs)?.latest ?? undefined;
}

/** Changes whenever the decisions that logs list do. */
export function loggedDecisionsSum(cache: Database): number | undefined {
  return cache.get<{ sum: number }>("SELECT total(record) sum FROM links WHERE relation = 'logs'")?.sum;
}

/** Keeps the ids that belong to a record of this store, even a forgotten one. */
export function presentIds(cache: Database, ids: readonly string[]): string[] {
  const sql = "SELECT id FROM records WHERE id IN (SELECT value FROM json_each(?))";
  return cache.all<{ id: string }>(sql, JSON.stringify(ids)).map(({ id }) => id);
}

export function keysInFiles(cache: Database, paths: readonly string[]): number[] {
  const sql = `SELECT records.key FROM json_each(?) JOIN folders ON folders.path = value ->> 0
    JOIN files ON folder = folders.key AND name = value ->> 1 JOIN records ON file = files.key`;
  const split = paths.map((path) => [folderOf(path), nameOf(path)]);
  return cache.all<{ key: number }>(sql, JSON.stringify(split)).map(({ key }) => key);
}

/** This project's files whose records name an id under `supersedes`. */
export function supersedingPaths(cache: Database, id: string): string[] {
  const sql = `SELECT fields ->> 'path' path FROM links JOIN records ON key = record
    WHERE relation IN ('supersedes', 'replaces-log') AND target = ? AND fields ->> 'projectFolder' IS NULL`;
  return cache.all<{ path: string }>(sql, id).map(({ path }) => path);
}
