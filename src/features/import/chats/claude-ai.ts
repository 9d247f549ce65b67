// A Claude.ai conversation is a tree, as ChatGPT's is, but older exports do not give each message's parent.
import { listOf, objectOf, type Payload, stringOf, trimmedTextOf } from "../../../core/records/loose-json.ts";
import { type Artifacts, type Passage, titled } from "./artifacts.ts";
import { failedCalls, replayToolCall } from "./claude-ai-tools.ts";
import { branchTo, type ExportedChat, latestTime, messagesOf, parseExportTime } from "./conversation.ts";

/** The parent of a first prompt. */
const ROOT = "00000000-0000-4000-8000-000000000000";
const PLACEHOLDER = /```\s{0,2}This block is not supported on your current device yet\.\s{0,2}```\n*/g;

/** Before there were tools, thinking and artifacts were tags in the text. A tool's call leaves a placeholder there. */
function withoutMarkup(text: string): string {
  return text
    .replace(PLACEHOLDER, "")
    .replace(/<antThinking>(?:(?!<\/?antThinking>).)*<\/antThinking>\s*/gs, "")
    .replace(/<antArtifact\b([^<>]*)>\n?/g, (_, attributes) => titled(/\btitle="([^"]*)"/.exec(attributes)?.[1], ""))
    .replace(/\n?<\/antArtifact>/g, "");
}

function passagesOf({ sender, text: plain, content, attachments }: Payload, artifacts: Artifacts): Passage[] {
  const message: Passage[] = [];
  const say = (text: unknown): void => {
    const said = trimmedTextOf(text);
    if (said) message.push({ text: sender === "human" ? said : withoutMarkup(said) });
  };
  const blocks = listOf(content).map(objectOf);
  const failed = failedCalls(blocks);
  for (const block of blocks) {
    if (block.type === "text" || block.type === "voice_note") say(block.text);
    else if (block.type === "tool_use" && !failed.has(block)) replayToolCall(artifacts, message, block);
  }
  // Where there are blocks, `text` repeats them, with the thinking and a placeholder for each tool.
  if (!message.length) say(plain);
  // A long paste becomes an attachment.
  for (const each of listOf(attachments)) message.push({ text: stringOf(objectOf(each).extracted_content) ?? "" });
  return message;
}

/** Exports do not always list messages in the order they were written. */
function inOrderOfTime(messages: readonly Payload[]): readonly Payload[] {
  const timeOf = ({ created_at }: Payload): number => parseExportTime(created_at) ?? 0;
  const rankOf = ({ sender }: Payload): number => Number(sender === "assistant");
  return messages.every(timeOf)
    ? messages.toSorted((a, b) => timeOf(a) - timeOf(b) || rankOf(a) - rankOf(b))
    : messages;
}

/** The branch that the person last saw: the one that the export names, or else the one with the latest message. */
function lastSeenBranch(messages: readonly Payload[], leafId: unknown): readonly Payload[] {
  const byId = new Map(
    messages.flatMap((message) => (message.uuid ? [[message.uuid as unknown, message] as const] : [])),
  );
  const namedParentOf = (message: Payload): Payload | undefined => byId.get(message.parent_message_uuid);
  const parents = new Set(messages.flatMap((message) => namedParentOf(message) ?? []));
  if (!parents.size) return messages;
  const rootIds = [ROOT, messages[0]?.parent_message_uuid, null, undefined];
  const before = new Map(messages.map((message, index) => [message, messages[index - 1]]));
  // A message whose parent the export has lost, or never had, follows the one before it.
  const parentOf = (message: Payload): Payload | undefined => {
    const previous = before.get(message);
    const followsUnlinked = previous?.sender === "assistant" && !namedParentOf(previous);
    const isFirstPrompt =
      message.sender === "human" && rootIds.includes(message.parent_message_uuid) && !followsUnlinked;
    return namedParentOf(message) ?? (isFirstPrompt ? undefined : previous);
  };
  return branchTo(
    byId.get(leafId) ?? messages.findLast((message) => !parents.has(message)) ?? messages.at(-1),
    parentOf,
  );
}

/** Returns `undefined` if the value is not a Claude.ai conversation. */
export function readClaudeAi(value: unknown): ExportedChat | undefined {
  const { chat_messages, current_leaf_message_uuid, uuid, name, created_at, updated_at } = objectOf(value);
  if (!Array.isArray(chat_messages)) return undefined;
  const all = inOrderOfTime(chat_messages.map(objectOf));
  const artifacts: Artifacts = new Map();
  const turns = lastSeenBranch(all, current_leaf_message_uuid)
    .filter(({ sender }) => sender === "human" || sender === "assistant")
    .map((message) => ({
      isPerson: message.sender === "human",
      time: message.created_at,
      passages: passagesOf(message, artifacts),
    }));
  return {
    id: trimmedTextOf(uuid),
    title: trimmedTextOf(name),
    createdMs: parseExportTime(created_at),
    updatedMs: latestTime([updated_at, ...all.map((message) => message.created_at)]),
    messages: messagesOf(turns),
    messagesInAllBranches: all.length,
  };
}
