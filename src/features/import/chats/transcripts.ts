// Imports the transcripts of sessions that ran before the hooks were installed, or on another machine.

import { HOSTS } from "../../../core/hosts/hosts.ts";
import type { Step } from "../../../core/hosts/steps.ts";
import { firstLines, readSteps, type TranscriptFormat } from "../../../core/hosts/transcript.ts";
import { forgottenFilter } from "../../../core/project/forgotten/steps.ts";
import { decodeLossily, encodingOf, notTextError } from "../../../core/records/encoding.ts";
import { chatField } from "../../../core/records/front-matter-lines.ts";
import { stemOf } from "../../../core/records/layout.ts";
import { objectOf, type Payload, parseIfJson } from "../../../core/records/loose-json.ts";
import { jsonLines } from "../../../core/store/files/json-lines.ts";
import { requireTextIfPlain, statIfPresent } from "../../../core/store/files/read-file.ts";
import { chatPath } from "../../sessions/chats.ts";
import type { ChatMessage } from "../../sessions/digest.ts";
import { projectTest, tookPlaceIn } from "../../sessions/whereabouts.ts";
import type { Found } from "../api.ts";
import { readFirstBytes } from "./byte-streams.ts";
import { type ChatImport, continueChat, copiedParts, copyChat, countChat, staysForgotten } from "./copy.ts";
import { HEAD_BYTES } from "./exports.ts";

const isInFiles = ({ source }: TranscriptFormat): boolean => !source || Boolean(source.isByBytes);

const FIRST_LINES = 200;
const MAX_UTF16_MB = 200;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export interface TranscriptHost {
  name: string;
  /** The format's name in the import's summary. */
  label: string;
  format: TranscriptFormat;
}

export const TRANSCRIPT_HOSTS: readonly TranscriptHost[] = HOSTS.flatMap(({ name, title, transcript }) =>
  transcript ? [{ name, label: `${title} transcript`, format: transcript }] : [],
);

