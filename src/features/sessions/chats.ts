// Past chats, kept as Markdown in the person's folder, since hosts delete their transcripts.

import type { Project } from "../../core/project/project.ts";
import { chatField, setField, splitChatFile } from "../../core/records/front-matter-lines.ts";
import { derivedId } from "../../core/records/hash.ts";
import { KIND_FOLDERS } from "../../core/records/layout.ts";
import { clip } from "../../core/records/lines.ts";
import { type FieldValue, renderFrontMatter } from "../../core/records/render-fields.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { formatTime, SKEW_MS } from "../../core/records/times.ts";
import { namesIfPresent, statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { writeWhole } from "../../core/store/files/write-file.ts";
import { type ChatMessage, chatText } from "./digest.ts";

/** A file is indexed again whenever it grows, so past this size a chat continues in a new file. */
export const PART_BYTES = 200_000;
export const PART_SUFFIX = / \(part \d+\)$/;
/** Longer than this, a message may have been imported in pieces. */
const COMPARED_CHARS = 9000;
const MAX_EXPIRED_PARTS = 200;

export function chatId(key: string, part: number): string {
  return derivedId(part ? `${key}\n${part}` : key);
}

/** Pruning takes only the files whose prefix is "chat". */
export function chatPath({ places }: Project, key: string, part: number, prefix = "chat"): string {
  return `${places.folders.private}/${KIND_FOLDERS.chat}/${prefix}--${chatId(key, part)}.md`;
}

export function chatHead(fields: Readonly<Record<string, FieldValue>>, title: string, part: number): string {
  return `${renderFrontMatter(fields)}# ${clip(title, 80)}${part ? ` (part ${part + 1})` : ""}\n`;
}

export function chatTime({ zone }: Project, atMs: number): string {
  return formatTime(Math.floor(atMs / 1000) * 1000, zone);
}

interface ChatFile {
  text: string;
  /** The time of its last message. */
  untilMs: number;
  /** Whether an import was the last to write it. */
  isImported: boolean;
}

/** The file itself says how far it goes, since the state expires sooner than a chat, and belongs to one clone. */
export function readChatFile(path: string): ChatFile | undefined {
  const text = textIfPlain(path);
  if (text === undefined) return undefined;
  const importedUntil = chatField(text, "imported-until");
  const untilMs = Date.parse(importedUntil ?? chatField(text, "until") ?? "") || statIfPresent(path)?.mtimeMs;
  return { text, untilMs: untilMs ?? 0, isImported: importedUntil !== undefined };
}

/** A session's files from one part on. Earlier parts can have expired, so the first is looked for among all chats. */
function partsFrom(project: Project, session: string, from: number | undefined): (ChatFile & { part: number })[] {
  const paths = new Set(from === undefined ? chatFiles(project.places.folders.private) : []);
  let first = from ?? 0;
  while (paths.size && first < MAX_EXPIRED_PARTS && !paths.has(chatPath(project, session, first))) first++;
  const parts = [];
  for (let part = first; ; part++) {
    const file = readChatFile(chatPath(project, session, part));
    if (!file) return parts;
    parts.push({ ...file, part });
  }
}

interface ChatComparison {
  /** The messages that the chat does not have yet. */
  fresh: ChatMessage[];
  /** The fresh messages and those that the chat has. A message that was purged or deleted from it is in neither list. */
  kept: ChatMessage[];
  /** The part to add to. */
  part: number;
}

/** Compares a transcript's messages with the session's chat. `isReread` means that they may have been read before. */
export function compareWithChat(
  project: Project,
  chat: { session: string; part: number; isReread: boolean },
  messages: readonly ChatMessage[],
): ChatComparison {
  const parts = messages.length ? partsFrom(project, chat.session, chat.isReread ? undefined : chat.part) : [];
  const last = parts.at(-1);
  if (!last || !(chat.isReread || last.isImported))
    return { fresh: [...messages], kept: [...messages], part: last?.part ?? chat.part };
  const { untilMs, part } = last;
  const nowMs = project.nowMs();
  const isInChat = (message: ChatMessage): boolean => {
    const start = chatText([{ ...message, text: message.text.replaceAll("\r\n", "\n") }]).slice(0, COMPARED_CHARS);
    return parts.some(({ text }) => text.includes(start));
  };
  // Several messages can share the time of the chat's last one.
  const lastIndex = messages.findLastIndex((message) => message.atMs === untilMs && isInChat(message));
  const fresh = messages.slice(lastIndex + 1).filter((message) => {
    const { atMs = untilMs } = message;
    const canUseTime = atMs !== untilMs && Math.max(atMs, untilMs) <= nowMs + SKEW_MS;
    return canUseTime ? atMs > untilMs : !isInChat(message);
  });
  return { fresh, kept: messages.filter((message) => fresh.includes(message) || isInChat(message)), part };
}

/** A session's messages, without those that the person has deleted from its kept chat. */
export async function withoutDeleted<Message extends { text: string; atMs?: number | undefined }>(
  project: Project,
  session: string,
  messages: readonly Message[],
): Promise<Message[]> {
  const parts = partsFrom(project, session, 0);
  const untilMs = parts.at(-1)?.untilMs ?? 0;
  const isInChat = (text: string): boolean => {
    const start = text.split(/\r?\n/, 1)[0] ?? "";
    return parts.some((part) => part.text.includes(start));
  };
  const kept: Message[] = [];
  for (const message of messages) {
    const isNewer = !parts.length || (message.atMs ?? Number.POSITIVE_INFINITY) > untilMs;
    if (isNewer || isInChat(message.text) || isInChat(await scrubbed(message.text))) kept.push(message);
  }
  return kept;
}

function withUntil(text: string, until: string): string {
  const { head, body } = splitChatFile(text);
  return head ? setField(setField(head, "imported-until", undefined), "until", until) + body : text;
}

/** Adds messages that have no secrets in them. Returns the file and its part's number, from 0. */
export function addToChat(
  project: Project,
  chat: { session: string; branch: string; title: string | undefined; part: number },
  messages: readonly ChatMessage[],
): { path: string; part: number } {
  const { session, branch, part } = chat;
  const path = chatPath(project, session, part);
  if (!messages.length) return { path, part };
  const size = statIfPresent(path)?.size;
  const old = size ? textIfPlain(path, PART_BYTES) : "";
  if (old === undefined || (size && statIfPresent(chatPath(project, session, part + 1))))
    return addToChat(project, { ...chat, part: part + 1 }, messages);
  const created = chatTime(project, messages[0]?.atMs ?? project.nowMs());
  const start =
    old || chatHead({ created, by: "agent", session, branch }, chat.title ?? messages[0]?.text ?? "Chat", part);
  const until = formatTime(messages.at(-1)?.atMs ?? project.nowMs(), project.zone);
  writeWhole(path, withUntil(start, until) + chatText(messages), { secret: true, durable: Boolean(old) });
  return { path, part };
}

export function chatFiles(privateFolder: string): string[] {
  const folder = `${privateFolder}/${KIND_FOLDERS.chat}`;
  return namesIfPresent(folder).map((name) => `${folder}/${name}`);
}

export function hasChatsSince({ places }: Project, atMs: number): boolean {
  return chatFiles(places.folders.private).some((path) => (statIfPresent(path)?.mtimeMs ?? 0) > atMs);
}

/** Changes the title and each message of a chat's file, one at a time. Its front matter stays. */
export function mapChatTexts(file: string, change: (text: string) => string): string {
  const { head, body } = splitChatFile(file);
  const pieces = body.split(/(^\*\*(?:User|Agent):\*\* )/m);
  const changed = pieces.map((piece, index) => {
    if (index % 2) return piece;
    const text = index ? piece.trimEnd() : piece.trimEnd().replace(PART_SUFFIX, "");
    return change(text) + piece.slice(text.length);
  });
  return head + changed.join("");
}
