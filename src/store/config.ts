import { MemoryError } from "../memory-error.ts";
import type { Config } from "../records/config.ts";
import { MEMORY_FOLDER } from "../records/layout.ts";
import { MAX_RECORD_BYTES } from "../records/limits.ts";
import { cachePath } from "./cache/cache.ts";
import { keepMemo, memoOf } from "./cache/memo.ts";
import { statIfPresent, textIfPlain } from "./files/read-file.ts";
import { type ClonePlaces, CONFIG_PATH, realInside } from "./places.ts";
import { knownTimezone } from "./zone.ts";

export function notAProject(folder: string): MemoryError {
  return new MemoryError("not-initialised", `There is no memslip project at or above ${folder}.`, {
    hint: "Run `memslip init` in the project's folder; with --user if your agents are wired for all projects.",
  });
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
  return textIfPlain(path, MAX_RECORD_BYTES) ?? "";
}

export async function checkConfig(text: string): Promise<Config> {
  const { parseConfig } = await import("../records/config.ts");
  return parseConfig(text, CONFIG_PATH, (name) => name === "UTC" || knownTimezone(name) === name);
}

/** Checking a config takes longer than all the rest of a hook, so the result is kept beside the cache. */
export async function loadConfig({ stateDir, worktree }: ClonePlaces, text: string): Promise<Config> {
  const path = `${cachePath(stateDir, worktree)}.config`;
  return memoOf<Config>(path, text) ?? keepMemo(path, text, await checkConfig(text));
}
