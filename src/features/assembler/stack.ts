// Lays out the system prompt: the caller's instructions, then the layers from memory, the steadiest first.

import type { Budget } from "../../core/budget/fit.ts";
import type { Assembly, Cause, ReceiptItem } from "../../core/budget/receipt.ts";
import type { BriefRecords } from "../brief/layout.ts";
import type { Recalled } from "../search/recall/text.ts";
import { hitLayer, instructionLayer, KNOWLEDGE_INTRO, memoryLayer, type WholeFile, wholeFileText } from "./layers.ts";
import type { Count } from "./messages.ts";

/** Each layer's share of the room, and the most that it gets in any window. What they leave goes to the conversation. */
const SHARES = {
  rules: [0.2, 20_000],
  memory: [0.15, 3000],
  knowledge: [0.3, Number.POSITIVE_INFINITY],
  passages: [0.15, 6000],
  chats: [0.05, 2000],
  recall: [0.04, 1000],
  reminder: [0.06, 3000],
  instructions: [0.2, 10_000],
  summary: [0.08, 4000],
} as const;

export function shareOf(name: keyof typeof SHARES, roomTokens: number): number {
  return Math.max(0, Math.min(Math.floor(SHARES[name][0] * roomTokens), SHARES[name][1]));
}

export interface Gathered {
  brief: BriefRecords;
  named: WholeFile[];
  /** All of the knowledge, if that fits its share. */
  whole: WholeFile[];
  /** Otherwise the ids of its files, and the passages that match. */
  searched: string[];
  passages: Recalled[];
  chats: Recalled[];
  recalled: Recalled[];
}

/** Hands out the room that is left once what must be sent is in, and keeps the account. */
export interface TokenAccount {
  leftTokens: number;
  roomTokens: number;
  count: Count;
  items: ReceiptItem[];
  leftOut: Record<string, number>;
}

/** The blank line between two layers. */
export const JOIN_TOKENS = 2;

/** Builds a layer within its share. With `holds`, the whole share is spent, so that the rest does not shift from turn to turn. */
export function spend(
  ledger: TokenAccount,
  name: keyof typeof SHARES,
  build: (budget: Budget) => Assembly,
  holds = false,
): string {
  const tokens = Math.max(0, Math.min(shareOf(name, ledger.roomTokens), ledger.leftTokens));
  const { text, receipt } = build({ tokens: tokens - JOIN_TOKENS, count: ledger.count });
  ledger.leftTokens -= Math.max(holds ? tokens : 0, text ? ledger.count(text) + JOIN_TOKENS : 0);
  ledger.items.push(...receipt.items);
  for (const section of receipt.sections) ledger.leftOut[section.name] = section.leftOut;
  return text;
}

export function filesTokens(files: readonly WholeFile[], count: Count): number {
  return files.reduce(
    (sum, file) => sum + count(wholeFileText(file)),
    files.length ? count(KNOWLEDGE_INTRO) + JOIN_TOKENS : 0,
  );
}

/** `required` files have been paid for already. */
function knowledgeLayer(
  ledger: TokenAccount,
  { whole, searched, passages }: Gathered,
  required: readonly WholeFile[],
): string[] {
  const { count, items } = ledger;
  const cost = filesTokens([...whole, ...required], count) - filesTokens(required, count);
  const fits = cost <= ledger.leftTokens;
  if (fits) ledger.leftTokens -= cost;
  const files = [...(fits ? whole : []), ...required];
  const section = "knowledge";
  for (const file of files)
    items.push({
      id: file.id,
      outcome: "whole",
      tokens: count(wholeFileText(file)),
      cause: "chosen",
      reason: file.reason,
      section,
    });
  const intro = "Passages of the project's knowledge that match the latest message. There is more that is not shown.";
  const found = spend(ledger, "passages", (budget) => hitLayer(section, intro, passages, budget), searched.length > 0);
  const drop = (id: string, cause: Cause, reason: string): unknown =>
    items.push({ id, outcome: "dropped", tokens: 0, cause, reason, section });
  const unmatched = searched.filter((id) => !passages.some(({ record }) => record.id === id));
  for (const id of unmatched) drop(id, "weak-match", "searched by passage, and none matched");
  if (!fits) for (const { id } of whole) drop(id, "over-budget", "over budget: no room left");
  return [files.length ? (KNOWLEDGE_INTRO + files.map(wholeFileText).join("")).trimEnd() : "", found];
}

export function memoryLayers(ledger: TokenAccount, stock: Gathered, required: readonly WholeFile[]): string[] {
  return [
    spend(ledger, "rules", (budget) => instructionLayer(stock.brief, budget)),
    spend(ledger, "memory", (budget) => memoryLayer(stock.brief, budget)),
    ...knowledgeLayer(ledger, stock, required),
    spend(ledger, "chats", (budget) =>
      hitLayer("chats", "From past chats. They may be out of date.", stock.chats, budget),
    ),
  ];
}
