// Past chats, kept as Markdown in the person's folder, since hosts delete their transcripts.
import { appendFileSync, readdirSync } from "node:fs";
import { derivedId } from "../../records/hash.ts";
import { KIND_FOLDERS } from "../../records/layout.ts";
import { clip } from "../../records/lines.ts";
import { renderFrontMatter, type Value } from "../../records/render-fields.ts";
import { DAY_MS, formatTime } from "../../records/times.ts";
import { chatText, type Message } from "../../sessions/digest.ts";
import { statIfPresent, textIfPlain } from "../../store/files/read-file.ts";
import { removeFile, writeFailure, writeWhole } from "../../store/files/write-file.ts";
import type { Project } from "../project/project.ts";

/** A file is indexed anew whenever it grows, so a long chat goes on in another. */
export const PART_BYTES = 200_000;

const folderOf = ({ places }: Project): string => `${places.folders.private}/${KIND_FOLDERS.chat}`;

/** Pruning takes only the files whose prefix is "chat". */
export function chatPath(project: Project, key: string, part: number, prefix = "chat"): string {
  return `${folderOf(project)}/${prefix}--${derivedId(part ? `${key}\n${part}` : key)}.md`;
}

export function chatHead(fields: Readonly<Record<string, Value>>, title: string, part: number): string {
  return `${renderFrontMatter(fields)}# ${clip(title, 80)}${part ? ` (part ${part + 1})` : ""}\n`;
}

export function chatTime({ zone }: Project, atMs: number): string {
  return formatTime(Math.floor(atMs / 1000) * 1000, zone);
}

/** A field of a chat's front matter, read without the YAML parser, which a hook has no time to load. */
export function chatField(text: string, name: string): string | undefined {
  const head = text.slice(0, Math.max(0, text.indexOf("\n---")));
  return new RegExp(`^${name}: "?([^"\\r\\n]*)`, "m").exec(head)?.[1];
}

/**
 * Hooks read a resumed session from its start, though it may have been imported. The file itself says how far the
 * import went, since the state expires sooner than a chat, and belongs to one clone.
 */
function notImported(path: string, messages: readonly Message[]): readonly Message[] {
  const text = textIfPlain(path) ?? "";
  const until = chatField(text, "imported-until");
  if (!until) return messages;
  const untilMs = Date.parse(until);
  return messages.filter((message) => {
    const { atMs = untilMs } = message;
    if (atMs < untilMs || atMs > untilMs) return atMs > untilMs;
    return !text.includes(chatText([{ ...message, text: message.text.replaceAll("\r\n", "\n") }]).slice(0, 200));
  });
}

/** Adds messages that have no secrets in them. Returns the file and its part's number, from 0. */
export function addToChat(
  project: Project,
  chat: { session: string; branch: string; title: string | undefined; part: number },
  given: readonly Message[],
): { path: string; part: number } {
  const { session, branch, part } = chat;
  const path = chatPath(project, session, part);
  const size = statIfPresent(path)?.size;
  const messages = size ? notImported(path, given) : given;
  if (!messages.length) return { path, part };
  if (size && (size > PART_BYTES || statIfPresent(chatPath(project, session, part + 1))))
    return addToChat(project, { ...chat, part: part + 1 }, messages);
  if (size) {
    try {
      appendFileSync(path, chatText(messages));
    } catch (error) {
      throw writeFailure(path, error);
    }
  } else {
    const created = chatTime(project, messages[0]?.atMs ?? project.nowMs());
    const head = chatHead({ created, by: "agent", session, branch }, chat.title ?? messages[0]?.text ?? "Chat", part);
    writeWhole(path, head + chatText(messages), { secret: true, durable: false });
  }
  return { path, part };
}

function chatFiles(project: Project): string[] {
  const folder = folderOf(project);
  return statIfPresent(folder) ? readdirSync(folder).map((name) => `${folder}/${name}`) : [];
}

const changedMs = (path: string): number => statIfPresent(path)?.mtimeMs ?? 0;

export function hasChatsSince(project: Project, atMs: number): boolean {
  return chatFiles(project).some((path) => changedMs(path) > atMs);
}

/** Deletes the chats that memslip wrote and that nothing has been added to for `days`. */
export function pruneChats(project: Project, days: number): void {
  for (const path of chatFiles(project))
    if (/\/chat--\w{10}\.md$/.test(path) && changedMs(path) < project.nowMs() - days * DAY_MS) removeFile(path);
}

export function blankInChats(project: Project, texts: readonly string[]): void {
  for (const path of chatFiles(project)) {
    const old = textIfPlain(path) ?? "";
    const blanked = texts.reduce((rest, text) => rest.replaceAll(text, "[purged]"), old);
    if (blanked !== old) writeWhole(path, blanked, { secret: true });
  }
}
