// Sends the records that the agent's actions call for: a command that failed, one that a `when` names, and a package
// that a decision rejected.

import { join } from "node:path";
import type { CommandOutcome } from "../../core/hosts/host.ts";
import { recentSteps } from "../../core/hosts/transcript.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { namesIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { plannedChange } from "../guards/planned-edits.ts";
import { hidesFailure, onlyReads, type ShellLine } from "../guards/shell/line.ts";
import { calledForBy, rejecting } from "../search/recall/actions.ts";
import { findForFailure } from "../search/recall/failures.ts";
import { isManifest, packagesAddedTo, packagesIn, packagesInstalledBy } from "../search/recall/packages.ts";
import { assembleLessons, assembleRejection } from "./action-text.ts";
import { notInWindow } from "./far-back.ts";
import { budgetOf, type HookTurn, type HookTurnAt, projectPaths, send } from "./turn.ts";

const SOUNDS_FAILED = /\b(?:error|fatal|fail(?:ed|ure)?|exception|panic|not found|denied|refused)\b|\wError\b/i;
/** Any other output of a command that only reads is a file's text, whatever words it has. */
const READING_ERROR = /^(?:fatal|error|usage): /i;
const MAX_COMMANDS = 20;

const wordsOf = ({ commands }: ShellLine): string[][] =>
  commands.slice(0, MAX_COMMANDS).map(({ program, args }) => [program, ...args]);

/** How a command ended, by its event or else by the transcript. With `isNeeded`, earlier lines of that are read again. */
export function outcomeOf(
  { event, host, newSteps }: HookTurnAt<"after-tool">,
  isNeeded = false,
): CommandOutcome | undefined {
  if (event.shell?.outcome || !event.callId) return event.shell?.outcome;
  const steps = isNeeded ? recentSteps(host.transcript, event.transcript) : newSteps;
  const result = steps.findLast((step) => step.type === "result" && step.id === event.callId);
  if (result?.type !== "result") return undefined;
  return result.failed ? "failed" : "passed";
}

/** Agents often pipe a test into `tail`, which hides its status. Then, and where the host gives none, the words decide. */
function hasFailed(turn: HookTurnAt<"after-tool">, line: ShellLine, output: string): boolean {
  const outcome = outcomeOf(turn);
  if (outcome === "failed") return true;
  const isUnknown = outcome
    ? outcome === "passed" && hidesFailure(line)
    : !onlyReads(line) || READING_ERROR.test(output);
  return isUnknown && SOUNDS_FAILED.test(output);
}

function sendUnseen(turn: HookTurn, moment: "failure" | "command", records: readonly CachedRecord[]): void {
  const unseen = notInWindow(turn, records);
  if (unseen.length) send(turn, assembleLessons(moment, unseen, budgetOf(turn, turn.project.config.budgets.recall)));
}

export function recallForCommand(turn: HookTurnAt<"after-tool">): void {
  const { shellLine, event, reader } = turn;
  if (!shellLine || !event.shell) return;
  const { command, output } = event.shell;
  if (hasFailed(turn, shellLine, output)) sendUnseen(turn, "failure", findForFailure(reader, command, output));
  sendUnseen(turn, "command", calledForBy(reader, wordsOf(shellLine)));
}

/** The packages that a line installs, or writes to a manifest as `echo redis >> requirements.txt` does. */
function packagesOfLine(line: ShellLine): string[] {
  const written = line.commands.flatMap(({ program, args, outputs }) => {
    const manifest = /^(?:echo|printf)$/.test(program) && outputs.find(isManifest);
    return manifest ? packagesIn(manifest, args.join("\n").replaceAll("\\n", "\n")) : [];
  });
  return [...wordsOf(line).flatMap(packagesInstalledBy), ...written];
}

function newPackages(turn: HookTurn): string[] {
  const { event, shellLine, project } = turn;
  if (event.type !== "before-edit") return shellLine ? packagesOfLine(shellLine) : [];
  return event.edits.flatMap((edit) => {
    const [path] = isManifest(edit.path.replaceAll("\\", "/")) ? projectPaths(turn, [edit.path]) : [];
    const change = path && plannedChange(project.places.root, edit, path, path);
    return change ? packagesAddedTo(change.path, change.before(), change.after()) : [];
  });
}

/** A package that the project has already is no new dependency, whatever fault a decision finds with it. */
function isInUse({ project, event }: HookTurn, name: string): boolean {
  return [...new Set([project.places.root, ...event.folders.slice(0, 1)])].some((folder) =>
    namesIfPresent(folder)
      .filter(isManifest)
      .some((file) => packagesIn(file, textIfPlain(join(folder, file)) ?? "").includes(name)),
  );
}

/** The decision is sent even if the window has it, since the agent is about to go against it. */
export function holdRejectedPackages(turn: HookTurn, mayHold: boolean): void {
  const { reader, window, project } = turn;
  const found = [...new Set(newPackages(turn))]
    .filter((name) => !window.heldPackages?.includes(name))
    .map((name) => ({ name, records: rejecting(reader, name) }))
    .filter(({ name, records }) => records.length && !isInUse(turn, name));
  if (!found.length) return;
  const names = found.map(({ name }) => name);
  const records = new Map(found.flatMap((each) => each.records).map((record) => [record.id, record]));
  window.heldPackages = [...(window.heldPackages ?? []), ...names];
  send(turn, assembleRejection(names, [...records.values()], mayHold, budgetOf(turn, project.config.budgets.recall)));
  turn.isRefusal ||= mayHold;
}
