// Purges a record's words from outside its file: from past chats, the summary, and each clone's state and caches.

import { utimesSync } from "node:fs";
import { join } from "node:path";
import { type Forgotten, noteForgotten, retells } from "../../core/project/forgotten/notes.ts";
import { type Blank, blankCutEnd, blanker, hashesOf, phrasesOf } from "../../core/project/forgotten/phrases.ts";
import { inStates, privateNamesOf } from "../../core/project/forgotten/reach.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Scope, STATEMENT_KINDS, type WholeRecord } from "../../core/records/record.ts";
import type { Hint } from "../../core/records/written.ts";
import { namesIfPresent, statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { removeFile, writeWhole } from "../../core/store/files/write-file.ts";
import { privateFolderOf } from "../../core/store/places.ts";
import { stateDirsAround } from "../../core/store/private-folder.ts";
import { purgeState } from "../../core/store/purge-rows.ts";
import { removeDatabaseFile } from "../../core/store/sqlite.ts";
import { STATE_FILE } from "../../core/store/state.ts";
import { drafts, notedInstructions } from "../../core/store/topics.ts";
import { keyWordsOf } from "../../core/text/compare.ts";
import { findSimilar } from "../learn/known.ts";
import { removeSummaryLines } from "../learn/revise-summary.ts";
import { chatFiles, mapChatTexts } from "../sessions/chats.ts";
import { countsText } from "./forget-chat.ts";

const MAX_NAMED = 10;

function listSome(items: readonly string[]): string {
  const more = items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : "";
  return items.slice(0, MAX_NAMED).join(", ") + more;
}

function blankChats(paths: readonly string[], blank: Blank): { changed: string[]; unread: string[] } {
  const changed: string[] = [];
  const unread: string[] = [];
  for (const path of paths) {
    const stats = statIfPresent(path);
    const old = textIfPlain(path);
    if (stats?.isFile() && old === undefined) unread.push(path);
    if (!stats || old === undefined) continue;
    const blanked = mapChatTexts(old, blank);
    if (blanked === old) continue;
    writeWhole(path, blanked, { secret: true });
    // A chat's age is counted from its last message.
    utimesSync(path, stats.atime, stats.mtime);
    changed.push(/--(\w{10})\.md$/.exec(path)?.[1] ?? path);
  }
  return { changed, unread };
}

/** Other records are the person's to change, so they are only named. */
export function otherHolders(reader: Reader, record: WholeRecord): Hint[] {
  const passages = phrasesOf(record).filter(({ isDistinctive }) => isDistinctive);
  const blank = blanker(record.id, hashesOf(passages));
  const kinds = [...STATEMENT_KINDS, "log", "task", "handoff", "context", "knowledge"] as const;
  const holders = passages
    .slice(0, MAX_NAMED)
    .flatMap(({ text }) => findSimilar(reader, keyWordsOf(text), { kinds }))
    .filter(({ record: other }) => other.id !== record.id)
    .filter(({ record: other, text }) => [other.title, text].some((each) => blank(each) !== each))
    .map(({ record: other }) => `${other.kind} ${other.id}`);
  const message = `Its words also stand in other records, which were not changed: ${listSome([...new Set(holders)])}.`;
  return holders.length ? [{ code: "purge-left", message }] : [];
}

/** Runs before the record's files are removed, so that a purge which fails can be run again. */
export function purgeTraces(project: Project, record: WholeRecord, note: Forgotten, ownPaths: string[]): Hint[] {
  const { home } = project.places;
  const { id, scope } = record;
  const passages = phrasesOf(record);
  const hashes = hashesOf(passages);
  const blankWhole = blanker(id, hashes);
  const blank: Blank = (text) => blankCutEnd(blankWhole(text), passages);
  const chatPaths = privateNamesOf(project.places, scope).flatMap((name) => chatFiles(privateFolderOf(home, name)));
  // The clock may be behind the one that dated the messages.
  const atMs = chatPaths.reduce((latest, path) => Math.max(latest, statIfPresent(path)?.mtimeMs ?? 0), note.atMs);
  noteForgotten(project, scope, { ...note, atMs, passages: hashes });

  const chats = blankChats(
    chatPaths.filter((path) => !ownPaths.includes(path)),
    blank,
  );
  const deleted = { "unsaved instruction": 0, draft: 0, "summary line": 0 };
  deleted["summary line"] = removeSummaryLines(
    project,
    scope,
    ({ sources, text, isEdited }) => sources.includes(id) || blank(text) !== text || (!isEdited && retells(note, text)),
  );
  let rows = 0;
  inStates(project, stateDirsAround(project.places, scope), (state) => {
    const changes = purgeState(state, id, blank);
    deleted["unsaved instruction"] += changes.deleted[notedInstructions.name] ?? 0;
    deleted.draft += changes.deleted[drafts.name] ?? 0;
    rows += changes.blanked;
  });

  const blanked = [
    chats.changed.length && `${countsText({ "past chat": chats.changed.length })} (${listSome(chats.changed)})`,
    rows && `${countsText({ row: rows })} of session history`,
  ].filter(Boolean);
  const sentences = [
    blanked.length && `Its words were taken out of ${blanked.join(" and ")}.`,
    countsText(deleted) && `Deleted for quoting it: ${countsText(deleted)}.`,
  ].filter(Boolean);
  const unread = `These files could not be read, and may still hold its words: ${listSome(chats.unread)}.`;
  return [
    ...(sentences.length ? [{ code: "purge-changed", message: sentences.join(" ") }] : []),
    ...(chats.unread.length ? [{ code: "purge-left", message: unread }] : []),
  ];
}

/** An index keeps deleted words until it is compacted, so each cache is deleted. So is a damaged state, which cannot be searched. */
export async function purgeCaches(project: Project, { scope }: { scope: Scope }): Promise<Hint[]> {
  await project.close();
  const hints: Hint[] = [];
  for (const stateDir of stateDirsAround(project.places, scope)) {
    const caches = join(stateDir, "cache");
    for (const name of namesIfPresent(caches)) removeDatabaseFile(join(caches, name));
    const damaged = join(stateDir, `${STATE_FILE}.damaged`);
    if (statIfPresent(damaged))
      hints.push({ code: "purge-changed", message: `Deleted ${damaged}, which could have held it.` });
    removeFile(damaged);
  }
  const beyondReach =
    project.places.git && scope === "shared"
      ? "If it was ever committed, git history still holds it, and so do other clones and branches. Replace any secret that it had."
      : "The host's own transcripts are not touched.";
  const message = `It is gone from the files, the caches and the private state. ${beyondReach}`;
  return [...hints, { code: "purged", message }];
}
