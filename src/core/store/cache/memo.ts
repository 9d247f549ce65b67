// Small results that are slow to work out, kept in files beside the cache.
import { readIfPresent } from "../files/read-file.ts";
import { writeIfPossible } from "../files/write-file.ts";

/** Returns the stored value if it was worked out from this same source, and otherwise `undefined`. */
export function readMemo<Value>(path: string, source: string): Value | undefined {
  try {
    const kept = JSON.parse(readIfPresent(path) ?? "{}");
    return kept.source === source ? kept.value : undefined;
  } catch {
    return undefined;
  }
}

export function writeMemo<Value>(path: string, source: string, value: Value): Value {
  writeIfPossible(path, JSON.stringify({ source, value }), { durable: false, secret: true });
  return value;
}
