import { readFileSync } from "node:fs";
import { recordsIn } from "../../formats/as-records.ts";
import { IMPORTERS } from "../../formats/importers.ts";
import { wordHashesOf } from "../../records/anchors.ts";
import { decode, NOT_TEXT } from "../../records/encoding.ts";
import { isGuard } from "../../records/guard.ts";
import { derivedId } from "../../records/hash.ts";
import { EDITED_SUFFIX, kindOf, nameOf, SUPERSEDED_FOLDER } from "../../records/layout.ts";
import { MAX_KNOWLEDGE_BYTES, MAX_RECORD_BYTES, megabytes } from "../../records/limits.ts";
import { codeOf } from "../../records/memory-error.ts";
import { type FileLocation, parseFile } from "../../records/parse-file.ts";
import { isLive, type ParsedRecord, type Problem, precedenceOf, STATEMENT_KINDS } from "../../records/record.ts";
import { asSeenHere } from "../../records/relatives.ts";
import { expiryMs, parseTime, type Zone } from "../../records/times.ts";
import { directoryLine } from "../../records/views.ts";
import { normalised } from "../../text/compare.ts";
import { type Passage, passagesOf } from "../../text/passages.ts";
import { hasAgentMark } from "../agent-marks.ts";
import { isMissing } from "../files/read-file.ts";
import { folderOf, type Places, pathIn, placeOf, scopeOf } from "../places.ts";
import { ownPlace } from "../relatives.ts";
import type { Database } from "../sqlite.ts";
import { readMeta, writeMeta } from "./cache.ts";
import { deriveGuards, deriveStatuses, findDuplicateIds } from "./derive.ts";
import { indexPaths } from "./index-paths.ts";
import { wordIndexer } from "./index-words.ts";
import { sourceAt } from "./linked.ts";
import { isLinkedTo } from "./queries.ts";
import { noteReadWith, stateOf } from "./read-with.ts";
import type { ChangedFile } from "./scan.ts";
import { folderKey } from "./scan.ts";
import { UNSETTLED } from "./stamps.ts";
import { fileOrderOf, indexTask } from "./tracked-tasks.ts";
import { MAINLINE_FOLDER, unreviewedIn, withoutUnreviewed } from "./unreviewed.ts";
import { dropUnusedVectors } from "./vectors.ts";

interface PreparedRecord {
  record: ParsedRecord;
  instantMs: number;
  expiryMs: number | null;
  digest: string;
  passages: Passage[];
}

/** A file that is gone has no `stamp`; one whose text is as before has no `content`. */
export interface FileUpdate {
  folder: string;
  name: string;
  stamp?: number;
  digest?: string;
  content?: { records: PreparedRecord[]; problems: Problem[]; readWith?: string[] | undefined };
}

function prepareRecord(record: ParsedRecord, zone: Zone): PreparedRecord {
  const { title, body, paths, status, blocker, created, expires } = record;
  const expiry = expires && parseTime(expires, zone);
  return {
    record,
    instantMs: (created && (created.length > 10 ? Date.parse(created) : parseTime(created, zone)?.instantMs)) || 0,
    expiryMs: expiry ? expiryMs(expiry, zone) : null,
    // The digest covers only what a model is told, so a new tag or citation does not make the record count as changed.
    digest: derivedId([title, body, paths, status, blocker].join("\0")),
    passages: status === "forgotten" ? [] : passagesOf(record),
  };
}

function cachedFile(cache: Database, folder: string, name: string): { key: number; digest: string } | undefined {
  const sql = "SELECT files.key, digest FROM files JOIN folders ON folders.key = folder WHERE path = ? AND name = ?";
  return cache.get(sql, folder, name);
}

type ParsedFile = ReturnType<typeof parseFile> & { readWith?: string[] };

export function parseLinked(
  text: string,
  file: string,
  { path, inner, scope }: FileLocation,
  zone: Zone,
  includedBy: string | undefined,
): ParsedFile {
  const problems: Problem[] = [];
  const readWith: string[] = [];
  const source = sourceAt(
    file,
    inner,
    text,
    zone,
    (code, message, fix) => problems.push({ code, path, message, fix }),
    (other) => readWith.push(stateOf(other)),
  );
  return {
    problems,
    readWith,
    records: recordsIn({ ...source, includedBy }, path, scope).records.map(
      ({ key, isPersonal, leftOut, copiedAs, ...record }) => record,
    ),
  };
}

/** Whether a file's path shows that it holds tasks. */
export function holdsTasks(places: Places, path: string): boolean {
  const { inner, isLinked } = scopeOf(places, path);
  return isLinked ? Boolean(IMPORTERS.find((each) => each.claims(inner))?.holdsTasks) : kindOf(inner) === "task";
}

