import { generateText } from "ai";
import type { ModelEndpoint } from "./endpoint.ts";
import { modelFailure } from "./failure.ts";
import { withLanguageModel } from "./language.ts";
import { withRetries } from "./retry.ts";

/** One question and its answer. `tokens` is 0 if the endpoint does not say, and `isCut` means that the answer hit its limit. */
export async function ask(
  endpoint: ModelEndpoint,
  question: { system: string; prompt: string; maxOutputTokens: number },
): Promise<{ text: string; tokens: number; isCut: boolean }> {
  try {
    const { text, usage, finishReason } = await withRetries(endpoint, () =>
      withLanguageModel(endpoint, (model) =>
        generateText({ ...question, model, maxRetries: 0, timeout: endpoint.timeoutMs }),
      ),
    );
    return { text, tokens: usage.totalTokens ?? 0, isCut: finishReason === "length" };
  } catch (error) {
    throw modelFailure(error, endpoint);
  }
}
