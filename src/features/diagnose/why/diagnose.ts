// Picks the verdict: the first of "stored", "sent", "still near" and "followed" that does not hold.

import { clip } from "../../../core/records/lines.ts";
import type { Sighting } from "../history.ts";
import { withBreaches } from "./broken.ts";
import { saveAsRule } from "./fixes.ts";
import { inWindow } from "./in-window.ts";
import {
  contraryMentions,
  isComplaint,
  type Judgement,
  judgement,
  named,
  type Observations,
  whereSeen,
} from "./judgement.ts";
import {
  byReceipts,
  heldBack,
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

/** Returns the places where the model was given the subject. The agent's own mentions count only if there are no others. */
function givenIn({ history, record, inFile }: Observations): Sighting[] {
  const all = history?.sightings ?? [];
  const contrary = contraryMentions(all);
  const given = all.filter((each) => each.source !== "agent" && !contrary.includes(each));
  return given.length || record || inFile ? given : all;
}

/** Judges a subject that was once in the window, and that a compaction dropped. */
function compacted(observed: Observations, sightings: readonly Sighting[], id: string): Judgement | undefined {
  const { history, record } = observed;
  const dropped = sightings.findLast(({ source }) => source !== "summary") ?? sightings[0];
  if (!history || !dropped) return undefined;
  const story = `${whereSeen(observed, dropped)}. ${howDropped(observed, history, dropped)}`;
  // Saving it afterwards does not change why it was forgotten.
  if (record && record.instantMs + 1000 > (history.endedMs ?? 0) && hookNotRun(observed, record))
    return judgement("compacted", [story, `It has since been saved as ${named(record)}.`], {
      fix: "Nothing more is needed: memory has it now.",
    });
  const short = noRoom(observed, id);
  if (record && (hookNotRun(observed, record) || (short && dropped.source === "person"))) return undefined;
  return judgement("compacted", [story, ...(short?.evidence ?? [])], short?.fix ?? saveAsRule(observed));
}

function decide(observed: Observations): Judgement {
  const { record, instruction, history, inFile } = observed;
  const id = record?.id ?? instruction?.id ?? "";
  const sightings = givenIn(observed);
  const current = sightings.findLast(({ discardedBy }) => !discardedBy);
  const isLoadedByHost = inFile?.isLoaded && !inFile.cutAtBytes && !observed.isAssembled;
  const ended = retired(observed);
  if (ended && !isLoadedByHost && (record || current?.source !== "person")) return ended;
  const reworded = (!current || current.source === "memory") && record && sentInOtherWords(observed, record);
  if (reworded) return reworded;
  if (history && current) return inWindow(observed, history, current);
  return (
    (isLoadedByHost ? inInstructionFile(observed) : undefined) ??
    heldBack(observed) ??
    lostOnTheWay(observed, id) ??
    byReceipts(observed, id) ??
    compacted(observed, sightings, id) ??
    (record && (withoutReceipts(observed, record) ?? hookNotRun(observed, record))) ??
    noRoom(observed, id) ??
    (record ? notMatched(observed, record) : (inInstructionFile(observed) ?? notStored(observed)))
  );
}

export function diagnose(observed: Observations): Judgement {
  const { verdict, evidence, fix } = withBreaches(observed, decide(observed));
  const { history, record, otherRecords } = observed;
  const isUnchecked = !history && !["retired", "other-branch", "broken"].includes(verdict);
  const later = contraryMentions(history?.sightings ?? []).findLast(
    ({ source, quote }) => source === "person" && !isComplaint(quote),
  );
  const caveats = [
    record?.origin && !evidence.some((line) => line.includes(named(record))) && `It is stored as ${named(record)}.`,
    later &&
      `Later, in message ${later.message}, you said: "${clip(later.quote, 120)}". If that took it back, there is nothing to fix.`,
    record &&
      otherRecords.length > 0 &&
      `This answer is about ${record.id}. Your words fit ${otherRecords.map(named).join("; ")} as well: ask by its id.`,
    isUnchecked && NO_TRANSCRIPT,
  ];
  return judgement(verdict, [...evidence, ...caveats], fix);
}
