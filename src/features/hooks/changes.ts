// Tells the agent about rules and decisions that were added, reworded or retired while the session ran.

import { resolve } from "node:path";
import { idsIn } from "../../core/records/ids.ts";
import { type Kind, STATEMENT_KINDS } from "../../core/records/record.ts";
import { MINUTE_MS } from "../../core/records/times.ts";
import { type CachedRecord, digestsOf } from "../../core/store/cache/queries.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import { isRebasing, latestStash, stashedFiles } from "../../core/store/git-changes.ts";
import { pathInside, placeOf, realPath, withSlashes } from "../../core/store/places.ts";
import { inForceLists } from "../../core/store/topics.ts";
import { shortlistOf } from "../brief/gather.ts";
import { assembleChanges } from "./changes-text.ts";
import { budgetOf, type HookTurn, type HookTurnAt, putInWindow, send } from "./turn.ts";

/** This limit leaves room for the hook's other texts. */
const MAX_BYTES = 5000;
const MIN_BYTES = 600;
/** The moment of a record that the agent wrote itself. */
const OWN = "own";
const OWN_KINDS: readonly Kind[] = [...STATEMENT_KINDS, "log"];

/** Notes which rules and decisions are in force now. Any that are not indexed yet will later be sent as changes. */
export function markInForce({ reader, state, window, project }: HookTurn): void {
  const { mark, list } = reader.inForce();
  if (!inForceLists.renew(state, mark, reader.nowMs)) inForceLists.set(state, mark, list(), reader.nowMs);
  window.inForce = mark;
  window.stash = project.places.git && latestStash(project.places.git);
}

/** The records whose files the agent's own edit tool has just written. */
function justEdited({ event, project, reader }: HookTurnAt<"after-tool">): CachedRecord[] {
  const { root } = project.places;
  const files = event.changed.map((file) => realPath(resolve(event.folders[0] ?? root, file)));
  return files.flatMap((file) =>
    reader.select({ path: pathInside(root, file) ?? withSlashes(file), kinds: OWN_KINDS }),
  );
}

/** The records that the agent has just saved, judging by the output of its memslip command. */
function justSaved({ reader }: HookTurn, output: string): CachedRecord[] {
  const ids = idsIn(output);
  return (ids.length ? reader.select({ ids, kinds: OWN_KINDS }) : []).filter(
    ({ by, instantMs }) => by === "agent" && reader.nowMs - instantMs < MINUTE_MS,
  );
}

/** Notes the records that the agent has just written as being in its window, so that none is sent back to it. */
export function noteOwnRecords(turn: HookTurnAt<"after-tool">, ownOutput: string): void {
  for (const record of [...justSaved(turn, ownOutput), ...justEdited(turn)]) putInWindow(turn, record, "whole", OWN);
}

/** The files of the memory that a stash has put away since this agent was last told what is in force. */
function newlyStashed({ project, window }: HookTurn): string[] {
  const { git, root } = project.places;
  const stash = git && latestStash(git);
  return stash && stash !== window.stash ? stashedFiles(root, stash) : [];
}

/** Of some records that were sent and are no longer in force, those that git has not merely put away for a while. */
export function notSetAside(turn: HookTurn, ids: string[], stashed = newlyStashed(turn)): string[] {
  const { project, window } = turn;
  if (project.places.git && isRebasing(project.places.git)) return [];
  for (const sent of ids.flatMap((id) => window.records[id] ?? [])) sent.isStashed ||= stashed.includes(sent.path);
  return ids.filter((id) => !window.records[id]?.isStashed);
}

/** `ownOutput` is the output of a memslip command that the agent has just run. Records named there are not sent again. */
export function sendChanges(turn: HookTurn, ownOutput = ""): void {
  const { reader, state, window, project } = turn;
  const { mark, list } = reader.inForce();
  const { tokens, maxBytes = MAX_BYTES } = budgetOf(turn, project.config.budgets.brief);
  if (!reader.isComplete || window.inForce === mark || maxBytes < MIN_BYTES) return;
  // Records vanish for a while during a rebase, so changes are reported only once it has finished.
  if (project.places.git && isRebasing(project.places.git)) return;
  const known = window.inForce === undefined ? undefined : inForceLists.get(state, window.inForce);
  const stashed = newlyStashed(turn);
  markInForce(turn);
  if (known === undefined) return;

  const before = digestsOf(known);
  const now = digestsOf(list());
  for (const [id, sent] of Object.entries(window.records)) if (now.has(id)) sent.isStashed = undefined;
  const missing = Object.keys(window.records).filter((id) => before.has(id) && !now.has(id));
  const gone = notSetAside(turn, missing, stashed);
  const changed = [...now]
    .filter(([id, digest]) => before.get(id) !== digest && window.records[id]?.digest !== digest)
    .map(([id]) => id);
  // A stash also brings back the words that it had changed, and the records that it had retired.
  const isOlder = ({ path }: CachedRecord): boolean =>
    stashed.includes(path) ||
    (gone.length < missing.length &&
      (statIfPresent(placeOf(project.places, path))?.mtimeMs ?? 0) < turn.session.startedMs);
  const ids = stashed.length
    ? reader.select({ ids: changed }).flatMap((each) => (isOlder(each) ? [] : each.id))
    : changed;
  const fresh = {
    rules: shortlistOf(reader, "rule", tokens, { ids }),
    decisions: shortlistOf(reader, "decision", tokens, { ids }),
  };

  const ended = gone.map((id) => ({ id, now: reader.select({ ids: [id] })[0] }));
  const unreported = ended.filter(
    ({ id, now: record }) =>
      !ownOutput.includes(id) && !record?.supersededBy?.some((each) => window.records[each]?.moment === OWN),
  );
  for (const id of gone) delete window.records[id];
  if (fresh.rules.records.length || fresh.decisions.records.length || unreported.length)
    send(turn, assembleChanges(fresh, unreported, { tokens, maxBytes: Math.min(maxBytes, MAX_BYTES) }));
}
