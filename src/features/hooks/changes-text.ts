import { entry, MARK } from "../../core/budget/entries.ts";
import { type Budget, type Fitted, fit, type Section } from "../../core/budget/fit.ts";
import { clip, plural } from "../../core/records/lines.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { type BriefInput, briefLayout, LOOK_UP, type Shortlist, statementSection } from "../brief/layout.ts";

/** A record that was sent and no longer holds, and what is left of it. */
export interface Ended {
  id: string;
  now: WholeRecord | undefined;
}

export const ENDED_SECTION = "ended";

function endedSection(ended: readonly Ended[]): Section {
  const text = ({ id, now }: Ended): string => {
    if (!now) return entry(id, "was removed: disregard it", []);
    return entry(id, clip(now.title, 80), [
      now.supersededBy?.length ? `superseded by ${now.supersededBy.join(", ")}` : now.status,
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

function assembleNews(moment: string, sections: readonly Section[], ended: readonly Ended[], budget: Budget): Fitted {
  const intro = `${MARK} Project memory has changed since your brief.\n`;
  return fit({ moment, intro, sections: [...sections, endedSection(ended)], lookUp: LOOK_UP }, budget);
}

/** For a running session: the rules and decisions that are new or reworded, and those that have ended. */
export function assembleChanges(
  fresh: { rules: Shortlist; decisions: Shortlist },
  ended: readonly Ended[],
  budget: Budget,
): Fitted {
  return assembleNews(
    "changes",
    [statementSection("rule", fresh.rules), statementSection("decision", fresh.decisions)],
    ended,
    budget,
  );
}

/** For a resumed session: the parts of the brief that are `fresh`, and what has ended. */
export function assembleResume(
  input: BriefInput,
  fresh: ReadonlySet<string>,
  ended: readonly Ended[],
  budget: Budget,
): Fitted {
  const sections = briefLayout(input, budget.tokens).sections.map((section) => ({
    ...section,
    groups: section.groups.filter((group) => group.some(({ id }) => fresh.has(id))),
    beyond: 0,
  }));
  return assembleNews("resume", sections, ended, budget);
}
