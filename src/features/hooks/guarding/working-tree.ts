// Asks git what has changed in the working tree, to find what no edit tool did.

import { type ChangedPath, changesSince, isMerging, startOfWork } from "../../../core/store/git-changes.ts";
import type { Breach } from "../../guards/breach.ts";
import { guardsFiles } from "../../guards/judge-files.ts";
import { changeTime, judgeChanges } from "../../guards/made-changes.ts";
import type { Edit } from "../../guards/required.ts";
import { type Guarding, withKeys, without } from "./watch.ts";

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

/** The latest changes go first, in case there is no time for all. `skipped` counts the files that had none. */
export function breachesIn(
  { turn, guards, matcher }: Guarding,
  { base, changes }: TreeChanges,
): { breaches: Breach[]; skipped: number } {
  const deadlineMs = Date.now() + JUDGING_MS;
  let skipped = 0;
  const hasTime = (): boolean => {
    if (Date.now() > deadlineMs) skipped++;
    return !skipped;
  };
  const latestFirst = changes.toSorted((a, b) => b.editedMs - a.editedMs);
  const comparison = { root: turn.project.places.root, base, hasTime };
  return { breaches: judgeChanges(latestFirst, comparison, guards.filter(guardsFiles), matcher), skipped };
}

/** Notes the breaches that were there before the turn, so that the agent is not blamed once it touches their files. */
export function takeBaseline(guarding: Guarding): void {
  const { watch, guards } = guarding;
  if (watch.hasBaseline || !guards.some(guardsFiles)) return;
  watch.hasBaseline = true;
  const { base, changes } = treeChanges(guarding);
  const older = changes.filter(({ editedMs }) => editedMs < watch.sinceMs + 1);
  watch.known = withKeys(watch.known, breachesIn(guarding, { base, changes: older }).breaches);
}

/** Notes this turn's own breaches, before git brings in changes that are not. */
export function beforeCheckout(guarding: Guarding): void {
  const { watch, guards } = guarding;
  if (!guards.some(guardsFiles)) return;
  watch.own = withKeys(watch.own, without(breachesIn(guarding, treeChanges(guarding)).breaches, watch.known));
}

/** A stash, a squash or a reset may hold anyone's work, so what it brings is not held against the agent. */
export function afterCheckout(guarding: Guarding): void {
  const { watch, guards } = guarding;
  if (!guards.some(guardsFiles)) return;
  watch.known = withKeys(watch.known, without(breachesIn(guarding, treeChanges(guarding)).breaches, watch.own));
}
