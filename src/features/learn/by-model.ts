// Has a model read the new chats and logs, one request at a time, until the token cap is reached.
import { countTokens } from "../../core/budget/tokens.ts";
import { ask } from "../../core/models/ask.ts";
import type { ModelEndpoint } from "../../core/models/endpoint.ts";
import type { Project } from "../../core/project/project.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import type { Synthesis } from "./api.ts";
import { claimsIn, INSTRUCTIONS, questionOf, remarkLine } from "./question.ts";
import { summaryEntries } from "./summary.ts";
import { type Excerpt, type Reading, unreadOf, unreadSources } from "./unread.ts";

const MAX_REQUEST_TOKENS = 8000;
const MAX_ANSWER_TOKENS = 2000;
/** A model that has answered this many requests in a row with nonsense is not asked again in this run. */
const MAX_MALFORMED = 2;

/** Takes as much as fits from the front of the queue. A source that is cut stays queued, and continues in the next request. */
async function nextExcerpts(project: Project, queue: string[], roomTokens: number): Promise<Excerpt[]> {
  const excerpts: Excerpt[] = [];
  let leftTokens = roomTokens;
  for (let id = queue[0]; id; id = queue[0]) {
    const excerpt = await project.read({ depth: "none" }, (reader) =>
      project.withState((state) => unreadOf(reader, state, "model", id)),
    );
    const remarks = [];
    for (const remark of excerpt?.remarks ?? []) {
      const clean = { ...remark, text: await scrubbed(remark.text) };
      leftTokens -= countTokens(remarkLine(clean)) + 1;
      if (leftTokens < 0) break;
      remarks.push(clean);
    }
    if (excerpt && (remarks.length || leftTokens >= 0)) excerpts.push({ ...excerpt, remarks });
    if (leftTokens < 0) break;
    queue.shift();
  }
  return excerpts;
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
  let tokens = 0;
  let discarded = 0;
  let malformed = 0;
  let failure: MemoryError | undefined;
  const maxOutputTokens = Math.min(MAX_ANSWER_TOKENS, Math.floor(Math.min(endpoint.windowTokens, capTokens) / 4));
  while (queue.length && malformed < MAX_MALFORMED) {
    const lines = await project.read({ depth: "none" }, (reader) => summaryEntries(project, reader));
    const summary = lines.filter(({ isEdited, withheld }) => !isEdited && !withheld);
    const requestTokens = Math.min(MAX_REQUEST_TOKENS, Math.floor(endpoint.windowTokens * 0.9), capTokens - tokens);
    const excerpts = await nextExcerpts(
      project,
      queue,
      requestTokens - maxOutputTokens - countTokens(INSTRUCTIONS + questionOf([], summary)),
    );
    if (!excerpts.length) {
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
    const remarks = excerpts.flatMap((excerpt) => excerpt.remarks);
    const prompt = questionOf(remarks, summary);
    let found: ReturnType<typeof claimsIn> = { claims: [], discarded: 0 };
    try {
      if (remarks.length) {
        const answer = await ask(endpoint, { system: INSTRUCTIONS, prompt, maxOutputTokens });
        tokens += Math.max(answer.tokens, countTokens(INSTRUCTIONS + prompt + answer.text));
        found = claimsIn(await scrubbed(answer.text), remarks);
      }
    } catch (error) {
      if (!(error instanceof MemoryError)) throw error;
      failure = error;
      break;
    }
    if (found) {
      discarded += found.discarded;
      malformed = 0;
      await keep({ method: "model", excerpts, claims: found.claims });
    } else {
      // These sources may be the cause of the bad answer, so they are skipped and do not hold up the others.
      queue = queue.filter((id) => !excerpts.some(({ source }) => source.id === id));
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
