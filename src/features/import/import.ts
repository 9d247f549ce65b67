import type { ImportedRecord } from "../../core/formats/as-records.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import type { Problem, Report } from "../../core/records/record.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { WRITER_WAIT_MS, withLock } from "../../core/store/lock.ts";
import { isUnder, placeOf } from "../../core/store/places.ts";
import type { Found, ImportOptions, ImportResult } from "./api.ts";
import { linkForward, type MemoryFile } from "./as-files.ts";
import { importChats } from "./chats/chats.ts";
import { separateChats } from "./chats/separate.ts";
import { filesOfCopies, putFile, scrubFiles } from "./copy.ts";
import { copiesOf, type Held, heldBy, takeNew } from "./held.ts";
import { IMPORT_INPUT } from "./input.ts";
import { type LinkChanges, updateLinks } from "./links.ts";
import { type Read, readFile } from "./read.ts";
import { checkMayShare, type Move, movesToShared, moveToShared } from "./share.ts";
import { type SourceFile, sourceFiles } from "./sources.ts";

interface Group {
  first: SourceFile | undefined;
  reads: Read[];
}

interface Wishes {
  copy: boolean;
  share: boolean;
}

interface Plan extends LinkChanges {
  found: Found[];
  files: MemoryFile[];
  /** Private copies that go into the repository. */
  moves: Move[];
  problems: Problem[];
}

/** What `share` takes out of a private place has to be copied, since nobody else could follow a link to it. */
function isToBeCopied({ isPrivate, canBeShared }: SourceFile, { copy, share }: Wishes): boolean {
  return copy || (share && isPrivate && canBeShared);
}

/** One file or folder, in the part of it that is linked or the part that is copied. */
async function planGroup(
  project: Project,
  { first, reads }: Group,
  wishes: Wishes,
  held: Held,
  plan: Plan,
): Promise<void> {
  const { places, caller } = project;
  const records = reads.flatMap((each) => each.records).map(held.withoutPurged);
  if (!first || !records.length) return;
  // What was copied before stays a copy.
  const isLinked =
    first.link !== undefined && !isToBeCopied(first, wishes) && !records.some(({ id }) => held.own.has(id));
  const exported = reads.flatMap(({ files = [] }) => files);
  const isHeld = (id = ""): boolean => held.own.has(id) || held.linked.has(id);
  const isCopied = !isLinked && !exported.length;
  const known = isCopied ? await copiesOf(project, records) : new Map<ImportedRecord, CachedRecord>();
  const unknown = records.filter((record) => !known.has(record));
  const fresh = isCopied ? await takeNew(unknown, held, plan.problems) : records.filter(({ id }) => !isHeld(id));
  const isToBeShared = (record: ImportedRecord): boolean =>
    wishes.share && record.scope === "shared" && known.get(record)?.scope === "private";
  const toShare = records.filter(isToBeShared).flatMap((record) => known.get(record) ?? []);
  plan.moves.push(...(await movesToShared(project, toShare)));
  // A file that is there goes on, to be compared. One whose record has moved, or is linked, does not.
  const isDue = ({ inner, scope }: MemoryFile): boolean =>
    !isHeld(/--(\w{10})\.md$/.exec(inner)?.[1]) ||
    Boolean(statIfPresent(placeOf(places, `${places.folders[scope]}/${inner}`)));
  const byCaller = (record: ImportedRecord): ImportedRecord =>
    caller.by === "agent" ? { ...record, by: "agent" } : record;
  const copies = exported.length
    ? await scrubFiles(exported.filter(isDue))
    : await filesOfCopies(isLinked ? [] : fresh.map(byCaller));
  plan.files.push(...copies.files);
  if (first.link) (isLinked ? plan.link : plan.unlink).add(first.link);

  const counts: Found["counts"] = {};
  for (const { kind } of records) counts[kind] = (counts[kind] ?? 0) + 1;
  const formats = new Set(reads.map(({ format }) => format));
  if (formats.size > 1) formats.delete("text");
  const unshared = records.filter(
    (record) => !isToBeShared(record) && (known.get(record) ?? record).scope !== "shared",
  );
  const isAllPrivate = unshared.length === records.length;
  const canBeShared = first.canBeShared && !exported.length && unshared.some(({ isPersonal }) => !isPersonal);
  plan.found.push({
    source: first.group,
    format: [...formats].join(", "),
    how: isLinked ? "linked" : "copied",
    private: isAllPrivate,
    keptPrivate: isAllPrivate || !unshared.length ? undefined : unshared.length,
    canBeShared: canBeShared || undefined,
    counts,
    added: fresh.length + toShare.length,
    redacted: copies.redacted,
  });
}

