import type { Budget, Fitted } from "../../core/budget/fit.ts";
import type { Assembly } from "../../core/budget/receipt.ts";
import type { Host, HostEvent } from "../../core/hosts/host.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { addReceipt } from "../../core/store/receipts.ts";
import type { State } from "../../core/store/state.ts";
import type { Sent, Session, Window } from "../../core/store/topics.ts";
import { hookBudget } from "../brief/gather.ts";
import { meterOf } from "../sessions/session-state.ts";
import { ENDED_SECTION } from "./changes-text.ts";

/** One hook call: the event, the store and what is known of the session. Changes to `session` and `window` are kept. */
export interface Turn<Event extends HostEvent = HostEvent> {
  project: Project;
  reader: Reader & { seen: Map<string, CachedRecord> };
  state: State;
  host: Host;
  event: Event;
  sessionKey: string;
  session: Session;
  window: Window;
  /** Whether this agent has been sent nothing since it started or was compacted. */
  isNewWindow: boolean;
  /** The texts for the model so far. */
  said: string[];
  /** Set if those texts are the reason for refusing an edit. */
  isRefusal: boolean;
  /** The words for the person. */
  notices: string[];
}

export type TurnAt<Type extends HostEvent["type"]> = Turn<Extract<HostEvent, { type: Type }>>;

/** Text at a stop would keep the turn going, and text before a compaction would be lost in it. */
export function carriesText({ type }: HostEvent): boolean {
  return type !== "stop" && type !== "before-compaction";
}

/** A budget that also keeps all of this hook's text under the hosts' limit. */
export function budgetOf({ said, host }: Turn, tokens: number): Budget {
  return hookBudget(tokens, host.isUncapped ? 0 : said.reduce((bytes, text) => bytes + Buffer.byteLength(text) + 2, 0));
}

export function putInWindow(
  { window }: Turn,
  { id, digest, path }: CachedRecord,
  outcome: Sent["outcome"],
  moment: string,
): void {
  const parts = window.records[id]?.digest === digest ? window.records[id].parts : undefined;
  window.records[id] = { outcome, moment, digest, path, parts };
}

/** Adds a text to what the model is told. Its receipt is kept, and its records are now in the window. */
export function send(turn: Turn, { text, receipt, entries }: Assembly & Partial<Fitted>): void {
  const { reader, state, event, sessionKey, window } = turn;
  for (const { id, outcome, section } of receipt.items) {
    const record = reader.seen.get(id);
    if (outcome === "dropped") continue;
    if (section === ENDED_SECTION) delete window.records[id];
    else if (record) putInWindow(turn, record, outcome, receipt.moment);
  }
  // A record can be reworded later, so the receipt keeps the words that were sent.
  const items = receipt.items.map((item) => {
    const record = item.outcome === "dropped" ? undefined : reader.seen.get(item.id);
    return record ? { ...item, text: entries?.get(item.id), digest: record.digest } : item;
  });
  addReceipt(state, sessionKey, reader.nowMs, {
    ...receipt,
    items,
    ...(!reader.isComplete && { indexIncomplete: true }),
    agent: event.agent,
    lead: text.slice(0, 40),
    message: meterOf(turn.session).messages,
    compactions: turn.session.compactions,
  });
  if (text) turn.said.push(text);
}
