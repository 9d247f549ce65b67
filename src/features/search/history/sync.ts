// Keeps the cache's copy of git's history in step with HEAD.

import type { Project } from "../../../core/project/project.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import { readMeta, writeMeta } from "../../../core/store/cache/cache.ts";
import { addCommits, changeLessons, commitHashes, removeCommits } from "../../../core/store/cache/commits.ts";
import { runGit } from "../../../core/store/git.ts";
import { filesOfCommits, headMark, type LoggedCommit, logCommits, MAX_COMMITS } from "../../../core/store/git-log.ts";
import type { Database } from "../../../core/store/sqlite.ts";
import { termsOf } from "../../../core/text/terms.ts";
import { isByBot, lessonIn, splitMessage } from "./lessons.ts";

const MAX_LESSONS = 400;
/** A commit that changes more files than this is about none of them in particular. */
const MAX_FILES = 40;
/** A batch is one transaction, and short enough that a hook gets its turn. */
const BATCH = 500;
const COMMAND_WAIT_MS = 30_000;

/** How far the lessons have been read. `hash` is absent if the attempt at this `head` ran out of time. */
interface LessonProgress {
  head: string;
  depth: string;
  hash?: string | undefined;
  /** The last commit that was read whole, from which the next attempt goes on. */
  readTo?: string | undefined;
}

/** The project's repository, unless the setting turns history off. */
function repositoryOf({ places: { git, root }, config }: Project): Parameters<typeof logCommits>[0] | undefined {
  return git && config.gitHistory ? { git, root } : undefined;
}

/** A message is read without its secrets. They are removed before it is cut, since half a key is not recognised. */
async function withoutSecrets(commits: readonly LoggedCommit[]): Promise<LoggedCommit[]> {
  const clean: LoggedCommit[] = [];
  for (const commit of commits) clean.push({ ...commit, message: await scrubbed(commit.message) });
  return clean;
}

async function storeLessons(
  cache: Database,
  root: string,
  commits: readonly LoggedCommit[],
  progress: LessonProgress,
  { isWhole, timeoutMs }: { isWhole: boolean; timeoutMs: number },
): Promise<boolean> {
  const teaching = commits.filter((commit) => !commit.isGone && lessonIn(commit)).slice(0, MAX_LESSONS);
  const found = (await withoutSecrets(teaching)).flatMap((commit) => lessonIn(commit) ?? []);
  const files = filesOfCommits(
    root,
    found.flatMap(({ hash, text }) => (text ? hash : [])),
    timeoutMs,
  );
  if (!files) return false;
  const lessons = found.map((lesson) => {
    const own = files.get(lesson.hash) ?? [];
    return { ...lesson, files: own.length > MAX_FILES ? [] : own };
  });
  const gone = commits.filter(({ isGone }) => isGone).map(({ hash }) => hash);
  cache.transaction(() => {
    changeLessons(cache, lessons, isWhole ? undefined : gone);
    writeMeta(cache, "lessons", progress);
  });
  return true;
}

/**
 * For a hook. It starts git only when HEAD has moved, asks only for the difference, and gives up after `waitMs`. The
 * next search then does the work. Returns whether the lessons are those of HEAD.
 */
export async function syncLessons(project: Project, cache: Database, waitMs: number): Promise<boolean> {
  const repository = repositoryOf(project);
  if (!repository) return false;
  const mark = headMark(repository.git);
  const old = readMeta<LessonProgress>(cache, "lessons");
  if (old?.head === mark.head && old.depth === mark.depth) return old.hash !== undefined;

  const deadlineMs = Date.now() + waitMs;
  const leftMs = (): number => Math.max(1, deadlineMs - Date.now());
  const isHash = /^[0-9a-f]{40,}$/.test(mark.head);
  const hash = isHash ? mark.head : runGit(repository.root, ["rev-parse", "-q", "--verify", "HEAD"], leftMs())?.trim();
  const readTo = old?.depth === mark.depth ? old.readTo : undefined;
  const difference = hash && readTo ? logCommits(repository, `${readTo}...${hash}`, MAX_COMMITS, leftMs()) : undefined;
  const isWhole = !difference || difference.length >= MAX_COMMITS;
  const commits = isWhole ? hash && logCommits(repository, hash, MAX_COMMITS, leftMs()) : difference;
  const progress = { ...mark, hash, readTo: hash };
  if (commits && (await storeLessons(cache, repository.root, commits, progress, { isWhole, timeoutMs: leftMs() })))
    return true;
  writeMeta(cache, "lessons", { ...mark, readTo } satisfies LessonProgress);
  return false;
}

/** For a command: indexes the branch's latest commits. Returns whether there is a history to search. */
export async function syncCommits(project: Project, cache: Database): Promise<boolean> {
  const repository = repositoryOf(project);
  if (!repository) return false;
  const mark = headMark(repository.git);
  const lessons = readMeta<LessonProgress>(cache, "lessons");
  if (lessons && !lessons.hash) writeMeta(cache, "lessons", { ...lessons, head: "" });
  await syncLessons(project, cache, COMMAND_WAIT_MS);
  const hash = readMeta<LessonProgress>(cache, "lessons")?.hash;
  const wanted = `${hash} ${mark.depth}`;
  if (!hash || readMeta<string>(cache, "commits") === wanted) return hash !== undefined;

  const commits = logCommits(repository, hash, MAX_COMMITS, COMMAND_WAIT_MS)?.filter((commit) => !isByBot(commit));
  if (!commits) return false;
  const unwanted = commitHashes(cache);
  const missing = commits.filter((commit) => !unwanted.delete(commit.hash));
  for (let start = 0; start < missing.length; start += BATCH) {
    const rows = (await withoutSecrets(missing.slice(start, start + BATCH))).map((commit) => {
      const { subject, body } = splitMessage(commit.message);
      return {
        ...commit,
        message: `${subject}\n${body}`,
        title: termsOf(subject).join(" "),
        body: termsOf(body).join(" "),
      };
    });
    cache.transaction(() => addCommits(cache, rows));
  }
  cache.transaction(() => {
    removeCommits(cache, [...unwanted]);
    writeMeta(cache, "commits", wanted);
  });
  return true;
}
