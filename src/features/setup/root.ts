// Which folder a person means when they ask for a memory to be set up.
import { join } from "node:path";
import type { Env } from "../../core/hosts/host.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { findGit, runGit } from "../../core/store/git.ts";
import { userHome } from "../../core/store/home.ts";
import { findRoot, pathInside, realPath } from "../../core/store/places.ts";

function isIgnoredByGit(folder: string): boolean {
  const git = findGit(folder);
  const inner = git && pathInside(git.top, folder);
  return Boolean(git && inner && runGit(git.top, ["check-ignore", "--quiet", "--", `./${inner}`]) !== undefined);
}

/**
 * Whether a folder is part of the project or repository at `top`. The home folder holds all of a person's work, so a
 * repository of dotfiles there claims none of it. Nor does a repository claim a folder that it ignores.
 */
function belongsTo(top: string, folder: string, env: Env): boolean {
  if (top === folder || pathInside(join(top, MEMORY_FOLDER), folder) !== undefined) return true;
  if (pathInside(top, realPath(userHome(env))) !== undefined) return false;
  return !isIgnoredByGit(folder) || isIgnoredByGit(top);
}

/** The project that a folder is part of. */
export function owningProject(folder: string, env: Env): string | undefined {
  const root = findRoot(folder);
  return root && belongsTo(root, realPath(folder), env) ? root : undefined;
}

/** The project that a folder is part of, else the top of the repository that it is part of. */
export function owningRoot(folder: string, env: Env): string | undefined {
  const top = findGit(realPath(folder))?.top;
  return owningProject(folder, env) ?? (top && belongsTo(top, realPath(folder), env) ? top : undefined);
}
