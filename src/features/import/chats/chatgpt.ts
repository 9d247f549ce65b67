// A ChatGPT conversation is a tree: each edit or retry starts a branch.
import { listOf, objectOf, type Payload, trimmedTextOf } from "../../../core/records/loose-json.ts";
import { type Passage, titled } from "./artifacts.ts";
import { type Canvas, canvasPassages } from "./canvas.ts";
import { branchTo, type ExportedChat, latestTime, messagesOf, paragraphs, parseExportTime } from "./conversation.ts";

const NOT_SAID = /_editable_context$|^(?:thoughts|reasoning_recap|execution_output|system_error|tether_\w+)$/;

/** Citations and widgets are set between private-use characters. Only an entity's name is part of the sentence. */
function withoutMarkers(text: string): string {
  return text
    .replace(/\uE200entity\uE202\["[^"]*", ?"([^"]*)"[^\uE200\uE201]*\uE201/g, "$1")
    .replace(/\uE200[^\uE200\uE201]*\uE201|[\uE200-\uE206]|【\d+(?::\d+)?†[^【】]*】/g, "");
}

/** A writing block is a document in the answer itself, between two lines that start with colons. */
function withoutWritingFences(text: string): string {
  return text.replace(/^:::writing\{(.*)\}[ \t]*\r?\n([\s\S]*?)(?:^:::[ \t]*$|(?![\s\S]))/gm, (_, attributes, body) =>
    titled(/\b(?:title|subject)="([^"]*)"/.exec(attributes)?.[1], body.trim()),
  );
}

/** `next` is the message after it, which for a tool's call is the tool's reply. */
function passagesOf(message: Payload, next: Payload | undefined, canvas: Canvas): Passage[] {
  const { author, content, metadata, recipient, channel } = message;
  const { role } = objectOf(author);
  const { content_type, parts, text: whole } = objectOf(content);
  // A voice message's part is an object with a `text` field, rather than a string.
  const text = paragraphs([whole, ...listOf(parts).map((part) => objectOf(part).text ?? part)]);
  if (role === "assistant" && /^canmore\.(?:create|update)_textdoc$/.test(String(recipient))) {
    const isReply = objectOf(next?.author).role === "tool";
    const id = isReply ? trimmedTextOf(objectOf(objectOf(next?.metadata).canvas).textdoc_id) : undefined;
    return canvasPassages(canvas, text, id);
  }
  const isShown =
    (role === "user" || role === "assistant") &&
    (recipient ?? "all") === "all" &&
    channel !== "analysis" &&
    !objectOf(metadata).is_visually_hidden_from_conversation &&
    !NOT_SAID.test(trimmedTextOf(content_type) ?? "");
  return isShown ? [{ text: role === "user" ? text : withoutWritingFences(text) }] : [];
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
  const { mapping, current_node, conversation_id, id, title, create_time, update_time } = objectOf(value);
  if (!mapping || typeof mapping !== "object") return undefined;
  const nodes = new Map<unknown, unknown>(Object.entries(mapping));
  const leaf = nodes.get(nodes.has(current_node) ? current_node : latestLeaf(nodes));
  const branch = branchTo(leaf, (node) => nodes.get(objectOf(node).parent)).map((node) =>
    objectOf(objectOf(node).message),
  );
  const canvas: Canvas = { artifacts: new Map() };
  const turns = branch.map((message, index) => ({
    isPerson: objectOf(message.author).role === "user",
    time: message.create_time,
    passages: passagesOf(message, branch[index + 1], canvas),
  }));
  for (const passage of turns.flatMap(({ passages }) => passages)) passage.text = withoutMarkers(passage.text);
  return {
    id: trimmedTextOf(conversation_id) ?? trimmedTextOf(id),
    title: trimmedTextOf(title),
    createdMs: parseExportTime(create_time),
    updatedMs: latestTime([update_time, ...turns.map(({ time }) => time)]),
    messages: messagesOf(turns),
  };
}
