import { readdirSync } from "node:fs";
import { join } from "node:path";
import { MARK } from "../budget/entries.ts";
import { listOf, objectOf, type Payload, parseIfJson, stringOf } from "../records/loose-json.ts";
import { jsonLines } from "../store/files/json-lines.ts";
import { statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import type { Env } from "./host.ts";
import type { ReaderState, Step, TranscriptCursor } from "./steps.ts";
import { typedText } from "./typed.ts";

const RECENT_BYTES = 4_000_000;

/** Where a transcript's lines come from. An offset is in the same unit as `size`. */
interface LineSource {
  lines(path: string, offset: number, skips?: (head: string) => boolean): Iterable<{ value: unknown; end: number }>;
  /** Returns `undefined` if there is no such transcript. */
  extent(path: string): { size: number; mtimeMs: number } | undefined;
  isByBytes?: boolean;
}

export const FILE_SOURCE: LineSource = {
  isByBytes: true,
  lines: jsonLines,
  extent(path) {
    const stats = statIfPresent(path);
    return stats?.isFile() ? stats : undefined;
  },
};

/** How one host writes its transcripts. */
export interface TranscriptFormat {
  recognises(line: Payload): boolean;
  /** The default is a file with a line of JSON for each entry. */
  source?: LineSource;
  /** Set if the brief goes where the transcript does not show it. */
  omitsBrief?: boolean;
  /** Whether a line that starts with `head` is of no use, and need not be parsed. */
  skips?(head: string): boolean;
  /** The agent's working folder, if a line gives it. It holds until another line does. */
  folderOf?(line: Payload): string | undefined;
  /** Returns no steps for a line of an unknown type. */
  stepsOf(line: Payload, carry: ReaderState): Step[];
  /** The transcripts of sessions that ran in a folder or below it, newest first. */
  find(folder: string, env: Env): Iterable<string>;
}

/** The text of a message's content: a string, or a list of parts of which some have text. */
export function contentText(content: unknown): string {
  return (
    stringOf(content) ??
    listOf(content)
      .flatMap((part) => stringOf(objectOf(part).text) ?? [])
      .join("\n")
  );
}

/** The steps of a tool's result. `refusal` matches the host's words for a refused call, and captures the person's reason. */
export function resultSteps(result: Extract<Step, { type: "result" }>, refusal: RegExp): Step[] {
  const match = result.failed ? refusal.exec(result.text) : null;
  if (!match) return [result];
  const reason = match[1]?.trim();
  const refused: Step = { ...result, text: "", isRefused: true };
  return reason ? [refused, { type: "person", text: reason, isRefusal: true }] : [refused];
}

/** memslip's own text can arrive inside a prompt or a tool's result. It becomes a step of its own. */
function splitOffInjected(step: Step): Step[] {
  if (step.type !== "person" && step.type !== "result") return [step];
  const start = step.text.indexOf(MARK);
  const injected: Step[] = start < 0 ? [] : [{ type: "injected", text: step.text.slice(start), isCut: false }];
  if (step.type === "result") {
    if (start < 0) return [step];
    const output = step.text.slice(0, start);
    // A host gives a hook's refusal in place of the output, after a few words of its own. Other text gets a new line.
    const isStopped = step.failed && !output.trimStart().includes("\n");
    return [isStopped ? { ...step, text: "", isStopped } : { ...step, text: output }, ...injected];
  }
  const text = typedText(step.text);
  return [...(text ? [{ ...step, text }] : []), ...injected];
}

export function transcriptExtent(
  format: TranscriptFormat | undefined,
  path: string | undefined,
): ReturnType<LineSource["extent"]> {
  return format && path ? (format.source ?? FILE_SOURCE).extent(path) : undefined;
}

/**
 * Yields the steps after `cursor`, and advances it. `isEnough` is called between lines. A missing file has no steps.
 */
export function* readSteps(
  format: TranscriptFormat,
  path: string,
  cursor: TranscriptCursor = { offset: 0, carry: {} },
  isEnough: () => boolean = () => false,
): Generator<Step> {
  const stats = transcriptExtent(format, path);
  if (!stats || stats.size === cursor.offset) return;
  if (stats.size < cursor.offset) Object.assign(cursor, { offset: 0, carry: {} });
  for (const { value, end } of (format.source ?? FILE_SOURCE).lines(path, cursor.offset, format.skips)) {
    cursor.offset = end;
    const line = objectOf(value);
    const atMs = Date.parse(stringOf(line.timestamp) ?? "") || undefined;
    const folder = format.folderOf?.(line) || stringOf(cursor.carry.folder);
    cursor.carry.folder = folder;
    const steps = value ? format.stepsOf(line, cursor.carry).flatMap(splitOffInjected) : [];
    for (const step of steps) yield { atMs, folder, ...step };
    if (isEnough()) return;
  }
}

/** The steps near a transcript's end. */
export function recentSteps(format: TranscriptFormat | undefined, path: string | undefined): Step[] {
  const size = transcriptExtent(format, path)?.size;
  if (!format || !path || !size) return [];
  const offset = (format.source ?? FILE_SOURCE).isByBytes ? Math.max(0, size - RECENT_BYTES) : 0;
  return [...readSteps(format, path, { offset, carry: {} })];
}

/** The folder in which a session began, if its host says. */
export function firstFolder(format: TranscriptFormat, path: string): string | undefined {
  if (!format.folderOf || !transcriptExtent(format, path)) return undefined;
  for (const { value } of (format.source ?? FILE_SOURCE).lines(path, 0, format.skips)) {
    const folder = format.folderOf(objectOf(value));
    if (folder) return folder;
  }
  return undefined;
}

/** A file's first lines that are JSON objects. */
export function firstLines(path: string, count: number, { lines: read } = FILE_SOURCE): Payload[] {
  const lines: Payload[] = [];
  for (const { value } of read(path, 0)) {
    lines.push(objectOf(value));
    if (lines.length >= count) break;
  }
  return lines;
}

/** Reads a file as one JSON object. The result is empty if the file is missing, huge or not such an object. */
export function readJsonObject(path: string): Payload {
  return objectOf(parseIfJson(textIfPlain(path, 100e6)));
}

export function entriesOf(folder: string): string[] {
  return statIfPresent(folder)?.isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

export function newestFirst(paths: readonly string[]): string[] {
  return paths
    .map((path) => ({ path, mtimeMs: statIfPresent(path)?.mtimeMs ?? 0 }))
    .sort((a, b) => b.mtimeMs - a.mtimeMs)
    .map(({ path }) => path);
}
