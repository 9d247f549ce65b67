import { join } from "node:path";
import { MemoryError } from "../memory-error.ts";
import type { Config } from "../records/config.ts";
import { decode } from "../records/encoding.ts";
import { cachePath } from "./cache.ts";
import { keepMemo, memoOf } from "./memo.ts";
import { type ClonePlaces, CONFIG_PATH } from "./places.ts";
import { bytesIfPresent } from "./read-file.ts";
import { knownTimezone } from "./zone.ts";

export function notAProject(folder: string): MemoryError {
  return new MemoryError("not-initialised", `There is no memslip project at or above ${folder}.`, {
    hint: "Run `memslip init` in the project's folder.",
  });
}

export function readConfigText(root: string): string {
  const bytes = bytesIfPresent(join(root, CONFIG_PATH));
  if (!bytes) throw notAProject(root);
  return decode(bytes)?.text ?? "";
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
