// Finds the commit at which this branch left another, also in the shallow and partial clones that CI makes.

import { MemoryError } from "../../core/records/memory-error.ts";
import { LONG_GIT_WAIT_MS, runGit } from "../../core/store/git.ts";

export interface BranchStart {
  commit: string;
  /** The clone lacks the commit that both share. `commit` is then the base itself, whose later changes look like the branch's. */
  isGuess: boolean;
}

export function branchStart(root: string, base: string): BranchStart {
  const git = (...args: string[]): string | undefined => runGit(root, args, LONG_GIT_WAIT_MS)?.trim();
  const commitOf = (ref: string): string | undefined =>
    git("rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`);
  // CI's clones seldom have a local branch for the base.
  const commit = commitOf(base) ?? commitOf(`refs/remotes/origin/${base}`);
  if (!commit)
    throw new MemoryError("bad-ref", `Git knows no commit "${base}" here.`, {
      hint: "Fetch it first. In CI, check out with the full history.",
    });
  const heads = ["HEAD", commitOf("MERGE_HEAD") ?? []].flat();
  const shared = git("merge-base", commit, ...heads);
  if (shared || git("rev-parse", "--is-shallow-repository") !== "true")
    return { commit: shared ?? commit, isGuess: false };

  // Git hides the parents of a shallow clone's oldest commits, even those that a later fetch has brought.
  const hiddenParents = (ref: string): string[] =>
    (git("rev-list", "--max-parents=0", ref)?.split("\n") ?? [])
      .flatMap(
        (oldest) =>
          git("cat-file", "commit", oldest)
            ?.split("\n\n", 1)[0]
            ?.match(/(?<=^parent )\w+/gm) ?? [],
      )
      .filter(commitOf);
  const ours = [...heads, ...hiddenParents("HEAD")];
  const found = [commit, ...hiddenParents(commit)].map((theirs) => git("merge-base", theirs, ...ours)).find(Boolean);
  return { commit: found ?? commit, isGuess: !found };
}
