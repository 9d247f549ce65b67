// The person's own standing instructions: kept word for word in this clone's state until someone saves them.

import { allForgotten, wasSaidBy } from "../../core/project/forgotten/notes.ts";
import { PURGED } from "../../core/project/forgotten/phrases.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { STATEMENT_KINDS, type WholeRecord } from "../../core/records/record.ts";
import { formatDate, formatTime, sortingMs } from "../../core/records/times.ts";
import type { State } from "../../core/store/state.ts";
import type { TopicEntry } from "../../core/store/topic.ts";
import { type NotedInstruction, notedInstructions } from "../../core/store/topics.ts";
import { isIdentical, isSaidBy, normalised } from "../../core/text/compare.ts";

const SHOWN_TO_SESSIONS = 3;
const MAX_SENT = 60;

const idOf = (session: string, text: string): string => derivedId(`${session}\n${normalised(text)}`);

/** Notes instructions that the person has just given, and returns their ids. A repeated one becomes the newest. */
export function noteInstructions(state: State, session: string, texts: readonly string[], atMs: number): string[] {
  return texts.map((text) => {
    const id = idOf(session, text);
    notedInstructions.set(state, id, { session, text, shownTo: [] }, atMs);
    return id;
  });
}

/** Notes instructions found in a transcript. It is read again if the state is lost, so forgotten ones must be skipped. */
export function notePastInstructions(
  project: Project,
  state: State,
  session: string,
  found: readonly { text: string; atMs: number }[],
): void {
  const unknown = found.filter(
    ({ text }) => !text.includes(PURGED) && !notedInstructions.get(state, idOf(session, text)),
  );
  const forgotten = unknown.length ? allForgotten(project).filter(({ kind }) => kind !== "summary") : [];
  for (const { text, atMs } of unknown) {
    const isForgotten = forgotten.some(
      (each) => each.id === idOf(session, text) || (each.atMs >= atMs && wasSaidBy(each, text)),
    );
    if (!isForgotten) noteInstructions(state, session, [text], atMs);
  }
}

function endEntry(state: State, { key, atMs, value }: TopicEntry<NotedInstruction>): void {
  notedInstructions.set(state, key, { session: value.session, shownTo: [] }, atMs);
}

/** Returns the instructions that no record covers yet, oldest first. One that has been saved is ended for good. */
function stillUnsaved(
  { select, nowMs }: Reader,
  state: State,
  entries: readonly TopicEntry<NotedInstruction>[],
): TopicEntry<NotedInstruction>[] {
  const [oldest] = entries;
  if (!oldest) return [];
  // Records are dated to the second.
  const isLater = (instantMs: number, atMs: number): boolean => instantMs > sortingMs(atMs, nowMs) - 1000;
  const later = select({ kinds: STATEMENT_KINDS, afterMs: sortingMs(oldest.atMs, nowMs) - 1000, limit: 300 });
  const rules = select({ kinds: ["rule"], liveAtMs: nowMs, bound: false, withoutBody: true, limit: 300 });
  return entries.filter((entry) => {
    const text = entry.value.text ?? "";
    const same = select({ kinds: ["rule"], liveAtMs: nowMs, sameness: normalised(text).slice(0, 60) });
    // A hook has no time to compare every older rule, so only those that end the instruction are tried.
    const repeated = rules.filter(({ title }) => normalised(text).endsWith(normalised(title)));
    const records = [...same, ...repeated, ...later.filter(({ instantMs }) => isLater(instantMs, entry.atMs))];
    const texts = records.map(({ title, body }) => `${title}\n${body.slice(0, 1000)}`);
    if (!isSaidBy(text, texts)) return true;
    endEntry(state, entry);
    return false;
  });
}

export interface UnsavedInstruction extends Instruction {
  session: string;
  date: string;
  /** Whether it has been shown to all the later sessions that it will be. */
  isLapsed: boolean;
}

