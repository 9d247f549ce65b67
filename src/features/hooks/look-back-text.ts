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
  /** Whether this is the reason for refusing an edit. */
  refuses: boolean;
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

/** These are sent only once, so the start of a long one is better than its title. */
function boundSection(kind: "rule" | "decision", shelf: Shortlist): Section {
  const candidate = (record: WholeRecord): Candidate =>
    candidateOf(record, `${kind} for this path`, {
      divisible: true,
      fragmentLabel: `fragment: \`memslip show ${record.id}\` gives all of it`,
    });
  return { ...statementSection(kind, shelf), groups: groupRelated(shelf.records).map((group) => group.map(candidate)) };
}

export function assembleLookBack({ files, rules, decisions, logs, refuses }: LookBack, budget: Budget): Fitted {
  const where = oneLine(
    neutralised(
      fewOf(
        files.map((file) => (file.length > 70 ? `…${file.slice(-69)}` : file)),
        budget.tokens < 300 ? 1 : 3,
      ),
    ),
  );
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
