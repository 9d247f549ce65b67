// One streamed request. Whatever goes wrong, the text that had arrived comes back.
import { type LanguageModel, type ModelMessage, streamText, type ToolCallPart, type ToolSet } from "ai";
import { askForLessThinking } from "../../../core/models/dialect.ts";
import type { ModelEndpoint } from "../../../core/models/endpoint.ts";
import { causesOf, modelFailure, withoutKey } from "../../../core/models/failure.ts";
import { withLanguageModel } from "../../../core/models/language.ts";
import { withRetries } from "../../../core/models/retry.ts";
import { clip, oneLine, withThousands } from "../../../core/records/lines.ts";
import { objectOf, stringOf } from "../../../core/records/loose-json.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import { mergeSameRole } from "./messages.ts";

const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };
const MAX_REPLY_TOKENS = 8000;

export interface RequestListener {
  signal: AbortSignal;
  /** Says why the reply is taking longer. */
  onNotice(notice: string): void;
}

interface ModelRequest extends RequestListener {
  system: string;
  messages: readonly ModelMessage[];
  tools?: ToolSet | undefined;
  maxOutputTokens: number;
  onText?: ((text: string) => void) | undefined;
}

export interface ModelAnswer {
  text: string;
  calls: ToolCallPart[];
  end: "done" | "length" | "stopped" | "failed";
  error?: MemoryError;
}

export function replyTokensOf({ windowTokens }: ModelEndpoint): number {
  return Math.min(MAX_REPLY_TOKENS, Math.floor(windowTokens / 4));
}

/** An error in the middle of a stream arrives as the server's JSON. */
function errorIn(sent: unknown): Error {
  if (sent instanceof Error) return sent;
  const { message, error } = objectOf(sent);
  return new Error(stringOf(sent) ?? stringOf(message) ?? stringOf(objectOf(error).message) ?? JSON.stringify(sent));
}

/** Adds to `answer` as the reply arrives, so that the caller has its start if this throws. */
async function readStream(
  model: LanguageModel,
  timeoutMs: number,
  { system, messages, tools, maxOutputTokens, signal, onText }: ModelRequest,
  answer: ModelAnswer,
): Promise<void> {
  const own = new AbortController();
  // The SDK's time limits either cut a slow reply that is still coming, or do not cover the wait for its start.
  const idle = setTimeout(() => own.abort(new DOMException("Nothing arrived.", "TimeoutError")), timeoutMs);
  answer.calls = [];
  try {
    const { fullStream } = streamText({
      model,
      system: { role: "system", content: system, providerOptions: CACHED },
      // The last message carries this turn's notes, so the next request shares only what lies before it.
      messages: mergeSameRole(messages).map((each, index, all) =>
        index === all.length - 2 ? { ...each, providerOptions: CACHED } : each,
      ),
      tools,
      maxOutputTokens,
      maxRetries: 0,
      abortSignal: AbortSignal.any([signal, own.signal]),
      onError: () => {},
    });
    for await (const part of fullStream) {
      idle.refresh();
      if (part.type === "error") throw errorIn(part.error);
      if (part.type === "text-delta") {
        answer.text += part.text;
        onText?.(part.text);
      } else if (part.type === "tool-call") {
        const { toolCallId, toolName, input, providerMetadata: providerOptions } = part;
        answer.calls.push({ type: "tool-call", toolCallId, toolName, input, providerOptions });
      } else if (part.type === "finish" && hasEnded(part))
        answer.end = part.finishReason === "length" ? "length" : "done";
    }
    if (answer.end === "failed") throw new Error("it stopped before its end");
  } catch (error) {
    throw own.signal.reason ?? error;
  } finally {
    clearTimeout(idle);
    own.abort();
  }
}

/** The SDK also reports a finish for a stream that merely stops. The Responses API gives no reason for a normal one. */
function hasEnded({
  rawFinishReason,
  finishReason,
}: {
  rawFinishReason?: string | undefined;
  finishReason: string;
}): boolean {
  return Boolean(rawFinishReason) || finishReason === "stop" || finishReason === "tool-calls";
}

function failureOf(error: unknown, endpoint: ModelEndpoint, hasBegun: boolean): MemoryError {
  const failure = modelFailure(error, endpoint);
  if (!hasBegun || failure.code !== "model-malformed") return failure;
  const reason = clip(oneLine(withoutKey(causesOf(error).at(-1)?.message ?? "", endpoint)), 200);
  return new MemoryError(failure.code, `${endpoint.name} broke off its reply (${reason}).`, {
    hint: "Check the connection and the server.",
    cause: error,
  });
}

export async function streamAnswer(endpoint: ModelEndpoint, request: ModelRequest): Promise<ModelAnswer> {
  const { signal, onNotice, maxOutputTokens } = request;
  const answer: ModelAnswer = { text: "", calls: [], end: "failed" };
  try {
    await withRetries(
      { ...endpoint, canWait: true, onWait: onNotice },
      () => withLanguageModel(endpoint, (model) => readStream(model, endpoint.timeoutMs, request, answer)),
      // A second try would repeat what is on the screen.
      { signal, isFinal: () => answer.text !== "" },
    );
  } catch (error) {
    const kept = { text: answer.text, calls: [] };
    if (signal.aborted) return { ...kept, end: "stopped" };
    return { ...kept, end: "failed", error: failureOf(error, endpoint, answer.text !== "") };
  }
  const isCut = answer.end === "length";
  // A call that the limit cut off has only some of its arguments, so it must not run.
  const calls = isCut ? [] : answer.calls;
  if (answer.text.trim() || calls.length) return { ...answer, calls };
  if (isCut && askForLessThinking(endpoint)) {
    onNotice(`${endpoint.name} used up the reply's room before it answered. From now on it is asked to think less.`);
    return streamAnswer(endpoint, request);
  }
  const spent = answer.calls.length ? "a tool call that it could not finish" : "thinking, and gave no answer";
  const hint = maxOutputTokens < MAX_REPLY_TOKENS ? "Raise model.windowTokens." : "Ask for less at once.";
  const error = isCut
    ? new MemoryError(
        "model-no-room",
        `${endpoint.name} used up its ${withThousands(maxOutputTokens)} tokens on ${spent}.`,
        { hint },
      )
    : new MemoryError("model-malformed", `${endpoint.name} sent an empty reply.`, { hint: "Try again." });
  return { text: "", calls: [], end: "failed", error };
}