function toUnsaved({ zone }: Project, { key, atMs, value }: TopicEntry<NotedInstruction>): UnsavedInstruction {
  const { session, text = "", shownTo } = value;
  return { id: key, text, session, date: formatDate(atMs, zone), isLapsed: shownTo.length >= SHOWN_TO_SESSIONS };
}

const withText = (state: State): TopicEntry<NotedInstruction>[] =>
  notedInstructions.list(state).filter(({ value }) => value.text);

function oldestFirst(state: State, { nowMs }: Reader): TopicEntry<NotedInstruction>[] {
  return withText(state).sort((a, b) => sortingMs(a.atMs, nowMs) - sortingMs(b.atMs, nowMs));
}

export function allUnsaved(project: Project, reader: Reader, state: State): UnsavedInstruction[] {
  return stillUnsaved(reader, state, oldestFirst(state, reader)).map((entry) => toUnsaved(project, entry));
}

/** Returns the instructions to send to a session: its own, and those of earlier sessions. With no session, a new one is assumed. */
export function instructionsFor(project: Project, reader: Reader, state: State, session?: string): Instruction[] {
  const isDue = ({ value }: TopicEntry<NotedInstruction>): boolean =>
    value.session === session || value.shownTo.includes(session ?? "") || value.shownTo.length < SHOWN_TO_SESSIONS;
  const due = stillUnsaved(reader, state, oldestFirst(state, reader).filter(isDue).slice(-MAX_SENT));
  for (const { key, value } of due) {
    if (session && value.session !== session && !value.shownTo.includes(session))
      notedInstructions.update(state, key, { ...value, shownTo: [...value.shownTo, session] });
  }
  const all = due.map((entry) => toUnsaved(project, entry));
  return all
    .filter(({ text }, index) => !all.slice(index + 1).some((later) => isIdentical(later.text, text)))
    .map(({ id, text, date, session: saidIn }) => ({ id, text, date: saidIn === session ? undefined : date }));
}

/** Finds an instruction by its id, or by at least four characters of it, and returns it in the shape of a private rule. */
export function findInstruction(project: Project, ref: string): WholeRecord | undefined {
  const id = /^\[?([0-9a-z]{4,10})\]?$/.exec(ref)?.[1];
  const [entry, second] = id ? project.withState((state) => notedInstructions.list(state, id)) : [];
  if (!entry?.value.text || second) return undefined;
  return {
    id: entry.key,
    kind: "rule",
    title: entry.value.text,
    path: project.places.stateDir,
    scope: "private",
    status: "active",
    created: formatTime(entry.atMs, project.zone),
    by: "person",
    body: "",
    tags: [],
    paths: [],
    supersedes: [],
    amends: [],
    cites: [],
  };
}

/** Whether an instruction of a session has been saved, forgotten or taken back. */
export function isEnded(state: State, session: string, text: string): boolean {
  const noted = notedInstructions.get(state, idOf(session, text));
  return noted !== undefined && !noted.text;
}

/** Returns how many it ended. */
export function endInstructions(state: State, isMeant: (instruction: NotedInstruction) => boolean): number {
  const entries = withText(state).filter(({ value }) => isMeant(value));
  for (const entry of entries) endEntry(state, entry);
  return entries.length;
}

type EndedInstruction = Pick<TopicEntry<NotedInstruction>, "key" | "value">;

/** Ends an instruction, and the same words wherever else they were said. Returns them as they were. */
export function endInstruction(state: State, text: string): EndedInstruction[] {
  const entries = withText(state).filter(({ value }) => isIdentical(value.text ?? "", text));
  for (const entry of entries) endEntry(state, entry);
  return entries.map(({ key, value }) => ({ key, value }));
}

/** Undoes `endInstruction`. */
export function resumeInstructions(state: State, ended: readonly EndedInstruction[]): void {
  for (const { key, value } of ended) notedInstructions.update(state, key, value);
}

export interface Instruction {
  id: string;
  text: string;
  /** Set if it was said in another session. */
  date?: string | undefined;
}
