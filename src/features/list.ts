import { findRecord } from "../core/project/find.ts";
import { parseDate, parseInput } from "../core/project/input.ts";
import type { Project } from "../core/project/project.ts";
import { asRecord, asWhole, readFresh } from "../core/project/read.ts";
import { citedFile } from "../core/records/citations.ts";
import { compileGlobs } from "../core/records/globs.ts";
import { basesOf, matchesPath } from "../core/records/path-match.ts";
import { KINDS, type MemoryRecord, type WholeRecord } from "../core/records/record.ts";
import { cleanTags } from "../core/records/tags.ts";
import type { CachedRecord } from "../core/store/cache/queries.ts";
import { fromRoot } from "./save/labels.ts";
import type { ListOptions } from "./search/api.ts";
import { findCommit } from "./search/history/commits.ts";
import { LIST_INPUT, SHOW_INPUT } from "./search/input.ts";
import { findInstruction } from "./sessions/instructions.ts";
import { claimsOf } from "./tasks/leases.ts";
import { withStepsBelow } from "./tasks/task-order.ts";

function isAbout({ paths, cites }: MemoryRecord, path: string): boolean {
  const globs = compileGlobs([...paths, ...cites.map(citedFile)]);
  return globs.some((glob) => matchesPath(glob, path) || basesOf(glob.base).includes(path));
}

function filterOf(project: Project, { path, tag, since }: ListOptions): (record: CachedRecord) => boolean {
  const inner = path ? fromRoot(project, path).replace(/^\*\*$/, "") : undefined;
  const tags = cleanTags([tag ?? ""]);
  const sinceMs = since ? parseDate(since, project.zone).instantMs : Number.NEGATIVE_INFINITY;
  return (record) =>
    record.instantMs >= sinceMs &&
    tags.every((each) => cleanTags(record.tags).includes(each)) &&
    (inner === undefined || isAbout(record, inner));
}

/** Lists records kind by kind, newest first. Tasks come in written order, so that steps follow their task. Chats must be asked for. */
export async function list(project: Project, options?: ListOptions): Promise<MemoryRecord[]> {
  const { kind: only, all, ...filters } = parseInput("list", LIST_INPUT, options);
  const isWanted = filterOf(project, filters);
  const records = await readFresh(project, ({ select, nowMs }) =>
    (only ? [only] : KINDS.filter((kind) => kind !== "chat"))
      .map((kind) =>
        select({
          kinds: [kind],
          liveAtMs: all ? undefined : nowMs,
          order: kind === "task" ? "written" : "newest",
          withoutBody: true,
        }),
      )
      .flatMap((records) => (records[0]?.kind === "task" ? withStepsBelow(records) : records))
      .filter(isWanted)
      .map(asRecord),
  );
  return records.some(({ kind }) => kind === "task")
    ? project.withState((state) => records.map(claimsOf(project, state).marked))
    : records;
}

export function show(project: Project, ref: string): Promise<WholeRecord> {
  const { id } = parseInput("show", SHOW_INPUT, { id: ref });
  return readFresh(project, async (reader) => {
    const isRecordId = reader.select({ idPrefix: id.toLowerCase(), limit: 1, withoutBody: true }).length > 0;
    const commit = isRecordId ? undefined : await findCommit(project, reader, id);
    return findInstruction(project, id) ?? asWhole(commit ?? findRecord(project, reader, id));
  });
}
