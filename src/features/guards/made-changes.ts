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

const MAX_RENAMED = 20;

interface Comparison {
  root: string;
  /** The commit that the changes are measured from. */
  base: string;
  isStaged?: boolean | undefined;
  /** Is asked before each file whether there is still time for it. */
  hasTime?(): boolean;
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
  { root, base, isStaged, hasTime = () => true }: Comparison,
  guards: readonly Guard[],
  matcher: Matcher,
): Breach[] {
  const protecting = guards.filter(({ forbidEdit }) => forbidEdit);
  const moved = withMoves(changes);
  let deletedTexts: (string | undefined)[] | undefined;
  // A file that was renamed, and not staged, is known only by its text.
  const wasDeleted = (text: string): boolean => {
    const deleted = moved.filter(({ isDeleted }) => isDeleted).slice(0, MAX_RENAMED);
    deletedTexts ??= deleted.map(({ path }) => textAt(root, base, path));
    return deletedTexts.includes(text);
  };
  return moved.flatMap(({ path, from, isDeleted }) => {
    if (!hasTime()) return [];
    const patterns = isDeleted ? [] : guardsFor(guards, path).flatMap(({ forbid = [] }) => forbid);
    const read = (): string => (isStaged ? (textAt(root, "", path) ?? "") : textOnDisk(root, path));
    const after = patterns.length ? read() : "";
    // The old text costs a process, and is of no use unless the new one matches.
    const hasMatch = matcher.find(patterns, splitLines(after)).size > 0 && (from !== undefined || !wasDeleted(after));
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
