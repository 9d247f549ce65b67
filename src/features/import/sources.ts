// Decides which files an import takes, and whether each is private and can be linked.

import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fewOf } from "../../core/budget/entries.ts";
import { IMPORTERS } from "../../core/formats/importers.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import type { Project } from "../../core/project/project.ts";
import { isIgnored, isMarkdown, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { namesIfPresent, statIfPresent } from "../../core/store/files/read-file.ts";
import { gitFailure, keptByGit, projectFiles } from "../../core/store/git.ts";
import { foreignPath, isUnder, pathInside, realInside, realPath, withSlashes } from "../../core/store/places.ts";

/** Copies of other projects and test data have their own AGENTS.md and TODO.md. */
const NOT_OURS = /(?:^|\/)(?:node_modules|vendor|third[-_]party|fixtures|__fixtures__|testdata|templates?)\//i;
/** Tools' folders that people often keep out of git. */
const OFTEN_IGNORED = [
  ".beads",
  ".claude/memory",
  ".claude/rules",
  ".cursor/rules",
  ".clinerules",
  "memory-bank",
  "CLAUDE.md",
  "TODO.md",
  "WORKING_NOTES.md",
];

export interface SourceFile {
  /** `file` is the real, absolute path. `path` is the name from which its records' ids are derived. */
  file: string;
  path: string;
  /** The file or folder that it was found through, as the summary names it. */
  group: string;
  /** What to link, if it can be read in place. A full path is the person's own link, and any other the team's. */
  link: string | undefined;
  /** It lies outside the project, or git ignores it. */
  isPrivate: boolean;
  /** The person named this very file. */
  isNamed: boolean;
  /** Whether `--share` reaches it. An ignored file among others that git keeps is not what the person meant to share. */
  canBeShared: boolean;
}

type IsKept = (path: string) => boolean;

function filesAt(path: string): string[] {
  const stats = statIfPresent(path);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path, { withFileTypes: true })
    .filter(
      (entry) =>
        ![".git", "node_modules", MEMORY_FOLDER].includes(entry.name) &&
        !(entry.isSymbolicLink() && statIfPresent(join(path, entry.name))?.isDirectory()),
    )
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => filesAt(join(path, entry.name)));
}

export const claimOf = (path: string): string | undefined =>
  IMPORTERS.reduce<string | undefined>((found, each) => found ?? each.claims(path), undefined);

/** A file of the project. `group` is the claimed or named place that it lies in. */
function projectSource(root: string, listed: string, group: string): Pick<SourceFile, "file" | "path" | "group">[] {
  const file = realInside(root, listed);
  const path = file && pathInside(root, file);
  if (!file || !path || !statIfPresent(file)?.isFile() || isUnder(MEMORY_FOLDER, path)) return [];
  // A link between two instruction files gives one source.
  return [{ file, path, group: isUnder(group, path) ? group : (claimOf(path) ?? path) }];
}

function sourcesInFolder(project: Project, group: string, isKept: IsKept): SourceFile[] {
  const { root } = project.places;
  const paths = filesAt(join(root, group)).map((file) => pathInside(root, file) ?? "");
  // If git ignores the whole folder, the person meant to import ignored files. In any other folder they are skipped.
  const isMeant = group !== "" && !paths.some(isKept);
  const isHidden = (path: string): boolean =>
    path
      .slice(group ? group.length + 1 : 0)
      .split("/")
      .some((name) => isIgnored(name, false));
  const skipped = new Set(paths.filter((path) => !claimOf(path) && (isHidden(path) || !(isMeant || isKept(path)))));
  const ignored = [...skipped].filter((path) => !isHidden(path));
  if (ignored.length)
    project.warn({
      code: "ignored",
      path: group || ".",
      message: `Git ignores ${fewOf(ignored, 3)}, which stayed out.`,
      fix: "Name a file to import it, privately.",
    });
  return paths
    .flatMap((path) =>
      skipped.has(path) ? [] : projectSource(root, path, isHidden(path) || !group ? (claimOf(path) ?? path) : group),
    )
    .map((source) => {
      const isPrivate = !isKept(source.path);
      const isMeantToo = isMeant && isUnder(group, source.path);
      // The person's own link must not take in the team's files beside it.
      const personalLink = withSlashes(join(root, isMeantToo ? source.group : source.path));
      const link = isPrivate ? personalLink : source.group;
      return {
        ...source,
        link: isMarkdown(source.path) ? link : undefined,
        isPrivate,
        isNamed: false,
        canBeShared: !isPrivate || isMeantToo,
      };
    });
}

