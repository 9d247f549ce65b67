// Deletes the state's rows that are older than their topic allows.
import type { State } from "./state.ts";
import { ALL_TOPICS } from "./topics.ts";

export interface Span {
  fromMs: number;
  toMs: number;
}

/** What is older than `beforeMs` has expired, unless its date is in `spared`. */
export interface Expiry {
  beforeMs: number;
  spared: Span;
}

const EXPIRED = "at < ? AND at NOT BETWEEN ? AND ?";

export type Expiries = Record<"receiptDays" | "chatDays", Expiry>;

export function pruneRows(state: State, expiries: Expiries, nowMs: number): void {
  for (const [setting, { beforeMs, spared }] of Object.entries(expiries)) {
    const names = ALL_TOPICS.filter(({ keptFor }) => keptFor.some((each) => each === setting)).map(({ name }) => name);
    const sql = `DELETE FROM entries WHERE topic IN (SELECT value FROM json_each(?)) AND ${EXPIRED}`;
    state.run(sql, JSON.stringify(names), beforeMs, spared.fromMs, spared.toMs);
  }
  const { beforeMs, spared } = expiries.receiptDays;
  // Keys rise with time, so the first receipt usually tells that there is no need to read the rest.
  const firstMs = state.get<{ at: number }>("SELECT at FROM receipts ORDER BY key LIMIT 1")?.at ?? nowMs;
  if (firstMs < beforeMs || firstMs > nowMs)
    state.run(`DELETE FROM receipts WHERE ${EXPIRED}`, beforeMs, spared.fromMs, spared.toMs);
}
