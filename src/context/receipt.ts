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
