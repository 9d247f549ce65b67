// The layers that come from memory. They are the brief's sections under other budgets.

import { entry, MARK, neutralised } from "../../core/budget/entries.ts";
import { type Budget, fit } from "../../core/budget/fit.ts";
import type { Candidate, Section } from "../../core/budget/place.ts";
import type { Assembly } from "../../core/budget/receipt.ts";
import { plural } from "../../core/records/lines.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { type BriefRecords, recordSections, statementSection } from "../brief/layout.ts";
import { type Recalled, recalledCandidate } from "../search/recall/text.ts";

/** Fits sections under a heading. The text is empty if none of their records has room. */
function layer(intro: string, sections: Section[], budget: Budget): Assembly {
  return fit({ moment: "prompt", intro: `${MARK} ${intro}\n`, sections, isOptional: true }, budget);
}

export function instructionLayer(records: BriefRecords, budget: Budget): Assembly {
  const { rules, importedRules, context } = recordSections(records);
  const intro = "Project instructions. Follow them. Entries are whole unless marked.";
  return layer(intro, [rules, importedRules, context], budget);
}

export function memoryLayer(records: BriefRecords, budget: Budget): Assembly {
  const { handoff, tasks, decisions, facts, summary, logs } = recordSections(records);
  const intro = "Project memory from earlier sessions. Ask before going against a decision.";
  return layer(intro, [handoff, tasks, decisions, facts, summary, logs], budget);
}

export function reminderLayer({ rules }: BriefRecords, budget: Budget): Assembly {
  const section = { ...statementSection("rule", rules), heading: "" };
  return layer("A reminder, since they lie far back: these rules still hold.", [section], budget);
}

export interface WholeFile {
  id: string;
  name: string;
  text: string;
  reason: string;
}

export function wholeFileOf({ id, title, path, body }: WholeRecord, reason: string): WholeFile {
  return { id, name: `${title}, ${path}`, text: body, reason };
}

/** Unlike a record's entry, it keeps blank lines and comments. */
export function wholeFileText({ id, name, text }: WholeFile): string {
  return `${entry(id, name, ["whole"])}${neutralised(text).replace(/^(?=.)/gm, "  ")}\n`;
}

export const KNOWLEDGE_INTRO = `${MARK} Project knowledge. Each file is marked whole or fragment.\n`;

/** A document's passages are one candidate, so that the receipt has one outcome for it. */
function documentCandidate([best, ...others]: readonly [Recalled, ...Recalled[]]): Candidate {
  const inOrder = [best, ...others].sort((a, b) => (a.part?.from ?? 0) - (b.part?.from ?? 0));
  const labels = best.part ? [] : ["whole"];
  const whole = (): string => inOrder.map((hit) => recalledCandidate(hit, labels).whole?.() ?? "").join("");
  return { ...recalledCandidate(best), whole, line: undefined };
}

export function hitLayer(name: string, intro: string, hits: readonly Recalled[], budget: Budget): Assembly {
  const documents = new Map<string, [Recalled, ...Recalled[]]>();
  for (const hit of hits) documents.set(hit.record.id, [...(documents.get(hit.record.id) ?? []), hit] as [Recalled]);
  const groups = [...documents.values()].map((each) => [documentCandidate(each)]);
  return layer(
    intro,
    [{ name, heading: "", weight: 1, groups, counted: (count) => plural(count, "more record") }],
    budget,
  );
}
