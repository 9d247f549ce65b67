// Has a model read what is new, a request at a time, until the token cap is reached.
import { countTokens } from "../../core/budget/tokens.ts";
import { ask } from "../../core/models/ask.ts";
import type { ModelEndpoint } from "../../core/models/endpoint.ts";
import type { Project } from "../../core/project/project.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import type { Synthesis } from "./api.ts";
import { claimsIn, INSTRUCTIONS, questionOf, statementLine } from "./question.ts";
import { summaryEntries } from "./summary.ts";
import { type Reading, type Stretch, unreadOf, unreadSources } from "./unread.ts";

const MAX_REQUEST_TOKENS = 8000;
const MAX_ANSWER_TOKENS = 2000;
/** A model that has answered this many requests in a row with nonsense is not asked again in this run. */
const MAX_MALFORMED = 2;

/** Takes from the front of the queue what fits. A source that is cut stays there, to go on in the next request. */
async function nextStretches(project: Project, queue: string[], roomTokens: number): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  let leftTokens = roomTokens;
  for (let id = queue[0]; id; id = queue[0]) {
    const stretch = await project.read({ depth: "none" }, (reader) =>
      project.withState((state) => unreadOf(reader, state, "model", id)),
    );
    const statements = [];
    for (const statement of stretch?.statements ?? []) {
      const clean = { ...statement, text: await scrubbed(statement.text) };
      leftTokens -= countTokens(statementLine(clean)) + 1;
      if (leftTokens < 0) break;
      statements.push(clean);
    }
    if (stretch && (statements.length || leftTokens >= 0)) stretches.push({ ...stretch, statements });
    if (leftTokens < 0) break;
    queue.shift();
  }
  return stretches;
}

/** Each answer is kept as it arrives, so a failure loses nothing. Returns the failure, if one ended the run. */
export async function readByModel(
  project: Project,
  endpoint: ModelEndpoint,
  capTokens: number,
  keep: (reading: Reading) => Promise<void>,
): Promise<{ tally: NonNullable<Synthesis["model"]>; failure: MemoryError | undefined }> {
  const unread = (): Promise<string[]> =>
    project.read({ depth: "none" }, (reader) =>
      project.withState((state) => unreadSources(reader, state, "model").map(({ id }) => id)),
    );
  let queue = await unread();
  let [tokens, discarded, malformed] = [0, 0, 0];
  let failure: MemoryError | undefined;
  const maxOutputTokens = Math.min(MAX_ANSWER_TOKENS, Math.floor(Math.min(endpoint.windowTokens, capTokens) / 4));
  while (queue.length && malformed < MAX_MALFORMED) {
    const lines = await project.read({ depth: "none" }, (reader) => summaryEntries(project, reader));
    const summary = lines.filter(({ isEdited, withheld }) => !isEdited && !withheld);
    const requestTokens = Math.min(MAX_REQUEST_TOKENS, Math.floor(endpoint.windowTokens * 0.9), capTokens - tokens);
    const stretches = await nextStretches(
      project,
      queue,
      requestTokens - maxOutputTokens - countTokens(INSTRUCTIONS + questionOf([], summary)),
    );
    if (!stretches.length) {
      if (queue.length && !tokens)
        failure = new MemoryError(
          "model-no-room",
          `A request of ${requestTokens} tokens has no room for the next passage.`,
          {
            hint: `Raise ${requestTokens === capTokens ? "synthesisTokens" : "model.windowTokens"}.`,
          },
        );
      break;
    }
    const statements = stretches.flatMap((stretch) => stretch.statements);
    const prompt = questionOf(statements, summary);
    let found: ReturnType<typeof claimsIn> = { claims: [], discarded: 0 };
    try {
      if (statements.length) {
        const answer = await ask(endpoint, { system: INSTRUCTIONS, prompt, maxOutputTokens });
        tokens += Math.max(answer.tokens, countTokens(INSTRUCTIONS + prompt + answer.text));
        found = claimsIn(await scrubbed(answer.text), statements);
      }
    } catch (error) {
      if (!(error instanceof MemoryError)) throw error;
      failure = error;
      break;
    }
    if (found) {
      [discarded, malformed] = [discarded + found.discarded, 0];
      await keep({ method: "model", stretches, claims: found.claims });
    } else {
      // These may be what it cannot answer, so they do not hold up the others.
      queue = queue.filter((id) => !stretches.some(({ source }) => source.id === id));
      malformed++;
      failure = new MemoryError(
        "model-malformed",
        `${endpoint.name} did not answer with the list that it was asked for.`,
        { hint: "Try again, or with a larger model." },
      );
    }
  }
  return { tally: { name: endpoint.name, tokens, discarded, unread: (await unread()).length }, failure };
}
