import { ENDED_SECTION } from "../../context/changes.ts";
import type { Assembly } from "../../context/receipt.ts";
import type { Window } from "../../context/window.ts";
import type { Host, HostEvent } from "../../hosts/host.ts";
import type { CachedRecord } from "../../store/queries.ts";
import { addReceipt, type State, topic } from "../../store/state.ts";
import type { Project, Reader } from "../project.ts";

export interface Session {
  worktree: string;
  startedMs: number;
  transcript?: string | undefined;
  /** When the agent was last asked for a log and a hand-off. */
  askedMs?: number;
}

export const sessions = topic<Session>("sessions");
/** By session and agent. */
export const windows = topic<Window>("windows");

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
}

export type TurnAt<Type extends HostEvent["type"]> = Turn<Extract<HostEvent, { type: Type }>>;

/** Notes that a text is going to the model: its receipt is kept, and its records are now in the window. */
export function send({ reader, state, event, sessionKey, window }: Turn, { text, receipt }: Assembly): string {
  for (const { id, outcome, section } of receipt.items) {
    const record = reader.seen.get(id);
    if (outcome === "dropped") continue;
    if (section === ENDED_SECTION) delete window[id];
    else if (record) window[id] = { outcome, digest: record.digest, path: record.path };
  }
  addReceipt(state, sessionKey, reader.nowMs, { ...receipt, agent: event.agent });
  return text;
}
