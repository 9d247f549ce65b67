// Writes one imported chat, in the form that live chats have.

import { type Forgotten, undoHint } from "../../../core/project/forgotten/notes.ts";
import type { Project } from "../../../core/project/project.ts";
import { setFields } from "../../../core/records/front-matter.ts";
import { chatField, setField } from "../../../core/records/front-matter-lines.ts";
import { derivedId } from "../../../core/records/hash.ts";
import { cut } from "../../../core/records/lines.ts";
import type { Problem } from "../../../core/records/record.ts";
import type { FieldValue } from "../../../core/records/render-fields.ts";
import { redact } from "../../../core/records/secrets/secrets.ts";
import { formatTime } from "../../../core/records/times.ts";
import { applyChange } from "../../../core/store/changes.ts";
import { statIfPresent, textIfPlain } from "../../../core/store/files/read-file.ts";
import { removeFile, writeWhole } from "../../../core/store/files/write-file.ts";
import { chatHead, chatId, chatPath, chatTime, PART_BYTES } from "../../sessions/chats.ts";
import { type ChatMessage, chatText, requestIn } from "../../sessions/digest.ts";
import type { Found } from "../api.ts";

/** This is just under the length at which a live chat's message is cut. */
const PIECE_CHARS = 19_000;
/** The key that holds a hash of an exported chat's copy, as it was written. */
const DIGEST_KEY = "imported-as";

export interface ChatImport {
  project: Project;
  dryRun: boolean;
  report(problem: Problem): void;
  /** The fields of each chat that this run has copied, so that a dry run recognises a repeat as a real run does. */
  copied: Map<string, Chat["fields"]>;
  forgotten: readonly Forgotten[];
  /** Whether the person named the files, rather than memslip finding them. */
  isNamed: boolean;
}

interface ChatName {
  key: string;
  prefix?: string;
}

interface Chat extends ChatName {
  title?: string | undefined;
  createdMs?: number | undefined;
  fields: Readonly<Record<string, FieldValue>>;
  messages: readonly ChatMessage[];
}

/**
 * Splits a long message into several by the same speaker. Nothing is cut off, because the source may be deleted later.
 */
function* splitMessage(message: ChatMessage): Generator<ChatMessage> {
  let rest = message.text;
  while (rest.length > PIECE_CHARS) {
    const most = cut(rest, 0, PIECE_CHARS);
    const end = ["\n", " "].map((gap) => most.lastIndexOf(gap)).find((at) => at > PIECE_CHARS / 2) ?? most.length;
    yield { ...message, text: rest.slice(0, end) };
    rest = rest.slice(end).replace(/^\s/, "");
  }
  yield { ...message, text: rest };
}

function splitIntoParts(messages: readonly ChatMessage[]): ChatMessage[][] {
  const parts: ChatMessage[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const piece of messages.flatMap((message) => [...splitMessage(message)])) {
    const size = Buffer.byteLength(chatText([piece]));
    if (bytes + size > PART_BYTES) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1)?.push(piece);
    bytes += size;
  }
  return parts;
}

function titleOf(messages: readonly ChatMessage[]): string {
  const prompts = messages.filter(({ by }) => by === "person").slice(0, 5);
  return prompts.flatMap(({ text }) => requestIn(text.slice(0, PIECE_CHARS)) || [])[0] ?? messages[0]?.text ?? "Chat";
}

/** Whether a chat is to stay out because it was forgotten. Someone who named its file is told. */
export function staysForgotten(
  { project, forgotten, isNamed, report }: ChatImport,
  key: string,
  source: string,
): boolean {
  const id = chatId(key, 0);
  const note = forgotten.find(({ id: noted, chat }) => chat && (noted === id || chat.partIds.includes(id)));
  if (note && isNamed)
    report({
      code: "forgotten",
      path: source,
      message: `Chat ${id} was forgotten, so it was not imported again.`,
      fix: undoHint(project, note.id),
    });
  return note !== undefined;
}

