// The servers that speak "OpenAI's API" take different requests. memslip starts from what the URL and the model's name
// suggest, and corrects that when the server refuses a request and says what it wants.
import { isOpenAi, type ModelEndpoint } from "./endpoint.ts";

export interface Dialect {
  /**
   * `compatible` limits a reply with `max_tokens`, which is all that Ollama knows. OpenAI's reasoning models refuse
   * that, and the latest of them take tools only through the Responses API.
   */
  protocol: "anthropic" | "compatible" | "openai-chat" | "openai-responses";
  /** `fixed` means that the server has refused the request for less. */
  thinking: "default" | "less" | "fixed";
}

const REASONING_MODEL = /^(?:o\d(?:-|$)|gpt-[5-9])/;

const dialects = new WeakMap<ModelEndpoint, Dialect>();

function firstProtocol({ api, url, name }: ModelEndpoint): Dialect["protocol"] {
  if (api === "anthropic") return "anthropic";
  if (isOpenAi(url)) return "openai-responses";
  return REASONING_MODEL.test(name) ? "openai-chat" : "compatible";
}

export function dialectOf(endpoint: ModelEndpoint): Dialect {
  const dialect = dialects.get(endpoint) ?? { protocol: firstProtocol(endpoint), thinking: "default" };
  dialects.set(endpoint, dialect);
  return dialect;
}

/** Returns whether the refusal has changed the dialect, so that the request is worth sending again. */
export function learnFromRefusal(endpoint: ModelEndpoint, refusal: string): boolean {
  const dialect = dialectOf(endpoint);
  const isChatCompletions = dialect.protocol === "compatible" || dialect.protocol === "openai-chat";
  if (isChatCompletions && refusal.includes("v1/responses")) dialect.protocol = "openai-responses";
  else if (dialect.protocol === "compatible" && /\buse\W+max_completion_tokens/i.test(refusal))
    dialect.protocol = "openai-chat";
  else if (dialect.thinking === "less" && /reasoning|think/i.test(refusal)) dialect.thinking = "fixed";
  else return false;
  return true;
}

/** Thinking counts against a reply's limit, and can use it all up. Returns false if there is no less to ask for. */
export function askForLessThinking(endpoint: ModelEndpoint): boolean {
  const dialect = dialectOf(endpoint);
  if (dialect.thinking !== "default" || dialect.protocol === "anthropic") return false;
  dialect.thinking = "less";
  return true;
}
