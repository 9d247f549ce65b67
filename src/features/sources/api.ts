// The library's types for sources.

import type { RecordChange } from "../branches/api.ts";

export interface SourceOptions {
  /** The default is the last part of the address. */
  name?: string | undefined;
  /** A branch, a tag or a whole commit hash. The default is the source's default branch. */
  ref?: string | undefined;
  /** Take only the records that have one of these tags. */
  tags?: string | readonly string[] | undefined;
}

export interface SourceUpdateOptions {
  /** The default is every source. */
  name?: string | undefined;
  /** Only say what would change. */
  check?: boolean | undefined;
}

export interface Source {
  name: string;
  /** A git URL, or a folder from the project's root. */
  address: string;
  ref?: string | undefined;
  tags?: string[] | undefined;
  /** The commit that the copy is of. It is null for a folder that is in no repository. */
  commit: string | null;
  records: number;
  /** Whether an update would change the copy's records. It is null if the source could not be read. */
  behind: boolean | null;
  /** Why the source could not be read. */
  error?: string;
  /** What the call changed in the copy, or else what an update would. */
  changes: RecordChange[];
  /** What was left out, and which of this project's records override one that changed. */
  notes: string[];
}

/** These alone use the network, through the person's own git. */
export interface Sources {
  add(address: string, options?: SourceOptions): Promise<Source>;
  /** A source that cannot be read keeps its copy, and has an `error`. */
  update(options?: SourceUpdateOptions): Promise<Source[]>;
  list(): Promise<Source[]>;
  remove(name: string): Promise<Source>;
}
