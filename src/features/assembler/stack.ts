// Lays out the system prompt: the caller's instructions, then the layers from memory, the steadiest first.

import type { Budget } from "../../core/budget/fit.ts";
import type { Assembly, Cause, ReceiptItem } from "../../core/budget/receipt.ts";
import { withoutSureSecrets } from "../../core/records/secrets/scrubbed.ts";
import { memoised } from "../../core/text/memoised.ts";
import type { BriefRecords } from "../brief/layout.ts";
import type { Recalled } from "../search/recall/text.ts";
import { hitLayer, instructionLayer, KNOWLEDGE_INTRO, memoryLayer, type WholeFile, wholeFileText } from "./layers.ts";
import type { Count } from "./messages.ts";

/** Each layer's share of the room, and the most tokens that it gets in any window. The rest goes to the conversation. */
const SHARES = {
  rules: { share: 0.2, maxTokens: 20_000 },
  memory: { share: 0.15, maxTokens: 3000 },
  knowledge: { share: 0.3, maxTokens: Number.POSITIVE_INFINITY },
  passages: { share: 0.15, maxTokens: 6000 },
  chats: { share: 0.05, maxTokens: 2000 },
  recall: { share: 0.04, maxTokens: 1000 },
  reminder: { share: 0.06, maxTokens: 3000 },
  instructions: { share: 0.2, maxTokens: 10_000 },
  words: { share: 0.1, maxTokens: Number.POSITIVE_INFINITY },
  summary: { share: 0.08, maxTokens: 4000 },
} as const;

export function shareOf(name: keyof typeof SHARES, roomTokens: number): number {
  const { share, maxTokens } = SHARES[name];
  return Math.max(0, Math.min(Math.floor(share * roomTokens), maxTokens));
}

export interface GatheredMemory {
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

/** Tracks the room that is left for optional text, and collects the receipt's items. */
export interface TokenAccount {
  leftTokens: number;
  roomTokens: number;
  count: Count;
  items: ReceiptItem[];
  leftOut: Record<string, number>;
}

/** The blank line between two layers. */
export const JOIN_TOKENS = 2;

/** Most layers are the same from one turn to the next. */
const redacted = memoised(withoutSureSecrets);

/** Builds a layer within its share. With `reservesShare`, all of the share is spent, so that the rest does not shift between turns. */
export async function spend(
  account: TokenAccount,
  name: keyof typeof SHARES,
  build: (budget: Budget) => Assembly,
  reservesShare = false,
): Promise<string> {
  const tokens = Math.max(0, Math.min(shareOf(name, account.roomTokens), account.leftTokens));
  const { text, receipt } = build({ tokens: tokens - JOIN_TOKENS, count: account.count });
  account.leftTokens -= Math.max(reservesShare ? tokens : 0, text ? account.count(text) + JOIN_TOKENS : 0);
  account.items.push(...receipt.items);
  for (const section of receipt.sections) account.leftOut[section.name] = section.leftOut;
  return redacted(text);
}

export function filesTokens(files: readonly WholeFile[], count: Count): number {
  return files.reduce(
    (sum, file) => sum + count(wholeFileText(file)),
    files.length ? count(KNOWLEDGE_INTRO) + JOIN_TOKENS : 0,
  );
}

/** The tokens of the `required` files have already been subtracted from the room. */
async function knowledgeLayer(
  account: TokenAccount,
  { whole, searched, passages }: GatheredMemory,
  required: readonly WholeFile[],
): Promise<string[]> {
  const { count, items } = account;
  const cost = filesTokens([...whole, ...required], count) - filesTokens(required, count);
  const fits = cost <= account.leftTokens;
  if (fits) account.leftTokens -= cost;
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
  const found = await spend(
    account,
    "passages",
    (budget) => hitLayer(section, intro, passages, budget),
    searched.length > 0,
  );
  const drop = (id: string, cause: Cause, reason: string): unknown =>
    items.push({ id, outcome: "dropped", tokens: 0, cause, reason, section });
  const unmatched = searched.filter((id) => !passages.some(({ record }) => record.id === id));
  for (const id of unmatched) drop(id, "weak-match", "searched by passage, and none matched");
  if (!fits) for (const { id } of whole) drop(id, "over-budget", "over budget: no room left");
  const unasked = fits ? await redacted(whole.map(wholeFileText).join("")) : "";
  return [files.length ? (KNOWLEDGE_INTRO + unasked + required.map(wholeFileText).join("")).trimEnd() : "", found];
}

export async function memoryLayers(
  account: TokenAccount,
  gathered: GatheredMemory,
  required: readonly WholeFile[],
): Promise<string[]> {
  return [
    await spend(account, "rules", (budget) => instructionLayer(gathered.brief, budget)),
    await spend(account, "memory", (budget) => memoryLayer(gathered.brief, budget)),
    ...(await knowledgeLayer(account, gathered, required)),
    await spend(account, "chats", (budget) =>
      hitLayer("chats", "From past chats. They may be out of date.", gathered.chats, budget),
    ),
  ];
}
