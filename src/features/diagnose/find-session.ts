// Finds sessions, both those that the hooks saw and those known only from a host's transcript.

import { resolve } from "node:path";
import { MARK } from "../../core/budget/entries.ts";
import { conversationKey, hostOf, LIBRARY_HOST } from "../../core/hosts/hosts.ts";
import type { Step } from "../../core/hosts/steps.ts";
import { firstLines, readSteps, transcriptExtent } from "../../core/hosts/transcript.ts";
import { allForgotten } from "../../core/project/forgotten/notes.ts";
import { forgottenFilter } from "../../core/project/forgotten/steps.ts";
import type { Project } from "../../core/project/project.ts";
import { findByPrefix } from "../../core/records/by-prefix.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import { sortingMs } from "../../core/records/times.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { receiptsOf, withCauses } from "../../core/store/receipts.ts";
import { conversations, type StoredSession, sessions } from "../../core/store/topics.ts";
import { stepsOf } from "../sessions/conversations.ts";
import { newSession } from "../sessions/session-state.ts";
import { READABLE, transcriptFile, transcriptFiles, type Workspace } from "../sessions/transcripts.ts";
import { projectTest } from "../sessions/whereabouts.ts";
import { type Delivery, deliveriesOf } from "./deliveries.ts";
import { type History, historyOf, type Watch } from "./history.ts";

const MAX_CONVERSATIONS = 1000;

export interface KnownSession {
  key: string;
  id: string;
  host: string;
  transcript: string | undefined;
  lastMs: number;
  /** Set if the person named the transcript's file. It is then read whichever project it belongs to. */
  isNamedFile?: boolean;
  /** Absent if no hook ran in it. */
  hooked?: StoredSession & { lastMs: number };
}

interface Evidence {
  history: History | undefined;
  deliveries: Delivery[];
}

function hookedSessions({ project }: Workspace): KnownSession[] {
  return (project?.withState((state) => sessions.list(state)) ?? []).map(({ key, atMs, value }) => {
    const [host = "", ...id] = key.split(":");
    return {
      key,
      host,
      id: id.join(":"),
      transcript: value.transcript,
      lastMs: atMs,
      hooked: { ...value, lastMs: atMs },
    };
  });
}

function assembledSessions({ project }: Workspace): KnownSession[] {
  return (project?.withState((state) => conversations.latest(state, MAX_CONVERSATIONS, project.nowMs())) ?? []).map(
    ({ key: id, atMs, value }) => {
      const { worktree, startedMs, cut, receipt, sizes, goal, length = sizes.length } = value;
      const session = newSession({ worktree, branch: "", folder: "" }, startedMs);
      const meter = {
        ...session.meter,
        messages: length,
        tokens: receipt.usedTokens,
        windowTokens: receipt.budgetTokens,
      };
      const hooked = { ...session, goal, meter, compactions: Number(cut > 0), lastMs: atMs };
      return { key: conversationKey(id), id, host: LIBRARY_HOST, transcript: undefined, lastMs: atMs, hooked };
    },
  );
}

/** Newest first. `count` bounds how many of each host's transcripts are opened. */
export function knownSessions(workspace: Workspace, count: number): KnownSession[] {
  const known = new Map(
    [...hookedSessions(workspace), ...assembledSessions(workspace)].map((session) => [session.key, session]),
  );
  for (const found of transcriptFiles(workspace, count)) {
    const hooked = known.get(found.key);
    known.set(found.key, hooked ? { ...hooked, transcript: hooked.transcript ?? found.transcript } : found);
  }
  const nowMs = workspace.project?.nowMs() ?? Date.now();
  return [...known.values()].reverse().sort((a, b) => sortingMs(b.lastMs, nowMs) - sortingMs(a.lastMs, nowMs));
}

function fromFile(workspace: Workspace, written: string): KnownSession {
  const path = resolve(workspace.cwd, written);
  const hint = `Give a transcript of ${READABLE.map(({ name }) => name).join(", ")}, or leave it out to use this folder's latest.`;
  if (!statIfPresent(path)?.isFile()) throw new MemoryError("not-found", `There is no file ${written}.`, { hint });
  const host = READABLE.find(({ format }) =>
    firstLines(path, 200, format.source).some((line) => format.recognises(line)),
  );
  if (!host)
    throw new MemoryError("not-a-transcript", `${written} is not a transcript that memslip can read.`, { hint });
  const found = transcriptFile(host, path);
  const hooked = hookedSessions(workspace);
  return {
    ...(hooked.findLast(({ transcript }) => transcript === path) ??
      hooked.find(({ key }) => key === found.key) ??
      found),
    transcript: path,
    isNamedFile: true,
  };
}

