// Reads on in a session's transcript, and keeps what should outlast it: a checkpoint, instructions and the chat.
import { resolve } from "node:path";
import type { Work } from "../../context/carried.ts";
import { hostOf } from "../../hosts/hosts.ts";
import { extentOf, readSteps } from "../../hosts/transcript.ts";
import { MEMORY_FOLDER } from "../../records/layout.ts";
import { clip } from "../../records/lines.ts";
import type { Settings } from "../../records/settings.ts";
import { type Digest, digester, withFiles, workAfter } from "../../sessions/digest.ts";
import { standingInstructions } from "../../sessions/standing.ts";
import type { Cursor } from "../../sessions/steps.ts";
import { pathInside, realPath } from "../../store/places.ts";
import { type Entry, type State, topic } from "../../store/state.ts";
import type { Project } from "../project/project.ts";
import { addToChat } from "./chats.ts";
import { keepCheckpoint } from "./checkpoints.ts";
import { noteInstructions } from "./instructions.ts";
import { type Session, sessions } from "./session-state.ts";

const BATCH_CHARS = 150_000;
const RECENT_SESSIONS = 10;

interface Progress {
  cursor: Cursor;
  work: Work;
  chatPart: number;
  /** The count of prompts when a stop gave the answer. Until the next, what the transcript adds does not replace it. */
  keptAtPrompt?: number | undefined;
  /** The time of the session's latest hook, as of this reading. */
  hookMs: number;
}

const progress = topic<Progress>("progress");

export function workOf(state: State, session: string): Work | undefined {
  return progress.get(state, session)?.work;
}

export async function scrubbed(text: string): Promise<string> {
  return text && (await (await import("../../records/secrets.ts")).redact(text)).text;
}

async function cleaned({ places }: Project, { folder }: Session, { messages, changed, runs }: Digest): Promise<Digest> {
  for (const message of messages) message.text = await scrubbed(message.text);
  for (const run of runs) run.command = await scrubbed(run.command);
  const failed = runs.findLast(({ output }) => output !== undefined);
  if (failed?.output) failed.output = await scrubbed(failed.output);
  const files = withFiles([], changed).flatMap(
    (file) => pathInside(places.root, realPath(resolve(folder, file))) || [],
  );
  return { messages, runs, changed: files.filter((file) => !file.startsWith(`${MEMORY_FOLDER}/`)) };
}

interface Options {
  settings: Settings;
  deadlineMs: number;
  /** The answer that a stop reports. The transcript can lag behind it. */
  answer?: string | undefined;
  /** Set after a turn that a hook kept going: what the agent said then is not its answer. */
  keepsAnswer?: boolean | undefined;
}

/** Returns the chat files that it added to. */
async function catchUpOn(
  project: Project,
  entry: Entry<Session>,
  before: Progress | undefined,
  options: Options,
): Promise<string[]> {
  const { key, atMs: hookMs, value: session } = entry;
  const format = hostOf(key)?.transcript;
  const cursor = { offset: before?.cursor.offset ?? 0, carry: { ...before?.cursor.carry } };
  const { digest: raw, add, chars } = digester();
  const isEnough = (): boolean => chars() > BATCH_CHARS || Date.now() > options.deadlineMs;
  if (format && session.transcript)
    for (const step of readSteps(format, session.transcript, cursor, isEnough)) add(step);
  const hasMore = chars() > BATCH_CHARS && Date.now() < options.deadlineMs;
  const digest = await cleaned(project, session, raw);
  const read = workAfter(before?.work ?? { files: [] }, digest);
  const answer = options.answer ? clip(await scrubbed(options.answer.slice(0, 5000)), 400) : read.answer;
  const keepsAnswer = options.keepsAnswer ?? before?.keptAtPrompt === session.prompts;
  const work = {
    ...read,
    goal: read.goal ?? session.goal,
    files: withFiles(read.files, session.files),
    answer: (keepsAnswer && before?.work.answer) || answer,
  };

  const result = project.withState((state, isKept) => {
    // Another hook may have read the same stretch meanwhile.
    if (!isKept || progress.get(state, key)?.cursor.offset !== before?.cursor.offset) return undefined;
    const { branch, isWorking = false, workedMs = hookMs } = session;
    for (const { by, text, atMs = hookMs } of digest.messages)
      if (by === "person") noteInstructions(state, key, standingInstructions(text), atMs, false);
    keepCheckpoint(state, branch, { session: key, atMs: isWorking ? hookMs : workedMs, isCutOff: isWorking, work });
    const about = { session: key, branch, title: work.goal, part: before?.chatPart ?? 0 };
    const chat =
      options.settings.keepChats && digest.messages.length ? addToChat(project, about, digest.messages) : undefined;
    const after = {
      cursor,
      work,
      keptAtPrompt: keepsAnswer || options.answer ? session.prompts : undefined,
      chatPart: chat?.part ?? about.part,
      hookMs,
    };
    progress.set(state, key, after, hookMs);
    return { after, paths: chat ? [chat.path] : [] };
  });
  if (!result) return [];
  return hasMore ? [...result.paths, ...(await catchUpOn(project, entry, result.after, options))] : result.paths;
}

/** Catches up on one session, or with none named, on this worktree's latest: any of them may have died. */
export async function catchUp(project: Project, only: string | undefined, options: Options): Promise<string[]> {
  const behind = project.withState((state) =>
    (only ? sessions.list(state, only).filter(({ key }) => key === only) : sessions.latest(state, RECENT_SESSIONS))
      .filter(
        ({ value }) =>
          value.worktree === project.places.worktree && (value.prompts || value.transcript || value.files.length),
      )
      .map((entry) => ({ entry, before: progress.get(state, entry.key) }))
      .filter(({ entry: { key, atMs, value }, before }) => {
        const size = extentOf(hostOf(key)?.transcript, value.transcript)?.size;
        return only || before?.hookMs !== atMs || (size && size !== before.cursor.offset);
      }),
  );
  const paths: string[] = [];
  for (const { entry, before } of behind) paths.push(...(await catchUpOn(project, entry, before, options)));
  return paths;
}
