// Recall: the few records that a prompt is about and the agent does not have. Usually there are none.
// records.ts and chats.ts find them, gate.ts decides whether to speak at all, and text.ts words the result.
import type { Budget, Fitted } from "../../../core/budget/fit.ts";
import type { ReceiptItem } from "../../../core/budget/receipt.ts";
import type { Reader } from "../../../core/project/project.ts";
import { isInWindow } from "../../../core/project/window.ts";
import type { Window } from "../../../core/store/topics.ts";
import type { RankedRecord } from "../retrieve.ts";
import { chatsFor, type OwnChat } from "./chats.ts";
import { MAX_RECORDS, recalledOf, recordsFor } from "./records.ts";
import { assembleRecall, matchedWords } from "./text.ts";

/** With less room than this left in a hook's output, nothing is worth sending. */
const MIN_BYTES = 400;

export interface Recall extends Fitted {
  /** For each long document, the first line of the passage that was chosen. */
  passageLines: ReadonlyMap<string, number>;
}

export function recall(reader: Reader, prompt: string, window: Window, ownChat: OwnChat, budget: Budget): Recall {
  const { best, wanted: records } = recordsFor(reader, prompt);
  const chats = chatsFor(reader, prompt, ownChat);
  const wanted = [...records.slice(0, MAX_RECORDS - chats.length), ...chats];
  const fresh = wanted.filter(({ record, part }) => !isInWindow(window, record, part?.from));
  const hasRoom = (budget.maxBytes ?? 0) >= MIN_BYTES;
  const sent = hasRoom ? fresh : [];

  const leftOut = (hit: RankedRecord): ReceiptItem => {
    const item = { id: hit.record.id, outcome: "dropped", tokens: 0, section: "recall" } as const;
    if (fresh.includes(hit)) return { ...item, cause: "over-budget", reason: "over budget: no room left" };
    if (wanted.includes(hit)) return { ...item, cause: "in-window", reason: "already in the window" };
    return { ...item, cause: "weak-match", reason: `too weak a match: ${matchedWords(hit.score.matches)}` };
  };
  const unwanted = best.filter((hit) => !wanted.some(({ record }) => record.id === hit.record.id));
  const passedOver = [...wanted, ...unwanted].filter((hit) => !sent.includes(hit)).map(leftOut);
  const hits = sent.map((hit) => recalledOf(reader, hit));
  return {
    ...assembleRecall(hits, passedOver, budget),
    passageLines: new Map(sent.flatMap(({ record, part }) => (part ? [[record.id, part.from]] : []))),
  };
}
