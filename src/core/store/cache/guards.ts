// The guards in force, kept in one piece so that a hook reads them all with one query.

import type { CompiledGlob } from "../../records/globs.ts";
import type { GuardFields } from "../../records/guard.ts";
import { MEMORY_FOLDER } from "../../records/layout.ts";
import type { Database } from "../sqlite.ts";
import { readMeta } from "./cache.ts";

export interface Guard extends GuardFields {
  id: string;
  /** The record's `paths`, compiled. With none, it holds for the whole project. */
  globs: CompiledGlob[];
  /** For a guard of a project below: that project's folder. It forbids only the commands that run there. */
  within?: string | undefined;
  /** The folders whose files and commands it leaves alone, because a project there has overridden it. */
  except?: string[] | undefined;
}

export function guardsInForce(cache: Database): Guard[] {
  return readMeta<Guard[]>(cache, "guards") ?? [];
}

/** Changes whenever the guards in force do. */
export function guardsMark(cache: Database): string {
  return readMeta<string>(cache, "guards-mark") ?? "";
}

/** The files of the decisions that are guards. A check of folders covers the rules' files, and not these. */
export function guardingDecisionFiles(cache: Database): string[] {
  return readMeta<string[]>(cache, "guarding-decisions") ?? [];
}

/** The files of the guards in force that are in the repository. */
export function guardFiles(cache: Database): string[] {
  const sql = `SELECT fields ->> 'path' path FROM links JOIN records ON key = record
    WHERE relation = 'guard' AND live = 1 AND scope = 'shared' AND fields ->> 'path' LIKE '%${MEMORY_FOLDER}/%'`;
  return cache.all<{ path: string }>(sql).map(({ path }) => path);
}
