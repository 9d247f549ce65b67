// Finds the records that a prompt is about.

import type { Reader } from "../../../core/project/project.ts";
import { isOutOfForce } from "../../../core/records/decision-status/marks.ts";
import { isFinished } from "../../../core/records/record.ts";
import { hasEndedAtSource } from "../../../core/records/tasks/copied-tasks.ts";
import { trackerIdsIn } from "../../../core/records/tasks/tracker-ids.ts";
import { anyOf } from "../../../core/store/cache/word-queries.ts";
import { parseQuery } from "../../../core/text/query.ts";
import { STATEMENT_TERM } from "../../../core/text/terms.ts";
import {
  firstOf,
  namedTasks,
  oncePerRecord,
  type RankedRecord,
  type Ranking,
  rankingFor,
  recordsOf,
  retrieve,
} from "../retrieve.ts";
import { isGeneric, isOnTopic, namesSubject } from "./gate.ts";
import { marginOf } from "./statement-gate.ts";
import type { Recalled } from "./text.ts";

export const MAX_RECORDS = 5;
const MAX_NAMED = 3;
const CANDIDATES = 30;
const SHORT_CANDIDATES = 12;
const MAX_POSTINGS = 3000;
/** A hit that scores less than this share of the best score is not sent merely because the prompt is on topic. */
const MIN_SHARE = 0.45;

/** Old working notes, finished tasks and decisions that are not in force would only mislead. */
export function isRecallable({ record }: RankedRecord): boolean {
  return record.kind !== "handoff" && !isFinished(record.status) && !isOutOfForce(record) && !hasEndedAtSource(record);
}

/** Statements and records with `when` get a look-up of their own, so that the many logs on a subject cannot crowd them out. */
function findCalledFor(reader: Reader, ranking: Ranking): RankedRecord[] {
  const { corpus, terms } = ranking;
  const narrow = (match: string): string => `(${match} AND ${anyOf([STATEMENT_TERM])}) OR cues: ${match}`;
  const ranked = retrieve(reader, ranking, { count: SHORT_CANDIDATES, maxPostings: MAX_POSTINGS, narrow });
  const hits = [...recordsOf(reader, oncePerRecord(ranked))].map((hit) => {
    // A successor is judged by the words of the record that matched.
    const [matched = hit.record] = hit.replaces ? reader.select({ ids: [hit.replaces] }) : [];
    return { hit, margin: marginOf(matched, hit.score.matches, terms, corpus) };
  });
  const passing = hits.filter(({ margin }) => margin > 0).sort((a, b) => b.margin - a.margin);
  return passing.slice(0, MAX_NAMED).map(({ hit }) => hit);
}

/** `best` holds a prompt's highest-scoring hits, for the receipt. `wanted` holds the records that are worth sending. */
export function findRecords(reader: Reader, prompt: string): { best: RankedRecord[]; wanted: RankedRecord[] } {
  const query = parseQuery(prompt);
  const tasks = namedTasks(reader, trackerIdsIn(prompt)).slice(0, MAX_NAMED);
  if (isGeneric(query.terms)) return { best: [], wanted: tasks };
  const ranking = rankingFor(reader, query);
  const { corpus, terms } = ranking;
  const ranked = oncePerRecord(retrieve(reader, ranking, { count: CANDIDATES, maxPostings: MAX_POSTINGS }));
  const best = firstOf(recordsOf(reader, ranked), MAX_RECORDS, isRecallable);

  const totals = ranked.map(({ score }) => score.total);
  const onTopic = isOnTopic(terms, totals, corpus);
  const minScore = (totals[0] ?? 0) * MIN_SHARE;
  const isWanted = ({ score }: RankedRecord): boolean =>
    (onTopic && score.total >= minScore) || namesSubject(score, terms, corpus);

  const named = [...tasks, ...findCalledFor(reader, ranking)];
  const others = best.filter((hit) => isWanted(hit) && !named.some(({ record }) => record.id === hit.record.id));
  return { best, wanted: [...named, ...others].slice(0, MAX_RECORDS) };
}

export function toRecalled({ select }: Reader, { record, part, score, replaces, similarity }: RankedRecord): Recalled {
  return {
    record,
    part,
    matches: score.matches,
    byMeaning: similarity !== undefined,
    replaces: replaces && select({ ids: [replaces], withoutBody: true })[0]?.title,
  };
}
