// Moves a state from one folder to another: out of `.git`, where the first release kept it, or to follow a moved
// project.

import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { parseIfJson } from "../records/loose-json.ts";
import { stateDirOf, worktreeName } from "./clones.ts";
import { namesIfPresent, statIfPresent, textIfPlain } from "./files/read-file.ts";
import { removeTree } from "./files/write-file.ts";
import { type Git, runGit } from "./git.ts";
import type { Clone } from "./places.ts";
import { faultOf, openDatabase } from "./sqlite.ts";
import { addRows, allRows, STATE_FILE, type State, type StateRows, stateKeeper } from "./state.ts";

/**
 * This file in a state folder shows that the first release was used in the clone. It holds the modification time of the
 * state that was moved here.
 */
const UPGRADED_FILE = "upgraded";
const FIRST_RELEASE_CACHE = "cache/main-v4.db";
const WAIT_MS = 300;

const firstReleaseDir = (git: Git): string => join(git.commonDir, "memslip");

export function wasUsedByFirstRelease({ git, stateDir }: Clone): boolean {
  const oldPlace = git ? firstReleaseDir(git) : join(stateDir, FIRST_RELEASE_CACHE);
  return existsSync(oldPlace) || existsSync(join(stateDir, UPGRADED_FILE));
}

/** A damaged state has no rows to give, and is set aside where the person can salvage it. */
function rowsIn(from: string, to: string): StateRows {
  const path = join(from, STATE_FILE);
  const damaged = join(to, `${STATE_FILE}.damaged`);
  if (existsSync(`${path}.damaged`)) copyFileSync(`${path}.damaged`, damaged);
  if (!existsSync(path)) return { entries: [], receipts: [] };
  const old = openDatabase(path, WAIT_MS);
  try {
    return allRows(old);
  } catch (error) {
    if (faultOf(error, path) !== "corrupt") throw error;
    copyFileSync(path, damaged);
    return { entries: [], receipts: [] };
  } finally {
    old.close();
  }
}

/** Runs `work` under the lock of a state, which keeps two processes from making the same move at once. */
function withStateAt(stateDir: string, work: (state: State) => void): void {
  const states = stateKeeper(stateDir, () => {}, { waitMs: WAIT_MS });
  try {
    states.use((state, isKept) => {
      if (!isKept) throw new Error(`${stateDir} cannot be written.`);
      work(state);
    });
  } finally {
    states.close();
  }
}

function tryMove(move: () => void): void {
  try {
    move();
  } catch {
    // One of the two places is locked or read-only. Nothing is deleted before it is copied, and the next run tries again.
  }
}

/** Adds one state folder's state to another's, and deletes the first. */
export function absorbState(from: string, to: string): void {
  tryMove(() => {
    withStateAt(to, (state) => addRows(state, rowsIn(from, to)));
    withStateAt(to, () => removeTree(from));
  });
}

/** The paths in the clone of all its projects. */
function projectsIn(git: Git, own: string): string[] {
  const args = [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    `:(glob)**/${MEMORY_FOLDER}/config.json`,
  ];
  const configs = runGit(git.top, args)?.split("\0").filter(Boolean) ?? [];
  return [...new Set([own, ...configs.map((config) => posix.dirname(posix.dirname(config)).replace(/^\.$/, ""))])];
}

function worktreeNames({ commonDir }: Git, pathInClone: string): string[] {
  const linked = namesIfPresent(join(commonDir, "worktrees")).map((name) => `worktrees/${name}`);
  return ["", ...linked].map((gitPath) => worktreeName(gitPath, pathInClone));
}

/** All projects of a repository shared one state. A row is another project's if it names that one's worktree or session. */
function withoutOthers({ entries, receipts }: StateRows, otherWorktrees: readonly string[]): StateRows {
  const foreign = new Set<unknown>(otherWorktrees);
  const isForeign = (value: unknown): boolean => {
    const { worktree, session } = (value ?? {}) as { worktree?: unknown; session?: unknown };
    return foreign.has(worktree) || foreign.has(session);
  };
  const owned = entries.filter(({ value }) => isForeign(parseIfJson(value)));
  for (const { key } of owned) foreign.add(key);
  return {
    receipts: receipts.filter(({ session }) => !foreign.has(session)),
    entries: entries.flatMap((entry) => {
      const value = parseIfJson(entry.value);
      // A checkpoint's key is a branch, which may have a worktree's name.
      if (entry.topic === "checkpoints" && Array.isArray(value))
        return [{ ...entry, value: JSON.stringify(value.filter((each) => !isForeign(each))) }];
      return isForeign(value) || foreign.has(entry.key) || foreign.has(entry.key.split(/[/\n]/, 1)[0]) ? [] : [entry];
    }),
  };
}

function moveOutOfGit(git: Git, { home, cloneId, pathInClone, stateDir }: Clone): void {
  const from = firstReleaseDir(git);
  const changedAt = String(statIfPresent(join(from, STATE_FILE))?.mtimeMs);
  // The old folder may have outlived its move, as it does on Windows while a server has it open.
  const isCopied = textIfPlain(join(stateDir, UPGRADED_FILE)) === changedAt;
  const projects = isCopied ? [] : projectsIn(git, pathInClone);
  // This project comes last, since its `upgraded` file says that all of them were copied.
  for (const project of projects.toReversed()) {
    const to = stateDirOf(home, cloneId, project);
    const others = projects.filter((other) => other !== project).flatMap((other) => worktreeNames(git, other));
    withStateAt(to, (state) => addRows(state, withoutOthers(rowsIn(from, to), others)));
    writeFileSync(join(to, UPGRADED_FILE), changedAt);
  }
  withStateAt(stateDir, () => removeTree(from));
}

/** Takes over what the first release left for this clone: its state is moved, and its caches are deleted. */
export function upgradeState(places: Clone): void {
  const { git, stateDir } = places;
  if (git && existsSync(firstReleaseDir(git))) tryMove(() => moveOutOfGit(git, places));
  if (!git && existsSync(join(stateDir, FIRST_RELEASE_CACHE)))
    tryMove(() => {
      writeFileSync(join(stateDir, UPGRADED_FILE), "");
      removeTree(join(stateDir, FIRST_RELEASE_CACHE));
    });
}
