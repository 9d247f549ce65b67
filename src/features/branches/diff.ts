// `diff`: what this branch, with its uncommitted changes, does to memory.

import { parseInput } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { warnOfProblems } from "../../core/project/read.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { sharedRecordsIn } from "../../core/records/parse-file.ts";
import { baseOf, branchesOf } from "../../core/store/branches.ts";
import { targetFinder } from "../../core/store/cache/link-targets.ts";
import { keysInFiles, supersedingPaths } from "../../core/store/cache/queries.ts";
import { runGit } from "../../core/store/git.ts";
import { isRecordPath, textsAt } from "../../core/store/git-files.ts";
import type { DiffOptions, MemoryDiff } from "./api.ts";
import { branchStart } from "./branch-start.ts";
import { compareRecords, type Version } from "./compare.ts";
import { DIFF_INPUT } from "./input.ts";

const GIT_TIMEOUT_MS = 60_000;

function changedPaths(root: string, start: string): string[] {
  const listings = [
    ["diff", "--name-only", "-z", "--relative", "--no-renames", start],
    ["ls-files", "-z", "--others", "--exclude-standard"],
  ].map((args) => runGit(root, [...args, "--", MEMORY_FOLDER], GIT_TIMEOUT_MS));
  if (listings.includes(undefined))
    throw new MemoryError("git-failed", "Git could not list the changes.", {
      hint: "Run `git status` here, and follow its advice.",
    });
  return listings.join("\0").split("\0").filter(isRecordPath);
}

/** The records that may differ from those at a commit, as they were and as they are. `reader` must see the files as written. */
export function versionsSince(
  { places, zone }: Project,
  reader: Reader,
  start: string,
): Record<"before" | "after", Version[]> {
  const paths = changedPaths(places.root, start);
  const inPaths = new Set(paths);
  const edited = paths.length ? reader.select({ keys: keysInFiles(reader.cache, paths) }) : [];
  const earlier = [...textsAt(places.root, start, paths)].flatMap(([path, text]) => sharedRecordsIn(path, text, zone));
  // A record is also retired, or brought back, by a link in another's file.
  const find = targetFinder(reader.cache);
  const targetsOf = (records: readonly Version[]): string[] =>
    records.flatMap(({ supersedes }) => supersedes.map((target) => find(target)?.id ?? target));
  const retiredThen = new Set(targetsOf(earlier));
  const linked = reader.select({ ids: [...retiredThen, ...targetsOf(edited)], scope: "shared" });
  const untouched = linked.filter(({ path }) => !inPaths.has(path));
  const wasRetired = (id: string): boolean =>
    retiredThen.has(id) || supersedingPaths(reader.cache, id).some((path) => !inPaths.has(path));
  const before = [...earlier, ...untouched.map((record) => ({ ...record, status: "active" }))].map((record) =>
    wasRetired(record.id) ? { ...record, status: "superseded" } : record,
  );
  // What has merely expired is no doing of the branch's.
  const after = [...edited, ...untouched].map((each) =>
    each.status === "expired" ? { ...each, status: "active" } : each,
  );
  return { before, after };
}

/** On a mainline, that is its copy on the remote, or else its latest commit. */
function defaultBase(project: Project): string {
  const branches = branchesOf(project.places);
  const head = runGit(project.places.root, ["rev-parse", "HEAD"])?.trim();
  const own = branches?.mainlines.filter(({ name }) => name === project.branch()) ?? [];
  if (own.length) return own.find(({ isLocal }) => !isLocal)?.ref ?? "HEAD";
  const base = branches && head ? baseOf(branches, head) : undefined;
  if (base) return base.ref;
  throw new MemoryError("bad-ref", "There is no default branch here to compare with.", {
    hint: "Name the branch or commit with --base REF.",
    plain: "Name the branch or commit to compare with.",
  });
}

export async function diff(project: Project, options?: DiffOptions): Promise<MemoryDiff> {
  const { base = defaultBase(project) } = parseInput("diff", DIFF_INPUT, options);
  return project.read({ depth: "files", isAsWritten: true }, (reader) => {
    warnOfProblems(project, reader);
    const { before, after } = versionsSince(project, reader, branchStart(project.places.root, base).commit);
    return { base, changes: compareRecords(before, after) };
  });
}
