// What keeps a long session on course: knowing how far it has come, the rules again, and a word when it has gone too far.

import { hostOf } from "../../core/hosts/hosts.ts";
import { readSteps, transcriptExtent } from "../../core/hosts/transcript.ts";
import { shortlistOf } from "../brief/gather.ts";
import { assembleReminder } from "../brief/layout.ts";
import { instructionsFor } from "../sessions/instructions.ts";
import {
  advance,
  currentPoint,
  FAR_BACK_TOKENS,
  fullnessOf,
  newMeter,
  reasonToStartFresh,
  START_FRESH,
  tokensSince,
} from "../sessions/meter.ts";
import { meterOf } from "../sessions/session-state.ts";
import { budgetOf, send, type Turn } from "./turn.ts";

/** A hook that is further behind than this leaves the rest to the next ones. */
const MAX_READ_BYTES = 16_000_000;
/** A compaction is about to come, and the brief with it. */
const NEARLY_FULL = 0.9;
const MIN_BYTES = 3000;

/** Reads on in the transcript. Returns whether it reached the end. */
export function readTranscript({ session, sessionKey, event }: Turn): boolean {
  const format = hostOf(sessionKey)?.transcript;
  const { cursor, transcript } = session;
  if ((transcriptExtent(format, transcript)?.size ?? cursor.offset) < cursor.offset) session.meter = newMeter();
  const limit = cursor.offset + MAX_READ_BYTES;
  if (format && transcript)
    for (const step of readSteps(format, transcript, cursor, () => cursor.offset > limit)) advance(session.meter, step);
  session.meter.windowTokens = event.windowTokens ?? session.meter.windowTokens;
  return cursor.offset <= limit;
}

export function markRulesSent({ window, session, event }: Turn): void {
  const { compactions, position } = currentPoint(session.meter);
  window.rulesAt = { compactions, position, isHeld: event.isMute };
}

export function remindOfRules(turn: Turn): void {
  const { project, reader, window, session } = turn;
  const budget = budgetOf(turn, project.config.budgets.brief);

  const isFar = tokensSince(session.meter, window.rulesAt ?? { compactions: 0, position: 0 }) >= FAR_BACK_TOKENS;
  if (!isFar || fullnessOf(session.meter).share >= NEARLY_FULL || (budget.maxBytes ?? 0) < MIN_BYTES) return;
  markRulesSent(turn);
  const always = shortlistOf(reader, "rule", budget.tokens, { bound: false });
  // Of the rules for some paths, those that were needed in this window, and not by this very hook.
  const ids = Object.keys(window.records).filter((id) => !turn.said.some((text) => text.includes(`[${id}]`)));
  const bound = shortlistOf(reader, "rule", budget.tokens, { bound: true, ids });
  const rules = { records: [...always.records, ...bound.records], beyond: always.beyond };
  const instructions = instructionsFor(project, reader, turn.state, turn.sessionKey);
  if (rules.records.length || instructions.length) send(turn, assembleReminder({ rules, instructions }, budget));
}

export function suggestFreshSession({ session, notices }: Turn): void {
  const reason = session.isAdvised ? undefined : reasonToStartFresh(meterOf(session));
  if (!reason) return;
  session.isAdvised = true;
  notices.push(`${reason} ${START_FRESH}`);
}
