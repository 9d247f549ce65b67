// The files at one place in the project, and whether each is private and can be linked.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fewOf } from "../../core/budget/entries.ts";
import { IMPORTERS } from "../../core/formats/importers.ts";
import type { Project } from "../../core/project/project.ts";
import { isIgnored, isMarkdown, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { basesOf } from "../../core/records/path-match.ts";
import type { Problem } from "../../core/records/record.ts";
import { followsFolderLink } from "../../core/store/cache/list-folder.ts";
import { isSymbolicLink, statIfPresent } from "../../core/store/files/read-file.ts";
import { isUnder, linkReaches, pathInside, realInside, realPath, withSlashes } from "../../core/store/places.ts";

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

export type IsKept = (path: string) => boolean;

/** A link to a folder is listed as if it were a file, unless `follows` accepts it. */
export function filesAt(path: string, follows: (link: string) => boolean = () => false): string[] {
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

export const isFolder = (path: string): boolean => statIfPresent(path)?.isDirectory() ?? false;

/** The paths of the project's files at a place, with links to folders followed as the store follows them. */
export function projectFilesAt(root: string, place: string): string[] {
  return filesAt(join(root, place), (link) => followsFolderLink(root, link)).map(
    (file) => pathInside(root, file) ?? "",
  );
}

/** What to link for a file, if its path alone shows its format. */
export const claimOf = (path: string): string | undefined =>
  IMPORTERS.reduce<string | undefined>((found, each) => found ?? each.claims(path), undefined);

/** Git lists a link, but not the files behind it. Such a file is the team's if git keeps both. */
export function throughLinks(root: string, isKept: IsKept): IsKept {
  return (path) => {
    const real = pathInside(root, realPath(join(root, path))) ?? path;
    return (
      isKept(real) &&
      (real === path || basesOf(path).some((each) => each && isSymbolicLink(join(root, each)) && isKept(each)))
    );
  };
}

export function unfollowedLink(path: string, leadsOut: boolean): Problem {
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

export function sourcesInFolder(project: Project, group: string, isKept: IsKept): SourceFile[] {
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
