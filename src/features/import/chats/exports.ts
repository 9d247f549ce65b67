// Imports the data exports of ChatGPT and Claude.ai.

import { purgedBlanker } from "../../../core/project/forgotten/steps.ts";
import { decodeChunks, decodeLossily, NOT_TEXT } from "../../../core/records/encoding.ts";
import { chatField } from "../../../core/records/front-matter-lines.ts";
import { derivedId } from "../../../core/records/hash.ts";
import { objectOf } from "../../../core/records/loose-json.ts";
import { codeOf, MemoryError, messageOf } from "../../../core/records/memory-error.ts";
import { chatPath, chatTime } from "../../sessions/chats.ts";
import { type ChatMessage, chatText } from "../../sessions/digest.ts";
import type { Found } from "../api.ts";
import { type ByteStream, byteStreams } from "./byte-streams.ts";
import { readChatGpt } from "./chatgpt.ts";
import { readClaudeAi } from "./claude-ai.ts";
import type { ExportedChat } from "./conversation.ts";
import {
  type ChatImport,
  continueChat,
  copiedParts,
  copyChat,
  countChat,
  isAsImported,
  staysForgotten,
} from "./copy.ts";
import { jsonValues } from "./json-values.ts";

export const HEAD_BYTES = 256 * 1024;
const DOWNLOAD_AGAIN = "Download the export again and import it.";