/** `isThorough` reads past the file's start, for a host that writes one JSON document or a very long first line. */
export function transcriptHostOf(path: string, isThorough: boolean): TranscriptHost | undefined {
  const head = decodeLossily(readFirstBytes(path, HEAD_BYTES));
  // A document may quote a transcript's line.
  if (!/^\s*\{/.test(head) && !/\.jsonl$/i.test(path)) return undefined;
  const among = (lines: Payload[]): TranscriptHost | undefined =>
    TRANSCRIPT_HOSTS.find(({ format }) => isInFiles(format) && lines.some((line) => format.recognises(line)));
  if (!isThorough) return among(head.split("\n", FIRST_LINES).map((line) => objectOf(parseIfJson(line))));
  if (!/"info"\s*:\s*\{/.test(head)) return among(firstLines(path, FIRST_LINES));
  return (
    TRANSCRIPT_HOSTS.find(
      ({ format }) => !isInFiles(format) && firstLines(path, 1, format.source).some((line) => format.recognises(line)),
    ) ?? among(firstLines(path, FIRST_LINES))
  );
}

/** A file's lines, with the numbers of those that are not JSON added to `bad`. */
function* checkedLines(path: string, format: TranscriptFormat, bad: number[]): ReturnType<typeof jsonLines> {
  let number = 0;
  let offset = 0;
  if (encodingOf(readFirstBytes(path, 2)) !== "utf-8") {
    const text = requireTextIfPlain(path, MAX_UTF16_MB * 1e6);
    if (text === undefined) throw new Error(`it is in UTF-16, and over ${MAX_UTF16_MB} MB`);
    for (const line of text.split("\n")) {
      const value = parseIfJson(line);
      number++;
      if (value !== line) yield { value, end: number };
      else if (line.trim()) bad.push(number);
    }
    return;
  }
  const isBlank = (end: number): boolean => end - offset <= "\r\n".length;
  const size = statIfPresent(path)?.size ?? 0;
  let isUnwanted = false;
  const skips = (head: string): boolean => (isUnwanted = !head.trim() || Boolean(format.skips?.(head)));
  for (const line of jsonLines(path, 0, skips)) {
    // A later import adds only later messages, so a chat with lines missing could not be completed after the file is converted.
    if (line.isNotText) throw notTextError(path);
    number++;
    if (!line.value && !isUnwanted) bad.push(number);
    offset = line.end;
    isUnwanted = false;
    yield line;
  }
  if (!isBlank(size)) bad.push(number + 1);
}

type MessageStep = Extract<Step, { type: "person" | "agent" }>;

/**
 * Drops the messages that were forgotten or belong to another project. A file that the person named, and that belongs
 * wholly to another project, keeps that project's messages.
 */
function messagesToKeep(
  { project, isNamed, forgotten: notes }: ChatImport,
  key: string,
  messageSteps: readonly MessageStep[],
): ChatMessage[] {
  const { root } = project.places;
  const own = isNamed && !tookPlaceIn(root, messageSteps) ? messageSteps : messageSteps.filter(projectTest(root));
  const forgotten = forgottenFilter(notes, key, project.nowMs());
  return own
    .filter((step) => !forgotten.isForgotten(step))
    .map(forgotten.blankStep)
    .map(({ type, text, atMs }) => ({ by: type, text, atMs }));
}

/**
 * The time up to which a session's chat has been imported, or 0 if it has no chat. `undefined` means that there is nothing
 * to add: hooks keep the chat, its messages have no times, or the transcript has not changed since.
 */
function importedUntilMs(run: ChatImport, key: string, transcript: string): number | undefined {
  const parts = copiedParts(run, { key });
  if (!parts.length) return 0;
  const changedMs = (path: string): number => statIfPresent(path)?.mtimeMs ?? 0;
  if (!run.isNamed && changedMs(transcript) < changedMs(chatPath(run.project, key, parts.length - 1))) return undefined;
  return Date.parse(chatField(parts.at(-1) ?? "", "imported-until") ?? "") || undefined;
}

export async function importTranscript(
  run: ChatImport,
  { name, format }: TranscriptHost,
  { path, shown }: { path: string; shown: string },
  found: Found,
): Promise<void> {
  const bad: number[] = [];
  const source = (!isInFiles(format) && format.source) || {
    lines: () => checkedLines(path, format, bad),
    extent: statIfPresent,
  };
  // A forked session's file is named for it, but starts with lines that carry its parent's id.
  let id = UUID.test(stemOf(path)) ? stemOf(path) : undefined;
  let key: string | undefined;
  let sinceMs: number | undefined;
  const messageSteps: MessageStep[] = [];
  for (const step of readSteps({ ...format, source }, path)) {
    if (step.type === "opening") id ??= step.session;
    if ((step.type !== "person" && step.type !== "agent") || !step.text) continue;
    if (!key) {
      key = `${name}:${id ?? stemOf(path)}`;
      if (staysForgotten(run, key, shown)) return;
      sinceMs = run.copied.has(key) ? undefined : importedUntilMs(run, key, path);
      if (sinceMs === undefined) return countChat(found);
    }
    messageSteps.push(step);
  }
  if (bad.length) {
    const numbers = `${bad.slice(0, 5).join(", ")}${bad.length > 5 ? ` and ${bad.length - 5} more` : ""}`;
    run.report({
      code: "bad-line",
      path: shown,
      message: `${bad.length > 1 ? `Lines ${numbers} are` : `Line ${numbers} is`} not valid JSON, or too long to read.`,
      fix: "The other lines were read.",
    });
  }
  const messages = key ? messagesToKeep(run, key, messageSteps) : [];
  if (!key || !messages.length) return;
  const chat = { key, fields: { session: key }, messages };
  const isLater = ({ atMs = 0 }: ChatMessage): boolean => atMs > (sinceMs ?? 0);
  if (sinceMs) await continueChat(run, { ...chat, messages: messages.filter(isLater) }, found);
  else await copyChat(run, chat, found);
  countChat(found);
}
