import { generateText } from "ai";
import type { ModelEndpoint } from "./endpoint.ts";
import { modelFailure } from "./failure.ts";
import { languageModel } from "./language.ts";

/** One question and its whole answer. `tokens` is 0 if the endpoint does not say. */
export async function ask(
  endpoint: ModelEndpoint,
  question: { system: string; prompt: string; maxOutputTokens: number },
): Promise<{ text: string; tokens: number }> {
  try {
    const { text, usage } = await generateText({
      ...question,
      model: languageModel(endpoint),
      timeout: endpoint.timeoutMs,
    });
    return { text, tokens: usage.totalTokens ?? 0 };
  } catch (error) {
    throw modelFailure(error, endpoint);
  }
}
