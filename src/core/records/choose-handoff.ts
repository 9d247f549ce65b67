import type { MemoryRecord } from "./record.ts";

export type HandoffSource = "mine-here" | "branch" | "mine-elsewhere";

export interface HandoffFilter {
  /** A hand-off that names no branch belongs to every branch. */
  branch?: string;
  author?: string;
}

/** My latest on this branch, else the branch's latest, else my latest anywhere. */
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
