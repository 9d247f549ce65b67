// Which files git ignores. Its answers are kept in the cache, so that hooks seldom have to start it.
import { join } from "node:path";
import { derivedId } from "../../records/hash.ts";
import { basesOf } from "../../records/path-match.ts";
import type { Problem } from "../../records/record.ts";
import { DAY_MS } from "../../records/times.ts";
import { type Git, gitFailure, keptByGit } from "../git.ts";
import type { Places } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { readMeta, writeMeta } from "./cache.ts";
import { stampAt } from "./stamps.ts";

/** A file by its real path from the project's root, with its stamp. */
interface FileToCheck {
  target: string;
  stamp: number;
}

interface IgnoreResult {
  ignored: string[];
  /** Set if git failed, and all of the files count as ignored. */
  failure?: Problem | undefined;
}

/** Says which of the files that one folder leads to are ignored. */
export type IgnoreChecker = (folder: string, files: readonly FileToCheck[]) => IgnoreResult;

/** A text that changes when git's answer could. */
function basisOf(root: string, git: Git, files: readonly FileToCheck[], hasIgnored: boolean): string {
  const folders = new Set(files.flatMap(({ target }) => basesOf(target).slice(0, -1)));
  const ruleFiles = [
    ...[...folders].map((folder) => join(root, folder, ".gitignore")),
    join(git.top, ".gitignore"),
    join(git.commonDir, "info/exclude"),
    // An ignored file can be added by force.
    ...(hasIgnored ? [join(git.ownDir, "index")] : []),
  ];
  // The person's global ignore rules may be anywhere, so the day is included and git is asked again daily.
  return derivedId(JSON.stringify([files, ruleFiles.map(stampAt), Math.floor(Date.now() / DAY_MS)]));
}

export function ignoreChecker(cache: Database, places: Places): IgnoreChecker {
  const { root, git } = places;
  const byTopFolder = new Map<string, (path: string) => boolean>();
  const isKept = (path: string): boolean => {
    const [top = path] = path.split("/", 1);
    const test = byTopFolder.get(top) ?? keptByGit(places, [top]);
    byTopFolder.set(top, test);
    return test(path);
  };
  let failure: Problem | undefined;

  return (folder, files) => {
    if (!git || !files.length) return { ignored: [] };
    const key = `ignored ${folder}`;
    const known = readMeta<IgnoreResult & { basis: string }>(cache, key);
    if (known && known.basis === basisOf(root, git, files, known.ignored.length > 0)) return known;

    const ignored = files.map(({ target }) => target).filter((target) => failure || !isKept(target));
    if (ignored.length) failure ??= gitFailure(places);
    if (!failure) writeMeta(cache, key, { ignored, basis: basisOf(root, git, files, ignored.length > 0) });
    return { ignored, failure };
  };
}
