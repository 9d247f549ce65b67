import { readdirSync } from "node:fs";
import { join } from "node:path";
import { MARK } from "../context/entries.ts";
import type { Carry, Cursor, Step } from "../sessions/steps.ts";
import { typedText } from "../sessions/typed.ts";
import { jsonLines } from "../store/json-lines.ts";
import { statIfPresent } from "../store/read-file.ts";
import type { Env } from "./host.ts";
import { listOf, objectOf, type Payload, textOf } from "./payload.ts";

/** How one host writes its transcripts, as lines of JSON. */
export interface TranscriptFormat {
  recognises(line: Payload): boolean;
  /** Whether a line that starts so is of no use, and need not be parsed. */
  skips?(head: string): boolean;
  /** Nothing for a line that it does not know. */
  stepsOf(line: Payload, carry: Carry): Step[];
  /** The transcripts of sessions that ran in a folder or below it, newest first. */
  find(folder: string, env: Env): Iterable<string>;
}

/** The text of a message's content: a string, or a list of parts of which some have text. */
export function contentText(content: unknown): string {
  return (
    textOf(content) ??
    listOf(content)
      .flatMap((part) => textOf(objectOf(part).text) ?? [])
      .join("\n")
  );
}

/** memslip's own text can arrive inside a prompt or a tool's result. It becomes a step of its own. */
function separated(step: Step): Step[] {
  if (step.type !== "person" && step.type !== "result") return [step];
  const start = step.text.indexOf(MARK);
  const injected: Step[] = start < 0 ? [] : [{ type: "injected", text: step.text.slice(start), isCut: false }];
  if (step.type === "result") return [start < 0 ? step : { ...step, text: step.text.slice(0, start) }, ...injected];
  const text = typedText(step.text);
  return [...(text ? [{ ...step, text }] : []), ...injected];
}

/** The steps from a cursor on, which moves with them. `isEnough` is asked between lines. A missing file has none. */
export function* readSteps(
  format: TranscriptFormat,
  path: string,
  cursor: Cursor = { offset: 0, carry: {} },
  isEnough: () => boolean = () => false,
): Generator<Step> {
  const stats = statIfPresent(path);
  if (!stats?.isFile() || stats.size === cursor.offset) return;
  if (stats.size < cursor.offset) Object.assign(cursor, { offset: 0, carry: {} });
  for (const { value, end } of jsonLines(path, cursor.offset, format.skips)) {
    cursor.offset = end;
    const line = objectOf(value);
    const atMs = Date.parse(textOf(line.timestamp) ?? "") || undefined;
    if (value) for (const step of format.stepsOf(line, cursor.carry).flatMap(separated)) yield { atMs, ...step };
    if (isEnough()) return;
  }
}

/** A file's first lines that are JSON objects. */
export function firstLines(path: string, count: number): Payload[] {
  const lines: Payload[] = [];
  for (const { value } of jsonLines(path, 0)) {
    if (lines.push(objectOf(value)) >= count) break;
  }
  return lines;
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
