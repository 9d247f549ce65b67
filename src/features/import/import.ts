import type { ImportedRecord } from "../../core/formats/as-records.ts";
import { instructionPlaceOf } from "../../core/formats/instruction-paths.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import { usageError } from "../../core/records/memory-error.ts";
import type { Problem, Report } from "../../core/records/record.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { applyChange } from "../../core/store/changes.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { WRITER_WAIT_MS, withLock } from "../../core/store/lock.ts";
import { linkReaches, pathInside, placeOf } from "../../core/store/places.ts";
import { secretsInLinked } from "../check/files.ts";
import type { ImportOptions, ImportResult } from "./api.ts";
import { linkForward, type MemoryFile } from "./as-files.ts";
import { planTaskUpdates } from "./changed-tasks.ts";
import { importChats } from "./chats/chats.ts";
import { separateChats } from "./chats/separate.ts";
import { putFile, redactFiles, renderCopies } from "./copy.ts";
import { type ExistingRecords, findEarlierCopies, readExistingRecords, takeNew } from "./existing.ts";
import { IMPORT_INPUT } from "./input.ts";
import { type LinkChanges, settingsAfter, updateLinks } from "./links.ts";
import type { SourceFile } from "./project-sources.ts";
import { readSourceFile, type SourceContents } from "./read.ts";
import { checkMayShare, type Move, movesToShared, moveToShared } from "./share.ts";
import { sourceFiles } from "./sources.ts";
import type { PlannedSource } from "./summary.ts";
import { plannedSummary, storedSummary } from "./summary.ts";

interface Group {
  sources: SourceFile[];
  reads: SourceContents[];
}

interface CopyOptions {
  copy: boolean;
  share: boolean;
}

interface ImportPlan extends LinkChanges {
  planned: PlannedSource[];
  files: MemoryFile[];
  /** Private copies that go into the repository. */
  moves: Move[];
  problems: Problem[];
}

/** What `share` takes out of a private place has to be copied, since nobody else could follow a link to it. */
function isToBeCopied({ isPrivate, canBeShared }: SourceFile, { copy, share }: CopyOptions): boolean {
  return copy || (share && isPrivate && canBeShared);
}

/** Adds one group to the plan. A group is the linked part, or the copied part, of one file or folder. */
async function planGroup(
  project: Project,
  { sources, reads }: Group,
  copyOptions: CopyOptions,
  existing: ExistingRecords,
  plan: ImportPlan,
): Promise<void> {
  const { places, caller } = project;
  const [first] = sources;
  const records = reads.flatMap((each) => each.records).map(existing.withoutPurged);
  if (!first || !records.length) return;
  // A source that an earlier import copied is copied again, and not linked.
  const isLinked =
    first.link !== undefined && !isToBeCopied(first, copyOptions) && !records.some(({ id }) => existing.own.has(id));
  const exported = reads.flatMap(({ files = [] }) => files);
  const exists = (id = ""): boolean => existing.own.has(id) || existing.linked.has(id);
  const wasThere = new Set(records.map(({ id }) => id).filter(exists));
  const isCopied = !isLinked && !exported.length;
  const known = isCopied ? await findEarlierCopies(project, records) : new Map<ImportedRecord, CachedRecord>();
  const unknown = records.filter((record) => !known.has(record));
  const fresh = isCopied ? await takeNew(unknown, existing, plan.problems) : records.filter(({ id }) => !exists(id));
  const isToBeShared = (record: ImportedRecord): boolean =>
    copyOptions.share && record.scope === "shared" && known.get(record)?.scope === "private";
  const toShare = records.filter(isToBeShared).flatMap((record) => known.get(record) ?? []);
  plan.moves.push(...(await movesToShared(project, toShare)));
  // An exported file that already exists is kept in the plan, to be compared. It is skipped if its record has moved or
  // is linked.
  const isDue = ({ inner, scope }: MemoryFile): boolean =>
    !exists(/--(\w{10})\.md$/.exec(inner)?.[1]) ||
    Boolean(statIfPresent(placeOf(places, `${places.folders[scope]}/${inner}`)));
  const byCaller = (record: ImportedRecord): ImportedRecord =>
    caller.by === "agent" ? { ...record, by: "agent" } : record;
  const copies = exported.length
    ? await redactFiles(exported.filter(isDue))
    : await renderCopies(isLinked ? [] : fresh.map(byCaller));
  plan.files.push(...copies.files);
  for (const { link, path, file, includedBy, isPrivate } of sources) {
    if (isLinked && fresh.length) plan.problems.push(...(await secretsInLinked(path, file)));
    if (link) (isLinked ? plan.link : plan.unlink).add(link);
    if (!isPrivate) plan.included.set(path, includedBy);
  }

  const formats = new Set(reads.map(({ format }) => format));
  if (formats.size > 1) formats.delete("text");
  const unshared = records.filter(
    (record) => !isToBeShared(record) && (known.get(record) ?? record).scope !== "shared",
  );
  const isAllPrivate = unshared.length === records.length;
  const canBeShared = first.canBeShared && !exported.length && unshared.some(({ isPersonal }) => !isPersonal);
  const found: PlannedSource["found"] = {
    source: first.group,
    format: [...formats].join(", "),
    how: isLinked ? "linked" : "copied",
    private: isAllPrivate,
    keptPrivate: isAllPrivate || !unshared.length ? undefined : unshared.length,
    canBeShared: canBeShared || undefined,
    redacted: copies.redacted,
  };
  // A copy may have another id than its source gives it.
  const stored = [...fresh, ...known.values(), ...(isCopied ? unknown : records).filter(({ id }) => wasThere.has(id))];
  const addedIds = new Set([...fresh, ...toShare].map(({ id }) => id));
  plan.planned.push({ found, records: [...new Map(stored.map((each) => [each.id, each])).values()], addedIds });
}

