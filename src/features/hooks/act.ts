// What each sort of event leads to.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathInside, realPath } from "../../core/store/places.ts";
import { namedPaths } from "../../core/text/named-paths.ts";
import { announceDecisions } from "../save/siblings.ts";
import { noteEdits } from "../save/unlogged-files.ts";
import { withFiles } from "../sessions/digest.ts";
import { renewLeases } from "../tasks/leases.ts";
import { markAgentWrites } from "./agent-writes.ts";
import { sendChanges } from "./changes.ts";
import { requestAfterEdit, requestAtStop } from "./log-request.ts";
import { follow, markRulesSent, remindOfRules, suggestFreshSession } from "./long-session.ts";
import { lookBack } from "./look-back.ts";
import { type Heard, onPrompt } from "./prompt.ts";
import { recall } from "./recall.ts";
import { onStart, onSubagent } from "./start.ts";
import { carriesText, type Turn, type TurnAt } from "./turn.ts";

/** Paths from the project's root. A relative one starts at the agent's folder, unless it names nothing there. */
function projectPaths({ project, event }: Turn, paths: readonly string[]): string[] {
  const { root } = project.places;
  const inside = paths.flatMap((path) => {
    const local = resolve(event.folders[0] ?? root, path);
    const isLocal = event.type !== "prompt" || existsSync(local);
    return pathInside(root, realPath(isLocal ? local : resolve(root, path))) || [];
  });
  return [...new Set(inside)];
}

function afterTool(turn: TurnAt<"after-tool">): void {
  const { event, project, session, reader } = turn;
  const { command = "", output = "" } = event.shell ?? {};
  const isOwn = /\bmemslip /.test(command);
  markAgentWrites(turn);
  sendChanges(turn, isOwn ? output : "");
  const named = isOwn
    ? []
    : projectPaths(turn, namedPaths(command)).filter((path) => existsSync(resolve(project.places.root, path)));
  const changed = projectPaths(turn, event.changed);
  lookBack(turn, [...projectPaths(turn, event.read), ...named, ...changed]);
  const work = noteEdits(project, turn.state, changed, reader.nowMs);
  if (!work.length) return;
  Object.assign(session, { files: withFiles(session.files, work), workedMs: reader.nowMs, isWorking: true });
  requestAfterEdit(turn);
}

/** For a session that had no start, or was compacted without a word. */
function payOwedBrief(turn: Turn): void {
  const { session, window } = turn;
  const wasCompacted = session.meter.compactions > session.compactions;
  if (!wasCompacted && !turn.isNewWindow) return;
  if (wasCompacted) {
    session.compactions = session.meter.compactions;
    Object.assign(window, { records: {}, passedOver: {} });
    turn.said.length = 0;
  }
  onStart(turn, wasCompacted ? "compaction" : "new");
}

/** Adds to `turn.said`. Returns true if that is the reason for refusing an edit. */
export function act(turn: Turn, heard: Heard | undefined): boolean {
  const { event, project, session, host } = turn;
  renewLeases(project, turn.reader, turn.state, turn.sessionKey);
  const isCurrent = !event.agent && follow(turn);
  // Rules that were held over arrive only now, however far the transcript has moved since.
  if (turn.window.rulesAt?.isHeld && carriesText(event)) markRulesSent(turn);
  if (isCurrent && host.isBriefedLate && event.type !== "start" && event.type !== "stop") payOwedBrief(turn);
  if (event.type === "start") {
    if (event.source === "compaction") session.compactions++;
    onStart(turn, event.source);
  } else if (event.type === "subagent") onSubagent({ ...turn, event });
  else if (event.type === "stop") {
    session.isWorking = false;
    announceDecisions(project, turn.reader, turn.state);
    requestAtStop({ ...turn, event });
  } else if (event.type === "prompt") {
    session.isWorking = true;
    if (heard) onPrompt(turn, event.text, heard);
    sendChanges(turn);
    lookBack(turn, projectPaths(turn, namedPaths(event.text)));
    if (event.text) recall(turn, event.text);
  } else if (event.type === "before-edit") {
    // Context from here would arrive after the edit has run. Only a refusal arrives in time.
    const refuses = lookBack(turn, projectPaths(turn, event.files), project.config.refuseEdits && !host.cannotRefuse);
    sendChanges(turn);
    return refuses;
  } else if (event.type === "after-tool") afterTool({ ...turn, event });
  if (isCurrent && (event.type === "prompt" || event.type === "after-tool")) remindOfRules(turn);
  if (isCurrent && (event.type === "prompt" || event.type === "stop" || event.type === "start"))
    suggestFreshSession(turn);
  return false;
}
