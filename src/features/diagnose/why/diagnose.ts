// Picks the verdict: the first of "stored", "sent", "still near" and "followed" that does not hold.

import { clip, plural } from "../../../core/records/lines.ts";
import { sentIds } from "../deliveries.ts";
import type { Sighting } from "../history.ts";
import { withBreaches } from "./broken.ts";
import { saveAsRule } from "./fixes.ts";
import { inWindow } from "./in-window.ts";
import {
  contraryMentions,
  type Judgement,
  judgement,
  mayReferTo,
  named,
  type Observations,
  possibleRetraction,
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
  const given = all.filter((each) => each.source !== "agent" && !contrary.includes(each) && mayReferTo(record, each));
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

function rewound(observed: Observations): Judgement | undefined {
  const last = observed.history?.rewound.findLast(({ source }) => source !== "agent");
  const fix = { fix: "Say it again, if it still holds." };
  return (
    last && judgement("rewound", [`${whereSeen(observed, last)}. You then rewound the session to before that.`], fix)
  );
}

/** A subagent starts with an empty window, so what the main agent has says nothing of it. */
function aboutSubagents({ deliveries, record, instruction, inFile }: Observations): string | undefined {
  const id = record?.id ?? instruction?.id;
  const all = new Set(deliveries.flatMap(({ agent }) => agent ?? []));
  const sent = new Set(
    deliveries.flatMap((each) => (each.agent && sentIds(each).includes(id ?? "") ? each.agent : [])),
  );
  if (sent.size === all.size || inFile?.isLoaded) return undefined;
  return `That is the main agent's window. memslip did not send this to ${all.size - sent.size} of the session's ${plural(all.size, "subagent")}, which start without the conversation.`;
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
    (sightings.length ? undefined : rewound(observed)) ??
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
  const later = possibleRetraction(history?.sightings ?? []);
  const caveats = [
    record?.origin && !evidence.some((line) => line.includes(named(record))) && `It is stored as ${named(record)}.`,
    later &&
      `Later, in message ${later.message}, you said: "${clip(later.quote, 120)}". If that took it back, there is nothing to fix.`,
    record &&
      otherRecords.length > 0 &&
      `This answer is about ${record.id}. Your words fit ${otherRecords.map(named).join("; ")} as well: ask by its id.`,
    (verdict === "in-context" || verdict === "buried") && aboutSubagents(observed),
    isUnchecked && NO_TRANSCRIPT,
  ];
  return judgement(verdict, [...evidence, ...caveats], fix);
}
