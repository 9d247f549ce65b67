// The library's types for the brief.

export interface BriefOptions {
  budgetTokens?: number | undefined;
  /** Leaves out what this host loads by itself, as its hook does. */
  host?: string | undefined;
  /** Gives instead what an agent is told on touching this file. The text is empty if there is nothing. */
  path?: string | undefined;
}
