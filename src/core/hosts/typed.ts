// Hosts put their own words, and hooks', in what they call the user's message. memslip learns only from the person's.
import { MARK } from "../budget/entries.ts";

const HOST_TAGS =
  "system[-_]reminder|hook_context|hook_prompt|session_context|environment_context|user_instructions|task-notification|ide_\\w+|local-command-\\w+|bash-(?:input|stdout|stderr)|turn_aborted|user-prompt-submit-hook|current_datetime|environment_details|skill";

/** Codex's editor extension puts the open files and the selection before the prompt. */
const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE setup|Files mentioned by the user):[\s\S]*## My request for Codex:/;

/** Matches a paragraph that continues one of memslip's own texts. */
const CONTINUATION =
  /^(?:## |- \[(?:\w{10}|[\w.:-]*[-\d][\w.:-]*)\] |Left out: |Still to come: |More rules hold |\.memory\/\S+ is empty|The index is still)/;

/** A message without what a host added to it, and without memslip's own text, whether a hook or a person put it there. */
export function typedText(message: string): string {
  const asked = message.replace(EDITOR_CONTEXT, "");
  const text = asked.includes("</")
    ? asked.replace(new RegExp(`<(${HOST_TAGS})(?: [^<>]{0,500})?>[^]*?(?:</\\1>|$)`, "g"), "")
    : asked;
  if (!text.includes(MARK)) return text.trim();
  let isOwn = false;
  const kept = text.split(/\n\s*\n/).map((paragraph) => {
    const start = isOwn && CONTINUATION.test(paragraph.trimStart()) ? 0 : paragraph.indexOf(MARK);
    isOwn = start >= 0;
    return isOwn ? paragraph.slice(0, start) : paragraph;
  });
  return kept
    .filter((paragraph) => paragraph.trim())
    .join("\n\n")
    .trim();
}
