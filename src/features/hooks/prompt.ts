// What a prompt says that is meant to last, or asks of memory.

import type { Project } from "../../core/project/project.ts";
import { STATEMENT_KINDS } from "../../core/records/record.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { sessions } from "../../core/store/topics.ts";
import { type MemoryRequest, memoryRequest } from "../../core/text/cues.ts";
import { parseQuery } from "../../core/text/query.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import { subjectOf } from "../../core/text/subject.ts";
import { isChatter } from "../search/recall/gate.ts";
import { recordsAbout } from "../search/retrieve.ts";
import { requestIn } from "../sessions/digest.ts";
import { allUnsaved, noteInstructions } from "../sessions/instructions.ts";
import { commandPointer, saveRequest } from "./requests.ts";
import { send, type Turn } from "./turn.ts";

const MAX_MATCHING = 4;

/** The parts of a prompt that are kept, without their secrets. */
export interface PromptFindings {
  instructions: string[];
  goal?: string | undefined;
}

/** Comes before the turn, since scrubbing cannot run inside a transaction. Most prompts need none. */
export async function readPrompt(project: Project, sessionKey: string, prompt: string): Promise<PromptFindings> {
  const needsGoal = !project.withState((state) => sessions.get(state, sessionKey)?.goal);
  if (!standingInstructions(prompt).length)
    return { instructions: [], goal: needsGoal ? requestIn(await scrubbed(prompt.slice(0, 5000))) : undefined };
  const clean = await scrubbed(prompt);
  return { instructions: standingInstructions(clean), goal: needsGoal ? requestIn(clean) : undefined };
}

function matching({ project, reader, state }: Turn, { subject: text }: MemoryRequest, except: readonly string[]) {
  const subject = subjectOf(text);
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
export function notePrompt(turn: Turn, prompt: string, { instructions, goal }: PromptFindings): void {
  const { session, reader } = turn;
  session.prompts++;
  session.goal ??= goal;
  if (prompt.length > 80 || !isChatter(parseQuery(prompt).terms)) session.workedMs = reader.nowMs;
  const ids = noteInstructions(turn.state, turn.sessionKey, instructions, reader.nowMs);
  const request = memoryRequest(prompt);
  const records = request ? matching(turn, request, ids) : [];
  // "Forget the tests, just ship it" is not about memory.
  if (request && (records.length || request.verb === "remember" || /forget that|忘/i.test(prompt)))
    send(turn, commandPointer(request.verb, records));
  else if (ids.length) {
    const unsaved = allUnsaved(turn.project, reader, turn.state).flatMap(({ id }) => (ids.includes(id) ? id : []));
    if (unsaved.length) send(turn, saveRequest(unsaved));
  }
}
