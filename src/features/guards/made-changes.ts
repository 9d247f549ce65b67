// Judges changes that are already on disk or in git's index, however they were made.

import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { nameOf } from "../../core/records/layout.ts";
import { splitLines } from "../../core/records/lines.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import { lossyTextIfPlain, statIfPresent } from "../../core/store/files/read-file.ts";
import { type ChangedPath, textAt } from "../../core/store/git-changes.ts";
import type { Breach } from "./breach.ts";
import { guardsFor, judgeFile } from "./judge-files.ts";
import type { Matcher } from "./matcher.ts";

interface Comparison {
  root: string;
  /** The commit that the changes are measured from. */
  base: string;
  isStaged?: boolean | undefined;
  /** When to give up, on the clock of `Date.now`. */
  deadlineMs?: number;
}

/** When a file last changed. For one that is gone, that is when the nearest folder that is left did. */
export function changeTime(root: string, path: string): number {
  const stats = statIfPresent(join(root, path));
  return stats?.ctimeMs ?? (path === "." ? 0 : changeTime(root, dirname(path)));
}

/** A link's target is no text of this project. */
export function textOnDisk(root: string, path: string): string {
  const file = join(root, path);
  return (statIfPresent(file) && !lstatSync(file).isSymbolicLink() && lossyTextIfPlain(file)) || "";
}

/** Git sees a move only once it is staged. Until then, a new file is taken for a deleted one of the same name. */
function withMoves(changes: readonly ChangedPath[]): ChangedPath[] {
  const deleted = new Map(changes.flatMap(({ from, isDeleted }) => (from && isDeleted ? [[nameOf(from), from]] : [])));
  const moved = changes.map((change) => (change.from ? change : { ...change, from: deleted.get(nameOf(change.path)) }));
  const sources = new Set(moved.flatMap(({ from, isDeleted }) => (isDeleted ? [] : from)));
  return moved.filter(({ from, isDeleted }) => !(isDeleted && sources.has(from)));
}

export function judgeChanges(
  changes: readonly ChangedPath[],
  { root, base, isStaged, deadlineMs = Number.POSITIVE_INFINITY }: Comparison,
  guards: readonly Guard[],
  matcher: Matcher,
): Breach[] {
  const protecting = guards.filter(({ forbidEdit }) => forbidEdit);
  return withMoves(changes).flatMap(({ path, from, isDeleted }) => {
    if (Date.now() > deadlineMs) return [];
    const patterns = isDeleted ? [] : guardsFor(guards, path).flatMap(({ forbid = [] }) => forbid);
    const read = (): string => (isStaged ? (textAt(root, "", path) ?? "") : textOnDisk(root, path));
    const after = patterns.length ? read() : "";
    // The old text costs a process, and is of no use unless the new one matches.
    const hasMatch = matcher.find(patterns, splitLines(after)).size > 0;
    const change = {
      path,
      from,
      isDeleted,
      before: () => (hasMatch && from && textAt(root, base, from)) || "",
      after: () => (hasMatch ? after : ""),
      altersCommitted: () => true,
    };
    return judgeFile(change, hasMatch ? guards : protecting, matcher);
  });
}
