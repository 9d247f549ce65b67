// Finds where a record can have been quoted: a global record in any of the person's projects, and any other record in
// each clone of its own project.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MemoryError } from "../../records/memory-error.ts";
import type { Scope } from "../../records/record.ts";
import { namesIfPresent } from "../../store/files/read-file.ts";
import { type Places, privateFolderOf } from "../../store/places.ts";
import { stateDirsOf } from "../../store/private-folder.ts";
import { STATE_FILE, type State, stateKeeper } from "../../store/state.ts";
import type { Project } from "../project.ts";

const WAIT_MS = 10_000;

export function privateNamesOf({ home, privateName }: Places, scope: Scope): string[] {
  return scope === "global" ? namesIfPresent(privateFolderOf(home, "")) : [privateName];
}

/** Runs `work` on the state of each clone that can hold text of a scope. */
export function inEveryState(project: Project, scope: Scope, work: (state: State) => void): void {
  inStates(project, stateDirsOf(project.places, scope), work);
}

export function inStates(project: Project, stateDirs: readonly string[], work: (state: State) => void): void {
  for (const stateDir of stateDirs) {
    if (!existsSync(join(stateDir, STATE_FILE))) continue;
    const other =
      stateDir === project.places.stateDir ? undefined : stateKeeper(stateDir, () => {}, { waitMs: WAIT_MS });
    try {
      (other?.use ?? project.withState)((state, isKept) => {
        if (!isKept)
          throw new MemoryError("write-failed", `Could not write ${stateDir} (it is locked, or read-only here).`, {
            hint: "Check that you may write to that folder, then run the same command again.",
          });
        work(state);
      });
    } finally {
      other?.close();
    }
  }
}
