// The library's types for the brief.

export interface BriefOptions {
  budgetTokens?: number | undefined;
}
