// Hosts name their tools and arguments in many ways, but mean the same few things.

import { listOf, objectOf, stringOf, stringsOf } from "../records/loose-json.ts";
import type { EventDetails } from "./host.ts";

const EDITS =
  /^(?:edit|multiedit|notebookedit|write|write_file|write_to_file|replace|replace_in_file|strreplace|create|editor|delete|apply_patch|patch)$/i;
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

export interface ToolCall {
  read: string[];
  changed: string[];
  command: string | undefined;
}

export function toolCall(name: unknown, input: unknown): ToolCall {
  const args = objectOf(input);
  const listed = listOf(args.files).map((file) => objectOf(file).path);
  const files = stringsOf(args.file_path, args.filePath, args.path, args.absolute_path, args.notebook_path, ...listed);
  if (!EDITS.test(String(name))) {
    // An MCP call to memslip counts as the command that it stands for.
    const command = /memslip/.test(String(name))
      ? "memslip mcp"
      : stringsOf(args.command, ...listOf(args.commands)).join("\n");
    return { read: files, changed: [], command: command || undefined };
  }
  const patch = stringsOf(input, args.command, args.input, args.patch, args.patchText).join("\n");
  return {
    read: [],
    changed: [...files, ...[...patch.matchAll(PATCHED)].map(([, file = ""]) => file.trim())],
    command: undefined,
  };
}

/** Returns `undefined` for a tool that changes no file. */
export function beforeTool(name: unknown, input: unknown): EventDetails | undefined {
  const { changed } = toolCall(name, input);
  return changed.length ? { type: "before-edit", files: changed } : undefined;
}

/** The text in a tool's result, wherever a host keeps it. */
export function outputText(value: unknown): string {
  if (typeof value !== "object" || !value) return stringOf(value) ?? "";
  const { text, stdout, content, llmContent, textResultForLlm, output } = objectOf(value);
  const parts = Array.isArray(value) ? value : [text ?? stdout ?? content ?? llmContent ?? textResultForLlm ?? output];
  return parts.map(outputText).join("\n");
}

export function afterTool(name: unknown, input: unknown, result: unknown, failed = false): EventDetails {
  const { read, changed, command } = toolCall(name, input);
  return {
    type: "after-tool",
    read,
    changed: failed ? [] : changed,
    shell: command ? { command, output: outputText(result) } : undefined,
  };
}
