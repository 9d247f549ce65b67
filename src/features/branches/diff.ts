// `diff`: what this branch, with its uncommitted changes, does to memory.

import { posix } from "node:path";
import { recordsAt } from "../../core/project/committed-records.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { warnOfProblems } from "../../core/project/read.ts";
import { recordFilesAmong } from "../../core/project/review.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { isBinding } from "../../core/records/record.ts";
import type { Relative } from "../../core/records/relatives.ts";
import { baseOf, branchesOf } from "../../core/store/branches.ts";
import { targetFinder } from "../../core/store/cache/link-targets.ts";
import { keysInFiles, supersedingPaths } from "../../core/store/cache/queries.ts";
import { unreviewedIn } from "../../core/store/cache/unreviewed.ts";
import { LONG_GIT_WAIT_MS, runGit } from "../../core/store/git.ts";
import { CONFIG_PATH, isUnder, type Places, scopeOf } from "../../core/store/places.ts";
import { ownPlace } from "../../core/store/relatives.ts";
import type { DiffOptions, MemoryDiff, RecordChange } from "./api.ts";
import { branchStart } from "./branch-start.ts";
import { compareRecords, type Version } from "./compare.ts";
import { DIFF_INPUT } from "./input.ts";

/** `folders` are the roots of projects, from this one's. The paths are from this one's too. */
function changedPaths(places: Places, folders: readonly string[], links: readonly string[], start: string): string[] {
  const own = ownPlace(places);
  const memories = folders.map((folder) => posix.join(folder, MEMORY_FOLDER));
  const pathspec = [...memories, ...links].map((path) => `:(literal)${posix.join(own, path)}`);
  const listings = [
    ["diff", "--name-only", "-z", "--no-renames", start],
    ["ls-files", "-z", "--others", "--exclude-standard"],
  ].map((args) => runGit(places.git?.top ?? places.root, [...args, "--", ...pathspec], LONG_GIT_WAIT_MS));
  if (listings.includes(undefined))
    throw new MemoryError("git-failed", "Git could not list the changes.", {
      hint: "Run `git status` here, and follow its advice.",
    });
  return recordFilesAmong(places, listings.join("\0").split("\0").filter(Boolean), links);
}

/**
 * The records that may differ from those at a commit, as they were and as they are. `reader` must see the files as written.
 * `relatives` are the projects above or below whose records count too, as far as they hold here. So do the
 * rules and decisions that `links` lead to.
 */
export function versionsSince(
  project: Project,
  reader: Reader,
  start: string,
  { relatives = [], links = [] }: { relatives?: readonly Relative[]; links?: readonly string[] } = {},
): Record<"before" | "after", Version[]> {
  const { places } = project;
  const paths = changedPaths(places, ["", ...relatives.map(({ folder }) => folder)], links, start);
  const inPaths = new Set(paths);
  const counts = (record: Version): boolean => isBinding(record) || !scopeOf(places, record.path).isLinked;
  const edited = paths.length ? reader.select({ keys: keysInFiles(reader.cache, paths) }).filter(counts) : [];
  const earlier = recordsAt(project, start, paths).filter(counts);
  // A record is also retired, or brought back, by a link in another's file.
  const find = targetFinder(reader.cache, ownPlace(places));
  const targetsOf = (records: readonly Version[]): string[] =>
    records.flatMap(({ id, supersedes, projectFolder: folder }) =>
      supersedes.map((target) => find(target, folder ? { id, folder } : undefined)?.id ?? target),
    );
  const retiredThen = new Set(targetsOf(earlier));
  const linked = reader.select({ ids: [...retiredThen, ...targetsOf(edited)], scope: "shared" });
  // Of another project's records, only some hold here.
  const elsewhere = linked.flatMap(({ path, projectFolder }) => (projectFolder ? path : []));
  const notHeld = new Set(
    recordsAt(project, start, elsewhere).flatMap(({ id, status }) => (status === "forgotten" ? id : [])),
  );
  const untouched = linked.filter(({ id, path }) => !inPaths.has(path) && !notHeld.has(id));
  const wasRetired = (id: string): boolean =>
    retiredThen.has(id) || supersedingPaths(reader.cache, id).some((path) => !inPaths.has(path));
  const before = [...earlier, ...untouched.map((record) => ({ ...record, status: "active" }))].map((record) =>
    wasRetired(record.id) ? { ...record, status: "superseded" } : record,
  );
  // A record that has expired was not retired by the branch, so it counts as unchanged.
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
  const unreviewed = await project.read({ depth: "none" }, ({ cache }) => unreviewedIn(cache)?.changes ?? []);
  const heldLinks = project.config.links;
  const links = [...heldLinks, ...project.writtenConfig.links];
  const isNewlyLinked = (path: string): boolean =>
    scopeOf(project.places, path).isLinked && !heldLinks.some((link) => isUnder(link, path));
  const authors = new Map(unreviewed.map(({ id, author }) => [id, author]));
  const marked = (change: RecordChange): RecordChange => {
    const causes = [change.id, ...(change.by ?? []), ...(isNewlyLinked(change.path) ? [CONFIG_PATH] : [])];
    const author = causes.map((id) => authors.get(id)).find(Boolean);
    return author ? { ...change, unreviewed: author } : change;
  };
  return project.read({ depth: "files", isAsWritten: true }, (reader) => {
    warnOfProblems(project, reader);
    const { root, relatives } = project.places;
    const start = branchStart(root, base).commit;
    const { before, after } = versionsSince(project, reader, start, { relatives, links });
    return { base, changes: compareRecords(before, after).map(marked) };
  });
}
