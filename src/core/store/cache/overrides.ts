// In a monorepo, a package's record can supersede or amend one of a project above it. This works out where that applies.

import type { Link } from "../../records/lineage.ts";
import { isBelow, stepsUp } from "../../records/relatives.ts";
import type { LinkEnd } from "./link-targets.ts";

export interface PlacedLink {
  from: LinkEnd;
  relation: Link["relation"];
  to: LinkEnd;
}

const leadsUp = (from: LinkEnd, to: LinkEnd): boolean => (stepsUp(from.folder, to.folder) ?? 0) > 0;

/** An override also holds against whatever supersedes its original in a project above. */
export function withLaterOriginals(links: readonly PlacedLink[]): PlacedLink[] {
  const replacing = links.filter(({ relation }) => relation === "supersedes");
  const added = replacing
    .filter(({ from, to }) => leadsUp(from, to))
    .flatMap((override) => {
      const line = new Map([[override.to.id, override.to]]);
      for (const older of line.keys())
        for (const { from, to } of replacing)
          if (to.id === older && leadsUp(override.from, from)) line.set(from.id, from);
      return [...line.values()].slice(1).map((to) => ({ ...override, to }));
    });
  return [...links, ...added];
}

/** Whether a link holds only in a project below. What it names stays as it is everywhere else. */
export function holdsOnlyBelow({ from, to }: PlacedLink): boolean {
  return isBelow(from.folder) && leadsUp(from, to);
}
