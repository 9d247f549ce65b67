// Updates the lists of linked sources. The team's links are in the config, relative to the project's root. The person's
// links are private, and are absolute paths.

import { isAbsolute, resolve } from "node:path";
import { setValue } from "../../core/hosts/json-edits.ts";
import type { Project } from "../../core/project/project.ts";
import type { Config } from "../../core/records/config.ts";
import { applyChange } from "../../core/store/changes.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { unshareable } from "../../core/store/git.ts";
import { personalLinks, setPersonalLinks } from "../../core/store/personal-links.ts";
import { CONFIG_PATH, isUnder, linkReaches, type Places, pathInside, withSlashes } from "../../core/store/places.ts";

export interface LinkChanges {
  link: Set<string>;
  unlink: Set<string>;
  /** For each file that was read, the instruction file that takes it in, if one does. */
  included: Map<string, string | undefined>;
  allHosts: Set<string>;
}

const absolutePath = ({ root }: Places, path: string): string => withSlashes(resolve(root, path));

/** Whether a new link of the team's reads a file that the person's link reads too, since git no longer ignores it. */
function takesOver(places: Places, shared: string, personal: string): boolean {
  const full = absolutePath(places, shared);
  if (isUnder(personal, full)) return true;
  if (!isUnder(full, personal) || !statIfPresent(personal)?.isFile()) return false;
  return !unshareable(places, [pathInside(places.root, personal) ?? personal]).length;
}

function linksAfter(places: Places, before: readonly string[], { link, unlink }: LinkChanges): string[] {
  const newShared = [...link].filter((each) => !isAbsolute(each));
  // A file that git has begun or ceased to ignore changes from one sort of link to the other.
  const changesSort = (old: string): boolean =>
    isAbsolute(old)
      ? newShared.some((shared) => takesOver(places, shared, old))
      : link.has(absolutePath(places, old)) || unlink.has(absolutePath(places, old));
  const all = [...new Set([...before.filter((old) => !changesSort(old)), ...link])].filter(
    (each) => ![...unlink].some((gone) => isUnder(gone, each)),
  );
  return all.filter((each) => !all.some((other) => other !== each && linkReaches(other, each))).sort();
}

type LinkSettings = Pick<Config, "links" | "included" | "allHosts">;

const allLinksAfter = ({ places, writtenConfig: config }: Project, changes: LinkChanges): string[] =>
  linksAfter(places, [...config.links, ...personalLinks(places)], changes);

/** The team's settings as the changes leave them. */
export function settingsAfter(project: Project, changes: LinkChanges): LinkSettings {
  const { writtenConfig: config } = project;
  const included = new Map([...Object.entries(config.included), ...changes.included]);
  return {
    links: allLinksAfter(project, changes).filter((link) => !isAbsolute(link)),
    included: Object.fromEntries([...included].flatMap(([path, by]) => (by ? [[path, by]] : []))),
    allHosts: [...new Set([...config.allHosts, ...changes.allHosts])],
  };
}

/** The caller holds the lock. */
export function updateLinks(project: Project, changes: LinkChanges): void {
  const { places, writtenConfig: config } = project;
  const before: LinkSettings = { ...config, links: config.links.toSorted() };
  const personal = allLinksAfter(project, changes).filter((link) => isAbsolute(link));
  for (const [key, value] of Object.entries(settingsAfter(project, changes)))
    if (JSON.stringify(value) !== JSON.stringify(before[key as keyof LinkSettings]))
      applyChange(places, { edit: CONFIG_PATH, apply: (text) => setValue(text, [key], value) });
  if (personal.join() !== personalLinks(places).join()) setPersonalLinks(places, personal);
}
