// A page of records, narrowed by words, kind, tag and status.

import { choice, optionalText, parseInput, wholeNumber } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { asRecord, readFresh } from "../../core/project/read.ts";
import { isLive, KINDS, type MemoryRecord } from "../../core/records/record.ts";
import { fold } from "../../core/text/terms.ts";
import { search } from "../../features/search/search.ts";
import { recordsVersion } from "./version.ts";

const STATUSES = ["current", "stale", "retired", "all"] as const;
/** These kinds are listed only on request, because there are so many that they would bury the rest. */
const BY_REQUEST = ["task", "chat"];
const MAX_HITS = 200;
const MAX_TAGS = 200;

const BROWSE_INPUT = {
  query: optionalText,
  kind: choice(KINDS),
  tag: optionalText,
  status: choice(STATUSES),
  limit: wholeNumber(1),
};

interface RecordPage {
  records: (MemoryRecord & { snippet?: string })[];
  total: number;
  /** The tags of all records, commonest first. */
  tags: string[];
  isEmpty: boolean;
}

function tagsOf(records: readonly MemoryRecord[]): string[] {
  const uses = new Map<string, number>();
  for (const tag of records.flatMap(({ tags }) => tags)) uses.set(tag, (uses.get(tag) ?? 0) + 1);
  return [...uses]
    .sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1))
    .slice(0, MAX_TAGS)
    .map(([tag]) => tag);
}

const listed = new WeakMap<Project, { version: string; all: MemoryRecord[]; tags: string[] }>();

/** The listing is cached, because each keystroke asks again and listing takes longer than searching. */
function listingOf(project: Project, reader: Reader): { all: MemoryRecord[]; tags: string[] } {
  const version = recordsVersion(reader);
  const known = listed.get(project);
  if (known?.version === version) return known;
  const all = reader.select({ withoutBody: true }).map(asRecord);
  const listing = { version, all, tags: tagsOf(all) };
  listed.set(project, listing);
  return listing;
}

export async function browse(project: Project, input: unknown): Promise<RecordPage> {
  const { query = "", kind, tag, status = "current", limit = 50 } = parseInput("ui", BROWSE_INPUT, input);
  const { all, tags } = await readFresh(project, (reader) => listingOf(project, reader));
  const hits = query
    ? await search(project, query, { kind, all: status === "retired" || status === "all", limit: MAX_HITS })
    : [];
  // A word that is still being typed has no stem yet, but a title may already hold it.
  const typed = fold(query).toLowerCase().trim();
  const found = new Set(hits.map(({ id }) => id));
  const titled = all.filter(
    ({ id, title }) => !found.has(id) && (!typed || id.startsWith(typed) || fold(title).toLowerCase().includes(typed)),
  );
  const hasStatus = (each: string): boolean =>
    ({ current: isLive(each), stale: each === "stale", retired: !isLive(each), all: true })[status];
  const isWanted = (record: MemoryRecord): boolean =>
    record.kind !== "commit" &&
    (kind ? record.kind === kind : Boolean(query || tag) || !BY_REQUEST.includes(record.kind)) &&
    (!tag || record.tags.includes(tag)) &&
    hasStatus(record.status);
  const records = [...hits.filter(isWanted), ...titled.filter(isWanted)];
  return { records: records.slice(0, limit), total: records.length, tags, isEmpty: !all.length };
}
