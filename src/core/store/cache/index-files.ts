import { readFileSync } from "node:fs";
import { recordsIn } from "../../formats/as-records.ts";
import { decode, NOT_TEXT } from "../../records/encoding.ts";
import { isGuard } from "../../records/guard.ts";
import { derivedId } from "../../records/hash.ts";
import { EDITED_SUFFIX, kindOf, SUPERSEDED_FOLDER } from "../../records/layout.ts";
import { MAX_KNOWLEDGE_BYTES, MAX_RECORD_BYTES, megabytes } from "../../records/limits.ts";
import { codeOf } from "../../records/memory-error.ts";
import { type FileLocation, parseFile } from "../../records/parse-file.ts";
import { isLive, type ParsedRecord, type Problem, precedenceOf, STATEMENT_KINDS } from "../../records/record.ts";
import { expiryMs, parseTime, type Zone } from "../../records/times.ts";
import { directoryLine } from "../../records/views.ts";
import { normalised } from "../../text/compare.ts";
import { type Passage, passagesOf } from "../../text/passages.ts";
import { hasAgentMark } from "../agent-marks.ts";
import { isMissing } from "../files/read-file.ts";
import { type Places, pathIn, placeOf, scopeOf } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { readMeta, writeMeta } from "./cache.ts";
import { deriveGuards, deriveStatuses, findDuplicateIds } from "./derive.ts";
import { indexPaths } from "./index-paths.ts";
import { wordIndexer } from "./index-words.ts";
import { sourceAt } from "./linked.ts";
import type { ChangedFile } from "./scan.ts";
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
  content?: { records: PreparedRecord[]; problems: Problem[] };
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

function parseLinked(
  text: string,
  file: string,
  { path, inner, scope }: FileLocation,
  zone: Zone,
): ReturnType<typeof parseFile> {
  const problems: Problem[] = [];
  const source = sourceAt(file, inner, text, zone, (code, message, fix) => problems.push({ code, path, message, fix }));
  return {
    problems,
    records: recordsIn(source, path, scope).records.map(({ key, isPersonal, leftOut, ...record }) => record),
  };
}

/** Reads and parses a file. This is the slow part, so it runs outside any transaction. */
export function readUpdate(cache: Database, places: Places, zone: Zone, folder: string, file: ChangedFile): FileUpdate {
  const { name, stamp } = file;
  const path = pathIn(folder, name);
  const { scope, inner, isLinked } = scopeOf(places, path);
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
  const digest = derivedId(isByAgent ? `agent\n${text}` : text);
  if (file.isKnown && cachedFile(cache, folder, name)?.digest === digest) return { folder, name, stamp, digest };
  const { records, problems } = isLinked
    ? parseLinked(text, placeOf(places, path), { path, inner, scope }, zone)
    : parseFile(text, { path, inner, scope }, zone);
  if (isByAgent) for (const record of records) record.by = "agent";
  return {
    folder,
    name,
    stamp,
    digest,
    content: { records: records.map((record) => prepareRecord(record, zone)), problems },
  };
}

function insertRecord(cache: Database, file: number, { record, instantMs, expiryMs, digest }: PreparedRecord): number {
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
    JSON.stringify(fields),
  );
  cache.run("INSERT INTO bodies VALUES (?, ?)", key, body);
  const link = (relation: string, targets: readonly string[] = []): void => {
    for (const target of targets) cache.run("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", key, relation, target);
  };
  link("logs", record.decisions);
  if (STATEMENT_KINDS.includes(kind)) {
    link("supersedes", record.supersedes);
    link("amends", record.amends);
    if (isGuard(record)) link("guard", [id]);
    link("superseded-by", laterLinks?.supersededBy);
    link("amended-by", laterLinks?.amendedBy);
    if (!record.source && record.path.includes(`/${SUPERSEDED_FOLDER}/`)) link("shelved", [id]);
  }
  indexPaths(cache, key, record, instantMs);
  return key;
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

export function applyUpdates(
  cache: Database,
  updates: readonly FileUpdate[],
  folderKey: (path: string) => number,
): void {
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
    if (old) {
      for (const { key, kind } of cache.all<{ key: number; kind: string }>(
        "SELECT key, kind FROM records WHERE file = ?",
        old.key,
      )) {
        kinds.add(kind);
        words.remove(key);
        cache.run("DELETE FROM links WHERE record = ?", key);
        cache.run("DELETE FROM bindings WHERE record = ?", key);
        cache.run("DELETE FROM bodies WHERE key = ?", key);
      }
      cache.run("DELETE FROM records WHERE file = ?", old.key);
      cache.run("DELETE FROM files WHERE key = ?", old.key);
    }
    if (stamp === undefined || !content) continue;
    const parent = folders.get(folder) ?? folderKey(folder);
    folders.set(folder, parent);
    const problems = content.problems.length ? JSON.stringify(content.problems) : null;
    const file = cache.run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", parent, name, stamp, digest, problems);
    for (const each of content.records) {
      const key = insertRecord(cache, file, each);
      words.add(key, each.passages);
      kinds.add(each.record.kind);
      fromKey = Math.min(fromKey, key);
    }
  }
  words.finish();
  if (kinds.size) writeMeta(cache, "derive", { kinds: [...kinds], fromKey } satisfies PendingDerivation);
}

export function deriveIfDue(cache: Database): void {
  const due = readMeta<PendingDerivation>(cache, "derive");
  if (!due) return;
  if (STATEMENT_KINDS.some((kind) => due.kinds.includes(kind))) {
    deriveStatuses(cache);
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
