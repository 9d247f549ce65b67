// Gathers what the page shows about one record: its text, related records, commits and editable file.

import type { Receipt } from "../../core/budget/receipt.ts";
import { findRecord } from "../../core/project/find.ts";
import { parseInput, text } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { asRecord, asWhole, readFresh } from "../../core/project/read.ts";
import type { MemoryRecord, WholeRecord } from "../../core/records/record.ts";
import { type CachedRecord, logKeysByDecision } from "../../core/store/cache/queries.ts";
import { type Commit, commitsOf } from "../../core/store/git.ts";
import { scopeOf } from "../../core/store/places.ts";
import { summaryItemId } from "../../features/brief/summary.ts";
import { summaryEntries } from "../../features/learn/summary.ts";
import type { Editable } from "../../features/save/edit-file.ts";
import { editableOf } from "../../features/save/edit-file.ts";
import { findInstruction } from "../../features/sessions/instructions.ts";

const MAX_CHAIN = 50;
const MAX_COMMITS = 20;
const MAX_BODY_CHARS = 200_000;

interface RecordDetail {
  record: WholeRecord;
  isCut: boolean;
  /** Whether it is an instruction that the person gave in a session, which has no file. */
  isUnsaved: boolean;
  /** Whether it is read in place from a file outside the memory folders. */
  isLinked: boolean;
  /** The records linked to it by `supersedes` or `amends`, in either direction and to any depth, oldest first. */
  chain: MemoryRecord[];
  /** A decision's log, or a log's decisions. */
  related: MemoryRecord[];
  commits: Commit[];
  file: Editable | undefined;
}

function chainOf({ select }: Reader, first: CachedRecord): CachedRecord[] {
  const chain = new Map([[first.id, first]]);
  for (const { supersedes, amends, supersededBy = [], amendedBy = [] } of chain.values()) {
    const ids = [...supersedes, ...amends, ...supersededBy, ...amendedBy].filter((id) => !chain.has(id));
    if (chain.size < MAX_CHAIN) for (const record of select({ ids, withoutBody: true })) chain.set(record.id, record);
  }
  return chain.size > 1 ? [...chain.values()].sort((a, b) => a.instantMs - b.instantMs) : [];
}

function relatedTo({ select, cache }: Reader, { id, kind, decisions = [] }: CachedRecord): CachedRecord[] {
  const log = kind === "decision" ? logKeysByDecision(cache).get(id) : undefined;
  return select({ ...(log ? { keys: [log] } : { ids: decisions }), withoutBody: true });
}

export function readRecordDetail(project: Project, input: unknown): Promise<RecordDetail> {
  const { id } = parseInput("ui", { id: text }, input);
  return readFresh(project, (reader) => {
    const instruction = findInstruction(project, id);
    if (instruction)
      return {
        record: instruction,
        isCut: false,
        isUnsaved: true,
        isLinked: false,
        chain: [],
        related: [],
        commits: [],
        file: undefined,
      };
    const record = findRecord(project, reader, id);
    const { root, git } = project.places;
    return {
      record: { ...asWhole(record), body: record.body.slice(0, MAX_BODY_CHARS) },
      isCut: record.body.length > MAX_BODY_CHARS,
      isUnsaved: false,
      isLinked: scopeOf(project.places, record.path).isLinked,
      chain: chainOf(reader, record).map(asRecord),
      related: relatedTo(reader, record).map(asRecord),
      commits: git && record.scope === "shared" ? commitsOf(root, record.path, MAX_COMMITS) : [],
      file: record.kind === "decision" ? undefined : editableOf(project, record),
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