function byId(workspace: Workspace, ref: string): KnownSession {
  return findByPrefix(knownSessions(workspace, 1000), ref, {
    noun: "session",
    idsOf: ({ id, key }) => [id, key],
    adviceFor: () => ({
      hint: "See them with `memslip sessions`.",
      action: { operation: "sessions", input: {} },
      plain: "See the list of sessions.",
    }),
  });
}

/** Finds the session that is named, or else the caller's own, or else the latest in this worktree. */
export function findSession(
  workspace: Workspace,
  named: { session?: string | undefined; transcript?: string | undefined },
): KnownSession | undefined {
  if (named.session && named.transcript)
    throw usageError("A session and a transcript were both given.", "Give one of them.");
  if (named.transcript) return fromFile(workspace, named.transcript);
  if (named.session) return byId(workspace, named.session);
  const here = knownSessions(workspace, 3).filter(
    ({ hooked }) => !hooked || hooked.worktree === workspace.project?.places.worktree,
  );
  return here.find(({ key, id }) => [key, id].includes(workspace.project?.caller.session ?? "")) ?? here[0];
}

function assembledEvidence(project: Project, { id, lastMs }: KnownSession, watch: Watch | undefined): Evidence {
  return project.withState((state) => {
    const conversation = conversations.get(state, id);
    if (!conversation) return { history: undefined, deliveries: [] };
    const history = historyOf(stepsOf(state, id, conversation), watch);
    const { messages: message, compactions } = history.meter;
    // No host stands between the assembler and the model.
    return {
      history,
      deliveries: [
        { ...withCauses(conversation.receipt), atMs: lastMs, lead: MARK, message, compactions, arrived: "whole" },
      ],
    };
  });
}

/** Blanks the steps that belong to another project or have been forgotten. They are still counted, since they took up the window. */
function* shownSteps({ project, root }: Workspace, session: KnownSession, steps: Iterable<Step>): Generator<Step> {
  const isHere = projectTest(root);
  const forgotten = project && forgottenFilter(allForgotten(project), session.key, project.nowMs());
  for (const step of steps) {
    const isHidden = !(session.isNamedFile || isHere(step)) || forgotten?.isForgotten(step);
    if (isHidden && "text" in step && step.type !== "injected") yield { ...step, text: "" };
    else if (isHidden && step.type === "tool") yield { ...step, command: undefined };
    else yield forgotten?.blankStep(step) ?? step;
  }
}

function transcriptSteps(workspace: Workspace, session: KnownSession): Iterable<Step> | undefined {
  const format = hostOf(session.key)?.transcript;
  const path = session.transcript;
  return format && path && transcriptExtent(format, path)?.size
    ? shownSteps(workspace, session, readSteps(format, path))
    : undefined;
}

/** The steps from which `evidenceOf` makes a session's history. */
export function stepsIn(workspace: Workspace, session: KnownSession): Iterable<Step> {
  const { project } = workspace;
  if (!project || session.host !== LIBRARY_HOST) return transcriptSteps(workspace, session) ?? [];
  return project.withState((state) => {
    const conversation = conversations.get(state, session.id);
    return conversation ? stepsOf(state, session.id, conversation) : [];
  });
}

/** What a session's transcript and its receipts say. */
export function evidenceOf(workspace: Workspace, session: KnownSession, watch?: Watch): Evidence {
  const { project } = workspace;
  if (project && session.host === LIBRARY_HOST) return assembledEvidence(project, session, watch);
  const format = hostOf(session.key)?.transcript;
  const { key, hooked } = session;
  const steps = transcriptSteps(workspace, session);
  const history = steps && historyOf(steps, watch);
  if (history) history.meter.windowTokens ??= hooked?.meter.windowTokens;
  const receipts = project?.withState((state) => receiptsOf(state, key)) ?? [];
  return { history, deliveries: deliveriesOf(receipts, history?.arrivals, format?.omitsBrief) };
}
