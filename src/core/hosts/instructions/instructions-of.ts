// What a host does with one of the project's files, and so whether memslip has any need to send it.

import { join, relative } from "node:path";
import { folderRuledBy, instructionPlaceOf, isLocalFile } from "../../formats/instruction-paths.ts";
import { closingLine } from "../../records/front-matter-lines.ts";
import { CONTEXT_PATH } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { hasProse } from "../../records/markdown.ts";
import { blankOwnBlock } from "../../records/own-block.ts";
import { findGit } from "../../store/git.ts";
import { isUnder, pathInside, realPath, withSlashes } from "../../store/places.ts";
import { memoised } from "../../text/memoised.ts";
import type { Env, Host } from "../host.ts";
import { filesFoundIn, foldersDownTo, instructionText, type LoadedFile, matchesSome, withIncluded } from "./loading.ts";

export type LoadStatus =
  | { is: "loaded" | "excluded" | "missing" }
  /** The host does not load the file, and has instructions of its own for that part of the project. */
  | { is: "replaced"; by: string };

export interface HostInstructions {
  /** `includedBy` is the instruction file that takes this one in, if any does. */
  loadStatusOf(path: string, includedBy?: string): LoadStatus;
  /** Whether the host loads a file of this name from the person's home. */
  loadsFromHome(path: string): boolean;
  /** The instruction file through which it loads the project context, if it does. */
  contextLoadedBy(): string | undefined;
}

const POINTER = /^\s*(?:[-*] )?@\S+\s*$|\b(?:CLAUDE|AGENTS|GEMINI|copilot-instructions)\.md\b/;

/** Whether a file gives instructions itself. memslip's block does not, and neither does a line that points to another. */
export function hasOwnWords(file: string): boolean {
  const lines = splitLines(blankOwnBlock(instructionText(file)));
  const close = closingLine(lines);
  const body = lines.slice(close ? close + 1 : 0);
  return hasProse(body.filter((line) => !POINTER.test(line)).join("\n"));
}

/** Paths are from the project's root. `launchFolder` is where the host was started, in full. */
export function instructionsOf(host: Host, root: string, env: Env, launchFolder = root): HostInstructions {
  const loading = host.loads(root, env);
  // A package of a monorepo is also under the instructions of the folders above it.
  const top = findGit(root)?.top ?? root;
  const foundIn = memoised((folder) => filesFoundIn(loading, top, folder));
  const loadedIn = memoised((folder) => withIncluded(loading, top, foundIn(folder)));
  const ownFileIn = memoised((folder) =>
    loadedIn(folder).find(
      (file) =>
        !isLocalFile(file.includedBy ?? file.path) &&
        !withSlashes(file.real).endsWith(CONTEXT_PATH) &&
        hasOwnWords(file.real),
    ),
  );
  const fromRoot = (path: string): string => withSlashes(relative(root, path));

  // An approval cannot be seen from here, and sending a rule twice does less harm than not sending it.
  const awaitsApproval = ({ path, real, includedBy }: LoadedFile): boolean => {
    const isRuleLink = path !== real && instructionPlaceOf(fromRoot(path))?.rules !== undefined;
    const isFollowed = includedBy !== undefined || isRuleLink;
    return Boolean(loading.asksOutsideLaunch) && isFollowed && pathInside(realPath(launchFolder), real) === undefined;
  };

  const loadStatusOf = (path: string, includedBy = path): LoadStatus => {
    const full = join(root, path);
    const real = realPath(full);
    if ([full, real].some((each) => matchesSome(loading.excluded, each))) return { is: "excluded" };
    if (matchesSome(loading.added, full)) return { is: "loaded" };
    const folders = foldersDownTo(top, join(root, instructionPlaceOf(includedBy)?.folder ?? folderRuledBy(includedBy)));
    const findIn = (filesIn: typeof foundIn): { folder: string; file: LoadedFile } | undefined =>
      folders.flatMap((folder) => filesIn(folder).flatMap((file) => (file.real === real ? { folder, file } : [])))[0];
    const found = findIn(foundIn) ?? findIn(loadedIn);
    if (found) {
      const { folder, file } = found;
      const isRead =
        loading.readsSubfolders || [root, launchFolder].some((each) => pathInside(folder, each) !== undefined);
      return { is: isRead && !awaitsApproval(file) ? "loaded" : "missing" };
    }
    // The host's own file names it, in a way that the host does not follow.
    if (includedBy !== path && loadStatusOf(includedBy).is === "loaded") return { is: "missing" };
    const own = folders.map(ownFileIn).findLast(Boolean);
    return own ? { is: "replaced", by: fromRoot(own.includedBy ?? own.path) } : { is: "missing" };
  };

  return {
    loadStatusOf,
    loadsFromHome: (path) => loading.fromHome?.some((place) => isUnder(place, path)) ?? false,
    contextLoadedBy() {
      const file = loadedIn(root).find(({ path }) => path === join(root, CONTEXT_PATH));
      return file?.includedBy && !awaitsApproval(file) ? fromRoot(file.includedBy) : undefined;
    },
  };
}
