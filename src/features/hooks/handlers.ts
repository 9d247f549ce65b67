// One handler for each event of a session. A handler adds its texts for the model with `send`.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isBeforeTool } from "../../core/hosts/common-hooks.ts";
import { idsIn } from "../../core/records/ids.ts";
import { namedPaths } from "../../core/text/named-paths.ts";
import { announceDecisions } from "../save/other-worktrees.ts";
import { noteEdits } from "../save/unlogged-files.ts";
import { recall } from "../search/recall/recall.ts";
import { withFiles } from "../sessions/digest.ts";
import { fullnessOf } from "../sessions/meter.ts";
import { renewLeases } from "../tasks/leases.ts";
import { holdRejectedPackages, recallForCommand } from "./actions.ts";
import { markAgentWrites } from "./agent-writes.ts";
import { recallUnmerged, reportUnreviewed } from "./branches.ts";
import { noteOwnRecords, sendChanges } from "./changes.ts";
import { nameFarBack } from "./far-back.ts";
import { guardAfterTool, guardAtStop, guardRemarks, prepareForCommand } from "./guarding/after-work.ts";
import { guardCall } from "./guarding/before-call.ts";
import { type Guarding, letThrough, reportSlow, reportWeakened, startGuarding } from "./guarding/watch.ts";
import { takeBaseline } from "./guarding/working-tree.ts";
import { releaseEdits } from "./held-edits.ts";
import { recallHistory } from "./history.ts";
import {
  noteAbandonedLog,
  noteLeftOutLog,
  requestAfterEdit,
  requestAtStop,
  requestBeforeShipping,
} from "./log-request.ts";
import { markRulesSent, readTranscript, remindOfRules, suggestFreshSession } from "./long-session.ts";
import { lookBack } from "./look-back.ts";
import { notePrompt, type PromptFindings } from "./prompt.ts";
import { SUMMARY_REQUEST } from "./requests.ts";
import { followRewind } from "./rewind.ts";
import { sendBrief, sendOwedWords, sendSubagentBrief } from "./start.ts";
import {
  budgetOf,
  carriesText,
  type HookTurn,
  type HookTurnAt,
  isAt,
  mayHold,
  noteUse,
  projectPaths,
  send,
} from "./turn.ts";

interface HandlerContext {
  /** What should be kept from the prompt. It is set only for a prompt that the person typed. */
  findings: PromptFindings | undefined;
  /** Whether the session's meter is up to date. It is false for a subagent, and until a huge transcript has been read. */
  isTranscriptRead: boolean;
  guarding: Guarding;
}

function onStart(turn: HookTurnAt<"start">, { isTranscriptRead, guarding }: HandlerContext): void {
  const { source } = turn.event;
  if (source === "compaction") turn.session.compactions++;
  sendBrief(turn, source);
  if (source === "new") noteAbandonedLog(turn);
  takeBaseline(guarding);
  if (isTranscriptRead) suggestFreshSession(turn);
}

function sendRecall(turn: HookTurn, prompt: string): void {
  const { reader, window, project, sessionKey, session } = turn;
  const ownChat = { key: sessionKey, isCompacted: session.compactions > 0 };
  const recalled = recall(reader, prompt, window, ownChat, budgetOf(turn, project.config.budgets.recall));
  send(turn, recalled);
  turn.applying.push(...recalled.inWindow);
  noteUse(turn, recalled.inWindow);
  recallHistory(turn, prompt);
  recallUnmerged(turn, prompt);
  // The window notes which passage of a long document was sent, so that its other passages can still be recalled.
  for (const [id, line] of recalled.passageLines) {
    const sent = window.records[id];
    if (sent && recalled.entries.has(id)) sent.parts = [...(sent.parts ?? []), line];
  }
}

function onPrompt(turn: HookTurnAt<"prompt">, { findings, isTranscriptRead }: HandlerContext): void {
  const { text } = turn.event;
  turn.session.isWorking = true;
  if (findings) notePrompt(turn, text, findings);
  sendChanges(turn);
  lookBack(turn, projectPaths(turn, namedPaths(text)), "read");
  if (text) sendRecall(turn, text);
  if (!isTranscriptRead) return;
  remindOfRules(turn);
  suggestFreshSession(turn);
}

/** Ordinary text from this event reaches the model after the edit has run. Only a refusal arrives in time. */
function onBeforeEdit(turn: HookTurnAt<"before-edit">, { guarding }: HandlerContext): void {
  const allowed = guardCall(guarding);
  holdRejectedPackages(turn, mayHold(turn));
  // A refusal carries the path's other rules too, so that the mended edit is not held for those.
  lookBack(turn, projectPaths(turn, turn.event.files), "edit", { mayRefuse: mayHold(turn) });
  sendChanges(turn);
  if (turn.isRefusal) return;
  takeBaseline(guarding);
  letThrough(guarding, allowed);
}

function onBeforeCommand(turn: HookTurnAt<"before-command">, { guarding }: HandlerContext): void {
  letThrough(guarding, guardCall(guarding));
  const { shellLine } = turn;
  if (turn.question || !shellLine) return;
  if (!turn.isRefusal) {
    holdRejectedPackages(turn, mayHold(turn));
    prepareForCommand(guarding, shellLine);
  }
  // A refusal carries the request too, so that the mended call is not held for it.
  requestBeforeShipping(turn, shellLine, mayHold(turn));
}

