// Messages for the person that wait in the state until a hook can show them.

import { isGuard } from "../records/guard.ts";
import { clip } from "../records/lines.ts";
import type { MemoryRecord } from "../records/record.ts";
import type { Hint } from "../records/written.ts";
import type { State } from "../store/state.ts";
import { waitingNotices } from "../store/topics.ts";
import type { Project } from "./project.ts";

export function takeNotices(state: State, worktree: string): string[] {
  return waitingNotices.list(state, `${worktree}/`).map(({ key, value }) => {
    waitingNotices.delete(state, key);
    return value;
  });
}

export function leaveNotice(project: Project, key: string, words: string): void {
  project.withState((state) => waitingNotices.set(state, `${project.places.worktree}/${key}`, words, project.nowMs()));
}

/** When an agent retires a guard or a person's record, the person hears of it: from a hook, and from the agent. */
export function retirementNotice(
  project: Project,
  retired: readonly MemoryRecord[],
  verb: string,
): { hints: Hint[]; afterwards: () => void } {
  const theirs =
    project.caller.by === "agent" ? retired.filter((record) => record.by === "person" || isGuard(record)) : [];
  return {
    hints: theirs.map(({ id, kind, by }) => ({
      code: by === "person" ? "retired-persons" : "retired-guard",
      message: `${by === "person" ? `A person wrote ${kind} ${id}` : `${id} was a guard`}. Tell the user that you ${verb} it.`,
    })),
    afterwards() {
      for (const record of theirs) {
        const { id, kind, title, by } = record;
        const what = `${isGuard(record) ? "guard" : kind}${by === "person" ? " that a person wrote" : ""}`;
        leaveNotice(project, id, `An agent ${verb} a ${what}: "${clip(title, 200)}" (${id}).`);
      }
    },
  };
}
