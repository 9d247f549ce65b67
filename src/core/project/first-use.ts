// What happens once, when memslip first opens a project in a clone, or after the clone's place or remote has changed.

import { isMarkdown } from "../records/layout.ts";
import { excludeGenerated } from "../store/exclude.ts";
import { statIfPresent } from "../store/files/read-file.ts";
import { gitFailure, projectFiles } from "../store/git.ts";
import { mergePrivateFolders } from "../store/merge-folders.ts";
import { personalLinks, setPersonalLinks } from "../store/personal-links.ts";
import { type Clone, isUnder, type Places, placeOf, realInside, withSlashes } from "../store/places.ts";
import { foldersOfSameProject, separationNotice } from "../store/private-folder.ts";
import { wasUsedByFirstRelease } from "../store/state-moves.ts";
import { leaveNotice } from "./notices.ts";
import type { Project } from "./project.ts";
import { takeOwnFiles } from "./split-folder.ts";

/** The first release's `import` put git-ignored Markdown among the shared links. Such links become personal ones. */
function adoptIgnoredLinks(places: Places): void {
  const links = places.links.filter((link) => {
    const path = placeOf(places, link);
    const isItself = withSlashes(realInside(places.root, link) ?? "") === withSlashes(path);
    return isItself && (isMarkdown(link) ? statIfPresent(path) : statIfPresent(path)?.isDirectory());
  });
  if (!links.length || !places.git || gitFailure(places)) return;
  const kept = projectFiles(places.root);
  const ignored = links.filter((link) => !kept.some((file) => isUnder(link, file)));
  const paths = ignored.map((link) => withSlashes(placeOf(places, link)));
  if (paths.length) setPersonalLinks(places, [...new Set([...personalLinks(places), ...paths])]);
}

export function prepareClone(project: Project, clone: Clone, change: "new" | "moved"): void {
  const { home, privateName } = project.places;
  for (const name of foldersOfSameProject(clone, project.config.projectId, privateName))
    mergePrivateFolders(home, name, privateName);
  if (change === "moved") return;
  excludeGenerated(clone.git);
  if (wasUsedByFirstRelease(clone)) {
    takeOwnFiles(project);
    adoptIgnoredLinks(project.places);
  }
  const notice = separationNotice(project.places);
  if (notice) leaveNotice(project, notice.code, `${notice.message} ${notice.fix}`);
}
