// Decides when to ask the agent for a log of its work: as that is shipped, or else when it would go unrecorded.

import { MINUTE_MS } from "../../core/records/times.ts";
import { isCommitted, isMerging } from "../../core/store/git-changes.ts";
import { type ShellLine, shippingIn } from "../guards/shell/line.ts";
import { abandonedLog, latestOwnLog, unloggedWork } from "../save/unlogged-files.ts";
import { ledgerOf } from "./guarding/ledger.ts";
import { abandonedLogNote, type LogOccasion, leftOutLogNote, logRequest, sendRequest } from "./requests.ts";
import { type HookTurn, type HookTurnAt, isAttended } from "./turn.ts";

const PAUSE_MS = 30 * MINUTE_MS;

const isPaused = ({ session, reader }: HookTurn): boolean => Math.abs(reader.nowMs - (session.askedMs ?? 0)) < PAUSE_MS;

/** Asks for a new log, or for the correction of one. Returns whether there was anything to ask for. */
function askIfDue(turn: HookTurn, occasion: LogOccasion, sinceMs: number, mayAskForNew: boolean): boolean {
  const { project, reader, state, session } = turn;
  const { files, outdated } = unloggedWork(project, reader, state, { sinceMs, sessionMs: session.startedMs });
  if (outdated ? session.askedToCorrect === outdated.id : !files.length || !mayAskForNew) return false;
  if (outdated) session.askedToCorrect = outdated.id;
  session.askedMs = reader.nowMs;
  sendRequest(turn, logRequest(occasion, outdated));
  return true;
}

/** In a headless run, a request at the stop would replace the printed answer, so it is made after an edit instead. */
export function requestAfterEdit(turn: HookTurn, files: readonly string[]): void {
  const { project, reader, state, session, event } = turn;
  if (isAttended(turn) || event.agent) return;
  const own = latestOwnLog(project, reader, state);
  // Git is asked at most once for each log.
  const isReworked = own && session.warnedOfLog !== own.log.id && files.some((file) => file in own.files);
  if (isReworked) session.warnedOfLog = own.log.id;
  const outdated = isReworked && unloggedWork(project, reader, state, { sessionMs: session.startedMs }).outdated;
  if (!outdated && isPaused(turn)) return;
  session.askedMs = reader.nowMs;
  sendRequest(turn, logRequest("later", outdated || undefined));
}

/** Holds a commit, a push or a pull request once. Work that is then shipped with no log is not asked about again. */
export function requestBeforeShipping(turn: HookTurn, line: ShellLine, mayHold: boolean): void {
  const { session, reader } = turn;
  const shipping = shippingIn(line);
  const writesLog = line.commands.some(({ program, args }) => program === "memslip" && args[0] === "log");
  const { git } = turn.project.places;
  // A merge's commit holds other people's work.
  if (!shipping || writesLog || (git && isMerging(git)) || !ledgerOf(turn).runsHere(shipping.command)) return;
  const unheld = turn.isRefusal ? "refused" : "shipped";
  if (!askIfDue(turn, mayHold ? shipping.sort : unheld, session.shippedMs ?? 0, true)) return;
  session.shippedMs = reader.nowMs;
  turn.isRefusal ||= mayHold;
}

/** `git commit -a` and a list of files both leave a new log behind. */
export function noteLeftOutLog(turn: HookTurnAt<"after-tool">): void {
  const { project, reader, state, session, shellLine, event } = turn;
  const shipping = shellLine && shippingIn(shellLine);
  if (!shipping || event.shell?.outcome === "failed" || !ledgerOf(turn).runsHere(shipping.command)) return;
  const log = latestOwnLog(project, reader, state)?.log;
  if (!log || session.leftOutLog === log.id || isCommitted(project.places.root, log.path)) return;
  session.leftOutLog = log.id;
  if (!ledgerOf(turn).ignoredAmong([log.path]).length) sendRequest(turn, leftOutLogNote(log));
}

/** An uncommitted log whose files were all put back would go into the next commit, and tell of code that is not there. */
export function noteAbandonedLog(turn: HookTurn): void {
  const log = abandonedLog(turn.project, turn.reader, turn.state);
  if (log) sendRequest(turn, abandonedLogNote(log));
}

export function requestAtStop(turn: HookTurnAt<"stop">): void {
  const { event, session } = turn;
  if (!isAttended(turn) || event.agent || event.continued || event.busy) return;
  askIfDue(turn, "stop", Math.max(session.startedMs, session.shippedMs ?? 0), !isPaused(turn));
}
