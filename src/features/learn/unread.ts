// Tracks how far each chat and log has been read. Cues and the model each keep their own position.

import type { Reader } from "../../core/project/project.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { State } from "../../core/store/state.ts";
import { synthesisProgress } from "../../core/store/topics.ts";
import type { Claim, Remark } from "./claim.ts";
import { piecesOf } from "./question.ts";
import { remarksOf } from "./remarks.ts";

export type ReadingMethod = "cues" | "model";

/** A run of one chat's or log's remarks. */
export interface Excerpt {
  source: CachedRecord;
  remarks: Remark[];
  /** How many remarks lie before it. `total` is how many the source has. */
  from: number;
  total: number;
}

/** The claims that one method found in some excerpts. */
export interface Reading {
  method: ReadingMethod;
  excerpts: Excerpt[];
  claims: Claim[];
}

/** Returns the chats and logs that have something unread, newest first and without their bodies. */
export function unreadSources({ select }: Reader, state: State, method: ReadingMethod): CachedRecord[] {
  const known = new Map(synthesisProgress.list(state, `${method}/`).map(({ key, value }) => [key, value]));
  return select({ kinds: ["chat", "log"], withoutBody: true }).filter(({ id, digest }) => {
    const place = known.get(`${method}/${id}`);
    return !place?.isDone || place.digest !== digest;
  });
}

function unitsOf(source: CachedRecord, method: ReadingMethod): Remark[] {
  return method === "model" ? remarksOf(source).flatMap(piecesOf) : remarksOf(source);
}

export function unreadOf({ select }: Reader, state: State, method: ReadingMethod, id: string): Excerpt | undefined {
  const [source] = select({ ids: [id] });
  if (!source) return undefined;
  const place = synthesisProgress.get(state, `${method}/${id}`);
  const all = unitsOf(source, method);
  // A chat only grows, but a log that has changed must be read again from its start.
  const canResume = place && (source.kind === "chat" || place.digest === source.digest) && place.count <= all.length;
  const from = canResume ? place.count : 0;
  return { source, remarks: all.slice(from), from, total: all.length };
}

export function markRead(
  state: State,
  method: ReadingMethod,
  { source, remarks, from, total }: Excerpt,
  nowMs: number,
): void {
  const mark = (by: ReadingMethod, count: number, isDone: boolean): void =>
    synthesisProgress.set(
      state,
      `${by}/${source.id}`,
      { digest: source.digest, count, isDone, isChat: source.kind === "chat" },
      nowMs,
    );
  const count = from + remarks.length;
  mark(method, count, count === total);
  if (method === "model" && count === total) mark("cues", unitsOf(source, "cues").length, true);
}

/** Whether a source that may be missing was a chat. A chat is on no branch, so one that is missing is gone for good. */
export function wasChat(state: State, id: string): boolean {
  return ["cues", "model"].some((method) => synthesisProgress.get(state, `${method}/${id}`)?.isChat);
}
