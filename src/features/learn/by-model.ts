// Has a model read the evidence that is new to it, one request at a time, until the token cap is reached.
import { countTokens } from "../../core/budget/tokens.ts";
import { ask } from "../../core/models/ask.ts";
import { askForLessThinking } from "../../core/models/dialect.ts";
import type { ModelEndpoint } from "../../core/models/endpoint.ts";
import type { Project } from "../../core/project/project.ts";
import { withThousands } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { workspaceOf } from "../sessions/transcripts.ts";
import type { Synthesis } from "./api.ts";
import type { Claim } from "./claim.ts";
import { type Group, groupsOf } from "./evidence.ts";
import { freshGroups, markGiven, notGiven } from "./fresh.ts";
import { readPast } from "./past.ts";
import { claimsIn, evidenceJson, INSTRUCTIONS, questionOf } from "./question.ts";
import { summaryEntries } from "./summary.ts";

const MAX_QUESTION_TOKENS = 6000;
/** An answer gets more than this only after one has been cut off. */
const USUAL_ANSWER_TOKENS = 2000;
/** A model that has answered this many requests in a row with nonsense is not asked again in this run. */
const MAX_MALFORMED = 2;

/** Takes as much as fits from the front of the queue. */
function nextBatch(queue: Group[], roomTokens: number): Group[] {
  let leftTokens = roomTokens;
  const end = queue.findIndex((group) => {
    leftTokens -= countTokens(evidenceJson(group)) + 1;
    return leftTokens < 0;
  });
  return queue.splice(0, end < 0 ? queue.length : end);
}

/** Each answer is kept as it arrives, so a failure loses nothing. Returns the failure, if one ended the run. */
export async function readByModel(
  project: Project,
  settings: ModelEndpoint,
  capTokens: number,
  keep: (claims: Claim[], sources: string[]) => Promise<void>,
): Promise<{ tally: NonNullable<Synthesis["model"]>; failure: MemoryError | undefined }> {
  const onWait = (message: string): void =>
    project.warn({ code: "model-waiting", path: "synthesis", message, fix: "Ctrl-C stops, and loses nothing." });
  // A synthesis is slow in any case, and hooks run it in the background.
  const endpoint = { ...settings, canWait: true, onWait: project.caller.canWait ? onWait : undefined };
  const { occurrences } = await readPast(workspaceOf(project));
  const queue: Group[] = [];
  for await (const group of freshGroups(project, notGiven(project, "model", groupsOf(occurrences)))) queue.push(group);
  const tally = { name: endpoint.name, tokens: 0, discarded: 0, unread: queue.length };
  let malformed = 0;
  let failure: MemoryError | undefined;
  const limitTokens = Math.min(endpoint.windowTokens, capTokens);
  const limitName = limitTokens === capTokens ? "synthesisTokens" : "model.windowTokens";
  const mostAnswerTokens = Math.floor(limitTokens / 2);
  let maxOutputTokens = Math.min(USUAL_ANSWER_TOKENS, Math.floor(limitTokens / 4));
  while (queue.length && malformed < MAX_MALFORMED) {
    const lines = await project.read({ depth: "none" }, (reader) => summaryEntries(project, reader));
    const summary = lines.filter(({ isEdited, withheld }) => !isEdited && !withheld);
    const requestTokens = Math.min(
      MAX_QUESTION_TOKENS + maxOutputTokens,
      Math.floor(endpoint.windowTokens * 0.9),
      capTokens - tally.tokens,
    );
    const batch = nextBatch(
      queue,
      requestTokens - maxOutputTokens - countTokens(INSTRUCTIONS + questionOf([], summary)),
    );
    if (!batch.length) {
      const hint = `Raise ${requestTokens === capTokens ? "synthesisTokens" : "model.windowTokens"}.`;
      const message = `A request of ${requestTokens} tokens has no room for the next passage.`;
      return { tally, failure: tally.tokens ? failure : new MemoryError("model-no-room", message, { hint }) };
    }
    const prompt = questionOf(batch, summary);
    const answer = await ask(endpoint, { system: INSTRUCTIONS, prompt, maxOutputTokens }).catch((error: unknown) =>
      error instanceof MemoryError ? error : Promise.reject(error),
    );
    if (answer instanceof MemoryError) return { tally, failure: answer };
    tally.tokens += Math.max(answer.tokens, countTokens(INSTRUCTIONS + prompt + answer.text));
    const remarks = batch.map(({ example }) => example);
    const found = claimsIn(await scrubbed(answer.text), remarks);
    if (!found && answer.isCut) {
      const spent = answer.text.trim() ? "before the end of its answer" : "on thinking, and gave no answer";
      const message = `${endpoint.name} used up its ${withThousands(maxOutputTokens)} tokens ${spent}.`;
      failure = new MemoryError("model-no-room", message, {
        hint: `Raise ${limitName}, or use a model that thinks less.`,
      });
      queue.unshift(...batch);
      if (askForLessThinking(endpoint)) continue;
      if (maxOutputTokens === mostAnswerTokens) break;
      maxOutputTokens = Math.min(2 * maxOutputTokens, mostAnswerTokens);
      continue;
    }
    // Evidence that drew a bad answer may be its cause, so it waits for the next run and does not hold up the rest.
    if (!found) {
      malformed++;
      const message = `${endpoint.name} did not answer with the list that it was asked for.`;
      failure = new MemoryError("model-malformed", message, { hint: "Try again, or with a larger model." });
      continue;
    }
    malformed = 0;
    if (failure?.code === "model-no-room") failure = undefined;
    tally.discarded += found.discarded;
    tally.unread -= batch.length;
    await keep(
      found.claims,
      remarks.map(({ source }) => source),
    );
    markGiven(project, "model", batch);
  }
  return { tally, failure };
}
