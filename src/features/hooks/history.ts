// The lessons of git's history that a file or a prompt calls for.

import { type Lesson, standingLessons } from "../../core/store/cache/commits.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { parseQuery } from "../../core/text/query.ts";
import { asCommitRecord } from "../search/history/commits.ts";
import { asksFor } from "../search/history/lessons.ts";
import { assembleLessons } from "./action-text.ts";
import { notInWindow } from "./far-back.ts";
import { budgetOf, type HookTurn, send } from "./turn.ts";

export const MAX_LESSONS_SENT = 2;
const MAX_COMPARED = 400;

/** The record's body is the lesson alone. */
export function asLessonRecord({ hash, date, text }: Pick<Lesson, "hash" | "date" | "text">): CachedRecord {
  return { ...asCommitRecord({ hash, date, author: "", message: text }), body: text };
}

/** The record is noted as seen, so that the window can keep track of it. */
function asRecord({ reader }: HookTurn, lesson: Pick<Lesson, "hash" | "date" | "text">): CachedRecord {
  const record = asLessonRecord(lesson);
  reader.seen.set(record.id, record);
  return record;
}

/** A commit that was made during this session is most likely the agent's own. */
function lessonsBefore({ hasLessons, reader, session }: HookTurn, count: number, file?: string) {
  const lessons = hasLessons ? standingLessons(reader.cache, count, file) : [];
  return lessons.filter(({ date }) => session.compactions > 0 || Date.parse(date) <= session.startedMs);
}

export function lessonsForFile(turn: HookTurn, file: string): CachedRecord[] {
  return lessonsBefore(turn, MAX_LESSONS_SENT, file).map((each) => asRecord(turn, each));
}

export function recallHistory(turn: HookTurn, prompt: string): void {
  const lessons = lessonsBefore(turn, MAX_COMPARED);
  const terms = new Set(lessons.length ? parseQuery(prompt).terms.map(({ term }) => term) : []);
  const wanted = lessons
    .filter(({ subjects }) => subjects.some((subject) => asksFor(terms, subject)))
    .slice(0, MAX_LESSONS_SENT);
  const unseen = notInWindow(
    turn,
    wanted.map((each) => asRecord(turn, each)),
  );
  if (unseen.length) send(turn, assembleLessons("history", unseen, budgetOf(turn, turn.project.config.budgets.recall)));
}