/** A quote inside a JSON string is escaped, so the signs match keys alone. */
const SERVICES = [
  {
    source: "ChatGPT",
    prefix: "chatgpt",
    read: readChatGpt,
    signs: [/"mapping"\s*:\s*\{/, /"(?:create_time|current_node|conversation_id)"\s*:|"author"\s*:\s*\{\s*"role"/],
  },
  {
    source: "Claude.ai",
    prefix: "claude-ai",
    read: readClaudeAi,
    signs: [/"chat_messages"\s*:\s*\[/, /"uuid"\s*:|"sender"\s*:\s*"human"/],
  },
];

async function headOf({ open }: ByteStream): Promise<string> {
  let start = Buffer.of();
  for await (const chunk of await open()) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= HEAD_BYTES) break;
  }
  return decodeLossily(start);
}

/** A damaged member of a zip is an error only if no other member is an export. */
export async function exportFormatOf(path: string): Promise<string | undefined> {
  let damage: unknown;
  for await (const stream of byteStreams(path)) {
    const head = await headOf(stream).catch((error: unknown) => {
      damage ??= stream.member ? new Error(`${stream.member}: ${messageOf(error)}`, { cause: error }) : error;
      return "";
    });
    const startsAsExport = /^\s*(?:\[\s*(?:null\s*,\s*)*)?\{/.test(head);
    // An export with a line above its JSON is reported as damaged. Otherwise its private text would become knowledge.
    const hasLineAbove = /\.json$/i.test(stream.member ?? path) && /^\s*[^\s[{]/.test(head);
    if (!startsAsExport && !hasLineAbove) continue;
    const service = SERVICES.find(({ signs }) => signs.every((sign) => sign.test(head)));
    if (service) return `${service.source} export`;
  }
  if (damage) throw damage;
  return undefined;
}

/** An edited prompt starts a new branch, so a later state of a chat can have fewer messages than an earlier one. */
function isLaterThanCopy(chat: ExportedChat, fieldOf: (name: string) => unknown): boolean {
  const { updatedMs, messages, messagesInAllBranches = messages.length } = chat;
  const keptMessages = Number(fieldOf("messages") ?? 0);
  const keptMs = Date.parse(String(fieldOf("updated")));
  if (updatedMs === undefined) return messages.length > keptMessages;
  if (Number.isNaN(keptMs)) return messagesInAllBranches >= keptMessages;
  // The copy's time is in whole seconds.
  const seconds = Math.floor((updatedMs - keptMs) / 1000);
  return seconds ? seconds > 0 : messages.length > keptMessages;
}

/** The messages that came after a copy was made: by their times, or failing that by their number. */
function messagesSinceCopy(
  { messages, messagesInAllBranches = messages.length }: ExportedChat,
  fieldOf: (name: string) => unknown,
  parts: readonly string[],
): ChatMessage[] {
  const keptMs = Date.parse(String(fieldOf("updated")));
  const firstLater = messages.findIndex(({ atMs = 0 }) => atMs >= keptMs + 1000);
  if (firstLater >= 0) return messages.slice(firstLater);
  const added = (Number.isNaN(keptMs) ? messagesInAllBranches : messages.length) - Number(fieldOf("messages") ?? 0);
  const last = added > 0 ? messages.slice(-added) : [];
  return last.filter((message) => !parts.some((text) => text.includes(chatText([message]))));
}

/** Returns whether it was a conversation. */
async function importConversation(run: ChatImport, value: unknown, found: Found): Promise<boolean> {
  for (const { source, prefix, read } of SERVICES) {
    const conversation = read(value);
    if (!conversation) continue;
    const { id, title, createdMs, updatedMs, messages } = conversation;
    if (!messages.length) return true;
    const key = `${prefix}:${id ?? derivedId(`${createdMs}\n${messages[0]?.text}`)}`;
    if (staysForgotten(run, key, found.source)) return true;
    const copied = run.copied.get(key);
    const parts = copiedParts(run, { key, prefix });
    const fieldOf = (name: string): unknown => copied?.[name] ?? chatField(parts[0] ?? "", name);
    if (parts[0] === "") run.report({ ...NOT_TEXT, path: chatPath(run.project, key, 0, prefix) });
    else if (isLaterThanCopy(conversation, fieldOf)) {
      const updated = updatedMs === undefined ? undefined : chatTime(run.project, updatedMs);
      const fields = { source, messages: String(messages.length), updated };
      const blankPurged = purgedBlanker(run.forgotten);
      const blank = (text: string): string => blankPurged(text, createdMs ?? 0);
      const isReplaced = !parts.length || isAsImported(parts);
      const due = isReplaced ? messages : messagesSinceCopy(conversation, fieldOf, parts);
      const blanked = due.map((message) => ({ ...message, text: blank(message.text) }));
      const chat = { key, prefix, title: title && blank(title), createdMs, fields, messages: blanked };
      await (isReplaced ? copyChat : continueChat)(run, chat, found);
    }
    countChat(found);
    return true;
  }
  return false;
}

/** `onProgress` is called with the fraction of the file that is done, from 0 to 1. */
export async function importExport(
  run: ChatImport,
  path: string,
  found: Found,
  onProgress: (fraction: number) => void,
): Promise<void> {
  let doneBytes = 0;
  let totalBytes = 0;
  for await (const { bytes } of byteStreams(path)) totalBytes += bytes;
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      yield chunk;
      doneBytes += chunk.length;
      onProgress(doneBytes / totalBytes);
    }
  }
  for await (const { member, open } of byteStreams(path)) {
    let number = 1;
    const report = (fault: string, fix = DOWNLOAD_AGAIN): void =>
      run.report({
        code: "bad-conversation",
        path: found.source,
        message: `Conversation ${number}${member ? ` of ${member}` : ""} ${fault}.`,
        fix: `${fix} What is here already will not be added twice.`,
      });
    try {
      for await (const item of jsonValues(decodeChunks(counted(await open()), "the file"))) {
        const { conversations } = objectOf(item);
        for (const value of Array.isArray(conversations) ? conversations : [item]) {
          const isConversation = await importConversation(run, value, found);
          if (!isConversation) report("has no list of messages, and was not imported");
          number++;
        }
      }
    } catch (error) {
      const isNotText = codeOf(error) === NOT_TEXT.code;
      if (error instanceof MemoryError && !isNotText) throw error;
      const cause = messageOf(error).replace(/\.$/, "");
      const before = number > 1 ? ". Those before it were read" : "";
      report(`and all after it were not imported: ${cause}${before}`, isNotText ? NOT_TEXT.fix : DOWNLOAD_AGAIN);
    }
  }
}
