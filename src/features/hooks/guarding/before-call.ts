// Judges an edit or a command before it runs.

import type { Reply } from "../../../core/hosts/host.ts";
import type { Breach } from "../../guards/breach.ts";
import { judgeCommands } from "../../guards/judge-commands.ts";
import { guardsFiles, judgeFile } from "../../guards/judge-files.ts";
import { plannedChange } from "../../guards/planned-edits.ts";
import { noteEdits, unmet, waitingCommands } from "../../guards/required.ts";
import type { ShellLine } from "../../guards/shell/line.ts";
import { budgetOf, type HookTurn, projectPaths, send } from "../turn.ts";
import { ownWaiverRefusal, questionText, refusalText } from "./text.ts";
import { byGuard, type Guarding, noteEvents, sortOut, withKeys, without } from "./watch.ts";
import { treeChanges } from "./working-tree.ts";

function editBreaches({ turn, guards, matcher }: Guarding): Breach[] {
  const { event, project } = turn;
  if (event.type !== "before-edit" || !guards.some(guardsFiles)) return [];
  return event.edits.flatMap((edit) => {
    const [from] = projectPaths(turn, [edit.path]);
    const [to] = projectPaths(turn, [edit.movedTo ?? edit.path]);
    if (!from) return [];
    // A file that is moved out of the project is gone from it.
    const change = plannedChange(
      project.places.root,
      to ? edit : { type: "delete", path: edit.path },
      from,
      to ?? from,
    );
    return judgeFile(change, guards, matcher);
  });
}

function commandBreaches(guarding: Guarding, line: ShellLine): Breach[] {
  const { guards, matcher, ledger } = guarding;
  const waiting = waitingCommands(ledger, line, guards, matcher);
  // The person and the shell edit files too, and no hook tells of that.
  if (waiting.length) noteEdits(ledger, guards, treeChanges(guarding).changes);
  return [
    ...judgeCommands(line.commands, guards, matcher),
    ...waiting.flatMap(({ guard, command }) => unmet(ledger, guard, command, matcher) ?? []),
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

const canAsk = ({ host, event }: HookTurn): boolean => host.canAsk === true && event.attended !== false;

/** Refuses a call that breaks a guard, or puts a repeated one to the person. Returns the breaches that may pass. */
export function guardCall(guarding: Guarding): Breach[] {
  const { turn, watch } = guarding;
  if (runsWaive(turn)) {
    send(turn, ownWaiverRefusal());
    turn.isRefusal = true;
    return [];
  }
  const { standing, allowed } = judgeCall(guarding);
  const broken = byGuard(turn, standing);
  if (!broken.length) return allowed;
  if (canAsk(turn) && !without(standing, watch.refused).length) {
    turn.question = questionText(broken);
    watch.asked = withKeys(watch.asked, standing);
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
  if (canAsk(turn) && !without(standing, watch.asked).length) return { question: questionText(broken), notices: [] };
  return { refusal: refusalText(broken, canAsk(turn), budgetOf(turn, 0)).text, notices: [] };
}
