// A chat's state, and the functions that open it, assemble its prompts and close it. None of them touches the terminal.

import type { ModelMessage } from "ai";
import { conversationKey } from "../../../core/hosts/hosts.ts";
import { type ModelEndpoint, modelEndpoint } from "../../../core/models/endpoint.ts";
import { newId } from "../../../core/project/new-file.ts";
import { type Caller, openProject, type Project } from "../../../core/project/project.ts";
import { settingsOf, settingsPath } from "../../../core/project/settings.ts";
import { codeOf, MemoryError, messageOf } from "../../../core/records/memory-error.ts";
import type { Written } from "../../../core/records/written.ts";
import { type ChatLog, conversations } from "../../../core/store/topics.ts";
import type { Memory } from "../../../features/api.ts";
import type { Prompt } from "../../../features/assembler/api.ts";
import { assemble } from "../../../features/assembler/assemble.ts";
import type { Summary } from "../../../features/assembler/summary.ts";
import { forgetUndoably } from "../../../features/forget/undo.ts";
import { startChore } from "../../../features/hooks/chores.ts";
import { claimRun } from "../../../features/learn/due.ts";
import { operationsOf } from "../../../features/operations.ts";
import { type Attachment, isCutShort, withoutTools } from "./messages.ts";
import { replyTokensOf } from "./request.ts";
import { appendToPastChat, changeSaved, emptyLog, findSaved, pruneSaved, withoutSecrets } from "./saved.ts";
import type { Summariser } from "./summarise.ts";
import { DEFINITIONS } from "./tools.ts";
import { type ChatWindow, describeWindow } from "./window.ts";

const SYSTEM = "You are an assistant in a terminal, helping with the user's project. Write plain text, and be brief.";
const ABOUT_TOOLS =
  "Search memory before you say that you do not know. Remember what the user wants kept. Forget only when asked to.";
const ABOUT_CUT = "Your last reply was cut short. If you are asked to go on, start where it stopped.";

export interface Chat {
  id: string;
  project: Project;
  memory: Memory;
  endpoint: ModelEndpoint;
  /** The messages exactly as they were written. Only the saved copy has its secrets redacted. */
  messages: ModelMessage[];
  attachments: Attachment[];
  reported: ChatLog["reported"];
  isKept: boolean;
  hasTools: boolean;
  /** Each brings back one thing that the model forgot, oldest first. The model asks nobody before it forgets. */
  undos: (() => Promise<Written>)[];
  /** The latest summary of the dropped messages. */
  summary?: Summary;
  /** What the latest request held and dropped. */
  window?: ChatWindow | undefined;
  /** Whether the attachments have changed since the latest request. */
  isWindowStale?: boolean;
}

function noModel(project: Project): MemoryError {
  const hint = [
    "For Anthropic, set MEMSLIP_MODEL to a model's name, and ANTHROPIC_API_KEY.",
    "For OpenAI, set MEMSLIP_MODEL, OPENAI_API_KEY, and MEMSLIP_MODEL_URL=https://api.openai.com/v1",
    "For Ollama, set MEMSLIP_MODEL, and MEMSLIP_MODEL_URL=http://localhost:11434/v1",
    `Or put this in ${settingsPath(project)}:`,
    '  {"model": {"name": "llama3.2", "url": "http://localhost:11434/v1"}}',
  ];
  return new MemoryError("no-model", "There is no model to chat with.", { hint: hint.join("\n") });
}

/** `resume` is a chat's id, or true for the latest. */
export async function openChat(folder: string, caller: Caller, resume?: string | true): Promise<Chat> {
  // Every record that is saved during a chat is written by the model.
  const project = await openProject(folder, { ...caller, by: "agent", hasTools: true });
  try {
    const settings = await settingsOf(project);
    const endpoint = modelEndpoint(settings, caller.env);
    if (!endpoint) throw noModel(project);
    pruneSaved(project, settings);
    const { id, log } = resume
      ? findSaved(project, resume === true ? undefined : resume)
      : { id: newId(), log: emptyLog() };
    project.caller.session = conversationKey(id);
    const { messages, attachments, reported } = log;
    const undos: Chat["undos"] = [];
    const forget = async (ref: string): Promise<Written> => {
      const { written, undo } = await forgetUndoably(project, ref);
      undos.push(undo);
      return written;
    };
    return {
      id,
      project,
      memory: { ...operationsOf(project), forget },
      undos,
      endpoint,
      messages,
      attachments,
      reported,
      summary: project.withState((state) => conversations.get(state, id)?.summary),
      isKept: settings.keepChats,
      hasTools: true,
    };
  } catch (error) {
    await project.close();
    throw error;
  }
}

export function updateSaved({ isKept, project, id }: Chat, change: (log: ChatLog) => void): void {
  if (isKept) changeSaved(project, id, change);
}

export async function addMessages(chat: Chat, ...messages: ModelMessage[]): Promise<void> {
  chat.messages.push(...messages);
  const clean = await withoutSecrets(messages);
  updateSaved(chat, (log) => log.messages.push(...clean));
}

export function storeAsPastChat(chat: Chat): void {
  if (chat.messages.length) updateSaved(chat, (log) => appendToPastChat(chat.project, chat.id, log));
}

/** Ends the chat, and puts an empty one in its place. */
export function restart(chat: Chat): void {
  storeAsPastChat(chat);
  Object.assign(chat, {
    id: newId(),
    messages: [],
    attachments: [],
    reported: [],
    window: undefined,
    summary: undefined,
  });
  chat.project.caller.session = conversationKey(chat.id);
}

/** `program` is memslip's command, with which a synthesis that is due is started. */
export async function closeChat(chat: Chat, program: string): Promise<void> {
  try {
    storeAsPastChat(chat);
    if (await claimRun(chat.project)) startChore(program, { name: "synthesis", root: chat.project.places.root });
  } finally {
    await chat.memory.close();
  }
}

/**
 * Assembles the next request. With `aside`, it assembles a trial request that ends with that message, which the chat
 * does not keep.
 */
export async function assemblePrompt(chat: Chat, summarise: Summariser, aside?: string): Promise<Prompt<ModelMessage>> {
  const { project, id, endpoint, messages, attachments, hasTools } = chat;
  const isAfterCut = isCutShort(messages.findLast(({ role }) => role === "assistant"));
  const input = {
    summarise,
    session: id,
    attachments,
    message: aside,
    budgetTokens: endpoint.windowTokens,
    replyTokens: replyTokensOf(endpoint),
    system: [SYSTEM, hasTools && ABOUT_TOOLS, isAfterCut && ABOUT_CUT].filter(Boolean).join(" "),
    history: hasTools ? messages : withoutTools(messages),
    tools: hasTools ? DEFINITIONS : undefined,
  };
  try {
    return await assemble<ModelMessage>(project, input, { isTrial: aside !== undefined, carried: chat });
  } catch (error) {
    if (codeOf(error) !== "over-budget") throw error;
    const hint = `Send less at once${attachments.length ? ", /detach a file" : ""}, or raise model.windowTokens if the model has more room.`;
    throw new MemoryError("over-budget", messageOf(error), { hint });
  }
}

/** Returns the latest request's window. If that is out of date, returns the window that a short message would get. */
export async function currentWindow(chat: Chat): Promise<ChatWindow> {
  if (chat.window && !chat.isWindowStale) return chat.window;
  // Looking at the window sends no request, so the last summary stands in for the next one.
  const { receipt } = await assemblePrompt(chat, ({ previous = "…" }) => previous, "…");
  return describeWindow(receipt, chat);
}
