// Reads the records of a project that lies above or below this one in the repository, as they hold here.

import picomatch from "picomatch";
import { isGuard } from "./guard.ts";
import { derivedId } from "./hash.ts";
import { KEPT_ID_CHARS } from "./ids.ts";
import type { ParsedRecord } from "./record.ts";

export interface Relative {
  /** Its root from this project's, such as `../..` or `packages/api`. */
  folder: string;
  /** Its root from the top of the repository, which is the same wherever it is seen from. */
  place: string;
  /** For a project above: this project's root from that one's. */
  below?: string | undefined;
  /** The full path of this person's private folder for it, if they have one. */
  privateFolder?: string | undefined;
}

const MAX_GLOBS = 50;
const BRACES_WITH_SLASH = /\{([^{}]*\/[^{}]*)\}/;

/**
 * The id that the other projects of a repository give to a record of the one at `place`. Two projects can have files of
 * one name, and so records of one id. The id's start is kept, since a link may give only that.
 */
export function idElsewhere(place: string, id: string): string {
  return id.slice(0, KEPT_ID_CHARS) + derivedId(`${place === "." ? "" : place}\n${id}`).slice(KEPT_ID_CHARS);
}

/** Here and in `stepsUp`, a project is given by its root from this one's, and this one by "". */
export const isBelow = (folder: string): boolean => folder !== "" && folder.split("/")[0] !== "..";

const depthOf = (folder: string): number => (folder ? folder.split("/").length * (isBelow(folder) ? 1 : -1) : 0);

/** How many folders one project lies below another, or `undefined` if it is not in that one. */
export function stepsUp(from: string, to: string): number | undefined {
  const steps = depthOf(from) - depthOf(to);
  return steps >= 0 && (!isBelow(to) || `${from}/`.startsWith(`${to}/`)) ? steps : undefined;
}

const isAtAnyDepth = (glob: string): boolean => !glob.includes("/") && /[*?{]/.test(glob);

function withBracesOpened(glob: string): string[] {
  const [braces, choices = ""] = BRACES_WITH_SLASH.exec(glob) ?? [];
  return braces ? choices.split(",", MAX_GLOBS).map((choice) => glob.replace(braces, () => choice)) : [glob];
}

/** What a glob's parts still ask of a path, once that has passed through some folders. */
function partsAfter(parts: readonly string[], [folder, ...deeper]: readonly string[]): string[] {
  const [first, ...rest] = parts;
  if (first === undefined) return ["**"];
  if (folder === undefined) return [parts.join("/")];
  if (first === "**")
    return [...partsAfter(parts, deeper), ...(rest.length ? partsAfter(rest, [folder, ...deeper]) : [])];
  const fits = first === folder || (first !== "" && picomatch.isMatch(folder, first, { dot: true }));
  return fits ? partsAfter(rest, deeper) : [];
}

/** A glob of the project above, as it reads from the folder `below` it. */
function globsBelow(glob: string, below: string): string[] {
  if (isAtAnyDepth(glob)) return [glob];
  const globs = withBracesOpened(glob).flatMap((each) => partsAfter(each.split("/").filter(Boolean), below.split("/")));
  return [...new Set(globs)];
}

function globAbove(glob: string, folder: string): string {
  return `${folder}/${glob !== "**" && isAtAnyDepth(glob) ? "**/" : ""}${glob}`;
}

/** A record's paths from this project's root, or `undefined` if it holds nowhere here. */
function pathsHere({ folder, below }: Relative, paths: readonly string[]): string[] | undefined {
  const moved = (globs: readonly string[]): string[] =>
    globs.flatMap((glob) => (below ? globsBelow(glob, below) : globAbove(glob, folder)));
  const given = paths.filter((path) => !path.startsWith("!"));
  const included = moved(given.length ? given : ["**"]);
  const excluded = moved(paths.flatMap((path) => (path.startsWith("!") ? path.slice(1) : [])));
  if (!included.length || excluded.includes("**")) return undefined;
  return [...(included.includes("**") ? [] : included), ...excluded.map((glob) => `!${glob}`)];
}

/**
 * A project inherits rules and decisions from above. From below it takes rules, and the decisions that are guards or may
 * be overrides. Any other record is marked as forgotten: it is never sent, but what it supersedes stays retired. Links
 * are left as they are written, and resolved in the cache.
 */
export function asSeenHere(relative: Relative, record: ParsedRecord): ParsedRecord {
  const paths = pathsHere(relative, record.paths);
  const takesDecision = relative.below || isGuard(record) || record.supersedes.length > 0;
  const holds = paths && (record.kind === "rule" || (record.kind === "decision" && takesDecision));
  const { forbidEdit } = record;
  return {
    ...record,
    id: idElsewhere(relative.place, record.id),
    projectFolder: relative.folder,
    origin: record.origin ?? (relative.place || "the repository's top"),
    status: holds ? record.status : "forgotten",
    // `forbid-edit` checks nothing without paths, so one that covers this whole project gets a glob for all of it.
    paths: forbidEdit && !paths?.length ? ["**"] : (paths ?? []),
    // A reply is not tied to a folder, so a package's `forbid-reply` does not apply at the top.
    ...(!relative.below && { forbidReply: undefined }),
    cites: [],
  };
}
