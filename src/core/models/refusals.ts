// Reads what a server says when it turns a request down.
import type { APICallError } from "ai";

/** OpenAI's and Anthropic's codes and words for an account with no money left. Waiting does not help. */
const NO_CREDIT = /insufficient_quota|spend_limit_reached|credit balance is too low|reached your .{0,30}usage limits/i;

export function isOutOfCredit({ statusCode, message, responseBody = "" }: APICallError): boolean {
  return statusCode === 402 || NO_CREDIT.test(message + responseBody);
}

/** OpenAI answers 429 to a request that alone has more tokens than the account may use in a minute. */
export function isLargerThanLimit({ statusCode, message }: APICallError): boolean {
  return statusCode === 429 && /^Request too large/i.test(message);
}

/** Ollama says "does not support tools", and llama.cpp "tools param requires --jinja flag" or "Unsupported param: tools". */
export function refusesTools({ message }: Error): boolean {
  return /support.{0,20}\btools?\b|\btools?\b.{0,30}(?:not supported|requires --)/i.test(message);
}

/** The wait that the server asks for, if it names one. `Retry-After` holds either seconds or a date. */
export function retryAfterMs({ responseHeaders: headers = {} }: APICallError): number | undefined {
  const numberIn = (name: string): number =>
    /^\d+(?:\.\d+)?$/.test(headers[name] ?? "") ? Number(headers[name]) : Number.NaN;
  // HTTP's dates are all in GMT, though its oldest form does not say so.
  const dateIn = (name: string): number =>
    /\d:\d/.test(headers[name] ?? "") ? Date.parse(headers[name]?.replace(/ \d{4}$/, "$& GMT") ?? "") : Number.NaN;
  // A date is measured against the server's own clock, since this machine's may be off.
  const untilDateMs = dateIn("retry-after") - (dateIn("date") || Date.now());
  const waitMs = [numberIn("retry-after-ms"), numberIn("retry-after") * 1000, untilDateMs].find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, waitMs);
}
