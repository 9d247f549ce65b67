// Keeps a private copy of the decisions, facts and pitfalls that exist only on a local branch. Recall can then name them
// from any other, and they outlive the branch.

import type { Project, Reader } from "../../core/project/project.ts";
import { KIND_FOLDERS, MEMORY_FOLDER, SUPERSEDED_FOLDER } from "../../core/records/layout.ts";
import { clip } from "../../core/records/lines.ts";
import type { ParsedRecord } from "../../core/records/record.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { LOG_SECTIONS, readSections } from "../../core/records/sections.ts";
import { formatTime } from "../../core/records/times.ts";
import {
  type Branches,
  branchesOf,
  isMainline,
  isUsualMainline,
  leftBranches,
  livingBranch,
  mainlineTips,
} from "../../core/store/branches.ts";
import { presentIds } from "../../core/store/cache/queries.ts";
import { runGit } from "../../core/store/git.ts";
import { isRecordPath, textsAt } from "../../core/store/git-files.ts";
import type { State } from "../../core/store/state.ts";
import type { TopicEntry } from "../../core/store/topic.ts";
import { type BranchLesson, branchLessons, readBranches } from "../../core/store/topics.ts";

const MAX_BRANCHES = 50;
const MAX_COMMITS = 200;
const MAX_LESSONS = 60;
const MAX_CHARS = 2000;
const FOLDERS = [KIND_FOLDERS.decision, KIND_FOLDERS.fact, KIND_FOLDERS.log].map((name) => `${MEMORY_FOLDER}/${name}`);

type Teaching = Pick<
  ParsedRecord,
  "id" | "kind" | "title" | "body" | "created" | "by" | "tags" | "paths" | "when" | "supersedes"
>;

/** A log with no pitfalls teaches nothing, but is kept for the log that it may retire. */
function lessonOf(branch: string, record: Teaching): BranchLesson | undefined {
  const { id, kind, title, created, by, tags, paths, when = [], supersedes } = record;
  if (kind !== "decision" && kind !== "fact" && kind !== "log") return undefined;
  const body = (kind === "log" ? (readSections(record.body, LOG_SECTIONS).pitfalls ?? "") : record.body).slice(
    0,
    MAX_CHARS,
  );
  if (kind === "log" && !body && !supersedes.length) return undefined;
  return { branch, id, kind, title: clip(title, MAX_CHARS), body, created, by, tags, paths, when, supersedes };
}

function keep(state: State, lesson: BranchLesson, atMs: number): void {
  branchLessons.set(state, `${lesson.branch} ${lesson.id}`, lesson, atMs);
}

/** Notes a record as it is saved, since a worktree may be thrown away with nothing committed. */
export function noteLesson(project: Project, record: Omit<Teaching, "created" | "by">): void {
  const created = formatTime(project.nowMs(), project.zone);
  const branch = project.branch();
  const lesson =
    branch && branch !== "detached" && !isUsualMainline(branch)
      ? lessonOf(branch, { ...record, created, by: project.caller.by })
      : undefined;
  if (lesson) project.withState((state) => keep(state, lesson, project.nowMs()));
}

export function dropLessons(state: State, ids: readonly string[]): void {
  for (const { key, value } of branchLessons.list(state)) if (ids.includes(value.id)) branchLessons.delete(state, key);
}

/** Returns `undefined` if git fails. */
async function lessonsAt(
  project: Project,
  branches: Branches,
  name: string,
  tip: string,
): Promise<BranchLesson[] | undefined> {
  const { root } = project.places;
  const added = [
    "log",
    `-${MAX_COMMITS}`,
    "-z",
    "--format=",
    "--name-only",
    "--no-renames",
    "--diff-filter=A",
    "--relative",
  ];
  const listing = runGit(root, [...added, tip, ...mainlineTips(branches).map((each) => `^${each}`), "--", ...FOLDERS]);
  const paths = listing
    ?.split(/\0\n?/)
    .filter((path) => isRecordPath(path) && !path.includes(`/${SUPERSEDED_FOLDER}/`));
  if (!paths?.length) return paths && [];
  const { sharedRecordsIn } = await import("../../core/records/parse-file.ts");
  const lessons: BranchLesson[] = [];
  for (const [path, text] of textsAt(root, tip, paths.slice(0, MAX_LESSONS)))
    for (const record of sharedRecordsIn(path, await scrubbed(text), project.zone))
      lessons.push(...[(record.status === "active" && lessonOf(name, record)) || []].flat());
  return lessons;
}

/** Reads the local branches that have moved since they were last read, and any that was deleted before that. */
export async function readLessons(project: Project, deadlineMs: number): Promise<Branches | undefined> {
  const { git } = project.places;
  const branches = branchesOf(project.places);
  if (!git || !branches?.mainlines.length) return undefined;
  const local = branches.all.filter(({ isLocal }) => isLocal);
  const deleted = leftBranches(git, project.nowMs()).filter(({ name }) => !local.some((each) => each.name === name));
  const candidates = [...local.slice(0, MAX_BRANCHES), ...deleted].filter(({ name }) => !isMainline(branches, name));
  const due = candidates.length
    ? project.withState((state, isKept) =>
        isKept
          ? candidates.filter(({ name, tip }) => !readBranches.renew(state, `${name} ${tip}`, project.nowMs()))
          : [],
      )
    : [];
  for (const { name, tip } of due) {
    if (Date.now() > deadlineMs) break;
    const lessons = await lessonsAt(project, branches, name, tip);
    // The commits of a deleted branch may be gone for good.
    if (!lessons && local.some((each) => each.name === name)) continue;
    project.withState((state) => {
      for (const lesson of lessons ?? []) keep(state, lesson, project.nowMs());
      readBranches.set(state, `${name} ${tip}`, true, project.nowMs());
    });
  }
  return branches;
}

/** The lessons that are not in this checkout, and that nothing on their branch has replaced. Newest first. */
export function absentLessons({ cache }: Reader, state: State): BranchLesson[] {
  const all = branchLessons.list(state).map(({ value }) => value);
  const replaced = new Set(all.flatMap(({ branch, supersedes }) => supersedes.map((id) => `${branch} ${id}`)));
  const here = new Set(
    all.length
      ? presentIds(
          cache,
          all.map(({ id }) => id),
        )
      : [],
  );
  return all
    .filter(
      ({ branch, id, kind, body }) => !replaced.has(`${branch} ${id}`) && !here.has(id) && (body || kind !== "log"),
    )
    .reverse();
}

/** The lessons whose branch is gone. The others are kept for as long as theirs is. */
export function deadLessons(project: Project, branches: Branches): TopicEntry<BranchLesson>[] {
  const current = project.branch();
  return project.withState((state) =>
    branchLessons.list(state).filter(({ key, value: { branch } }) => {
      const isAlive = branch === current || livingBranch(branches, branch, project.author()) !== undefined;
      if (isAlive) branchLessons.renew(state, key, project.nowMs());
      return !isAlive;
    }),
  );
}
