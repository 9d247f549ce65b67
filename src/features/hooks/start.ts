// Sends the brief to a session that is new, resumed or compacted, and a shorter one to a subagent.

import { warnOfProblems } from "../../core/project/read.ts";
import { isLive } from "../../core/records/record.ts";
import { gatherBrief, shortlistOf } from "../brief/gather.ts";
import { assembleBrief, assembleSubagentBrief, ruleOverflow } from "../brief/layout.ts";
import { workOf } from "../sessions/catch-up.ts";
import { ownCheckpoint } from "../sessions/checkpoints.ts";
import { instructionsFor } from "../sessions/instructions.ts";
import { markInForce, sendChanges } from "./changes.ts";
import { assembleResume } from "./changes-text.ts";
import { markRulesSent } from "./long-session.ts";
import { budgetOf, type HookTurn, type HookTurnAt, putInWindow, send } from "./turn.ts";

export function sendBrief(turn: HookTurn, source: "new" | "resume" | "compaction"): void {
  const { project, reader, state, window, sessionKey: session } = turn;
  warnOfProblems(project, reader);
  const budget = budgetOf(turn, project.config.budgets.brief);
  const input = gatherBrief(project, reader, state, budget.tokens, { session, host: turn.host });
  const work = source === "new" ? undefined : workOf(state, session);
  if (work) input.checkpoints = ownCheckpoint(session, work);
  const brief = assembleBrief(input, budget);
  const overflow = ruleOverflow(brief.receipt);
  if (overflow) project.warn(overflow);
  const context = input.contextLoadedBy && reader.seen.get(input.context?.id ?? "");
  if (context) putInWindow(turn, context, "whole", "instructions");
  if (source !== "resume" || turn.isNewWindow) {
    send(turn, brief);
    markRulesSent(turn);
    markInForce(turn);
    return;
  }

  // A resumed session still has its old brief, so it is sent only the differences.
  const sent = window.records;
  const fresh = brief.receipt.items.filter(
    ({ id, outcome }) => outcome !== "dropped" && sent[id]?.digest !== reader.seen.get(id)?.digest,
  );
  // A commit has no file, and is no record of the store.
  const sentIds = Object.keys(sent).filter((id) => sent[id]?.path);
  const current = new Map(reader.select({ ids: sentIds, withoutBody: true }).map((record) => [record.id, record]));
  // While the index is incomplete, a missing record may only be waiting to be indexed.
  const ended = sentIds
    .map((id) => ({ id, now: current.get(id) }))
    .filter(({ now }) => reader.isComplete && !isLive(now?.status ?? "forgotten"));
  if (ended.length || fresh.length)
    send(turn, assembleResume(input, new Set(fresh.map(({ id }) => id)), ended, budget));
  sendChanges(turn);
}

export function sendSubagentBrief(turn: HookTurnAt<"subagent">): void {
  const budget = budgetOf(turn, turn.project.config.budgets.subagent);
  const rules = shortlistOf(turn.reader, "rule", budget.tokens, { bound: false });
  const decisions = shortlistOf(turn.reader, "decision", budget.tokens);
  const instructions = instructionsFor(turn.project, turn.reader, turn.state, turn.sessionKey);
  if (rules.records.length || decisions.records.length || instructions.length)
    send(turn, assembleSubagentBrief({ rules, instructions, decisions }, budget));
  markInForce(turn);
}
