// Hosts name their tools and arguments in many ways, but mean the same few things.

import { listOf, objectOf, stringOf, stringsOf } from "../records/loose-json.ts";
import { type FileEdit, fileEdits } from "./file-edits.ts";
import type { CommandOutcome, EventDetails } from "./host.ts";

const EDITS =
  /^(?:edit|multiedit|notebookedit|write|write_file|write_to_file|replace|replace_in_file|strreplace|create|editor|delete|apply_patch|patch|notebook_edit|create_file|(?:multi_)?replace_string_in_file|insert_edit_into_file|edit_?files)$/i;
const SHELLS = /^(?:bash|powershell|shell|run_shell_command|execute_command|run_commands|exec|run_in_terminal)$/i;

export interface ToolCall {
  read: string[];
  changed: string[];
  command: string | undefined;
}

function filesIn(input: unknown): string[] {
  const args = objectOf(input);
  const listed = listOf(args.files).map((file) => stringOf(file) ?? objectOf(file).path);
  return stringsOf(args.file_path, args.filePath, args.path, args.absolute_path, args.notebook_path, ...listed);
}

function commandIn(name: unknown, input: unknown): string | undefined {
  // An MCP call to memslip counts as the command that it stands for.
  if (/memslip/.test(String(name))) return `memslip ${/[a-z]*$/.exec(String(name))?.[0]}`;
  const args = objectOf(input);
  return stringsOf(args.command, ...listOf(args.commands)).join("\n") || undefined;
}

const pathsOf = (edits: readonly FileEdit[]): string[] =>
  edits.flatMap(({ path, movedTo }) => stringsOf(path, movedTo));

export function toolCall(name: unknown, input: unknown): ToolCall {
  if (!EDITS.test(String(name))) return { read: filesIn(input), changed: [], command: commandIn(name, input) };
  return { read: [], changed: pathsOf(fileEdits(String(name), input, filesIn(input))), command: undefined };
}

/** Returns `undefined` for a tool that neither changes a file nor runs a command. */
export function beforeTool(name: unknown, input: unknown): EventDetails | undefined {
  const command = SHELLS.test(String(name)) && commandIn(name, input);
  if (command) return { type: "before-command", command };
  const edits = EDITS.test(String(name)) ? fileEdits(String(name), input, filesIn(input)) : [];
  return edits.length ? { type: "before-edit", files: pathsOf(edits), edits } : undefined;
}

/** The text in a tool's result, wherever a host keeps it. */
export function outputText(value: unknown): string {
  if (typeof value !== "object" || !value) return stringOf(value) ?? "";
  const { text, stdout, content, llmContent, textResultForLlm, output } = objectOf(value);
  const parts = Array.isArray(value) ? value : [text ?? stdout ?? content ?? llmContent ?? textResultForLlm ?? output];
  return parts.map(outputText).join("\n");
}

/** How a command ended, by the shape of each host's result. Codex's does not say. */
function outcomeOf(input: unknown, result: unknown): CommandOutcome | undefined {
  const args = objectOf(input);
  const { stdout, interrupted, backgroundTaskId, llmContent, textResultForLlm, metadata, exitCode, success } =
    objectOf(result);
  if (args.run_in_background || args.is_background || args.isBackground || backgroundTaskId) return "running";
  const status = exitCode ?? objectOf(metadata).exit;
  if (status !== undefined) return status === 0 ? "passed" : "failed";
  if (success === false) return "failed";
  // Claude Code has another event for a failure, unless it can explain the status, as it does for `test` and `diff`.
  if (stdout !== undefined) return interrupted || objectOf(result).returnCodeInterpretation ? "failed" : "passed";
  if (llmContent !== undefined)
    return /^(?:Exit Code: -?[1-9]|Signal: \w|Command was .*cancelled)/m.test(outputText(result)) ? "failed" : "passed";
  if (textResultForLlm === undefined) return undefined;
  const code = /exit code (-?\d+)>\s*$/.exec(outputText(result).slice(-200))?.[1];
  if (code === undefined) return "running";
  return code === "0" ? "passed" : "failed";
}

export function afterTool(name: unknown, input: unknown, result: unknown, failed = false): EventDetails {
  const { read, changed, command } = toolCall(name, input);
  const outcome = failed ? "failed" : outcomeOf(input, result);
  return {
    type: "after-tool",
    read,
    changed: failed ? [] : changed,
    shell: command ? { command, output: outputText(result), outcome } : undefined,
  };
}
