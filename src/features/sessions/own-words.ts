// What the person said in a session, and which of it a compaction has taken from the model.

import type { Step } from "../../core/hosts/steps.ts";
import { copyText } from "../../core/records/lines.ts";
import { contradicts, keyWordsOf, shareIn, withoutPunctuation } from "../../core/text/compare.ts";
import { memoryRequest } from "../../core/text/cues.ts";
import { beforeDocument, isQuestion, proseLines, sentencesOf, shortenPrompt } from "../../core/text/prose.ts";
import { parseQuery } from "../../core/text/query.ts";
import { subjectOf } from "../../core/text/subject.ts";
import { isChatter } from "../search/recall/gate.ts";

/** This much of each end of a huge message is kept. Far less is sent, and only after its secrets are removed. */
const END_CHARS = 6000;
const MAX_CHATTER_CHARS = 80;
/** A summary that quotes this much of a prompt's start has kept the prompt. */
const COMPARED_CHARS = 600;

/** A summary can hold a message that is shorter than this by chance, and mean the opposite. */
const MIN_QUOTED_CHARS = 16;
export const CHANGE_OF_MIND = /(?:^|[.!\n] *)actually\b|\bafter all\b|\bchanged my mind\b/i;
const FORGET = /forget (?:that|what)|忘/i;
const FORGET_LATEST = /^(?:\w+,? ){0,2}forget (?:that|what i (?:just )?said)(?:[,.!]|$)/i;

export interface Said {
  /** Its place among the session's messages. */
  index?: number;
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
export function rewoundFrom(
  said: readonly Pick<Said, "id" | "isRefusal">[],
  { to, prompts = 0 }: Extract<Step, { type: "rewind" }>,
): number {
  if (to !== undefined) return said.findLastIndex(({ id }) => id === to);
  const starts = said.flatMap(({ isRefusal }, index) => (isRefusal ? [] : index));
  return prompts > 0 ? (starts.at(-prompts) ?? 0) : -1;
}

type FailureListener = (result: Extract<Step, { type: "result" }>, command: string | undefined) => void;

/** `add` takes a transcript's steps in order. `onFailure` is told of each tool call that failed. */
export function ownWordsReader(onFailure?: FailureListener): { words: OwnWords; add: (step: Step) => void } {
  const words: OwnWords = { said: [], undone: [], compactions: 0, remains: undefined, hasGoneOn: false };
  const commands = new Map<string | undefined, string | undefined>();
  let latestCommand: string | undefined;
  const add = (step: Step): void => {
    if (step.type === "person") {
      const { atMs, id, isRefusal } = step;
      const text = copyText(shortenPrompt(beforeDocument(step.text), END_CHARS).trim());
      words.said.push({
        index: words.said.length,
        text,
        atMs,
        id,
        isRefusal,
        refused: isRefusal ? latestCommand : undefined,
      });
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
      latestCommand = commands.get(step.id);
      commands.delete(step.id);
      if (step.failed) onFailure?.(step, latestCommand);
    }
    words.hasGoneOn ||= step.type === "agent" || step.type === "tool";
  };
  return { words, add };
}

const comparable = (text: string): string => withoutPunctuation(text.toLowerCase()).replace(/\s+/g, "");

/** The messages that the model no longer has in the person's words. */
export function lostTo({ after, keptIds, texts }: Remains, said: readonly Said[]): Said[] {
  const kept = comparable(texts.join("\n"));
  const isKept = ({ id, text }: Said): boolean => {
    const start = comparable(text.slice(0, COMPARED_CHARS));
    return (
      keptIds.includes(id ?? "") || texts.includes(text) || (start.length >= MIN_QUOTED_CHARS && kept.includes(start))
    );
  };
  return said.slice(0, after).filter((each) => !isKept(each));
}

interface Retraction {
  /** The prompt without the request. */
  rest: string;
  /** Whether it takes a text back. `isLatest` says that the text was in the prompt just before. */
  takesBack(text: string, isLatest: boolean): boolean;
}

/** A request such as "Forget what I said about tabs". "Forget the tests, just ship it" is none. */
export function retractionIn(prompt: string): Retraction | undefined {
  if (!FORGET.test(prompt)) return undefined;
  const sentences = proseLines(prompt).flatMap(({ text }) => sentencesOf(text));
  const sentence = sentences.find(
    (each) => FORGET_LATEST.test(each) || (FORGET.test(each) && memoryRequest(each)?.verb === "forget"),
  );
  if (!sentence) return undefined;
  const rest = prompt.replace(sentence, "").trim();
  if (FORGET_LATEST.test(sentence)) return { rest, takesBack: (_, isLatest) => isLatest };
  const subject = subjectOf(memoryRequest(sentence)?.subject ?? "");
  return { rest, takesBack: (text) => subject.shareIn(text) > 0 };
}

/** Whether a prompt says that the person has changed their mind, and says the opposite of all of an instruction. */
export function reverses(prompt: string, instruction: string): boolean {
  const given = keyWordsOf(instruction);
  return proseLines(prompt)
    .flatMap(({ text }) => sentencesOf(text))
    .filter((sentence) => CHANGE_OF_MIND.test(sentence) && !isQuestion(sentence) && !/\byou\b/i.test(sentence))
    .map(keyWordsOf)
    .some((said) => shareIn(given, said) === 1 && contradicts(said, given));
}

function saysNothing(text: string): boolean {
  return /^\/\S+\s*$/.test(text) || (text.length <= MAX_CHATTER_CHARS && isChatter(parseQuery(text).terms));
}

/** Without chatter, bare commands, requests to forget, and what those took back. */
export function worthKeeping<Item extends Said>(said: readonly Item[]): Item[] {
  let kept: Item[] = [];
  for (const [index, each] of said.entries()) {
    const retraction = retractionIn(each.text);
    if (retraction) kept = kept.filter((old) => !retraction.takesBack(old.text, old === said[index - 1]));
    const text = retraction?.rest ?? each.text;
    if ((each.isRefusal && text) || !saysNothing(text)) kept.push(retraction ? { ...each, text } : each);
  }
  return kept;
}
