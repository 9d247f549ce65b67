// Runs one turn: a message and its reply. Each step is saved before the next begins, so a failure or a kill loses no
// finished step.
import type { ToolResultPart } from "ai";
import { refusesTools } from "../../../core/models/refusals.ts";
import { MemoryError, usageError } from "../../../core/records/memory-error.ts";
import { addMessages, assemblePrompt, type Chat, storeAsPastChat, updateSaved } from "./chat.ts";
import { isCutShort, replyMessage } from "./messages.ts";
import { type ModelAnswer, type RequestListener, streamAnswer } from "./request.ts";
import { createSummariser } from "./summarise.ts";
import { runTool, TOOL_SET, type ToolAction } from "./tools.ts";
import { type ChatWindow, describeWindow } from "./window.ts";

const MAX_STEPS = 12;
/** The share of the conversation's room that one step's tool results may take. */
const RESULT_SHARE = 0.6;

export interface TurnListener extends RequestListener {
  onText(text: string): void;
  onAction(action: ToolAction): void;
}

export interface ChatTurn extends Pick<ModelAnswer, "text" | "end" | "error"> {
  actions: ToolAction[];
  /** Absent if no request could be assembled. */
  window?: ChatWindow;
  /** Set if this was a retry, and the answer from before it stays. */
  keptEarlier?: true;
}

function resultRoom({ budgetTokens, replyTokens, usedTokens, items }: ChatWindow["receipt"]): number {
  const said = items.filter(({ section, outcome }) => section === "messages" && outcome !== "dropped");
  return RESULT_SHARE * said.reduce((sum, { tokens }) => sum + tokens, budgetTokens - replyTokens - usedTokens);
}

async function runCalls(
  chat: Chat,
  { text, calls }: ModelAnswer,
  roomTokens: number,
  onAction: TurnListener["onAction"],
): Promise<void> {
  const results: ToolResultPart[] = [];
  for (const call of calls) {
    const { toolCallId, toolName } = call;
    const action = await runTool(chat.memory, toolName, call.input, roomTokens / calls.length);
    // Keep the parsed arguments. If the history held any that are not JSON, every later request would be refused.
    call.input = action.input;
    results.push({
      type: "tool-result",
      toolCallId,
      toolName,
      output: { type: action.failed ? "error-text" : "text", value: action.result },
    });
    onAction(action);
  }
  const words = text.trim() ? [{ type: "text" as const, text }] : [];
  await addMessages(chat, { role: "assistant", content: [...words, ...calls] }, { role: "tool", content: results });
}

async function takeSteps(
  chat: Chat,
  turn: ChatTurn,
  { signal, onText, onAction, onNotice }: TurnListener,
): Promise<Pick<ChatTurn, "end" | "error">> {
  const { endpoint, project } = chat;
  const summarise = createSummariser(endpoint, { signal, onNotice });
  for (let step = 0; step < MAX_STEPS; step++) {
    const { system, messages, receipt } = await assemblePrompt(chat, summarise);
    turn.window = describeWindow(receipt, chat);
    const tools = chat.hasTools ? TOOL_SET : undefined;
    const answer = await streamAnswer(endpoint, {
      system,
      messages,
      tools,
      maxOutputTokens: receipt.replyTokens,
      signal,
      onText,
      onNotice,
    });
    if (tools && answer.error?.code === "model-failed" && refusesTools(answer.error)) {
      chat.hasTools = false;
      const message = "This model takes no tools, so it cannot search, remember or forget.";
      project.warn({ code: "no-tools", path: endpoint.name, message, fix: "Rules and memory are still sent." });
      continue;
    }
    turn.text = [turn.text, answer.text.trim()].filter(Boolean).join("\n\n");
    if (!answer.calls.length) {
      if (answer.text.trim()) await addMessages(chat, replyMessage(answer.text, answer.end !== "done"));
      return { end: answer.end, error: answer.error };
    }
    await runCalls(chat, answer, resultRoom(receipt), (action) => {
      turn.actions.push(action);
      onAction(action);
    });
  }
  const message = `${endpoint.name} called tools ${MAX_STEPS} times over without answering.`;
  return { end: "failed", error: new MemoryError("model-looping", message, { hint: "Ask in other words." }) };
}

async function reply(chat: Chat, listener: TurnListener): Promise<ChatTurn> {
  const turn: ChatTurn = { text: "", actions: [], end: "failed" };
  try {
    Object.assign(turn, await takeSteps(chat, turn, listener));
  } catch (error) {
    if (!(error instanceof MemoryError && ["stopped", "over-budget"].includes(error.code))) throw error;
    if (error.code === "stopped") turn.end = "stopped";
    else turn.error = error;
  } finally {
    if (turn.window) {
      const reported = turn.window.dropped.map(({ message }) => message);
      Object.assign(chat, { window: turn.window, isWindowStale: false, reported });
      updateSaved(chat, (log) => Object.assign(log, { reported }));
    }
    storeAsPastChat(chat);
  }
  return turn;
}

export async function sendMessage(chat: Chat, text: string, listener: TurnListener): Promise<ChatTurn> {
  await addMessages(chat, { role: "user", content: text });
  return reply(chat, listener);
}

function removeLastReply(chat: Chat): void {
  chat.messages.pop();
  updateSaved(chat, (log) => {
    if (log.messages.at(-1)?.role === "assistant") log.messages.pop();
    log.filed = Math.min(log.filed, log.messages.length);
  });
}

/** Asks again. The new answer takes the old one's place, unless it is cut short and has less to offer. Tools that have run keep their results. */
export async function retry(chat: Chat, listener: TurnListener): Promise<ChatTurn> {
  if (!chat.messages.length) throw usageError("There is nothing to retry.", "Send a message first.");
  const old = chat.messages.at(-1);
  if (old?.role !== "assistant") return reply(chat, listener);
  removeLastReply(chat);
  const turn = await reply(chat, listener);
  const isBetter = turn.end === "done" || (isCutShort(old) && turn.text.length >= old.content.length);
  if (isBetter || turn.actions.length) return turn;
  if (turn.text) removeLastReply(chat);
  // The past chat has the old answer already.
  await addMessages(chat, old);
  updateSaved(chat, (log) => Object.assign(log, { filed: log.messages.length }));
  return { ...turn, keptEarlier: true };
}
