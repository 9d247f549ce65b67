// The types that synthesis passes around: what was said in a chat or log, and what it is taken to claim.

import { type KeyWords, keyWordsOf } from "../../core/text/compare.ts";
export const DRAFT_KINDS = ["rule", "decision", "fact"] as const;
export type DraftKind = (typeof DRAFT_KINDS)[number];

/** One message of a chat, or one section of a log. */
export interface Remark {
  /** The chat's or the log's id. */
  source: string;
  by: "person" | "agent";
  /** Which of a log's sections it is. */
  section?: string;
  text: string;
}

/** What a remark is taken to say: a record to draft, or a line for the summary. */
export interface Claim {
  kind: DraftKind | "summary";
  title: string;
  why?: string | undefined;
  /** The remark's exact words. */
  quote: string;
  remark: Remark;
  /** The summary's line that it outdates. */
  replaces?: string | undefined;
}

/** Returns the key words of a claim's title and of its quote. A match with either identifies the claim. */
export function claimWords({ title, quote }: Pick<Claim, "title" | "quote">): KeyWords[] {
  return [title, quote].map(keyWordsOf);
}
