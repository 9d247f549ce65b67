// A page of records, narrowed by words, kind, tag and status. Its counts and tags are those of the whole result.

import { choice, optionalText, parseInput, wholeNumber } from "../../../core/project/input.ts";
import type { Project, Reader } from "../../../core/project/project.ts";
import { asRecord, readFresh } from "../../../core/project/read.ts";
import { isGuard } from "../../../core/records/guard.ts";
import { isLive, KINDS, type MemoryRecord } from "../../../core/records/record.ts";
import { fold } from "../../../core/text/terms.ts";
import {
  byCost,
  neverSent,
  periodOf,
  type RecordUsage,
  readUsage,
  type UsagePeriod,
  usageFinder,
} from "../../../features/diagnose/usage.ts";
import { activityFinder, type GuardActivity } from "../../../features/guards/history.ts";
import { searchWithin } from "../../../features/search/search.ts";
import { recordsVersion } from "../version.ts";

const STATUSES = {
  current: isLive,
  stale: (status: string): boolean => status === "stale",
  retired: (status: string): boolean => !isLive(status),
  all: (): boolean => true,
  costly: isLive,
  unsent: isLive,
};
/** These two statuses go on to narrow the current records by their receipts. */
const BY_USAGE = { costly: byCost, unsent: neverSent };
/** These kinds are listed only on request, because there are so many that they would bury the rest. */
const BY_REQUEST = ["task", "chat"];
/** Ranking takes time, so the matches after these come newest first. */
const MAX_RANKED = 200;

const BROWSE_INPUT = {
  query: optionalText,
  kind: choice([...KINDS, "guard"]),
  tag: optionalText,
  status: choice(["current", "stale", "retired", "all", "costly", "unsent"]),
  limit: wholeNumber(1),
};

type Listed = MemoryRecord & { snippet?: string; usage?: RecordUsage | undefined; guard?: GuardActivity | undefined };

interface RecordPage {
  records: Listed[];
  total: number;
  /** The tags of the records that the other filters let through, each with how many have it. */
  tags: [tag: string, count: number][];
  isEmpty: boolean;
  /** Set if the records were chosen by how often they were sent. */
  period: UsagePeriod | undefined;
}

interface Listing {
  version: string;
  all: MemoryRecord[];
  byId: Map<string, MemoryRecord>;
  foldedTitles: string[];
}

function tagsOf(records: readonly MemoryRecord[]): RecordPage["tags"] {
  const uses = new Map<string, number>();
  for (const { tags } of records) for (const tag of tags) uses.set(tag, (uses.get(tag) ?? 0) + 1);
  return [...uses].sort(([a], [b]) => (a < b ? -1 : 1));
}

const listings = new WeakMap<Project, Listing>();

/** The listing is cached, because each keystroke asks again and listing takes longer than searching. */
function listingOf(project: Project, reader: Reader): Listing {
  const version = recordsVersion(reader);
  const known = listings.get(project);
  if (known?.version === version) return known;
  const all = reader.select({ withoutBody: true }).map(asRecord);
  const listing = {
    version,
    all,
    byId: new Map(all.map((record) => [record.id, record])),
    foldedTitles: all.map(({ title }) => fold(title).toLowerCase()),
  };
  listings.set(project, listing);
  return listing;
}

/** Every record that some words find, best first. Only those that are wanted are ranked. */
async function matchesOf(
  project: Project,
  { all, byId, foldedTitles }: Listing,
  query: string,
  {
    isWanted,
    withRetired,
    limit,
  }: { isWanted: (record: MemoryRecord) => boolean; withRetired: boolean; limit: number },
): Promise<Listed[]> {
  // As in `search`, a superseded record leads to its successors.
  const standingFor = (record: MemoryRecord): MemoryRecord[] =>
    withRetired || !record.supersededBy ? [record] : record.supersededBy.flatMap((id) => byId.get(id) ?? []);
  const ids = all.filter((record) => standingFor(record).some(isWanted)).map(({ id }) => id);
  const { hits, matchingIds } = await searchWithin(
    project,
    query,
    { all: withRetired, limit: Math.min(limit, MAX_RANKED) },
    { ids: ids.length < all.length / 2 ? ids : undefined, isWhole: true },
  );
  const others = matchingIds.flatMap((id) => byId.get(id) ?? []).flatMap(standingFor);
  // A word that is still being typed has no stem yet, but a title may already hold it.
  const typed = fold(query).toLowerCase().trim();
  const titled = all.filter(({ id }, index) => id.startsWith(typed) || foldedTitles[index]?.includes(typed));
  const seen = new Set<string>();
  return [...hits, ...titled, ...others].filter(({ id }) => !seen.has(id) && seen.add(id));
}

export async function browse(project: Project, input: unknown): Promise<RecordPage> {
  const { query = "", kind, tag, status = "current", limit = 50 } = parseInput("ui", BROWSE_INPUT, input);
  const listing = await readFresh(project, (reader) => listingOf(project, reader));
  const isOfKind = (record: MemoryRecord): boolean => {
    if (kind === "guard") return isGuard(record);
    return kind
      ? record.kind === kind
      : Boolean(query || tag) || status === "costly" || !BY_REQUEST.includes(record.kind);
  };
  const isOfSort = (record: MemoryRecord): boolean => isOfKind(record) && STATUSES[status](record.status);
  const hasTag = ({ tags }: MemoryRecord): boolean => !tag || tags.includes(tag);
  const wanted = {
    isWanted: (record: MemoryRecord) => isOfSort(record) && hasTag(record),
    withRetired: status === "retired" || status === "all",
    limit,
  };
  const found = (query.trim() ? await matchesOf(project, listing, query, wanted) : listing.all).filter(isOfSort);
  const narrow = status === "costly" || status === "unsent" ? BY_USAGE[status] : undefined;
  const usage = narrow && readUsage(project);
  const matches = usage ? narrow(found, usage) : found;
  const records = matches.filter(hasTag);
  const usageOf = usage && usageFinder(project, usage);
  const activityOf = kind === "guard" ? activityFinder(project) : undefined;
  return {
    records: records
      .slice(0, limit)
      .map((record) => ({ ...record, usage: usageOf?.(record), guard: activityOf?.(record.id) })),
    total: records.length,
    tags: tagsOf(matches),
    isEmpty: !listing.all.length,
    period: usage && (await periodOf(project, usage)),
  };
}
