// What the person said in a session, and which of it a compaction has taken from the model.

import type { Step } from "../../core/hosts/steps.ts";
import { withoutPunctuation } from "../../core/text/compare.ts";
import { memoryRequest } from "../../core/text/cues.ts";
import { beforeDocument } from "../../core/text/prose.ts";
import { parseQuery } from "../../core/text/query.ts";
import { subjectOf } from "../../core/text/subject.ts";
import { isChatter } from "../search/recall/gate.ts";

/** A text is cut to size only after its secrets are removed, since half a key is not recognised. This much is kept. */
const MAX_CHARS = 6000;
const MAX_CHATTER_CHARS = 80;
/** A summary that quotes this much of a prompt's start has kept the prompt. */
const COMPARED_CHARS = 600;

export interface Said {
  text: string;
  atMs?: number | undefined;
  id?: string | undefined;
  /** Set if it was typed while refusing a tool call. */
  isRefusal?: boolean | undefined;
  /** The command of the call that was refused. */
  refused?: string | undefined;
}

/** What a compaction left of the conversation before it. */
export interface Remains {
  /** How many of the person's messages came before it. */
  after: number;
  keptIds: readonly string[];
  /** Its summary, and the messages that it kept by their text. */
  texts: string[];
}

export interface OwnWords {
  said: Said[];
  /** The messages that a rewind took back. */
  undone: Said[];
  compactions: number;
  /** Of the latest compaction. */
  remains: Remains | undefined;
  /** Whether the agent has done anything since that one. */
  hasGoneOn: boolean;
}

/** Where a rewind cuts the list of messages, or -1. */
function rewoundFrom(said: readonly Said[], { to, prompts = 0 }: Extract<Step, { type: "rewind" }>): number {
  if (to !== undefined) return said.findLastIndex(({ id }) => id === to);
  const starts = said.flatMap(({ isRefusal }, index) => (isRefusal ? [] : index));
  return prompts > 0 ? (starts.at(-prompts) ?? 0) : -1;
}

/** `add` takes a transcript's steps in order. */
export function ownWordsReader(): { words: OwnWords; add: (step: Step) => void } {
  const words: OwnWords = { said: [], undone: [], compactions: 0, remains: undefined, hasGoneOn: false };
  const commands = new Map<string | undefined, string | undefined>();
  let refused: string | undefined;
  const add = (step: Step): void => {
    if (step.type === "person") {
      const { atMs, id, isRefusal } = step;
      // A slice keeps its whole source text in memory, so it is copied.
      const text = Buffer.from(beforeDocument(step.text).slice(0, MAX_CHARS).trim()).toString();
      words.said.push({ text, atMs, id, isRefusal, refused: isRefusal ? refused : undefined });
    } else if (step.type === "rewind") {
      const from = rewoundFrom(words.said, step);
      if (from >= 0) words.undone.push(...words.said.splice(from));
    } else if (step.type === "compaction") {
      words.compactions++;
      words.remains = { after: words.said.length, keptIds: step.keptIds ?? [], texts: [...(step.keptTexts ?? [])] };
      words.hasGoneOn = false;
    } else if (step.type === "summary") words.remains?.texts.push(step.text);
    else if (step.type === "tool") commands.set(step.id, step.command);
    else if (step.type === "result") {
      refused = commands.get(step.id);
      commands.delete(step.id);
    }
    words.hasGoneOn ||= step.type === "agent" || step.type === "tool";
  };
  return { words, add };
}

const comparable = (text: string): string => withoutPunctuation(text.toLowerCase()).replace(/\s+/g, "");

/** The messages that the model no longer has in the person's words. */
export function lostTo({ after, keptIds, texts }: Remains, said: readonly Said[]): Said[] {
  const kept = comparable(texts.join("\n"));
  return said
    .slice(0, after)
    .filter(({ id, text }) => !keptIds.includes(id ?? "") && !kept.includes(comparable(text.slice(0, COMPARED_CHARS))));
}

/** What a request such as "Forget what I said about tabs" takes back. "Forget the tests, just ship it" is no such request. */
export function takenBackBy(prompt: string): ((text: string) => boolean) | undefined {
  const request = memoryRequest(prompt);
  if (request?.verb !== "forget" || !/forget (?:that|what)|忘/i.test(prompt)) return undefined;
  const subject = subjectOf(request.subject);
  return (text) => subject.shareIn(text) > 0;
}

function saysNothing(text: string): boolean {
  return /^\/\S+\s*$/.test(text) || (text.length <= MAX_CHATTER_CHARS && isChatter(parseQuery(text).terms));
}

/** Without chatter, bare commands, requests to forget, and what those took back. */
export function worthKeeping<Item extends Said>(said: readonly Item[]): Item[] {
  let kept: Item[] = [];
  for (const each of said) {
    const isTakenBack = takenBackBy(each.text);
    if (isTakenBack) kept = kept.filter(({ text }) => !isTakenBack(text));
    else if ((each.isRefusal && each.text) || !saysNothing(each.text)) kept.push(each);
  }
  return kept;
}
