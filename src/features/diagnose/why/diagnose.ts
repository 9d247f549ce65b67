// Picks the verdict: the first of "stored", "sent" and "still near" that does not hold.
import { clip } from "../../../core/records/lines.ts";
import { isNegative } from "../../../core/text/compare.ts";
import type { Sighting } from "../history.ts";
import { type Answer, type Facts, finding, isComplaint, named, whereSeen } from "./finding.ts";
import { saveAsRule } from "./fixes.ts";
import { inWindow } from "./in-window.ts";
import {
  byReceipts,
  hookNotRun,
  howDropped,
  inInstructionFile,
  lostOnTheWay,
  noRoom,
  notMatched,
  sentInOtherWords,
  withoutReceipts,
} from "./sent.ts";
import { notStored, retired } from "./stored.ts";

const NO_TRANSCRIPT = "No transcript was found, so what was said and what arrived could not be checked.";

/** Later mentions that have the words of the first and do not say it: a complaint, or the opposite. */
function contraryMentions(sightings: readonly Sighting[]): Sighting[] {
  const [first, ...later] = sightings.filter(({ source }) => source !== "agent");
  const takesBack = (quote: string): boolean => isNegative(first?.quote ?? "") && !isNegative(quote);
  return later.filter(
    ({ source, quote }) =>
      (source === "person" && isComplaint(quote)) ||
      ((source === "person" || source === "summary") && takesBack(quote)),
  );
}

/** The places where the model was given it. That the agent itself said it counts only if nothing else does. */
function givenIn({ history, record, inFile }: Facts): Sighting[] {
  const all = history?.sightings ?? [];
  const contrary = contraryMentions(all);
  const given = all.filter((each) => each.source !== "agent" && !contrary.includes(each));
  return given.length || record || inFile ? given : all;
}

/** It was in the window once, and a compaction dropped it. */
function compacted(facts: Facts, sightings: readonly Sighting[], id: string): Answer | undefined {
  const { history, record } = facts;
  const dropped = sightings.findLast(({ source }) => source !== "summary") ?? sightings[0];
  if (!history || !dropped) return undefined;
  const story = `${whereSeen(facts, dropped)}. ${howDropped(facts, history, dropped)}`;
  // Saving it afterwards does not change why it was forgotten.
  if (record && record.instantMs + 1000 > (history.endedMs ?? 0) && hookNotRun(facts, record))
    return finding("compacted", [story, `It has since been saved as ${named(record)}.`], {
      fix: "Nothing more is needed: memory has it now.",
    });
  const short = noRoom(facts, id);
  if (record && (hookNotRun(facts, record) || (short && dropped.source === "person"))) return undefined;
  return finding("compacted", [story, ...(short?.evidence ?? [])], short?.fix ?? saveAsRule(facts));
}

function decide(facts: Facts): Answer {
  const { record, instruction, history, inFile } = facts;
  const id = record?.id ?? instruction?.id ?? "";
  const sightings = givenIn(facts);
  const current = sightings.findLast(({ discardedBy }) => !discardedBy);
  const isLoadedByHost = inFile?.isLoaded && !inFile.cutAtBytes && !facts.isAssembled;
  const ended = retired(facts);
  if (ended && !isLoadedByHost && (record || current?.source !== "person")) return ended;
  const reworded = (!current || current.source === "memory") && record && sentInOtherWords(facts, record);
  if (reworded) return reworded;
  if (history && current) return inWindow(facts, history, current);
  return (
    (isLoadedByHost ? inInstructionFile(facts) : undefined) ??
    lostOnTheWay(facts, id) ??
    byReceipts(facts, id) ??
    compacted(facts, sightings, id) ??
    (record && (withoutReceipts(facts, record) ?? hookNotRun(facts, record))) ??
    noRoom(facts, id) ??
    (record ? notMatched(facts, record) : (inInstructionFile(facts) ?? notStored(facts)))
  );
}

export function diagnose(facts: Facts): Answer {
  const { verdict, evidence, fix } = decide(facts);
  const { history, record, otherRecords } = facts;
  const isUnchecked = !history && verdict !== "retired" && verdict !== "other-branch";
  const later = contraryMentions(history?.sightings ?? []).findLast(
    ({ source, quote }) => source === "person" && !isComplaint(quote),
  );
  const caveats = [
    later &&
      `Later, in message ${later.message}, you said: "${clip(later.quote, 120)}". If that took it back, there is nothing to fix.`,
    record &&
      otherRecords.length > 0 &&
      `This answer is about ${record.id}. Your words fit ${otherRecords.map(named).join("; ")} as well: ask by its id.`,
    isUnchecked && NO_TRANSCRIPT,
  ];
  return finding(verdict, [...evidence, ...caveats], fix);
}
