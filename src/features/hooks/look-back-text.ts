// Words the look-back: the rules, decisions and pitfalls that are bound to some files.

import { candidateOf, entry, fewOf, groupRelated, longestStart, MARK, neutralised } from "../../core/budget/entries.ts";
import { type Budget, type Candidate, type Fitted, fit, type Section } from "../../core/budget/fit.ts";
import { clip, oneLine, plural } from "../../core/records/lines.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { LOG_SECTIONS, readSections } from "../../core/records/sections.ts";
import { type Shortlist, statementSection } from "../brief/layout.ts";

export interface LookBack {
  files: string[];
  rules: Shortlist;
  decisions: Shortlist;
  logs: Shortlist;
  /** Whether the text is given as the reason for refusing an edit. */
  refuses: boolean;
}

const MAX_PATH_CHARS = 70;

function shortenPath(path: string): string {
  return path.length > MAX_PATH_CHARS ? `…${path.slice(1 - MAX_PATH_CHARS)}` : path;
}

function pitfallOf(log: WholeRecord): Candidate {
  const { pitfalls = "" } = readSections(log.body, LOG_SECTIONS);
  const render = (text: string): string =>
    entry(log.id, clip(log.title, 100), [log.created?.slice(0, 10), "fragment"], text);
  const fragment: Candidate["fragment"] = (fits) => {
    const start = longestStart(pitfalls, (text) => fits(render(text)));
    return start && render(start);
  };
  return { ...candidateOf(log, "has a pitfall for this path"), isPart: true, whole: () => render(pitfalls), fragment };
}

/** Bound records are sent only once, so the start of a long one is better than its title alone. */
function boundSection(kind: "rule" | "decision", shortlist: Shortlist): Section {
  const candidate = (record: WholeRecord): Candidate =>
    candidateOf(record, `${kind} for this path`, {
      divisible: true,
      fragmentLabel: `fragment: \`memslip show ${record.id}\` gives all of it`,
    });
  return {
    ...statementSection(kind, shortlist),
    groups: groupRelated(shortlist.records).map((group) => group.map(candidate)),
  };
}

export function assembleLookBack({ files, rules, decisions, logs, refuses }: LookBack, budget: Budget): Fitted {
  const filesToName = budget.tokens < 300 ? 1 : 3;
  const where = oneLine(neutralised(fewOf(files.map(shortenPath), filesToName)));
  const intro = refuses
    ? `${MARK} Not an error: this edit was held once, so that you see the memory for ${where} first. Check it, then retry.`
    : `${MARK} Memory for ${where}.`;
  const pitfalls: Section = {
    name: "pitfalls",
    heading: "\n## Pitfalls from earlier work\n",
    weight: 15,
    groups: logs.records.map((log) => [pitfallOf(log)]),
    beyond: logs.beyond,
    counted: (count) => plural(count, "pitfall"),
  };
  return fit(
    {
      moment: refuses ? "refusal" : "look-back",
      intro: `${intro} Say which of these records you checked.\n`,
      sections: [boundSection("rule", rules), boundSection("decision", decisions), pitfalls],
      lookUp: "memslip search PATH",
    },
    budget,
  );
}
