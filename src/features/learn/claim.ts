// The types that synthesis passes around: what was said in a chat or log, and what it is taken to claim.

import { oneLine, printable } from "../../core/records/lines.ts";
import { type KeyWords, keyWordsOf } from "../../core/text/compare.ts";
export const DRAFT_KINDS = ["rule", "decision", "fact"] as const;
export type DraftKind = (typeof DRAFT_KINDS)[number];

/** A `session` is known only from its host's transcript. A `chat` is one that memslip has kept. */
export type SourceKind = "chat" | "session" | "log" | "commit" | "branch";

/** One message, a line of an error, a section of a log, or a commit's message. */
export interface Remark {
  source: string;
  sourceKind: SourceKind;
  atMs: number;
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

/** A shorter quote would be found in almost any source. */
export const MIN_QUOTE_BYTES = 12;

/** A quote is in its source if this form of it is in this form of that. */
export function comparableQuote(text: string): string {
  return oneLine(printable(text)).normalize("NFC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** Returns the key words of a claim's title and of its quote. A match with either identifies the claim. */
export function claimWords({ title, quote }: Pick<Claim, "title" | "quote">): KeyWords[] {
  return [title, quote].map(keyWordsOf);
}
