// Forgetting a past chat: all of its files, and all that was noted from it.

import { noteForgotten } from "../../core/project/forgotten/notes.ts";
import { inEveryState } from "../../core/project/forgotten/reach.ts";
import { messageHash } from "../../core/project/forgotten/steps.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { chatField } from "../../core/records/front-matter-lines.ts";
import { derivedId } from "../../core/records/hash.ts";
import { plural } from "../../core/records/lines.ts";
import type { Hint } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { dropQuotes } from "../guards/events.ts";
import { dropDrafts, savedFrom } from "../learn/drafts.ts";
import { removeSummaryLines } from "../learn/revise-summary.ts";
import { dropWork } from "../sessions/catch-up.ts";
import { PART_SUFFIX, readChatFile } from "../sessions/chats.ts";
import { dropCheckpoints } from "../sessions/checkpoints.ts";
import { dropConversation } from "../sessions/conversations.ts";
import { messagesIn } from "../sessions/digest.ts";
import { endInstructions } from "../sessions/instructions.ts";

/** All the files of a chat. Those of an export name no session, but share a title and a count of messages. */
export function partsOfChat({ select }: Reader, chat: CachedRecord): CachedRecord[] {
  const filter = { kinds: ["chat"], scope: chat.scope } as const;
  if (chat.session) return select({ ...filter, session: chat.session });
  const titleOf = ({ title }: CachedRecord): string => title.replace(PART_SUFFIX, "");
  const countOf = ({ path }: CachedRecord): string | undefined => chatField(readChatFile(path)?.text ?? "", "messages");
  const alike = select({ ...filter, withoutBody: true }).filter(
    (other) => titleOf(other) === titleOf(chat) && other.source === chat.source && countOf(other) === countOf(chat),
  );
  const hasParts = countOf(chat) && alike.some(({ title }) => PART_SUFFIX.test(title));
  return hasParts ? select({ keys: alike.map(({ key }) => key) }) : [chat];
}

/** "1 draft, 2 checkpoints", without the things of which there are none. */
export function countsText(counts: Readonly<Record<string, number>>): string {
  return Object.entries(counts)
    .flatMap(([noun, count]) => (count ? plural(count, noun) : []))
    .join(", ");
}

/** Forgets all that was noted from a chat, but leaves its files to the caller. Returns what to tell the person. */
export function forgetChat(
  project: Project,
  reader: Reader,
  chat: CachedRecord,
  parts: readonly CachedRecord[],
): Hint[] {
  const { session, scope } = chat;
  const partIds = parts.map(({ id }) => id);
  const files = parts.flatMap(({ path }) => readChatFile(path) ?? []);
  noteForgotten(project, scope, {
    id: session ? derivedId(session) : chat.id,
    kind: "chat",
    // The clock may be behind the one that dated the messages.
    atMs: Math.max(project.nowMs(), ...files.map(({ untilMs }) => untilMs)),
    chat: {
      partIds,
      fromMs: Math.min(...parts.map(({ instantMs }) => instantMs)),
      messages: [...new Set(parts.flatMap(({ body }) => messagesIn(body).map(messageHash)))],
    },
  });

  const counts = { "unsaved instruction": 0, checkpoint: 0, draft: 0, "summary line": 0 };
  const saved: string[] = [];
  inEveryState(project, scope, (state) => {
    saved.push(...savedFrom(state, partIds));
    counts.draft += dropDrafts(state, ({ source }) => partIds.includes(source));
    if (!session) return;
    counts["unsaved instruction"] += endInstructions(state, (noted) => noted.session === session);
    counts.checkpoint += dropCheckpoints(state, session);
    dropWork(state, session);
    dropQuotes(state, session);
    dropConversation(state, session);
  });
  counts["summary line"] = removeSummaryLines(
    project,
    scope,
    ({ sources, isEdited }) => !isEdited && sources.some((id) => partIds.includes(id)),
  );
  const others = countsText({ "more part": parts.length - 1, ...counts });
  const left = reader.select({ ids: saved, withoutBody: true }).map(({ kind, id }) => `${kind} ${id}`);
  const hints: Hint[] = [];
  if (others) hints.push({ code: "forgot-with-chat", message: `With it went: ${others}.` });
  if (left.length)
    hints.push({ code: "purge-left", message: `Records that were saved from it were kept: ${left.join(", ")}.` });
  return hints;
}
