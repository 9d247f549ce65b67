// What every write takes and gives back.
import type { Advice } from "./action.ts";
import type { MemoryRecord } from "./record.ts";

export type OneOrMany = string | readonly string[];

/** What every write takes. */
export interface Labels {
  tags?: OneOrMany | undefined;
  /** Globs of the files that the record is about. */
  paths?: OneOrMany | undefined;
  /** `FILE`, `FILE:LINE` or `FILE:FROM-TO`. */
  cites?: OneOrMany | undefined;
}

/** Something that the writer should know or could do better. */
export interface Hint extends Advice {
  code: string;
  message: string;
}

export interface Written extends MemoryRecord {
  /** False if the store already said this. */
  changed: boolean;
  hints: Hint[];
}
