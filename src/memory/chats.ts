// Past chats, kept as Markdown in the person's folder, since hosts delete their transcripts.
import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { derivedId } from "../records/hash.ts";
import { KIND_FOLDERS } from "../records/layout.ts";
import { clip } from "../records/lines.ts";
import { renderFrontMatter } from "../records/render-fields.ts";
import { DAY_MS, formatTime } from "../records/times.ts";
import { chatText, type Message } from "../sessions/digest.ts";
import { statIfPresent, textIfPlain } from "../store/read-file.ts";
import { writeFailure, writeWhole } from "../store/write-file.ts";
import type { Project } from "./project.ts";

/** A file is indexed anew whenever it grows, so a long chat goes on in another. */
const PART_BYTES = 200_000;

const folderOf = ({ places }: Project): string => `${places.folders.private}/${KIND_FOLDERS.chat}`;

/** Adds messages that have no secrets in them. Returns the file and its part's number, from 0. */
export function addToChat(
  project: Project,
  chat: { session: string; branch: string; title: string | undefined; part: number },
  messages: readonly Message[],
): { path: string; part: number } {
  const { session, branch, part } = chat;
  const path = `${folderOf(project)}/chat--${derivedId(part ? `${session}\n${part}` : session)}.md`;
  const size = statIfPresent(path)?.size;
  if (size && size > PART_BYTES) return addToChat(project, { ...chat, part: part + 1 }, messages);
  if (size) {
    try {
      appendFileSync(path, chatText(messages));
    } catch (error) {
      throw writeFailure(path, error);
    }
  } else {
    const created = formatTime(Math.floor((messages[0]?.atMs ?? project.nowMs()) / 1000) * 1000, project.zone);
    const title = `${clip(chat.title ?? messages[0]?.text ?? "Chat", 80)}${part ? ` (part ${part + 1})` : ""}`;
    const head = `${renderFrontMatter({ created, by: "agent", session, branch })}# ${title}\n`;
    writeWhole(path, head + chatText(messages), { secret: true, durable: false });
  }
  return { path, part };
}

/** Deletes the chats that memslip wrote and that nothing has been added to for `days`. */
export function pruneChats(project: Project, days: number): void {
  const folder = folderOf(project);
  for (const name of statIfPresent(folder) ? readdirSync(folder) : []) {
    const isOld = (statIfPresent(`${folder}/${name}`)?.mtimeMs ?? 0) < project.nowMs() - days * DAY_MS;
    if (isOld && /^chat--\w{10}\.md$/.test(name)) rmSync(`${folder}/${name}`, { force: true });
  }
}

export function blankInChats(project: Project, texts: readonly string[]): void {
  const folder = folderOf(project);
  for (const name of statIfPresent(folder) ? readdirSync(folder) : []) {
    const old = textIfPlain(`${folder}/${name}`) ?? "";
    const blanked = texts.reduce((rest, text) => rest.replaceAll(text, "[purged]"), old);
    if (blanked !== old) writeWhole(`${folder}/${name}`, blanked, { secret: true });
  }
}
