// The `/fresh` command, which writes a hand-off and then starts an empty chat from it.

import { conversationKey } from "../../../core/hosts/hosts.ts";
import { codeOf, MemoryError, messageOf, usageError } from "../../../core/records/memory-error.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import { HANDOFF_SECTIONS } from "../../../core/records/sections.ts";
import { isSaidBy } from "../../../core/text/compare.ts";
import { standingInstructions } from "../../../core/text/standing.ts";
import { estimate } from "../../../features/assembler/counter.ts";
import { workAfter } from "../../../features/sessions/digest.ts";
import { noteInstructions } from "../../../features/sessions/instructions.ts";
import { attach, setAttachments } from "./attach.ts";
import { assemblePrompt, type Chat, currentWindow, restart } from "./chat.ts";
import { textMessages } from "./messages.ts";
import { type ModelAnswer, type RequestListener, streamAnswer } from "./request.ts";
import { withoutSecrets } from "./saved.ts";
import { createSummariser } from "./summarise.ts";

export const INSTRUCTIONS_NAME = "instructions";
const INSTRUCTIONS_SHARE = 0.15;
const HEADINGS = Object.values(HANDOFF_SECTIONS).map((heading) => `"## ${heading}"`);
const ASK = `Write a hand-off for a new chat that will see nothing of this one. Use at most 150 words, under those of these headings that apply: ${HEADINGS.join(", ")}. Write nothing else.`;

export interface FreshStart {
  previous: string;
  handoff: { id: string; path: string; body: string };
  /** Why the model did not write it, if it did not. */
  fallback?: string | undefined;
}

async function askModel(
  chat: Chat,
  listener: RequestListener,
): Promise<Pick<ModelAnswer, "text" | "end"> & { error?: unknown }> {
  try {
    const { system, messages, receipt } = await assemblePrompt(
      { ...chat, hasTools: false },
      createSummariser(chat.endpoint, listener),
      ASK,
    );
    return await streamAnswer(chat.endpoint, {
      system,
      messages,
      maxOutputTokens: Math.min(2000, receipt.replyTokens),
      ...listener,
    });
  } catch (error) {
    return { text: "", end: listener.signal.aborted ? "stopped" : "failed", error };
  }
}

/** Builds a hand-off without the model, by quoting the first request, the last request and the last answer. */
async function plainNotes({ messages }: Chat): Promise<string> {
  const said = (await withoutSecrets(textMessages(messages))).map((each) => ({ ...each, atMs: undefined }));
  const { goal, latest, answer } = workAfter({ files: [] }, { messages: said, changed: [], runs: [] });
  const lines = [
    goal && `The user first asked: ${goal}`,
    latest && `The user last asked: ${latest}`,
    answer && `The last answer: ${answer}`,
  ];
  return lines.filter(Boolean).join("\n") || "Nothing was asked for yet.";
}

/** The explicit instructions of this chat, and of those that it was started from, which no rule says. Oldest first. */
async function unsavedInstructions({ messages, attachments, memory }: Chat): Promise<string[]> {
  const rules = (await memory.list({ kind: "rule" })).map(({ title }) => title);
  const carried = attachments.find(({ name }) => name === INSTRUCTIONS_NAME)?.text.match(/(?<=^- ).*/gm) ?? [];
  const said = textMessages(messages).flatMap(({ by, text }) => (by === "person" ? standingInstructions(text) : []));
  const all = await Promise.all([...carried, ...said].map(scrubbed));
  return all.filter((text, index) => all.lastIndexOf(text) === index && !isSaidBy(text, rules));
}

/** The newest instructions that fit their share of the window, word for word. */
function instructionsText(instructions: readonly string[], windowTokens: number): string {
  const lines = instructions.map((text) => `- ${text}`);
  const fitting = lines.filter(
    (_, index) => estimate(lines.slice(index).join("\n")) <= windowTokens * INSTRUCTIONS_SHARE,
  );
  const earlier = lines.length - fitting.length;
  const rest = earlier ? [`${earlier} earlier ones had no room: search the past chat.`] : [];
  return ["The user's standing instructions, in order. A later one wins.", ...rest, ...fitting].join("\n");
}

export async function startFresh(chat: Chat, listener: RequestListener): Promise<FreshStart> {
  if (!chat.messages.length) throw usageError("This chat is fresh already.", "Send a message first.");
  const { text, end, error } = await askModel(chat, listener);
  if (end === "stopped") throw new MemoryError("stopped", "No hand-off was written.", { hint: "This chat goes on." });
  const hasNotes = end !== "failed" && /^[^#\s]/m.test(text);
  const notes = hasNotes ? { text } : { now: await plainNotes(chat) };
  const { id, path } = await chat.memory.handoff(notes);
  // Instructions are not left to the model, which may not have seen them for a while. They are the person's own words,
  // so they go on privately, and not in the hand-off, which is in the repository.
  const instructions = await unsavedInstructions(chat);
  const { id: previous, project, endpoint } = chat;
  if (chat.isKept)
    project.withState((state) => noteInstructions(state, conversationKey(previous), instructions, project.nowMs()));
  restart(chat);
  if (instructions.length)
    await setAttachments(chat, [
      { name: INSTRUCTIONS_NAME, text: instructionsText(instructions, endpoint.windowTokens) },
    ]);
  // In a small window, memory's share may hold only the start of the hand-off. It is then attached whole.
  const { receipt } = await currentWindow(chat);
  if (!receipt.items.some((item) => item.id === id && item.outcome === "whole"))
    await attach(chat, id).catch((fault: unknown) => {
      if (codeOf(fault) !== "over-budget") throw fault;
      const message = "The hand-off is too long for this window, so only part of it is sent.";
      chat.project.warn({ code: "over-budget", path, message, fix: "Shorten the file." });
    });
  const { body } = await chat.memory.show(id);
  return {
    previous,
    handoff: { id, path, body },
    fallback: hasNotes ? undefined : messageOf(error ?? "The model wrote no notes."),
  };
}
