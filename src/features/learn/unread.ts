// Tracks how far plain cues have read each chat and log.

import type { Reader } from "../../core/project/project.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { State } from "../../core/store/state.ts";
import { synthesisProgress } from "../../core/store/topics.ts";
import type { Remark } from "./claim.ts";
import { remarksOf } from "./remarks.ts";

/** The unread remarks of one chat or log. `total` is how many it has in all. */
export interface Excerpt {
  source: CachedRecord;
  remarks: Remark[];
  total: number;
}

const keyOf = (id: string): string => `cues/${id}`;

/** Returns the ids of the chats and logs that have something unread, newest first. */
export function unreadSources({ select }: Reader, state: State): string[] {
  const known = new Map(synthesisProgress.list(state).map(({ key, value }) => [key, value.digest]));
  return select({ kinds: ["chat", "log"], withoutBody: true }).flatMap(({ id, digest }) =>
    known.get(keyOf(id)) === digest ? [] : id,
  );
}

export function unreadOf({ select }: Reader, state: State, id: string): Excerpt | undefined {
  const [source] = select({ ids: [id] });
  if (!source) return undefined;
  const count = synthesisProgress.get(state, keyOf(id))?.count ?? 0;
  const all = remarksOf(source);
  // A chat only grows, but a log that has changed must be read again from its start.
  const from = source.kind === "chat" && count <= all.length ? count : 0;
  return { source, remarks: all.slice(from), total: all.length };
}

export function markRead(state: State, { source: { id, digest, kind }, total }: Excerpt, nowMs: number): void {
  synthesisProgress.set(state, keyOf(id), { digest, count: total, isChat: kind === "chat" }, nowMs);
}

/** Whether a source that may be missing was a chat. A chat is on no branch, so one that is missing is gone for good. */
export function wasChat(state: State, id: string): boolean {
  return synthesisProgress.get(state, keyOf(id))?.isChat ?? false;
}
