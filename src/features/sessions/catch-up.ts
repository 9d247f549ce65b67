// Reads the new part of a session's transcript, and saves what should outlast it: a checkpoint, instructions and the chat.

import { resolve } from "node:path";
import { hostOf } from "../../core/hosts/hosts.ts";
import type { TranscriptCursor } from "../../core/hosts/steps.ts";
import { readSteps, transcriptExtent } from "../../core/hosts/transcript.ts";
import { allForgotten } from "../../core/project/forgotten/notes.ts";
import { type ForgottenFilter, forgottenFilter } from "../../core/project/forgotten/steps.ts";
import type { Project } from "../../core/project/project.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { clip } from "../../core/records/lines.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import type { Settings } from "../../core/records/settings.ts";
import { pathInside, realPath } from "../../core/store/places.ts";
import type { State } from "../../core/store/state.ts";
import type { TopicEntry } from "../../core/store/topic.ts";
import type { Work } from "../../core/store/topics.ts";
import { type Progress, progress, type StoredSession, sessions } from "../../core/store/topics.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import { addToChat, compareWithChat } from "./chats.ts";
import { keepCheckpoint } from "./checkpoints.ts";
import { type Digest, digester, requestIn, withFiles, workAfter } from "./digest.ts";
import { endInstructions, notePastInstructions } from "./instructions.ts";
import { ownWordsReader, type Said } from "./own-words.ts";
import { projectTest } from "./whereabouts.ts";

const BATCH_CHARS = 150_000;
const RECENT_SESSIONS = 10;

export function workOf(state: State, session: string): Work | undefined {
  return progress.get(state, session)?.work;
}

/** Drops what is noted of a session's work. How far its transcript has been read stays. */
export function dropWork(state: State, key: string): void {
  const read = progress.get(state, key);
  if (read) progress.update(state, key, { ...read, work: { files: [] }, chatPart: 0 });
  const session = sessions.get(state, key);
  if (session) sessions.update(state, key, { ...session, goal: undefined, files: [] });
}

async function scrubDigest(
  { places }: Project,
  { folder }: StoredSession,
  { messages, changed, runs }: Digest,
): Promise<Digest> {
  for (const message of messages) message.text = await scrubbed(message.text);
  for (const run of runs) run.command = await scrubbed(run.command);
  const failed = runs.findLast(({ output }) => output !== undefined);
  if (failed?.output) failed.output = await scrubbed(failed.output);
  const files = withFiles([], changed).flatMap(
    (file) => pathInside(places.root, realPath(resolve(folder, file))) || [],
  );
  return { messages, runs, changed: files.filter((file) => !file.startsWith(`${MEMORY_FOLDER}/`)) };
}

interface CatchUpOptions {
  settings: Settings;
  deadlineMs: number;
  /** The answer that a stop reports. The transcript can lag behind it. */
  answer?: string | undefined;
  /** Set after a turn that a hook kept going: what the agent said then is not its answer. */
  keepsAnswer?: boolean | undefined;
}

interface Batch {
  digest: Digest;
  cursor: TranscriptCursor;
  isReread: boolean;
  isAtEnd: boolean;
  isFull: boolean;
}

/** The transcript's next steps, without those that were taken in another project or have been forgotten. */
function readBatch(
  project: Project,
  { key, value: session }: TopicEntry<StoredSession>,
  before: Progress | undefined,
  forgotten: ForgottenFilter,
  deadlineMs: number,
): Batch {
  const format = hostOf(key)?.transcript;
  const size = transcriptExtent(format, session.transcript)?.size;
  const startsOver = !before?.cursor.offset || (size !== undefined && size < before.cursor.offset);
  const cursor = startsOver ? { offset: 0, carry: {} } : structuredClone(before.cursor);
  const isHere = projectTest(project.places.root, cursor.carry);
  const { digest, add, chars } = digester();
  let isAtEnd = true;
  const isEnough = (): boolean => {
    isAtEnd = chars() <= BATCH_CHARS && Date.now() <= deadlineMs;
    return !isAtEnd;
  };
  const steps = format && session.transcript ? readSteps(format, session.transcript, cursor, isEnough) : [];
  for (const step of steps) if (isHere(step) && !forgotten.isForgotten(step)) add(forgotten.blankStep(step));
  return { digest, cursor, isReread: startsOver || Boolean(before.isReread), isAtEnd, isFull: chars() > BATCH_CHARS };
}

/** The prompts that rewinds took back and that were not said again, with the requests and instructions in them. */
async function undoneTexts({ key, value: { transcript } }: TopicEntry<StoredSession>): Promise<string[]> {
  const format = hostOf(key)?.transcript;
  const { words, add } = ownWordsReader();
  for (const step of format && transcript ? readSteps(format, transcript) : []) add(step);
  const partsOf = async (said: readonly Said[]): Promise<string[]> => {
    const texts = await Promise.all(said.map(({ text }) => scrubbed(text)));
    return texts.flatMap((text) => [text, requestIn(text) ?? text, ...standingInstructions(text)]);
  };
  const undone = await partsOf(words.undone);
  const standing = undone.length ? await partsOf(words.said) : [];
  return undone.filter((text) => !standing.includes(text));
}

