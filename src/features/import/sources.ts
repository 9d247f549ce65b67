// Decides which files an import takes, in the project and outside it.

import { basename, join, resolve } from "node:path";
import { instructionPlaceOf } from "../../core/formats/instruction-paths.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import type { Project } from "../../core/project/project.ts";
import { isIgnored, isMarkdown, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { gitFailure, keptByGit } from "../../core/store/git.ts";
import { foreignPath, isUnder, pathInside, realInside, realPath, withSlashes } from "../../core/store/places.ts";
import { discoverSources, includedSources } from "./discover.ts";
import type { IsKept, SourceFile } from "./project-sources.ts";
import { claimOf, filesAt, isFolder, sourcesInFolder, throughLinks } from "./project-sources.ts";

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

/**
 * Lists each file to import once. With no paths, it looks for the sources of this project and this person. If git
 * cannot say which of the project's files are private, none of them is taken.
 */
export function sourceFiles(
  project: Project,
  paths: readonly string[],
  copiedFiles: ReadonlySet<string | undefined>,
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
        ...(isKept ? discoverSources(project, isKept, copiedFiles) : []),
        ...builtInMemory(project).flatMap((folder) => outsideSources(project, folder, folder)),
      ];
  const included = isKept ? includedSources(project, all, !paths.length, isKept) : [];
  const namedFiles = new Set(all.filter(({ isNamed }) => isNamed).map(({ file }) => file));
  const seen = new Set<string>();
  return [...included.filter(({ includedBy }) => includedBy), ...all, ...included]
    .filter(({ file }) => !seen.has(file) && seen.add(file))
    .map((source) => ({ ...source, isNamed: namedFiles.has(source.file) }));
}
