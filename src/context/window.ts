import type { Outcome } from "./receipt.ts";

/** What one agent has been sent since its last compaction: each record's form, and its digest at the time. */
export type Window = Record<string, { outcome: Exclude<Outcome, "dropped">; digest: string; path: string }>;
