// Chooses the decisions and facts for a brief that cannot hold them all: those that matter, and then the newest.

import type { Project, Reader } from "../../core/project/project.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { boundTo, type CachedRecord, hasBoundDecisions, mentionedIds } from "../../core/store/cache/queries.ts";
import { filesOfBranch } from "../../core/store/git-log.ts";
import type { State } from "../../core/store/state.ts";
import { usedRecords } from "../../core/store/topics.ts";
import type { Shortlist } from "./layout.ts";

const GIT_WAIT_MS = 300;
const MAX_FILES = 300;
const MAX_PREFERRED = 200;
/** A list of up to this many keeps its order. */
const FEW = 8;

function boundToBranch({ places }: Project, reader: Reader): CachedRecord[] {
  const filter = { kinds: ["decision"], liveAtMs: reader.nowMs } as const;
  if (!places.git || !hasBoundDecisions(reader.cache)) return [];
  const files = filesOfBranch(places, GIT_WAIT_MS).filter((file) => !file.startsWith(`${MEMORY_FOLDER}/`));
  const keys = new Set(files.slice(0, MAX_FILES).flatMap((file) => boundTo(reader.cache, file, true, false)));
  return keys.size ? reader.select({ ...filter, keys: [...keys], limit: MAX_PREFERRED }) : [];
}

/**
 * Puts first the pinned records, then the decisions for the files that this branch changes, then the records that were
 * recalled, looked up or named by another. Within each group the order is by date, and not by how often, so that it holds
 * still from one session to the next.
 */
export function withPreferredFirst(
  project: Project,
  reader: Reader,
  state: State,
  kind: "decision" | "fact",
  shortlist: Shortlist,
): Shortlist {
  const total = shortlist.records.length + shortlist.beyond;
  if (total <= FEW) return shortlist;
  const usedIds = usedRecords.latest(state, 5 * MAX_PREFERRED, reader.nowMs).map(({ key }) => key);
  const ids = [...usedIds, ...mentionedIds(reader.cache, kind, MAX_PREFERRED)];
  const ordered = [
    ...shortlist.records.filter(({ pin }) => pin),
    ...(kind === "decision" ? boundToBranch(project, reader) : []),
    ...(ids.length ? reader.select({ kinds: [kind], liveAtMs: reader.nowMs, ids, limit: MAX_PREFERRED }) : []),
    ...shortlist.records,
  ];
  const chosen = [...new Map(ordered.map((record) => [record.id, record])).values()];
  // A record is always shown with those that amend it or conflict with it.
  const related = chosen.flatMap(({ amends, amendedBy = [], conflictsWith = [] }) => [
    ...amends,
    ...amendedBy,
    ...conflictsWith,
  ]);
  const missing = related.filter((id) => !chosen.some((record) => record.id === id));
  const records = missing.length
    ? [...chosen, ...reader.select({ kinds: [kind], liveAtMs: reader.nowMs, ids: missing })]
    : chosen;
  return { records, beyond: Math.max(0, total - records.length) };
}
