// A record that is dated in the future would stay the newest, and hide what was really written after it. So until its
// date comes, it sorts before all others. That depends on the clock, so it is checked on each read.
import { KINDS } from "../../records/record.ts";
import { SKEW_MS } from "../../records/times.ts";
import type { Database } from "../sqlite.ts";

const IS_IN_FUTURE = "kind IN (SELECT value FROM json_each(?2)) AND live IN (0, 1) AND instant > ?1";
const HAS_COME = "future_instant <= ?1";

export function reorderFutureDates(cache: Database, nowMs: number): void {
  const latestMs = nowMs + SKEW_MS;
  const kinds = JSON.stringify(KINDS);
  const isDue = `SELECT 1 FROM records WHERE ${IS_IN_FUTURE} UNION ALL SELECT 1 FROM records WHERE ${HAS_COME} LIMIT 1`;
  if (!cache.get(isDue, latestMs, kinds)) return;
  cache.transaction(() => {
    // Dividing keeps their order among themselves, which matters when it is this machine's clock that is behind.
    cache.run(
      `UPDATE records SET future_instant = instant, instant = instant / 1e6 WHERE ${IS_IN_FUTURE}`,
      latestMs,
      kinds,
    );
    cache.run(`UPDATE records SET instant = future_instant, future_instant = NULL WHERE ${HAS_COME}`, latestMs);
  });
}
