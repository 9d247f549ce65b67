// Finds the records that a prompt is about.

import type { Reader } from "../../../core/project/project.ts";
import { isFinished, STATEMENT_KINDS } from "../../../core/records/record.ts";
import { anyOf } from "../../../core/store/cache/word-queries.ts";
import { parseQuery } from "../../../core/text/query.ts";
import { STATEMENT_TERM } from "../../../core/text/terms.ts";
import {
  firstOf,
  oncePerRecord,
  type RankedRecord,
  type Ranking,
  rankingFor,
  recordsOf,
  retrieve,
} from "../retrieve.ts";
import { canNameSubject, isChatter, isOnTopic, namesSubject } from "./gate.ts";
import type { Recalled } from "./text.ts";

export const MAX_RECORDS = 5;
const MAX_NAMED = 3;
const CANDIDATES = 30;
const MAX_POSTINGS = 3000;
/** A hit that scores less than this share of the best score is not sent merely because the prompt is on topic. */
const MIN_SHARE = 0.45;

/** Old working notes and finished tasks would only mislead. */
export function isRecallable({ record }: RankedRecord): boolean {
  return record.kind !== "handoff" && !isFinished(record.status);
}

/** Statements get a look-up of their own, so that the many logs that mention a subject cannot crowd out its decision. */
function findNamedStatements(reader: Reader, ranking: Ranking): RankedRecord[] {
  const { corpus, terms } = ranking;
  const subjectTerms = terms.filter((term) => canNameSubject(term, corpus));
  const lookup = {
    count: MAX_RECORDS * 2,
    maxPostings: MAX_POSTINGS,
    narrow: (match: string) => `{title tags}: ${match} AND ${anyOf([STATEMENT_TERM])}`,
  };
  const statements = oncePerRecord(retrieve(reader, { ...ranking, terms: subjectTerms }, lookup));
  const named = statements.filter(({ score }) => namesSubject(score, terms, corpus, true));
  return firstOf(recordsOf(reader, named), MAX_NAMED, isRecallable);
}

/** `best` holds a prompt's highest-scoring hits, for the receipt. `wanted` holds the records that are worth sending. */
export function findRecords(reader: Reader, prompt: string): { best: RankedRecord[]; wanted: RankedRecord[] } {
  const query = parseQuery(prompt);
  if (isChatter(query.terms)) return { best: [], wanted: [] };
  const ranking = rankingFor(reader, query);
  const { corpus, terms } = ranking;
  const ranked = oncePerRecord(retrieve(reader, ranking, { count: CANDIDATES, maxPostings: MAX_POSTINGS }));
  const best = firstOf(recordsOf(reader, ranked), MAX_RECORDS, isRecallable);

  const totals = ranked.map(({ score }) => score.total);
  const onTopic = isOnTopic(terms, totals, corpus);
  const minScore = (totals[0] ?? 0) * MIN_SHARE;
  const isWanted = ({ score, record }: RankedRecord): boolean =>
    (onTopic && score.total >= minScore) || namesSubject(score, terms, corpus, STATEMENT_KINDS.includes(record.kind));

  const named = findNamedStatements(reader, ranking);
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
