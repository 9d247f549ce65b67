// When synthesis runs by itself: at most once in a day, after new activity, in a process that nobody waits for.

import type { Project } from "../../core/project/project.ts";
import { settingsOf } from "../../core/project/settings.ts";
import { DAY_MS } from "../../core/records/times.ts";
import type { State } from "../../core/store/state.ts";
import { synthesisRuns } from "../../core/store/topics.ts";
import { hasChatsSince } from "../sessions/chats.ts";

export function noteRun(state: State, nowMs: number): void {
  synthesisRuns.set(state, "last", nowMs, nowMs);
}

/** Whether the caller should start a run. If several ask at once, only one gets `true`. */
export async function claimRun(project: Project): Promise<boolean> {
  const nowMs = project.nowMs();
  const lastMs = project.withState((state) => synthesisRuns.get(state, "last"));
  if (project.caller.env.MEMSLIP_NO_SYNTHESIS || Math.abs(nowMs - (lastMs ?? 0)) < DAY_MS) return false;
  if ((await settingsOf(project)).autoSynthesis === "off") return false;
  // A run that is dated in the future says nothing about what is new.
  const sinceMs = lastMs && lastMs <= nowMs ? lastMs : -1;
  const isActive =
    hasChatsSince(project, sinceMs) ||
    (await project.read(
      { depth: "none" },
      ({ select }) => select({ kinds: ["log"], afterMs: sinceMs, withoutBody: true, limit: 1 }).length > 0,
    ));
  return (
    isActive &&
    project.withState((state, isKept) => {
      if (!isKept || synthesisRuns.get(state, "last") !== lastMs) return false;
      noteRun(state, nowMs);
      return true;
    })
  );
}
