import type { Project } from "../../core/project/project.ts";
import { commandOf, superseding } from "../../core/records/action.ts";
import { KIND_FOLDERS, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { oneLine, visible } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { parseFile } from "../../core/records/parse-file.ts";
import { redact } from "../../core/records/secrets/secrets.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { runGit } from "../../core/store/git.ts";
import type { Finding } from "./finding.ts";

const GIT_TIMEOUT_MS = 60_000;

/** Returns a decision's words for comparison. Removing a secret or a hidden character does not count as an edit. */
async function wording({ title, body }: { title: string; body: string }): Promise<string> {
  return oneLine((await redact(visible(`${title}\n${body}`))).text);
}

/** The commit at which this branch left `base`. */
export function branchStart(root: string, base: string): string {
  const git = (...args: string[]): string | undefined => runGit(root, args, GIT_TIMEOUT_MS)?.trim();
  const commit = git("rev-parse", "--verify", "-q", "--end-of-options", `${base}^{commit}`);
  if (!commit)
    throw new MemoryError("bad-ref", `Git knows no commit "${base}" here.`, {
      hint: "Fetch it first. In CI, check out with the full history.",
    });
  return git("merge-base", commit, "HEAD") ?? commit;
}

/** Decisions whose title or body has changed, or that are gone, since this branch left `base`. */
export async function checkAppendOnly(
  { places: { root }, zone }: Project,
  base: string,
  records: readonly CachedRecord[],
): Promise<Finding[]> {
  const git = (...args: string[]): string | undefined => runGit(root, args, GIT_TIMEOUT_MS);
  const start = branchStart(root, base);
  const changed = git(
    "diff",
    "--name-only",
    "-z",
    "--relative",
    "--no-renames",
    "--diff-filter=a",
    start,
    "--",
    `${MEMORY_FOLDER}/${KIND_FOLDERS.decision}`,
  );
  const decisions = records.filter(({ kind }) => kind === "decision");
  const findings: Finding[] = [];
  for (const path of changed?.split("\0").filter(Boolean) ?? []) {
    const text = git("show", `${start}:./${path}`)?.replace(/^\uFEFF/, "") ?? "";
    const [old] = parseFile(text, { path, inner: path.slice(MEMORY_FOLDER.length + 1), scope: "shared" }, zone).records;
    if (old?.kind !== "decision" || old.status === "forgotten") continue;
    const now =
      decisions.find(({ id }) => id === old.id) ??
      decisions.find(({ title, body }) => title === old.title && body === old.body);
    if (now && (await wording(now)) === (await wording(old))) continue;
    const action = superseding(old.kind, [old.id]);
    findings.push({
      code: now ? "decision-edited" : "decision-deleted",
      path: now?.path ?? path,
      message: `Decision ${old.id} was ${now ? "edited" : "deleted"} since ${base}, and decisions are only ever superseded.`,
      fix: `Restore it from ${start.slice(0, 10)}, then: ${commandOf(action)}`,
      plain: `Restore it from ${start.slice(0, 10)}, then supersede it.`,
      action,
    });
  }
  return findings;
}
