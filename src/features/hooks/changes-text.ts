// Words the messages that tell a running or resumed session what has changed in memory.

import { entry, MARK } from "../../core/budget/entries.ts";
import { type Budget, type Fitted, fit } from "../../core/budget/fit.ts";
import type { Section } from "../../core/budget/place.ts";
import { clip, plural } from "../../core/records/lines.ts";
import { isLive, type WholeRecord } from "../../core/records/record.ts";
import { type BriefInput, briefLayout, LOOK_UP, type Shortlist, statementSection } from "../brief/layout.ts";

/** A record that was sent to the agent and is no longer in force. */
export interface EndedRecord {
  id: string;
  /** The record as it is now, or `undefined` if it was removed. */
  now: WholeRecord | undefined;
}

export const ENDED_SECTION = "ended";

function endedSection(ended: readonly EndedRecord[]): Section {
  const text = ({ id, now }: EndedRecord): string => {
    if (!now) return entry(id, "was removed: disregard it", []);
    // A record can leave force and stay live, as an ADR does when it goes back to being a proposal.
    const status = isLive(now.status) ? "not in force" : now.status;
    return entry(id, clip(now.title, 80), [
      now.supersededBy?.length ? `superseded by ${now.supersededBy.join(", ")}` : status,
    ]);
  };
  return {
    name: ENDED_SECTION,
    heading: "\n## No longer current\n",
    weight: 20,
    groups: ended.map((each) => [{ id: each.id, reason: "no longer current", line: () => text(each) }]),
    counted: (count) => plural(count, "retired record"),
  };
}

function assembleUpdate(
  moment: string,
  sections: readonly Section[],
  ended: readonly EndedRecord[],
  budget: Budget,
): Fitted {
  const intro = `${MARK} Project memory has changed since your brief.\n`;
  return fit({ moment, intro, sections: [...sections, endedSection(ended)], lookUp: LOOK_UP }, budget);
}

/** Lists for a running session the rules and decisions that are new, reworded or retired. */
export function assembleChanges(
  fresh: { rules: Shortlist; decisions: Shortlist },
  ended: readonly EndedRecord[],
  budget: Budget,
): Fitted {
  return assembleUpdate(
    "changes",
    [statementSection("rule", fresh.rules), statementSection("decision", fresh.decisions)],
    ended,
    budget,
  );
}

/** Lists for a resumed session the brief's records whose ids are in `fresh`, and the records that have ended. */
export function assembleResume(
  input: BriefInput,
  fresh: ReadonlySet<string>,
  ended: readonly EndedRecord[],
  budget: Budget,
): Fitted {
  const sections = briefLayout(input, budget.tokens).sections.map((section) => ({
    ...section,
    groups: section.groups.filter((group) => group.some(({ id }) => fresh.has(id))),
    beyond: 0,
  }));
  return assembleUpdate("resume", sections, ended, budget);
}
