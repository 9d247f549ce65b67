// The receipts of each session, in the order in which they were made.
import { type Row, readValue, type State } from "./state.ts";
import { receiptShape, type StoredReceipt } from "./topics.ts";

export function addReceipt(state: State, session: string, atMs: number, receipt: StoredReceipt): void {
  state.run("INSERT INTO receipts VALUES (NULL, ?, ?, ?)", session, atMs, JSON.stringify(receipt));
}

/** Oldest first. */
export function receiptsOf(state: State, session: string): (StoredReceipt & { atMs: number })[] {
  return state
    .all<Row & { at: number }>("SELECT key id, at, value FROM receipts WHERE session = ? ORDER BY key", session)
    .flatMap((row) => {
      const receipt = readValue(state, "receipts", row, receiptShape);
      return receipt ? [{ ...receipt, atMs: row.at }] : [];
    });
}
