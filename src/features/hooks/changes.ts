// Rules and decisions that were added, reworded or retired while the session ran.

import { resolve } from "node:path";
import { MINUTE_MS } from "../../core/records/times.ts";
import { digestsOf } from "../../core/store/cache/queries.ts";
import { realPath } from "../../core/store/places.ts";
import { inForceLists } from "../../core/store/topics.ts";
import { shortlistOf } from "../brief/gather.ts";
import { assembleChanges } from "./changes-text.ts";
import { budgetOf, putInWindow, send, type Turn } from "./turn.ts";

/** Leaves room for whatever else the hook has to say. */
const MAX_BYTES = 5000;
const MIN_BYTES = 600;

/** Notes that the agent now knows what is in force, as far as it has room to. What is not indexed yet will come as news. */
export function markInForce({ reader, state, window }: Turn): void {
  const { mark, list } = reader.inForce();
  if (!inForceLists.renew(state, mark, reader.nowMs)) inForceLists.set(state, mark, list(), reader.nowMs);
  window.inForce = mark;
}

/** Those of some records whose files the agent's own edit tool has just written. */
function justEdited({ event, project, reader }: Turn, ids: readonly string[]): string[] {
  if (event.type !== "after-tool" || !event.changed.length) return [];
  const { root } = project.places;
  const files = event.changed.map((file) => realPath(resolve(event.folders[0] ?? root, file)));
  return reader
    .select({ ids, withoutBody: true })
    .filter(({ path }) => files.includes(resolve(root, path)))
    .map(({ id }) => id);
}

/** Those of some records that a memslip command of the agent's has just saved, going by the ids that it printed. */
function justSaved({ reader }: Turn, ids: readonly string[], output: string): string[] {
  return reader
    .select({ ids: ids.filter((id) => output.includes(id)), withoutBody: true })
    .filter(({ by, instantMs }) => by === "agent" && reader.nowMs - instantMs < MINUTE_MS)
    .map(({ id }) => id);
}

/** `ownWords` is the output of a memslip command that the agent has just run: what that names is no news to it. */
export function sendChanges(turn: Turn, ownWords = ""): void {
  const { reader, state, window, project } = turn;
  const { mark, list } = reader.inForce();
  const { tokens, maxBytes = MAX_BYTES } = budgetOf(turn, project.config.budgets.brief);
  if (!reader.isComplete || window.inForce === mark || maxBytes < MIN_BYTES) return;
  const known = window.inForce === undefined ? undefined : inForceLists.get(state, window.inForce);
  markInForce(turn);
  if (known === undefined) return;

  const [before, now] = [digestsOf(known), digestsOf(list())];
  const changed = [...now].flatMap(([id, digest]) =>
    before.get(id) !== digest && window.records[id]?.digest !== digest ? [id] : [],
  );
  const own = [...justSaved(turn, changed, ownWords), ...justEdited(turn, changed)];
  for (const record of reader.select({ ids: own })) putInWindow(turn, record, "whole", "own");
  const ids = changed.filter((id) => !own.includes(id));
  const fresh = {
    rules: shortlistOf(reader, "rule", tokens, { ids }),
    decisions: shortlistOf(reader, "decision", tokens, { ids }),
  };

  const gone = Object.keys(window.records).filter((id) => before.has(id) && !now.has(id));
  const ended = gone.map((id) => ({ id, now: reader.select({ ids: [id] })[0] }));
  const untold = ended.filter(
    ({ id, now: record }) => !ownWords.includes(id) && !record?.supersededBy?.some((each) => own.includes(each)),
  );
  for (const id of gone) delete window.records[id];
  if (fresh.rules.records.length || fresh.decisions.records.length || untold.length)
    send(turn, assembleChanges(fresh, untold, { tokens, maxBytes: Math.min(maxBytes, MAX_BYTES) }));
}
