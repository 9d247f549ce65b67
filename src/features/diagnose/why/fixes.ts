// What `why` advises. A fix only ever offers words that someone said or saved, and never those that were searched for.

import { type Action, type Advice, commandOf, placeholder } from "../../../core/records/action.ts";
import { isGuard } from "../../../core/records/guard.ts";
import { isLive, type MemoryRecord, type Scope } from "../../../core/records/record.ts";
import { contraryMentions, isComplaint, type Observations } from "./judgement.ts";

export interface Fix extends Advice {
  /** Worded for the command line. */
  fix: string;
}

/** Words that could be saved, and the scope of the place that they come from. */
export interface Wording {
  text: string;
  scope: Scope;
  /** The record that has them now, if a rule would take its place. */
  replaces?: string | undefined;
}

export function nothingToFix({ record }: Observations): Fix {
  if (record && isGuard(record)) {
    const advice = "Memory did its part. If the agent got past this guard, widen it";
    return { fix: `${advice}: memslip edit ${record.id}`, plain: `${advice}.` };
  }
  const advice = "Memory did its part. Say it again in your next message. If code can check it, make it a guard";
  return { fix: `${advice}: see \`memslip rule --help\`.`, plain: `${advice}.` };
}

export function byRunning(action: Action, plain: string): Fix {
  return { fix: commandOf(action), action, plain };
}

export function scopeInput(scope: Scope): Action["input"] {
  return scope === "shared" ? {} : { [scope]: true };
}

function wordingOf({ id, kind, title, scope, status, paths }: MemoryRecord): Wording | undefined {
  if (kind !== "rule" && kind !== "decision" && kind !== "fact") return undefined;
  const isReplaced = isLive(status) && kind === "fact" && !paths.length;
  return { text: title, scope, replaces: isReplaced ? id : undefined };
}

/** What leads up to a repeated instruction, and is no part of it. */
const REPROACH =
  /^(?:(?:no|again|(?:as |like )?i(?: already|'ve)? (?:told you|said)(?: before| already)?)[,:] +)+(\S)/i;

/** The record's words, else the person's latest from a conversation, which are private. */
function knownWording({ record, instruction, history, inEarlierSession }: Observations): Wording | undefined {
  const fromRecord = record && wordingOf(record);
  const sightings = history?.sightings ?? [];
  const contrary = contraryMentions(sightings);
  const said = sightings.findLast((each) => each.source === "person" && !contrary.includes(each));
  const text = said?.isQualified ? undefined : (said?.quote ?? instruction?.text ?? inEarlierSession?.quote);
  if (fromRecord || !text || isComplaint(text)) return fromRecord;
  return { text: text.replace(REPROACH, (_, first: string) => first.toUpperCase()), scope: "private" };
}

/** Chooses the scope for a rule that has no words yet. It is private if all that is known of its subject is private. */
function scopeOfSubject({ record, forgotten, history, inEarlierChat, nearest }: Observations): Scope {
  if (record) return record.scope;
  if (forgotten) return forgotten.wasCommitted ? "shared" : "private";
  return inEarlierChat || nearest || history?.sightings.length ? "private" : "shared";
}

export function saveAsRule(observed: Observations, wording = knownWording(observed)): Fix {
  const { record } = observed;
  const isBoundRule = record?.kind === "rule" && isLive(record.status) && record.paths.length > 0;
  // A guard keeps its paths, since it would check other files too without them.
  if (isBoundRule && !record.source && !isGuard(record))
    return byRunning({ operation: "edit", input: { id: record.id, clear: ["paths"] } }, "Make it hold for every file.");
  const text = wording ? wording.text.replace(/[.。]$/, "") : placeholder("TEXT");
  const scope = wording?.scope ?? scopeOfSubject(observed);
  const input = { text, ...scopeInput(scope), ...(wording?.replaces && { supersedes: [wording.replaces] }) };
  const fix = byRunning({ operation: "rule", input }, "Save it as a rule.");
  return observed.isInitialised ? fix : { ...fix, fix: `memslip init && ${fix.fix}` };
}

export function wireHost({ host }: Observations): Fix {
  return byRunning({ operation: "init", input: { host } }, "Set up the host's hooks again.");
}
