// Small results that are slow to work out, kept in files beside the cache.
import { readIfPresent } from "../files/read-file.ts";
import { writeIfPossible } from "../files/write-file.ts";

/** What was worked out from this same source, if it was. */
export function memoOf<Value>(path: string, source: string): Value | undefined {
  try {
    const kept = JSON.parse(readIfPresent(path) ?? "{}");
    return kept.source === source ? kept.value : undefined;
  } catch {
    return undefined;
  }
}

export function keepMemo<Value>(path: string, source: string, value: Value): Value {
  writeIfPossible(path, JSON.stringify({ source, value }), { durable: false, secret: true });
  return value;
}
