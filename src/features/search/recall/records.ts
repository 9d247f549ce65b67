import type { Reader } from "../../../core/project/project.ts";
import { isFinished, STATEMENT_KINDS } from "../../../core/records/record.ts";
import { anyOf } from "../../../core/store/cache/word-queries.ts";
import { parseQuery } from "../../../core/text/query.ts";
import { STATEMENT_TERM } from "../../../core/text/terms.ts";
import { firstOf, oncePerRecord, type RankedRecord, rankingFor, recordsOf, retrieve } from "../retrieve.ts";
import { canNameSubject, isChatter, isOnTopic, namesSubject } from "./gate.ts";
import type { Recalled } from "./text.ts";

export const MAX_RECORDS = 5;
const MAX_NAMED = 3;
const CANDIDATES = 30;
const MAX_POSTINGS = 3000;
/** A hit that scores under this share of the best is only along for the ride. */
const MIN_SHARE = 0.45;

/** Old working notes and finished tasks would only mislead. */
export function isRecallable({ record }: RankedRecord): boolean {
  return record.kind !== "handoff" && !isFinished(record.status);
}

/** The best hits for a prompt, and those of them that it is really about. */
export function recordsFor(reader: Reader, prompt: string): { best: RankedRecord[]; wanted: RankedRecord[] } {
  const query = parseQuery(prompt);
  if (isChatter(query.terms)) return { best: [], wanted: [] };
  const ranking = rankingFor(reader, query);
  const { corpus, terms } = ranking;
  const ranked = oncePerRecord(retrieve(reader, ranking, { count: CANDIDATES, maxPostings: MAX_POSTINGS }));
  const best = firstOf(recordsOf(reader, ranked), MAX_RECORDS, isRecallable);
  const onTopic = isOnTopic(
    terms,
    ranked.map((each) => each.score.total),
    corpus,
  );
  const isWanted = ({ score: own, record }: RankedRecord): boolean =>
    (onTopic && own.total >= (ranked[0]?.score.total ?? 0) * MIN_SHARE) ||
    namesSubject(own, terms, corpus, STATEMENT_KINDS.includes(record.kind));

  // A decision must not be crowded out by the many logs that mention its subject.
  const telling = terms.filter((term) => canNameSubject(term, corpus));
  const standing = oncePerRecord(
    retrieve(
      reader,
      { ...ranking, terms: telling },
      {
        count: MAX_RECORDS * 2,
        maxPostings: MAX_POSTINGS,
        narrow: (match) => `{title tags}: ${match} AND ${anyOf([STATEMENT_TERM])}`,
      },
    ),
  );
  const named = firstOf(
    recordsOf(
      reader,
      standing.filter((each) => namesSubject(each.score, terms, corpus, true)),
    ),
    MAX_NAMED,
    isRecallable,
  );
  const others = best.filter((hit) => isWanted(hit) && !named.some(({ record }) => record.id === hit.record.id));
  return { best, wanted: [...named, ...others].slice(0, MAX_RECORDS) };
}

export function recalledOf({ select }: Reader, { record, part, score, replaces, similarity }: RankedRecord): Recalled {
  return {
    record,
    part,
    matches: score.matches,
    byMeaning: similarity !== undefined,
    replaces: replaces && select({ ids: [replaces], withoutBody: true })[0]?.title,
  };
}
