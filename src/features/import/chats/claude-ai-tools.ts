// The tools through which Claude.ai writes what the person reads. Every other tool's call and result is left out.
import { listOf, objectOf, type Payload, stringOf, trimmedTextOf } from "../../../core/records/loose-json.ts";
import { type Artifacts, editArtifact, MAX_ARTIFACT_CHARS, type Passage, titled, writeArtifact } from "./artifacts.ts";
import { paragraphs } from "./conversation.ts";

/** Three generations of tools, oldest first. Each either writes a whole text or replaces a part of one. */
const DOCUMENT_TOOLS = ["artifacts", "create_file", "str_replace", "Write", "Edit"];

/** A result names its call, except in some exports, where the ids are null and the results come in the calls' order. */
export function failedCalls(blocks: readonly Payload[]): Set<Payload> {
  const waiting = new Map<unknown, Payload[]>();
  const failed = new Set<Payload>();
  for (const block of blocks) {
    const id = (block.type === "tool_use" ? block.id : block.tool_use_id) ?? null;
    const calls = waiting.get(id) ?? [];
    waiting.set(id, calls);
    if (block.type === "tool_use") calls.push(block);
    const call = block.type === "tool_result" && calls.shift();
    if (call && block.is_error) failed.add(call);
  }
  return failed;
}

function replayDocumentCall(artifacts: Artifacts, message: Passage[], input: Payload): void {
  const path = stringOf(input.path ?? input.file_path);
  const key = path ?? input.id;
  const name = trimmedTextOf(input.title) ?? path?.split("/").at(-1);
  const text = stringOf(input.file_text ?? input.content);
  const oldText = stringOf(input.old_str ?? input.old_string);
  if (text && !oldText) {
    writeArtifact(artifacts, message, { key, name, text });
    return;
  }
  const newText = stringOf(input.new_str ?? input.new_string) ?? "";
  const apply = (old: string): string | undefined => {
    if (!oldText || !old.includes(oldText)) return undefined;
    if (!input.replace_all) return old.replace(oldText, () => newText);
    const parts = old.split(oldText);
    return parts.length * newText.length > MAX_ARTIFACT_CHARS ? undefined : parts.join(newText);
  };
  editArtifact(artifacts, message, { key, name }, { apply, newText });
}

/** Adds to `message` what a call showed the person. */
export function replayToolCall(artifacts: Artifacts, message: Passage[], call: Payload): void {
  const tool = stringOf(call.name) ?? "";
  const input = objectOf(call.input);
  const show = (name: unknown, texts: unknown[]): unknown =>
    message.push({ text: titled(trimmedTextOf(name), paragraphs(texts)) });
  if (DOCUMENT_TOOLS.includes(tool)) replayDocumentCall(artifacts, message, input);
  else if (/(?:^|:)show_widget$/.test(tool)) show(input.title, [input.widget_code]);
  else if (tool.startsWith("message_compose_"))
    for (const { label, subject, body } of listOf(input.variants).map(objectOf)) show(label, [subject, body]);
  else if (tool.startsWith("ask_user_input_"))
    for (const { question, options } of listOf(input.questions).map(objectOf))
      show(undefined, [
        question,
        listOf(options)
          .flatMap((each) => stringOf(each) ?? [])
          .join(" / "),
      ]);
}
