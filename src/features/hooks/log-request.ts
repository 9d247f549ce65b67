// Decides when to ask the agent for a log of its work.

import { MINUTE_MS } from "../../core/records/times.ts";
import { unloggedFiles } from "../save/unlogged-files.ts";
import { logRequest } from "./requests.ts";
import { type HookTurn, type HookTurnAt, isAttended, send } from "./turn.ts";

const PAUSE_MS = 30 * MINUTE_MS;

function mayAsk({ session, reader, event }: HookTurn): boolean {
  return !event.agent && Math.abs(reader.nowMs - (session.askedMs ?? 0)) >= PAUSE_MS;
}

function ask(turn: HookTurn, when: "now" | "later"): void {
  turn.session.askedMs = turn.reader.nowMs;
  send(turn, logRequest(when));
}

/** In a headless run, a request at the stop would replace the printed answer, so it is made after an edit instead. */
export function requestAfterEdit(turn: HookTurn): void {
  if (!isAttended(turn) && mayAsk(turn)) ask(turn, "later");
}

export function requestAtStop(turn: HookTurnAt<"stop">): void {
  const { project, reader, state, event, session } = turn;
  if (!isAttended(turn) || event.continued || event.busy || !mayAsk(turn)) return;
  if (unloggedFiles(project, reader, state, session.startedMs).length) ask(turn, "now");
}
