// Asks git what has changed in the working tree, to find what no edit tool did.

import { type ChangedPath, changesSince, isMerging, startOfWork } from "../../../core/store/git-changes.ts";
import type { Breach } from "../../guards/breach.ts";
import { guardsFiles } from "../../guards/judge-files.ts";
import { changeTime, judgeChanges } from "../../guards/made-changes.ts";
import type { Edit } from "../../guards/required.ts";
import { type Guarding, withKeys } from "./watch.ts";

const JUDGING_MS = 1000;

export interface TreeChanges {
  base: string;
  changes: (ChangedPath & Edit)[];
}

/** What differs from the commit that this turn's work started on, with the time at which each file changed. */
export function treeChanges({ turn, watch }: Guarding): TreeChanges {
  const { git, root } = turn.project.places;
  if (!git || isMerging(git)) return { base: "HEAD", changes: [] };
  const base = startOfWork(git, watch.historyMark);
  const changes = changesSince(git, root, base) ?? [];
  return { base, changes: changes.map((change) => ({ ...change, editedMs: changeTime(root, change.path) })) };
}

export function breachesIn({ turn, guards, matcher }: Guarding, { base, changes }: TreeChanges): Breach[] {
  const comparison = { root: turn.project.places.root, base, deadlineMs: Date.now() + JUDGING_MS };
  return judgeChanges(changes, comparison, guards.filter(guardsFiles), matcher);
}

/** Notes the breaches that were there before the turn, so that the agent is not blamed once it touches their files. */
export function takeBaseline(guarding: Guarding): void {
  const { watch, guards } = guarding;
  if (watch.hasBaseline || !guards.some(guardsFiles)) return;
  watch.hasBaseline = true;
  const { base, changes } = treeChanges(guarding);
  const older = changes.filter(({ editedMs }) => editedMs < watch.sinceMs + 1);
  watch.known = withKeys(watch.known, breachesIn(guarding, { base, changes: older }));
}
