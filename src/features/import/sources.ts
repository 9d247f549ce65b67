// Decides which files an import takes, and whether each is private and can be linked.

import { lstatSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fewOf } from "../../core/budget/entries.ts";
import { IMPORTERS } from "../../core/formats/importers.ts";
import { instructionPlaceOf, ruleFolderNames } from "../../core/formats/instruction-paths.ts";
import { allInstructions } from "../../core/hosts/all-instructions.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import type { Project } from "../../core/project/project.ts";
import { isIgnored, isMarkdown, isOwnFile, MEMORY_FOLDER, nameOf } from "../../core/records/layout.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import { basesOf } from "../../core/records/path-match.ts";
import type { Problem } from "../../core/records/record.ts";
import { followsFolderLink } from "../../core/store/cache/list-folder.ts";
import { namesIfPresent, statIfPresent } from "../../core/store/files/read-file.ts";
import { gitFailure, keptByGit, projectFiles } from "../../core/store/git.ts";
import {
  foreignPath,
  isUnder,
  linkReaches,
  pathInside,
  realInside,
  realPath,
  withSlashes,
} from "../../core/store/places.ts";

/** Tools' files and folders that people often keep out of git. */
const OFTEN_IGNORED = [
  ...ruleFolderNames(),
  ...[
    ".beads",
    ".claude/memory",
    ".context",
    ".mulch/expertise",
    ".serena/memories",
    ".specify/memory",
    ".taskmaster/tasks",
    "memory-bank",
  ],
  ...["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"],
  ...["TODO.md", "WORKING_NOTES.md", "tasks/lessons.md", "task_plan.md", "findings.md", "progress.md"],
];

export interface SourceFile {
  /** `file` is the absolute path. `path` is the name from which its records' ids are derived. */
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
  /** The instruction file whose rules it holds, if its own name does not show that. */
  includedBy?: string | undefined;
}

type IsKept = (path: string) => boolean;

/** A link to a folder is listed as if it were a file, unless `follows` accepts it. */
function filesAt(path: string, follows: (link: string) => boolean = () => false): string[] {
  const stats = statIfPresent(path);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => ![".git", "node_modules", MEMORY_FOLDER].includes(entry.name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const inner = join(path, entry.name);
      return entry.isSymbolicLink() && isFolder(inner) && !follows(inner) ? inner : filesAt(inner, follows);
    });
}

const isFolder = (path: string): boolean => statIfPresent(path)?.isDirectory() ?? false;

/** The paths of the project's files at a place, with links to folders followed as the store follows them. */
function projectFilesAt(root: string, place: string): string[] {
  return filesAt(join(root, place), (link) => followsFolderLink(root, link)).map(
    (file) => pathInside(root, file) ?? "",
  );
}

export const claimOf = (path: string): string | undefined =>
  IMPORTERS.reduce<string | undefined>((found, each) => found ?? each.claims(path), undefined);

/** Git lists a link, but not the files behind it. Such a file is the team's if git keeps both. */
function throughLinks(root: string, isKept: IsKept): IsKept {
  return (path) => {
    const real = pathInside(root, realPath(join(root, path))) ?? path;
    return (
      isKept(real) && (real === path || basesOf(path).some((each) => each && isLink(join(root, each)) && isKept(each)))
    );
  };
}

const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

function unfollowedLink(path: string, leadsOut: boolean): Problem {
  return {
    code: "link-not-followed",
    path,
    message: `It is a link that ${leadsOut ? "leads out of the project" : "leads upwards or lies behind another"}, so it stayed out.`,
    fix: "To import what it leads to, name that path.",
  };
}

/** A file of the project. `group` is the claimed or named place that it lies in. */
function projectSource(
  { places: { root }, warn }: Project,
  listed: string,
  group: string,
  isKept: IsKept,
): Pick<SourceFile, "file" | "path" | "group">[] {
  const file = realInside(root, listed);
  const real = file && pathInside(root, file);
  if (!file || !real || isFolder(file)) {
    warn(unfollowedLink(listed, !file));
    return [];
  }
  if (!statIfPresent(file)?.isFile() || isUnder(MEMORY_FOLDER, real)) return [];
  // A link's own name says what its file is to a host. But a link between two instruction files gives one source.
  const path = claimOf(real) || !isKept(real) ? real : listed;
  return [{ file: join(root, path), path, group: isUnder(group, path) ? group : (claimOf(path) ?? path) }];
}

