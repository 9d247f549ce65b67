// Files that git tracks and the working tree lacks, as in a sparse checkout.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Git, runGit } from "./git.ts";

/** Whether the checkout may be sparse. It starts no git process, and the file stays after `sparse-checkout disable`. */
export function maybeSparse(git: Git | undefined): boolean {
  return git !== undefined && existsSync(join(git.ownDir, "info/sparse-checkout"));
}

/** The files that a sparse checkout leaves out: at or under `path`, and named from `root`. */
export function leftOutFiles({ root, git }: { root: string; git: Git | undefined }, path = "."): string[] {
  if (!maybeSparse(git)) return [];
  const entries = runGit(root, ["--literal-pathspecs", "ls-files", "-t", "-z", "--", path])?.split("\0") ?? [];
  return entries.filter((entry) => entry.startsWith("S ")).map((entry) => entry.slice(2));
}
