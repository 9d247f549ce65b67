// Which of this branch's changed files no log describes, and whether the latest log is still true.

import { join } from "node:path";
import { isOnMainline } from "../../core/project/branch-ends.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { KIND_FOLDERS, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { MAX_RECORD_BYTES } from "../../core/records/limits.ts";
import { branchesOf, isMainline, mainlineTips } from "../../core/store/branches.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { lossyTextIfPlain, statIfPresent } from "../../core/store/files/read-file.ts";
import { runGit, unshareable } from "../../core/store/git.ts";
import { changesSince, isCommitted } from "../../core/store/git-changes.ts";
import type { State } from "../../core/store/state.ts";
import { unloggedEdits, type WrittenLog, writtenLogs } from "../../core/store/topics.ts";

const MAX_COMMITS = 50;
const MAX_FINGERPRINTS = 300;
const LOGS = `${MEMORY_FOLDER}/${KIND_FOLDERS.log}/`;

const isWork = (file: string): boolean => !file.startsWith(`${MEMORY_FOLDER}/`);

const editMark = (project: Project, file: string): string =>
  `${project.branch()} ${statIfPresent(join(project.places.root, file))?.mtimeMs}`;

export function noteEdits(project: Project, state: State, files: readonly string[], nowMs: number): string[] {
  const work = files.filter(isWork);
  for (const file of work)
    unloggedEdits.set(state, `${project.places.worktree}/${file}`, editMark(project, file), nowMs);
  return work;
}

function fingerprintOf({ places }: Project, file: string): string {
  const path = join(places.root, file);
  return derivedId(lossyTextIfPlain(path, MAX_RECORD_BYTES) ?? `${statIfPresent(path)?.size}`);
}

export function noteLogged(project: Project, state: State, id: string, files: readonly string[]): void {
  const { worktree } = project.places;
  const prints = files.slice(0, MAX_FINGERPRINTS).map((file) => [file, fingerprintOf(project, file)]);
  writtenLogs.set(state, `${worktree}/${id}`, { files: Object.fromEntries(prints) }, project.nowMs());
  for (const file of files) unloggedEdits.delete(state, `${worktree}/${file}`);
}

interface OwnLog extends WrittenLog {
  log: CachedRecord;
  atMs: number;
}

/** The latest log that was written in this worktree and is on this branch. */
export function latestOwnLog({ places }: Project, { select, nowMs }: Reader, state: State): OwnLog | undefined {
  const prefix = `${places.worktree}/`;
  for (const { key, atMs, value } of writtenLogs.list(state, prefix).slice(-MAX_COMMITS).reverse()) {
    const [log] = select({ ids: [key.slice(prefix.length)], liveAtMs: nowMs });
    if (log) return { ...value, log, atMs };
  }
  return undefined;
}

/**
 * By file: when this person last committed it on this branch, since the last commit that brought a log. On a mainline
 * all history is the branch's, so there only what an agent's tool edited counts.
 */
function committedWork(project: Project, edited: ReadonlyMap<string, number>): Map<string, number> {
  const branches = branchesOf(project.places);
  const isOwnBranch = branches?.mainlines.length && !isMainline(branches, project.branch());
  const files = new Map<string, number>();
  if (!isOwnBranch && !edited.size) return files;
  const range = ["HEAD", ...(isOwnBranch ? mainlineTips(branches).map((tip) => `^${tip}`) : [])];
  const format = ["-z", "--name-only", "--no-renames", "--no-show-signature", "--relative", "--format=%x01%at%x00%an"];
  const listing = runGit(project.places.root, ["log", `-${MAX_COMMITS}`, ...format, ...range, "--"]) ?? "";
  for (const commit of listing.split("\x01").slice(1)) {
    const [seconds, author, ...paths] = commit.replace("\0\n", "\0").split("\0").filter(Boolean);
    if (author !== project.author()) continue;
    if (paths.some((path) => path.startsWith(LOGS))) break;
    const atMs = Number(seconds) * 1000 + 999;
    for (const path of paths.filter(isWork))
      if (!files.has(path) && (isOwnBranch || (edited.get(path) ?? Number.POSITIVE_INFINITY) <= atMs))
        files.set(path, atMs);
  }
  return files;
}

