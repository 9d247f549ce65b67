// Recall sends the few records that a prompt is about and that the agent does not have yet. Usually there are none.
// records.ts and chats.ts find them, gate.ts decides whether they match well enough, and text.ts words the result.

import type { Budget, Fitted } from "../../../core/budget/fit.ts";
import type { ReceiptItem } from "../../../core/budget/receipt.ts";
import type { Reader } from "../../../core/project/project.ts";
import { isInWindow } from "../../../core/project/window.ts";
import type { SentWindow } from "../../../core/store/topics.ts";
import type { RankedRecord } from "../retrieve.ts";
import { findChats, type OwnChat } from "./chats.ts";
import { findRecords, MAX_RECORDS, toRecalled } from "./records.ts";
import { assembleRecall, matchedWords } from "./text.ts";

/** With less room than this left in a hook's output, nothing is worth sending. */
const MIN_BYTES = 400;

export interface Recall extends Fitted {
  /** For each long document, the first line of the passage that was chosen. */
  passageLines: ReadonlyMap<string, number>;
  /** The ids of the records that the prompt calls for, and that the window has already. */
  inWindow: string[];
}

export function recall(reader: Reader, prompt: string, window: SentWindow, ownChat: OwnChat, budget: Budget): Recall {
  const { best, wanted: records } = findRecords(reader, prompt);
  const chats = findChats(reader, prompt, ownChat);
  const wanted = [...records.slice(0, MAX_RECORDS - chats.length), ...chats];
  const unseen = wanted.filter(({ record, part }) => !isInWindow(window, record, part?.from));
  const hasRoom = (budget.maxBytes ?? 0) >= MIN_BYTES;
  const sent = hasRoom ? unseen : [];

  // The receipt also lists the best hits that were not sent, each with its cause.
  const droppedItem = (hit: RankedRecord): ReceiptItem => {
    const item = { id: hit.record.id, outcome: "dropped", tokens: 0, section: "recall" } as const;
    if (unseen.includes(hit)) return { ...item, cause: "over-budget", reason: "over budget: no room left" };
    if (wanted.includes(hit)) return { ...item, cause: "in-window", reason: "already in the window" };
    return {
      ...item,
      cause: "weak-match",
      reason: `too weak a match, since it shares only: ${matchedWords(hit.score.matches)}`,
    };
  };
  const unwanted = best.filter((hit) => !wanted.some(({ record }) => record.id === hit.record.id));
  const passedOver = [...wanted, ...unwanted].filter((hit) => !sent.includes(hit)).map(droppedItem);
  const hits = sent.map((hit) => toRecalled(reader, hit));
  return {
    ...assembleRecall(hits, passedOver, budget),
    inWindow: records.filter((hit) => !hit.part && !unseen.includes(hit)).map(({ record }) => record.id),
    passageLines: new Map(sent.flatMap(({ record, part }) => (part ? [[record.id, part.from]] : []))),
  };
}
