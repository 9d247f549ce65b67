// Words what the agent's actions bring back: a failure's cause, a rejected package, a commit's lesson, a record far back.

import {
  candidateOf,
  entry,
  fewOf,
  longestStart,
  MARK,
  neutralised,
  reversedLabel,
  TITLE_CHARS,
} from "../../core/budget/entries.ts";
import { type Budget, type Fitted, fit } from "../../core/budget/fit.ts";
import type { Candidate } from "../../core/budget/place.ts";
import { clip, plural } from "../../core/records/lines.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { LOG_SECTIONS, readSections } from "../../core/records/sections.ts";

const FAR_BACK_CHARS = 220;

/** What a log or a commit teaches. For a commit, that is its `body`. */
function lessonOf({ kind, body }: WholeRecord): string | undefined {
  if (kind === "commit") return body;
  return kind === "log" ? readSections(body, LOG_SECTIONS).pitfalls : undefined;
}

/** A log goes as its pitfall alone, and a commit as its lesson. Any other record goes as it is. */
export function lessonCandidate(record: WholeRecord, reason: string): Candidate {
  const lesson = lessonOf(record);
  if (!lesson) return candidateOf(record, reason, { labels: [record.kind], divisible: true });
  const labels = [
    record.kind === "commit" ? "quoted from a commit message" : "pitfall",
    record.created?.slice(0, 10),
    reversedLabel(record),
  ];
  const render = (text: string): string => {
    const [first = "", ...rest] = text.split("\n");
    return entry(record.id, first.replace(/^[-*+] /, ""), labels, rest.join("\n"));
  };
  const fragment: Candidate["fragment"] = (fits) => {
    const start = longestStart(lesson, (text) => fits(render(text)));
    return start && render(start);
  };
  return { id: record.id, reason, isPart: true, whole: () => render(lesson), fragment };
}

function assemble(moment: string, lead: string, candidates: readonly Candidate[], budget: Budget): Fitted {
  const groups = candidates.map((candidate) => [candidate]);
  const section = {
    name: moment,
    heading: "",
    weight: 1,
    groups,
    counted: (count: number) => plural(count, "more record"),
  };
  return fit({ moment, intro: `${MARK} ${lead}\n`, sections: [section], isOptional: true }, budget);
}

const LEADS = {
  failure: { lead: "This error may have been met before.", reason: "is about this error" },
  command: { lead: "Memory for this command.", reason: "its `when` names this command" },
  history: { lead: "Git's history bears on this prompt.", reason: "is about the same change" },
} as const;

export function assembleLessons(moment: keyof typeof LEADS, records: readonly WholeRecord[], budget: Budget): Fitted {
  const { lead, reason } = LEADS[moment];
  return assemble(
    moment,
    lead,
    records.map((record) => lessonCandidate(record, reason)),
    budget,
  );
}

export function assembleRejection(
  packages: readonly string[],
  records: readonly WholeRecord[],
  isHeld: boolean,
  budget: Budget,
): Fitted {
  const what = `a decision here speaks against ${neutralised(clip(fewOf(packages, 3), 200))}`;
  const lead = isHeld
    ? `Not an error: this call was held once, because ${what}. Keep to the decision, or ask the user. If it does not apply here, retry.`
    : `Note that ${what}. Keep to the decision, or ask the user.`;
  const candidates = records.map((record) => candidateOf(record, "rejects this package", { divisible: true }));
  return assemble("dependency", lead, candidates, budget);
}

export function assembleFarBack(records: readonly WholeRecord[], budget: Budget): Fitted {
  const candidates = records.map((record) => {
    const lesson = lessonOf(record);
    const words = lesson ? clip(lesson, FAR_BACK_CHARS) : clip(record.title, TITLE_CHARS);
    return {
      id: record.id,
      reason: "lies far back, and bears on this",
      line: () => entry(record.id, words, [reversedLabel(record)]),
    };
  });
  return assemble("far-back", "You were sent this long ago, and it applies now:", candidates, budget);
}
