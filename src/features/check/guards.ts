// Holds people's changes to the same guards as an agent's, and finds the guards that could hang.

import type { Project, Reader } from "../../core/project/project.ts";
import { PATTERN_FIELDS, quotedPattern } from "../../core/records/guard.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { type Guard, guardsInForce } from "../../core/store/cache/guards.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { fetchChangedTexts, LONG_GIT_WAIT_MS } from "../../core/store/git.ts";
import { changesSince, stagedSince } from "../../core/store/git-changes.ts";
import { branchStart } from "../branches/branch-start.ts";
import { ALLOW_COMMENT, type Breach, isBroken, isExcused, keyOf } from "../guards/breach.ts";
import { waiversAt } from "../guards/events.ts";
import { judgeChanges } from "../guards/made-changes.ts";
import { createMatcher, isSlow, type Matcher, SLOW_FIX } from "../guards/matcher.ts";
import type { Finding } from "./finding.ts";

export interface Comparison {
  base?: string | undefined;
  staged?: boolean | undefined;
}

/** `since` is the commit at which the branch began, if it is compared with a base. */
function addedBreaches(
  { places }: Project,
  since: string | undefined,
  staged: boolean | undefined,
  guards: Guard[],
  matcher: Matcher,
): Breach[] {
  const { root, git } = places;
  // Where there is no repository, nothing is staged.
  if (!git || (since === undefined && !staged)) return [];
  const start = since ?? "HEAD";
  if (since) fetchChangedTexts(root, since, LONG_GIT_WAIT_MS);
  const changes = staged
    ? stagedSince(root, start, LONG_GIT_WAIT_MS)
    : changesSince(git, root, start, LONG_GIT_WAIT_MS);
  if (!changes)
    throw new MemoryError("git-failed", "Git could not list the changes, so none was checked.", {
      hint: "Run `git status` here, and follow its advice.",
    });
  const breaches = judgeChanges(changes, { root, base: start, isStaged: staged }, guards, matcher);
  // A merge is not blamed for a breach that its other side already had.
  const incoming = start === "HEAD" && staged && stagedSince(root, "MERGE_HEAD", LONG_GIT_WAIT_MS);
  if (!incoming) return breaches;
  const newToBoth = new Set(
    judgeChanges(incoming, { root, base: "MERGE_HEAD", isStaged: true }, guards, matcher).map(keyOf),
  );
  return breaches.filter((breach) => newToBoth.has(keyOf(breach)));
}

/** The line itself is not quoted, since CI's logs are often public and a guard may be about secrets. */
function findingOf(breach: Breach, { id, title }: CachedRecord, isWaived: boolean): Finding | undefined {
  if (breach.sort !== "text" && breach.sort !== "file") return undefined;
  const guard = `"${clip(title, 200)}" (${id})`;
  const place = { path: breach.path, line: breach.sort === "text" ? breach.line : 1, record: id };
  if (isExcused(breach))
    return {
      ...place,
      code: "guard-excused",
      isAdvice: true,
      message: `A comment excuses this line from ${guard}.`,
      fix: "Make sure that the exception is wanted.",
    };
  if (!isBroken(breach)) return undefined;
  const words =
    breach.sort === "text"
      ? {
          message: `This line adds ${quotedPattern(breach.pattern)}, which breaks ${guard}.`,
          fix: `Change the line, or excuse it with a comment: ${ALLOW_COMMENT} ${id}`,
        }
      : {
          message: `This committed file was ${breach.isDeleted ? "moved or deleted" : "changed"}, which breaks ${guard}.`,
          fix: "Restore it, and put the change in a new file.",
        };
  if (!isWaived) return { ...place, ...words, code: "guard-broken" };
  return {
    ...place,
    ...words,
    code: "guard-waived",
    isAdvice: true,
    fix: "It is waived in this clone only, so CI will fail on it.",
  };
}

export function guardFindings(project: Project, reader: Reader, compared: Comparison): Finding[] {
  const guards = guardsInForce(reader.cache);
  const records = new Map(reader.select({ ids: guards.map(({ id }) => id) }).map((record) => [record.id, record]));
  const matcher = createMatcher();
  const waived = guards.length ? project.withState((state) => waiversAt(state, reader.nowMs)) : undefined;
  const start = compared.base === undefined ? undefined : branchStart(project.places.root, compared.base);
  const breaches = addedBreaches(project, start?.commit, compared.staged, guards, matcher).flatMap((breach) => {
    const record = records.get(breach.id);
    const finding = record && findingOf(breach, record, Boolean(waived?.has(breach.id)));
    // The base may since have added the file, or removed the line.
    const mayBeOfBase = start?.isGuess && (breach.sort !== "file" || breach.isDeleted);
    return finding ? { ...finding, ...(mayBeOfBase && { isAdvice: true }) } : [];
  });
  const slow = [...records.values()].flatMap((record) =>
    [...PATTERN_FIELDS.flatMap((field) => record[field] ?? []), record.before ?? ""]
      // A busy machine can stall any pattern once.
      .filter((pattern) => matcher.slow.has(pattern) || (isSlow(pattern) && isSlow(pattern)))
      .map((pattern) => ({
        code: "slow-guard",
        path: record.path,
        message: `Its pattern ${clip(pattern, 80)} can run out of time, and is then skipped.`,
        fix: SLOW_FIX,
      })),
  );
  return [...breaches, ...slow];
}
