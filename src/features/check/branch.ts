// Checks what a branch does to rules and decisions.

import type { Project, Reader } from "../../core/project/project.ts";
import { commandOf, superseding } from "../../core/records/action.ts";
import { isOutOfForce, unmarkedTitle } from "../../core/records/decision-status/marks.ts";
import { withoutStanding } from "../../core/records/decision-status/own-file.ts";
import { isGuard } from "../../core/records/guard.ts";
import { hasIdInName } from "../../core/records/ids.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { clip, oneLine, visible } from "../../core/records/lines.ts";
import { redact } from "../../core/records/secrets/secrets.ts";
import { fetchChangedTexts } from "../../core/store/git.ts";
import type { RecordChange } from "../branches/api.ts";
import { branchStart } from "../branches/branch-start.ts";
import { compareRecords, isLoss, type Version } from "../branches/compare.ts";
import { versionsSince } from "../branches/diff.ts";
import type { Finding } from "./finding.ts";

const FETCH_TIMEOUT_MS = 120_000;

/** Returns a decision's words for comparison. Removing a secret or a hidden character does not count as an edit. */
async function wording({ title, body }: Pick<Version, "title" | "body">): Promise<string> {
  return oneLine((await redact(visible(`${title}\n${body}`))).text);
}

async function appendOnlyFault(
  old: Version,
  after: readonly Version[],
  base: string,
  start: string,
): Promise<Finding[]> {
  const decisions = after.filter(({ kind }) => kind === "decision");
  const { title, body } = withoutStanding(old);
  const now =
    decisions.find(({ id }) => id === old.id) ??
    decisions.find((each) => unmarkedTitle(each.title) === title && withoutStanding(each).body === body);
  if (now && (await wording(now)) === (await wording(old))) return [];
  // A hand-written decision is accepted and retired by editing its status. Until it is retired, a saved one has only words.
  const hasStatus = now && (!hasIdInName(old.path) || now.status !== old.status);
  if (hasStatus && (await wording(withoutStanding(now))) === (await wording({ title, body }))) return [];
  const action = superseding(old.kind, [old.id]);
  return [
    {
      code: now ? "decision-edited" : "decision-deleted",
      path: now?.path ?? old.path,
      record: old.id,
      message: `Decision ${old.id} was ${now ? "edited" : "deleted"} since ${base}, and decisions are only ever superseded.`,
      fix: `Restore it from ${start.slice(0, 10)}, then: ${commandOf(action)}`,
      plain: `Restore it from ${start.slice(0, 10)}, then supersede it.`,
      action,
    },
  ];
}

/** These are advice, since a team may well mean them. The branch's other changes are judged without the guards that it drops. */
function lossFinding(
  { id, kind, title, path, change, weakened }: RecordChange,
  wasGuard: boolean,
  base: string,
): Finding {
  const verb = change === "reworded" ? "weakened" : change;
  const isGuardLoss = wasGuard && (change === "removed" || weakened !== undefined);
  return {
    code: isGuardLoss ? "guard-weakened" : `${kind}-${verb}`,
    path,
    record: id,
    isAdvice: true,
    message: `The ${wasGuard ? "guard" : kind} "${clip(title, 200)}" (${id}) has been ${verb} since ${base}${weakened ? `: ${clip(weakened.join("; "), 300)}` : ""}.`,
    fix: "Make sure that this is wanted.",
  };
}

export async function branchFindings(project: Project, reader: Reader, base: string): Promise<Finding[]> {
  const { commit: start, isGuess } = branchStart(project.places.root, base);
  fetchChangedTexts(project.places.root, start, FETCH_TIMEOUT_MS);
  const { before, after: current } = versionsSince(project, reader, start);
  // A decision whose status now rejects it is read as knowledge. Here it counts as retired.
  const decided = new Set(before.filter(({ kind }) => kind === "decision").map(({ title }) => title));
  const after = current.map(
    (each): Version =>
      isOutOfForce(each) && decided.has(unmarkedTitle(each.title))
        ? { ...each, kind: "decision", status: "superseded" }
        : each,
  );
  const faults: Finding[] = [];
  for (const old of before.filter(
    ({ kind, status, origin }) => kind === "decision" && !origin && status !== "forgotten",
  ))
    faults.push(...(await appendOnlyFault(old, after, base, start)));
  const guards = new Set(before.filter(isGuard).map(({ id }) => id));
  const losses = compareRecords(before, after)
    .filter((each) => isLoss(each) && !faults.some(({ record }) => record === each.id))
    // Superseding a decision is the usual way to change it.
    .filter(({ kind, by, weakened }) => kind === "rule" || !by || weakened)
    .map((each) => lossFinding(each, guards.has(each.id), base));
  if (!isGuess) return [...faults, ...losses];
  const shallow = {
    code: "shallow-history",
    path: MEMORY_FOLDER,
    isAdvice: true,
    message: `This clone lacks the commit at which the branch left ${base}. A missing file or an added line may be that one's doing, so neither fails the check.`,
    fix: "Run `git fetch --unshallow`. With actions/checkout, set `fetch-depth: 0`.",
  };
  return [shallow, ...faults.map((fault) => ({ ...fault, isAdvice: fault.code === "decision-deleted" })), ...losses];
}
