// Measures how long a session has grown, repeats the rules when they are far back, and suggests a fresh session.

import { hostOf } from "../../core/hosts/hosts.ts";
import type { Step } from "../../core/hosts/steps.ts";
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
import { budgetOf, type HookTurn, send } from "./turn.ts";

/** One hook reads at most this much of a transcript, and leaves the rest to later hooks. */
const MAX_READ_BYTES = 16_000_000;
/** In a window this full no reminder is sent, because a compaction will soon bring a new brief. */
const NEARLY_FULL = 0.9;
const MIN_BYTES = 3000;
/** The steps that the handlers look at. */
const NEW_STEPS: readonly Step["type"][] = ["agent", "result", "injected", "usage", "rewind", "person"];

/** Adds the transcript's new steps to the session's meter. Returns whether it reached the end. */
export function readTranscript({ session, sessionKey, event, newSteps }: HookTurn): boolean {
  const format = hostOf(sessionKey)?.transcript;
  const { cursor, transcript } = session;
  const size = transcriptExtent(format, transcript)?.size;
  // A transcript that has shrunk was rewritten, so it is counted afresh.
  if (size !== undefined && size < cursor.offset) session.meter = newMeter();
  const limit = cursor.offset + MAX_READ_BYTES;
  for (const step of format && transcript ? readSteps(format, transcript, cursor, () => cursor.offset > limit) : []) {
    advance(session.meter, step);
    if (NEW_STEPS.includes(step.type)) newSteps.push(step);
  }
  session.meter.windowTokens = event.windowTokens ?? session.meter.windowTokens;
  return cursor.offset <= limit;
}

export function markRulesSent({ window, session, event }: HookTurn): void {
  const { compactions, position } = currentPoint(session.meter);
  window.rulesAt = { compactions, position, isHeld: event.isMute };
}

export function remindOfRules(turn: HookTurn): void {
  const { project, reader, window, session } = turn;
  const budget = budgetOf(turn, project.config.budgets.brief);

  const isFar = tokensSince(session.meter, window.rulesAt ?? { compactions: 0, position: 0 }) >= FAR_BACK_TOKENS;
  if (!isFar || fullnessOf(session.meter).share >= NEARLY_FULL || (budget.maxBytes ?? 0) < MIN_BYTES) return;
  markRulesSent(turn);
  const always = shortlistOf(reader, "rule", budget.tokens, { bound: false });
  // A rule bound to paths is repeated only if an earlier hook sent it to this window.
  const ids = Object.keys(window.records).filter((id) => !turn.texts.some((text) => text.includes(`[${id}]`)));
  const bound = shortlistOf(reader, "rule", budget.tokens, { bound: true, ids });
  const rules = { records: [...always.records, ...bound.records], beyond: always.beyond };
  const instructions = instructionsFor(project, reader, turn.state, turn.sessionKey);
  if (rules.records.length || instructions.length) send(turn, assembleReminder({ rules, instructions }, budget));
}

export function suggestFreshSession({ session, notices, host, project }: HookTurn): void {
  if (session.isAdvised) return;
  const reason = reasonToStartFresh(meterOf(session), host.compactsAt?.(project.places.root, project.caller.env));
  if (!reason) return;
  session.isAdvised = true;
  notices.push(`${reason} ${START_FRESH}`);
}
