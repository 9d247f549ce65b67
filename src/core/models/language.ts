import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { ModelEndpoint } from "./endpoint.ts";

export function languageModel({ api, name, url, key }: ModelEndpoint): ReturnType<ReturnType<typeof createAnthropic>> {
  // Given no key, the provider would send the one in ANTHROPIC_API_KEY, whatever the URL.
  return api === "anthropic"
    ? createAnthropic({ baseURL: url, apiKey: key ?? "none" })(name)
    : createOpenAICompatible({ name: "memslip", baseURL: url, includeUsage: true, ...(key && { apiKey: key }) })(name);
}
