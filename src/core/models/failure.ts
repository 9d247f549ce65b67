import { APICallError } from "ai";
import { clip, oneLine } from "../records/lines.ts";
import { codeOf, MemoryError, messageOf } from "../records/memory-error.ts";
import type { Endpoint } from "./endpoint.ts";
import { isLargerThanLimit, isOutOfCredit, retryAfterMs } from "./refusals.ts";

/** An error, then its cause, then the cause of that. */
export function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

export function waitText(waitMs: number): string {
  const seconds = Math.ceil(waitMs / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.ceil(seconds / 60)} minutes` : `${Math.ceil(seconds / 3600)} hours`;
}

/** The wait that the server asked for when it caused this failure, if it named one. */
export function askedWaitMs(failure: unknown): number | undefined {
  const call = causesOf(failure).find((each) => APICallError.isInstance(each));
  return call && retryAfterMs(call);
}

export function withoutKey(words: string, { key }: Endpoint): string {
  return key ? words.replaceAll(key, "[key]") : words;
}

/** What went wrong with a request, in words that name the next step. */
export function modelFailure(error: unknown, endpoint: Endpoint): MemoryError {
  const { name, url, timeoutMs } = endpoint;
  if (error instanceof MemoryError) return error;
  const causes = causesOf(error);
  const call = causes.find((each) => APICallError.isInstance(each));
  const status = call?.statusCode ?? 0;
  const said = clip(oneLine(withoutKey(messageOf(call ?? error), endpoint)), 200);
  const fail = (code: string, what: string, hint: string): MemoryError =>
    new MemoryError(code, `${name} at ${url} ${what}.`, { hint, cause: error });
  if (causes.some((each) => each.name === "TimeoutError" || each.name === "AbortError"))
    return fail("model-timeout", `did not answer in ${timeoutMs / 1000} s`, "Try again, or raise its timeoutSeconds.");
  if (call && isOutOfCredit(call))
    return fail(
      "model-quota",
      `has no credit or quota left (${said})`,
      "Check the account's billing and its spending limit.",
    );
  if (call && isLargerThanLimit(call))
    return fail(
      "model-quota",
      `takes no request this large from this account (${said})`,
      "Lower model.windowTokens, or raise the account's limit.",
    );
  const waitMs = askedWaitMs(error) ?? 0;
  const later = waitMs >= 1000 ? `Try again in ${waitText(waitMs)}.` : "Try again later.";
  if (status === 429) return fail("model-rate-limited", `is over its rate limit (${said})`, later);
  if (status === 401 || status === 403) return fail("model-refused", `refused the key (${said})`, "Check its key.");
  if (status >= 400)
    return fail(
      "model-failed",
      `answered ${status} (${said})`,
      status < 500 ? "Check its name, URL and window." : later,
    );
  const code = causes.map(codeOf).find(Boolean);
  if (code && !status)
    return fail("model-unreachable", `cannot be reached (${code})`, "Check that it is running, and its URL.");
  return fail("model-malformed", `sent a reply that cannot be read (${said})`, "Try again, and check its URL.");
}
