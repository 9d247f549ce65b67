// Finds a prompt's goal and standing instructions, and answers requests to remember or forget.

import type { Project } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { STATEMENT_KINDS } from "../../core/records/record.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { sessions } from "../../core/store/topics.ts";
import { isPersonal, type MemoryRequest, memoryRequest } from "../../core/text/cues.ts";
import { parseQuery } from "../../core/text/query.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import { subjectOf } from "../../core/text/subject.ts";
import { isChatter } from "../search/recall/gate.ts";
import { recordsAbout } from "../search/retrieve.ts";
import { requestIn } from "../sessions/digest.ts";
import { allUnsaved, endInstructions, noteInstructions } from "../sessions/instructions.ts";
import { CHANGE_OF_MIND, retractionIn, reverses } from "../sessions/own-words.ts";
import { commandPointer, saveRequest, sendRequest } from "./requests.ts";
import type { HookTurn } from "./turn.ts";

const MAX_MATCHING = 4;
const GOAL_SEARCH_CHARS = 5000;
/** A prompt longer than this always counts as work. */
const MAX_CHATTER_CHARS = 80;

/** The parts of a prompt that are kept, without their secrets. */
export interface PromptFindings {
  instructions: string[];
  goal?: string | undefined;
}

/** This runs before the turn's transaction, because removing secrets is asynchronous. Most prompts have nothing to keep. */
export async function readPrompt(project: Project, sessionKey: string, prompt: string): Promise<PromptFindings> {
  const needsGoal = !project.withState((state) => sessions.get(state, sessionKey)?.goal);
  if (!standingInstructions(prompt).length) {
    const goal = needsGoal ? requestIn(await scrubbed(prompt.slice(0, GOAL_SEARCH_CHARS))) : undefined;
    return { instructions: [], goal };
  }
  const clean = await scrubbed(prompt);
  return { instructions: standingInstructions(clean), goal: needsGoal ? requestIn(clean) : undefined };
}

/** Finds the instructions and statements that a request to remember or forget may mean. */
function findMatching({ project, reader, state }: HookTurn, request: MemoryRequest, except: readonly string[]) {
  const subject = subjectOf(request.subject);
  const instructions = allUnsaved(project, reader, state)
    .filter(
      ({ id, text }) => !except.includes(id) && subject.terms.some((term) => subjectOf(text).terms.includes(term)),
    )
    .map(({ id, text }) => ({ id, kind: "the user's words", title: text }));
  const records = recordsAbout(reader, subject.terms, { kinds: STATEMENT_KINDS, liveAtMs: reader.nowMs });
  const near = records
    .filter(({ score }) => score.total >= (records[0]?.score.total ?? 0) / 2)
    .map(({ record }) => record);
  return [...instructions.slice(-2), ...near].slice(0, MAX_MATCHING);
}

/** Notes the goal and any standing instruction, and answers "remember that" and "forget that". */
export function notePrompt(turn: HookTurn, prompt: string, { instructions, goal }: PromptFindings): void {
  const { session, reader } = turn;
  session.prompts++;
  session.goal ??= goal;
  if (prompt.length > MAX_CHATTER_CHARS || !isChatter(parseQuery(prompt).terms)) session.workedMs = reader.nowMs;
  const ids = noteInstructions(turn.state, turn.sessionKey, instructions, reader.nowMs);
  const request = memoryRequest(prompt);
  const retraction = retractionIn(prompt);
  const isTakenBack = (text = ""): boolean =>
    !instructions.includes(text) &&
    Boolean(retraction?.takesBack(text, session.latestNoted?.includes(derivedId(text)) ?? false));
  if (retraction) endInstructions(turn.state, ({ text }) => isTakenBack(text));
  if (CHANGE_OF_MIND.test(prompt))
    endInstructions(turn.state, ({ text = "" }) => !instructions.includes(text) && reverses(prompt, text));
  session.latestNoted = instructions.map(derivedId);
  const records = request ? findMatching(turn, request, ids) : [];
  // "Forget the tests, just ship it" is not about memory.
  if (request && (records.length || request.verb === "remember" || /forget that|忘/i.test(prompt)))
    sendRequest(turn, commandPointer(request.verb, records, isPersonal(prompt)));
  else if (ids.length) {
    const unsaved = allUnsaved(turn.project, reader, turn.state).flatMap(({ id }) => (ids.includes(id) ? id : []));
    if (unsaved.length) sendRequest(turn, saveRequest(unsaved, instructions.every(isPersonal)));
  }
}
