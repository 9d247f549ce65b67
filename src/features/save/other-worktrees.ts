// A small feed of each worktree's new decisions, so that the others hear of them without reading its files.

import { existsSync } from "node:fs";
import type { Project, Reader } from "../../core/project/project.ts";
import { clip } from "../../core/records/lines.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import { DAY_MS } from "../../core/records/times.ts";
import { placeOf } from "../../core/store/places.ts";
import type { State } from "../../core/store/state.ts";
import { announcedDecisions } from "../../core/store/topics.ts";

const MAX_SHOWN = 20;

export function announce(
  project: Project,
  state: State,
  { id, title, path }: Pick<MemoryRecord, "id" | "title" | "path">,
  atMs: number,
): void {
  if (!announcedDecisions.get(state, id))
    announcedDecisions.set(
      state,
      id,
      { title: clip(title, 140), branch: project.branch(), file: placeOf(project.places, path) },
      atMs,
    );
}

/** Announces recent decisions that were written by hand or from a sandbox, and so were not announced when saved. */
export function announceDecisions(project: Project, { select, nowMs }: Reader, state: State): void {
  const recent = select({
    kinds: ["decision"],
    scope: "shared",
    liveAtMs: nowMs,
    afterMs: nowMs - DAY_MS,
    withoutBody: true,
    limit: MAX_SHOWN,
  });
  for (const decision of recent) announce(project, state, decision, decision.instantMs);
}

/** The last day's decisions that another worktree still has, and this one has not. */
export function unmergedDecisions({ count, nowMs }: Reader, state: State): Unmerged[] {
  return announcedDecisions
    .latest(state, 5 * MAX_SHOWN, nowMs)
    .filter(({ key, atMs, value }) => nowMs - atMs < DAY_MS && !count({ ids: [key] }) && existsSync(value.file))
    .slice(0, MAX_SHOWN)
    .map(({ key, value: { title, branch } }) => ({ id: key, title, branch }));
}

export interface Unmerged {
  id: string;
  title: string;
  branch: string;
}
