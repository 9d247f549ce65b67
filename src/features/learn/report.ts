// The evidence as a person reads it.

import type { Evidence, EvidenceSort } from "./api.ts";

/** Prompts that were typed only once are left to the agent. `lines` is how many items a short report shows. */
const PARTS: readonly { heading: string; sorts: readonly EvidenceSort[]; lines: number }[] = [
  { heading: "You keep having to repeat", sorts: ["repeat"], lines: 4 },
  { heading: "These keep failing", sorts: ["error"], lines: 4 },
  { heading: "You corrected the agent, and nothing saved it", sorts: ["refusal", "instruction"], lines: 3 },
  { heading: "Tried and reverted", sorts: ["revert"], lines: 1 },
];

/** The parts that have any evidence, each with what recurs most first. */
export function reportParts(evidence: readonly Evidence[]): { heading: string; lines: number; items: Evidence[] }[] {
  return PARTS.flatMap(({ heading, sorts, lines }) => {
    const items = evidence.filter(({ sort }) => sorts.includes(sort)).sort((a, b) => b.sessions - a.sessions);
    return items.length ? [{ heading, lines, items }] : [];
  });
}
