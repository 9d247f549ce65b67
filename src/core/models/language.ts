// Sends a request through the provider's own package, which is loaded only when it is the one in use.
import { APICallError, defaultSettingsMiddleware, type LanguageModelMiddleware, wrapLanguageModel } from "ai";
import { dialectOf, learnFromRefusal } from "./dialect.ts";
import type { ModelEndpoint } from "./endpoint.ts";

type Model = ReturnType<typeof wrapLanguageModel>;
type Options = Record<string, string | boolean | undefined>;

function withOptions(provider: string, options: Options): LanguageModelMiddleware {
  return defaultSettingsMiddleware({ settings: { providerOptions: { [provider]: options } } });
}

/** Unless a tool says otherwise, the Responses API makes the model fill in every one of its optional arguments. */
const LOOSE_TOOLS: LanguageModelMiddleware = {
  specificationVersion: "v3",
  transformParams: async ({ params }) => ({
    ...params,
    tools: params.tools?.map((tool) => ({ ...tool, strict: false })),
  }),
};

async function languageModel(endpoint: ModelEndpoint): Promise<Model> {
  const { name, url: baseURL, key } = endpoint;
  const { protocol, thinking } = dialectOf(endpoint);
  if (protocol === "compatible") {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const model = createOpenAICompatible({ name: "memslip", baseURL, includeUsage: true, apiKey: key })(name);
    const reasoningEffort = thinking === "less" ? "none" : undefined;
    return wrapLanguageModel({ model, middleware: withOptions("memslip", { reasoningEffort }) });
  }
  // Given no key, these providers would send the one in ANTHROPIC_API_KEY or OPENAI_API_KEY, whatever the URL.
  const settings = { baseURL, apiKey: key ?? "none" };
  if (protocol === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name);

  const openai = (await import("@ai-sdk/openai")).createOpenAI(settings);
  // Several of OpenAI's models refuse "none".
  const reasoningEffort = thinking === "less" ? "low" : undefined;
  if (protocol === "openai-chat") {
    // The package tells a reasoning model by its name, which a gateway or an Azure deployment may have changed.
    const options = { reasoningEffort, forceReasoning: true, systemMessageMode: "system" };
    return wrapLanguageModel({ model: openai.chat(name), middleware: withOptions("openai", options) });
  }
  // By default, this API keeps every conversation on OpenAI's servers.
  const middleware = [withOptions("openai", { reasoningEffort, store: false }), LOOSE_TOOLS];
  return wrapLanguageModel({ model: openai.responses(name), middleware });
}

/** Runs `request`, and runs it again in another dialect if the server's refusal names one. */
export async function withLanguageModel<Result>(
  endpoint: ModelEndpoint,
  request: (model: Model) => Promise<Result>,
): Promise<Result> {
  for (;;) {
    try {
      return await request(await languageModel(endpoint));
    } catch (error) {
      if (!APICallError.isInstance(error) || !learnFromRefusal(endpoint, error.message)) throw error;
    }
  }
}
