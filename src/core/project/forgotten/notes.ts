// What has been forgotten, so that nothing brings it back: a file for each thing, with ids and hashes and no text.
// The files lie beside the person's records and never expire, since the state can be lost and belongs to one clone.

import { derivedId } from "../../records/hash.ts";
import { printable } from "../../records/lines.ts";
import { type Scope, STATEMENT_KINDS, type WholeRecord } from "../../records/record.ts";
import { formatDate } from "../../records/times.ts";
import { namesIfPresent, textIfPlain } from "../../store/files/read-file.ts";
import { removeFile, writeWhole } from "../../store/files/write-file.ts";
import type { State } from "../../store/state.ts";
import { oldForgotten } from "../../store/topics.ts";
import { covers, hashed, type KeyWords, keyWordsOf, repeats, withoutPunctuation } from "../../text/compare.ts";
import { type Subject, subjectOf } from "../../text/subject.ts";
import { termsOf } from "../../text/terms.ts";
import type { Project } from "../project.ts";
import { type PhraseHash, phrasesOf } from "./phrases.ts";

const FORGOTTEN_FOLDER = ".forgotten";
const MAX_SENTENCES = 20;

export interface Forgotten {
  id: string;
  /** A record's kind, or "instruction", or "draft" or "summary" for a claim that the person has dealt with. */
  kind: string;
  atMs: number;
  /** Hashes of its title's terms, by which `why` tells "forgotten" from "never stored". */
  hashes?: string[];
  /** What it said, hashed. */
  statements?: KeyWords[];
  /** A hash of its whole text, by which an import recognises it under another id. */
  textHash?: string;
  /** For a chat: the ids of its files, when it began, and a hash of each message. */
  chat?: { partIds: string[]; fromMs: number; messages: string[] };
  /** Set if it was purged. */
  passages?: PhraseHash[];
}

/** A global record's note holds for all of the person's projects. Any other is private. */
function folderFor({ places }: Project, scope: Scope): string {
  return `${places.folders[scope === "global" ? "global" : "private"]}/${FORGOTTEN_FOLDER}`;
}

export function noteForgotten(project: Project, scope: Scope, forgotten: Forgotten): void {
  const json = JSON.stringify(forgotten);
  // One chat can be forgotten twice, if its session went on.
  writeWhole(`${folderFor(project, scope)}/${forgotten.id}-${derivedId(json)}.json`, `${json}\n`, { secret: true });
}

function readNote(project: Project, path: string): Forgotten[] {
  try {
    const note: Forgotten = JSON.parse(textIfPlain(path) ?? "");
    if (typeof note.id === "string" && typeof note.atMs === "number") return [note];
  } catch {
    // The warning below covers a file that is not JSON too.
  }
  project.warn({
    code: "bad-forgotten-note",
    path,
    message: "This note of something forgotten cannot be read, so a transcript or an import could bring that back.",
    fix: "Restore the file, or delete it.",
  });
  return [];
}

export function allNotePaths(project: Project): string[] {
  return [folderFor(project, "private"), folderFor(project, "global")]
    .flatMap((folder) => namesIfPresent(folder).map((name) => `${folder}/${name}`))
    .filter((path) => path.endsWith(".json"));
}

/** Returns the private and global notes, oldest first. */
export function allForgotten(project: Project): Forgotten[] {
  return allNotePaths(project)
    .flatMap((path) => readNote(project, path))
    .sort((a, b) => a.atMs - b.atMs);
}

/** Deletes the private notes of one thing. */
export function removeNotes(project: Project, id: string, kind: string): void {
  const folder = folderFor(project, "private");
  const paths = namesIfPresent(folder).flatMap((name) => (name.startsWith(`${id}-`) ? `${folder}/${name}` : []));
  for (const path of paths) if (readNote(project, path)[0]?.kind === kind) removeFile(path);
}

/** Tells a person how to get a forgotten record back. */
export function undoHint(project: Project, id: string): string {
  return `To have it after all, delete ${folderFor(project, "private")}/${id}-*.json and import it again.`;
}

const termHash = (id: string, term: string): string => derivedId(id + term).slice(-4);

export function textHashOf({ title, body }: Pick<WholeRecord, "title" | "body">): string {
  return derivedId(withoutPunctuation(printable(title + body)));
}

/** The note for a record or an instruction. */
export function buildForgottenNote(record: WholeRecord, kind: string, atMs: number): Forgotten {
  const { id, title, body } = record;
  const sentences = phrasesOf({ ...record, path: "" }).flatMap(({ text, isDistinctive }) =>
    isDistinctive ? text : [],
  );
  const whole = STATEMENT_KINDS.includes(record.kind) ? [title, `${title}\n${body}`] : [];
  const statements = [...whole, ...sentences.slice(0, MAX_SENTENCES)];
  return {
    id,
    kind,
    atMs,
    hashes: termsOf(title.slice(0, 600))
      .map((term) => termHash(id, term))
      .sort(),
    statements: statements.map((text) => hashed(keyWordsOf(text))),
    textHash: textHashOf(record),
  };
}

/** Lists the forgotten records and instructions, including any that only this clone's state knows of. */
export function forgottenRecords(project: Project, state: State): Forgotten[] {
  const inState = oldForgotten.list(state).map(({ key, atMs, value }) => ({ id: key, atMs, ...value }));
  return [...inState, ...allForgotten(project).filter(({ hashes }) => hashes)];
}

/** Whether a text says nothing that the forgotten thing did not. */
export function wasSaidBy({ statements = [] }: Forgotten, text: string): boolean {
  const words = hashed(keyWordsOf(text));
  return statements.some((known) => covers(known, words));
}

/** Whether a text says what the forgotten thing did, perhaps among other things. */
export function retells({ statements = [] }: Forgotten, text: string): boolean {
  const words = hashed(keyWordsOf(text));
  return statements.some(
    (known) => (known.terms.length > 1 && covers(words, known)) || (words.terms.length > 1 && repeats(words, known)),
  );
}

function isNoteAbout({ id, hashes = [] }: Forgotten, subject: Subject): boolean {
  return subject.shareAmong((term) => hashes.includes(termHash(id, term))) > 0;
}

/** Whether a claim would bring back something forgotten. `sourceMs` is the date of the chat or log that makes it. */
export function bringsBack(notes: readonly Forgotten[], claim: string, sourceMs: number): boolean {
  if (!notes.length) return false;
  const subject = subjectOf(claim, 0.8);
  return notes.some((note) => isNoteAbout(note, subject) || (sourceMs <= note.atMs && retells(note, claim)));
}

export function findForgotten(
  project: Project,
  state: State,
  text: string,
  subject: Subject,
): { id: string; kind: string; date: string } | undefined {
  const found = forgottenRecords(project, state).findLast((each) => each.id === text || isNoteAbout(each, subject));
  return found && { id: found.id, kind: found.kind, date: formatDate(found.atMs, project.zone) };
}
