// Messages for the person that wait in the state until a hook can show them.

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

/** When an agent retires a person's records, the person hears of it: from a hook, and from the agent. */
export function retirementNotice(
  project: Project,
  retired: readonly MemoryRecord[],
  verb: string,
): { hints: Hint[]; afterwards: () => void } {
  const theirs = project.caller.by === "agent" ? retired.filter(({ by }) => by === "person") : [];
  return {
    hints: theirs.map(({ id, kind }) => ({
      code: "retired-persons",
      message: `A person wrote ${kind} ${id}. Tell the user that you ${verb} it.`,
    })),
    afterwards() {
      for (const { id, kind, title } of theirs) {
        const notice = `An agent ${verb} a ${kind} that a person wrote: "${clip(title, 200)}" (${id}).`;
        leaveNotice(project, id, notice);
      }
    },
  };
}
