// Answers one event of an agent's session, in the same way for every host. It brings the index up to date, then takes
// a turn inside one transaction: load the session, run the event's handler (handlers.ts), and save the session.

import { isBeforeTool } from "../../core/hosts/common-hooks.ts";
import type { Host, HostEvent, Reply } from "../../core/hosts/host.ts";
import { sessionKey } from "../../core/hosts/hosts.ts";
import { readSteps } from "../../core/hosts/transcript.ts";
import { typedText } from "../../core/hosts/typed.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { guardingDecisionFiles } from "../../core/store/cache/guards.ts";
import { pathsOf } from "../../core/store/cache/queries.ts";
import { changedFiles } from "../../core/store/cache/scan.ts";
import { ownPlace } from "../../core/store/relatives.ts";
import type { State } from "../../core/store/state.ts";
import { type Sent, sessions, windows } from "../../core/store/topics.ts";
import { shortenPrompt } from "../../core/text/prose.ts";
import { trackingSeen } from "../brief/gather.ts";
import { readerFor } from "../brief/imported-rules.ts";
import { saveEvents } from "../guards/events.ts";
import type { ShellLine } from "../guards/shell/line.ts";
import { syncLessons } from "../search/history/sync.ts";
import { parentOfFork } from "../sessions/forks.ts";
import { newSession } from "../sessions/session-state.ts";
import { noteEvent } from "./duplicates.ts";
import { verdictOnCall } from "./guarding/before-call.ts";
import { startGuarding } from "./guarding/watch.ts";
import { handleEvent } from "./handlers.ts";
import { type PromptFindings, readPrompt } from "./prompt.ts";
import { sendWordsAlone } from "./start.ts";
import { carriesText, type HookTurn, type LostWords, pathsNamedBy, projectPaths, replyOf } from "./turn.ts";
import { afterStop, beforeStart, followBranches } from "./upkeep.ts";

/** The time allowed for indexing at each depth. It keeps a hook under two seconds, even with an empty index. */
const INDEXING_MS = { files: 900, folders: 500 };
/** The time allowed for reading the commits that are new since the last hook. */
const HISTORY_MS = 250;
const PROMPT_END_CHARS = 20_000;

/** Thrown to roll back a turn that quoted files which have been edited since they were indexed. */
class StaleFilesError extends Error {
  files: string[];

  constructor(files: string[]) {
    super();
    this.files = files;
  }
}

interface TurnInput {
  project: Project;
  host: Host;
  event: HostEvent;
  findings: PromptFindings | undefined;
  shellLine: ShellLine | undefined;
  hasLessons: boolean;
  lostWords: LostWords | undefined;
  /** Whether to check that the quoted records still match their files. */
  checksQuoted: boolean;
}

/** A reply, with its turn if the guards had a say in it. */
type TakenTurn = Reply & { turn?: HookTurn };

/** Loads the session and the agent's window from the state, or starts new ones. */
function beginTurn(input: Omit<TurnInput, "findings" | "checksQuoted">, reader: Reader, state: State): HookTurn {
  const { project, host, event, shellLine, hasLessons, lostWords } = input;
  const key = sessionKey(host, event.session);
  const place = {
    worktree: project.places.worktree,
    branch: project.branch(),
    folder: event.folders[0] ?? project.places.root,
  };
  const stored = sessions.get(state, key);
  const parent = stored ? undefined : parentOfFork(state, host, event, place.worktree, reader.nowMs);
  const session = { ...(stored ?? newSession(place, reader.nowMs)), ...place };
  if (parent) session.forkedMs = reader.nowMs;
  if (!event.agent) session.transcript = event.transcript ?? session.transcript;
  session.isAttended = event.attended ?? session.isAttended;
  const startsEmpty = event.type === "start" && event.source !== "resume";
  const storedWindow = startsEmpty ? undefined : windows.get(state, windowKey(parent ?? key, event));
  const window = storedWindow ?? { records: {}, passedOver: {} };
  return {
    project,
    reader: trackingSeen(readerFor(project, reader, host, place.folder)),
    state,
    host,
    event,
    shellLine,
    newSteps: [],
    applying: [],
    hasLessons,
    lostWords,
    sessionKey: key,
    session,
    window,
    isNewWindow: !storedWindow,
    texts: window.held && carriesText(event) ? [window.held] : [],
    isRefusal: false,
    guardEvents: [],
    notices: [],
  };
}

