import type { Places } from "../places.ts";
import { type Database, faultOf, IN_MEMORY } from "../sqlite.ts";
import { CacheFault, cachePath, deleteCache, openCache, openScratchCache } from "./cache.ts";

/**
 * Opens the cache on first use and runs work on it, one piece at a time. Whatever is wrong with the cache, the work
 * still gets done: on a rebuilt one, on a private copy, or at last on one in memory. So the work may run twice.
 */
export function cacheKeeper(
  { stateDir, worktree }: Pick<Places, "stateDir" | "worktree">,
  busyMs: number,
  onRebuild: () => void,
) {
  const path = cachePath(stateDir, worktree);
  const openers = [
    () => openCache(path, busyMs),
    () => openCache(path, busyMs),
    () => openScratchCache(path),
    () => openCache(IN_MEMORY, 0),
  ];
  let cache: Database | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  const close = (): void => {
    cache?.close();
    cache = undefined;
  };
  async function attempt<Result>(work: (cache: Database) => Promise<Result>, index: number): Promise<Result> {
    try {
      cache ??= openers[index]?.() ?? openCache(IN_MEMORY, 0);
      return await work(cache);
    } catch (error) {
      const used = cache?.path ?? path;
      const fault = error instanceof CacheFault ? error.fault : faultOf(error, used);
      if (!fault || index === openers.length - 1) throw error;
      close();
      if ((fault === "corrupt" || fault === "outdated") && used === path) {
        deleteCache(path);
        if (!index && fault === "corrupt") onRebuild();
      }
      return attempt(work, fault === "busy" ? Math.max(2, index + 1) : index + 1);
    }
  }
  return {
    use<Result>(work: (cache: Database) => Promise<Result>): Promise<Result> {
      const result = queue.then(() => attempt(work, 0));
      queue = result.catch(() => undefined);
      return result;
    },
    async close(): Promise<void> {
      await queue;
      close();
    },
  };
}
