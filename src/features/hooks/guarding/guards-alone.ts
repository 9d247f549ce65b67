// Puts an event to a project's guards, where the rest of that project's memory has no part in the session.

import { isAt, projectPaths } from "../turn.ts";
import { guardAfterTool, guardAtStop, prepareForCommand } from "./after-work.ts";
import { guardCall } from "./before-call.ts";
import { type Guarding, letThrough, reportSlow, reportWeakened } from "./watch.ts";
import { takeBaseline } from "./working-tree.ts";

export function guardEvent(guarding: Guarding): void {
  const { turn } = guarding;
  if (isAt(turn, "before-edit") || isAt(turn, "before-command")) {
    const allowed = guardCall(guarding);
    if (!turn.isRefusal) letThrough(guarding, allowed);
    if (!turn.isRefusal && !turn.shellLine) takeBaseline(guarding);
    if (!turn.isRefusal && !turn.question && turn.shellLine) prepareForCommand(guarding, turn.shellLine);
  }
  if (isAt(turn, "after-tool")) guardAfterTool(guarding, turn, projectPaths(turn, turn.event.changed));
  if (isAt(turn, "stop")) guardAtStop(guarding, turn);
  reportWeakened(guarding);
  reportSlow(guarding);
}
