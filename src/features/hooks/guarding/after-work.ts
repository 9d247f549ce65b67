// Finds the breaches that no refusal could prevent: in files that the shell changed, in what the agent said, and in
// what it left unrun. The agent is asked once to mend each.

import { isInAny } from "../../../core/records/path-match.ts";
import type { Breach } from "../../guards/breach.ts";
import { guardsFiles, guardsFor } from "../../guards/judge-files.ts";
import { judgeReply } from "../../guards/judge-reply.ts";
import { noteEdits, notePassed, requiredIn, requiring, unmet } from "../../guards/required.ts";
import { commitIn, mayWriteFiles, onlyChecksOut, onlyReads, type ShellLine } from "../../guards/shell/line.ts";
import { outcomeOf } from "../actions.ts";
import { lookBack } from "../look-back.ts";
import { budgetOf, type HookTurn, type HookTurnAt, isAttended, send } from "../turn.ts";
import { mendText, requirementRequest, skippedNotice, unmendedNotice } from "./text.ts";
import {
  byGuard,
  type Guarding,
  isInFile,
  letThrough,
  noteEvents,
  sortOut,
  tellPerson,
  withKeys,
  without,
} from "./watch.ts";
import { afterCheckout, beforeCheckout, breachesIn, takeBaseline, treeChanges } from "./working-tree.ts";

/** Rules are looked up for no more than this many of the files that a command changed. */
const MAX_LOOKED_UP = 300;

/** Whether the turn can go on at its stop without the loss of its answer. If not, the agent has to be told sooner. */
function canContinue(turn: HookTurn): boolean {
  const { continuedStop } = turn.host;
  return continuedStop === "adds-answer" || (continuedStop !== undefined && isAttended(turn));
}

function hasPathRules({ reader }: HookTurn): boolean {
  return reader.count({ kinds: ["rule"], liveAtMs: reader.nowMs, bound: true }) > 0;
}

/** The files that have changed since a time, and the breaches in them. */
function searchTree(guarding: Guarding, sinceMs: number): { paths: string[]; breaches: Breach[] } {
  const { turn, guards, watch, ledger } = guarding;
  const isOfUse =
    guards.some((guard) => guardsFiles(guard) || guard.require) || (watch.hasWritten && hasPathRules(turn));
  // What changes while the agent only reads is another session's work, or the person's.
  if (!isOfUse || watch.hasOnlyRead) return { paths: [], breaches: [] };
  watch.searchedMs = Date.now();
  const { base, changes: all } = treeChanges(guarding);
  const changes = all.filter(({ editedMs, path }) => editedMs >= sinceMs && !isInAny(guarding.except, path));
  noteEdits(ledger, guards, changes);
  const paths = watch.hasWritten ? changes.slice(0, MAX_LOOKED_UP).map(({ path }) => path) : [];
  const { breaches, skipped } = breachesIn(guarding, { base, changes });
  if (skipped) tellPerson(turn, [skippedNotice(skipped)]);
  return { paths, breaches: without(breaches, watch.known) };
}

/** Sets aside what is allowed, and records what is new. Returns the breaches that stand, and the new ones among them. */
function takeStock(guarding: Guarding, breaches: readonly Breach[]): { standing: Breach[]; fresh: Breach[] } {
  const { turn, watch } = guarding;
  const { standing, allowed } = sortOut(guarding, breaches);
  letThrough(guarding, without(allowed, watch.asked));
  const fresh = without(standing, watch.asked);
  noteEvents(turn, "slipped", fresh);
  watch.asked = withKeys(watch.asked, [...fresh, ...allowed]);
  return { standing, fresh };
}

function askToMend(turn: HookTurn, breaches: readonly Breach[]): void {
  const broken = byGuard(turn, breaches);
  if (broken.length) send(turn, mendText(broken, budgetOf(turn, 0)));
}

/** What the guards that wait for the end of the turn still lack. An edit from before this turn does not count. */
function unmetAtStop({ guards, ledger, matcher, watch }: Guarding): Breach[] {
  return requiring(guards).flatMap((guard) => {
    const breach = guard.before ? undefined : unmet(ledger, guard, matcher);
    return breach && breach.editedMs >= watch.sinceMs ? breach : [];
  });
}

function announceRequirements({ turn, guards, watch }: Guarding, paths: readonly string[]): void {
  const waiting = requiring(guards).filter(({ id, before }) => !before && !watch.asked.includes(id));
  const due = new Set(waiting.length ? paths.flatMap((path) => guardsFor(waiting, path)) : []);
  if (!due.size) return;
  watch.asked.push(...[...due].map(({ id }) => id));
  send(turn, requirementRequest([...new Set([...due].flatMap(({ require = [] }) => require))]));
}

