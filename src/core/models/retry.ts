// Tries a request again when that can help. The SDK's own retries are not used: they wait for a server that is not
// running and for an account with no credit, and they ask again too early when told to wait for a minute or more.
import { setTimeout as sleep } from "node:timers/promises";
import { APICallError } from "ai";
import { codeOf } from "../records/memory-error.ts";
import type { Endpoint } from "./endpoint.ts";
import { causesOf, waitText } from "./failure.ts";
import { isLargerThanLimit, isOutOfCredit, refusesTools, retryAfterMs } from "./refusals.ts";

const RETRIES = 2;
const FIRST_WAIT_MS = 1000;
/** The most that one request waits in all. Limits are counted by the minute, so the long wait outlasts one. */
const TOTAL_WAIT_MS = { long: 90_000, short: 5000 };
const NOTICED_WAIT_MS = 3000;
const NO_SERVER = ["ECONNREFUSED", "ENOTFOUND"];

interface RetryOptions {
  signal?: AbortSignal | undefined;
  /** Returns true for a failure that the caller knows to be final. */
  isFinal?: (error: APICallError) => boolean;
}

function mayPass(error: APICallError): boolean {
  return (
    error.isRetryable &&
    error.responseHeaders?.["x-should-retry"] !== "false" &&
    !isOutOfCredit(error) &&
    !isLargerThanLimit(error) &&
    !refusesTools(error) &&
    !causesOf(error).some((cause) => NO_SERVER.includes(codeOf(cause) ?? ""))
  );
}

/** Never asks sooner than the server allows. If that is too long to wait, the request fails at once. */
export async function withRetries<Result>(
  { name, canWait, onWait }: Endpoint,
  request: () => Promise<Result>,
  { signal, isFinal }: RetryOptions = {},
): Promise<Result> {
  let leftMs = canWait ? TOTAL_WAIT_MS.long : TOTAL_WAIT_MS.short;
  for (let retries = 0; ; retries++) {
    try {
      return await request();
    } catch (error) {
      if (retries === RETRIES || !APICallError.isInstance(error) || !mayPass(error) || isFinal?.(error)) throw error;
      const waitMs = retryAfterMs(error) ?? FIRST_WAIT_MS * 2 ** retries;
      leftMs -= waitMs;
      if (leftMs < 0) throw error;
      const state = error.statusCode === 429 ? "over its rate limit" : "busy";
      if (waitMs >= NOTICED_WAIT_MS) onWait?.(`${name} is ${state}. Trying again in ${waitText(waitMs)}.`);
      await sleep(waitMs, undefined, { signal });
    }
  }
}
