// The receipts of each session, in the order in which they were made.
import type { Cause, Receipt, ReceiptItem } from "../budget/receipt.ts";
import { type Row, readValue, type State } from "./state.ts";
import { receiptShape, type StoredReceipt } from "./topics.ts";

export function addReceipt(state: State, session: string, atMs: number, receipt: StoredReceipt): void {
  state.run("INSERT INTO receipts VALUES (NULL, ?, ?, ?)", session, atMs, JSON.stringify(receipt));
}

/** How version 0.1.0 began the reason for each cause. */
const OLD_REASONS: Readonly<Record<string, Cause>> = {
  "over budget": "over-budget",
  "too weak": "weak-match",
  "searched by": "weak-match",
  "already in": "in-window",
  "holds for some": "waits-for-path",
  "the host loads": "loaded-by-host",
};

/** Gives a cause to each item of a receipt that was stored without them. */
export function withCauses<Stored extends Pick<StoredReceipt, "items">>(
  receipt: Stored,
): Omit<Stored, "items"> & Pick<Receipt, "items"> {
  const items = receipt.items.map((item): ReceiptItem => {
    const [, byReason] = Object.entries(OLD_REASONS).find(([start]) => item.reason.startsWith(start)) ?? [];
    return { ...item, cause: item.cause ?? byReason ?? (item.outcome === "dropped" ? "source-ended" : "chosen") };
  });
  return { ...receipt, items };
}

/** A receipt as a session keeps it. */
export type KeptReceipt = Omit<StoredReceipt, "items"> & Pick<Receipt, "items"> & { atMs: number };

/** Oldest first. */
export function receiptsOf(state: State, session: string): KeptReceipt[] {
  return state
    .all<Row & { at: number }>("SELECT key id, at, value FROM receipts WHERE session = ? ORDER BY key", session)
    .flatMap((row) => {
      const receipt = readValue(state, "receipts", row, receiptShape);
      return receipt ? [{ ...withCauses(receipt), atMs: row.at }] : [];
    });
}

/** Every session's receipts without their contents, oldest first. */
export function receiptHeads(state: State): { key: number; session: string; atMs: number }[] {
  return state.all("SELECT key, session, at atMs FROM receipts ORDER BY key");
}

export function receiptAt(state: State, key: number): Omit<KeptReceipt, "atMs"> | undefined {
  const row = state.get<Row>("SELECT key id, value FROM receipts WHERE key = ?", key);
  const receipt = row && readValue(state, "receipts", row, receiptShape);
  return receipt && withCauses(receipt);
}

/** Takes the words of some forgotten records out of the receipts, which still say that they were sent. */
export function dropSentWords(state: State, ids: readonly string[]): void {
  for (const id of ids)
    for (const row of state.all<Row>("SELECT key id, value FROM receipts WHERE instr(value, ?)", id)) {
      const receipt = readValue(state, "receipts", row, receiptShape);
      const items = receipt?.items.map((item) => (item.id === id ? { ...item, text: undefined } : item));
      if (receipt)
        state.run("UPDATE receipts SET value = ? WHERE key = ?", JSON.stringify({ ...receipt, items }), row.id);
    }
}
