// A host keeps its transcript whatever memslip forgets. So whoever reads one takes out what has been forgotten since.

import type { Step } from "../../hosts/steps.ts";
import { derivedId } from "../../records/hash.ts";
import { oneLine } from "../../records/lines.ts";
import type { Forgotten } from "./notes.ts";
import { blanker } from "./phrases.ts";

const HASHED_CHARS = 100;
/** A shorter message could be said in any session. */
const MIN_UNIQUE_CHARS = 20;

/** Hashes only the start of a message, since a stored chat cuts a long message short. */
export function messageHash({ by, text }: { by: "person" | "agent"; text: string }): string {
  return derivedId(`${by}\n${oneLine(text.slice(0, 10 * HASHED_CHARS)).slice(0, HASHED_CHARS)}`);
}

function isOfChat({ id, atMs: untilMs, chat }: Forgotten, sessionId: string, step: Step, nowMs: number): boolean {
  if (!chat || (step.atMs ?? 0) > untilMs) return false;
  const isSameSession = id === sessionId;
  // A note that is dated in the future must not match by time, or it would also hide messages written after it.
  if (isSameSession && step.atMs !== undefined && untilMs <= nowMs) return true;
  if (step.type !== "person" && step.type !== "agent") return false;
  // A fork of a session starts with a copy of its messages.
  const mayBeCopy = step.text.length >= MIN_UNIQUE_CHARS && (step.atMs ?? untilMs) >= chat.fromMs;
  return (isSameSession || mayBeCopy) && chat.messages.includes(messageHash({ by: step.type, text: step.text }));
}

/** Returns a function that blanks in a text the passages of the records that were purged after it was said. */
export function purgedBlanker(notes: readonly Forgotten[]): (text: string, saidMs: number) => string {
  const purges = notes.flatMap(({ id, atMs, passages }) => (passages ? [{ atMs, blank: blanker(id, passages) }] : []));
  return (text, saidMs) => purges.reduce((rest, { atMs, blank }) => (saidMs <= atMs ? blank(rest) : rest), text);
}

export interface ForgottenFilter {
  /** Whether a step belongs to a chat that was forgotten. */
  isForgotten(step: Step): boolean;
  blankStep<Given extends Step>(step: Given): Given;
  /** When the session began, going by the steps so far. */
  startedMs(): number;
}

/** For one session's steps, in order. `startedMs` is when it began, if that is known. */
export function forgottenFilter(
  notes: readonly Forgotten[],
  session: string,
  nowMs: number,
  startedMs = nowMs,
): ForgottenFilter {
  const chats = notes.filter(({ chat }) => chat);
  const blank = purgedBlanker(notes);
  const sessionId = derivedId(session);
  let firstMs = startedMs;
  return {
    isForgotten: (step) => chats.some((note) => isOfChat(note, sessionId, step, nowMs)),
    startedMs: () => firstMs,
    blankStep(step) {
      firstMs = Math.min(firstMs, step.atMs ?? firstMs);
      if (step.type === "tool") return { ...step, command: step.command && blank(step.command, firstMs) };
      if (!("text" in step)) return step;
      // A person who says it again means it. An agent only repeats what is still in its window.
      const saidMs = step.type === "person" ? step.atMs : step.atMs && firstMs;
      return { ...step, text: blank(step.text, saidMs ?? 0) };
    },
  };
}
