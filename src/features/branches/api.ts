// The library's types for `diff`.

import type { Kind } from "../../core/records/record.ts";

export interface DiffOptions {
  /** A git ref. The default is the default branch. */
  base?: string | undefined;
}

export interface RecordChange {
  id: string;
  kind: Kind;
  title: string;
  path: string;
  /** The name of the source that it is from. */
  origin?: string;
  /** A record whose keys have changed counts as reworded, and a finished task as retired. */
  change: "added" | "reworded" | "retired" | "removed";
  /** What a rule or a decision no longer does, such as a check of its guard or a path. */
  weakened?: string[];
  /** Set if it is reworded only in its keys. */
  keysOnly?: true;
  /** Its earlier title, if that has changed. */
  was?: string;
  /** The ids of the records that supersede it. */
  by?: string[];
  /** Its paths, guards and the like, for a reader. */
  keys?: string[];
  /** The other author who made this change. It is not in force until the branch is merged. */
  unreviewed?: string;
}

export interface MemoryDiff {
  base: string;
  /** Removed, retired and weakened rules and decisions come first. */
  changes: RecordChange[];
}