function sourcesInFolder(project: Project, group: string, isKept: IsKept): SourceFile[] {
  const { root } = project.places;
  const paths = projectFilesAt(root, group);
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
      skipped.has(path)
        ? []
        : projectSource(project, path, isHidden(path) || !group ? (claimOf(path) ?? path) : group, isKept),
    )
    .map((source) => {
      const isPrivate = !isKept(source.path) || /(?:^|\/)CLAUDE\.local\.md$/i.test(source.path);
      const isMeantToo = isMeant && isUnder(group, source.path);
      // The person's own link must not take in the team's files beside it.
      const reached = linkReaches(source.group, source.path) ? source.group : source.path;
      const personalLink = withSlashes(join(root, isMeantToo ? reached : source.path));
      const link = isPrivate ? personalLink : reached;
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
    if (isFolder(file)) return [];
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
  const asWritten = resolve(project.cwd, written);
  // A link among a host's files is taken under its own name.
  const isHosts =
    instructionPlaceOf(`${pathInside(root, asWritten) ?? ""}${isFolder(asWritten) ? "/" : ""}`) &&
    realInside(root, asWritten);
  const given = isHosts ? asWritten : realPath(asWritten);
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
  const ignored = [...OFTEN_IGNORED, ...beside].flatMap((path) =>
    realInside(root, path) ? projectFilesAt(root, path) : [],
  );
  const paths = [...projectFiles(root).filter((path) => isOwnFile(path) && !isUnder(MEMORY_FOLDER, path)), ...ignored];
  const groups = [...new Set(paths.flatMap((path) => claimOf(path) ?? []))].sort();
  return groups
    .flatMap((group) => {
      if (realInside(root, group)) return sourcesInFolder(project, group, isKept);
      project.warn(unfollowedLink(group, true));
      return [];
    })
    .filter(({ link, path }) => link || claimOf(path));
}

/**
 * The Markdown that some sources take in with `@` lines, and with `isSearch`, the files that a host's settings name as
 * its instructions. Where that is all that they are, they are read as rules.
 */
function includedSources(
  project: Project,
  taken: readonly SourceFile[],
  isSearch: boolean,
  isKept: IsKept,
): SourceFile[] {
  const { root } = project.places;
  const byFile = new Map(taken.map((source) => [realPath(source.file), source]));
  const isAnyHosts = taken.some(({ path }) => instructionPlaceOf(path) || project.config.included[path]);
  if (!isSearch && !isAnyHosts) return [];
  return allInstructions(root, project.caller.env).flatMap(({ path, includedBy = path }) => {
    const parent = byFile.get(realPath(join(root, includedBy)));
    const isWanted = parent ? !parent.isPrivate || !isKept(path) : isSearch || byFile.has(realPath(join(root, path)));
    if (!isWanted || !isMarkdown(path) || instructionPlaceOf(path)) return [];
    const holdsRules = !claimOf(path) && !instructionPlaceOf(includedBy)?.rules && !/^readme\./i.test(nameOf(path));
    return sourcesInFolder(project, path, isKept).map((source) =>
      holdsRules && !source.isPrivate ? { ...source, includedBy } : source,
    );
  });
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
  const isKept = failure ? undefined : throughLinks(places.root, keptByGit(places));
  const all = paths.length
    ? paths.flatMap((path) => namedSources(project, path, isKept))
    : [
        ...(isKept ? discoverSources(project, isKept) : []),
        ...builtInMemory(project).flatMap((folder) => outsideSources(project, folder, folder)),
      ];
  const included = isKept ? includedSources(project, all, !paths.length, isKept) : [];
  const namedFiles = new Set(all.filter(({ isNamed }) => isNamed).map(({ file }) => file));
  const seen = new Set<string>();
  return [...included.filter(({ includedBy }) => includedBy), ...all, ...included]
    .filter(({ file }) => !seen.has(file) && seen.add(file))
    .map((source) => ({ ...source, isNamed: namedFiles.has(source.file) }));
}
