// Finds the project's sources that nobody named.

import { join } from "node:path";
import { fewOf } from "../../core/budget/entries.ts";
import { IMPORTERS } from "../../core/formats/importers.ts";
import { instructionPlaceOf, ruleFolderNames } from "../../core/formats/instruction-paths.ts";
import { adrFolderOf } from "../../core/formats/text/decision-places.ts";
import { isIndexOrTemplate } from "../../core/formats/text/entry-text.ts";
import { allInstructions } from "../../core/hosts/instructions/all-instructions.ts";
import type { Project } from "../../core/project/project.ts";
import { isMarkdown, isOwnFile, MEMORY_FOLDER, nameOf } from "../../core/records/layout.ts";
import { namesIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { projectFiles } from "../../core/store/git.ts";
import { isUnder, realInside, realPath } from "../../core/store/places.ts";
import type { IsKept, SourceFile } from "./project-sources.ts";
import { claimOf, projectFilesAt, sourcesInFolder, unfollowedLink } from "./project-sources.ts";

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
  ...["TODO.md", "WORKING_NOTES.md", "tasks/lessons.md", "task_plan.md", "backlog.config.yml"],
];

const OTHER_MARKUP = /\.(?:adoc|asciidoc|asc|rst|rest|org|textile|txt)$/i;

/** A status is read only from Markdown, so a decision in other markup is not taken unasked. */
function warnOfOtherMarkup({ warn }: Project, paths: readonly string[]): void {
  const byFolder = new Map<string, string[]>();
  for (const path of new Set(paths.filter((each) => OTHER_MARKUP.test(each)))) {
    const asMarkdown = path.replace(OTHER_MARKUP, ".md");
    const folder = isIndexOrTemplate(asMarkdown) ? undefined : adrFolderOf(asMarkdown);
    if (folder) byFolder.set(folder, [...(byFolder.get(folder) ?? []), nameOf(path)]);
  }
  for (const [path, names] of byFolder)
    warn({
      code: "not-markdown",
      path,
      message: `Only Markdown is read as a decision, so this import passed over ${fewOf(names, 5)}.`,
      fix: "Convert such a file to Markdown, or import it by its name to keep it as knowledge that search finds.",
    });
}

export function discoverSources(
  project: Project,
  isKept: IsKept,
  copiedFiles: ReadonlySet<string | undefined>,
): SourceFile[] {
  const { root } = project.places;
  // A plugin's files in this folder have names of their own, and the folder may hold whole worktrees.
  const beside = namesIfPresent(join(root, ".claude")).flatMap((name) => claimOf(`.claude/${name}`) ?? []);
  const ignored = [...OFTEN_IGNORED, ...beside].flatMap((path) =>
    realInside(root, path) ? projectFilesAt(root, path) : [],
  );
  const paths = [...projectFiles(root).filter((path) => isOwnFile(path) && !isUnder(MEMORY_FOLDER, path)), ...ignored];
  warnOfOtherMarkup(
    project,
    paths.filter((path) => !copiedFiles.has(path)),
  );
  const ledTo = (path: string): string[] =>
    IMPORTERS.flatMap((each) => each.leadsTo?.(path, () => textIfPlain(realInside(root, path)) ?? "") ?? []);
  const groups = [...new Set(paths.flatMap((path) => [claimOf(path) ?? [], ledTo(path)].flat()))].sort();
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
export function includedSources(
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
