// Judges an edit or a command before it runs.

import { dirname, resolve } from "node:path";
import type { FileEdit } from "../../../core/hosts/file-edits.ts";
import type { Reply } from "../../../core/hosts/host.ts";
import type { Guard } from "../../../core/store/cache/guards.ts";
import { findRoot, pathInside, realPath } from "../../../core/store/places.ts";
import type { Breach } from "../../guards/breach.ts";
import { judgeCommands } from "../../guards/judge-commands.ts";
import { guardsFiles, judgeFile } from "../../guards/judge-files.ts";
import { plannedChange } from "../../guards/planned-edits.ts";
import { noteEdits, requiredIn, unmet, waitingCommands } from "../../guards/required.ts";
import type { ShellLine } from "../../guards/shell/line.ts";
import { areWorktreesOfOneProject } from "../../sessions/whereabouts.ts";
import { budgetOf, type HookTurn, send } from "../turn.ts";
import { runsIn } from "./ledger.ts";
import { ownWaiverRefusal, questionText, refusalText } from "./text.ts";
import { byGuard, type Guarding, noteEvents, sortOut, withKeys, without } from "./watch.ts";
import { treeChanges } from "./working-tree.ts";

/** An agent may edit another worktree of the project without moving there, and the same guards hold for it. */
function rootOf({ project }: HookTurn, file: string): string {
  const owner = findRoot(dirname(file));
  const { root } = project.places;
  return owner && owner !== root && areWorktreesOfOneProject(owner, root) ? owner : root;
}

function editBreaches({ turn, guards, matcher }: Guarding): Breach[] {
  const { event, project } = turn;
  if (event.type !== "before-edit" || !guards.some(guardsFiles)) return [];
  const locate = (path: string): string => realPath(resolve(event.folders[0] ?? project.places.root, path));
  return event.edits.flatMap((edit) => {
    const file = locate(edit.path);
    const root = rootOf(turn, file);
    const from = pathInside(root, file);
    const to = edit.movedTo ? pathInside(root, locate(edit.movedTo)) : from;
    if (!from || from.startsWith(".git/")) return [];
    // A file that is moved out of the project is gone from it.
    const planned: FileEdit = to ? edit : { type: "delete", path: edit.path };
    return judgeFile(plannedChange(root, planned, from, to ?? from), guards, matcher);
  });
}

/** Guards that hold in the same folders are tried together, on the commands that run there. */
function forbiddenCommands({ turn, guards, matcher }: Guarding, { commands }: ShellLine): Breach[] {
  const areaOf = ({ within, except }: Guard): string => JSON.stringify([within, except]);
  return [...new Map(guards.map((guard) => [areaOf(guard), guard]))].flatMap(([area, { within, except = [] }]) =>
    judgeCommands(
      commands.filter(
        (command) =>
          (!within || runsIn(turn, command, within)) && !except.some((folder) => runsIn(turn, command, folder)),
      ),
      guards.filter((guard) => areaOf(guard) === area),
      matcher,
    ),
  );
}

function commandBreaches(guarding: Guarding, line: ShellLine): Breach[] {
  const { guards, matcher, ledger } = guarding;
  const waiting = waitingCommands(ledger, line, guards, matcher);
  // The person and the shell edit files too, and no hook tells of that.
  if (waiting.length || requiredIn(ledger, line, guards, matcher).length)
    noteEdits(ledger, guards, treeChanges(guarding).changes);
  return [
    ...forbiddenCommands(guarding, line),
    ...waiting.flatMap(({ guard, command }) => unmet(ledger, guard, matcher, { line, command }) ?? []),
  ];
}

function judgeCall(guarding: Guarding): ReturnType<typeof sortOut> {
  const { shellLine } = guarding.turn;
  return sortOut(guarding, shellLine ? commandBreaches(guarding, shellLine) : editBreaches(guarding));
}

/** The command itself refuses an agent, but goes by variables that a shell line can unset. */
function runsWaive({ shellLine }: HookTurn): boolean {
  return (shellLine?.commands ?? []).some(({ program, args }) => {
    const [verb, id] = args.filter((arg) => !arg.startsWith("-"));
    return program === "memslip" && verb === "waive" && id !== undefined;
  });
}

const canAsk = ({ host, session }: HookTurn): boolean => host.canAsk === true && session.isAttended !== false;

/** Refuses a call that breaks a guard, or puts a repeated one to the person. Returns the breaches that may pass. */
export function guardCall(guarding: Guarding): Breach[] {
  const { turn, watch } = guarding;
  if (runsWaive(turn)) {
    send(turn, ownWaiverRefusal());
    turn.isRefusal = true;
    return [];
  }
  watch.questioned = [];
  const { standing, allowed } = judgeCall(guarding);
  const broken = byGuard(turn, standing);
  if (!broken.length) return allowed;
  if (canAsk(turn) && !without(standing, watch.refused).length) {
    turn.question = questionText(broken);
    watch.questioned = withKeys([], standing);
    noteEvents(turn, "asked", standing);
    return allowed;
  }
  send(turn, refusalText(broken, canAsk(turn), budgetOf(turn, 0)));
  turn.isRefusal = true;
  watch.refused = withKeys(watch.refused, standing);
  noteEvents(turn, "stopped", standing);
  return [];
}

/** The verdict alone, for a hook that can record nothing: the state is locked, or its input came twice. */
export function verdictOnCall(guarding: Guarding): Reply | undefined {
  const { turn, watch } = guarding;
  if (runsWaive(turn)) return { refusal: ownWaiverRefusal().text, notices: [] };
  const { standing } = judgeCall(guarding);
  const broken = byGuard(turn, standing);
  if (!broken.length) return undefined;
  if (canAsk(turn) && !without(standing, watch.questioned).length)
    return { question: questionText(broken), notices: [] };
  return { refusal: refusalText(broken, canAsk(turn), budgetOf(turn, 0)).text, notices: [] };
}
