// On a branch where someone else has changed rules or decisions, the index holds the earlier versions in their place:
// this person's own on the branch, or else the mainline's.
// The guards that a stash or a stopped rebase has put away are held in the same way.

import type { Config } from "../../records/config.ts";
import type { ParsedRecord } from "../../records/record.ts";
import type { Database } from "../sqlite.ts";
import { readMeta } from "./cache.ts";

/** The mainline's versions are filed under this name, which no real folder can have. */
export const MAINLINE_FOLDER = "\x01mainline";

export interface UnreviewedChange {
  id: string;
  kind: string;
  /** The branch's title for a record that it adds or changes, and otherwise the mainline's. */
  title: string;
  change: "added" | "changed" | "retired";
  author: string;
  /** What an added record would retire. */
  supersedes: string[];
}

export interface Unreviewed {
  /** What this was worked out from. */
  mark: string;
  /** The files in which an edit here, or the undoing of one, would change the outcome. */
  watched: string[];
  /** The files whose records are not in force, and the ids of the mainline's records that stand in for them. */
  paths: string[];
  keptIds: string[];
  /** The mainline's name. */
  base: string;
  changes: UnreviewedChange[];
  /** The earlier values of the settings that another author has changed. */
  settings?: Partial<Config> | undefined;
}

export function unreviewedIn(cache: Database): Unreviewed | undefined {
  return readMeta<Unreviewed>(cache, "unreviewed");
}

/** A file's records as they are to be indexed. */
export function withoutUnreviewed(
  unreviewed: Unreviewed | undefined,
  path: string,
  records: ParsedRecord[],
): ParsedRecord[] {
  if (!unreviewed?.paths.includes(path)) return records;
  return records
    .filter(({ id, status }) => !unreviewed.keptIds.includes(id) && status !== "forgotten")
    .map((record) => (record.kind === "task" ? record : { ...record, status: "unreviewed" }));
}
