// Words the look-back: the rules, decisions and pitfalls that are bound to some files.

import { candidateOf, fewOf, groupRelated, MARK, neutralised } from "../../core/budget/entries.ts";
import { type Budget, type Fitted, fit, type Layout } from "../../core/budget/fit.ts";
import type { Candidate, Section } from "../../core/budget/place.ts";
import type { Assembly } from "../../core/budget/receipt.ts";
import { countTokens } from "../../core/budget/tokens.ts";
import { oneLine, plural, shellWord } from "../../core/records/lines.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { MAX_PATH_RULE_BYTES } from "../brief/gather.ts";
import { type Shortlist, statementSection } from "../brief/layout.ts";
import { lessonCandidate } from "./action-text.ts";
import { request } from "./requests.ts";

export interface LookBack {
  files: string[];
  rules: Shortlist;
  decisions: Shortlist;
  /** Logs that have pitfalls, and commits that have a lesson. */
  logs: Shortlist;
  /** Whether the files are being changed, so that their rules go whole and outside the budget in tokens. */
  isEdit: boolean;
  /** Whether a command has changed them already. */
  isByShell: boolean;
  /** Whether the text is given as the reason for refusing an edit. */
  refuses: boolean;
}

const MAX_PATH_CHARS = 70;

function shortenPath(path: string): string {
  return path.length > MAX_PATH_CHARS ? `…${path.slice(1 - MAX_PATH_CHARS)}` : path;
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

/** A rule that has no room waits for the next edit, and is shortened only if it is too long for one message. */
function wholeRulesSection(rules: Shortlist): Section {
  const section = boundSection("rule", rules);
  const wholeIfPossible = (rule: Candidate): Candidate =>
    Buffer.byteLength(rule.whole?.() ?? "") > MAX_PATH_RULE_BYTES
      ? rule
      : { ...rule, fragment: undefined, line: undefined };
  // Related rules stay next to each other, but may be split between two messages.
  return { ...section, groups: section.groups.flat().map((rule) => [wholeIfPossible(rule)]) };
}

/** Adds what a section's records cost whole to a budget, so that only the limit in bytes can cut them. */
function widened(budget: Budget, { groups }: Section): Budget {
  const texts = groups.flat().map((candidate) => candidate.whole?.().slice(0, MAX_PATH_RULE_BYTES) ?? "");
  return { ...budget, tokens: texts.reduce((sum, text) => sum + countTokens(text), budget.tokens) };
}

export function assembleLookBack(lookBack: LookBack, budget: Budget): Fitted {
  const { files, rules, decisions, logs, isEdit, isByShell, refuses } = lookBack;
  const filesToName = budget.tokens < 300 ? 1 : 3;
  const where = oneLine(neutralised(fewOf(files.map(shortenPath), filesToName)));
  const pitfalls: Section = {
    name: "pitfalls",
    heading: "\n## Pitfalls from earlier work\n",
    weight: 15,
    whenShort: "gives-room",
    groups: logs.records.map((log) => [lessonCandidate(log, "has a lesson for this path")]),
    beyond: logs.beyond,
    counted: (count) => plural(count, "pitfall"),
  };
  const ruleSection = isEdit ? wholeRulesSection(rules) : boundSection("rule", rules);
  const lookUp = `memslip search ${neutralised(shellWord(shortenPath(files[0] ?? "")))}`;
  const layOut = (lead: string, ending: Pick<Layout, "lookUp" | "leftOutLabel"> = { lookUp }): Fitted =>
    fit(
      {
        moment: refuses ? "refusal" : "look-back",
        intro: `${MARK} ${lead}\n`,
        sections: [ruleSection, boundSection("decision", decisions), pitfalls],
        ...ending,
      },
      isEdit ? widened(budget, ruleSection) : budget,
    );
  if (isByShell)
    return layOut(`A command changed ${where}. Check that change against these rules, and mend it if need be.`);
  if (!refuses) return layOut(`Memory for ${where}.`);
  const last = layOut(
    `Not an error: this edit was held so that you see the memory for ${where} first. Check it, then retry.`,
  );
  if (!last.receipt.sections[0]?.leftOut) return last;
  return layOut(
    `Not an error: this edit is held until you have seen all the rules for ${where}. They do not fit in one message: check these, then retry to get the next.`,
    { leftOutLabel: "Still to come" },
  );
}

/** The agent gets this together with the refusal that has the records' words. */
export function alsoHeldText(ids: readonly string[]): Assembly {
  const words = `Not an error: this edit was held too. Check it against ${fewOf(ids, 5)}, sent with another edit's result, then retry.`;
  return request("refusal", 100, words);
}
