import { clip } from "../../../core/records/lines.ts";
import { isNegative } from "../../../core/text/compare.ts";
import type { Sighting } from "../history.ts";
import { type Facts, type Finding, finding, isComplaint, saveAsRule, whereSeen } from "./finding.ts";
import { byReceipts, hookNotRun, howDropped, inInstructionFile, lostOnTheWay, noRoom, notMatched } from "./sent.ts";
import { notStored, retired } from "./stored.ts";
import { inWindow } from "./weight.ts";

const NO_TRANSCRIPT = "No transcript was found, so what was said and what arrived could not be checked.";

/** A complaint, or a mention that says the opposite, has the words of what was first said and does not say it. */
function echoesOf(sightings: readonly Sighting[]): Sighting[] {
  const [first] = sightings;
  const isEcho = ({ source, quote }: Sighting): boolean =>
    (source === "person" && isComplaint(quote)) ||
    ((source === "person" || source === "summary") && isNegative(first?.quote ?? "") && !isNegative(quote));
  return sightings.slice(1).filter(isEcho);
}

function decide(facts: Facts): Finding {
  const { record, instruction, history } = facts;
  const id = record?.id ?? instruction?.id ?? "";
  const all = history?.sightings ?? [];
  // That the agent repeated something says little about whether it was given it.
  const echoes = echoesOf(all.filter(({ source }) => source !== "agent"));
  const given = all.filter((each) => each.source !== "agent" && !echoes.includes(each));
  const sightings = given.length || record || facts.inFile ? given : all;
  const current = sightings.findLast(({ discardedBy }) => !discardedBy);
  const isFileFirst = facts.inFile?.isLoaded && !facts.inFile.cutAtBytes && !facts.isAssembled;
  const ended = retired(facts);
  if (ended && !isFileFirst && (record || current?.source !== "person")) return ended;
  if (history && current) return inWindow(facts, history, current);
  const sure = (isFileFirst ? inInstructionFile(facts) : undefined) ?? lostOnTheWay(facts, id) ?? byReceipts(facts, id);
  if (sure) return sure;

  const unhooked = record && hookNotRun(facts, record);
  const short = noRoom(facts, id);
  const dropped = sightings.findLast(({ source }) => source !== "summary") ?? sightings[0];
  if (history && dropped && !(record && short && dropped.source === "person") && !unhooked) {
    const words =
      record?.title ?? instruction?.text ?? sightings.find(({ source }) => source === "person")?.quote ?? facts.text;
    return finding(
      "compacted",
      [`${whereSeen(facts, dropped)}. ${howDropped(facts, history, dropped)}`, ...(short?.evidence ?? [])],
      short?.fix ?? saveAsRule(facts, words),
    );
  }
  return unhooked ?? short ?? (record ? notMatched(facts, record) : (inInstructionFile(facts) ?? notStored(facts)));
}

export function diagnose(facts: Facts): Finding {
  const found = decide(facts);
  const isUnchecked = !facts.history && found.verdict !== "retired" && found.verdict !== "other-branch";
  const said = facts.history?.sightings.filter(({ source }) => source !== "agent") ?? [];
  const later = echoesOf(said).findLast(({ source, quote }) => source === "person" && !isComplaint(quote));
  const caveat =
    later &&
    `Later, in message ${later.message}, you said: "${clip(later.quote, 120)}". If that took it back, there is nothing to fix.`;
  return finding(found.verdict, [...found.evidence, caveat, isUnchecked && NO_TRANSCRIPT], found.fix);
}
