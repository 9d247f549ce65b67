// Messages in the AI SDK's shape. Parts that memslip does not know pass through, and are counted as their JSON.
import { MARK } from "../../core/budget/entries.ts";
import { isObject } from "../../core/records/loose-json.ts";

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string | readonly object[];
}

export type Count = (text: string) => number;
type Fields = Record<string, unknown>;

/** The role and the separators around a message. */
export const FRAME_TOKENS = 5;
/** Providers scale an image down until it costs about this much. */
const IMAGE_TOKENS = 1600;
/** A guess for PDFs and the like: a page of 50 KB is 2,000 tokens. */
const FILE_BYTES_PER_TOKEN = 25;
const MEDIA = /^(?:image|file|reasoning-file|media)(?:[-_](?:data|url|id|file-id))?$/;

function partsOf({ content }: Message): readonly Fields[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content as readonly Fields[]);
}

export function messageText(message: Message): string {
  return partsOf(message)
    .flatMap(({ type, text }) => (type === "text" && typeof text === "string" ? text : []))
    .join("\n");
}

/** Each message's number as `why` counts: a reply is one, however many tools it called. */
export function numbersOf(messages: readonly Message[]): number[] {
  let number = 0;
  return messages.map(({ role }, index) =>
    role === "user" || messages[index - 1]?.role === "user" ? ++number : number,
  );
}

/** A file's bytes, if the request holds them. From version 7, the SDK wraps them as `{type, data}`, or `{type, text}`. */
function bytesOf(data: unknown): Uint8Array | undefined {
  if (data instanceof Uint8Array) return data;
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  if (data instanceof URL) return bytesOf(data.href);
  if (typeof data === "string") {
    const [head = "", scheme] = /^([a-z][a-z\d+.-]*):(?:[^,]*,)?/i.exec(data.slice(0, 200)) ?? [];
    if (scheme && scheme !== "data") return undefined;
    return Buffer.from(data.slice(head.length), !scheme || head.endsWith(";base64,") ? "base64" : "utf8");
  }
  if (!isObject(data)) return undefined;
  return typeof data.text === "string" ? Buffer.from(data.text) : bytesOf(data.data ?? data.url);
}

function mediaTokens({ type, mediaType, data, url }: Fields, count: Count): number {
  const sort = `${mediaType ?? type}`.toLowerCase();
  const bytes = sort.startsWith("image") ? undefined : bytesOf(data ?? url);
  if (!bytes) return IMAGE_TOKENS;
  // Source code and data come under many media types, so the bytes decide what is text.
  const isText = sort.startsWith("text") || (!/pdf|^audio|^video/.test(sort) && !bytes.includes(0));
  if (isText) return count(Buffer.from(bytes).toString());
  return Math.max(IMAGE_TOKENS, Math.ceil(bytes.length / FILE_BYTES_PER_TOKEN));
}

interface Schema {
  "~standard"?: { jsonSchema?: { input(options: { target: string }): unknown } };
}

/** What a part or a set of tool definitions costs. A validator counts as its JSON Schema, and media by what they are. */
export function valueTokens(value: unknown, count: Count): number {
  let media = 0;
  const json = JSON.stringify(value, (key, each: unknown) => {
    if (typeof each === "bigint") return String(each);
    if (typeof each !== "object" || !each) return each;
    if (key === "providerOptions") return undefined;
    const part = each as Fields & Schema;
    if (
      typeof part.type !== "string" ||
      !MEDIA.test(part.type) ||
      !(part.data ?? part.image ?? part.url ?? part.fileId)
    )
      return part["~standard"]?.jsonSchema?.input({ target: "draft-07" }) ?? each;
    media += mediaTokens(part, count);
    return undefined;
  });
  return media + (json ? count(json) : 0);
}

export function messageTokens(message: Message, count: Count): number {
  return partsOf(message).reduce(
    (sum, part) => sum + (typeof part.text === "string" ? count(part.text) : valueTokens(part, count)),
    FRAME_TOKENS,
  );
}

const HIDDEN = {
  type: "text",
  value: `${MARK} This output is hidden to save room. Call the tool again if you need it.`,
};

/** Hides a tool result's text. The result itself stays, so that its call still has one. */
export function withOutputHidden<Given extends Message>(message: Given): Given {
  if (message.role !== "tool") return message;
  const content = partsOf(message).map((part) => (part.type === "tool-result" ? { ...part, output: HIDDEN } : part));
  return { ...message, content };
}

/** A message with its text replaced, and its other parts as they were. */
export function withText<Given extends Message>(text: string, message: Given): Given {
  const others = partsOf(message).filter(({ type }) => type !== "text");
  return { ...message, content: others.length ? [{ type: "text", text }, ...others] : text };
}

/** All that a message says, tool calls and results included. */
export function messageContent(message: Message): string {
  return partsOf(message)
    .map(({ text, input, output }) => (typeof text === "string" ? text : JSON.stringify(input ?? output ?? "")))
    .join("\n");
}

/** A note goes inside a message, since some models refuse two user messages in a row. */
export function withNote<Given extends Message>(note: string, message: Given): Given {
  if (!note) return message;
  const { content } = message;
  const text = `${note}\n\n`;
  return { ...message, content: typeof content === "string" ? text + content : [{ type: "text", text }, ...content] };
}

/** For each index, whether the messages can be cut before it without parting a tool call from its result. */
export function cleanBreaks(messages: readonly Message[]): boolean[] {
  const idsOf = (message: Message): unknown[] =>
    typeof message.content === "string"
      ? []
      : partsOf(message).flatMap(({ toolCallId, approvalId }) => [toolCallId, approvalId].filter(Boolean));
  const isClean = messages.map(({ role }) => role !== "tool");
  // Some providers use one id again and again, so a result belongs to the latest call that had it.
  const openedAt = new Map<unknown, number>();
  for (const [index, message] of messages.entries()) {
    const calls = partsOf(message).flatMap(({ type, toolCallId }) => (type === "tool-call" ? [toolCallId] : []));
    for (const id of idsOf(message)) {
      if (calls.includes(id) || !openedAt.has(id)) openedAt.set(id, index);
      isClean.fill(false, (openedAt.get(id) ?? index) + 1, index + 1);
    }
  }
  return isClean;
}
