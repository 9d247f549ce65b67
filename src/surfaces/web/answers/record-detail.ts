// Gathers what the page shows about one record: its text, related records, commits and editable file.

import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import type { Receipt } from "../../../core/budget/receipt.ts";
import { findRecord } from "../../../core/project/find.ts";
import { flag, parseInput, text } from "../../../core/project/input.ts";
import type { Project, Reader } from "../../../core/project/project.ts";
import { asRecord, asWhole, readFresh } from "../../../core/project/read.ts";
import { SUPERSEDED_FOLDER } from "../../../core/records/layout.ts";
import type { MemoryRecord, WholeRecord } from "../../../core/records/record.ts";
import { type CachedRecord, logKeysByDecision } from "../../../core/store/cache/queries.ts";
import { type Commit, commitsOf } from "../../../core/store/git.ts";
import { scopeOf } from "../../../core/store/places.ts";
import { summaryItemId } from "../../../features/brief/summary.ts";
import { summaryEntries } from "../../../features/learn/summary.ts";
import type { Editable } from "../../../features/save/edit-file.ts";
import { editableOf } from "../../../features/save/edit-file.ts";
import { findInstruction } from "../../../features/sessions/instructions.ts";
import { isFormKind } from "../form/fields.ts";

/** What is shown until the person asks for the whole. */
const MAX_CHAIN = 50;
const MAX_COMMITS = 20;
const MAX_BODY_CHARS = 200_000;
const LINK_TARGET = /\](?:\(|: *)<?([^\s<>():]+\.(?:md|markdown)(?:#[^\s<>()]*)?)/gi;

interface RecordDetail {
  record: WholeRecord;
  /** The parts that have more to them. */
  cut: ("body" | "chain" | "commits")[];
  /** The ids of the records that its body links to, by each link's target. */
  links: Record<string, string>;
  /** Whether it is an instruction that the person gave in a session, which has no file. */
  isUnsaved: boolean;
  /** Whether it is read in place from a file outside the memory folders. */
  isLinked: boolean;
  /** The records linked to it by `supersedes` or `amends`, in either direction and to any depth, oldest first. */
  chain: MemoryRecord[];
  /** A decision's log, or a log's decisions. */
  related: MemoryRecord[];
  commits: Commit[];
  isEditable: boolean;
  /** Set if it is edited as a whole file, and not in the form. */
  file: Editable | undefined;
}

function chainOf({ select }: Reader, first: CachedRecord, most: number): CachedRecord[] {
  const chain = new Map([[first.id, first]]);
  for (const { supersedes, amends, supersededBy = [], amendedBy = [] } of chain.values()) {
    const ids = [...supersedes, ...amends, ...supersededBy, ...amendedBy].filter((id) => !chain.has(id));
    if (chain.size < most) for (const record of select({ ids, withoutBody: true })) chain.set(record.id, record);
  }
  return chain.size > 1 ? [...chain.values()].sort((a, b) => a.instantMs - b.instantMs) : [];
}

function relatedTo({ select, cache }: Reader, { id, kind, decisions = [] }: CachedRecord): CachedRecord[] {
  const log = kind === "decision" ? logKeysByDecision(cache).get(id) : undefined;
  return select({ ...(log ? { keys: [log] } : { ids: decisions }), withoutBody: true });
}

/** A copied record's links are relative to its original, and lead to the copies of their targets. */
function linksOf({ select }: Reader, { body, path, source, kind }: CachedRecord): Record<string, string> {
  const targets = [...new Set([...body.matchAll(LINK_TARGET)].map(([, target = ""]) => target))];
  const copies = source && targets.length ? select({ kinds: [kind], imported: true, withoutBody: true }) : [];
  const idAt = (file: string): string | undefined =>
    (copies.find((copy) => copy.source === file) ?? select({ path: file, limit: 1, withoutBody: true })[0])?.id;
  const links = targets.flatMap((target) => {
    const file = unescapeUrl(target.replace(/#.*/, ""));
    const id = idAt(posix.join(file.startsWith("/") ? "." : posix.dirname(source ?? path), file));
    return id ? [[encodeURI(unescapeUrl(target)), id]] : [];
  });
  return Object.fromEntries(links);
}

function historyOf({ places: { root, git } }: Project, { scope, path }: CachedRecord, most: number): Commit[] {
  if (!git || scope !== "shared") return [];
  const commits = commitsOf(root, path, most);
  // A superseded decision's file moves, and git knows only its former place until the move is committed.
  const formerPath = path.replace(`/${SUPERSEDED_FOLDER}/`, "/");
  return commits.length || formerPath === path ? commits : commitsOf(root, formerPath, most);
}

export function readRecordDetail(project: Project, input: unknown): Promise<RecordDetail> {
  const { id, whole } = parseInput("ui", { id: text, whole: flag }, input);
  return readFresh(project, (reader) => {
    const instruction = findInstruction(project, id);
    if (instruction)
      return {
        record: instruction,
        cut: [],
        links: {},
        isEditable: false,
        isUnsaved: true,
        isLinked: false,
        chain: [],
        related: [],
        commits: [],
        file: undefined,
      };
    const record = findRecord(project, reader, id);
    const limit = (usual: number): number => (whole ? 2 ** 31 - 1 : usual);
    const chain = chainOf(reader, record, limit(MAX_CHAIN));
    const commits = historyOf(project, record, limit(MAX_COMMITS + 1));
    const isCut = {
      body: record.body.length > limit(MAX_BODY_CHARS),
      chain: chain.length >= limit(MAX_CHAIN),
      commits: commits.length > limit(MAX_COMMITS),
    };
    const file = editableOf(project, record);
    return {
      record: { ...asWhole(record), body: record.body.slice(0, limit(MAX_BODY_CHARS)) },
      cut: (["body", "chain", "commits"] as const).filter((part) => isCut[part]),
      links: linksOf(reader, record),
      isUnsaved: false,
      isLinked: scopeOf(project.places, record.path).isLinked,
      chain: chain.map(asRecord),
      related: relatedTo(reader, record).map(asRecord),
      commits: commits.slice(0, limit(MAX_COMMITS)),
      isEditable: file !== undefined,
      file: isFormKind(record.kind) ? undefined : file,
    };
  });
}

/** Looks up the titles of the items in receipts, by their ids. */
export function titlesOf(project: Project, ids: readonly string[]): Promise<Record<string, string>> {
  return project.read({ depth: "folders" }, (reader) => {
    const titles = new Map(reader.select({ ids, withoutBody: true }).map(({ id, title }) => [id, title]));
    for (const line of summaryEntries(project, reader)) titles.set(summaryItemId(line), line.text);
    for (const id of ids) if (!titles.has(id)) titles.set(id, findInstruction(project, id)?.title ?? "");
    return Object.fromEntries(titles);
  });
}

export function titlesIn(project: Project, receipts: readonly Receipt[]): Promise<Record<string, string>> {
  return titlesOf(project, [...new Set(receipts.flatMap(({ items }) => items.map(({ id }) => id)))]);
}
