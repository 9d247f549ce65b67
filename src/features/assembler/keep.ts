// What is kept of an assembled conversation, in this clone's state, so that `why` can answer for it.

import type { Receipt } from "../../core/budget/receipt.ts";
import { allForgotten } from "../../core/project/forgotten/notes.ts";
import { purgedBlanker } from "../../core/project/forgotten/steps.ts";
import type { Project } from "../../core/project/project.ts";
import { settingsOf } from "../../core/project/settings.ts";
import { derivedId } from "../../core/records/hash.ts";
import { clip } from "../../core/records/lines.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import type { State } from "../../core/store/state.ts";
import {
  conversationPages,
  conversations,
  conversationTexts,
  type StoredConversation,
  type StoredMessage,
} from "../../core/store/topics.ts";
import { memoised } from "../../core/text/memoised.ts";
import { pruneState } from "../sessions/retention.ts";
import { type Message, messageContent, messageText, numbersOf } from "./messages.ts";

const MAX_CHARS = 4000;
const MAX_MEMORY_CHARS = 200_000;
const PAGE_MESSAGES = 50;

const digestOfText = memoised(derivedId);

/** Returns a digest that changes if any of the first `count` messages is edited. */
export function digestOf(messages: readonly Message[], count: number): string {
  return derivedId(
    messages
      .slice(0, count)
      .map((message) => digestOfText(messageContent(message)))
      .join(""),
  );
}

export interface TurnToKeep extends Pick<StoredConversation, "cut" | "sizes" | "summary"> {
  session: string;
  messages: readonly Message[];
  /** memslip's own text before the conversation. */
  early: string;
  /** The system instructions and the attachments. */
  given: readonly { name: string; text: string }[];
  /** memslip's own text beside the latest request. */
  late: string;
  receipt: Receipt;
}

function replacePages(
  state: State,
  session: string,
  from: number,
  stored: readonly StoredMessage[],
  nowMs: number,
): void {
  const keyOf = (index: number): string => `${session}\n${String(index).padStart(8, "0")}`;
  if (!from) for (const { key } of conversationPages.list(state, `${session}\n`)) conversationPages.delete(state, key);
  for (let index = 0; index < from; index += PAGE_MESSAGES) conversationPages.renew(state, keyOf(index), nowMs);
  for (let index = 0; index < stored.length; index += PAGE_MESSAGES)
    conversationPages.set(state, keyOf(from + index), stored.slice(index, index + PAGE_MESSAGES), nowMs);
}

export async function keepTurn(
  project: Project,
  turn: TurnToKeep,
  known: StoredConversation | undefined,
): Promise<void> {
  const settings = await settingsOf(project);
  if (!settings.keepChats) return;
  const { session, messages, cut, sizes, summary, receipt } = turn;
  const isContinued =
    known && known.sizes.length <= messages.length && known.digest === digestOf(messages, known.sizes.length);
  const from = isContinued ? known.sizes.length - (known.sizes.length % PAGE_MESSAGES) : 0;
  // The caller sends the whole conversation each time, with any words that have been purged since it began.
  const blank = purgedBlanker(allForgotten(project));
  const startedMs = known?.startedMs ?? project.nowMs();
  const stored: StoredMessage[] = [];
  for (const message of messages.slice(from))
    stored.push({
      role: message.role,
      text: (await scrubbed(blank(messageText(message).slice(0, 10 * MAX_CHARS), startedMs))).slice(0, MAX_CHARS),
    });
  const texts = [{ name: "", text: turn.early }, ...turn.given];
  const earlyDigest = texts.map(({ text }) => digestOfText(text)).join("");
  const early =
    earlyDigest === known?.earlyDigest
      ? undefined
      : await Promise.all(
          texts.map(async ({ name, text }) => ({
            name,
            text: await scrubbed(blank(text.slice(0, MAX_MEMORY_CHARS), startedMs)),
          })),
        );
  const late = await scrubbed(turn.late);
  const nowMs = project.nowMs();
  const conversation: StoredConversation = {
    cut,
    sizes,
    summary: summary && { ...summary, text: blank(summary.text, startedMs) },
    late,
    earlyDigest,
    digest: digestOf(messages, messages.length),
    worktree: project.places.worktree,
    startedMs: isContinued ? known.startedMs : nowMs,
    goal: from ? known?.goal : clip(stored.find(({ role }) => role === "user")?.text ?? "", 300),
    length: numbersOf(messages).at(-1),
    receipt: { ...receipt, items: receipt.items.filter(({ id }) => !id.includes(":")) },
  };
  if (!known) pruneState(project, settings);
  project.withState((state) => {
    replacePages(state, session, from, stored, nowMs);
    if (early === undefined) conversationTexts.renew(state, session, nowMs);
    else conversationTexts.set(state, session, early, nowMs);
    conversations.set(state, session, conversation, nowMs);
  });
}
