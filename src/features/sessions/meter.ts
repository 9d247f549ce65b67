// Measures a conversation from its transcript: its messages, its compactions, and how full its window is.

import type { Step } from "../../core/hosts/steps.ts";
import type { Meter } from "../../core/store/topics.ts";

/** This far back, a model gives an instruction little weight. */
export const FAR_BACK_TOKENS = 40_000;

/** A place in a conversation. */
export interface ConversationPoint {
  message: number;
  prompt: number;
  compactions: number;
  position: number;
}

export function newMeter(): Meter {
  return { messages: 0, prompts: 0, isReplying: false, compactions: 0, measured: 0, estimated: 0 };
}

export function currentPoint({ messages, prompts, compactions, measured, estimated }: Meter): ConversationPoint {
  return { message: messages, prompt: prompts, compactions, position: measured + estimated };
}

/** How many tokens lie after a place. What came before the last compaction counts from the window's start. */
export function tokensSince(
  meter: Meter,
  { compactions, position }: Pick<ConversationPoint, "compactions" | "position">,
): number {
  return Math.max(0, currentPoint(meter).position - (compactions === meter.compactions ? Math.max(0, position) : 0));
}

/** Four bytes a token is close enough: the host's next figure corrects it, and a closer count would slow each hook. */
export function tokensIn(step: Step): number {
  return "text" in step ? Math.ceil(Buffer.byteLength(step.text) / 4) : 0;
}

export function advance(meter: Meter, step: Step): void {
  meter.estimated += tokensIn(step);
  if (step.type === "person" && !step.isRefusal) {
    meter.messages++;
    meter.prompts++;
    meter.isReplying = false;
  } else if ((step.type === "agent" || step.type === "tool") && !meter.isReplying) {
    meter.messages++;
    meter.isReplying = true;
  } else if (step.type === "usage" && step.tokens !== meter.tokens) {
    // A window's first request also holds the host's own prompt, which lies before everything else.
    meter.measured += Math.max(meter.estimated, step.tokens - (meter.tokens ?? step.tokens));
    meter.estimated = 0;
    meter.tokens = step.tokens;
    meter.windowTokens = step.windowTokens ?? meter.windowTokens;
  } else if (step.type === "compaction") {
    meter.compactions++;
    meter.tokens = undefined;
    meter.measured = 0;
    meter.estimated = 0;
  }
}

/** How full the window is. Where the host has not told its size, the smallest usual one that holds it is assumed. */
export function fullnessOf(meter: Meter): { tokens: number; windowTokens: number; isAssumed: boolean; share: number } {
  const tokens = (meter.tokens ?? 0) + meter.estimated;
  const windowTokens = meter.windowTokens ?? (tokens > 200_000 ? 1_000_000 : 200_000);
  return { tokens, windowTokens, isAssumed: !meter.windowTokens, share: tokens / windowTokens };
}

export function percent(share: number): string {
  return share > 0 && share < 0.01 ? "under 1%" : `${Math.round(share * 100)}%`;
}

/** Why a fresh session would now do better, if it would. */
export function reasonToStartFresh(meter: Meter, compactsAt = 1): string | undefined {
  const { share } = fullnessOf(meter);
  if (meter.compactions >= 2)
    return `This session has been compacted ${meter.compactions} times, and each time loses detail.`;
  if (share >= 0.7 * compactsAt) return `The window is ${percent(share)} full, so a compaction is near.`;
  return meter.messages > 50 ? "This session is past 50 messages, so the early ones carry little weight." : undefined;
}

export const START_FRESH = "Ask the agent for a hand-off, then start a fresh session.";