/** Returns the chat files that it added to. */
async function catchUpOn(
  project: Project,
  entry: TopicEntry<StoredSession>,
  before: Progress | undefined,
  options: CatchUpOptions,
): Promise<string[]> {
  const { key, atMs: hookMs, value: session } = entry;
  const nowMs = project.nowMs();
  const forgotten = forgottenFilter(allForgotten(project), key, nowMs, before?.startedMs ?? session.startedMs);
  const batch = readBatch(project, entry, before, forgotten, options.deadlineMs);
  const { cursor, isReread } = batch;
  const hasMore = batch.isFull && Date.now() < options.deadlineMs;
  const digest = await scrubDigest(project, session, batch.digest);
  const chatSoFar = { session: key, part: before?.chatPart ?? 0, isReread };
  const { fresh, kept, part } = compareWithChat(project, chatSoFar, digest.messages);
  const undone = batch.digest.hasRewind ? await undoneTexts(entry) : [];
  const isUndone = (text = ""): boolean => undone.includes(text);
  const standing = kept.filter(({ by, text }) => by !== "person" || !isUndone(text));
  const read = workAfter(before?.work ?? { files: [] }, { ...digest, messages: standing });
  if (isUndone(read.latest)) read.latest = undefined;
  const reported =
    options.answer && forgotten.blankStep({ type: "agent", text: options.answer.slice(0, 5000), atMs: nowMs }).text;
  const answer = reported ? clip(await scrubbed(reported), 400) : read.answer;
  const keepsAnswer = options.keepsAnswer ?? before?.keptAtPrompt === session.prompts;
  const work = {
    ...read,
    goal: [read.goal, session.goal, read.latest].find((goal) => goal && !isUndone(goal)),
    files: withFiles(read.files, session.files),
    answer: (keepsAnswer && before?.work.answer) || answer,
  };

  const result = project.withState((state, isKept) => {
    // Another hook may have read the same steps meanwhile.
    if (!isKept || progress.get(state, key)?.cursor.offset !== before?.cursor.offset) return undefined;
    const { branch, isWorking = false, workedMs = hookMs } = session;
    const instructions = kept.flatMap(({ by, text, atMs = hookMs }) =>
      by === "person" ? standingInstructions(text).map((each) => ({ text: each, atMs })) : [],
    );
    notePastInstructions(project, state, key, instructions);
    endInstructions(state, (noted) => noted.session === key && isUndone(noted.text));
    const atMs = isWorking ? hookMs : workedMs;
    keepCheckpoint(project, state, branch, { session: key, atMs, isCutOff: isWorking, work });
    const about = { session: key, branch, title: session.forkedMs ? session.goal : work.goal, part };
    const own = fresh.filter(({ atMs = hookMs }) => atMs >= (session.forkedMs ?? 0));
    const chat = options.settings.keepChats && own.length ? addToChat(project, about, own) : undefined;
    const after = {
      cursor,
      work,
      keptAtPrompt: keepsAnswer || options.answer ? session.prompts : undefined,
      chatPart: chat?.part ?? about.part,
      startedMs: forgotten.startedMs(),
      isReread: isReread && !batch.isAtEnd,
      hookMs,
    };
    progress.set(state, key, after, hookMs);
    return { after, paths: chat ? [chat.path] : [] };
  });
  if (!result) return [];
  return hasMore ? [...result.paths, ...(await catchUpOn(project, entry, result.after, options))] : result.paths;
}

/** Catches up on one session. With none named, it takes this worktree's latest sessions, since any of them may have crashed. */
export async function catchUp(project: Project, only: string | undefined, options: CatchUpOptions): Promise<string[]> {
  const behind = project.withState((state) => {
    const entries = only
      ? sessions.list(state, only).filter(({ key }) => key === only)
      : sessions.latest(state, RECENT_SESSIONS, project.nowMs());
    return entries
      .filter(({ value }) => value.worktree === project.places.worktree)
      .filter(({ value }) => value.prompts || value.transcript || value.files.length)
      .map((entry) => ({ entry, before: progress.get(state, entry.key) }))
      .filter(({ entry: { key, atMs, value }, before }) => {
        const size = transcriptExtent(hostOf(key)?.transcript, value.transcript)?.size;
        return only || before?.hookMs !== atMs || (size && size !== before.cursor.offset);
      });
  });
  const paths: string[] = [];
  for (const { entry, before } of behind) paths.push(...(await catchUpOn(project, entry, before, options)));
  return paths;
}
