import { join } from "node:path";
import { MemoryError } from "../memory-error.ts";
import type { Config } from "../records/config.ts";
import { decode } from "../records/encoding.ts";
import { cachePath } from "./cache.ts";
import { type ClonePlaces, CONFIG_PATH } from "./places.ts";
import { bytesIfPresent, readIfPresent } from "./read-file.ts";
import { writeWhole } from "./write-file.ts";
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
  try {
    const kept = JSON.parse(readIfPresent(path) ?? "{}");
    if (kept.text === text) return kept.config;
  } catch {
    // It is damaged or out of reach, and is made again below.
  }
  const config = await checkConfig(text);
  try {
    writeWhole(path, JSON.stringify({ text, config }), { durable: false, secret: true });
  } catch {
    // On a read-only disk it is checked each time.
  }
  return config;
}
