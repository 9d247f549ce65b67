// How far each chat and log has been read. Cues and the model each have a place of their own, so neither robs the other.

import type { Reader } from "../../core/project/project.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { State } from "../../core/store/state.ts";
import { synthesisProgress } from "../../core/store/topics.ts";
import type { Claim, Statement } from "./claim.ts";
import { piecesOf } from "./question.ts";
import { statementsOf } from "./statements.ts";

export type Method = "cues" | "model";

/** Some of a source's statements, and the place that reading them leads to. */
export interface Stretch {
  source: CachedRecord;
  statements: Statement[];
  /** How many statements lie before it, and how many the source has. */
  from: number;
  total: number;
}

/** What one method made of some stretches. */
export interface Reading {
  method: Method;
  stretches: Stretch[];
  claims: Claim[];
}

/** Without their bodies, newest first. */
export function unreadSources({ select }: Reader, state: State, method: Method): CachedRecord[] {
  const known = new Map(synthesisProgress.list(state, `${method}/`).map(({ key, value }) => [key, value]));
  return select({ kinds: ["chat", "log"], withoutBody: true }).filter(({ id, digest }) => {
    const place = known.get(`${method}/${id}`);
    return !place?.isDone || place.digest !== digest;
  });
}

function unitsOf(source: CachedRecord, method: Method): Statement[] {
  return method === "model" ? statementsOf(source).flatMap(piecesOf) : statementsOf(source);
}

export function unreadOf({ select }: Reader, state: State, method: Method, id: string): Stretch | undefined {
  const [source] = select({ ids: [id] });
  if (!source) return undefined;
  const place = synthesisProgress.get(state, `${method}/${id}`);
  const all = unitsOf(source, method);
  const from =
    place && (source.kind === "chat" || place.digest === source.digest) && place.count <= all.length ? place.count : 0;
  return { source, statements: all.slice(from), from, total: all.length };
}

export function markRead(
  state: State,
  method: Method,
  { source, statements, from, total }: Stretch,
  nowMs: number,
): void {
  const mark = (by: Method, count: number, isDone: boolean): void =>
    synthesisProgress.set(
      state,
      `${by}/${source.id}`,
      { digest: source.digest, count, isDone, isChat: source.kind === "chat" },
      nowMs,
    );
  const count = from + statements.length;
  mark(method, count, count === total);
  if (method === "model" && count === total) mark("cues", unitsOf(source, "cues").length, true);
}

/** Of an id that may no longer be here. A chat is on no branch, so one that is missing is gone for good. */
export function wasChat(state: State, id: string): boolean {
  return ["cues", "model"].some((method) => synthesisProgress.get(state, `${method}/${id}`)?.isChat);
}
