import { type Branches, branchesOf, formerNames } from "../store/branches.ts";
import type { CachedRecord } from "../store/cache/queries.ts";
import { handoffEnd } from "./branch-ends.ts";
import type { Project, Reader } from "./project.ts";

export type HandoffSource = "mine-here" | "branch" | "mine-elsewhere";

interface HandoffFilter {
  /** A hand-off that names no branch belongs to every branch. */
  branch?: string;
  author?: string;
}

/**
 * The hand-off to resume from: the author's latest on this branch, else anyone's on this branch, else the author's on any
 * branch. Once a branch's latest has ended, its older ones have too.
 */
export function latestHandoff(
  project: Project,
  { select, count, nowMs }: Reader,
): { handoff: CachedRecord; source: HandoffSource } | undefined {
  const handoffs = { kinds: ["handoff"], liveAtMs: nowMs } as const;
  // Return early, because finding the author's name can take a git process.
  if (!count(handoffs)) return undefined;
  const { git } = project.places;
  let branches: Branches | undefined;
  const latest = (filter: HandoffFilter): CachedRecord | undefined => {
    const names = git && filter.branch ? [filter.branch, ...formerNames(git, filter.branch)] : [undefined];
    const found = names.flatMap((branch) => select({ ...handoffs, ...filter, ...(branch && { branch }), limit: 1 }));
    const [handoff] = found.sort((a, b) => b.instantMs - a.instantMs);
    branches ??= handoff?.branch ? branchesOf(project.places) : undefined;
    return handoff && branches && handoffEnd(project, branches, handoff) ? undefined : handoff;
  };
  const branch = project.branch();
  const author = project.author();
  const choices: [HandoffSource, HandoffFilter][] = [
    ["mine-here", { branch, author }],
    ["branch", { branch }],
    ["mine-elsewhere", { author }],
  ];
  for (const [source, filter] of choices) {
    const handoff = latest(filter);
    if (handoff) return { handoff, source };
  }
  return undefined;
}
