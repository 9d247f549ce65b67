// A linked record's meaning can rest on other files: its tracker's settings, its folder's index, and the folders that hold
// the records that it names. When one of those changes, it is read again.
import { statIfPresent } from "../files/read-file.ts";
import type { Database } from "../sqlite.ts";
import { isSettled, stampOf, UNSETTLED } from "./stamps.ts";

const RELATION = "read-with";

/** A file or folder as it is now. One that changed a moment ago gets a state that no later one matches. */
export function stateOf(absolute: string): string {
  const stats = statIfPresent(absolute);
  if (!stats) return `none ${absolute}`;
  return `${isSettled(stats) ? stampOf(stats) : `fresh${Math.random()}`} ${absolute}`;
}

export function noteReadWith(cache: Database, record: number, states: Iterable<string>): void {
  for (const state of states) cache.run("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", record, RELATION, state);
}

/** Makes the next scan take the files for changed that were read with something that has changed since. */
export function unsettleOutdated(cache: Database): void {
  const outdated = cache
    .all<{ target: string }>("SELECT DISTINCT target FROM links WHERE relation = ?", RELATION)
    .map(({ target }) => target)
    .filter((state) => stateOf(state.slice(state.indexOf(" ") + 1)) !== state);
  if (!outdated.length) return;
  const links = `relation = '${RELATION}' AND target IN (SELECT value FROM json_each(?))`;
  const files = `SELECT file FROM links JOIN records ON key = record WHERE ${links}`;
  const list = JSON.stringify(outdated);
  cache.transaction(() => {
    cache.run(`UPDATE files SET stamp = ${UNSETTLED}, digest = '' WHERE key IN (${files})`, list);
    cache.run(
      `UPDATE folders SET stamp = ${UNSETTLED} WHERE key IN (SELECT folder FROM files WHERE key IN (${files}))`,
      list,
    );
    cache.run(`DELETE FROM links WHERE ${links}`, list);
  });
}