/** The main agent and each subagent have a window of their own. */
function windowKey(session: string, event: HostEvent): string {
  return `${session}/${event.agent ?? ""}`;
}

/**
 * Saving a file in place does not change its folder's time, so a check of folders misses it. This checks the files of
 * the records that this turn quotes, of the decisions that were sent earlier, and before a call of those that are guards.
 */
function checkQuotedFiles(
  { project, reader, window, event }: HookTurn,
  sentBefore: Readonly<Record<string, Sent>>,
): void {
  const ids = Object.entries(window.records)
    .filter(([id, sent]) => sent !== sentBefore[id] || sent.path.includes("/decisions/"))
    .map(([id]) => id);
  const guarding = isBeforeTool(event) ? guardingDecisionFiles(reader.cache) : [];
  const files = changedFiles(reader.cache, project.places, [...pathsOf(reader.cache, ids), ...guarding]);
  if (files.length) throw new StaleFilesError(files);
}

/** Saves the session and the window, and gives the reply. */
function finishTurn(turn: HookTurn): Reply {
  const { state, event, window, reader } = turn;
  const reply = replyOf(turn);
  sessions.set(state, turn.sessionKey, turn.session, reader.nowMs);
  windows.set(state, windowKey(turn.sessionKey, event), window, reader.nowMs);
  return reply;
}

/** Guards hold even where nothing else is done: a retry can look like a duplicate, and a batch can lock the state. */
function onlyGuards(turn: HookTurn): TakenTurn | undefined {
  return isBeforeTool(turn.event) ? { notices: [], ...verdictOnCall(startGuarding(turn)), turn } : undefined;
}

/** Returns `undefined` if the event is a duplicate. */
function takeTurn(input: TurnInput, reader: Reader, state: State, isKept: boolean): TakenTurn | undefined {
  const turn = beginTurn(input, reader, state);
  // If the state cannot be saved, only briefs are sent. Any other text would be repeated at every event.
  if (!isKept && input.event.type !== "start" && input.event.type !== "subagent")
    return onlyGuards(turn) ?? { notices: [] };
  const isSecond = input.event.type === "start" && input.event.isSecond;
  const heard = noteEvent(turn);
  if (heard !== "first") {
    sessions.update(state, turn.sessionKey, turn.session);
    return heard === "repeat" ? onlyGuards(turn) : undefined;
  }
  if (isSecond) {
    sendWordsAlone(turn);
    // The window is the first hook's to save.
    sessions.set(state, turn.sessionKey, turn.session, reader.nowMs);
    return { context: turn.texts[0], notices: [] };
  }
  const sentBefore = { ...turn.window.records };
  handleEvent(turn, input.findings);
  if (input.checksQuoted) checkQuotedFiles(turn, sentBefore);
  return { ...finishTurn(turn), turn };
}

async function readShellLine(event: HostEvent): Promise<ShellLine | undefined> {
  const { command } = (event.type === "after-tool" && event.shell) || (event.type === "before-command" && event) || {};
  return command === undefined ? undefined : (await import("../guards/shell/parse.ts")).parseShell(command);
}

/** Whether this event follows a compaction. A host that gives no sign of one has it in its transcript's new lines. */
function followsCompaction(
  project: Project,
  { transcript: format, isBriefedLate }: Host,
  key: string,
  event: HostEvent,
): boolean {
  if (event.agent || !carriesText(event)) return false;
  if (event.type === "start") return event.source === "compaction";
  const session = project.withState((state) => sessions.get(state, key));
  if (!session || (session.wordsOwed ?? 0) > 0) return session !== undefined;
  const path = event.transcript ?? session.transcript;
  if (!isBriefedLate || !format || !path) return false;
  for (const step of readSteps(format, path, structuredClone(session.cursor)))
    if (step.type === "compaction") return true;
  return session.meter.compactions > session.compactions;
}

