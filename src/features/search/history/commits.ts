// Commits as `search` and `show` give them: in the shape of records, of the kind `commit`.

import type { Project, Reader } from "../../../core/project/project.ts";
import {
  type CachedCommit,
  commitCorpus,
  commitsStartingWith,
  matchCommits,
} from "../../../core/store/cache/commits.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { filesOfCommits } from "../../../core/store/git-log.ts";
import { hasPhrase } from "../../../core/text/phrases.ts";
import { parseQuery } from "../../../core/text/query.ts";
import { lookupTerms, scorerFor, weigh } from "../../../core/text/rank.ts";
import { MAX_POSTINGS, type RankedRecord } from "../retrieve.ts";
import { splitMessage } from "./lessons.ts";
import { syncCommits } from "./sync.ts";

const ID_CHARS = 10;
const MIN_CANDIDATES = 50;
/** When records could fill every place, commits take at most this share of them. */
const COMMITS_SHARE = 0.2;

/** A commit has no file, so its `path` is empty. */
export function asCommitRecord({ hash, date, author, message }: Omit<CachedCommit, "title" | "body">): CachedRecord {
  const { subject: title, body } = splitMessage(message);
  const id = hash.slice(0, ID_CHARS);
  const links = { tags: [], paths: [], supersedes: [], amends: [], cites: [] };
  const cached = { key: 0, digest: id, instantMs: Date.parse(date), bodyLine: 1 };
  return {
    id,
    kind: "commit",
    title,
    path: "",
    status: "active",
    scope: "shared",
    created: date,
    by: "person",
    author,
    ...links,
    body,
    ...cached,
  };
}

interface CommitQuery {
  query: string;
  phrases: readonly string[];
  afterMs: number | undefined;
  limit: number;
}

/** Best first. */
export async function findCommits(project: Project, { cache }: Reader, asked: CommitQuery): Promise<RankedRecord[]> {
  const query = parseQuery(asked.query);
  if (!query.terms.length || !(await syncCommits(project, cache))) return [];
  const corpus = commitCorpus(
    cache,
    query.terms.map(({ term }) => term),
  );
  const terms = weigh(query, corpus);
  const looked = lookupTerms(terms, MAX_POSTINGS);
  if (!looked.length) return [];
  const scorer = scorerFor(query, terms, corpus);
  return matchCommits(cache, looked, Math.max(MIN_CANDIDATES, asked.limit * 2), asked.afterMs)
    .filter(({ message }) => asked.phrases.every((phrase) => hasPhrase(message, phrase)))
    .map((commit) => {
      const record = asCommitRecord(commit);
      const { key, id, instantMs } = record;
      return { key, id, instantMs, record, part: undefined, score: scorer({ ...commit, tags: "", cues: "" }) };
    })
    .sort((a, b) => b.score.total - a.score.total)
    .slice(0, asked.limit);
}

/**
 * Commits come after records. One takes the place of a record only if it has more of the query's words. A long history
 * has every common word, so a commit with under half as many as the best record is left out.
 */
export function withCommitsBelow(
  records: readonly RankedRecord[],
  commits: readonly RankedRecord[],
  limit: number,
): RankedRecord[] {
  const kept = [...records];
  const added: RankedRecord[] = [];
  const minWords = (records[0]?.score.matches.length ?? 0) / 2;
  for (const commit of commits.filter(({ score }) => score.matches.length >= minWords)) {
    if (kept.length + added.length >= limit) {
      const last = kept.at(-1);
      const isBetter = last && !last.fusion && commit.score.matches.length > last.score.matches.length;
      if (!isBetter || added.length + 1 > limit * COMMITS_SHARE) break;
      kept.pop();
    }
    added.push(commit);
  }
  return [...kept, ...added];
}

/** The one commit whose hash starts so, with the files that it changed as its `paths`. */
export async function findCommit(project: Project, { cache }: Reader, ref: string): Promise<CachedRecord | undefined> {
  const start = /^\[?([0-9a-f]{4,64})\]?$/i.exec(ref)?.[1]?.toLowerCase();
  const [commit, other] = start && (await syncCommits(project, cache)) ? commitsStartingWith(cache, start, 2) : [];
  if (!commit || other) return undefined;
  return {
    ...asCommitRecord(commit),
    paths: filesOfCommits(project.places.root, [commit.hash])?.get(commit.hash) ?? [],
  };
}
