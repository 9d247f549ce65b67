// Places a session's commands in the project, for the guards that require one.

import { join, posix, resolve } from "node:path";
import { namesIfPresent, statIfPresent } from "../../../core/store/files/read-file.ts";
import { unshareable } from "../../../core/store/git.ts";
import { userHome } from "../../../core/store/home.ts";
import { pathInside, realPath } from "../../../core/store/places.ts";
import type { Ledger } from "../../guards/required.ts";
import { namedTargets, type ShellCommand } from "../../guards/shell/line.ts";
import { isManifest } from "../../search/recall/packages.ts";
import type { HookTurn } from "../turn.ts";

/** The folder that a command runs in, as an absolute path. */
export function folderOf({ project, event }: HookTurn, command: ShellCommand): string {
  const fromHome = command.folder.replace(/^~/, () => userHome(project.caller.env));
  // Git Bash writes a drive as a folder.
  const folder = process.platform === "win32" ? fromHome.replace(/^\/([a-z])\//i, "$1:/") : fromHome;
  return realPath(resolve(event.folders[0] ?? project.places.root, folder));
}

export function runsIn(turn: HookTurn, command: ShellCommand, folder: string): boolean {
  return pathInside(resolve(turn.project.places.root, folder), folderOf(turn, command)) !== undefined;
}

/** A folder and those above it, nearest first, without the project's root. */
function upwards(folder: string): string[] {
  return folder && folder !== "." ? [folder, ...upwards(posix.dirname(folder))] : [];
}

export function ledgerOf(turn: HookTurn): Ledger {
  const { places } = turn.project;
  const { git, root } = places;
  const manifestsIn = (folder: string): string[] => namesIfPresent(join(root, folder)).filter(isManifest);
  return {
    state: turn.state,
    worktree: places.worktree,
    nowMs: turn.reader.nowMs,
    runsHere: (command) => pathInside(git?.top ?? root, folderOf(turn, command)) !== undefined,
    editedBy: (command) =>
      namedTargets(command).flatMap((word) => {
        const file = resolve(folderOf(turn, command), word);
        return (statIfPresent(file) && pathInside(root, file)) || [];
      }),
    packageOf: (command) =>
      upwards(pathInside(root, folderOf(turn, command)) ?? "").find((folder) => manifestsIn(folder).length) ?? "",
    // A file that is in no package of the same sort can be tested nowhere else, so any run counts for it.
    covers: (packageName, path) =>
      !packageName ||
      path.startsWith(`${packageName}/`) ||
      ![...upwards(posix.dirname(path)), ""].some((folder) =>
        manifestsIn(folder).some((name) => manifestsIn(packageName).includes(name)),
      ),
    ignoredAmong: (paths) => unshareable(places, paths),
  };
}
