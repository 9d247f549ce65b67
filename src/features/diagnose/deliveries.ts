// A receipt says what was emitted, and a transcript says what arrived. This puts the two side by side.

import type { Receipt } from "../../core/budget/receipt.ts";
import type { KeptReceipt } from "../../core/store/receipts.ts";
import type { Arrival } from "./history.ts";

export interface Delivery extends KeptReceipt {
  /** `unknown` where there is no transcript to ask. */
  arrived: "whole" | "cut" | "missing" | "unknown";
  arrival?: Arrival | undefined;
}

export function sentIds({ items }: Receipt): string[] {
  return items.flatMap(({ id, outcome }) => (outcome === "dropped" || id.includes(":") ? [] : [id]));
}

export function deliveriesOf(
  receipts: readonly KeptReceipt[],
  arrivals: readonly Arrival[] | undefined,
  omitsBrief = false,
): Delivery[] {
  // One hook's output can hold the texts of several receipts, and two of them can start with the same words.
  const timesMatched = new Map<string, number>();
  let from = 0;
  return receipts.map((receipt): Delivery => {
    if (!arrivals || !receipt.lead || receipt.agent || (omitsBrief && receipt.moment === "brief"))
      return { ...receipt, arrived: "unknown" };
    const ids = sentIds(receipt).map((id) => `[${id}]`);
    const matchedIn = (at: number): number => timesMatched.get(`${at} ${receipt.lead}`) ?? 0;
    const index = arrivals.findIndex(
      ({ text, isCut }, at) =>
        at >= from &&
        text.split(receipt.lead).length - 1 > matchedIn(at) &&
        (isCut || !ids.length || ids.some((id) => text.includes(id))),
    );
    const arrival = arrivals[index];
    if (!arrival) return { ...receipt, arrived: "missing" };
    timesMatched.set(`${index} ${receipt.lead}`, matchedIn(index) + 1);
    from = index;
    const isWhole = !arrival.isCut && ids.every((id) => arrival.text.includes(id));
    return { ...receipt, message: arrival.message, arrived: isWhole ? "whole" : "cut", arrival };
  });
}