function builtInMemory({ places, caller }: Project): string[] {
  return HOSTS.flatMap((host) => host.memoryFolder?.(places, caller.env) ?? []).map((folder) =>
    withSlashes(realPath(folder)),
  );
}

function outsideSources(project: Project, given: string, written: string): SourceFile[] {
  const liveFolders = builtInMemory(project);
  return filesAt(given).flatMap((file) => {
    const live = liveFolders.find((folder) => isUnder(folder, withSlashes(file)));
    // Another clone has the same files under another home folder, and must come to the same ids.
    const own = withSlashes(join(basename(given), pathInside(given, file) ?? ""));
    const path = live || file === given ? foreignPath(file) : own;
    const isHidden =
      file !== given &&
      own
        .split("/")
        .slice(1)
        .some((name) => isIgnored(name, false));
    if (isHidden && !claimOf(path)) return [];
    const liveLink = live && isUnder(live, withSlashes(given)) ? withSlashes(given) : live;
    const link = isMarkdown(file) ? liveLink : undefined;
    return [{ file, path, group: written, link, isPrivate: true, isNamed: false, canBeShared: true }];
  });
}

function namedSources(project: Project, written: string, isKept: IsKept | undefined): SourceFile[] {
  const { root } = project.places;
  const given = realPath(resolve(project.cwd, written));
  if (!statIfPresent(given))
    throw new MemoryError("not-found", `There is no file or folder ${written}.`, {
      hint: "Check the path. Nothing was imported.",
    });
  const inner = pathInside(root, given);
  if (inner !== undefined && (isUnder(MEMORY_FOLDER, inner) || !realInside(root, inner)))
    throw usageError(`${written} is memory's own, or git's.`, "Name a file or folder elsewhere.");
  let sources: SourceFile[] = [];
  if (inner === undefined) sources = outsideSources(project, given, written);
  else if (isKept) sources = sourcesInFolder(project, inner, isKept);
  return sources.map((source) => ({ ...source, isNamed: source.file === given }));
}

function discoverSources(project: Project, isKept: IsKept): SourceFile[] {
  const { root } = project.places;
  // A plugin's files in this folder have names of their own, and the folder may hold whole worktrees.
  const beside = namesIfPresent(join(root, ".claude")).flatMap((name) => claimOf(`.claude/${name}`) ?? []);
  const ignored = [...OFTEN_IGNORED, ...beside]
    .flatMap((path) => (realInside(root, path) ? filesAt(join(root, path)) : []))
    .map((file) => pathInside(root, file) ?? "");
  const paths = [
    ...projectFiles(root).filter((path) => !NOT_OURS.test(path) && !isUnder(MEMORY_FOLDER, path)),
    ...ignored,
  ];
  const groups = [...new Set(paths.flatMap((path) => claimOf(path) ?? []))].sort();
  return groups
    .flatMap((group) => (realInside(root, group) ? sourcesInFolder(project, group, isKept) : []))
    .filter(({ link, path }) => link || claimOf(path));
}

/**
 * Lists each file to import once. With no paths, it looks for the sources of this project and this person. If git
 * cannot say which of the project's files are private, none of them is taken.
 */
export function sourceFiles(
  project: Project,
  paths: readonly string[],
  report: (problem: Problem) => void,
): SourceFile[] {
  const { places, cwd } = project;
  const isInProject = (path: string): boolean => pathInside(places.root, realPath(resolve(cwd, path))) !== undefined;
  const failure = !paths.length || paths.some(isInProject) ? gitFailure(places) : undefined;
  if (failure) report({ ...failure, message: `${failure.message} Nothing in the project was imported.` });
  const isKept = failure ? undefined : keptByGit(places);
  const all = paths.length
    ? paths.flatMap((path) => namedSources(project, path, isKept))
    : [
        ...(isKept ? discoverSources(project, isKept) : []),
        ...builtInMemory(project).flatMap((folder) => outsideSources(project, folder, folder)),
      ];
  const namedFiles = new Set(all.filter(({ isNamed }) => isNamed).map(({ file }) => file));
  const seen = new Set<string>();
  return all
    .filter(({ file }) => !seen.has(file) && seen.add(file))
    .map((source) => ({ ...source, isNamed: namedFiles.has(source.file) }));
}
