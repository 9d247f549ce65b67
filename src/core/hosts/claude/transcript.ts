import { basename, join } from "node:path";
import { listOf, numberOf, objectOf, type Payload, stringOf, stringsOf } from "../../records/loose-json.ts";
import { ownFolder } from "../../store/home.ts";
import { pathInside, realPath } from "../../store/places.ts";
import type { Step } from "../steps.ts";
import { toolCall } from "../tool-calls.ts";
import { contentText, entriesOf, firstFolder, newestFirst, resultSteps, type TranscriptFormat } from "../transcript.ts";
import { rewindBefore } from "./rewinds.ts";

const MAX_SLUG_CHARS = 200;
const NOT_TYPED =
  /^(?:<local-command-|<bash-|<task-notification>|\[Request interrupted by user|Caveat: The messages below|Stop hook feedback:|This session is being continued from)/;
const REFUSAL = /^The user doesn't want to proceed with this tool use\.(?:[^\n]*the user said:\s*([\s\S]*))?/;
/** Commands that the host answers by itself. */
const LOCAL_COMMAND =
  /^\/(?:clear|compact|model|cost|status|context|config|help|login|logout|mcp|resume|exit|hooks|memory|permissions|usage)$/;

function promptSteps(line: Payload, text: string): Step[] {
  const origin = stringOf(objectOf(line.origin).kind) ?? "human";
  if (line.isMeta || line.promptSource === "system" || origin !== "human" || NOT_TYPED.test(text)) return [];
  const tag = (name: string): string => new RegExp(`<command-${name}>([^]*?)</command-${name}>`).exec(text)?.[1] ?? "";
  const id = stringOf(line.uuid);
  if (!text.startsWith("<command-")) return [{ type: "person", text, id }];
  return LOCAL_COMMAND.test(tag("name"))
    ? []
    : [{ type: "person", text: `${tag("name")} ${tag("args")}`, id, isCommand: true }];
}

function userSteps(line: Payload): Step[] {
  const { content } = objectOf(line.message);
  if (line.isCompactSummary) return [{ type: "summary", text: contentText(content) }];
  const results = listOf(content)
    .map(objectOf)
    .filter(({ type }) => type === "tool_result");
  if (!results.length) return promptSteps(line, contentText(content));
  return results.flatMap(({ tool_use_id, content: output, is_error }) =>
    resultSteps(
      { type: "result", id: stringOf(tool_use_id), text: contentText(output), failed: is_error === true },
      REFUSAL,
    ),
  );
}

function assistantSteps(line: Payload): Step[] {
  const { id, content, usage, model } = objectOf(line.message);
  if (model === "<synthetic>" || line.isApiErrorMessage) return [];
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens } = objectOf(usage);
  const tokens = numberOf(input_tokens) + numberOf(cache_creation_input_tokens) + numberOf(cache_read_input_tokens);
  const text = contentText(content).trim();
  const tools = listOf(content)
    .map(objectOf)
    .filter(({ type }) => type === "tool_use");
  return [
    ...(tokens ? [{ type: "usage", tokens } as const] : []),
    ...(text ? [{ type: "agent", text, id: stringOf(id) } as const] : []),
    ...tools.map(
      (tool): Step => ({
        type: "tool",
        id: stringOf(tool.id),
        ...toolCall(tool.name, tool.input),
      }),
    ),
  ];
}

function attachmentSteps(attachment: Payload): Step[] {
  const file = (value: unknown): Step => ({
    type: "instructions",
    path: stringOf(objectOf(value).path) ?? "",
    text: stringOf(objectOf(value).content) ?? "",
  });
  switch (attachment.type) {
    case "hook_additional_context":
      return stringsOf(...[attachment.content].flat()).map((text) => ({
        type: "injected",
        text,
        isCut: text.startsWith("<persisted-output>"),
      }));
    case "hook_non_blocking_error":
    case "hook_cancelled":
      return `${attachment.stderr} ${attachment.command}`.includes("memslip") ? [{ type: "unanswered" }] : [];
    case "instructions":
      return listOf(attachment.files).map(file);
    case "nested_memory":
      return [file(attachment.content)];
    // This is a prompt that the person typed while the agent was working.
    case "queued_command":
      return attachment.commandMode === "prompt" ? promptSteps(attachment, contentText(attachment.prompt)) : [];
    default:
      return [];
  }
}

function stepsOf(line: Payload): Step[] {
  if (line.isSidechain) return [];
  if (line.type === "user") return userSteps(line);
  if (line.type === "assistant") return assistantSteps(line);
  if (line.type === "attachment") return attachmentSteps(objectOf(line.attachment));
  if (line.subtype !== "compact_boundary") return [];
  const { uuids } = objectOf(objectOf(line.compactMetadata).preservedMessages);
  return [{ type: "compaction", keptIds: stringsOf(...listOf(uuids)) }];
}

/** The name of the folder in which Claude Code keeps a project's transcripts. */
const slugOf = (folder: string): string => folder.replace(/[^a-zA-Z0-9]/g, "-").slice(0, MAX_SLUG_CHARS);

/** A name that had to be cut ends in a hash of the whole path, which is Java's for a string. */
export function folderNameOf(folder: string): string {
  const hash = folder.split("").reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return folder.length > MAX_SLUG_CHARS ? `${slugOf(folder)}-${Math.abs(hash).toString(36)}` : slugOf(folder);
}

export const transcript: TranscriptFormat = {
  recognises: ({ type, message, attachment }) =>
    ((type === "user" || type === "assistant") && typeof message === "object") ||
    (type === "attachment" && !!attachment),
  skips: (head) => head.startsWith('{"type":"api-request'),
  folderOf: (line) => (line.isSidechain ? undefined : stringOf(line.cwd)),
  stepsOf(line, carry) {
    const session = carry.isOpen ? undefined : stringOf(line.sessionId);
    carry.isOpen ||= Boolean(session);
    const own = stepsOf(line);
    const steps = [...rewindBefore(line, own, carry), ...own];
    return session ? [{ type: "opening", session }, ...steps] : steps;
  },
  find(folder, env) {
    const slug = slugOf(folder);
    const projects = entriesOf(join(ownFolder(env, "CLAUDE_CONFIG_DIR", ".claude"), "projects"));
    // A subfolder's slug starts with the folder's, but so can a neighbour's: shop/api and shop-api have the same one.
    const isOwn = (project: string, path: string): boolean => {
      const began = firstFolder(transcript, path) ?? "";
      if (began && pathInside(folder, realPath(began)) !== undefined) return true;
      // If the session began in a folder with another slug, someone copied its transcript here, as people do when they
      // move a project.
      return basename(project) === slug && !slugOf(began).startsWith(slug);
    };
    return newestFirst(
      projects
        .filter((project) => basename(project).startsWith(slug))
        .flatMap((project) =>
          entriesOf(project).filter((path) => /(?<!agent-\w+)\.jsonl$/.test(path) && isOwn(project, path)),
        ),
    );
  },
};
