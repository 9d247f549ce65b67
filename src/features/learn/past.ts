// Reads a project's past: every host's transcripts, the kept chats whose transcripts are gone, and git's reverts.

import type { Step } from "../../core/hosts/steps.ts";
import { typedText } from "../../core/hosts/typed.ts";
import { allForgotten } from "../../core/project/forgotten/notes.ts";
import { readFresh } from "../../core/project/read.ts";
import { copyText, oneLine } from "../../core/records/lines.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { findGit } from "../../core/store/git.ts";
import { logCommits, MAX_COMMITS } from "../../core/store/git-log.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import { lessonIn } from "../search/history/lessons.ts";
import { errorLines } from "../search/recall/error-lines.ts";
import { chatId, withoutDeleted } from "../sessions/chats.ts";
import { messagesIn } from "../sessions/digest.ts";
import { lostTo, ownWordsReader, type Said, worthKeeping } from "../sessions/own-words.ts";
import { ownSteps, transcriptFiles, type Workspace } from "../sessions/transcripts.ts";
import type { Learned } from "./api.ts";
import type { Remark } from "./claim.ts";
import type { Occurrence } from "./evidence.ts";

const GIT_WAIT_MS = 30_000;
/** A longer prompt is a task's specification, or something pasted. Only its explicit instructions count. */
const MAX_PROMPT_CHARS = 600;
const MAX_COMMAND_CHARS = 2000;

type Origin = Pick<Remark, "source" | "sourceKind" | "atMs">;

export interface PastSession extends Origin {
  /** The host's id for it, if it has a transcript. */
  hostId?: string;
  steps(): Promise<Iterable<Step>>;
  /** Leaves out the messages that the person has deleted. */
  standing(said: readonly Said[]): Promise<readonly Said[]>;
}

/** A session goes by the id of its chat, whether or not one is kept. */
export async function pastSessions(workspace: Workspace): Promise<PastSession[]> {
  const { project, root } = workspace;
  const place = { root, notes: project ? allForgotten(project) : [], nowMs: project?.nowMs() ?? Date.now() };
  const chats = project ? await readFresh(project, ({ select }) => select({ kinds: ["chat"], withoutBody: true })) : [];
  const chatIds = new Set(chats.map(({ id }) => id));
  const files = new Map(transcriptFiles(workspace).map((file) => [file.key, file]));
  const fromFiles = [...files.values()].map((file): PastSession => {
    const source = chatId(file.key, 0);
    const sourceKind = chatIds.has(source) ? "chat" : "session";
    return {
      source,
      sourceKind,
      hostId: file.id,
      atMs: file.lastMs,
      steps: async () => ownSteps(place, file),
      standing: async (said) => (project ? withoutDeleted(project, file.key, said) : said),
    };
  });
  const fromChats = chats
    .filter(({ session = "" }) => !files.has(session))
    .map(({ id, instantMs }): PastSession => {
      const steps = async (): Promise<Step[]> => {
        const [chat] = (await project?.read({ depth: "none" }, ({ select }) => select({ ids: [id] }))) ?? [];
        return messagesIn(chat?.body ?? "").map(({ by, text }) => ({ type: by, text: typedText(text) }));
      };
      return { source: id, sourceKind: "chat", atMs: instantMs, steps, standing: async (said) => said };
    });
  return [...fromFiles, ...fromChats];
}

async function saidOccurrences(origin: Origin, { text, atMs, isRefusal, refused }: Said): Promise<Occurrence[]> {
  const base = { ...origin, by: "person", atMs: atMs ?? origin.atMs } as const;
  if (isRefusal) return [{ ...base, sort: "refusal", text, command: refused }];
  // A prompt that ends in a colon only introduces a pasted document.
  const isShort = text.length <= MAX_PROMPT_CHARS && !text.endsWith(":");
  if (!standingInstructions(text).length) return isShort ? [{ ...base, sort: "prompt", text }] : [];
  const instructions = isShort ? [text] : standingInstructions(await scrubbed(text));
  return instructions.map((each) => ({ ...base, sort: "instruction", text: copyText(each) }));
}

export interface Past {
  /** Their secrets have not been removed yet. */
  occurrences: Occurrence[];
  counts: Learned["read"];
}

async function readSession(
  { steps, standing, hostId, ...origin }: PastSession,
  past: Past,
  seen: Set<string>,
): Promise<void> {
  const found: Occurrence[] = [];
  const { words, add } = ownWordsReader((step, command) => {
    if (!command) return;
    const base = { ...origin, sort: "error", by: "agent", atMs: step.atMs ?? origin.atMs } as const;
    for (const { key, text } of errorLines(step.text))
      found.push({
        ...base,
        key: copyText(key),
        text: copyText(text),
        command: copyText(command.slice(0, MAX_COMMAND_CHARS)),
      });
  });
  for (const step of await steps()) add(step);
  const said = await standing(worthKeeping(words.said));
  for (const each of said) found.push(...(await saidOccurrences(origin, each)));
  // A fork of a session starts with a copy of its messages, times included.
  const markOf = ({ atMs, text }: Occurrence): string => `${atMs} ${text}`;
  past.occurrences.push(...found.filter((each) => each.atMs === origin.atMs || !seen.has(markOf(each))));
  for (const each of found) seen.add(markOf(each));
  past.counts.compactions += words.compactions;
  if (words.remains)
    past.counts.dropped += lostTo(words.remains, words.said).filter((each) => said.includes(each)).length;
}

async function readReverts({ root, project }: Workspace, past: Past): Promise<void> {
  const git = project?.config.gitHistory === false ? undefined : findGit(root);
  const commits = (git && logCommits({ git, root }, "HEAD", MAX_COMMITS, GIT_WAIT_MS)) ?? [];
  past.counts.commits = commits.length;
  for (const commit of commits) {
    const lesson = lessonIn(commit);
    if (!lesson?.text || !lesson.change) continue;
    const text = oneLine(await scrubbed(commit.message)).slice(0, MAX_PROMPT_CHARS);
    const origin = { source: commit.hash.slice(0, 10), sourceKind: "commit", atMs: Date.parse(commit.date) } as const;
    past.occurrences.push({ ...origin, sort: "revert", by: "person", text });
  }
}

/** It holds one session in memory at a time, and of the others only their short prompts and error lines. */
export async function readPast(workspace: Workspace): Promise<Past> {
  const sessions = await pastSessions(workspace);
  const past: Past = { occurrences: [], counts: { sessions: sessions.length, commits: 0, compactions: 0, dropped: 0 } };
  const seen = new Set<string>();
  for (const [index, session] of sessions.entries()) {
    await readSession(session, past, seen);
    workspace.onProgress?.(index + 1, sessions.length);
  }
  await readReverts(workspace, past);
  return past;
}