/** Reads and parses a file. This is the slow part, so it runs outside any transaction. */
export function readUpdate(cache: Database, places: Places, zone: Zone, folder: string, file: ChangedFile): FileUpdate {
  const { name, stamp } = file;
  const path = pathIn(folder, name);
  const { scope, inner, isLinked, relative } = scopeOf(places, path);
  const refuse = (code: string, message: string, fix: string): FileUpdate => ({
    folder,
    name,
    stamp,
    digest: "",
    content: { records: [], problems: [{ code, path, message, fix }] },
  });
  if (file.refusal) return refuse("unreadable", file.refusal.message, file.refusal.fix);
  if (!isLinked && inner === name && name.endsWith(EDITED_SUFFIX)) {
    const fix = "Move what should last into records, then delete this file.";
    return refuse("edited-view", "A generated view was edited by hand; this is the edited copy.", fix);
  }
  const limit = isLinked || kindOf(inner) === "knowledge" ? MAX_KNOWLEDGE_BYTES : MAX_RECORD_BYTES;
  if (file.size > limit)
    return refuse("too-large", `It is over the limit of ${megabytes(limit)} and was not read.`, "Split it.");
  let text: string | undefined;
  try {
    text = decode(readFileSync(placeOf(places, path)))?.text;
  } catch (error) {
    if (isMissing(error)) return { folder, name };
    return refuse("unreadable", `It cannot be read (${codeOf(error)}).`, "Check its permissions.");
  }
  if (text === undefined) return refuse(NOT_TEXT.code, NOT_TEXT.message, NOT_TEXT.fix);
  const isByAgent = isLinked && hasAgentMark(places, placeOf(places, path));
  const includedBy = isLinked ? places.included[inner] : undefined;
  const digest = derivedId([isByAgent && "agent", includedBy, text].filter(Boolean).join("\n"));
  if (file.isKnown && cachedFile(cache, folder, name)?.digest === digest) return { folder, name, stamp, digest };
  const { records, problems, readWith }: ParsedFile = isLinked
    ? parseLinked(text, placeOf(places, path), { path, inner, scope }, zone, includedBy)
    : parseFile(text, { path, inner, scope }, zone);
  // Another project's problems are for its own `check`.
  if (relative) {
    const here = records.map((record) => asSeenHere(relative, record));
    const seen = withoutUnreviewed(unreviewedIn(cache), path, here).map((record) => prepareRecord(record, zone));
    return { folder, name, stamp, digest, content: { records: seen, problems: [] } };
  }
  if (isByAgent) for (const record of records) record.by = "agent";
  const inForce = records.some(({ kind }) => kind !== "log")
    ? withoutUnreviewed(unreviewedIn(cache), path, records)
    : records;
  return {
    folder,
    name,
    stamp,
    digest,
    content: { records: inForce.map((record) => prepareRecord(record, zone)), problems, readWith },
  };
}

/** Has some files read again, and puts the mainline's records in place of those that were there. */
export function indexReviewed(
  cache: Database,
  zone: Zone,
  paths: readonly string[],
  kept: readonly ParsedRecord[],
): void {
  const content = { records: kept.map((record) => prepareRecord(record, zone)), problems: [] };
  const removals = paths.map((path) => ({ folder: folderOf(path), name: nameOf(path) }));
  const mainline = { folder: MAINLINE_FOLDER, name: "", ...(kept.length > 0 && { stamp: 0, content }) };
  applyUpdates(cache, [...removals, mainline]);
  cache.run("UPDATE folders SET stamp = ?", UNSETTLED);
}

function insertRecord(
  cache: Database,
  file: number,
  { record, instantMs, expiryMs, digest }: PreparedRecord,
  fileOrder: string | undefined,
): number {
  const { body, laterLinks, ...fields } = record;
  const { id, kind, scope, status } = record;
  const key = cache.run(
    "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, NULL)",
    file,
    id,
    kind,
    scope,
    status,
    Number(isLive(status)),
    instantMs,
    record.created?.slice(0, 7) ?? "undated",
    expiryMs,
    precedenceOf(record),
    Number(record.paths.length > 0),
    digest,
    normalised(record.title).slice(0, 60),
    kind === "log" ? directoryLine(record) : null,
    JSON.stringify({ ...fields, fileOrder }),
  );
  cache.run("INSERT INTO bodies VALUES (?, ?)", key, body);
  const link = (relation: string, targets: readonly string[] = []): void => {
    for (const target of targets) cache.run("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", key, relation, target);
  };
  link("logs", record.decisions);
  if (kind === "log") link("replaces-log", record.supersedes);
  if (STATEMENT_KINDS.includes(kind) && status !== "unreviewed") {
    link("supersedes", record.supersedes);
    link("amends", record.amends);
    if (status !== "forgotten") link("worded", wordHashesOf(record));
    if (isGuard(record)) link("guard", [id]);
    link("superseded-by", laterLinks?.supersededBy);
    link("amended-by", laterLinks?.amendedBy);
    if (!record.source && !record.origin && record.path.includes(`/${SUPERSEDED_FOLDER}/`)) link("shelved", [id]);
  }
  if (kind === "task") indexTask(cache, key, record);
  indexPaths(cache, key, record, instantMs);
  return key;
}

