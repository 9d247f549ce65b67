import type { Kind } from "../../core/records/record.ts";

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
  /** Its records by kind, whether or not they were there already. */
  counts: Partial<Record<Kind, number>>;
  /** How many of them this run added. */
  added: number;
  /** How many secrets were taken out of what was copied. */
  redacted: number;
}
