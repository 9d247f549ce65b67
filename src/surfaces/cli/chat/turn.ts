// A message and its reply. Each step is saved before the next begins, so a failure or a kill loses none that ended.
import type { ToolResultPart } from "ai";
import { MemoryError, usageError } from "../../../core/records/memory-error.ts";
import { addMessages, type Chat, fileChat, promptOf, save } from "./chat.ts";
import { type Answer, refusesTools, request } from "./request.ts";
import { type Action, act, TOOL_SET } from "./tools.ts";
import { type Window, windowOf } from "./window.ts";

const MAX_STEPS = 12;
/** Of the room that the conversation has, what one step's tool results may take. */
const RESULT_SHARE = 0.6;

export interface Listener {
  signal: AbortSignal;
  onText(text: string): void;
  onAction(action: Action): void;
}

export interface Turn extends Pick<Answer, "text" | "end" | "error"> {
  actions: Action[];
  /** Absent if no request could be assembled. */
  window?: Window;
}

function resultRoom({ budgetTokens, replyTokens, usedTokens, items }: Window["receipt"]): number {
  const said = items.filter(({ section, outcome }) => section === "messages" && outcome !== "dropped");
  return RESULT_SHARE * said.reduce((sum, { tokens }) => sum + tokens, budgetTokens - replyTokens - usedTokens);
}

async function runCalls(
  chat: Chat,
  { text, calls }: Answer,
  roomTokens: number,
  onAction: Listener["onAction"],
): Promise<void> {
  const results: ToolResultPart[] = [];
  for (const call of calls) {
    const { toolCallId, toolName } = call;
    const action = await act(chat.memory, toolName, call.input, roomTokens / calls.length);
    // Arguments that were not JSON would have every later request refused.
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
  turn: Turn,
  { signal, onText, onAction }: Listener,
): Promise<Pick<Turn, "end" | "error">> {
  const { endpoint, project } = chat;
  for (let step = 0; step < MAX_STEPS; step++) {
    const { system, messages, receipt } = await promptOf(chat);
    turn.window = windowOf(receipt, chat.messages, chat.reported);
    const tools = chat.hasTools ? TOOL_SET : undefined;
    const answer = await request(endpoint, {
      system,
      messages,
      tools,
      maxOutputTokens: receipt.replyTokens,
      signal,
      onText,
    });
    if (tools && refusesTools(answer)) {
      chat.hasTools = false;
      const message = "This model takes no tools, so it cannot search, remember or forget.";
      project.warn({ code: "no-tools", path: endpoint.name, message, fix: "Rules and memory are still sent." });
      continue;
    }
    turn.text = [turn.text, answer.text.trim()].filter(Boolean).join("\n\n");
    if (!answer.calls.length) {
      if (answer.text.trim()) await addMessages(chat, { role: "assistant", content: answer.text });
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

async function reply(chat: Chat, listener: Listener): Promise<Turn> {
  const turn: Turn = { text: "", actions: [], end: "failed" };
  try {
    Object.assign(turn, await takeSteps(chat, turn, listener));
  } catch (error) {
    if (!(error instanceof MemoryError && error.code === "over-budget")) throw error;
    turn.error = error;
  } finally {
    if (turn.window) {
      const reported = turn.window.dropped.map(({ message }) => message);
      Object.assign(chat, { window: turn.window, isWindowStale: false, reported });
      save(chat, (log) => Object.assign(log, { reported }));
    }
    fileChat(chat);
  }
  return turn;
}

export async function say(chat: Chat, text: string, listener: Listener): Promise<Turn> {
  await addMessages(chat, { role: "user", content: text });
  return reply(chat, listener);
}

/** Asks again, in place of any answer. Tools that have run keep their results. */
export async function retry(chat: Chat, listener: Listener): Promise<Turn> {
  if (!chat.messages.length) throw usageError("There is nothing to retry.", "Send a message first.");
  const old = chat.messages.at(-1);
  if (old?.role !== "assistant") return reply(chat, listener);
  chat.messages.pop();
  save(chat, (log) => {
    if (log.messages.at(-1)?.role === "assistant") log.messages.pop();
    log.filed = Math.min(log.filed, log.messages.length);
  });
  const turn = await reply(chat, listener);
  if (turn.text || turn.actions.length) return turn;
  // Nothing took the old answer's place, and the past chat has it already.
  await addMessages(chat, old);
  save(chat, (log) => Object.assign(log, { filed: log.messages.length }));
  return turn;
}