function onAfterTool(turn: HookTurnAt<"after-tool">, { isTranscriptRead, guarding }: HandlerContext): void {
  const { event, project, session, reader } = turn;
  const { command = "", output = "" } = event.shell ?? {};
  const isOwnCommand = /\bmemslip /.test(command);
  markAgentWrites(turn);
  noteOwnRecords(turn, isOwnCommand ? output : "");
  sendChanges(turn, isOwnCommand ? output : "");
  if (/\bmemslip show\b/.test(command)) noteUse(turn, idsIn(output).slice(0, 1));
  if (!isOwnCommand) recallForCommand(turn);
  const changed = projectPaths(turn, event.changed);
  guardAfterTool(guarding, turn, changed);
  const named = isOwnCommand ? [] : projectPaths(turn, namedPaths(command));
  const existing = named.filter((path) => existsSync(resolve(project.places.root, path)));
  lookBack(turn, [...projectPaths(turn, event.read), ...existing, ...changed], changed.length ? "edit" : "read");
  const editedWork = noteEdits(project, turn.state, changed, reader.nowMs);
  if (editedWork.length) {
    session.files = withFiles(session.files, editedWork);
    session.workedMs = reader.nowMs;
    session.isWorking = true;
    requestAfterEdit(turn, editedWork);
  }
  noteLeftOutLog(turn);
  if (isTranscriptRead) remindOfRules(turn);
}

function onStop(turn: HookTurnAt<"stop">, { isTranscriptRead, guarding }: HandlerContext): void {
  turn.session.isWorking = false;
  announceDecisions(turn.project, turn.reader, turn.state);
  noteUse(
    turn,
    idsIn(turn.event.answer ?? "").filter((id) => turn.window.records[id]),
  );
  guardAtStop(guarding, turn);
  requestAtStop(turn);
  if (isTranscriptRead) suggestFreshSession(turn);
}

/** Whether the host will compact before its next request, which this event's text is part of. */
function isAboutToCompact({ host, project, session: { meter, compactions }, event }: HookTurn): boolean {
  if (event.isMute || compactions > meter.compactions || !meter.tokens) return false;
  const share = host.compactsAt?.(project.places.root, project.caller.env);
  return share !== undefined && meter.tokens >= share * fullnessOf(meter).windowTokens;
}

/** Some hosts have no event for a session's start or its compaction, so the brief goes with the nearest event. */
function sendLateBrief(turn: HookTurn): void {
  const { session, window } = turn;
  const isForeseen = isAboutToCompact(turn);
  const isCompacted = isForeseen || session.meter.compactions > session.compactions;
  if (!isCompacted && !turn.isNewWindow) return;
  if (isCompacted) {
    session.compactions = session.meter.compactions + Number(isForeseen);
    window.records = {};
    window.passedOver = {};
    turn.texts = [];
  }
  sendBrief(turn, isCompacted ? "compaction" : "new");
  // Which of the person's messages the summary loses is known only afterwards.
  if (isForeseen) session.wordsOwed = 1;
}

export function handleEvent(turn: HookTurn, findings: PromptFindings | undefined): void {
  const { event, project, host, window } = turn;
  renewLeases(project, turn.reader, turn.state, turn.sessionKey);
  const isTranscriptRead = !event.agent && readTranscript(turn);
  // An earlier event could not carry the rules, so they reach the model now and their distance counts from here.
  if (window.rulesAt?.isHeld && carriesText(event)) markRulesSent(turn);
  if (!event.agent && event.type !== "start" && carriesText(event)) sendOwedWords(turn);
  if (event.type === "before-compaction") turn.session.summarised = undefined;
  if (event.type === "before-compaction" && host.steersSummary) turn.texts.push(SUMMARY_REQUEST);
  if (isTranscriptRead && host.isBriefedLate && event.type !== "start" && event.type !== "stop") sendLateBrief(turn);
  const promptAfterRewind = isTranscriptRead && !turn.isNewWindow ? followRewind(turn) : undefined;
  if (promptAfterRewind) sendRecall(turn, promptAfterRewind);

  releaseEdits(turn);
  const guarding = startGuarding(turn);
  const context = { findings, isTranscriptRead, guarding };
  if (isAt(turn, "start")) onStart(turn, context);
  if (isAt(turn, "subagent")) sendSubagentBrief(turn);
  if (isAt(turn, "prompt")) onPrompt(turn, context);
  if (isAt(turn, "before-edit")) onBeforeEdit(turn, context);
  if (isAt(turn, "before-command")) onBeforeCommand(turn, context);
  if (isAt(turn, "after-tool")) onAfterTool(turn, context);
  if (isAt(turn, "stop")) onStop(turn, context);
  if (isBeforeTool(event) || event.type === "after-tool") guardRemarks(guarding);
  if (isTranscriptRead && carriesText(event)) nameFarBack(turn);
  reportUnreviewed(turn, turn.isNewWindow);
  reportWeakened(guarding);
  reportSlow(guarding);
}