/** The ids that a file's tasks have had, by the id that each may have next. A line's id changes when it gets a twin. */
function formerTaskIds(cache: Database, file: number): Map<string, string[]> {
  const sql = `SELECT id, fields ->> '$.spareIds[0]' spare,
    (SELECT group_concat(target) FROM links WHERE record = key AND relation = 'was') earlier
    FROM records WHERE file = ? AND spare IS NOT NULL`;
  const rows = cache.all<{ id: string; spare: string; earlier: string | null }>(sql, file);
  const titles = "SELECT sameness FROM records WHERE file = ? GROUP BY sameness HAVING count(*) > 1";
  const twins = cache.all<{ id: string }>(
    `SELECT id FROM records WHERE file = ? AND sameness IN (${titles})`,
    file,
    file,
  );
  const hasTwin = new Set(twins.map(({ id }) => id));
  // The spare id of a line that has a twin goes by its order, and may be another line's next.
  return new Map(
    rows.map(({ id, spare, earlier }) => (hasTwin.has(id) ? [id, earlier?.split(",") ?? []] : [spare, [id]])),
  );
}

/**
 * What has to be derived again once the files are indexed. It is kept in the cache, so that a killed process loses none
 * of it.
 */
interface PendingDerivation {
  kinds: string[];
  /** Records from this key on are new. */
  fromKey: number;
}

/** Stands among the kinds for a log that has a link. The other logs change no status. */
const LINKED_LOG = "linked log";

export function applyUpdates(cache: Database, updates: readonly FileUpdate[]): void {
  const words = wordIndexer(cache);
  const due = readMeta<PendingDerivation>(cache, "derive");
  const kinds = new Set(due?.kinds);
  let fromKey = due?.fromKey ?? Number.MAX_SAFE_INTEGER;
  const folders = new Map<string, number>();
  for (const { folder, name, stamp, digest = "", content } of updates) {
    const old = cachedFile(cache, folder, name);
    if (stamp !== undefined && (!content || (digest && old?.digest === digest))) {
      cache.run("UPDATE files SET stamp = ? WHERE key = ? AND digest = ?", stamp, old?.key ?? 0, digest);
      continue;
    }
    const formerIds = old && content?.records[0]?.record.kind === "task" ? formerTaskIds(cache, old.key) : undefined;
    if (old) {
      for (const { key, kind } of cache.all<{ key: number; kind: string }>(
        "SELECT key, kind FROM records WHERE file = ?",
        old.key,
      )) {
        kinds.add(kind);
        if (kind === "log" && cache.get("SELECT 1 FROM links WHERE record = ?", key)) kinds.add(LINKED_LOG);
        words.remove(key);
        cache.run("DELETE FROM links WHERE record = ?", key);
        cache.run("DELETE FROM bindings WHERE record = ?", key);
        cache.run("DELETE FROM bodies WHERE key = ?", key);
      }
      cache.run("DELETE FROM records WHERE file = ?", old.key);
      cache.run("DELETE FROM files WHERE key = ?", old.key);
    }
    if (stamp === undefined || !content) continue;
    const parent = folders.get(folder) ?? folderKey(cache, folder);
    folders.set(folder, parent);
    const problems = content.problems.length ? JSON.stringify(content.problems) : null;
    const file = cache.run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", parent, name, stamp, digest, problems);
    const fileOrder = fileOrderOf(content.records);
    const [carrier] = content.records;
    for (const each of content.records) {
      const key = insertRecord(cache, file, each, fileOrder);
      // The whole file is read again, so one record is enough to carry the note.
      if (each === carrier) noteReadWith(cache, key, content.readWith ?? []);
      words.add(key, each.passages);
      for (const former of formerIds?.get(each.record.id) ?? [])
        cache.run("INSERT OR IGNORE INTO links VALUES (?, 'was', ?)", key, former);
      const { kind, id, supersedes, decisions = [] } = each.record;
      kinds.add(kind);
      if (kind === "log" && (supersedes.length || decisions.length || isLinkedTo(cache, id))) kinds.add(LINKED_LOG);
      fromKey = Math.min(fromKey, key);
    }
  }
  words.finish();
  if (kinds.size) writeMeta(cache, "derive", { kinds: [...kinds], fromKey } satisfies PendingDerivation);
}

export function deriveIfDue(cache: Database, places: Places): void {
  const due = readMeta<PendingDerivation>(cache, "derive");
  if (!due) return;
  if ([...STATEMENT_KINDS, LINKED_LOG].some((kind) => due.kinds.includes(kind))) {
    deriveStatuses(cache, ownPlace(places));
    deriveGuards(cache);
  }
  findDuplicateIds(cache, due.fromKey);
  // Vectors are dropped only now, since a text that left one file may have come back in another.
  dropUnusedVectors(cache);
  const revisions = readMeta<Record<string, number>>(cache, "revisions") ?? {};
  for (const kind of due.kinds) revisions[kind] = (revisions[kind] ?? 0) + 1;
  writeMeta(cache, "revisions", revisions);
  cache.run("DELETE FROM meta WHERE key = 'derive'");
}
