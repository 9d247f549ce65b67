// An importer reads one foreign format: text in, records out. Linked files are read this way on every change.

import type { GuardFields } from "../records/guard.ts";
import type { FactType, Kind, Priority, Report, TaskStatus } from "../records/record.ts";
import type { NewItem, TaskChange } from "../records/tasks/checklist.ts";
import type { Zone } from "../records/times.ts";

export interface Source {
  /** With forward slashes: from the project's root, or for a file outside it, the last few parts of its path. */
  path: string;
  /** Decoded, with no BOM, and with the file's own line ends. */
  text: string;
  /** The paths of the other files in its folder and in the folders beside that, so that links can be resolved. */
  neighbours(): readonly string[];
  /** The text of another small file, such as a tool's settings. Its path is written as `path` is. */
  otherFile?: ((path: string) => string | undefined) | undefined;
  /** The instruction file that takes this one in with an `@` line. */
  includedBy?: string | undefined;
  zone: Zone;
  report: Report;
}

/** Names a record: by its `key`, in this file or in the one at `path`. */
export interface Ref {
  path?: string;
  key: string;
  /** Set instead if the source names the record by memslip's id. */
  id?: string | undefined;
}

export interface Imported {
  /** Unique in its file, and unchanged when other records are added to it. "" for a file that is one record. */
  key: string;
  /** An id that is written in the source. Otherwise the id is derived from the path and the key. */
  id?: string | undefined;
  kind: Kind;
  title: string;
  body: string;
  /**
   * The lines that the record covers, from 1 and inclusive. All of their words must be in its title, body or fields.
   */
  line: number;
  endLine: number;
  /** A date or time as `parseTime` gives it. It is left out rather than guessed. */
  created?: string | undefined;
  tags?: string[] | undefined;
  paths?: string[] | undefined;
  supersedes?: Ref[] | undefined;
  amends?: Ref[] | undefined;
  /**
   * Set on a decision that is not in force. One that is `superseded` keeps its place among its successors and
   * predecessors. Any other is kept as knowledge.
   */
  standing?: "superseded" | "not-in-force" | undefined;
  supersededBy?: Ref[] | undefined;
  amendedBy?: Ref[] | undefined;
  type?: FactType | undefined;
  /** A fact about the person, which is never copied into shared memory. */
  isPersonal?: boolean | undefined;
  guard?: GuardFields | undefined;
  /** What the source does and the record does not. It is said once, by `import`. */
  leftOut?: string | undefined;
  status?: TaskStatus | undefined;
  priority?: Priority | undefined;
  parent?: Ref | undefined;
  after?: Ref[] | undefined;
  blocker?: string | undefined;
  completed?: string | undefined;
  trackerId?: string | undefined;
  /** Other keys that this task has had, whose ids an `(AFTER: …)` mark may name. */
  spareKeys?: string[] | undefined;
  ordinal?: number | undefined;
  notReady?: string | undefined;
  notBefore?: string | undefined;
}

export interface Importer {
  /** For the summary, as in "ADR folder". */
  name: string;
  /** Set for a format that only agents write. */
  isByAgent?: boolean;
  /** Set for a format of tasks. A large file of those is many records, and slow to index. */
  holdsTasks?: boolean;
  /**
   * Whether a path alone shows that a file is of this format. If so, what to link: the file, or the folder in which
   * later ones will appear. This is how sources are found, so it must not claim ordinary files.
   */
  claims(path: string): string | undefined;
  /** The files and folders that a file shows to be of this format, although their own paths do not. */
  leadsTo?(path: string, readText: () => string): string[];
  /**
   * Whether a file has this format's structure. It is asked for a file that the person named and no importer claims.
   */
  recognises?(source: Source): boolean;
  /** Lines that no record covers are kept as knowledge, so a reader need not force everything into a record. */
  read(source: Source): Imported[];
  /**
   * Returns the text with one task's status changed and every other line's bytes kept. `undefined` leaves the change to
   * the checklist code.
   */
  changeTask?(source: Source, key: string, change: TaskChange): string | undefined;
  /** Where a task's file goes with that change, if the tracker files tasks by their status. */
  moveTask?(source: Source, change: TaskChange): string | undefined;
  /** Like `changeTask`, for its priority. */
  changePriority?(source: Source, key: string, priority: Priority): string | undefined;
  /** Like `changeTask`, for a new last step. */
  addStep?(source: Source, key: string, step: NewItem): string | undefined;
}
