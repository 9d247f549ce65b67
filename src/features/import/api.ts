// The library's types for import and export.
import type { Kind, Problem } from "../../core/records/record.ts";
import type { OneOrMany } from "../../core/records/written.ts";

export interface ImportOptions {
  /** By default, memslip imports every source that it finds for this project and this person. */
  paths?: OneOrMany | undefined;
  /** Copy Markdown too, rather than link it. */
  copy?: boolean | undefined;
  /** Copy what `paths` name into the repository, although it lies outside the project or git ignores it. */
  share?: boolean | undefined;
  /** Send the rules that `paths` name even to hosts that have instructions of their own. */
  allHosts?: boolean | undefined;
  /** Bring copied tasks in line with their originals, where those have changed. */
  update?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface ImportResult {
  sources: Found[];
  problems: Problem[];
  dryRun: boolean;
  /** With `update`: how many copied tasks were brought in line. */
  updated?: number;
}

export interface ExportOptions {
  /** The default is `md`. */
  format?: "md" | "json" | undefined;
  /** Also private records and past chats. */
  private?: boolean | undefined;
}

/** One line of an import's summary. */
export interface Found {
  /** The file or folder, as the person would name it. */
  source: string;
  format: string;
  how: "linked" | "copied";
  /** All of its records are private. */
  private: boolean;
  /** Set if some of its records are shared and this many are private. */
  keptPrivate?: number | undefined;
  /** Set if importing it with `share` would put private records in the repository. */
  canBeShared?: true | undefined;
  /** The hosts in use that are not sent its rules, since they have instructions of their own. */
  heldBackFrom?: string[] | undefined;
  /** Its records by kind, as the store has them afterwards, whether or not they were there already. */
  counts: Partial<Record<Kind, number>>;
  /** Set if this many of its rules, decisions and facts are no longer in force. A dry run cannot tell. */
  retired?: number | undefined;
  /** How many of them this run added. */
  added: number;
  /** How many secrets were taken out of what was copied. */
  redacted: number;
}
