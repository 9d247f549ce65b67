import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError } from "ai";
import { cut } from "../records/lines.ts";
import type { Endpoint } from "./endpoint.ts";
import { modelFailure } from "./failure.ts";
import { isOutOfCredit } from "./refusals.ts";
import { withRetries } from "./retry.ts";

/** Servers differ in which of these they give for a text that is too long. */
const REFUSALS = [400, 413, 422, 500];

/** The provider has checked that these are lists of finite numbers, but takes no notice of their `index`. */
function checkedVectors(body: unknown, count: number, dimensions: number | undefined): number[][] {
  const { data } = body as { data: { index?: number; embedding: number[] }[] };
  if (data.length !== count) throw new Error("the vectors are not one for each text");
  const vectors = data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
  if (vectors.some(({ length }) => !length)) throw new Error("a vector is empty");
  if (vectors.some(({ length }) => length !== (dimensions ?? vectors[0]?.length)))
    throw new Error("the vectors differ in length");
  return vectors;
}

/** A vector for each text, all of one length. */
export async function embed(endpoint: Endpoint, values: string[], dimensions?: number): Promise<number[][]> {
  const { name, url, key, timeoutMs } = endpoint;
  const provider = createOpenAICompatible({ name: "memslip", baseURL: url, ...(key && { apiKey: key }) });
  try {
    const { response } = await withRetries(
      endpoint,
      async () => provider.embeddingModel(name).doEmbed({ values, abortSignal: AbortSignal.timeout(timeoutMs) }),
      { isFinal: ({ statusCode = 0 }) => REFUSALS.includes(statusCode) },
    );
    return checkedVectors(response?.body, values.length, dimensions);
  } catch (error) {
    throw modelFailure(error, endpoint);
  }
}

/** Whether what `embed` threw may be the fault of one of the texts. */
export function isRefusal(error: unknown): boolean {
  const cause = error instanceof Error && error.cause;
  return APICallError.isInstance(cause) && REFUSALS.includes(cause.statusCode ?? 0) && !isOutOfCredit(cause);
}

const SHORTEST_CHARS = 300;

/** The vector of a text, or of as much of its start as the model takes. */
export async function embedStart(endpoint: Endpoint, text: string, dimensions?: number): Promise<number[]> {
  try {
    return (await embed(endpoint, [text], dimensions)).flat();
  } catch (error) {
    if (!isRefusal(error) || text.length <= SHORTEST_CHARS) throw error;
    return embedStart(endpoint, textStart(text, text.length >> 1), dimensions);
  }
}

/** Cuts a text to its start. The result never ends in half a character, which servers refuse. */
export function textStart(text: string, chars: number): string {
  return cut(text, 0, chars).toWellFormed();
}
