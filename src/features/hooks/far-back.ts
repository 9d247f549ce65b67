// Names a record again, in one line, when the agent has it so far back that it carries little weight.

import { isInWindow } from "../../core/project/window.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { currentPoint, FAR_BACK_TOKENS } from "../sessions/meter.ts";
import { assembleFarBack } from "./action-text.ts";
import { budgetOf, type HookTurn, send } from "./turn.ts";

const MAX_NAMED = 3;
const BUDGET_TOKENS = 200;

/** If recall sent only a log's title, the agent has not seen its pitfalls. */
export function hasSeen({ window }: HookTurn, record: CachedRecord): boolean {
  const sent = window.records[record.id];
  return isInWindow(window, record) && !(sent?.moment === "recall" && sent.outcome === "line");
}

/** Returns the records that the agent lacks, and notes that the others apply now. */
export function notInWindow(turn: HookTurn, records: readonly CachedRecord[]): CachedRecord[] {
  turn.applying.push(...records.filter((record) => hasSeen(turn, record)).map(({ id }) => id));
  return records.filter((record) => !hasSeen(turn, record));
}

/** This runs last, since another text of the same hook may have sent a record whole. */
export function nameFarBack(turn: HookTurn): void {
  const { window, session, reader } = turn;
  const { position } = currentPoint(session.meter);
  const isFar = (id: string): boolean => position - (window.records[id]?.position ?? 0) >= FAR_BACK_TOKENS;
  const ids = [...new Set(turn.applying)].filter(isFar).slice(0, MAX_NAMED);
  if (!ids.length) return;
  // A look-back loads records without their bodies, and a commit is no record of the store.
  const records = ids.flatMap((id) => reader.select({ ids: [id] })[0] ?? reader.seen.get(id) ?? []);
  const before = { ...window.records };
  send(turn, assembleFarBack(records, budgetOf(turn, BUDGET_TOKENS)));
  // The agent still has as much of each as it had.
  for (const id of ids) {
    const sent = before[id];
    if (sent) window.records[id] = { ...sent, position: window.records[id]?.position };
  }
}
