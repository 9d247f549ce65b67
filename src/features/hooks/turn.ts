// What the handlers share during one hook call. Every text for the model goes through `send`, which writes its receipt.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Budget, Fitted } from "../../core/budget/fit.ts";
import type { Assembly } from "../../core/budget/receipt.ts";
import type { Host, HostEvent, Reply } from "../../core/hosts/host.ts";
import type { Step } from "../../core/hosts/steps.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { pathInside, realPath } from "../../core/store/places.ts";
import { addReceipt } from "../../core/store/receipts.ts";
import type { State } from "../../core/store/state.ts";
import {
  type GuardEvent,
  type Sent,
  type SentWindow,
  type StoredSession,
  usedRecords,
} from "../../core/store/topics.ts";
import { namedPaths } from "../../core/text/named-paths.ts";
import { hookBudget } from "../brief/gather.ts";
import type { ShellLine } from "../guards/shell/line.ts";
import { currentPoint } from "../sessions/meter.ts";
import { meterOf } from "../sessions/session-state.ts";
import { ENDED_SECTION } from "./changes-text.ts";

/** Lays out those messages within a budget, to follow the text `brief`. */
export type LostWords = (turn: HookTurn, brief: string, budget: Budget) => Fitted;

/** One hook call: the event, the store and what is known of the session. Changes to `session` and `window` are saved. */
export interface HookTurn<Event extends HostEvent = HostEvent> {
  project: Project;
  /** `seen` holds every record that was read during this call, by its id. */
  reader: Reader & { seen: Map<string, CachedRecord> };
  state: State;
  host: Host;
  event: Event;
  /** The event's command, if it has one. */
  shellLine: ShellLine | undefined;
  /** The messages, tool results, hook texts, request sizes and rewinds that the transcript has gained since the last hook. */
  newSteps: Step[];
  /** The ids of the records in the window that this event is plainly about. */
  applying: string[];
  /** Whether the cache has the lessons of HEAD's history. */
  hasLessons: boolean;
  /** After a compaction: the person's messages that it took. */
  lostWords: LostWords | undefined;
  sessionKey: string;
  session: StoredSession;
  /** What this agent has already been sent, and so has in its context window. */
  window: SentWindow;
  /** Whether this agent has been sent nothing since it started or was compacted. */
  isNewWindow: boolean;
  /** The texts for the model that the handlers have added so far. */
  texts: string[];
  /** Whether the texts are given as the reason for refusing a call. */
  isRefusal: boolean;
  /** Set if the person is to decide whether the call runs. */
  question?: string;
  /** These are saved after the turn, since removing secrets from them is asynchronous. */
  guardEvents: GuardEvent[];
  /** The messages for the person. */
  notices: string[];
}

export type HookTurnAt<Type extends HostEvent["type"]> = HookTurn<Extract<HostEvent, { type: Type }>>;

/** A receipt keeps this much of its text's start, by which the text is later found in a transcript. */
const LEAD_CHARS = 40;
const SEPARATOR_BYTES = 2;
/** The moments at which a record is sent because of what it says. */
const CALLED_FOR = ["recall", "failure", "command"];

export function isAt<Type extends HostEvent["type"]>(turn: HookTurn, type: Type): turn is HookTurnAt<Type> {
  return turn.event.type === type;
}

export function pathsNamedBy(event: HostEvent): string[] {
  if (event.type === "before-edit") return event.files;
  if (event.type === "before-command") return namedPaths(event.command);
  if (event.type === "prompt") return namedPaths(event.text);
  return event.type === "after-tool"
    ? [...event.read, ...event.changed, ...namedPaths(event.shell?.command ?? "")]
    : [];
}

/** Whether an event may send text. At a stop, text would keep the agent going, and before a compaction it would be lost. */
export function carriesText({ type }: HostEvent): boolean {
  return type !== "stop" && type !== "before-compaction";
}

/** Whether a call that breaks no guard may be refused once, so that the agent reads something first. */
export function mayHold({ project, host, isRefusal, question }: HookTurn): boolean {
  return project.config.refuseEdits && !host.refusalEndsTask && !isRefusal && !question;
}

/** Whether a person is watching the session. Some hosts say so in each event, and some only in the transcript. */
export function isAttended({ session }: HookTurn): boolean {
  return session.isAttended ?? session.cursor.carry.isAttended === true;
}

/**
 * Makes paths relative to the project's root, and drops those outside it. A relative path starts at the agent's folder,
 * except that one in a prompt starts at the root if the agent's folder has no such file.
 */
export function projectPaths(
  { project, event }: Pick<HookTurn, "project" | "event">,
  paths: readonly string[],
): string[] {
  const { root } = project.places;
  const inside = paths.flatMap((path) => {
    const local = resolve(event.folders[0] ?? root, path);
    const isLocal = event.type !== "prompt" || existsSync(local);
    return pathInside(root, realPath(isLocal ? local : resolve(root, path))) || [];
  });
  return [...new Set(inside)];
}

/** Returns a budget of `tokens` that also keeps all of this hook's texts under the host's limit in bytes. */
export function budgetOf({ texts, host }: HookTurn, tokens: number): Budget {
  const usedBytes = texts.reduce((bytes, text) => bytes + Buffer.byteLength(text) + SEPARATOR_BYTES, 0);
  return hookBudget(tokens, host.isUncapped ? 0 : usedBytes);
}

/** Notes that the agent has a record. The list of its passages that were sent is kept, unless the record has changed. */
export function putInWindow(
  { window, session }: HookTurn,
  { id, digest, path }: CachedRecord,
  outcome: Sent["outcome"],
  moment: string,
): void {
  const parts = window.records[id]?.digest === digest ? window.records[id].parts : undefined;
  window.records[id] = { outcome, moment, digest, path, parts, position: currentPoint(session.meter).position };
}

/** Notes records that the agent needed, so that later briefs prefer them. */
export function noteUse({ state, reader }: HookTurn, ids: readonly string[]): void {
  for (const id of ids) if (!usedRecords.renew(state, id, reader.nowMs)) usedRecords.set(state, id, true, reader.nowMs);
}

/** Adds a text for the model, saves its receipt, and notes that its records are now in the window. */
export function send(turn: HookTurn, { text, receipt, entries }: Assembly & Partial<Fitted>): void {
  const { reader, state, event, sessionKey, window } = turn;
  for (const { id, outcome, section } of receipt.items) {
    const record = reader.seen.get(id);
    if (outcome === "dropped") continue;
    if (section === ENDED_SECTION) delete window.records[id];
    else if (record) putInWindow(turn, record, outcome, receipt.moment);
    if (CALLED_FOR.includes(receipt.moment)) noteUse(turn, [id]);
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
    call: event.callId,
    lead: text.slice(0, LEAD_CHARS),
    message: meterOf(turn.session).messages,
    compactions: turn.session.compactions,
  });
  if (text) turn.texts.push(text);
}

/** Joins a turn's texts into a reply. If they would not reach the model, the window holds them for the next event. */
export function replyOf({ event, window, texts, notices, question, isRefusal }: HookTurn): Reply {
  const text = texts.join("\n\n") || undefined;
  const isHeld = (event.isMute || question !== undefined) && !isRefusal;
  if (carriesText(event)) window.held = isHeld ? text : undefined;
  if (isRefusal) return { refusal: text, notices };
  return { context: isHeld ? undefined : text, question, notices };
}