/** The places of the project, among some sources, that hold rules written for one host. */
function hostFilesAmong({ places }: Project, sources: readonly SourceFile[]): string[] {
  return sources
    .filter(({ file, path, includedBy }) => pathInside(places.root, file) && (includedBy || instructionPlaceOf(path)))
    .map(({ group }) => group);
}

function applyPlan(project: Project, plan: ImportPlan): Problem[] {
  const problems = [
    ...plan.moves.flatMap((move) => moveToShared(project, move) ?? []),
    ...plan.files.flatMap((file) => putFile(project, file) ?? []),
  ];
  updateLinks(project, plan);
  return problems;
}

export async function importSources(project: Project, options?: ImportOptions): Promise<ImportResult> {
  const {
    paths,
    copy = false,
    share = false,
    allHosts = false,
    update = false,
    dryRun = false,
  } = parseInput("import", IMPORT_INPUT, options);
  if (share) checkMayShare(project, paths);
  if (allHosts && !paths.length)
    throw usageError("--all-hosts needs to be told which rules.", "Try: memslip import CLAUDE.md --all-hosts", {
      plain: "Name the rules to send to all hosts.",
    });
  const copyOptions = { copy, share };
  const { onProgress } = project.caller;
  const problems: Problem[] = [];
  const report = (problem: Problem): void => void problems.push(problem);
  const existing = await readExistingRecords(project, dryRun);
  const { chats, others } = await separateChats(
    project,
    sourceFiles(project, paths, existing.copiedFiles, report),
    report,
  );
  const groups = new Map<string, SourceFile[]>();
  for (const source of others) {
    // Copying one file of a linked folder would leave it there twice.
    const isLinkedAbove = project.places.links.some(
      (link) => source.link && link !== source.link && linkReaches(link, source.link),
    );
    const key = [source.group, source.link !== undefined, source.isPrivate, source.canBeShared].join("\n");
    if (isToBeCopied(source, copyOptions) && isLinkedAbove) {
      problems.push({
        code: "linked",
        path: source.path,
        message: "Its folder is linked, so it was not copied.",
        fix: "Name the whole folder.",
      });
      continue;
    }
    const group = groups.get(key) ?? [];
    group.push(source);
    groups.set(key, group);
  }

  let done = 0;
  const faulty = new Set<string>();
  const read = (source: SourceFile): SourceContents[] => {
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
    const result = readSourceFile(project, { ...source, isPrivate }, report);
    for (const { leftOut } of result?.records ?? [])
      if (leftOut) report("not-carried-over", leftOut, "For the rest, see `memslip rule --help`.");
    // A name such as memory.json only suggests a format. Skip a file that nobody named and that turns out not to have
    // it.
    if (!paths.length && !source.link && !own.length && result?.records.every(({ kind }) => kind === "knowledge"))
      return [];
    problems.push(...own);
    if (own.length) faulty.add(source.path);
    return result ? [result] : [];
  };
  const plan: ImportPlan = {
    planned: [],
    files: [],
    moves: [],
    problems,
    link: new Set(),
    unlink: new Set(),
    included: new Map(),
    allHosts: new Set(allHosts ? hostFilesAmong(project, others) : []),
  };
  const found = [...groups.values()].map((sources) => ({ sources, reads: sources.flatMap(read) }));
  const records = found.flatMap(({ reads }) => reads.flatMap((each) => each.records));
  linkForward(records);
  for (const group of found) await planGroup(project, group, copyOptions, existing, plan);
  const taskRecords = records.filter(({ kind }) => kind === "task").map(existing.withoutPurged);
  const tasks = await planTaskUpdates(project, taskRecords, plan.files, { faulty, update });
  problems.push(...tasks.problems);
  const apply = async (): Promise<Problem[]> => {
    for (const edit of tasks.edits) applyChange(project.places, edit);
    return applyPlan(project, { ...plan, files: tasks.files });
  };
  if (!dryRun) problems.push(...(await withLock(project.places.root, WRITER_WAIT_MS, apply)));
  const fromChats =
    chats.length || !paths.length
      ? await importChats(project, paths.length ? chats : undefined, { dryRun, report, onProgress })
      : [];
  if (!dryRun) await checkAllFiles(project);
  const summary = dryRun
    ? plannedSummary({ ...project, config: { ...project.config, ...settingsAfter(project, plan) } }, plan.planned)
    : await storedSummary(project, plan.planned, problems);
  return { sources: [...summary, ...fromChats], problems, dryRun, ...(update && { updated: tasks.updated }) };
}
