import type { Reader } from "../../core/project/project.ts";
import type { Kind } from "../../core/records/record.ts";
import type { Hint } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { normalised } from "../../core/text/compare.ts";
import { resemblance } from "../../core/text/subject.ts";
import { termsOf } from "../../core/text/terms.ts";
import { rankingForTerms, retrieve } from "../search/retrieve.ts";

export const REPEATED: Hint = { code: "repeat", message: "Memory already holds this, so nothing was added." };

/** Returns the live records of a kind that have this title. */
export function findByTitle({ select, nowMs }: Reader, kind: Kind, title: string): CachedRecord[] {
  const wanted = normalised(title);
  return select({ kinds: [kind], liveAtMs: nowMs, sameness: wanted.slice(0, 60) }).filter(
    (record) => normalised(record.title) === wanted,
  );
}

/** The live records whose titles closely resemble this one, closest first. */
export function resembling(reader: Reader, kinds: readonly Kind[], title: string): CachedRecord[] {
  const terms = [...new Set(termsOf(title))].slice(0, 24);
  const filter = { kinds, liveAtMs: reader.nowMs };
  const lookup = { count: 30, filter, narrow: (match: string) => `title: ${match}` };
  const keys = retrieve(reader, rankingForTerms(reader, terms), lookup).map(({ key }) => key);
  return reader
    .select({ keys, withoutBody: true })
    .map((record) => ({ record, score: resemblance(title, record.title) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ record }) => record);
}
