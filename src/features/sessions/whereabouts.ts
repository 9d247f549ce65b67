// Which of a transcript's steps were taken in a project. One session can move between projects, and a host can keep
// the sessions of two projects in one folder.
import { existsSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import type { Env } from "../../core/hosts/host.ts";
import type { ReaderState, Step } from "../../core/hosts/steps.ts";
import { firstFolder, type TranscriptFormat } from "../../core/hosts/transcript.ts";
import { findGit } from "../../core/store/git.ts";
import { findRoot, pathInside, realPath } from "../../core/store/places.ts";

/** "plain" is a folder of no project or repository, such as /tmp. "gone" no longer exists, or is another machine's. */
type Whereabouts = "here" | "elsewhere" | "plain" | "gone";

export function areWorktreesOfOneProject(a: string, b: string): boolean {
  const first = findGit(a);
  const second = findGit(b);
  if (!first || !second) return false;
  return realPath(first.commonDir) === realPath(second.commonDir) && relative(first.top, a) === relative(second.top, b);
}

function whereIs(folder: string, root: string): Whereabouts {
  if (!isAbsolute(folder)) return "gone";
  const real = realPath(folder);
  const owner = findRoot(real) ?? findGit(real)?.top;
  if (owner) return owner === root || areWorktreesOfOneProject(owner, root) ? "here" : "elsewhere";
  if (pathInside(root, real) !== undefined) return "here";
  return existsSync(real) ? "plain" : "gone";
}

/**
 * Returns a test of whether a step was taken in the project at `root`, to be asked of a transcript's steps in order.
 * A step in a plain folder belongs to the project that the session was last in, which `carry` remembers.
 */
export function projectTest(root: string, carry: ReaderState = {}): (step: Step) => boolean {
  const known = new Map<string, Whereabouts>();
  return ({ folder }) => {
    if (!folder) return carry.isHere !== false;
    const where = known.get(folder) ?? whereIs(folder, root);
    known.set(folder, where);
    if (where === "here" || where === "elsewhere") carry.isHere = where === "here";
    // A session that starts in a folder which is gone is most likely this project's, from before it was moved.
    carry.isHere ??= where === "gone";
    return carry.isHere === true;
  };
}

export function tookPlaceIn(root: string, steps: readonly Step[]): boolean {
  const folders = new Set(steps.flatMap(({ folder }) => folder ?? []));
  return [...folders].some((folder) => whereIs(folder, root) === "here");
}

/** A project's transcripts, newest first. Those of another project in a folder below it are left out. */
export function* transcriptsOf(format: TranscriptFormat, root: string, env: Env): Generator<string> {
  for (const path of format.find(root, env)) {
    const folder = firstFolder(format, path);
    if (!folder || whereIs(folder, root) !== "elsewhere") yield path;
  }
}