function partPath({ project }: ChatImport, chat: ChatName, part: number): string {
  return chatPath(project, chat.key, part, chat.prefix);
}

/** The texts of a chat's parts. One that cannot be read is empty. */
export function copiedParts(run: ChatImport, chat: ChatName): string[] {
  const texts: string[] = [];
  while (statIfPresent(partPath(run, chat, texts.length)))
    texts.push(textIfPlain(partPath(run, chat, texts.length)) ?? "");
  return texts;
}

/** Whether a copy is still as an import wrote it, so that replacing it loses nobody's edits. */
export function isAsImported([first = "", ...others]: readonly string[]): boolean {
  return chatField(first, DIGEST_KEY) === derivedId([setField(first, DIGEST_KEY, undefined), ...others].join(""));
}

/** Redacts a chat's title and messages, and counts it as added. */
async function takeChat({ copied }: ChatImport, chat: Chat, found: Found): Promise<Chat & { title: string }> {
  const redactText = async (raw: string): Promise<string> => {
    // A NUL would make the file a binary one.
    const { text, found: secrets } = await redact(raw.replaceAll("\r\n", "\n").replaceAll("\0", ""));
    found.redacted += secrets.length;
    return text;
  };
  const messages: ChatMessage[] = [];
  for (const message of chat.messages) messages.push({ ...message, text: await redactText(message.text) });
  copied.set(chat.key, chat.fields);
  found.added++;
  return { ...chat, messages, title: chat.title ? await redactText(chat.title) : titleOf(messages) };
}

function partText(project: Project, chat: Chat & { title: string }, part: number, own: readonly ChatMessage[]): string {
  const startMs = part ? (own[0]?.atMs ?? chat.createdMs) : (chat.createdMs ?? own[0]?.atMs);
  const untilMs = own.reduce((latest, { atMs = 0 }) => Math.max(latest, atMs), 0);
  const fields = {
    created: startMs === undefined ? undefined : chatTime(project, startMs),
    by: "agent",
    ...chat.fields,
    "imported-until": chat.fields.session && (untilMs ? formatTime(untilMs, project.zone) : "unknown"),
  };
  return chatHead(fields, chat.title, part) + chatText(own);
}

/** Replaces any earlier copy, and adds to `found`. */
export async function copyChat(run: ChatImport, given: Chat, found: Found): Promise<void> {
  const chat = await takeChat(run, given, found);
  if (run.dryRun) return;
  const texts = splitIntoParts(chat.messages).map((own, part) => partText(run.project, chat, part, own));
  if (!chat.fields.session) texts[0] = setField(texts[0] ?? "", DIGEST_KEY, derivedId(texts.join("")));
  for (let part = texts.length; statIfPresent(partPath(run, chat, part)); part++) removeFile(partPath(run, chat, part));
  // A chat counts as imported once its first part exists. That part is written last, so that an interrupted import is
  // repeated.
  for (const [part, text] of [...texts.entries()].reverse())
    writeWhole(partPath(run, chat, part), text, { secret: true, durable: false });
}

/** Adds a chat's later messages as new parts. The text of the earlier parts stays, since the person may have edited it. */
export async function continueChat(run: ChatImport, given: Chat, found: Found): Promise<void> {
  if (!given.messages.length) return;
  const chat = await takeChat(run, given, found);
  if (run.dryRun) return;
  let part = 0;
  for (const own of splitIntoParts(chat.messages)) {
    while (statIfPresent(partPath(run, chat, part))) part++;
    writeWhole(partPath(run, chat, part), partText(run.project, chat, part, own), { secret: true });
  }
  const apply = (text: string): string => setFields(text, Object.entries(chat.fields));
  applyChange(run.project.places, { edit: partPath(run, chat, 0), apply });
}

export function countChat({ counts }: Found): void {
  counts.chat = (counts.chat ?? 0) + 1;
}
