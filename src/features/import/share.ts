// `import --share`: the one way by which an ignored or outside source gets into the repository.

import type { Project } from "../../core/project/project.ts";
import { type Action, commandOf, placeholder } from "../../core/records/action.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import type { MemoryRecord, Problem } from "../../core/records/record.ts";
import { redact } from "../../core/records/secrets/secrets.ts";
import { applyChange } from "../../core/store/changes.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { scopeOf } from "../../core/store/places.ts";
import type { MemoryFile } from "./as-files.ts";
import { putFile } from "./copy.ts";

/** A private copy, and the shared file that takes its place. */
export interface Move {
  from: string;
  to: MemoryFile;
}

export function checkMayShare({ caller }: Project, paths: readonly string[]): void {
  const action: Action = {
    operation: "import",
    input: { paths: paths.length ? paths : [placeholder("PATH")], share: true },
  };
  if (!paths.length)
    throw usageError("--share needs to be told what to share.", `Try: ${commandOf(action)}`, {
      plain: "Name the source to share.",
      action,
    });
  if (caller.by === "agent")
    throw new MemoryError("needs-person", "Only a person can share a private source. Nothing was imported.", {
      hint: `Leave out --share to import it privately. The user can run, in their own terminal: ${commandOf(action)}`,
      plain: "Import it privately, or have the user share it.",
      action,
    });
}

/** A copy is moved rather than written anew, so that a task keeps its status. */
export async function movesToShared({ places }: Project, copies: readonly MemoryRecord[]): Promise<Move[]> {
  const moves: Move[] = [];
  for (const from of new Set(copies.map(({ path }) => path))) {
    const old = textIfPlain(from);
    if (old === undefined) continue;
    const { text } = await redact(old);
    moves.push({ from, to: { inner: scopeOf(places, from).inner, scope: "shared", text } });
  }
  return moves;
}

/**
 * The caller holds the lock. If the shared file cannot be written, this returns the problem and keeps the private copy.
 */
export function moveToShared(project: Project, { from, to }: Move): Problem | undefined {
  const problem = putFile(project, to, true);
  if (!problem) applyChange(project.places, { remove: from });
  return problem;
}
