import { APICallError, RetryError } from "ai";
import { clip, oneLine } from "../records/lines.ts";
import { codeOf, MemoryError, messageOf } from "../records/memory-error.ts";
import type { Endpoint } from "./endpoint.ts";

function* causesOf(error: unknown): Generator<Error> {
  for (let each = error; each instanceof Error; each = RetryError.isInstance(each) ? each.lastError : each.cause)
    yield each;
}

/** What went wrong with a request, in words that name the next step. */
export function modelFailure(error: unknown, { name, url, key, timeoutMs }: Endpoint): MemoryError {
  if (error instanceof MemoryError) return error;
  const causes = [...causesOf(error)];
  const call = causes.find((each) => APICallError.isInstance(each));
  const status = call?.statusCode ?? 0;
  const words = messageOf(call ?? error);
  const said = clip(oneLine(key ? words.replaceAll(key, "[key]") : words), 200);
  const fail = (code: string, what: string, hint: string): MemoryError =>
    new MemoryError(code, `${name} at ${url} ${what}.`, { hint, cause: error });
  if (causes.some((each) => each.name === "TimeoutError" || each.name === "AbortError"))
    return fail("model-timeout", `did not answer in ${timeoutMs / 1000} s`, "Try again, or raise its timeoutSeconds.");
  if (status === 429) return fail("model-rate-limited", `is over its rate limit (${said})`, "Try again later.");
  if (status === 401 || status === 403) return fail("model-refused", `refused the key (${said})`, "Check its key.");
  if (status >= 400)
    return fail(
      "model-failed",
      `answered ${status} (${said})`,
      status < 500 ? "Check its name, URL and window." : "Try again later.",
    );
  const code = causes.map(codeOf).find(Boolean);
  if (code && !status)
    return fail("model-unreachable", `cannot be reached (${code})`, "Check that it is running, and its URL.");
  return fail("model-malformed", `sent a reply that cannot be read (${said})`, "Try again, and check its URL.");
}
