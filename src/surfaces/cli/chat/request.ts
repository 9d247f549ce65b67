// One streamed request. Whatever goes wrong, the text that had arrived comes back.
import { type ModelMessage, streamText, type ToolCallPart, type ToolSet } from "ai";
import type { ModelEndpoint } from "../../../core/models/endpoint.ts";
import { modelFailure } from "../../../core/models/failure.ts";
import { languageModel } from "../../../core/models/language.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import { mergeSameRole } from "./messages.ts";

const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

interface ModelRequest {
  system: string;
  messages: readonly ModelMessage[];
  tools?: ToolSet | undefined;
  maxOutputTokens: number;
  signal: AbortSignal;
  onText?: ((text: string) => void) | undefined;
}

export interface ModelAnswer {
  text: string;
  calls: ToolCallPart[];
  end: "done" | "length" | "stopped" | "failed";
  error?: MemoryError;
}

/** Ollama says "does not support tools", and llama.cpp "tools param requires --jinja flag" or "Unsupported param: tools". */
export function refusesTools({ error }: ModelAnswer): boolean {
  return (
    error?.code === "model-failed" &&
    /support.{0,20}\btools?\b|\btools?\b.{0,30}(?:not supported|requires --)/i.test(error.message)
  );
}

export async function streamAnswer(
  endpoint: ModelEndpoint,
  { system, messages, tools, maxOutputTokens, signal, onText }: ModelRequest,
): Promise<ModelAnswer> {
  const own = new AbortController();
  // The SDK's time limits either cut a slow reply that is still coming, or do not cover the wait for its start.
  const idle = setTimeout(() => own.abort(new DOMException("Nothing arrived.", "TimeoutError")), endpoint.timeoutMs);
  const answer: ModelAnswer = { text: "", calls: [], end: "failed" };
  try {
    const { fullStream } = streamText({
      model: languageModel(endpoint),
      system: { role: "system", content: system, providerOptions: CACHED },
      // The last message carries this turn's notes, so the next request shares only what lies before it.
      messages: mergeSameRole(messages).map((each, index, all) =>
        index === all.length - 2 ? { ...each, providerOptions: CACHED } : each,
      ),
      tools,
      maxOutputTokens,
      abortSignal: AbortSignal.any([signal, own.signal]),
      onError: () => {},
    });
    for await (const part of fullStream) {
      idle.refresh();
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") {
        answer.text += part.text;
        onText?.(part.text);
      } else if (part.type === "tool-call") {
        const { toolCallId, toolName, input, providerMetadata: providerOptions } = part;
        answer.calls.push({ type: "tool-call", toolCallId, toolName, input, providerOptions });
      } else if (part.type === "finish" && part.rawFinishReason)
        answer.end = part.finishReason === "length" ? "length" : "done";
    }
    own.signal.throwIfAborted();
    if (answer.end === "failed") throw new Error("it stopped before its end");
    if (answer.text.trim() || answer.calls.length) return answer;
    throw new MemoryError("model-malformed", `${endpoint.name} sent an empty reply.`, {
      hint: answer.end === "length" ? "It spent the reply's room on thinking. Raise model.windowTokens." : "Try again.",
    });
  } catch (error) {
    const kept = { text: answer.text, calls: [] };
    if (signal.aborted) return { ...kept, end: "stopped" };
    const cause = own.signal.reason ?? (error instanceof Error ? error : new Error(JSON.stringify(error)));
    return { ...kept, end: "failed", error: modelFailure(cause, endpoint) };
  } finally {
    clearTimeout(idle);
    own.abort();
  }
}
