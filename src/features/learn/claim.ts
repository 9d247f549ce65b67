import { type KeyWords, keyWordsOf } from "../../core/text/compare.ts";
export const DRAFT_KINDS = ["rule", "decision", "fact"] as const;
export type DraftKind = (typeof DRAFT_KINDS)[number];

/** One message of a chat, or one section of a log. */
export interface Statement {
  /** The chat's or the log's id. */
  source: string;
  by: "person" | "agent";
  /** Which of a log's sections it is. */
  section?: string;
  text: string;
}

/** What a statement is taken to say: a record to draft, or a line for the summary. */
export interface Claim {
  kind: DraftKind | "summary";
  title: string;
  why?: string | undefined;
  /** Word for word from the statement. */
  quote: string;
  statement: Statement;
  /** The summary's line that it outdates. */
  replaces?: string | undefined;
}

/** A claim is known by its title or by its quote. */
export function claimWords({ title, quote }: Pick<Claim, "title" | "quote">): KeyWords[] {
  return [title, quote].map(keyWordsOf);
}
