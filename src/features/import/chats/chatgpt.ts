// A ChatGPT conversation is a tree: each edit or retry starts a branch.
import { listOf, objectOf, type Payload, trimmedTextOf } from "../../../core/records/loose-json.ts";
import type { ChatMessage } from "../../sessions/digest.ts";
import { type ExportedChat, paragraphs, parseExportTime } from "./conversation.ts";

const NOT_SAID = /_editable_context$|^(?:thoughts|reasoning_recap|execution_output|system_error|tether_\w+)$/;

/** Citations and widgets are set between private-use characters. Only an entity's name is part of the sentence. */
function withoutMarkers(text: string): string {
  return text
    .replace(/\uE200entity\uE202\["[^"]*", ?"([^"]*)"[^\uE200\uE201]*\uE201/g, "$1")
    .replace(/\uE200[^\uE200\uE201]*\uE201|[\uE200-\uE206]|【\d+(?::\d+)?†[^【】]*】/g, "");
}

function messageIn(node: Payload): ChatMessage[] {
  const { author, content, metadata, recipient, channel, create_time } = objectOf(node.message);
  const { role } = objectOf(author);
  const { content_type, parts, text: whole } = objectOf(content);
  const isShown =
    (role === "user" || role === "assistant") &&
    (recipient ?? "all") === "all" &&
    channel !== "analysis" &&
    !objectOf(metadata).is_visually_hidden_from_conversation &&
    !NOT_SAID.test(trimmedTextOf(content_type) ?? "");
  if (!isShown) return [];
  // A voice message's part is an object with a `text` field, rather than a string.
  const text = withoutMarkers(paragraphs([whole, ...listOf(parts).map((part) => objectOf(part).text ?? part)])).trim();
  return text ? [{ by: role === "user" ? "person" : "agent", text, atMs: parseExportTime(create_time) }] : [];
}

function latestLeaf(nodes: ReadonlyMap<unknown, unknown>): unknown {
  const parents = new Set([...nodes.values()].map((node) => objectOf(node).parent));
  const timeOf = (id: unknown): number => parseExportTime(objectOf(objectOf(nodes.get(id)).message).create_time) ?? 0;
  return [...nodes.keys()]
    .filter((id) => !parents.has(id))
    .sort((a, b) => timeOf(a) - timeOf(b))
    .at(-1);
}

/** Reads the branch that the person last saw. Returns `undefined` if the value is not a ChatGPT conversation. */
export function readChatGpt(value: unknown): ExportedChat | undefined {
  const { mapping, current_node, conversation_id, id, title, create_time } = objectOf(value);
  if (!mapping || typeof mapping !== "object") return undefined;
  const nodes = new Map<unknown, unknown>(Object.entries(mapping));
  const branch = new Set<unknown>();
  let at = nodes.has(current_node) ? current_node : latestLeaf(nodes);
  for (; nodes.has(at) && !branch.has(at); at = objectOf(nodes.get(at)).parent) branch.add(at);
  return {
    id: trimmedTextOf(conversation_id) ?? trimmedTextOf(id),
    title: trimmedTextOf(title),
    createdMs: parseExportTime(create_time),
    messages: [...branch].reverse().flatMap((key) => messageIn(objectOf(nodes.get(key)))),
  };
}
