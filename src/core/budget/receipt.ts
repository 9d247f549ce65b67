import { withThousands } from "../records/lines.ts";
export type Outcome = "whole" | "line" | "fragment" | "dropped";

/** Why a candidate had its outcome. */
export const CAUSES = [
  "chosen",
  "over-budget",
  "weak-match",
  "in-window",
  "waits-for-path",
  "loaded-by-host",
  "source-ended",
  "not-recent",
  "switched-off",
] as const;
export type Cause = (typeof CAUSES)[number];

export interface ReceiptItem {
  id: string;
  outcome: Outcome;
  /** What was sent, or for a dropped record the least that it needed. */
  tokens: number;
  cause: Cause;
  /** The cause in words, for people. Programs go by `cause`. */
  reason: string;
  section: string;
  /** In a session's receipt: a record's entry as it was sent, and the digest that the record then had. */
  text?: string | undefined;
  digest?: string | undefined;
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
  /** Set where a hook's limit in bytes leaves less room than `budgetTokens`, so that raising those would not help. */
  byteLimit?: { maxBytes: number; usedBytes: number } | undefined;
  items: ReceiptItem[];
  sections: SectionReceipt[];
  /** Set when time ran out before every file was indexed. */
  indexIncomplete?: true;
}

export interface Assembly {
  text: string;
  receipt: Receipt;
}

/** The limit that really applied, as in "2,000 tokens". */
export function limitText({ budgetTokens, byteLimit }: Pick<Receipt, "budgetTokens" | "byteLimit">): string {
  return byteLimit ? `${withThousands(byteLimit.maxBytes)} bytes` : `${withThousands(budgetTokens)} tokens`;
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
export function sectionTotals(
  items: readonly ReceiptItem[],
  leftOut: Readonly<Record<string, number>>,
): SectionReceipt[] {
  const sections = new Map<string, SectionReceipt>();
  for (const { section: name, outcome, tokens } of items) {
    const section = sections.get(name) ?? { name, tokens: 0, leftOut: 0 };
    if (outcome === "dropped") section.leftOut++;
    else section.tokens += tokens;
    sections.set(name, section);
  }
  return [...sections.values()].map((each) => ({ ...each, leftOut: Math.max(each.leftOut, leftOut[each.name] ?? 0) }));
}