/** `changed` holds the files that an edit tool has just changed. */
export function guardAfterTool(guarding: Guarding, turn: HookTurnAt<"after-tool">, changed: readonly string[]): void {
  const { guards, matcher, ledger, watch } = guarding;
  const { shellLine } = turn;
  const editedMs = Date.now();
  noteEdits(
    ledger,
    guards,
    changed.map((path) => ({ path, editedMs })),
  );
  const required = shellLine ? requiredIn(ledger, shellLine, guards, matcher) : [];
  // If nothing says how it ended, it counts. Otherwise the agent could never meet the guard.
  if (required.length && (outcomeOf(turn, true) ?? "passed") === "passed") notePassed(ledger, required);

  // The edit that was put to the person has run, so they allowed it.
  if (changed.length) watch.known.push(...watch.questioned.splice(0));
  const isCheckout = shellLine !== undefined && onlyChecksOut(shellLine);
  if (isCheckout) afterCheckout(guarding);
  const mayHaveWritten = shellLine !== undefined && mayWriteFiles(shellLine) && !isCheckout;
  watch.hasWritten ||= mayHaveWritten;
  watch.hasOnlyRead = (watch.hasOnlyRead ?? true) && !changed.length && (!shellLine || onlyReads(shellLine));
  if (canContinue(turn)) return;
  const { paths, breaches } = mayHaveWritten ? searchTree(guarding, watch.searchedMs) : { paths: [], breaches: [] };
  askToMend(turn, takeStock(guarding, breaches).fresh);
  lookBack(turn, paths, "shell");
  announceRequirements(guarding, [...changed, ...paths]);
}

/** Holds a commit once for what the shell has broken, since a pull or a push would put that out of reach. */
function guardCommit(guarding: Guarding, line: ShellLine): void {
  const { turn, watch, ledger } = guarding;
  const commit = commitIn(line);
  if (!commit || !watch.hasWritten || !guarding.guards.some(guardsFiles) || !ledger.runsHere(commit)) return;
  const broken = byGuard(turn, takeStock(guarding, searchTree(guarding, watch.sinceMs).breaches).fresh);
  if (!broken.length) return;
  send(turn, mendText(broken, budgetOf(turn, 0), true));
  turn.isRefusal = true;
}

/** For a command that breaks no guard by itself. */
export function prepareForCommand(guarding: Guarding, line: ShellLine): void {
  if (!guarding.turn.host.refusalEndsTask) guardCommit(guarding, line);
  if (mayWriteFiles(line)) takeBaseline(guarding);
  if (onlyChecksOut(line)) beforeCheckout(guarding);
}

/** Judges what the agent said between its tool calls. */
export function guardRemarks(guarding: Guarding): void {
  const { turn, guards, matcher, watch } = guarding;
  const remarks = turn.newSteps.flatMap((step) =>
    step.type === "agent" && (step.atMs ?? 0) >= watch.sinceMs ? step.text : [],
  );
  if (remarks.length) askToMend(turn, takeStock(guarding, judgeReply(remarks.join("\n"), guards, matcher)).fresh);
}

export function guardAtStop(guarding: Guarding, turn: HookTurnAt<"stop">): void {
  const { guards, matcher, watch } = guarding;
  const { event, window } = turn;
  // Work that is still running in the background is judged at the stop that follows it.
  watch.isTurnOver = !event.busy;
  const { paths, breaches } = event.busy ? { paths: [], breaches: [] } : searchTree(guarding, watch.sinceMs);
  const { standing, fresh } = takeStock(guarding, [
    ...breaches,
    ...(event.busy ? [] : unmetAtStop(guarding)),
    // Gemini CLI gives all that was said in the turn, so words that were already pointed out come up again.
    ...without(judgeReply(event.answer ?? "", guards, matcher), watch.asked),
  ]);

  if (canContinue(turn) && !event.continued) {
    askToMend(turn, fresh);
    lookBack(turn, paths, "shell");
    if (turn.texts.length) return;
  }
  // The turn ends here. The person hears of what is left, and the agent does with the next prompt.
  tellPerson(turn, byGuard(turn, standing).map(unmendedNotice));
  watch.known = withKeys(watch.known, standing.filter(isInFile));
  if (window.held) return;
  askToMend(turn, fresh);
  window.held = turn.texts.pop();
}
