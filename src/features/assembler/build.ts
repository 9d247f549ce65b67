import { itemsOnce, type ReceiptItem, sectionTotals } from "../../core/budget/receipt.ts";
import { FAR_BACK_TOKENS } from "../sessions/meter.ts";
import type { Prompt } from "./api.ts";
import { fullnessLine } from "./gap-note.ts";
import { type Job, joined, messageItem, trim } from "./history.ts";
import type { Turn } from "./keep.ts";
import { hitLayer, reminderLayer } from "./layers.ts";
import { FRAME_TOKENS, type Message, messageTokens, withNote } from "./messages.ts";
import { memoryLayers, spend, type TokenAccount } from "./stack.ts";
import { tokensOf } from "./trim.ts";

interface Built<Given extends Message> {
  prompt: Prompt<Given>;
  kept: Pick<Turn, "cut" | "sizes" | "early" | "late">;
}

/** One try, with `spareTokens` for all that need not be sent. */
export async function build<Given extends Message>(job: Job<Given>, spareTokens: number): Promise<Built<Given>> {
  const { request, stock, roomTokens, toolTokens } = job;
  const { count, budgetTokens, replyTokens } = request;
  const ledger: TokenAccount = { leftTokens: spareTokens, roomTokens, count, items: [], leftOut: {} };
  const early = joined(...memoryLayers(ledger, stock, job.files));
  const inWindow = new Set(ledger.items.flatMap(({ id, outcome }) => (outcome === "whole" ? id : [])));
  const isLong = spareTokens - ledger.leftTokens + tokensOf(job.lines) >= Math.min(FAR_BACK_TOKENS, roomTokens / 2);
  const hits = stock.recalled.filter(({ record }) => !inWindow.has(record.id));
  const isShort = ledger.items.some(
    ({ outcome, section }) => outcome !== "whole" && section !== "knowledge" && section !== "logs",
  );
  const recalled = spend(
    ledger,
    "recall",
    (budget) => hitLayer("recall", "Memory that may bear on this message.", hits, budget),
    isShort && isLong,
  );
  const repeats: TokenAccount = { ...ledger, items: [], leftOut: {} };
  const reminder = isLong ? spend(repeats, "reminder", (budget) => reminderLayer(stock.brief, budget)) : "";
  ledger.leftTokens = repeats.leftTokens;

  const trimmed = await trim(job, ledger);
  const { lines, cut, note } = trimmed;
  const kept = lines.filter(({ isPinned }, index) => isPinned || index >= cut);
  const system = joined(request.system, early);
  const fixedTokens = (system ? count(system) + FRAME_TOKENS : 0) + toolTokens;
  const share = (fixedTokens + tokensOf(kept) + count(joined(note, reminder, recalled))) / (budgetTokens - replyTokens);
  const late = joined(recalled, reminder, cut || kept.some(({ isHidden }) => isHidden) ? fullnessLine(share) : "");
  const [first, last] = [
    kept.findIndex(({ message }) => message.role === "user"),
    kept.findLastIndex(({ message }) => message.role === "user"),
  ];
  const sent = kept.map((line, index) => {
    const message = withNote(joined(index === first ? note : "", index === last ? late : ""), line.message);
    return { message, tokens: message === line.message ? line.tokens : messageTokens(message, count) };
  });
  const own = (id: string, tokens: number): ReceiptItem[] =>
    tokens
      ? [{ id: `request:${id}`, outcome: "whole", tokens, cause: "chosen", reason: "must be sent", section: id }]
      : [];
  const items = itemsOnce([
    ...own("system", request.system ? count(request.system) : 0),
    ...own("tools", toolTokens),
    ...ledger.items,
    ...lines.map((line, index) => messageItem(line, index, trimmed)),
  ]);
  const receipt = {
    moment: "prompt",
    budgetTokens,
    replyTokens,
    usedTokens: fixedTokens + tokensOf(sent),
    items,
    sections: sectionTotals(items, ledger.leftOut),
  };
  const sizes = lines.map(({ tokens, isPinned }, index) => (isPinned || index >= cut ? tokens : 0));
  return {
    prompt: { system, messages: sent.map(({ message }) => message), receipt },
    kept: { cut, sizes, early: joined(early, note), late },
  };
}
