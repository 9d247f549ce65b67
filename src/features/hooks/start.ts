// Sends the brief to a session that is new, resumed or compacted, and a shorter one to a subagent.

import type { Budget, Fitted } from "../../core/budget/fit.ts";
import { warnOfProblems } from "../../core/project/read.ts";
import { isLive } from "../../core/records/record.ts";
import { gatherBrief, hookBudget, shortlistOf } from "../brief/gather.ts";
import { assembleBrief, assembleSubagentBrief, type BriefInput, ruleOverflow } from "../brief/layout.ts";
import { workOf } from "../sessions/catch-up.ts";
import { ownCheckpoint } from "../sessions/checkpoints.ts";
import { instructionsFor } from "../sessions/instructions.ts";
import { markInForce, notSetAside, sendChanges } from "./changes.ts";
import { assembleResume } from "./changes-text.ts";
import { markRulesSent } from "./long-session.ts";
import { budgetOf, type HookTurn, type HookTurnAt, putInWindow, send } from "./turn.ts";

type Source = "new" | "resume" | "compaction";

function briefFor(turn: HookTurn, source: Source): { input: BriefInput; budget: Budget; brief: Fitted } {
  const { project, reader, state, sessionKey: session } = turn;
  const budget = budgetOf(turn, project.config.budgets.brief);
  const input = gatherBrief(project, reader, state, budget.tokens, {
    session,
    host: turn.host,
    launchFolder: turn.session.folder,
  });
  const work = source === "new" ? undefined : workOf(state, session);
  if (work) input.checkpoints = ownCheckpoint(session, work);
  return { input, budget, brief: assembleBrief(input, budget) };
}

/** The person's earlier messages, and whether one hook has room for them after the brief. */
function wordsAfter(turn: HookTurn, brief: string): { words: Fitted; fits: boolean } | undefined {
  const budget = hookBudget(turn.project.config.budgets.words);
  const words = turn.lostWords?.(turn, brief, budget);
  const roomBytes = budgetOf({ ...turn, texts: [brief] }, budget.tokens).maxBytes ?? 0;
  return words?.text ? { words, fits: Buffer.byteLength(words.text) <= roomBytes } : undefined;
}

/** The two hooks run side by side, so this one works out for itself what the first has room for. */
export function sendWordsAlone(turn: HookTurn): void {
  const after = wordsAfter(turn, briefFor(turn, "compaction").brief.text);
  if (!after || after.fits) return;
  turn.session.wordsOwed = (turn.session.wordsOwed ?? 0) - 1;
  send(turn, after.words);
}

/** Sends the messages that had no room beside the brief, if no second hook has sent them. */
export function sendOwedWords(turn: HookTurn): void {
  const { session, project, reader, state, sessionKey } = turn;
  const isOwed = (session.wordsOwed ?? 0) > 0;
  session.wordsOwed = undefined;
  if (!isOwed) return;
  const quoted = instructionsFor(project, reader, state, sessionKey).map(({ text }) => text);
  const words = turn.lostWords?.(turn, quoted.join("\n"), budgetOf(turn, project.config.budgets.words));
  if (words) send(turn, words);
}

export function sendBrief(turn: HookTurn, source: Source): void {
  const { project, reader, window, session } = turn;
  warnOfProblems(project, reader);
  const { input, budget, brief } = briefFor(turn, source);
  const overflow = ruleOverflow(brief.receipt);
  if (overflow) project.warn(overflow);
  const context = input.contextLoadedBy && reader.seen.get(input.context?.id ?? "");
  if (context) putInWindow(turn, context, "whole", "instructions");
  if (source !== "resume" || turn.isNewWindow) {
    send(turn, brief);
    const after = source === "compaction" ? wordsAfter(turn, brief.text) : undefined;
    if (after?.fits) send(turn, after.words);
    else if (after) session.wordsOwed = (session.wordsOwed ?? 0) + 1;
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
  const gone = sentIds.filter((id) => reader.isComplete && !isLive(current.get(id)?.status ?? "forgotten"));
  const ended = notSetAside(turn, gone).map((id) => ({ id, now: current.get(id) }));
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
