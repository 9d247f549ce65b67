export type Outcome = "whole" | "line" | "fragment" | "dropped";

export interface ReceiptItem {
  id: string;
  outcome: Outcome;
  /** What was sent, or for a dropped record the least that it needed. */
  tokens: number;
  reason: string;
  section: string;
}

export interface SectionReceipt {
  name: string;
  tokens: number;
  /** How many of its records were not sent in any form. */
  leftOut: number;
}

/** What one assembly emitted, and what became of every candidate. */
export interface Receipt {
  moment: string;
  budgetTokens: number;
  usedTokens: number;
  items: ReceiptItem[];
  sections: SectionReceipt[];
  /** Set when time ran out before every file was indexed. */
  indexIncomplete?: true;
}

export interface Assembly {
  text: string;
  receipt: Receipt;
}

const LARGEST_FIRST: readonly Outcome[] = ["whole", "fragment", "line", "dropped"];

/** Where several layers had one candidate, its outcome is the most that was sent of it. */
export function itemsOnce(items: readonly ReceiptItem[]): ReceiptItem[] {
  const best = new Map<string, ReceiptItem>();
  for (const item of items) {
    const known = best.get(item.id);
    if (!known || LARGEST_FIRST.indexOf(item.outcome) < LARGEST_FIRST.indexOf(known.outcome)) best.set(item.id, item);
  }
  return [...best.values()];
}

/** `leftOut` holds the counts of sections that have more records than candidates. */
export function sectionsOf(items: readonly ReceiptItem[], leftOut: Readonly<Record<string, number>>): SectionReceipt[] {
  const sections = new Map<string, SectionReceipt>();
  for (const { section: name, outcome, tokens } of items) {
    const section = sections.get(name) ?? { name, tokens: 0, leftOut: 0 };
    if (outcome === "dropped") section.leftOut++;
    else section.tokens += tokens;
    sections.set(name, section);
  }
  return [...sections.values()].map((each) => ({ ...each, leftOut: Math.max(each.leftOut, leftOut[each.name] ?? 0) }));
}
