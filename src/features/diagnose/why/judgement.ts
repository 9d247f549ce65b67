// The input and the output of a diagnosis, and the wording that several verdicts share.

import type { LoadStatus } from "../../../core/hosts/instructions/instructions-of.ts";
import { clip } from "../../../core/records/lines.ts";
import { type MemoryRecord, STATEMENT_KINDS, type WholeRecord } from "../../../core/records/record.ts";
import { shownId } from "../../../core/records/tasks/tracker-ids.ts";
import type { GuardEvent } from "../../../core/store/topics.ts";
import { isNegative, keyWordsOf } from "../../../core/text/compare.ts";
import { isQuestion } from "../../../core/text/prose.ts";
import { isAbout } from "../../../core/text/subject.ts";
import type { Verdict } from "../api.ts";
import type { Delivery } from "../deliveries.ts";
import type { History, Sighting } from "../history.ts";
import type { Fix } from "./fixes.ts";

export interface Judgement {
  verdict: Verdict;
  /** The first line says what happened; the others back it up. */
  evidence: string[];
  fix: Fix;
}

/** Everything that is known about one subject in one session. */
export interface Observations {
  host: string | undefined;
  isInitialised: boolean;
  /** A conversation on the assembler has no host, hooks or compactions: only its latest request. */
  isAssembled: boolean;
  /** The record that says it best. `changedMs` is when its file last changed in this worktree. */
  record?: WholeRecord & { instantMs: number; changedMs: number; digest: string };
  /** Live records that fit the question just as well. */
  otherRecords: MemoryRecord[];
  /** If no record says it, a record that shares many of its words but says something else. */
  similar?: MemoryRecord;
  /** The person's own words, where memslip noted them. */
  instruction?: { id: string; text: string; date: string; isLapsed: boolean };
  forgotten?: { id: string; kind: string; date: string; wasCommitted: boolean };
  onOtherBranch: { ref: string; path: string; topPath: string } | undefined;
  /** The title of the record that superseded it. */
  successor?: string;
  /** If no record says it now, one that did when this session was sent it. `title` is absent if the record is gone. */
  sentEarlier?: { id: string; title: string | undefined };
  /** If no message says all of it, a message that says part of it. */
  nearest: { message: number; text: string } | undefined;
  inEarlierSession: { id: string; quote: string } | undefined;
  inEarlierChat?: { id: string; date: string | undefined };
  /** Whether the host loads, excludes or replaces the file that the record was imported from. */
  loadStatus?: LoadStatus | undefined;
  /** An instruction file that says it. `cutAtBytes` is set if it stands past what the host reads. */
  inFile:
    | {
        path: string;
        quote: string;
        isLoaded: boolean;
        /** The hosts that load it, if the session's own is not known. */
        loadedBy?: string[] | undefined;
        isPrivate: boolean;
        changedMs: number;
        cutAtBytes?: number | undefined;
      }
    | undefined;
  /** This is `undefined` if there is no transcript. */
  history: History | undefined;
  deliveries: Delivery[];
  /** What the hooks saw of the record's guard in this session, oldest first. */
  guardEvents: GuardEvent[];
  /** What the hooks know of the session, or `undefined` if none ran. */
  hooks: { lastMs: number; compactions: number } | undefined;
}

export function judgement(verdict: Verdict, evidence: readonly (string | false | undefined)[], fix: Fix): Judgement {
  return { verdict, evidence: evidence.filter((line): line is string => Boolean(line)), fix };
}

export const named = ({ kind, id, title, origin, trackerId }: MemoryRecord): string =>
  `${kind} ${shownId({ id, title, trackerId })}${origin ? ` from ${origin}` : ""}, "${clip(title, 100)}"`;

export function isComplaint(text: string): boolean {
  return (
    isQuestion(text) ||
    /^(?:it|the agent|you (?!must|should|can|may|need|have to|always|never)\w+)\b|\bagain\W*$|^[它你]又/i.test(text)
  );
}

export function whereSeen({ isAssembled, record }: Observations, { source, message, prompt, path }: Sighting): string {
  const at = message ? `at message ${message}` : "at the start";
  const it = record ? `${named(record)},` : "it";
  return {
    person: `you said this in message ${message}${prompt === message ? "" : ` (your prompt no. ${prompt})`}`,
    agent: `the agent said this in message ${message}`,
    memory: `memslip sent ${it} ${at}, and it arrived`,
    file: `the host loaded it from ${path} ${at}`,
    summary: `the summary of the compaction after message ${message} mentions it`,
    tool: `the agent looked it up in message ${message}`,
    ...(isAssembled && {
      person: `you said this in message ${message}`,
      agent: `the model said this in message ${message}`,
      memory: `memslip put ${it} in the latest request`,
      file: `this is in ${path}, which every request holds whole`,
      summary: "the summary of the dropped messages mentions it",
    }),
  }[source];
}

/** Returns the later mentions that share the first one's words but are a complaint about it, or say the opposite. */
export function contraryMentions(sightings: readonly Sighting[]): Sighting[] {
  const [first, ...later] = sightings.filter(({ source }) => source !== "agent");
  const takesBack = (quote: string): boolean => isNegative(first?.quote ?? "") && !isNegative(quote);
  return later.filter(
    ({ source, quote }) =>
      (source === "person" && isComplaint(quote)) ||
      ((source === "person" || source === "summary") && takesBack(quote)),
  );
}

/** A few searched words fit many messages, so a retraction has to be about what was first said, and not just about them. */
export function possibleRetraction(sightings: readonly Sighting[]): Sighting | undefined {
  const said = keyWordsOf(sightings.find(({ source }) => source !== "agent")?.quote ?? "");
  return contraryMentions(sightings).findLast(
    ({ source, quote }) => source === "person" && !isComplaint(quote) && isAbout(keyWordsOf(quote), said),
  );
}

/** A few searched words fit many messages, so a message counts as a mention of a record only if one is about the other. */
export function mayReferTo(record: WholeRecord | undefined, { source, quote }: Sighting): boolean {
  if (!record || !STATEMENT_KINDS.includes(record.kind) || (source !== "person" && source !== "summary")) return true;
  const said = keyWordsOf(quote);
  return isAbout(said, keyWordsOf(record.title)) || isAbout(keyWordsOf(`${record.title}\n${record.body}`), said);
}
