// The library's types for the brief.

export interface BriefOptions {
  budgetTokens?: number | undefined;
  /** Leaves out what this host loads by itself, as its hook does. */
  host?: string | undefined;
}
