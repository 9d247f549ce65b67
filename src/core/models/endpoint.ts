// Where a model is reached. Only the person's settings and environment say so: a cloned repository never can.
import { MemoryError } from "../records/memory-error.ts";
import type { Settings } from "../records/settings.ts";

type Env = Readonly<Record<string, string | undefined>>;

export interface Endpoint {
  name: string;
  url: string;
  key: string | undefined;
  /** For each try of a request. */
  timeoutMs: number;
  /** Whether to sit out a rate limit. Otherwise a request waits for a few seconds at most. */
  canWait?: boolean | undefined;
  /** Is told, in a sentence, of each wait that is long enough to notice. */
  onWait?: ((notice: string) => void) | undefined;
}

export interface ModelEndpoint extends Endpoint {
  api: "anthropic" | "openai";
  windowTokens: number;
}

const ANTHROPIC_URL = "https://api.anthropic.com/v1";
/** A local server silently cuts a prompt that is too long, so any other server's window is assumed to be small. */
const WINDOW_TOKENS = { anthropic: 200_000, openai: 128_000, other: 4096 };

/** Whether this is OpenAI's own service, which also has a host for each region, such as eu.api.openai.com. */
export function isOpenAi(url: string): boolean {
  return /^https:\/\/(?:[a-z]+\.)?api\.openai\.com\//.test(url);
}

function badSetting(message: string, hint: string): MemoryError {
  return new MemoryError("bad-model-settings", message, { hint });
}

function baseUrl(given: string | undefined, key: string, variable: string): string {
  const url = given && URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search)
    throw badSetting(
      given
        ? `The ${key} URL must start with http:// or https://, and hold no password or query.`
        : `The ${key} URL is not set.`,
      `Set ${key}.url or ${variable} to one such as http://localhost:11434/v1.`,
    );
  const path = url.pathname.replace(/(?:\/(?:chat\/completions|responses|messages|embeddings))?\/*$/, "");
  return url.origin + (path || "/v1");
}

/**
 * A key in the settings file belongs to the URL beside it, so it is not sent to a URL of another origin that the
 * environment names.
 */
function keyFor(url: string, own: Settings["embeddings"], ownUrl: string | undefined): string | undefined {
  return ownUrl && URL.canParse(ownUrl) && new URL(ownUrl).origin === new URL(url).origin ? own.key : undefined;
}

export function modelEndpoint({ model }: Settings, env: Env): ModelEndpoint | undefined {
  const name = env.MEMSLIP_MODEL || model.name;
  if (!name) return undefined;
  const url = baseUrl(env.MEMSLIP_MODEL_URL || model.url || ANTHROPIC_URL, "model", "MEMSLIP_MODEL_URL");
  const isAnthropic = url === ANTHROPIC_URL;
  const api = env.MEMSLIP_MODEL_API || model.api || (isAnthropic ? "anthropic" : "openai");
  if (api !== "anthropic" && api !== "openai")
    throw badSetting(`"${api}" is no model API.`, 'Set model.api or MEMSLIP_MODEL_API to "anthropic" or "openai".');
  const key =
    env.MEMSLIP_MODEL_KEY ||
    keyFor(url, model, model.url || ANTHROPIC_URL) ||
    (isAnthropic && env.ANTHROPIC_API_KEY) ||
    (isOpenAi(url) && env.OPENAI_API_KEY) ||
    undefined;
  if (isAnthropic && !key)
    throw badSetting(
      `There is no key with which to ask Anthropic for ${name}.`,
      "Set ANTHROPIC_API_KEY, or for another endpoint set model.url or MEMSLIP_MODEL_URL, such as https://api.openai.com/v1.",
    );
  if (isOpenAi(url) && !key)
    throw badSetting(`There is no key with which to ask OpenAI for ${name}.`, "Set OPENAI_API_KEY, or model.key.");
  const usualTokens = WINDOW_TOKENS[api === "anthropic" || isOpenAi(url) ? api : "other"];
  const windowTokens = Number(env.MEMSLIP_MODEL_WINDOW || model.windowTokens || usualTokens);
  if (!Number.isInteger(windowTokens) || windowTokens < 1000)
    throw badSetting(
      "MEMSLIP_MODEL_WINDOW must be a whole number of tokens, at least 1000.",
      "Correct it or unset it.",
    );
  return { name, url, key, api, windowTokens, timeoutMs: (model.timeoutSeconds ?? 120) * 1000 };
}

export function embeddingsEndpoint({ embeddings }: Settings, env: Env): Endpoint | undefined {
  const name = env.MEMSLIP_EMBEDDINGS || embeddings.name;
  const given = env.MEMSLIP_EMBEDDINGS_URL || embeddings.url;
  if (!name && !given) return undefined;
  if (!name) throw badSetting("The embeddings model has no name.", "Set embeddings.name or MEMSLIP_EMBEDDINGS.");
  const url = baseUrl(given, "embeddings", "MEMSLIP_EMBEDDINGS_URL");
  const key = env.MEMSLIP_EMBEDDINGS_KEY || keyFor(url, embeddings, embeddings.url);
  return { name, url, key, timeoutMs: (embeddings.timeoutSeconds ?? 20) * 1000 };
}
