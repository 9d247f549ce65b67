// Finds a project that was never committed, after a stash has taken its config. Its guards still hold.

import { dirname, join } from "node:path";
import { stateDirOf, storedCloneId } from "../store/clones.ts";
import { statIfPresent } from "../store/files/read-file.ts";
import { findGit } from "../store/git.ts";
import { stashes } from "../store/git-changes.ts";
import { textsAt } from "../store/git-files.ts";
import { homeFolder } from "../store/home.ts";
import { CONFIG_PATH, clonePlaces, pathInside, realPath } from "../store/places.ts";
import { STATE_FILE, stateKeeper } from "../store/state.ts";
import { stashedGuards } from "../store/topics.ts";
import { afterStashes } from "./stashed-guards.ts";

interface StashedProject {
  root: string;
  configText: string;
}

function stashedConfigOf(root: string, env: NodeJS.ProcessEnv, waitMs: number): string | undefined {
  const places = clonePlaces(root, env);
  const states = stateKeeper(places.stateDir, () => {}, { waitMs });
  try {
    const known = states.use((state) => stashedGuards.get(state, places.worktree));
    const now = known && afterStashes(places, known);
    if (now && now !== known) states.use((state) => stashedGuards.set(state, places.worktree, now, Date.now()));
    const config = now?.files.find(({ path }) => path === CONFIG_PATH);
    return config && textsAt(root, config.commit, [CONFIG_PATH]).get(CONFIG_PATH);
  } finally {
    states.close();
  }
}

/**
 * Looks in `start` and the folders above it, and stops at one that has a config. `found` is the project that was found
 * for the session in the usual way, if any. Nothing is written where memslip was never used.
 */
export function findStashedProject(
  start: string,
  found: string | undefined,
  env: NodeJS.ProcessEnv,
  waitMs: number,
): StashedProject | undefined {
  const git = start === found ? undefined : findGit(realPath(start));
  const cloneId = git && stashes(git).length > 0 && storedCloneId(git.commonDir);
  if (!git || !cloneId) return undefined;
  for (let root = realPath(start); !statIfPresent(join(root, CONFIG_PATH)); root = dirname(root)) {
    const stateDir = stateDirOf(homeFolder(env), cloneId, pathInside(git.top, root) ?? "");
    const configText = statIfPresent(join(stateDir, STATE_FILE)) && stashedConfigOf(root, env, waitMs);
    if (configText) return { root, configText };
    if (root === git.top) break;
  }
  return undefined;
}