/** By file: when it last changed. These are the files of the work under way, whether or not a log describes them. */
export function workUnderWay(project: Project, state: State): Map<string, number> {
  const { root, git, worktree } = project.places;
  const edits = unloggedEdits
    .list(state, `${worktree}/`)
    .map((edit) => ({ ...edit, file: edit.key.slice(worktree.length + 1) }));
  const edited = new Map(edits.map(({ file, atMs }) => [file, atMs]));
  if (!git) return edited;
  // An edit may have been undone, or left on another branch. So once its file has changed again, git decides.
  const standing = edits.filter(({ file, value }) => value === editMark(project, file)).map(({ file }) => file);
  const ignored = new Set(standing.length ? unshareable(project.places, standing) : []);
  const changedMs = (file: string): number =>
    Math.max(edited.get(file) ?? 0, statIfPresent(join(root, file))?.mtimeMs ?? 0);
  const onThisBranch = edits.filter(({ value }) => String(value).startsWith(`${project.branch()} `));
  const editedHere = new Map(onThisBranch.map(({ file, atMs }) => [file, atMs]));
  const work = new Map(
    [...committedWork(project, editedHere)].map(([file, atMs]) => [file, Math.min(atMs, changedMs(file))]),
  );
  const uncommitted = changesSince(git, root, "HEAD")?.map(({ path }) => path) ?? [];
  for (const file of [...standing.filter((each) => !ignored.has(each)), ...uncommitted])
    work.set(file, changedMs(file));
  return work;
}

export interface Unlogged {
  files: string[];
  /** The log of this same work, if its files are no longer as it describes them. */
  outdated: CachedRecord | undefined;
}

/** What has changed since the last log and after `sinceMs`. `sessionMs` is when the session that asks began. */
export function unloggedWork(
  project: Project,
  reader: Reader,
  state: State,
  { sinceMs = 0, sessionMs = Number.POSITIVE_INFINITY } = {},
): Unlogged {
  const { select, nowMs } = reader;
  const own = latestOwnLog(project, reader, state);
  // A log written by hand or from a sandbox is not noted in the state, so the newest log's own time counts too.
  const [newest] = select({ kinds: ["log"], liveAtMs: nowMs, limit: 1, withoutBody: true });
  const fromMs = Math.max(0, ...[sinceMs, own?.atMs ?? 0, newest?.instantMs ?? 0].filter((atMs) => atMs <= nowMs));
  const differs = (file: string): boolean => own?.files[file] !== fingerprintOf(project, file);
  const work = [...workUnderWay(project, state)];
  const files = work.flatMap(([file, atMs]) => (atMs >= fromMs && (!own?.files[file] || differs(file)) ? file : []));
  files.sort();
  if (!own) return { files, outdated: undefined };

  const { log, atMs } = own;
  const isOfSession = atMs >= sessionMs;
  const isReworked = files.some((file) => file in own.files || log.paths.includes(file));
  if (project.places.git && !isCommitted(project.places.root, log.path)) {
    const isOutdated = isReworked || (isOfSession && (files.length > 0 || Object.keys(own.files).some(differs)));
    return { files, outdated: isOutdated ? log : undefined };
  }
  // Once a log has reached a mainline, it is true of what was shipped, and later changes are other work.
  const branches = isReworked ? branchesOf(project.places) : undefined;
  const isOpen = branches ? !isOnMainline(project, branches, log) : isOfSession;
  return { files, outdated: isReworked && isOpen ? log : undefined };
}

export function abandonedLog(project: Project, reader: Reader, state: State): CachedRecord | undefined {
  const own = project.places.git && latestOwnLog(project, reader, state);
  const files = Object.entries(own?.files ?? {});
  if (!own || !files.length || files.some(([file, print]) => print === fingerprintOf(project, file))) return undefined;
  if (isCommitted(project.places.root, own.log.path)) return undefined;
  // The work may have been committed without its log, and changed since.
  const since = `--max-age=${Math.floor(own.atMs / 1000)}`;
  const paths = files.slice(0, MAX_COMMITS).map(([file]) => file);
  const git = (...args: string[]): string | undefined =>
    runGit(project.places.root, ["--literal-pathspecs", ...args, "--", ...paths]);
  return git("status", "--porcelain") === "" && git("log", "-1", "--format=%h", since) === "" ? own.log : undefined;
}
