import type { MemoryRecord } from "./record.ts";

export type HandoffSource = "mine-here" | "branch" | "mine-elsewhere";

export interface HandoffFilter {
  /** A hand-off that names no branch belongs to every branch. */
  branch?: string;
  author?: string;
}

/**
 * Prefers the author's latest hand-off on this branch, then anyone's on this branch, then the author's on any branch.
 */
export function chooseHandoff<Handoff extends MemoryRecord>(
  latest: (filter: HandoffFilter) => Handoff | undefined,
  me: { branch: string; author: string },
): { handoff: Handoff; source: HandoffSource } | undefined {
  const choices: [HandoffSource, HandoffFilter][] = [
    ["mine-here", me],
    ["branch", { branch: me.branch }],
    ["mine-elsewhere", { author: me.author }],
  ];
  for (const [source, filter] of choices) {
    const handoff = latest(filter);
    if (handoff) return { handoff, source };
  }
  return undefined;
}