/** This runs before the turn's transaction, because removing secrets is asynchronous. */
async function readLostWords(project: Project, host: Host, key: string, event: HostEvent): Promise<LostWords> {
  const { assembleOwnWords, lostWords } = await import("./own-words.ts");
  const said = await lostWords(project, host, key, event);
  return (turn, brief, budget) => assembleOwnWords(turn, said, brief, budget);
}

export async function respond(project: Project, host: Host, given: HostEvent): Promise<Reply> {
  const event =
    given.type === "prompt" ? { ...given, text: typedText(shortenPrompt(given.text, PROMPT_END_CHARS)) } : given;
  const key = sessionKey(host, event.session);
  if (event.type === "summary") {
    (await import("./own-words.ts")).noteSummary(project, host, key, event, event.text);
    return { notices: [] };
  }
  const lostWords = followsCompaction(project, host, key, event)
    ? await readLostWords(project, host, key, event)
    : undefined;
  const isTypedPrompt = event.type === "prompt" && event.text && !event.agent;
  const findings = isTypedPrompt ? await readPrompt(project, key, event.text) : undefined;
  const shellLine = await readShellLine(event);

  // A start or a stop has time to check every file. The frequent events check only the folders.
  const checksAllFiles = event.type === "start" || event.type === "stop";
  const deadlineMs = Date.now() + INDEXING_MS[checksAllFiles ? "files" : "folders"];
  if (event.type === "start") await beforeStart(project);
  if (checksAllFiles) await checkAllFiles(project, deadlineMs);
  if (checksAllFiles) await followBranches(project);
  if (event.type === "stop")
    event.answer ??= await (await import("./guarding/answer.ts")).answerInTranscript(project, host, event);

  const touched = projectPaths({ project, event }, [".", ...pathsNamedBy(event)]);
  const attempt = (staleFiles?: string[]): Promise<ReturnType<typeof takeTurn>> =>
    project.read(
      { depth: checksAllFiles ? "none" : "folders", files: staleFiles, touched, deadlineMs },
      async (reader) => {
        const hasLessons = await syncLessons(project, reader.cache, HISTORY_MS);
        return project.withState((state, isKept) => {
          const checksQuoted = !checksAllFiles && !staleFiles;
          return takeTurn(
            { project, host, event, findings, shellLine, hasLessons, lostWords, checksQuoted },
            reader,
            state,
            isKept,
          );
        });
      },
    );
  const taken = await attempt().catch((error: unknown) => {
    if (error instanceof StaleFilesError) return attempt(error.files);
    throw error;
  });
  if (!taken) return { notices: [] };
  const { turn, ...own } = taken;
  await saveEvents(project, turn?.guardEvents ?? []);
  const isInPackage = turn && ownPlace(project.places) !== "";
  const reply = isInPackage ? await (await import("./guarding/outside.ts")).guardOutside(turn, own) : own;

  if (event.type === "stop" || event.type === "before-compaction") await afterStop(project, key, event);
  // This host sends no event after a compaction, so the new brief is made now and held for the next event.
  if (event.type === "before-compaction" && event.isFinal)
    return respond(project, host, { ...event, type: "start", source: "compaction", isMute: true });
  return reply;
}

/** Answers for a project whose folder a stash has taken. Only its guards hold, and no file of it may be written. */
export async function respondWithGuards(project: Project, host: Host, event: HostEvent): Promise<Reply> {
  const { guardEvent } = await import("./guarding/guards-alone.ts");
  const shellLine = await readShellLine(event);
  const input = { project, host, event, shellLine, hasLessons: false, lostWords: undefined };
  const { reply, events } = await project.read(
    { depth: "folders", deadlineMs: Date.now() + INDEXING_MS.folders },
    (reader) =>
      project.withState((state) => {
        const turn = beginTurn(input, reader, state);
        // A second delivery of a call must not pass for the agent's retry.
        if (noteEvent(turn) === "copy") return { reply: { notices: [] }, events: [] };
        guardEvent(startGuarding(turn));
        return { reply: finishTurn(turn), events: turn.guardEvents };
      }),
  );
  await saveEvents(project, events);
  if (events.length)
    project.warn({
      code: "stashed",
      path: MEMORY_FOLDER,
      message: "A stash has this folder, so only its guards hold.",
      fix: "Bring it back with `git stash pop`, or end them by dropping that stash.",
    });
  return reply;
}
