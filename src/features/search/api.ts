// The library's types for finding records.
import type { Kind, MemoryRecord } from "../../core/records/record.ts";

export interface ListOptions {
  kind?: Exclude<Kind, "commit"> | undefined;
  /** Also retired and finished records. */
  all?: boolean | undefined;
  /** Only records that are about this file or folder, by their `paths` or `cites`. */
  path?: string | undefined;
  tag?: string | undefined;
  /** Only records created on or after this date. */
  since?: string | undefined;
}

export interface SearchOptions extends Pick<ListOptions, "all" | "since"> {
  kind?: Kind | undefined;
  tagsOnly?: boolean | undefined;
  /** The default is 10. */
  limit?: number | undefined;
  explain?: boolean | undefined;
}

/** The parts that add up to a hit's score by keywords. */
export interface Explanation {
  terms: { word: string; term: string; in: ("tags" | "when" | "title" | "body")[]; passages: number; points: number }[];
  /** The points for terms that stand close together. `wordOrder` is for terms that are adjacent as in the query. */
  closeness: number;
  wordOrder: number;
  /** If anything was close in meaning, the score comes from the passage's places in the two rankings instead. */
  fusion?: { wordRank?: number; meaningRank?: number; similarity?: number };
}

export interface Hit extends MemoryRecord {
  score: number;
  snippet: string;
  /** What reading it would cost: the record, or for a long document the passage. */
  tokens: number;
  /** Where the passage of a long document lies in its file. */
  lines?: { from: number; to: number };
  /** The superseded record that matched, if this hit stands in for one. */
  replaces?: string;
  /** Words that had no hits, and what was searched for instead. */
  corrected?: Record<string, string>;
  explanation?: Explanation;
}
