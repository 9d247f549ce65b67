// Some files have no place for `by: agent`: linked ones, and WORKING_NOTES.md. Their mark is an empty file beside the state.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { derivedId } from "../records/hash.ts";
import { removeFile, writeWhole } from "./files/write-file.ts";
import { type Places, pathInside, realPath } from "./places.ts";

/** A mark is named for the file's path in the project, so that it holds in every worktree and after a move. */
function markOf({ root, stateDir }: Places, file: string): string {
  return join(stateDir, "agent-marks", derivedId(pathInside(root, realPath(file)) ?? realPath(file)));
}

export function hasAgentMark(places: Places, file: string): boolean {
  return existsSync(markOf(places, file));
}

export function addAgentMark(places: Places, file: string): void {
  writeWhole(markOf(places, file), "", { secret: true, durable: false });
}

export function removeAgentMark(places: Places, file: string): void {
  if (hasAgentMark(places, file)) removeFile(markOf(places, file));
}
