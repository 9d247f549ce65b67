import { MINUTE_MS } from "../../core/records/times.ts";
import { unloggedFiles } from "../save/unlogged-files.ts";
import { logRequest } from "./requests.ts";
import { send, type Turn, type TurnAt } from "./turn.ts";

const PAUSE_MS = 30 * MINUTE_MS;

function mayAsk({ session, reader, event }: Turn): boolean {
  return !event.agent && Math.abs(reader.nowMs - (session.askedMs ?? 0)) >= PAUSE_MS;
}

/** Some hosts say so in each event, and some only in the transcript. */
function isAttended({ event, session }: Turn): boolean {
  return event.attended ?? session.cursor.carry.isAttended === true;
}

function ask(turn: Turn, when: "now" | "later"): void {
  turn.session.askedMs = turn.reader.nowMs;
  send(turn, logRequest(when));
}

/** Headless, continuing at the stop would replace the printed answer, so the request rides on an edit's result. */
export function requestAfterEdit(turn: Turn): void {
  if (!isAttended(turn) && mayAsk(turn)) ask(turn, "later");
}

export function requestAtStop(turn: TurnAt<"stop">): void {
  const { project, reader, state, event, session } = turn;
  if (!isAttended(turn) || event.continued || event.busy || !mayAsk(turn)) return;
  if (unloggedFiles(project, reader, state, session.startedMs).length) ask(turn, "now");
}
