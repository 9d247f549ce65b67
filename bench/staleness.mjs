// Replays this repository's history. Lines are cited at each commit, and looked for at the next; git's diff is the judge.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fingerprintOf, renderCitation } from "../src/core/records/citations.ts";
import { openCache } from "../src/core/store/cache/cache.ts";
import { citationChecker } from "../src/core/store/cache/citations.ts";

const LINES = 5;
const EVERY = 23;

export function staleness(folder) {
  const root = join(folder, "history");
  execFileSync("git", ["clone", "-q", join(import.meta.dirname, ".."), root]);
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8", maxBuffer: 1e9 });
  const commits = git("rev-list", "--first-parent", "--reverse", "HEAD").trim().split("\n");
  const tally = { untouched: { citations: 0, stale: 0 }, "changed, beyond white space": { citations: 0, stale: 0 } };
  for (const [index, commit] of commits.slice(1).entries()) {
    git("checkout", "-q", commits[index]);
    const diffs = git("diff", "-w", "-M", "-U0", "--diff-filter=MRD", commits[index], commit, "--", "src", "test/*.ts")
      .split(/^diff --git a\//m)
      .slice(1);
    const cited = diffs.flatMap((diff) => {
      const file = diff.split(" ", 1)[0];
      const lines = readFileSync(join(root, file), "utf8").split("\n");
      const hunks = [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)].map(([, start, count = 1]) => [
        Number(start),
        Number(count),
      ]);
      return Array.from({ length: Math.floor(lines.length / EVERY) }, (_, step) => {
        const [from, to] = [step * EVERY + 1, step * EVERY + LINES];
        const isTouched = hunks.some(([start, count]) =>
          count ? start <= to && start + count > from : start >= from && start < to,
        );
        return {
          isTouched,
          stored: renderCitation({
            file,
            range: [from, to],
            fingerprint: fingerprintOf(lines.slice(from - 1, to).join("\n")),
          }),
        };
      });
    });
    git("checkout", "-q", commit);
    const { locate } = citationChecker(openCache(":memory:", 0), { root });
    for (const { isTouched, stored } of cited) {
      const row = Object.values(tally)[Number(isTouched)];
      row.citations++;
      row.stale += Number(!locate(stored));
    }
  }
  return tally;
}
