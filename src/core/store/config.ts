import { dirname, join, relative } from "node:path";
import type { Config } from "../records/config.ts";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { MAX_RECORD_BYTES } from "../records/limits.ts";
import { MemoryError } from "../records/memory-error.ts";
import { cachePath } from "./cache/cache.ts";
import { readMemo, writeMemo } from "./cache/memo.ts";
import { requireTextIfPlain, statIfPresent } from "./files/read-file.ts";
import { findGit, type Git, gitFailure, runGit } from "./git.ts";
import { type ClonePlaces, CONFIG_PATH, folderOf, realInside, realPath, withSlashes } from "./places.ts";
import { maybeSparse } from "./sparse.ts";
import { knownTimezone } from "./zone.ts";

/**
 * Returns an error that explains why a folder's config is missing although git has it, or `undefined` if git does not.
 */
function absentConfigIn(root: string, git: Git): MemoryError | undefined {
  const path = withSlashes(relative(git.top, join(root, CONFIG_PATH)));
  const folder = folderOf(path);
  const entry = runGit(git.top, ["--literal-pathspecs", "ls-files", "-t", "--", path]);
  // A sparse checkout may hide a config, and only git can tell.
  const failure = entry === undefined && maybeSparse(git) && gitFailure({ root: git.top, git });
  if (failure) return new MemoryError("not-initialised", failure.message, { hint: failure.fix });
  if (entry?.startsWith("S ")) {
    return new MemoryError("not-initialised", `This checkout is sparse, and leaves out ${folder}/.`, {
      hint: `Run \`git sparse-checkout add ${folder}\` in ${git.top}.`,
    });
  }
  const isCommitted = runGit(git.top, ["cat-file", "-e", `HEAD:${path}`]) !== undefined;
  if (!entry && !isCommitted) return undefined;
  return new MemoryError("not-initialised", `Git tracks ${path}, but it is missing from this checkout.`, {
    hint: `Run \`git checkout${entry ? "" : " HEAD"} -- ${path}\` in ${git.top}. To start a new memory instead, commit the removal first.`,
  });
}

/** The error for a project that git has and the working tree lacks, in `folder` or above it as far as `top`. */
export function absentConfig(folder: string, top?: string): MemoryError | undefined {
  const start = realPath(folder);
  const git = findGit(start);
  if (!git) return undefined;
  const last = top === undefined ? git.top : realPath(top);
  for (let root = start; ; root = dirname(root)) {
    const absent = absentConfigIn(root, git);
    if (absent || root === last || root === git.top) return absent;
  }
}

export function notAProject(folder: string): MemoryError {
  return (
    absentConfig(folder) ??
    new MemoryError("not-initialised", `There is no memslip project at or above ${folder}.`, {
      hint: "Run `memslip init` in the project's folder; with --user if your agents are wired for all projects.",
      plain: "Set memslip up in the project's folder.",
      action: { operation: "init", input: {} },
    })
  );
}

export function readConfigText(root: string): string {
  const path = realInside(root, CONFIG_PATH);
  if (!path || !realInside(root, MEMORY_FOLDER)) {
    throw new MemoryError(
      "outside-project",
      `${CONFIG_PATH} leads out of the project through a link, so nothing was read.`,
      {
        hint: "Replace the link with a real folder or file.",
      },
    );
  }
  if (!statIfPresent(path)) throw notAProject(root);
  return requireTextIfPlain(path, MAX_RECORD_BYTES) ?? "";
}

export async function checkConfig(text: string): Promise<Config> {
  const { parseConfig } = await import("../records/config.ts");
  return parseConfig(text, CONFIG_PATH, (name) => name === "UTC" || knownTimezone(name) === name);
}

/** Checking a config takes longer than all the rest of a hook, so the result is kept beside the cache. */
export async function loadConfig({ stateDir, worktree }: ClonePlaces, text: string): Promise<Config> {
  const path = `${cachePath(stateDir, worktree)}.config`;
  return readMemo<Config>(path, text) ?? writeMemo(path, text, await checkConfig(text));
}