function apply(project: Project, plan: Plan): Problem[] {
  const problems = [
    ...plan.moves.flatMap((move) => moveToShared(project, move) ?? []),
    ...plan.files.flatMap((file) => putFile(project, file) ?? []),
  ];
  updateLinks(project, plan);
  return problems;
}

export async function importSources(project: Project, options?: ImportOptions): Promise<ImportResult> {
  const { paths, copy = false, share = false, dryRun = false } = parseInput("import", IMPORT_INPUT, options);
  if (share) checkMayShare(project, paths);
  const wishes = { copy, share };
  const { onProgress } = project.caller;
  const problems: Problem[] = [];
  const report = (problem: Problem): void => void problems.push(problem);
  const held = await heldBy(project, dryRun);
  const { chats, others } = await separateChats(project, sourceFiles(project, paths, report), report);
  const groups = new Map<string, SourceFile[]>();
  for (const source of others) {
    // Copying one file of a linked folder would leave it there twice.
    const isLinkedAbove = project.places.links.some(
      (link) => source.link && link !== source.link && isUnder(link, source.link),
    );
    const key = [source.group, source.link, source.isPrivate, source.canBeShared].join("\n");
    if (isToBeCopied(source, wishes) && isLinkedAbove)
      problems.push({
        code: "linked",
        path: source.path,
        message: "Its folder is linked, so it was not copied.",
        fix: "Name the whole folder.",
      });
    else
      groups
        .set(key, groups.get(key) ?? [])
        .get(key)
        ?.push(source);
  }

  let done = 0;
  const read = (source: SourceFile): Read[] => {
    const own: Problem[] = [];
    const report: Report = (code, message, fix) =>
      own.push({
        code,
        path: source.file === source.group || !source.path.startsWith(source.group) ? source.file : source.path,
        message,
        fix,
      });
    onProgress?.(++done, others.length);
    const isPrivate = source.isPrivate && !(share && source.canBeShared);
    const result = readFile(project, { ...source, isPrivate }, report);
    // A name such as memory.json only suggests a format. Nobody asked for this file, and it does not have it.
    if (!paths.length && !source.link && !own.length && result?.records.every(({ kind }) => kind === "knowledge"))
      return [];
    problems.push(...own);
    return result ? [result] : [];
  };
  const plan: Plan = { found: [], files: [], moves: [], problems, link: new Set(), unlink: new Set() };
  const found = [...groups.values()].map((sources) => ({ first: sources[0], reads: sources.flatMap(read) }));
  linkForward(found.flatMap(({ reads }) => reads.flatMap(({ records }) => records)));
  for (const group of found) await planGroup(project, group, wishes, held, plan);
  if (!dryRun)
    problems.push(...(await withLock(project.places.root, WRITER_WAIT_MS, async () => apply(project, plan))));
  const fromChats =
    chats.length || !paths.length
      ? await importChats(project, paths.length ? chats : undefined, { dryRun, report, onProgress })
      : [];
  if (!dryRun) await checkAllFiles(project);
  return { sources: [...plan.found, ...fromChats], problems, dryRun };
}
