import type { Project } from "../../core/project/project.ts";
import { codeOf, messageOf } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import type { StoredConversation } from "../../core/store/topics.ts";
import { digestOf } from "./keep.ts";
import type { Message } from "./messages.ts";
import type { CheckedRequest } from "./request.ts";

export type Summary = StoredConversation["summary"];

/** With less room than this, a new summary would be cut to nothing, and take the place of a good one. */
const MIN_TOKENS = 20;

/** The summariser runs once for each step that the cut moves, on the messages that are new to it. */
export async function summaryUpTo<Given extends Message>(
  project: Project,
  { messages, summarise, session }: CheckedRequest<Given>,
  cut: number,
  maxTokens: number,
  known: Summary,
): Promise<Summary> {
  if (!summarise || !cut) return undefined;
  const previous = known && known.digest === digestOf(messages, known.cut) ? known : undefined;
  if ((previous && previous.cut >= cut) || maxTokens < MIN_TOKENS) return previous;
  try {
    const text = await summarise({
      messages: messages.slice(previous?.cut ?? 0, cut),
      previous: previous?.text,
      maxTokens,
    });
    if (typeof text !== "string" || !text.trim()) throw new Error("it returned no text");
    return { cut, digest: digestOf(messages, cut), text: await scrubbed(text.slice(0, maxTokens * 16)) };
  } catch (error) {
    if (codeOf(error) === "stopped") throw error;
    const message = `The summariser failed (${messageOf(error).replace(/\.$/, "")}), so old messages were dropped instead.`;
    project.warn({ code: "summary-failed", path: session, message, fix: "It is tried again on the next turn." });
    return previous;
  }
}
