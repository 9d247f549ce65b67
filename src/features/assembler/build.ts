import { itemsOnce, type ReceiptItem, sectionTotals } from "../../core/budget/receipt.ts";
import { FAR_BACK_TOKENS } from "../sessions/meter.ts";
import type { Prompt } from "./api.ts";
import { fullnessLine } from "./gap-note.ts";
import { type AssemblyJob, joined, messageItem, trim } from "./history.ts";
import type { TurnToKeep } from "./keep.ts";
import { hitLayer, reminderLayer } from "./layers.ts";
import { FRAME_TOKENS, type Message, messageTokens, withNote } from "./messages.ts";
import { memoryLayers, spend, type TokenAccount } from "./stack.ts";
import { tokensOf } from "./trim.ts";

interface BuiltPrompt<Given extends Message> {
  prompt: Prompt<Given>;
  kept: Pick<TurnToKeep, "cut" | "sizes" | "early" | "late">;
}

/** Makes one attempt at the prompt. `spareTokens` is the room for everything that is optional. */
export async function build<Given extends Message>(
  job: AssemblyJob<Given>,
  spareTokens: number,
): Promise<BuiltPrompt<Given>> {
  const { request, gathered, roomTokens, toolTokens } = job;
  const { count, budgetTokens, replyTokens } = request;
  const account: TokenAccount = { leftTokens: spareTokens, roomTokens, count, items: [], leftOut: {} };
  const early = joined(...(await memoryLayers(account, gathered, job.files)));
  const inWindow = new Set(account.items.flatMap(({ id, outcome }) => (outcome === "whole" ? id : [])));
  const isLong = spareTokens - account.leftTokens + tokensOf(job.history) >= Math.min(FAR_BACK_TOKENS, roomTokens / 2);
  const hits = gathered.recalled.filter(({ record }) => !inWindow.has(record.id));
  const isShort = account.items.some(
    ({ outcome, section }) => outcome !== "whole" && section !== "knowledge" && section !== "logs",
  );
  const recalled = await spend(
    account,
    "recall",
    (budget) => hitLayer("recall", "Memory that may bear on this message.", hits, budget),
    isShort && isLong,
  );
  const repeats: TokenAccount = { ...account, items: [], leftOut: {} };
  const reminder = isLong ? await spend(repeats, "reminder", (budget) => reminderLayer(gathered.brief, budget)) : "";
  account.leftTokens = repeats.leftTokens;

  const trimmed = await trim(job, account);
  const { history, cut, note } = trimmed;
  const kept = history.filter(({ isPinned }, index) => isPinned || index >= cut);
  const system = joined(request.system, early);
  const fixedTokens = (system ? count(system) + FRAME_TOKENS : 0) + toolTokens;
  const share = (fixedTokens + tokensOf(kept) + count(joined(note, reminder, recalled))) / (budgetTokens - replyTokens);
  const late = joined(recalled, reminder, cut || kept.some(({ isHidden }) => isHidden) ? fullnessLine(share) : "");
  const first = kept.findIndex(({ message }) => message.role === "user");
  const last = kept.findLastIndex(({ message }) => message.role === "user");
  const sent = kept.map((entry, index) => {
    const message = withNote(joined(index === first ? note : "", index === last ? late : ""), entry.message);
    return { message, tokens: message === entry.message ? entry.tokens : messageTokens(message, count) };
  });
  const requiredItem = (id: string, tokens: number): ReceiptItem[] =>
    tokens
      ? [{ id: `request:${id}`, outcome: "whole", tokens, cause: "chosen", reason: "must be sent", section: id }]
      : [];
  const items = itemsOnce([
    ...requiredItem("system", request.system ? count(request.system) : 0),
    ...requiredItem("tools", toolTokens),
    ...account.items,
    ...history.map((entry, index) => messageItem(entry, index, trimmed)),
  ]);
  const receipt = {
    moment: "prompt",
    budgetTokens,
    replyTokens,
    usedTokens: fixedTokens + tokensOf(sent),
    items,
    sections: sectionTotals(items, account.leftOut),
  };
  const sizes = history.map(({ tokens, isPinned }, index) => (isPinned || index >= cut ? tokens : 0));
  return {
    prompt: { system, messages: sent.map(({ message }) => message), receipt },
    kept: { cut, sizes, early: joined(early, note), late },
  };
}
