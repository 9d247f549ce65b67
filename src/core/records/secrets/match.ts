export const REDACTED = "[REDACTED]";

/** A sure match has a known shape, or looks like nothing but a secret. A doubtful one may be an example or a word. */
export type Grade = "sure" | "doubtful";

/** Where a secret stands in a text. */
export interface SecretMatch {
  start: number;
  end: number;
  /** What to call it in a message, such as "password". */
  sort: string;
  grade: Grade;
}
