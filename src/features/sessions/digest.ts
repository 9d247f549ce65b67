// What is kept of a transcript: where the work stands, and the conversation as text.

import type { Step } from "../../core/hosts/steps.ts";
import { clip, oneLine } from "../../core/records/lines.ts";
import type { Work } from "../../core/store/topics.ts";
import { parseQuery } from "../../core/text/query.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import { errorLines } from "../search/recall/error-lines.ts";
import { isChatter } from "../search/recall/gate.ts";

const MAX_FILES = 30;
const FAILURE_CHARS = 240;
const MAX_MESSAGE_CHARS = 20_000;
/** A text is cut to size only after its secrets are removed, since half a key is not recognised. This much is scanned. */
const SCRUBBED_CHARS = 24_000;

export interface ChatMessage {
  by: "person" | "agent";
  text: string;
  atMs: number | undefined;
}

/** What is kept from a run of a transcript's steps. */
export interface Digest {
  /** Set if a rewind may have taken back messages, of this run or an earlier one. */
  hasRewind?: boolean | undefined;
  messages: ChatMessage[];
  changed: string[];
  /** The latest run of each command that failed at some time; `output` is absent if it has passed since. */
  runs: { command: string; output?: string }[];
}

export function digester(): { digest: Digest; add: (step: Step) => void; chars: () => number } {
  const digest: Digest = { messages: [], changed: [], runs: [] };
  const waiting = new Map<string | undefined, Extract<Step, { type: "tool" }>>();
  let chars = 0;
  const add = (step: Step): void => {
    if ((step.type === "person" || step.type === "agent") && step.text) {
      const text = step.text.slice(0, SCRUBBED_CHARS);
      chars += text.length;
      digest.messages.push({ by: step.type, text, atMs: step.atMs });
    } else if (step.type === "rewind") digest.hasRewind = true;
    else if (step.type === "tool") {
      waiting.set(step.id, step);
      digest.changed.push(...step.changed);
    } else if (step.type === "result") {
      const { command, changed = [] } = waiting.get(step.id) ?? {};
      waiting.delete(step.id);
      if (step.failed) for (const file of changed) digest.changed.splice(digest.changed.lastIndexOf(file), 1);
      if (!command || step.isRefused || step.isStopped) return;
      const run = { command: command.slice(0, 2000), ...(step.failed && { output: step.text.slice(-SCRUBBED_CHARS) }) };
      digest.runs = [...digest.runs.filter((each) => each.command !== run.command).slice(-50), run];
    }
  };
  return { digest, add, chars: () => chars };
}

/** What a prompt asks for, if anything. Its standing instructions are kept apart, so that each is sent once. */
export function requestIn(prompt: string): string | undefined {
  const rest = standingInstructions(prompt).reduce((text, instruction) => text.replace(instruction, ""), prompt);
  const request = clip(rest.replace(/^[ \t]*(?:[-*+]|\d+[.)])[ \t]*$/gm, ""), 300);
  return isChatter(parseQuery(request).terms) ? undefined : request;
}

export function withFiles(files: readonly string[], changed: readonly string[]): string[] {
  return [...new Set([...files, ...changed].reverse())].slice(0, MAX_FILES).reverse();
}

/** A long output is cut to the lines that say what went wrong, since its end is often only a stack trace. */
function gistOf(output: string): string {
  const errors = output.length > FAILURE_CHARS ? errorLines(output).map(({ text }) => text) : [];
  return errors.length ? clip(errors.join(" "), FAILURE_CHARS) : oneLine(output).slice(-FAILURE_CHARS);
}

/** Updates the state of the work with a digest whose secrets have already been removed. */
export function workAfter(work: Work, { messages, changed, runs }: Digest): Work {
  const prompts = messages.filter(({ by }) => by === "person");
  const requests = [...prompts.slice(0, 5), ...prompts.slice(5).slice(-5)].flatMap(({ text }) => requestIn(text) ?? []);
  const goal = work.goal ?? requests[0];
  const latest = requests.at(-1) ?? work.latest;
  const answer = messages.findLast(({ by }) => by === "agent")?.text;
  const failed = runs.findLast(({ output }) => output !== undefined);
  const isFixed = runs.some(({ command }) => clip(command, 120) === work.failure?.command);
  const failure = failed && { command: clip(failed.command, 120), output: gistOf(failed.output ?? "") };
  return {
    goal,
    latest: latest === goal ? undefined : latest,
    files: withFiles(work.files, changed),
    failure: failure ?? (isFixed ? undefined : work.failure),
    answer: answer ? clip(answer, 400) : work.answer,
  };
}

/** Formats messages for a past chat's file. A line that could pass for another speaker's message is indented. */
export function chatText(messages: readonly ChatMessage[]): string {
  return messages
    .map(({ by, text }) => {
      const kept = text.length > MAX_MESSAGE_CHARS ? `${text.slice(0, MAX_MESSAGE_CHARS)} … (cut)` : text;
      return `\n**${by === "person" ? "User" : "Agent"}:** ${kept.replace(/\r?\n(?=\*\*(?:User|Agent):|[<>]{7} )/g, "\n ")}\n`;
    })
    .join("");
}

/** The inverse of `chatText`. */
export function messagesIn(chat: string): Pick<ChatMessage, "by" | "text">[] {
  return chat.split(/^(?=\*\*(?:User|Agent):\*\* )/m).flatMap((part) => {
    const [lead, speaker] = /^\*\*(User|Agent):\*\* /.exec(part) ?? [];
    return lead ? [{ by: speaker === "User" ? "person" : "agent", text: part.slice(lead.length).trim() }] : [];
  });
}
