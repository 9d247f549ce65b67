// Tells the agent about rules and decisions that were added, reworded or retired while the session ran.

import { resolve } from "node:path";
import { MINUTE_MS } from "../../core/records/times.ts";
import { digestsOf } from "../../core/store/cache/queries.ts";
import { realPath } from "../../core/store/places.ts";
import { inForceLists } from "../../core/store/topics.ts";
import { shortlistOf } from "../brief/gather.ts";
import { assembleChanges } from "./changes-text.ts";
import { budgetOf, type HookTurn, putInWindow, send } from "./turn.ts";

/** This limit leaves room for the hook's other texts. */
const MAX_BYTES = 5000;
const MIN_BYTES = 600;

/** Notes which rules and decisions are in force now. Any that are not indexed yet will later be sent as changes. */
export function markInForce({ reader, state, window }: HookTurn): void {
  const { mark, list } = reader.inForce();
  if (!inForceLists.renew(state, mark, reader.nowMs)) inForceLists.set(state, mark, list(), reader.nowMs);
  window.inForce = mark;
}

/** Returns the ids of the records whose files the agent's own edit tool has just written. */
function justEdited({ event, project, reader }: HookTurn, ids: readonly string[]): string[] {
  if (event.type !== "after-tool" || !event.changed.length) return [];
  const { root } = project.places;
  const files = event.changed.map((file) => realPath(resolve(event.folders[0] ?? root, file)));
  return reader
    .select({ ids, withoutBody: true })
    .filter(({ path }) => files.includes(resolve(root, path)))
    .map(({ id }) => id);
}

/** Returns the ids of the records that the agent has just saved, judging by the output of its memslip command. */
function justSaved({ reader }: HookTurn, ids: readonly string[], output: string): string[] {
  return reader
    .select({ ids: ids.filter((id) => output.includes(id)), withoutBody: true })
    .filter(({ by, instantMs }) => by === "agent" && reader.nowMs - instantMs < MINUTE_MS)
    .map(({ id }) => id);
}

/** `ownOutput` is the output of a memslip command that the agent has just run. Records named there are not sent again. */
export function sendChanges(turn: HookTurn, ownOutput = ""): void {
  const { reader, state, window, project } = turn;
  const { mark, list } = reader.inForce();
  const { tokens, maxBytes = MAX_BYTES } = budgetOf(turn, project.config.budgets.brief);
  if (!reader.isComplete || window.inForce === mark || maxBytes < MIN_BYTES) return;
  const known = window.inForce === undefined ? undefined : inForceLists.get(state, window.inForce);
  markInForce(turn);
  if (known === undefined) return;

  const before = digestsOf(known);
  const now = digestsOf(list());
  const changed = [...now]
    .filter(([id, digest]) => before.get(id) !== digest && window.records[id]?.digest !== digest)
    .map(([id]) => id);
  const ownIds = [...justSaved(turn, changed, ownOutput), ...justEdited(turn, changed)];
  for (const record of reader.select({ ids: ownIds })) putInWindow(turn, record, "whole", "own");
  const ids = changed.filter((id) => !ownIds.includes(id));
  const fresh = {
    rules: shortlistOf(reader, "rule", tokens, { ids }),
    decisions: shortlistOf(reader, "decision", tokens, { ids }),
  };

  const gone = Object.keys(window.records).filter((id) => before.has(id) && !now.has(id));
  const ended = gone.map((id) => ({ id, now: reader.select({ ids: [id] })[0] }));
  const unreported = ended.filter(
    ({ id, now: record }) => !ownOutput.includes(id) && !record?.supersededBy?.some((each) => ownIds.includes(each)),
  );
  for (const id of gone) delete window.records[id];
  if (fresh.rules.records.length || fresh.decisions.records.length || unreported.length)
    send(turn, assembleChanges(fresh, unreported, { tokens, maxBytes: Math.min(maxBytes, MAX_BYTES) }));
}
