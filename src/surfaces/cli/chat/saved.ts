// Saves a chat in two places: a copy to resume from, in the clone's state, and a past chat. Both have their secrets
// redacted.

import { conversationKey } from "../../../core/hosts/hosts.ts";
import type { Project } from "../../../core/project/project.ts";
import { findByPrefix } from "../../../core/records/by-prefix.ts";
import { clip } from "../../../core/records/lines.ts";
import { MemoryError, messageOf } from "../../../core/records/memory-error.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import type { Settings } from "../../../core/records/settings.ts";
import { formatTime, shortTime } from "../../../core/records/times.ts";
import type { ChatLog } from "../../../core/store/topics.ts";
import { chatHeads, chatLogs } from "../../../core/store/topics.ts";
import { messageText } from "../../../features/assembler/messages.ts";
import { addToChat } from "../../../features/sessions/chats.ts";
import { expiryAfter, pruneChats, pruneState } from "../../../features/sessions/retention.ts";
import { textMessages } from "./messages.ts";

const MAX_LISTED = 10;
/** Fields that pair a call with its result. They look like secret keys, but must not be redacted. */
const OPAQUE = ["toolCallId", "providerOptions"];

export const emptyLog = (): ChatLog => ({ messages: [], attachments: [], filed: 0, reported: [] });

export async function withoutSecrets<Value>(value: Value): Promise<Value> {
  if (typeof value === "string") return (await scrubbed(value)) as Value;
  if (typeof value !== "object" || !value) return value;
  const entries: [string, unknown][] = [];
  for (const [key, each] of Object.entries(value))
    entries.push([key, OPAQUE.includes(key) ? each : await withoutSecrets(each)]);
  return (Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries)) as Value;
}

/** Applies a change to the latest saved copy, so that it undoes neither a purge nor another terminal's turn. */
export function changeSaved(project: Project, id: string, change: (log: ChatLog) => void): void {
  const { stateDir, worktree } = project.places;
  const warn = (cause: string): void =>
    project.warn({
      code: "not-kept",
      path: stateDir,
      message: `This chat is not being kept. ${cause}`,
      fix: "Check the folder's permissions and the disk.",
    });
  try {
    project.withState((state, isKept) => {
      if (!isKept) return warn("The folder cannot be written.");
      const log = chatLogs.get(state, id) ?? emptyLog();
      change(log);
      const [first] = log.messages;
      chatLogs.set(state, id, log, project.nowMs());
      if (first || log.attachments.length)
        chatHeads.set(state, id, { worktree, title: first ? clip(messageText(first), 200) : "" }, project.nowMs());
    });
  } catch (error) {
    warn(messageOf(error));
  }
}

/** Appends to the past chat the messages that it does not have yet. */
export function appendToPastChat(project: Project, id: string, log: ChatLog): void {
  const about = { session: conversationKey(id), branch: project.branch(), title: undefined, part: 0 };
  const said = textMessages(log.messages.slice(log.filed)).map((each) => ({ ...each, atMs: project.nowMs() }));
  addToChat(project, about, said);
  log.filed = log.messages.length;
}

/** Hooks normally delete expired state and chats, but no hook runs for someone who only chats. */
export function pruneSaved(project: Project, settings: Settings): void {
  pruneState(project, settings);
  pruneChats(project, expiryAfter(project, settings.chatDays));
}

/** The chat whose id starts with `ref`, or with none given this worktree's latest. */
export function findSaved(project: Project, ref: string | undefined): { id: string; log: ChatLog } {
  return project.withState((state) => {
    const all = chatHeads.latest(state, Number.MAX_SAFE_INTEGER, project.nowMs());
    const adviceFor = (matches: Readonly<typeof all>): { hint: string } => {
      const rows = (matches.length ? matches : all)
        .slice(0, MAX_LISTED)
        .map(
          ({ key, atMs, value }) => `  ${key}  ${shortTime(formatTime(atMs, project.zone))}  ${clip(value.title, 48)}`,
        );
      return {
        hint: rows.length ? ["Give --resume one of these:", ...rows].join("\n") : "Start one with `memslip chat`.",
      };
    };
    const match = ref
      ? findByPrefix(all, ref, { noun: "chat", idsOf: ({ key }) => [key], adviceFor })
      : all.find(({ value }) => value.worktree === project.places.worktree);
    const log = match && chatLogs.get(state, match.key);
    if (match && log) return { id: match.key, log };
    throw new MemoryError("not-found", "There is no chat to resume here.", adviceFor([]));
  });
}
