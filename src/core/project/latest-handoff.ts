import { chooseHandoff, type HandoffSource } from "../records/choose-handoff.ts";
import type { CachedRecord } from "../store/cache/queries.ts";
import type { Project, Reader } from "./project.ts";

/** The hand-off to resume from. */
export function latestHandoff(
  project: Project,
  { select, count, nowMs }: Reader,
): { handoff: CachedRecord; source: HandoffSource } | undefined {
  const handoffs = { kinds: ["handoff"], liveAtMs: nowMs } as const;
  // Return early, because finding the author's name can take a git process.
  if (!count(handoffs)) return undefined;
  const me = { branch: project.branch(), author: project.author() };
  return chooseHandoff((filter) => select({ ...handoffs, ...filter, limit: 1 })[0], me);
}
