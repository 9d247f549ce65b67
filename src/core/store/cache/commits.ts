// Git's history in the cache: every recent commit, for search, and the few that hold a lesson, for the hooks.

import type { Corpus } from "../../text/rank.ts";
import type { Database } from "../sqlite.ts";
import { parseCached } from "./cache.ts";
import { anyOf } from "./word-queries.ts";

export interface CachedCommit {
  hash: string;
  date: string;
  author: string;
  message: string;
  /** The terms of its subject and of the rest, each joined by spaces. */
  title: string;
  body: string;
}

export interface Lesson {
  hash: string;
  date: string;
  /** The hash of the commit that this one reverts, or its start. */
  undoes: string | null;
  /** The subject of the change that this one reverts or, if it has no text, brings back. */
  change: string | null;
  /** What to send. It is empty for a revert that teaches nothing, and is kept only for what it undoes. */
  text: string;
  /** For each thing that it is about, the terms. */
  subjects: string[][];
  files: string[];
}

export function commitHashes(cache: Database): Set<string> {
  return new Set(cache.all<{ hash: string }>("SELECT hash FROM commits").map(({ hash }) => hash));
}

export function addCommits(cache: Database, commits: readonly CachedCommit[]): void {
  for (const { hash, date, author, message, title, body } of commits) {
    if (cache.get("SELECT 1 FROM commits WHERE hash = ?", hash)) continue;
    const values = [hash, Date.parse(date) || 0, date, author, message, title, body];
    const key = cache.run("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", ...values);
    cache.run("INSERT INTO commit_words (rowid, title, body) VALUES (?, ?, ?)", key, title, body);
  }
}

export function removeCommits(cache: Database, hashes: readonly string[]): void {
  const where = "FROM commits WHERE hash IN (SELECT value FROM json_each(?))";
  const list = JSON.stringify(hashes);
  cache.run(
    `INSERT INTO commit_words (commit_words, rowid, title, body) SELECT 'delete', key, title, body ${where}`,
    list,
  );
  cache.run(`DELETE ${where}`, list);
}

export function commitsStartingWith(cache: Database, start: string, count: number): CachedCommit[] {
  return cache.all("SELECT * FROM commits WHERE hash >= ? AND hash < ? LIMIT ?", start, `${start}~`, count);
}

export function commitCorpus(cache: Database, terms: readonly string[]): Corpus {
  const sql = "SELECT term, doc FROM commit_terms WHERE term IN (SELECT value FROM json_each(?))";
  const counts = cache.all<{ term: string; doc: number }>(sql, JSON.stringify(terms));
  const { passages = 0, chars = 0 } =
    cache.get<{ passages: number; chars: number }>(
      "SELECT count(*) passages, avg(length(title) + length(body)) chars FROM commits",
    ) ?? {};
  // A term and its space come to about six characters.
  return { passages, averageLength: chars / 6 || 1, counts: new Map(counts.map(({ term, doc }) => [term, doc])) };
}

/** The commits that best match any of some terms. */
export function matchCommits(cache: Database, terms: readonly string[], count: number, afterMs = -1): CachedCommit[] {
  const sql = `SELECT commits.* FROM commit_words JOIN commits ON key = commit_words.rowid
    WHERE commit_words MATCH ? AND instant > ? ORDER BY bm25(commit_words, 2, 1), instant DESC, hash LIMIT ?`;
  return cache.all(sql, anyOf(terms), afterMs, count);
}

/** Adds lessons, and removes those of the commits in `gone`. Without `gone`, all earlier lessons are removed. */
export function changeLessons(cache: Database, added: readonly Lesson[], gone?: readonly string[]): void {
  if (gone) cache.run("DELETE FROM lessons WHERE hash IN (SELECT value FROM json_each(?))", JSON.stringify(gone));
  else cache.run("DELETE FROM lessons");
  for (const { hash, date, undoes, change, text, subjects, files } of added) {
    const values = [
      hash,
      Date.parse(date) || 0,
      date,
      undoes,
      change,
      text,
      JSON.stringify(subjects),
      `\n${files.join("\n")}\n`,
    ];
    cache.run("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...values);
  }
}

/** Newest first, without those whose change has since been brought back. With a file, only those that changed it. */
export function standingLessons(
  cache: Database,
  count: number,
  file?: string,
): Omit<Lesson, "files" | "undoes" | "change">[] {
  const sql = `SELECT hash, date, text, subjects FROM lessons WHERE text != '' AND instr(files, ?)
    AND substr(hash, 1, 7) NOT IN (SELECT substr(undoes, 1, 7) FROM lessons WHERE undoes IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM lessons later WHERE later.change = lessons.change AND later.text = '' AND later.instant >= lessons.instant)
    ORDER BY instant DESC, hash LIMIT ?`;
  return cache
    .all<Pick<Lesson, "hash" | "date" | "text"> & { subjects: string }>(sql, file ? `\n${file}\n` : "\n", count)
    .map((row) => ({ ...row, subjects: parseCached(row.subjects) }));
}
