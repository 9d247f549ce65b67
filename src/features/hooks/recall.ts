import type { ReceiptItem } from "../../core/budget/receipt.ts";
import { chatsFor } from "../search/recall/chats.ts";
import { MAX_RECORDS, recalledOf, recordsFor } from "../search/recall/records.ts";
import { assembleRecall, matchedWords } from "../search/recall/text.ts";
import type { Found } from "../search/retrieve.ts";
import { budgetOf, send, type Turn } from "./turn.ts";
import { isInWindow } from "./window.ts";

const MIN_BYTES = 400;

/** Sends the few records that a prompt is about and the agent does not have. Usually there are none. */
export function recall(turn: Turn, prompt: string): void {
  const { window } = turn;
  const budget = budgetOf(turn, turn.project.config.budgets.recall);
  const { best, wanted: records } = recordsFor(turn.reader, prompt);
  const chats = chatsFor(turn.reader, prompt, { key: turn.sessionKey, isCompacted: turn.session.compactions > 0 });
  const wanted = [...records.slice(0, MAX_RECORDS - chats.length), ...chats];
  const fresh =
    (budget.maxBytes ?? 0) < MIN_BYTES
      ? []
      : wanted.filter(({ record, part }) => !isInWindow(window, record, part?.from));
  const isAmong = (hits: readonly Found[], id: string): boolean => hits.some(({ record }) => record.id === id);
  const passed = [...wanted, ...best.filter(({ record }) => !isAmong(wanted, record.id))]
    .filter(({ record }) => !isAmong(fresh, record.id))
    .map(({ record: { id }, score }): ReceiptItem => {
      const reason = isAmong(wanted, id) ? "already in the window" : `too weak a match: ${matchedWords(score.matches)}`;
      return { id, outcome: "dropped", tokens: 0, reason, section: "recall" };
    });
  const hits = fresh.map((found) => recalledOf(turn.reader, found));
  const assembly = assembleRecall(hits, passed, budget);
  send(turn, assembly);
  for (const { record, part } of fresh) {
    const sent = window.records[record.id];
    const isSent = assembly.receipt.items.some(({ id, outcome }) => id === record.id && outcome !== "dropped");
    if (sent && part && isSent) sent.parts = [...(sent.parts ?? []), part.from];
  }
}
